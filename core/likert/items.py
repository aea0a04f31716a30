"""Ordinal items for the marginal engine: their probabilities, and fitted ones as they are kept.

An item's parameters are a location, a slope, and a step for each pair of neighbouring categories.
Its logits are slope·θ + location + step, cumulative or between adjacent categories by its link.
"""

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from core.likert.models import Link
from core.measurement.engine.cells import Cells, Derivatives
from core.measurement.engine.layout import LOCATION, SLOPE
from core.measurement.model import Items
from core.numerics.arrays import Floats
from core.numerics.estimates import Estimate

STEPS = slice(2, None)

_ENDLESS = 1e3
"""Stands for the infinite logit beyond an end of the scale."""


class OrdinalItems(Items):
    link: Link
    categories: tuple[tuple[float, ...], ...]
    """For each row, the answers that its codes stand for, as positions from 0 to 1."""

    def log_probabilities(self, cells: Cells, theta: Floats) -> Floats:
        return TABLES[self.link](cells, self.parameters, self.steps, theta).values

    def codes(self, answers: Floats, row: int) -> Floats:
        return nearest_codes(answers, self.categories[row])

    def positions(self, row: int) -> Floats:
        return np.array(self.categories[row])

    @property
    def slopes(self) -> Estimate:
        return Estimate(value=self.parameters[:, SLOPE], se=_root(self.covariance[:, SLOPE, SLOPE]))

    @property
    def intercepts(self) -> Estimate:
        """(rows, most steps): the logits at θ = 0, and NaN past an item's last."""
        variances = np.diagonal(self.covariance, axis1=1, axis2=2)
        variances = variances[:, [LOCATION]] + variances[:, STEPS]
        variances += 2 * self.covariance[:, LOCATION, STEPS]
        values = _intercepts(self.parameters, self.steps)
        return Estimate(value=np.where(values > -_ENDLESS, values, np.nan), se=_root(variances))

    @property
    def thresholds(self) -> Floats:
        """The trait levels at which the logits are 0."""
        return -self.intercepts.value / self.parameters[:, [SLOPE]]


def nearest_codes(answers: Floats, categories: tuple[float, ...]) -> Floats:
    """−1 where missing. A category that the fit never saw counts as the nearest that it did."""
    between = np.convolve(categories, [0.5, 0.5], "valid")
    return np.where(np.isnan(answers), -1, np.searchsorted(between, answers)).astype(np.int32)


def _root(variances: Floats) -> Floats:
    return np.sqrt(np.where(variances > 0, variances, np.nan))


def _intercepts(items: Floats, steps: Floats) -> Floats:
    values = items[:, [LOCATION]] + items[:, STEPS]
    return np.where(np.arange(values.shape[1]) < steps[:, None], values, -_ENDLESS)


def _with_slope(counts: Floats, theta: Floats, first: Floats, second: Floats) -> Derivatives:
    """In the slope and then some intercepts, from the derivatives in their logits.

    `first` is (cells, θ, logits). `second` (3, cells, logits, logits) is already summed over θ,
    with the counts times 1, θ and θ² as weights.
    """
    each = np.concatenate([(first.sum(axis=2) * theta)[..., None], first], axis=2)
    hessian = np.zeros((len(counts), each.shape[2], each.shape[2]))
    hessian[:, 0, 0], hessian[:, 0, 1:] = second[2].sum(axis=(1, 2)), second[1].sum(axis=1)
    hessian[:, 1:, 1:] = np.triu(second[0])
    return Derivatives((counts[:, None] @ each)[:, 0], hessian, each)


class CumulativeTable:
    """A cell depends on the logits of reaching it and of passing it."""

    penalty = 0.0

    def __init__(self, cells: Cells, items: Floats, steps: Floats, theta: Floats) -> None:
        ends = np.full((len(items), 1), _ENDLESS)
        bounded = np.hstack([2 * ends, _intercepts(items, steps), -ends])
        own = bounded[cells.item, cells.code + np.arange(2)[:, None]]
        self._theta, self._gaps = theta, own[0] - own[1]
        self._logits = own[..., None] + items[cells.item, SLOPE, None] * theta
        between = np.log(-np.expm1(-self._gaps))[:, None]
        self.values = log_expit(self._logits[0]) + log_expit(-self._logits[1]) + between

    @staticmethod
    def logits(cells: Cells, most: int) -> Floats:
        """(cells, 2): which of its item's logits each cell depends on."""
        return np.clip(cells.code[:, None] + np.array([-1, 0]), 0, most - 1)

    def derivatives(self, counts: Floats, scores: bool) -> Derivatives:
        shares, apart = expit(self._logits), 1 / np.expm1(np.minimum(self._gaps, 700))
        first = np.stack([1 - shares[0] + apart[:, None], -shares[1] - apart[:, None]], axis=2)
        powers = self._theta[:, None] ** np.arange(3)
        bends = (counts @ powers).T * apart * (1 + apart)
        second = bends[..., None, None] * np.array([[-1, 1], [1, -1]])
        second[..., [0, 1], [0, 1]] -= ((counts * shares * (1 - shares)) @ powers).T
        return _with_slope(counts, self._theta, first, second)


class AdjacentTable:
    """A cell depends on all the logits of its item."""

    penalty = 0.0

    def __init__(self, cells: Cells, items: Floats, steps: Floats, theta: Floats) -> None:
        logits = _intercepts(items, steps)[:, None] + (items[:, [SLOPE]] * theta)[..., None]
        totals = np.cumulative_sum(logits, axis=2, include_initial=True)
        self._cells, self._theta = cells, theta
        self._logs = totals - logsumexp(totals, axis=2, keepdims=True)
        self.values = self._logs[cells.item, :, cells.code]

    @staticmethod
    def logits(cells: Cells, most: int) -> Floats:
        return np.tile(np.arange(most), (cells.item.size, 1))

    def derivatives(self, counts: Floats, scores: bool) -> Derivatives:
        cells, passed = self._cells, np.exp(self._logs[..., :0:-1]).cumsum(axis=2)[..., ::-1]
        each = np.arange(passed.shape[2])
        first = (cells.code[:, None, None] > each) - passed[cells.item]
        weights = cells.by_item(counts) * self._theta ** np.arange(3)[:, None, None]
        weighted = weights[..., None] * passed
        by_item = weighted.mT @ passed - weighted.sum(axis=2)[..., np.maximum.outer(each, each)]
        # It is the same for all of an item's cells, so it is booked on the first.
        second, answered = (
            np.zeros((3, len(counts), each.size, each.size)),
            np.diff(cells.starts) > 0,
        )
        second[:, cells.starts[:-1][answered]] = by_item[:, answered]
        return _with_slope(counts, self._theta, first, second)


TABLES: dict[Link, type[CumulativeTable | AdjacentTable]] = {
    "cumulative": CumulativeTable,
    "adjacent": AdjacentTable,
}
