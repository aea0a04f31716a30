"""What the fit of a class finds."""

from typing import Literal

from core.numerics.estimates import Interval
from core.records import Array, Record
from core.tables.responses import AnswerKind

Standing = Literal["good", "bad", "unclear"]


class FittedItem(Record):
    question: int
    """Its place in the activity, from 0."""
    turned: bool
    """Whether the fit reversed it, for running against the others."""
    expected: Array
    """The mean answer, as it was asked, at `CURVE_THETA`."""
    item_rest: Interval
    standing: Standing
    alpha_without: float


class Overlay(Record):
    """A model of the answers' distributions."""

    label: str
    model: str
    shares: Array
    """(items, values), as they were asked."""


class Scale(Record):
    """The questions of one form, taken as one trait."""

    students: int
    items: tuple[FittedItem, ...]
    """Those that enough students have answered, and not all alike."""
    overlays: tuple[Overlay, ...]
    tied: dict[str, tuple[str, ...]] = {}
    """By the way of scoring: the labels of the best model and of those that tie with it.
    Empty if the models were not ranked."""
    has_trait: bool
    """Whether the items share more than chance gives. If not, the scores mean nothing."""
    alpha: Interval
    reliability: Interval
    scores: Array
    sds: Array
    """Both have an entry for every student who had joined, NaN for those who do not count."""


class ClassResult(Record):
    scales: dict[AnswerKind, Scale]
    """A form with too few students or too few varying items has none."""
    kept: Interval | None = None
    """With both forms: the share of a slider's information that is left in its fifths."""
