"""The shared optimiser, for objectives that give all their derivatives at once and end in cuts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.design.links import Floats
from core.numerics import newton

_SMALLEST_GAP = 1e-8
"""Closer cuts could become equal when μ is subtracted from them."""


class Expansion(NamedTuple):
    """An objective and its first two derivatives at one point."""

    value: float
    gradient: Floats
    hessian: Floats


class Maximum(NamedTuple):
    point: Floats
    value: float
    hessian: Floats
    converged: bool


class _Climb:
    """The objective in units of its curvature at the start, so that users' units do not matter."""

    def __init__(
        self,
        objective: Callable[[Floats], Expansion],
        start: Floats,
        cuts: int,
        reach: float,
        noise: float,
    ) -> None:
        self._objective, self._cuts, self._noise = objective, cuts, noise
        self.settled = self._tried = start, objective(start)
        self._start = start
        self._scale = np.sqrt(np.maximum(np.abs(np.diag(self._tried[1].hessian)), 1e-100))
        self.high = np.full(len(start), np.inf)
        self.low, self.reach = -self.high, reach * self._scale

    def value(self, point: Floats) -> float:
        trial = self._start + point / self._scale
        if not np.all(np.diff(trial[len(trial) - self._cuts :]) > _SMALLEST_GAP):
            return -np.inf
        if point.any():
            self._tried = trial, self._objective(trial)
        return self._tried[1].value

    def accept(self) -> float:
        self.settled = self._tried
        return self.settled[1].value - self._noise

    def derivatives(self, second: bool) -> tuple[Floats, Floats]:
        _, gradient, hessian = self.settled[1]
        return gradient / self._scale, -hessian / np.outer(self._scale, self._scale)


def maximise(
    objective: Callable[[Floats], Expansion],
    start: Floats,
    *,
    cuts: int,
    tolerance: float,
    reach: float = np.inf,
    noise: float = 0.0,
) -> Maximum:
    """Climb until a further step promises less than `tolerance`, keeping the cuts in order.

    No step moves a parameter further than `reach`, or loses more than the `noise` of the value.
    """
    climb = _Climb(objective, start, cuts, reach, noise)
    try:
        converged = not newton.maximise(climb, 0 * start, tolerance=2 * tolerance).moving.any()
    except np.linalg.LinAlgError:
        converged = False
    point, (value, _, hessian) = climb.settled
    return Maximum(point, value, hessian, converged)
