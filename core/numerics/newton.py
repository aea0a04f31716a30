"""Newton's method within bounds, for likelihoods whose second derivatives are dear."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.linalg import lapack

from core.numerics.arrays import Floats

MAX_ITERATIONS = 50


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
        free = np.flatnonzero(~self.held)
        information = self.information[np.ix_(free, free)]
        covariance = np.zeros_like(self.information)
        covariance[np.ix_(free, free)] = _inverse(information)
        return covariance


def _scale(information: Floats) -> Floats:
    return np.sqrt(np.maximum(np.abs(np.diag(information)), 1e-6))


def _inverse(information: Floats) -> Floats:
    scale = _scale(information)
    scaled = information / np.outer(scale, scale)
    factor, failed = lapack.dpotrf(scaled)
    if not failed and np.diag(factor).min() > 1e-2:
        upper = lapack.dpotri(factor)[0]
        return (upper + np.triu(upper, 1).T) / np.outer(scale, scale)
    roots, vectors = np.linalg.eigh(scaled)
    flat = roots < 1e-7
    scale = np.where((vectors[:, flat] ** 2).sum(axis=1) > 1e-4, np.nan, scale)
    return (vectors[:, ~flat] / roots[~flat]) @ vectors[:, ~flat].T / np.outer(scale, scale)


def _direction(gradient: Floats, information: Floats, reach: Floats) -> tuple[Floats, float]:
    """An uphill step within reach, and twice the gain that the least damped step promises."""
    scale, promise = _scale(information), None
    scaled, slope = information / np.outer(scale, scale), gradient / scale
    # Damping shortens the step along flat directions and leaves the well-determined ones alone.
    for damping in (1e-9, 1e-5, *np.geomspace(1e-3, 1e9, 21)):
        factor, failed = lapack.dpotrf(scaled + damping * np.eye(slope.size))
        if failed:
            continue
        step = lapack.dpotrs(factor, slope)[0] / scale
        promise = (1 + damping) * float(step @ gradient) if promise is None else promise
        if np.all(np.abs(step) <= reach):
            return step, promise
    raise np.linalg.LinAlgError("no step leads uphill")


def maximise(
    objective: Objective, start: Floats, guess: Floats | None = None, tolerance: float = 1e-3
) -> Optimum:
    """Climb until the squared distance to the top, in standard errors, is below `tolerance`.

    With `guess`, the information of a similar problem, BFGS updates stand in for second
    derivatives for as long as they do well, and the information returned is only approximate.
    """
    low, high = objective.low, objective.high
    point = np.clip(start, low, high)
    objective.value(point)
    value = objective.accept()
    gradient, information = objective.derivatives(second=guess is None)
    information = guess if information is None else information
    for iteration in range(MAX_ITERATIONS):
        assert information is not None
        free = ~(((point <= low) & (gradient < 0)) | ((point >= high) & (gradient > 0)))
        step = np.zeros_like(point)
        if converged := not free.any():
            break
        step[free], promise = _direction(
            gradient[free], information[np.ix_(free, free)], objective.reach[free]
        )
        # The last step is taken unchecked, and leaves an error of the order of its square.
        if promise < tolerance:
            converged = True
            if promise < 1e-12 or np.all(np.abs(step) < 0.05 * objective.reach):
                point = np.clip(point + step, low, high)
            break
        for length in 0.4 ** np.arange(12):
            trial = np.clip(point + length * step, low, high)
            if objective.value(trial) > value - 1e-5:
                break
        else:
            converged = promise < 0.05
            break
        value = objective.accept()
        if length < 1 or iteration >= 7:
            guess = None
        moved, point, before = trial - point, trial, gradient
        gradient, exact = objective.derivatives(second=guess is None)
        information = _bfgs(information, moved, before - gradient) if exact is None else exact
    assert information is not None
    pace = np.abs(step) / objective.reach
    moving = (pace >= pace.max() / 2) & (not converged)
    return Optimum(point, information, (point <= low) | (point >= high), moving)


def _bfgs(information: Floats, moved: Floats, change: Floats) -> Floats:
    expected = information @ moved
    if min(moved @ change, moved @ expected) <= 0:
        return information
    gained = np.outer(change, change) / (moved @ change)
    return information + gained - np.outer(expected, expected) / (moved @ expected)
