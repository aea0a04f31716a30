"""The likelihood with each respondent's own coefficients integrated out.

A respondent's log posterior in z is concave and nearly quadratic. Draws from the normal that
matches it at the mode (Laplace) are skewed as it is, and weighted by it (importance sampling).
Their first three moments are exact, so nearly all error comes from the departure from normality.
"""

from functools import partial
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
_PROBE = 2.0
"""How many SDs from the mode the posterior's width is measured."""
_WIDER = 0.03
"""Draws that are too narrow do more harm than draws that are too wide."""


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
            stretched, log_stretch = self._skewed(group, matrix, cuts, mode, root, unit)
            drawn = mode + root @ stretched
            factors = with_constant(drawn)
            likelihood = Likelihood(self._link, group, matrix @ factors, cuts)
            log_weights = likelihood.value + ((unit**2 - drawn**2) / 2 + log_stretch).sum(axis=1)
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

    def _posterior(
        self, group: Group, matrix: Floats, cuts: Floats, z: Floats
    ) -> tuple[Likelihood, Floats]:
        likelihood = Likelihood(self._link, group, matrix @ with_constant(z), cuts)
        return likelihood, likelihood.value - (z**2).sum(axis=1) / 2

    def _skewed(
        self, group: Group, matrix: Floats, cuts: Floats, mode: Floats, root: Floats, unit: Floats
    ) -> tuple[Floats, Floats]:
        """Standard normal draws, stretched on each side of each axis as the posterior is there.

        Someone who gives every task the top rating has a long tail, which a normal would miss.
        Returns the draws and the log of the stretch's derivative.
        """
        probes = np.concatenate([mode, mode + _PROBE * root, mode - _PROBE * root], axis=2)
        heights = self._posterior(group, matrix, cuts, probes)[1]
        drops = (heights[:, :1] - heights[:, 1:]).reshape(len(mode), 2, -1, 1) / (_PROBE**2 / 2)
        # The power is ½ for a normal tail, and 1 for an exponential one.
        up, down = (drops.clip(0.25, 4) ** -0.65).swapaxes(0, 1)
        # Along an axis of which the answers say nothing, the posterior is the normal prior.
        learnt = 1 - np.diagonal(root, axis1=1, axis2=2)[..., None] ** 2
        middle = (up + down) / 2 * (1 + _WIDER * np.minimum(3 * learnt, 1))
        tilt = ((up - down) / 2 / np.tanh(1)).clip(-0.7 * middle, 0.7 * middle)
        bend = np.tanh(unit / _PROBE)
        slope = middle + tilt * (bend + unit / _PROBE * (1 - bend**2))
        return unit * (middle + tilt * bend), np.log(slope)

    def _laplace(self, group: Group, matrix: Floats, cuts: Floats) -> tuple[Floats, Floats]:
        """Each member's mode, and a triangular root of the covariance there."""
        loadings, identity = matrix[:, 1:], np.eye(self._pattern.traits)

        at = partial(self._posterior, group, matrix, cuts)
        mode = self._modes[group.members]
        likelihood, value = at(mode)
        for _ in range(_MOST_STEPS):
            gradient, hessian = likelihood.by_coefficients()
            slope, precision = (
                loadings.T @ gradient - mode,
                -loadings.T @ hessian[..., 0] @ loadings,
            )
            step = np.linalg.solve(precision + identity, slope)
            if (step * slope).sum(axis=1).max() < 1e-3:
                mode = mode + step
                break
            for _ in range(_MOST_STEPS):
                likelihood, reached = at(mode + step)
                if not (worse := ~(reached >= value - 1e-9)[:, 0]).any():
                    break
                step[worse] /= 2
            mode, value = mode + step, reached
        root = np.linalg.cholesky(np.linalg.inv(precision + identity))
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
