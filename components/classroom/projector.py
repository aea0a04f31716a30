"""What the projector shows now, as the data that its page draws."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from components.classroom import figures, prediction, wording
from components.classroom.figures import Picture
from core.classroom.activity import Show
from core.classroom.result import ClassResult
from core.classroom.sheet import Sheet
from core.runs.live_class import LatestFit, LiveClass

_WITHOUT_A_FIT = ("answers", "heaps", "guesses")


@dataclass(frozen=True)
class Slide:
    sentence: str
    picture: Picture
    note: str = ""
    complete: bool = True
    """False if it shows less than its step should, so that the step's remark would not apply."""


def slide(show: Show, sheet: Sheet, fit: LatestFit) -> Slide:
    def only_answers(reason: str) -> Slide:
        return Slide(reason, figures.histograms(sheet), complete=False)

    if not np.isfinite(sheet.answers).any():
        return Slide(wording.NO_ANSWERS, Picture([]), complete=False)
    if show == "guesses":
        return Slide(prediction.sentence(sheet), prediction.picture(sheet))
    if show == "answers":
        return Slide(wording.answers(sheet), figures.histograms(sheet))
    if show == "heaps":
        return Slide(wording.heaps(sheet), figures.heaps(sheet))
    if reason := wording.too_few(sheet):
        return only_answers(reason)
    if fit.failure:
        return only_answers(f"These answers could not be fitted. {fit.failure}")
    if not fit.result or len(fit.result.scales) < len(sheet.activity.forms):
        return only_answers("Fitting the models…" if fit.pending else wording.ALIKE)
    if not (told := _fitted(show, sheet, fit.result)):
        scale = next(iter(fit.result.scales.values()))
        return only_answers(wording.no_trait(scale))
    return Slide(*told, wording.fitted_to(fit.result, sheet.activity))


def _fitted(show: Show, sheet: Sheet, result: ClassResult) -> tuple[str, Picture] | None:
    """None if the step is about a trait, and the answers show none."""
    activity, scale = sheet.activity, next(iter(result.scales.values()))
    if show == "models":
        return wording.models(scale, "binned"), figures.histograms(sheet, scale)
    if show == "heap_models":
        return wording.models(scale, "native"), figures.heaps(sheet, scale)
    if not scale.has_trait:
        return None
    if show == "curves":
        return wording.curves(scale), figures.curves(activity, scale)
    if show == "items":
        return wording.items(scale), figures.items(activity, scale)
    if result.kept:
        return wording.loss(result, result.kept), figures.loss(result, result.kept)
    return wording.reliability(scale), figures.reliability(activity, scale)


def view(live: LiveClass, seen: str = "") -> dict[str, Any]:
    """Only its `version`, if that is the one `seen`. Before the reveal it holds only counts."""
    step = live.activity.step[live.step - 1] if live.step else None
    students = live.students()
    sheet, fit = live.sheet(students), LatestFit()
    if step and step.show not in _WITHOUT_A_FIT and not wording.too_few(sheet):
        fit = live.fit()
    version = f"{live.changes}.{live.step}.{live.closed:d}.{fit.pending:d}.{fit.key}"
    if version == seen:
        return {"version": version}
    state = {
        "version": version,
        "step": live.step,
        "closed": live.closed,
        "joined": len(students),
        "finished": sum(len(own.answers) == len(live.activity.question) for own in students),
        "answers": int(np.isfinite(sheet.answers).sum()),
    }
    if not step:
        return state
    shown = slide(step.show, sheet, fit)
    return state | {
        "title": step.title,
        "remark": step.text if shown.complete else "",
        "sentence": shown.sentence,
        "note": shown.note,
        "fitting": fit.pending,
        "panels": shown.picture.panels,
        "key": list(shown.picture.key.items()),
    }
