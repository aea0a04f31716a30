"""A lesson's prediction, put to the class. Only the lesson knows the answer."""

from pathlib import Path
from textwrap import wrap
from urllib.parse import urlencode

import numpy as np

from components.classroom.figures import BARS, Picture, bars, counted_bars
from components.figure import plot_text
from components.lessons.catalogue import lesson_files, load
from components.lessons.exercises import read_estimate, written
from components.lessons.lesson import Estimate, Reach
from components.measurement.wording import joined
from components.plot_parts import titled
from core.classroom.activity import Activity, Question, Step
from core.classroom.sheet import Sheet
from core.errors import InputError

_BINS = 21


def of_lesson(home: Path, lesson: str, step: str) -> Activity:
    path = lesson_files(home).get(lesson)
    scenes = {str(n): scene for n, scene in enumerate(load(path).scenes if path else (), 1)}
    scene = scenes.get(step)
    if not scene or not scene.solution or isinstance(scene.step.exercise, Reach):
        raise InputError("This step has no prediction. The lesson may have changed.")
    exercise, text = scene.step.exercise, " ".join(scene.question.replace("**", "").split())
    typed = isinstance(exercise, Estimate)
    return Activity(
        title=scene.step.title,
        format="number" if typed else "choice",
        labels=scene.solution.options,
        question=(Question(name="guess", text=text),),
        step=(Step(show="guesses", title="Our guesses", text=text),),
        lesson=f"/lessons?{urlencode({'lesson': lesson, 'step': step})}",
        estimate=exercise.model_dump() if exercise and typed else {},
    )


def read(activity: Activity, text: str) -> float:
    return read_estimate(Estimate(**activity.estimate), text)


def said(activity: Activity, guess: float) -> str:
    if activity.estimate:
        return written(guess, Estimate(**activity.estimate))
    return activity.labels[int(guess) - 1]


def sentence(sheet: Sheet) -> str:
    activity, given = sheet.activity, sheet.answers[np.isfinite(sheet.answers)]
    if given.size == 1:
        return f"The only guess so far: {said(activity, given[0])}."
    if activity.estimate:
        low, middle, high = (said(activity, own) for own in np.quantile(given, [0.25, 0.5, 0.75]))
        spread = f", and the middle half runs from {low} to {high}" * (given.size > 3)
        return f"The median of our {given.size:,} guesses is {middle}{spread}."
    counts = np.bincount(given.astype(int))
    ahead = [f"“{said(activity, own)}”" for own in np.flatnonzero(counts == counts.max()).tolist()]
    each = " each" * (len(ahead) > 1)
    return f"Most chosen: {joined(ahead)}, by {counts.max():,} of {given.size:,}{each}."


def picture(sheet: Sheet) -> Picture:
    activity, given = sheet.activity, sheet.answers[np.isfinite(sheet.answers)]
    students = titled("Students")
    if not activity.estimate:
        places = np.arange(1, len(activity.labels) + 1)
        chosen = bars(places, (given[:, None] == places).sum(axis=0), 0.7, BARS)
        labels = ["<br>".join(map(plot_text, wrap(label, 24))) for label in activity.labels]
        axis = {"tickvals": places.tolist(), "ticktext": labels}
        return Picture([("", counted_bars([chosen], axis, **students))])
    # One joker's million would put everybody else into a single bar.
    exercise = Estimate(**activity.estimate)
    low, high = np.quantile(given, [0.25, 0.75], method="nearest")
    reach = max(4 * (high - low), 20 * exercise.tolerance)
    near = given[(given >= low - reach) & (given <= high + reach)]
    span = near.min() - exercise.tolerance, near.max() + exercise.tolerance
    counts, edges = np.histogram(near, _BINS, span)
    width = edges[1] - edges[0]
    spread = bars(edges[:-1] + width / 2, counts, 0.9 * width, BARS)
    title = f"Not shown: {given.size - near.size:,} far off" if near.size < given.size else ""
    figure = counted_bars([spread], {"tickformat": ".0%" if exercise.percent else ""}, **students)
    return Picture([(title, figure)])
