"""What a phone is told: its own answers and, as the teacher reveals them, where it stands."""

import threading
from typing import Any

import numpy as np
from cachetools import TTLCache, cached

from components.classroom.prediction import said
from components.classroom.wording import too_few
from core.classroom.activity import Activity
from core.classroom.result import Scale
from core.classroom.sheet import Sheet
from core.numerics.estimates import Z_95
from core.runs.live_class import LiveClass, Student

_FEWEST_FOR_A_MEAN = 5
"""From the mean of fewer, a student could work out what a neighbour answered."""
_WITH_SCORES = ("reliability", "loss")
_DRAWN = 3
"""How many SDs of the trait lie on each side of the phone's line."""


def questions(activity: Activity) -> dict[str, Any]:
    """All that a phone needs before it has joined: nothing of the key, the steps or the answers."""
    texts = [question.text for question in activity.question]
    percent = bool(activity.estimate.get("percent"))
    return {"questions": texts, "labels": activity.labels, "percent": percent}


@cached(TTLCache(16, ttl=1), key=lambda live: (live.id, live.step), lock=threading.Lock())
def _sheet(live: LiveClass) -> Sheet:
    """Hundreds of phones ask, and none minds a mean that is a second old."""
    return live.sheet()


def reply(live: LiveClass, student: Student | None) -> dict[str, Any]:
    state: dict[str, Any] = {"closed": live.closed, "moved": live.code is None}
    if not student:
        return state
    activity, form = live.activity, live.activity.form_of(student.number)
    state |= {"form": form, "answers": student.answers}
    if activity.lesson and (guess := student.answers.get(0)) is not None:
        state["said"] = said(activity, guess)
    answering = len(student.answers) < len(activity.question) and not live.closed
    if answering or not live.step or activity.lesson:
        return state
    sheet, digits = _sheet(live), 0 if form == "slider" else 1
    given = (column[np.isfinite(column)] for column in sheet.of(form).T)
    state["means"] = [
        round(own.mean(), digits) if own.size >= _FEWEST_FOR_A_MEAN else None for own in given
    ]
    if activity.step[live.step - 1].show in _WITH_SCORES:
        state["standing"] = _standing(live, sheet, student)
    return state


def _standing(live: LiveClass, sheet: Sheet, student: Student) -> dict[str, Any]:
    if too_few(sheet):
        return {"text": "Too few have answered to give anybody a score."}
    fit, form = live.fit(), live.activity.form_of(student.number)
    scales: dict[Any, Scale] = fit.result.scales if fit.result else {}
    scale = scales.get(form)
    if scale and scale.has_trait and np.isfinite(scale.scores[student.number :][:1]).any():
        return _placed(live.activity, scale, student.number)
    if fit.pending:
        return {"text": "Working out your score…"}
    if scale and scale.has_trait:
        return {"text": "You answered too few questions for a score."}
    return {"text": "The class’s answers show no common trait, so there are no scores."}


def _placed(activity: Activity, scale: Scale, number: int) -> dict[str, Any]:
    span = scale.scores[number] + Z_95 * scale.sds[number] * np.array([0, -1, 1])
    others = np.delete(scale.scores, number)
    others = others[np.isfinite(others)]
    above, least, most = (others < span[:, None]).sum(axis=1)
    group = "others in your half" if activity.format == "halves" else "others"
    return {
        "text": f"You score higher than {above:,} of the {others.size:,} {group}.",
        "doubt": "The band shows how far off that could be. You could be above as few as "
        f"{least:,} of them, or as many as {most:,}.",
        "ends": activity.trait,
        "places": np.clip(50 + 50 * span / _DRAWN, 0, 100).round(1).tolist(),
    }
