"""Classical test theory: what the keyed answers to one dimension say without any model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import fdtri

from core.measurement.correlations import Correlations
from core.measurement.factors import one_factor
from core.numerics.arrays import Floats
from core.numerics.estimates import Interval
from core.records import Array, Record
from core.tables.responses import Item, Responses

_SLIDER_BINS = 20
_QUANTILES = 10_000


class Description(Record):
    item: Item
    answered: int
    missing: float
    """The share of the persons who did not answer it."""
    mean: float
    sd: float
    floor: float
    ceiling: float
    """The shares of its answers on each bound."""
    counts: Array
    """Of each category, or of 20 equal stretches of a slider."""
    item_rest: float
    """Its correlation with the sum of its dimension's other items."""
    alpha_without: float
    scalability: float


def raw_points(responses: Responses) -> tuple[Floats, bool]:
    """What each answer adds to a raw score, and whether that is on 0 to 100 for want of one scale.

    Likert items add their codes however many they have, but a slider would drown them.
    """
    scales = {(item.low, item.high) for item in responses.items}
    rescaled = len(scales) > 1 and responses.kind != "likert"
    return 100 * responses.positions if rescaled else responses.answers, rescaled


def raw_scores(points: Floats) -> tuple[Floats, Floats]:
    """Each person's sum, if they answered everything, and the mean of what they answered."""
    given = np.isfinite(points).sum(axis=1)
    return points.sum(axis=1), np.nansum(points, axis=1) / np.where(given, given, np.nan)


@dataclass(frozen=True)
class SumScore:
    """The sum of a complete form, from each pair's own persons as in psych."""

    points: Floats
    sds: Floats
    correlations: Correlations

    @classmethod
    def of(cls, points: Floats) -> Self:
        return cls(points, np.nanstd(points, axis=0, ddof=1), Correlations.pearson(points))

    @cached_property
    def loadings(self) -> Floats:
        return one_factor(self.correlations)

    @cached_property
    def covariances(self) -> Floats:
        """One factor fills in for the pairs that hardly anybody answered together."""
        trust = self.correlations.weights + np.eye(len(self.sds))
        implied = np.outer(self.loadings, self.loadings)
        matrix = trust * self.correlations.matrix + (1 - trust) * implied
        return matrix * np.outer(self.sds, self.sds)

    @property
    def alpha(self) -> Interval:
        value = _alpha(len(self.sds), self.covariances.trace(), self.covariances.sum())
        return self._feldt(float(value))

    @property
    def omega(self) -> Interval:
        """The share of the sum's variance that comes from the common factor."""
        return self._feldt(min((self.loadings @ self.sds) ** 2 / self.covariances.sum(), 1))

    def _feldt(self, value: float) -> Interval:
        """With gaps in the table, for as many persons as answered a pair on average."""
        items, pairs = len(self.sds), self.correlations.pairs
        persons = (pairs.sum() - pairs.trace()) / max(items * (items - 1), 1)
        freedom = max(persons - 1, 1)
        low, high = 1 - (1 - value) * fdtri(freedom, freedom * (items - 1), [0.975, 0.025])
        return Interval(value=value, low=low, high=high)

    @cached_property
    def _guttman(self) -> tuple[Floats, Floats]:
        """Each item's covariances with the others, and the most that their margins would allow."""
        count = min(len(self.points), _QUANTILES)
        ordered = [np.sort(own[np.isfinite(own)]) for own in self.points.T]
        paired = [own[((np.arange(count) + 0.5) * own.size / count).astype(int)] for own in ordered]
        most = Correlations.pearson(np.transpose(paired)).matrix
        scale = self.correlations.weights * np.outer(self.sds, self.sds)
        return (scale * self.correlations.matrix).sum(axis=1), (scale * most).sum(axis=1)

    @property
    def scalability(self) -> float:
        """Loevinger's H."""
        return float(_ratio(*np.sum(self._guttman, axis=1)))

    def describe(self, responses: Responses, persons: int) -> list[Description]:
        """`responses` holds the same items, and `persons` could have answered them."""
        own, shared = self.covariances.diagonal(), self.covariances.sum(axis=1)
        rest = (shared.sum() - 2 * shared + own).clip(0) * (own.size > 1)
        item_rest = _ratio(shared - own, np.sqrt(own * rest))
        without = _alpha(own.size - 1, own.sum() - own, rest)
        scalability, found = _ratio(*self._guttman), []
        for place, (item, at) in enumerate(
            zip(responses.items, responses.positions.T, strict=True)
        ):
            given = np.isfinite(at)
            answers, at = responses.answers[given, place], at[given]
            found.append(
                Description(
                    item=item,
                    answered=at.size,
                    missing=1 - at.size / persons,
                    mean=answers.mean(),
                    sd=answers.std(ddof=1),
                    floor=np.mean(at == 0),
                    ceiling=np.mean(at == 1),
                    counts=_counts(item, answers),
                    item_rest=item_rest[place],
                    alpha_without=without[place],
                    scalability=scalability[place],
                )
            )
        return found


def _ratio(above: Floats | float, below: Floats | float) -> Floats:
    return above / np.where(np.greater(below, 1e-12), below, np.nan)


def _alpha(items: int, variances: Floats | float, total: Floats | float) -> Floats:
    return _ratio(items, items - 1) * (1 - _ratio(variances, total))


def _counts(item: Item, answers: Floats) -> Floats:
    if item.kind == "slider":
        inside = answers.clip(item.low, item.high)
        return np.histogram(inside, _SLIDER_BINS, (item.low, item.high))[0]
    between = np.convolve(item.categories, [0.5, 0.5], "valid")
    return np.bincount(between.searchsorted(answers), minlength=len(item.categories))
