"""A step of a lesson, checked against its widget and filled with the numbers that it computes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from components.lessons.exercises import Solution, look_up, solve
from components.lessons.lesson import Step
from components.numerals import number
from components.widgets.controls import as_text
from components.widgets.registry import widgets
from components.widgets.widget import Values, Widget
from core.errors import InputError

_BRACES = re.compile(r"\{([^{}:\n]*)(?::([^{}\n]*))?(\}?)")
_FORMAT = re.compile(r"\+?,?\.\d[f%]")


@dataclass(frozen=True)
class Scene:
    step: Step
    widget: Widget
    opening: Values
    revealed: Values
    text: str
    question: str
    explanation: str
    solution: Solution | None

    @property
    def has_reveal(self) -> bool:
        return bool(self.solution or self.explanation or self.revealed != self.opening)

    @property
    def concealed(self) -> Sequence[str]:
        """Where the reveal moves nothing, the widget's own words would give the answer away."""
        if self.step.conceal is not None:
            return self.step.conceal
        return ("sentence", "facts") if self.revealed == self.opening else ()


def _changed(
    widget: Widget, values: Values, changes: Mapping[str, Any], presses: Iterable[str]
) -> tuple[Values, Mapping[str, float]]:
    """The values after the changes and then the presets, and the widget's numbers there."""
    controls = {control.name: control for control in widget.controls}
    presets = {preset.label: preset for preset in widget.presets}
    values = dict(values)
    for name, value in changes.items():
        values[name] = look_up(controls, name, "control").checked(as_text(value))
    for label in presses:
        values.update(look_up(presets, label, "button").apply(values))
    view = widget.view(values)
    return {**values, **view.corrected}, view.numbers


def _filled(text: str, numbers: Mapping[str, float]) -> str:
    """Braces that are plainly no quotation, such as {1, 2, 3}, stay as they are."""

    def quote(match: re.Match[str]) -> str:
        typed, style, closed = match.groups()
        name = re.sub(r"[\s\-–]+", "_", typed.strip().lower())
        if not closed:
            if re.split(r"[^\w.]", typed)[0].rstrip(".") in numbers:
                raise InputError(f"“{match[0][:30]}” lacks its closing brace.")
            return match[0]
        # Several words are more likely to be prose.
        resembles = get_close_matches(name, numbers, cutoff=0.85 if " " in typed.strip() else 0.65)
        if not resembles and not re.fullmatch(r"[\w.]+", typed):
            return match[0]
        style = (style or "").strip() or ".2f"
        if not _FORMAT.fullmatch(style):
            raise InputError(f"{match[0]} has no known format. Write it like .2f or .0%.")
        return number(look_up(numbers, name if name in numbers else typed, "number"), style)

    return _BRACES.sub(quote, text)


def stage(step: Step) -> Scene:
    widget = look_up(widgets(), step.widget, "widget")
    offered = [*(c.name for c in widget.controls), *(p.label for p in widget.presets)]
    for name in step.controls or ():
        look_up(dict.fromkeys(offered), name, "control or button")
    opening, before = _changed(widget, widget.defaults, step.set, step.press)
    revealed, after = _changed(widget, opening, step.reveal, step.reveal_press)
    earlier = {f"before.{name}": value for name, value in before.items()}
    exercise = step.exercise
    # In a title, braces around anything but a number's name are text.
    with suppress(InputError):
        step = step.model_copy(update={"title": _filled(step.title, before)})
    return Scene(
        step,
        widget,
        opening,
        revealed,
        text=_filled(step.text, before),
        question=_filled(exercise.question, before) if exercise else "",
        explanation=_filled(step.explanation, {**after, **earlier}),
        solution=solve(exercise, before, after) if exercise else None,
    )
