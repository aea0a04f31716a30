"""From the sum of a dimension's answers to its trait, by the Lord–Wingersky recursion."""

import numpy as np

from core.instrument.curves import Curves, curves, nodes
from core.instrument.instrument import Instrument
from core.numerics.arrays import Floats
from core.records import Array, Record
from core.work import checkpoint

_MOST_STEPS = 20
"""A slider of finer steps is counted in twentieths of its range."""
_MOST_ROWS = 2_000
_UNSEEN = 1e-3
"""The share of its neighbour's probability that goes to a category which the fit never saw."""


class SumTable(Record):
    dimension: str
    sums: Array
    """Of the answers to all its items, in their own units and after any reversal."""
    means: Array
    sds: Array
    """Of the trait, given the sum."""
    exact: bool
    """Whether every possible sum has a row."""


def sum_tables(instrument: Instrument) -> list[SumTable]:
    return [_table(instrument.subset(instrument.names_of(name))) for name in instrument.scored]


def _table(own: Instrument) -> SumTable:
    theta = nodes(own, 0.1)
    answers = [_answers(own, item) for item in curves(own, theta)]
    offsets = [values - values[0] for values, _ in answers]
    unit = min(max(np.diff(each).min(), each[-1] / _MOST_STEPS) for each in offsets)
    unit *= np.ceil(sum(each[-1] for each in offsets) / unit / _MOST_ROWS)
    joint, exact = np.exp(-(theta[None] ** 2) / 2), True
    for done, (each, (_, chances)) in enumerate(zip(offsets, answers, strict=True)):
        checkpoint(done / len(answers))
        places = (each / unit).round(6)
        exact &= not (places % 1).any()
        # An answer between two multiples of the unit is shared by them, which keeps its mean.
        shares = np.maximum(1 - np.abs(np.arange(np.ceil(places[-1]) + 1)[:, None] - places), 0)
        longer = np.zeros((len(joint) + len(shares) - 1, theta.size))
        for step, chance in enumerate(shares @ chances):
            longer[step : step + len(joint)] += joint * chance
        joint = longer
    possible = np.flatnonzero(joint.sum(axis=1) > 0)
    weights = joint[possible] / joint[possible].sum(axis=1, keepdims=True)
    means = weights @ theta
    return SumTable(
        dimension=own.dimensions[0],
        sums=(sum(values[0] for values, _ in answers) + unit * possible).round(6),
        means=means,
        sds=np.sqrt(np.maximum(weights @ theta**2 - means**2, 0)),
        exact=exact,
    )


def _answers(instrument: Instrument, own: Curves) -> tuple[Floats, Floats]:
    """Every answer that can be given, and its probability along the trait."""
    if not own.item.categories:
        return own.values, np.exp(own.logs)
    answers = np.array(own.item.categories)
    taken_as, shares = answers.copy(), np.ones(answers.size)
    for merged in instrument.merges.get(own.item.name, ()):
        places = np.searchsorted(answers, merged.codes)
        taken_as[places], shares[places] = np.mean(merged.codes), merged.shares
    distances = np.abs(taken_as[:, None] - own.values).round(6)
    codes = distances.argmin(axis=1)
    shares = np.maximum(shares * (distances.min(axis=1) == 0), _UNSEEN)
    shares /= np.bincount(codes, shares)[codes]
    return answers, shares[:, None] * np.exp(own.logs[codes])
