"""Newton's method within bounds, for likelihoods whose second derivatives are dear."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from core.numerics.arrays import Floats

MAX_ITERATIONS = 50

Inverse = Callable[[Floats], Floats]
"""Multiplies a gradient by a positive definite matrix."""


class Objective(Protocol):
    low: Floats
    high: Floats
    reach: Floats
    """The furthest that each parameter may move in one step."""

    def value(self, point: Floats) -> float:
        """−∞ or NaN where the point is not allowed."""

    def accept(self) -> float:
        """Settle on the point last valued. Its value may be revised."""

    def derivatives(self, second: bool) -> tuple[Floats, Floats | None]:
        """The gradient there and, if asked for, the information: minus the Hessian."""


@dataclass(frozen=True)
class Optimum:
    point: Floats
    information: Floats
    held: Floats
    """Which parameters rest on a bound."""
    moving: Floats
    """Which were furthest from settling, if the search did not converge. Otherwise none."""

    def covariance(self) -> Floats:
        """The inverse information. NaN for parameters that the data leave undetermined."""
        free = ~self.held
        if free.all():
            return _inverse(self.information)
        covariance = np.zeros_like(self.information)
        covariance[np.ix_(free, free)] = _inverse(_part(self.information, free))
        return covariance


def symmetric(upper: Floats) -> Floats:
    """From the upper triangle."""
    return np.where(np.tri(len(upper), dtype=bool), upper.T, upper)


def _part(information: Floats, free: Floats) -> Floats:
    return information if free.all() else information[np.ix_(free, free)]


def _scale(information: Floats) -> Floats:
    return np.sqrt(np.maximum(np.abs(np.diag(information)), 1e-6))


def _inverse(information: Floats) -> Floats:
    scale = _scale(information)
    factor, failed = lapack.dpotrf(information.T)
    if not failed and (np.diag(factor) / scale).min() > 1e-2:
        return symmetric(lapack.dpotri(factor, overwrite_c=True)[0])
    scaled = information / np.outer(scale, scale)
    roots, vectors = np.linalg.eigh(scaled)
    flat = roots < 1e-7
    scale = np.where((vectors[:, flat] ** 2).sum(axis=1) > 1e-4, np.nan, scale)
    return (vectors[:, ~flat] / roots[~flat]) @ vectors[:, ~flat].T / np.outer(scale, scale)


_DAMPINGS = (1e-9, 1e-5, *np.geomspace(1e-3, 1e9, 21))


def _damped(information: Floats) -> Iterator[tuple[float, Inverse]]:
    """Inverses of the information with ever more of its diagonal added, where that is definite.

    Damping shortens a step along flat directions and leaves the well-determined ones alone.
    """
    scale = _scale(information)
    for damping in _DAMPINGS:
        damped = information.T.copy(order="F")
        damped[np.diag_indices_from(damped)] += damping * scale**2
        factor, failed = lapack.dpotrf(damped, clean=False, overwrite_a=True)
        if not failed:
            yield damping, partial(_solved, factor)
    raise np.linalg.LinAlgError("no step leads uphill")


def _solved(factor: Floats, gradient: Floats) -> Floats:
    return lapack.dpotrs(factor, gradient)[0]


def damped_inverse(information: Floats) -> Inverse:
    return next(_damped(information))[1]


def _direction(gradient: Floats, information: Floats, reach: Floats) -> tuple[Floats, float]:
    """An uphill step within reach, and twice the gain that the least damped step promises."""
    promise, inverses = None, _damped(information)
    while True:
        damping, inverse = next(inverses)
        step = inverse(gradient)
        promise = (1 + damping) * float(step @ gradient) if promise is None else promise
        if np.all(np.abs(step) <= reach):
            return step, promise


def begin(objective: Objective, start: Floats) -> tuple[Floats, float]:
    """The first point, accepted, and its value."""
    point = np.clip(start, objective.low, objective.high)
    if not np.isfinite(objective.value(point)):
        raise np.linalg.LinAlgError("the starting values are impossible")
    return point, objective.accept()


def unblocked(objective: Objective, point: Floats, gradient: Floats) -> Floats:
    """Which parameters no bound keeps from going uphill."""
    below, above = point <= objective.low, point >= objective.high
    return ~((below & (gradient < 0)) | (above & (gradient > 0)))


def climb(objective: Objective, point: Floats, value: float, step: Floats) -> Floats | None:
    """The end of the step, or of a part of it, that is no lower. It is the point last valued."""
    for length in 0.4 ** np.arange(12):
        trial = np.clip(point + length * step, objective.low, objective.high)
        if objective.value(trial) > value - 1e-5:
            return trial
    return None


def maximise(objective: Objective, start: Floats, tolerance: float = 1e-3) -> Optimum:
    """Climb until the squared distance to the top, in standard errors, is below `tolerance`."""
    low, high = objective.low, objective.high
    point, value = begin(objective, start)
    for _ in range(MAX_ITERATIONS):
        gradient, information = objective.derivatives(second=True)
        assert information is not None
        free, step = unblocked(objective, point, gradient), np.zeros_like(point)
        if converged := not free.any():
            break
        step[free], promise = _direction(
            gradient[free], _part(information, free), objective.reach[free]
        )
        # The last step is taken unchecked, and leaves an error of the order of its square.
        if promise < tolerance:
            converged = True
            if promise < 1e-12 or np.all(np.abs(step) < 0.05 * objective.reach):
                point = np.clip(point + step, low, high)
            break
        if (trial := climb(objective, point, value, step)) is None:
            converged = promise < 0.05
            objective.value(point)
            break
        point, value = trial, objective.accept()
    assert information is not None
    pace = np.abs(step) / objective.reach
    moving = (pace >= pace.max() / 2) & (not converged)
    return Optimum(point, information, (point <= low) | (point >= high), moving)
