"""The likelihood with each respondent's own coefficients integrated out.

A respondent's log posterior in z is concave and nearly quadratic. Draws from the normal that
matches it at the mode (Laplace) are weighted by the true posterior (importance sampling). The
draws' first three moments are exact, so only the departure from normality leaves any error.
"""

from typing import NamedTuple

import numpy as np

from core.design.links import Floats, Link
from core.design.newton import Expansion
from core.design.panel import Group, Likelihood, Panel
from core.design.population import Pattern, normal_points, with_constant
from core.work import checkpoint

_POINT_SETS = 64
"""Respondents get different draws, so that their errors cancel."""
_MOST_STEPS = 60


class Marginal(NamedTuple):
    expansion: Expansion
    log_likelihoods: Floats
    """Of each respondent."""
    traits: Floats
    """(respondents, traits): each one's posterior mean of z."""


class Integrator:
    """It keeps each respondent's last mode, from which the next is a step or two away."""

    def __init__(self, link: Link, panel: Panel, pattern: Pattern, seed: int) -> None:
        self._link, self._panel, self._pattern, self._seed = link, panel, pattern, seed
        self._modes = np.zeros((panel.respondents, pattern.traits, 1))

    def __call__(self, parameters: Floats, draws: int, progress: float = 0.0) -> Marginal:
        pattern = self._pattern
        matrix, cuts = pattern.matrix(parameters), pattern.cuts(parameters)
        points = normal_points(pattern.traits, draws, _POINT_SETS, self._seed)
        values, traits = np.empty(len(self._modes)), np.empty(self._modes.shape[:2])
        gradient, hessian = np.zeros(len(parameters)), np.zeros((len(parameters),) * 2)
        for group in self._panel.groups:
            checkpoint(progress)
            mode, root = self._laplace(group, matrix, cuts)
            unit = points[group.members % _POINT_SETS]
            drawn = mode + root @ unit
            factors = with_constant(drawn)
            likelihood = Likelihood(self._link, group, matrix @ factors, cuts)
            log_weights = likelihood.value + (unit**2 - drawn**2).sum(axis=1) / 2
            largest = log_weights.max(axis=1)
            weights = np.exp(log_weights - largest[:, None])
            volume = np.log(np.diagonal(root, axis1=1, axis2=2)).sum(axis=1)
            values[group.members] = largest + np.log(weights.mean(axis=1)) + volume
            weights /= weights.sum(axis=1, keepdims=True)
            traits[group.members] = (drawn @ weights[..., None])[..., 0]
            own_gradient, own_hessian = self._derivatives(likelihood, factors, weights, len(cuts))
            gradient += own_gradient
            hessian += own_hessian
        return Marginal(Expansion(float(values.sum()), gradient, hessian), values, traits)

    def _laplace(self, group: Group, matrix: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        """Each member's mode, and a triangular root of the covariance there."""
        loadings, identity = matrix[:, 1:], np.eye(self._pattern.traits)

        def at(z: Floats) -> tuple[Likelihood, Floats]:
            likelihood = Likelihood(self._link, group, matrix[:, :1] + loadings @ z, cuts)
            return likelihood, likelihood.value[:, 0] - (z**2).sum(axis=(1, 2)) / 2

        mode = self._modes[group.members]
        likelihood, value = at(mode)
        for _ in range(_MOST_STEPS):
            gradient, hessian = likelihood.by_coefficients()
            slope, precision = loadings.T @ gradient - mode, -loadings.T @ hessian[..., 0] @ loadings
            step = np.linalg.solve(precision + identity, slope)
            if (step * slope).sum(axis=1).max() < 1e-3:
                mode = mode + step
                break
            for _ in range(_MOST_STEPS):
                likelihood, reached = at(mode + step)
                if not (worse := ~(reached >= value - 1e-9)).any():
                    break
                step[worse] /= 2
            mode, value = mode + step, reached
        root = np.linalg.inv(np.linalg.cholesky(precision + identity)).mT
        if np.isfinite(mode).all():
            self._modes[group.members] = mode
        return mode, root

    def _derivatives(
        self, likelihood: Likelihood, factors: Floats, weights: Floats, cuts: int
    ) -> tuple[Floats, Floats]:
        """The posterior mean of the score, and of the Hessian plus the score's variance (Louis)."""
        rows, columns = self._pattern
        gradient, hessian = likelihood.by_coefficients()
        weighted, own = factors * weights[:, None], factors[:, columns]
        scores = gradient[:, rows] * own
        total = np.zeros((len(rows) + cuts,) * 2)
        for row in np.unique(rows):
            here, before = np.flatnonzero(rows == row), np.flatnonzero(rows <= row)
            bent = hessian[:, row, rows[before]] * own[:, before]
            block = (weighted[:, columns[here]] @ bent.mT).sum(axis=0)
            total[np.ix_(here, before)], total[np.ix_(before, here)] = block, block.T
        if cuts:
            by_cuts, crossed, total[-cuts:, -cuts:] = likelihood.by_cuts(weights)
            scores = np.concatenate([scores, by_cuts], axis=1)
            block = (crossed @ weighted.mT[:, None]).sum(axis=0)[:, rows, columns]
            total[-cuts:, :-cuts], total[:-cuts, -cuts:] = block, block.T
        means = scores @ weights[..., None]
        scores -= means
        scores *= np.sqrt(weights)[:, None]
        return means.sum(axis=(0, 2)), total + (scores @ scores.mT).sum(axis=0)
