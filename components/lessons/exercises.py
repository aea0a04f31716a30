"""Solving and marking exercises. No lesson holds an answer: each comes from a widget's numbers."""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from components.lessons.lesson import Direction, Estimate, Exercise, Pick, Reach
from components.numerals import number
from components.widgets.controls import typed_numbers
from core.errors import InputError

T = TypeVar("T")
Numbers = Mapping[str, float]

_UP, _SAME, _DOWN = "It rises", "It stays the same", "It falls"
_TIE = "About the same"
_LARGEST_GUESS = 1e9


@dataclass(frozen=True)
class Solution:
    answer: str
    """In words."""
    options: tuple[str, ...] = ()
    right: tuple[str, ...] = ()
    value: float = math.nan


@dataclass(frozen=True)
class Verdict:
    text: str
    right: bool | None
    """None when nothing was attempted."""


def look_up(known: Mapping[str, T], name: str, what: str) -> T:
    if name not in known:
        raise InputError(f"There is no {what} “{name}”. Choose from: {', '.join(known) or 'none'}.")
    return known[name]


def read_estimate(exercise: Estimate, text: str) -> float:
    """What a student typed, in the number's own units: a share, if it is asked as a percentage.

    The reading never depends on the answer. Raises InputError unless the text is one number.
    """
    text = "".join(unicodedata.normalize("NFKC", text).split())
    counts = exercise.tolerance >= 1 and not exercise.percent
    with suppress(ValueError):
        (value,) = typed_numbers(re.sub(r"(?<!\d),(?=\d)", "0,", text), counts)
        if abs(value) < _LARGEST_GUESS:
            # Nobody means 0.22% where the marking is coarser than a point.
            share = abs(value) <= 1 and not text.isdigit() and exercise.tolerance >= 0.01
            return value / 100 if "%" in text or (exercise.percent and not share) else value
    raise InputError(f"Type one number, such as {'25' if exercise.percent else '2.5'}.")


def _decimals(exercise: Estimate | Reach) -> int:
    """Of the number in its own units: a digit more than the tolerance or the target needs."""
    if isinstance(exercise, Reach) and not exercise.tolerance:
        finest = abs(exercise.target or 0.5) / (100 if exercise.percent else 10)
    else:
        finest = exercise.tolerance / 5
    return max(math.ceil(-math.log10(finest)), 2 if exercise.percent else 0)


def written(value: float, exercise: Estimate | Reach) -> str:
    """A guess or an answer, as students read it."""
    decimals = _decimals(exercise)
    if exercise.percent:
        return number(value, f".{decimals - 2}%").replace(".0%", "%")
    return number(value, f".{decimals}f").removesuffix(".0" if exercise.tolerance >= 0.5 else "")


def _meets(value: float, aim: float, exercise: Estimate | Reach) -> bool:
    """What is right for the number as it is written is right, the very limits included."""
    gaps = [round(one - aim, 10) for one in (value, round(value, _decimals(exercise)))]
    return any(abs(gap) <= exercise.tolerance if exercise.tolerance else gap >= 0 for gap in gaps)


def _aim(exercise: Reach) -> str:
    low, high = (written(exercise.target + side * exercise.tolerance, exercise) for side in (-1, 1))
    if exercise.tolerance == 0.5 and exercise.target % 1 == 0:
        # That is how a count is asked for.
        return written(exercise.target, exercise)
    return f"{low} to {high}" if exercise.tolerance else f"at least {low}"


def _pick(exercise: Pick, after: Numbers) -> Solution:
    values = {label: look_up(after, name, "number") for label, name in exercise.options.items()}
    best = (max if exercise.kind == "largest" else min)(values.values())
    right = tuple(label for label, value in values.items() if math.isclose(value, best))
    if exercise.tolerance and max(values.values()) - min(values.values()) <= exercise.tolerance:
        right = (_TIE,)
    options = (*values, _TIE) if exercise.tolerance else tuple(values)
    return Solution(" or ".join(right), options, right)


def solve(exercise: Exercise, before: Numbers, after: Numbers) -> Solution:
    if isinstance(exercise, Pick):
        return _pick(exercise, after)
    value = look_up(after, exercise.number, "number")
    if isinstance(exercise, Direction):
        change = value - look_up(before, exercise.number, "number")
        right = _SAME if abs(change) <= exercise.tolerance else _UP if change > 0 else _DOWN
        return Solution(right, (_UP, _SAME, _DOWN), (right,))
    if isinstance(exercise, Reach) and not _meets(value, exercise.target, exercise):
        raise InputError(
            f"The reveal must be a solution, but it takes {exercise.number} to {value:.4g} and "
            f"the target is {exercise.target:g}."
        )
    return Solution(written(value, exercise), value=value)


def mark(exercise: Exercise, solution: Solution, guess: str | None, present: Numbers) -> Verdict:
    """`guess` is an option or what was typed. `present` is what the student's widget shows."""
    if isinstance(exercise, Reach):
        if guess is None:
            return Verdict(f"Here is one way. It gives {solution.answer}.", None)
        value = present.get(exercise.number, math.nan)
        if math.isnan(value):
            return Verdict("The widget no longer shows this number. Reset it.", False)
        if _meets(value, exercise.target, exercise):
            return Verdict(f"You have it: {written(value, exercise)}.", True)
        aim = _aim(exercise)
        return Verdict(f"Not yet: you are at {written(value, exercise)}, aiming for {aim}.", False)
    if guess is None:
        return Verdict(f"The answer: {solution.answer}.", None)
    if not isinstance(exercise, Estimate):
        right = guess in solution.right
        return Verdict("Right." if right else f"Not quite. The answer: {solution.answer}.", right)
    typed = read_estimate(exercise, guess)
    right, said = _meets(solution.value, typed, exercise), written(typed, exercise)
    if said == solution.answer:
        return Verdict(f"Right: {said}.", True)
    opening = f"{said} is close enough." if right else f"You said {said}."
    return Verdict(f"{opening} The answer: {solution.answer}.", right)
