"""How much answers tell about a trait, whatever model gave the numbers."""

from collections.abc import Callable

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.estimates import Interval

GROUPS, INDIVIDUALS = 0.7, 0.9
"""The reliability that serves to compare groups, and about that which serves to judge a person."""

_NUDGE = 1e-3


def reliability(scores: Floats, sds: Floats) -> Floats:
    """The share of a trait's variance that the scores capture, over a first axis of persons.

    It describes the answers that these persons gave, not a complete form. NaN scores do not count.
    """
    spread = np.nanvar(scores, axis=0)
    return spread / (spread + np.nanmean(sds**2, axis=0))


def error_of(reliable: Interval, variance: float) -> Interval:
    """The standard error of measurement of what has this reliability and variance."""
    ends = np.array([reliable.value, reliable.high, reliable.low])
    value, low, high = np.sqrt(variance * (1 - ends))
    return Interval(value=value, low=low, high=high)


def fisher_information(probabilities: Callable[[Floats], Floats], theta: Floats) -> Floats:
    """Each possible answer's term of an item's information at θ: 4 (d√p / dθ)².

    Unlike the slope of log p, that of the root stays tame where an answer is all but impossible.
    """
    below, above = (np.sqrt(probabilities(theta + side * _NUDGE)) for side in (-1, 1))
    return ((above - below) / _NUDGE) ** 2
