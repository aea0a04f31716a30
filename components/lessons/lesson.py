"""The format of a lesson file. `docs/teaching.md` describes it for teachers."""

from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from core.records import Record


class Estimate(Record):
    """Type the value that one of the widget's numbers has after the reveal."""

    kind: Literal["estimate"]
    question: str
    number: str
    tolerance: FiniteFloat = Field(gt=0)
    """In the number's own units, also when it is typed as a percentage."""
    percent: bool = False


class Direction(Record):
    """Say whether the reveal raises a number, lowers it or leaves it within the tolerance."""

    kind: Literal["direction"]
    question: str
    number: str
    tolerance: float = Field(0.001, gt=0)


class Pick(Record):
    """Say which of several numbers is the largest, or the smallest, after the reveal."""

    kind: Literal["largest", "smallest"]
    question: str
    options: dict[str, str] = Field(min_length=2)
    """The name of a number for each label."""
    tolerance: float = Field(0, ge=0)
    """Above 0, "About the same" is offered, and is right if all the numbers lie this close."""


class Reach(Record):
    """Move the controls until a number reaches a target. The reveal is one solution."""

    kind: Literal["reach"]
    question: str
    number: str
    target: FiniteFloat
    tolerance: FiniteFloat = Field(0, ge=0)
    """Without one, the number must come to the target or above."""
    percent: bool = False


Exercise = Annotated[Estimate | Direction | Pick | Reach, Field(discriminator="kind")]


class Step(Record):
    title: str
    text: str
    widget: str
    set: dict[str, Any] = {}
    """The values with which the step opens. Controls left out take their defaults."""
    press: list[str] = []
    """The labels of the widget's buttons to press after that."""
    controls: list[str] | None = None
    """The controls and presets to offer, if not all."""
    exercise: Exercise | None = None
    reveal: dict[str, Any] = {}
    """The values that change when the answer is revealed."""
    reveal_press: list[str] = []
    conceal: list[Literal["sentence", "facts", "plot"]] | None = None
    """The parts of the widget that would give the answer away, and so wait for the reveal."""
    explanation: str = ""


class Lesson(Record):
    title: str
    summary: str
    minutes: int = Field(5, ge=1)
    order: int = 100
    """Its place in the list."""
    cover: int = Field(1, ge=1)
    """The step whose plot stands for the lesson in the list."""
    step: list[Step] = Field(min_length=1, max_length=30)
