"""What changed between two occasions, as results hold it."""

from typing import Literal

import numpy as np

from core.errors import InputError
from core.numerics.estimates import Z_95, Interval
from core.records import Array, Record

LEAST_PAIRS = 10
"""With fewer persons, only each one's own change is reported."""
MOST_OCCASIONS = 12
NOTABLE_DRIFT = 0.2
ENOUGH_ICC = 0.7

SameIds = Literal["retest", "first", "persons"]
"""Rows with one id are a person's occasions, duplicates of the first, or different persons."""


class Retest(Record):
    """How two measurements of the same persons agree."""

    icc: Interval
    """For absolute agreement of single measurements: ICC(A,1)."""
    correlation: float
    sem: float
    """Of agreement: a shift between the occasions counts as error."""
    bias: float
    spread: float
    """The mean and the SD of the differences, later less earlier."""

    @property
    def detectable(self) -> float:
        """The smallest detectable change of one person."""
        return Z_95 * 2**0.5 * self.sem

    @property
    def limits(self) -> tuple[float, float]:
        """Bland and Altman's limits of agreement."""
        return self.bias - Z_95 * self.spread, self.bias + Z_95 * self.spread


class Drift(Record):
    """How much higher an item is answered later at the same trait, in SDs of the trait."""

    item: str
    shift: float
    se: float
    flagged: bool


class TraitChange(Record):
    dimension: str
    pairs: int
    """The persons who have a score on both occasions."""
    rose: int
    fell: int
    """Reliably."""
    mean: Interval | None = None
    """Of the trait, in SDs of the norm group, and without the items that drift."""
    scores: Retest | None = None
    answers: Retest | None = None
    """Of each person's mean answer, after any reversal."""
    drift: tuple[Drift, ...] = ()

    @property
    def drifting(self) -> list[str]:
        return [own.item for own in self.drift if own.flagged]


class Change(Record):
    earlier: str
    later: str
    ids: tuple[str, ...]
    """Of the persons who have a row on both occasions."""
    means: Array
    sds: Array
    """Both (occasions, persons, traits)."""
    traits: tuple[TraitChange, ...]
    unpaired: int
    """The persons who have a row on only one of the two."""


class Repeats(Record):
    """What a check made of ids that come again."""

    rows: int
    """Those whose id came before."""
    taken: SameIds
    column: str = ""
    """The one that tells the occasions apart. Without it they are in the order of the file."""
    differing: str = ""
    """A covariate that differs within ids, as it would between persons."""
    changes: tuple[Change, ...] = ()


def check_occasions(count: int) -> None:
    if count > MOST_OCCASIONS:
        raise InputError(
            f"There are {count:,} occasions, and the limit is {MOST_OCCASIONS}. Use a column that "
            "numbers each person's occasions, and not their dates.",
            "occasion",
        )


def reliable(means: Array, sds: Array) -> Array:
    """From (2, ...) scores: 1 for a reliable rise, −1 for a fall, and 0. NaN without both."""
    difference = means[1] - means[0]
    return np.sign(difference) * (np.abs(difference) > Z_95 * np.hypot(*sds))
