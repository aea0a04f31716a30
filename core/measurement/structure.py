"""What the correlations say of a table before any model is fitted. `finding.py` finds it."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.records import Array, Record

Source = Literal["user", "names", "answers", "one"]
Basis = Literal["agreement", "key", "total", "marks", "majority", "toss-up"]
"""What set a dimension's direction. With "agreement", no item clearly opposed another."""


class Pair(Record):
    """Two items that must count once. A cluster is several pairs with the same `kept`."""

    kept: str
    dropped: str
    correlation: float


class Alike(Record):
    """Two items, or two dimensions, that the answers hardly tell apart."""

    first: str
    second: str
    correlation: float


class Scree(Record):
    """The exploratory analysis of one booklet. Copies of an item are not in it."""

    items: tuple[str, ...]
    eigenvalues: Array
    parallel: Array
    """The 95th percentile of each eigenvalue for unrelated items."""
    pattern: Array
    """(items, factors): oblimin loadings. Factors that were joined into one are still apart."""


class Structure(Record):
    """The dimensions, the keying, and what would mislead a fit. Items are in the table's order."""

    dimensions: dict[str, tuple[str, ...]]
    """Every item is in exactly one, also a redundant one."""
    source: Source
    """"one" is a single dimension that nobody named, whether found or asked for."""
    against: tuple[str, ...]
    """The items to reverse."""
    undecided: tuple[str, ...]
    """Dimensions whose smaller side has a third of the items, with nothing else to decide."""
    loadings: dict[str, float]
    """On one factor for the item's dimension, before reversal: negative for `against`."""
    nowhere: tuple[str, ...]
    """Items that load under 0.3 on every dimension, though their own has a trait."""
    redundant: tuple[Pair, ...]
    no_trait: tuple[str, ...]
    """Dimensions whose items share nothing, or that have only one item that counts."""
    booklets: tuple[tuple[str, ...], ...]
    """Groups of dimensions that are linked among themselves, if only through others."""
    suggested: int
    """How many dimensions the answers alone suggest: at least one for each booklet."""

    directions: dict[str, Basis] = {}
    unlinked: tuple[tuple[str, str], ...] = ()
    """Pairs of dimensions that too few persons answered together to show their correlation."""
    placed: tuple[str, ...] = ()
    """Items that the named dimensions left out or alone, and that the answers placed."""
    overruled: bool = False
    """Whether the names gave dimensions that the answers contradict so widely that they went."""
    misplaced: dict[str, str] = {}
    """Items that follow another dimension clearly more than their named one, with that other."""
    mixed: tuple[str, ...] = ()
    """Dimensions, named or asked for, in which the answers show several traits."""
    alike: tuple[Alike, ...] = ()
    """Dimensions, named or asked for, whose traits correlate 0.85 or more."""
    overlapping: tuple[Alike, ...] = ()
    """Items that share enough to flatter the reliability, but not to capture the trait."""
    screes: tuple[Scree, ...] = ()
    """One for each booklet."""

    @property
    def dropped(self) -> tuple[str, ...]:
        """The redundant items, which a fit leaves out."""
        return tuple(pair.dropped for pair in self.redundant)

    @property
    def linked(self) -> NDArray[np.bool_]:
        """(dimensions, dimensions): whose correlation the answers can show."""
        apart = {frozenset(pair) for pair in self.unlinked}
        names = self.dimensions
        return np.array([[frozenset((a, b)) not in apart for b in names] for a in names])
