"""Limited-memory BFGS within bounds, from a likeness of the inverse information.

A step needs no second derivatives and factors no matrix, so it costs about as much as a gradient.
"""

from collections.abc import Callable

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.newton import Inverse, Objective, begin, climb, unblocked

_FAR = 0.3
"""After a step of this share of its reach, the likeness is out of date."""


def approach(
    objective: Objective, start: Floats, likeness: Callable[[], Inverse], tolerance: float
) -> tuple[Floats, bool]:
    """A point near the top, and whether it seems within `tolerance` of it and free of the bounds.

    The tolerance is a squared distance in standard errors. `likeness` is called after a gradient.
    """
    point, value = begin(objective, start)
    gradient, inverse = objective.derivatives(second=False)[0], likeness()
    pairs: list[tuple[Floats, Floats]] = []
    # The more parameters, the longer it pays to put off Newton's method.
    for _ in range(min(8 + point.size // 6, 60)):
        free = unblocked(objective, point, gradient)
        step = free * _updated(inverse, pairs, free * gradient)
        pace = np.max(np.abs(step) / objective.reach)
        if not step @ gradient >= tolerance:
            last = point + step
            inside = np.all((objective.low < last) & (last < objective.high)) and pace < 0.05
            return point, bool(inside)
        if (trial := climb(objective, point, value, step / max(pace, 1))) is None:
            break
        value, before = objective.accept(), gradient
        gradient = objective.derivatives(second=False)[0]
        moved, change, point = trial - point, before - gradient, trial
        if pace > _FAR:
            inverse, pairs = likeness(), []
        if moved @ change > 0:
            pairs.append((moved, change))
    return point, False


def _updated(inverse: Inverse, pairs: list[tuple[Floats, Floats]], gradient: Floats) -> Floats:
    """The two-loop recursion over the steps taken and the changes of gradient that they brought."""
    shares = []
    for moved, change in reversed(pairs):
        shares.append(moved @ gradient / (moved @ change))
        gradient = gradient - shares[-1] * change
    step = inverse(gradient)
    for (moved, change), share in zip(pairs, reversed(shares), strict=True):
        step = step + (share - change @ step / (moved @ change)) * moved
    return step
