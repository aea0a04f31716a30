"""Averages over replications, with 95% intervals for the error of having run so few."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from core.numerics.arrays import Floats
from core.records import Record


class Average(Record):
    """NaN where no replication gave a value. One replication gives no interval."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    replications: int = 0

    @property
    def exists(self) -> bool:
        return self.replications > 0

    def __neg__(self) -> "Average":
        return self.replace(value=-self.value, low=-self.high, high=-self.low)

    @property
    def se(self) -> float:
        """The Monte Carlo standard error of a plain `mean`."""
        return (self.high - self.low) / (2 * _critical(self.replications - 1))


def _critical(degrees_of_freedom: float) -> float:
    return float(stdtrit(degrees_of_freedom, 0.975))


def _finite(values: ArrayLike) -> Floats:
    values = np.asarray(values, dtype=float)
    return values[np.isfinite(values)]


def _average(value: float, low: float, high: float, replications: int) -> Average:
    # Further digits lie far below the Monte Carlo error, and would double the stored result.
    value, low, high = (float(f"{number:.7g}") for number in (value, low, high))
    return Average(value=value, low=low, high=high, replications=replications)


def mean(values: ArrayLike, lowest: float = -np.inf, highest: float = np.inf) -> Average:
    """Student's interval, cut off at the values that are possible. NaN is left out."""
    values = _finite(values)
    if not values.size:
        return Average()
    if values.size == 1:
        return _average(values[0], np.nan, np.nan, 1)
    centre = values.mean()
    margin = _critical(values.size - 1) * values.std(ddof=1) / np.sqrt(values.size)
    return _average(
        centre, max(centre - margin, lowest), min(centre + margin, highest), values.size
    )


def root_mean(squares: ArrayLike) -> Average:
    square = mean(squares, lowest=0)
    value, low, high = np.sqrt([square.value, square.low, square.high])
    return _average(value, low, high, square.replications)


def share(shares: ArrayLike, units: int = 1) -> Average:
    """Wilson's interval for the mean of shares, each of which is taken over `units` cases.

    The cases of one replication are correlated, so the number of trials is the effective one of
    Korn and Graubard (1998): at least the replications, and at most all cases.
    """
    shares = _finite(shares)
    if shares.size < 2:
        return mean(shares)
    count, centre, variance = shares.size, shares.mean(), shares.var(ddof=1)
    trials = count * (np.clip(centre * (1 - centre) / variance, 1, units) if variance else 1)
    pull = _critical(count - 1 if units > 1 else np.inf) ** 2 / trials
    reach = np.sqrt(pull * centre * (1 - centre) + pull**2 / 4)
    low, high = (centre + pull / 2 + np.array([-reach, reach])) / (1 + pull)
    return _average(centre, max(low, 0), min(high, 1), count)


def pooled(means: Sequence[Average]) -> Average:
    """The unweighted mean of independent means, with Satterthwaite's degrees of freedom."""
    means = [one for one in means if one.exists]
    if len(means) < 2:
        return means[0] if means else Average()
    centre = float(np.mean([one.value for one in means]))
    counts = np.array([one.replications for one in means])
    variances = np.array([one.se for one in means]) ** 2
    margin = total = variances.sum()
    if total > 0:
        freedom = total**2 / (variances**2 / (counts - 1)).sum()
        margin = _critical(freedom) * np.sqrt(total) / len(means)
    return _average(centre, centre - margin, centre + margin, counts.sum())
