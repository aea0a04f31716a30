"""Summaries of held-out predictions, with standard errors clustered by person."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.estimates import Measure

Way = Literal["binned", "native"]
"""Whether an answer is scored by its bin or by its recording step."""


def average(person: Floats, values: Floats) -> Measure:
    """The mean of values that come in clusters, one for each person."""
    totals = np.bincount(person, values - values.mean())
    persons = np.count_nonzero(np.bincount(person))
    variance = totals @ totals * persons / (persons - 1) if persons > 1 else np.nan
    return Measure(value=values.mean(), se=np.sqrt(variance) / values.size)


@dataclass(frozen=True)
class Predictions:
    """One model's predictions, an entry per hidden answer, on the 0 to 1 scale."""

    person: Floats
    actual: Floats
    mean: Floats
    binned: Floats
    """The log-probability of the answer's bin."""
    native: Floats
    """The log-probability of its recording step. NaN under the published protocol."""
    outside: Floats
    """The probability placed beyond the bounds."""

    def scored(self, way: Way) -> Floats:
        return self.binned if way == "binned" else self.native

    def subset(self, entries: Floats) -> Self:
        return type(self)(*(column[entries] for column in vars(self).values()))

    def average(self, values: Floats) -> Measure:
        """Give the difference of two models' log-probabilities for a paired comparison."""
        return average(self.person, values)

    def rmse(self) -> Measure:
        square = self.average((self.mean - self.actual) ** 2)
        root = np.sqrt(square.value)
        return Measure(value=root, se=square.se / (2 * root) if root else 0.0)

    def correlation(self) -> Measure:
        if not np.ptp(self.mean) or not np.ptp(self.actual):
            return Measure(value=np.nan, se=np.nan)
        a, b = ((values - values.mean()) / values.std() for values in (self.mean, self.actual))
        r = np.mean(a * b)
        return Measure(value=r, se=self.average(a * b - r * (a * a + b * b) / 2).se)
