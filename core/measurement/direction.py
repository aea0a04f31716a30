"""Which way each item runs within its dimension, and which end of the dimension is high."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.measurement.correlations import Correlations, Members, null_errors
from core.measurement.dimensions import Form
from core.measurement.structure import Basis
from core.numerics.correlation import Floats

_LEAST_LOADING = 0.1
_CRITICAL_Z = 1.96
_CLEAR_LOADING = 0.2
_CLEAR_TOTAL = 0.7
_MARK = re.compile(r"([\d_.\- ]r|[_.\- ](rev|reversed?|recoded)|\((r|rev|reversed)\))$", re.I)


def marked_reversed(name: str) -> bool:
    return bool(_MARK.search(name))


@dataclass(frozen=True)
class Direction:
    sign: float
    """Turns the loadings so that those of the items that rise with the trait are positive."""
    against: Members
    basis: Basis

    @classmethod
    def unknown(cls) -> Self:
        """Where there is no trait, no item runs against it."""
        return cls(1, np.array([], dtype=np.intp), "agreement")


def direction_of(
    correlations: Correlations, loadings: Floats, form: Form, with_total: float, with_rest: float
) -> Direction:
    """For the items of one dimension, whose `loadings` may have either sign as a whole.

    `with_total` is that factor's correlation with a total in the file, and `with_rest` has the
    sign of its correlation with the rest of the instrument. Either may be 0.
    """
    certain = (np.abs(loadings) > _LEAST_LOADING) & _beyond_chance(correlations, loadings)
    sides = np.sign(loadings) * certain
    if (np.abs(loadings) * certain > _CLEAR_LOADING).any():
        sides *= np.abs(loadings) > _CLEAR_LOADING
    sign, basis = _high_side(sides, form, with_total, with_rest)
    sign = sign or np.sign(loadings.sum()) or 1
    return Direction(sign, np.flatnonzero(certain & (sign * loadings < 0)), basis)


def _beyond_chance(correlations: Correlations, loadings: Floats) -> NDArray[np.bool_]:
    """Whether each item correlates with the weighted sum of the others."""
    weights = correlations.weights * loadings
    answered = np.sqrt(np.maximum(correlations.pairs.diagonal(), 1))
    # An item's errors with two others correlate as those two do, where the persons are the same.
    overlap = correlations.observed * correlations.pairs / np.outer(answered, answered)
    errors = weights * null_errors(correlations.pairs)
    variance = (errors @ overlap * errors).sum(axis=1)
    return (weights * correlations.observed).sum(axis=1) ** 2 > _CRITICAL_Z**2 * variance


def _high_side(
    sides: Floats, form: Form, with_total: float, with_rest: float
) -> tuple[float, Basis]:
    """`sides` is 1 or -1 for each item that clearly takes one, else 0."""
    voters, larger = np.count_nonzero(sides), np.sign(sides.sum())
    smaller = (voters - abs(sides.sum())) / 2
    keyed = np.sign(sides[form.turned].sum())
    if not smaller:
        return larger, "key" if keyed else "agreement"
    close = 3 * smaller >= voters
    # Reversed items that stand alone against the rest were reversed by mistake.
    if keyed and (keyed == larger or (close and (sides[~form.turned] == keyed).any())):
        return keyed, "key"
    if abs(with_total) >= _CLEAR_TOTAL:
        return np.sign(with_total), "total"
    as_written = np.where(form.turned, -sides, sides)
    plain = np.sign(as_written[~form.marked].sum())
    if plain * as_written[form.marked].sum() < 0:
        return plain, "marks"
    first = sides[np.flatnonzero(sides)[0]]
    return larger or np.sign(with_rest) or first, "toss-up" if close else "majority"
