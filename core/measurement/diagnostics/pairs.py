"""Pairs of items that share more than the traits.

Residuals from estimated traits correlate even under a true model, by as much as the two expected
answers covary over a person's posterior, with the opposite sign. With that added, their product has
mean 0 whatever the length of the scale, and is the score for a residual covariance.
"""

import numpy as np
from scipy.special import ndtr

from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.results import (
    LEAST_PERSONS,
    LEVEL,
    SMALL_RESIDUAL,
    Pair,
    PairFit,
    corrected,
)
from core.numerics.arrays import Floats

_DEGREES = 4


def pair_fit(evidence: Evidence) -> PairFit:
    beliefs, traits = evidence.sample, evidence.curves.traits
    means, given = evidence.moments(evidence.curves.values), (beliefs.bins >= 0).astype(float)
    terms = np.empty((_DEGREES + 1, *given.shape))
    for weights, members in zip(beliefs.weights, evidence.members, strict=True):
        terms[:, :, members] = _expanded(means[members], weights, evidence.nodes)
    terms *= given
    residuals, linear = evidence.answers(beliefs.bins) * given - terms[0], terms[1]
    sds = np.sqrt(np.diagonal(beliefs.covariances, axis1=1, axis2=2))

    products, shared = residuals.T @ residuals, np.zeros((traits.size,) * 2)
    variance = (residuals**2).T @ residuals**2
    for d, members in enumerate(evidence.members):
        links = (beliefs.covariances[:, d] / (sds[:, [d]] * sds))[:, traits]
        power = np.ones(links.shape)
        for term in terms[1:]:
            power *= links
            shared[members] += term[:, members].T @ (term * power)
        variance[members] += 2 * (residuals * linear)[:, members].T @ (residuals * linear * links)
        variance[members] += (linear[:, members] ** 2).T @ (linear * links) ** 2

    together, squares = given.T @ given, (residuals**2).T @ given
    assessed = (together >= LEAST_PERSONS) & ~np.eye(traits.size, dtype=bool)
    scale = np.where(assessed, np.sqrt(squares * squares.T) + 1e-12, np.nan)
    q3, excess = products / scale, ((products + shared) / scale).clip(-1, 1)
    # Two rare answers that never met leave too small a variance.
    z = (products + shared) / np.sqrt(np.maximum(variance, scale**2 / np.maximum(together, 1)))

    # Within a trait, a pair that shares less than expected only mirrors one that shares more.
    same, rising = traits[:, None] == traits, np.sign(linear.sum(axis=0))
    side = np.where(same, np.outer(rising, rising), np.sign(z))
    upper = np.triu_indices(traits.size, 1)
    p, strength = corrected((ndtr(-side * z) * (2 - same))[upper]), (side * excess)[upper]
    found = np.flatnonzero((p < LEVEL) & (strength >= SMALL_RESIDUAL))
    flagged = [
        Pair(first=j, second=k, q3=q3[j, k], excess=excess[j, k], p=p[pair])
        for pair in found[np.argsort(-strength[found])]
        for j, k in [(upper[0][pair], upper[1][pair])]
    ]
    return PairFit(q3=q3, excess=excess, flagged=tuple(flagged))


def _expanded(curves: Floats, weights: Floats, nodes: Floats) -> Floats:
    """(degrees, persons, curves): coefficients on each posterior's orthonormal polynomials."""
    before, now, norm = np.zeros(weights.shape), np.ones(weights.shape), np.zeros((1, 1))
    found = [weights @ curves.T]
    for _ in range(_DEGREES):
        centre = (weights * now**2) @ nodes
        before, now = now, (nodes - centre[:, None]) * now - norm * before
        weighted = weights * now
        norm = np.sqrt(np.einsum("iq,iq->i", weighted, now) + 1e-14)[:, None]
        now /= norm
        found.append(weighted @ curves.T / norm)
    return np.array(found)
