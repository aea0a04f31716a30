"""Pairs of items that share more than the traits.

Residuals from estimated traits correlate even under a true model, by as much as the two expected
answers covary over a person's posterior, with the opposite sign. With that added, their product has
mean 0 whatever the length of the scale, and is the score for a residual covariance.
"""

import numpy as np
from scipy.special import ndtr

from core.measurement.correlations import Correlations
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.results import (
    LEAST_PERSONS,
    LEVEL,
    SMALL_RESIDUAL,
    Pair,
    PairFit,
    corrected,
)
from core.measurement.factors import MOST_COMMUNALITY, extracted
from core.measurement.redundancy import doublets
from core.numerics.arrays import Floats

_DEGREES = 4
_LEAST_ITEMS = 4
"""One trait reproduces any three items' correlations."""


def pair_fit(evidence: Evidence) -> PairFit:
    traits, bins = evidence.curves.traits, evidence.sample.bins
    q3, excess, z = _residual_correlations(evidence)
    # Within a trait, a pair that shares less than expected only mirrors one that shares more.
    same, means = traits[:, None] == traits, evidence.moments(evidence.curves.values)
    rising = np.where(means[:, -1] < means[:, 0], -1, 1)
    side = np.where(same, np.outer(rising, rising), np.sign(z))
    upper = np.triu(np.ones(same.shape, bool), 1)
    p = corrected(np.where(upper, ndtr(-side * z) * (2 - same), np.nan))
    flagged, shown = (p < LEVEL) & (side * excess >= SMALL_RESIDUAL), excess.copy()

    for members in evidence.members:
        if not (suspects := flagged[block := np.ix_(members, members)]).any():
            continue
        answers = np.where(bins < 0, np.nan, evidence.answers(bins) * rising)[:, members]
        left, closest = _beyond_one_factor(Correlations.pearson(answers))
        flagged[block] = suspects & (left >= SMALL_RESIDUAL / 2)
        # A pair that draws the trait to itself leaves most of its residual with the other items.
        if closest and (mirrors := suspects & ~flagged[block]).any():
            pair = tuple(members[list(closest)])
            if left[closest] >= SMALL_RESIDUAL and side[pair] * z[pair] > 1 and not flagged[pair]:
                p[pair], shown[pair] = p[block][mirrors].min(), side[pair] * left[closest]
                flagged[pair] = True
    pairs = (
        Pair(first=j, second=k, q3=q3[j, k], excess=shown[j, k], p=p[j, k])
        for j, k in np.argwhere(flagged)
    )
    return PairFit(q3=q3, excess=excess, flagged=sorted(pairs, key=lambda pair: -abs(pair.excess)))


def _beyond_one_factor(correlations: Correlations) -> tuple[Floats, tuple[int, ...]]:
    """Partial correlations given one factor: a second opinion, in case the model is what is wrong.

    Also the closest pair, if it stands apart. It has no say in the factor.
    """
    matrix, weights = correlations.matrix, correlations.weights.copy()
    if len(matrix) < _LEAST_ITEMS:
        return 0 * matrix, ()
    if closest := tuple(next(iter(doublets(correlations)), ())):
        weights[closest] = weights[closest[::-1]] = 0
    loadings = extracted(matrix, weights, 1)[:, 0]
    unique = np.sqrt(1 - np.minimum(loadings**2, MOST_COMMUNALITY))
    left = (matrix - np.outer(loadings, loadings)) / np.outer(unique, unique)
    return left.clip(-1, 1), closest


def _residual_correlations(evidence: Evidence) -> tuple[Floats, Floats, Floats]:
    """Q3, its excess over what the model expects, and that in standard errors."""
    beliefs, traits = evidence.sample, evidence.curves.traits
    means, given = evidence.moments(evidence.curves.values), (beliefs.bins >= 0).astype(float)
    terms = np.empty((_DEGREES + 1, *given.shape))
    for weights, members in zip(beliefs.weights, evidence.members, strict=True):
        terms[:, :, members] = _expanded(means[members], weights, evidence.nodes)
    terms *= given
    residuals, linear = evidence.answers(beliefs.bins) * given - terms[0], terms[1]
    sds = np.sqrt(np.diagonal(beliefs.covariances, axis1=1, axis2=2))

    products, shared = residuals.T @ residuals, np.zeros((traits.size,) * 2)
    variance, mixed = (residuals**2).T @ residuals**2, residuals * linear
    for d, members in enumerate(evidence.members):
        # Polynomials of one degree in two normal traits correlate by that power of theirs.
        links = (beliefs.covariances[:, d] / (sds[:, [d]] * sds))[:, traits]
        power = np.ones(links.shape)
        for term in terms[1:]:
            power *= links
            shared[members] += term[:, members].T @ (term * power)
        variance[members] += 2 * mixed[:, members].T @ (mixed * links)
        variance[members] += (linear[:, members] ** 2).T @ (linear * links) ** 2

    together, squares = given.T @ given, (residuals**2).T @ given
    assessed = (together >= LEAST_PERSONS) & ~np.eye(traits.size, dtype=bool)
    scale = np.where(assessed, np.sqrt(squares * squares.T) + 1e-12, np.nan)
    # Two rare answers that never met leave too small a variance.
    error = np.sqrt(np.maximum(variance, scale**2 / np.maximum(together, 1)))
    return products / scale, ((products + shared) / scale).clip(-1, 1), (products + shared) / error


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
