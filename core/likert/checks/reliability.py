"""How reliable the sum scores and the trait estimates are."""

import math

import numpy as np
from arviz_stats.base import array_stats
from numpy.polynomial import hermite_e
from numpy.typing import NDArray
from scipy.special import factorial

from core.likert.checks.joint_draws import spread_evenly
from core.likert.curves import category_probabilities, score_moments, trait_quadrature
from core.likert.density.layout import PERSONS
from core.likert.fit_record import Estimate, Estimates, Reliability, TraitReliability
from core.likert.models import Link
from core.likert.standardised import Standardised, pooled
from core.measurement import precision
from core.measurement.factors import extracted
from core.measurement.indices import General
from core.numerics.arrays import Floats

LOGISTIC_VARIANCE = math.pi**2 / 3
SUM_SCORE_DRAWS = 400
_HERMITE_TERMS = 20


def reliability(
    standardised: Standardised,
    link: Link,
    traits: NDArray[np.float32],
    generator: np.random.Generator,
) -> Reliability:
    """`traits` is (draws, traits, persons)."""
    whole, by_dimension = sum_score_reliability(standardised, link)
    summed = _has_total(standardised)
    return Reliability(
        traits=tuple(
            TraitReliability(
                trait=name,
                eap=precision.reliability(own.mean(axis=0), own.std(axis=0, ddof=1)),
                rmu=rmu(own, generator),
            )
            for name, own in zip(standardised.posterior.traits, traits.swapaxes(0, 1), strict=True)
        ),
        sum_score=Estimate.of(whole) if summed else None,
        dimension_sum_scores=Estimates.of(by_dimension),
        **(_omegas(standardised) if summed and link == "cumulative" else {}),
    )


def _has_total(standardised: Standardised) -> bool:
    """Whether a general trait carries the sum of the items as they are keyed."""
    count = standardised.correlation.shape[-1]
    if count == 1 or len(standardised.posterior.traits) > count:
        return True
    slopes, dimension = (
        standardised.discrimination.mean(axis=0),
        standardised.posterior.coded.dimension,
    )
    loadings, between = (
        slopes / np.sqrt(slopes**2 + LOGISTIC_VARIANCE),
        standardised.correlation.mean(axis=0),
    )
    upper = extracted(between, 1 - np.eye(count), 1)[:, 0].clip(-1, 1)
    upper *= np.sign(upper[0])
    carried, sums = loadings * upper[dimension], np.bincount(dimension, loadings)
    general = General(
        loadings=upper,
        omega_h=carried.sum() ** 2 / (sums @ between @ sums + (1 - loadings**2).sum()),
        ecv=(carried @ carried) / (loadings @ loadings),
    )
    return bool(upper.min() > 0 and general.offered)


def rmu(draws: NDArray[np.float32], generator: np.random.Generator) -> Estimate:
    """Relative measurement uncertainty (Bignardi, Kievit & Bürkner 2025), from (draws, persons)."""
    pairs = len(draws) // 2
    centred = draws[generator.permutation(len(draws))]
    centred -= centred.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.vecdot(centred, centred))[:, None]
    correlations = np.vecdot(centred[:pairs], centred[pairs : 2 * pairs])
    low, high = array_stats.hdi(correlations, 0.95).tolist()
    return Estimate.of(correlations).replace(low=low, high=high)


def _omegas(standardised: Standardised) -> dict[str, Estimate]:
    """On the continuous responses behind the categories, whose errors are standard logistic."""
    posterior, slopes = standardised.posterior, standardised.discrimination
    dimension = posterior.coded.dimension
    loadings = slopes / np.sqrt(slopes**2 + LOGISTIC_VARIANCE)
    sums = loadings @ np.equal.outer(dimension, np.arange(dimension.max() + 1))
    common = np.einsum("sd,sde,se->s", sums, standardised.correlation, sums)
    total = common + (1 - loadings**2).sum(axis=1)
    found = {"omega_total": common / total}
    if len(posterior.traits) > len(posterior.coded.dimensions):
        general_sd = pooled(posterior.sds(PERSONS))[:, :1]
        general = loadings * general_sd / standardised.trait_sd[:, dimension]
        found["omega_h"] = general.sum(axis=1) ** 2 / total
        found["general_share"] = general.sum(axis=1) ** 2 / common
        found["ecv"] = (general**2).sum(axis=1) / (loadings**2).sum(axis=1)
    return {name: Estimate.of(draws) for name, draws in found.items()}


def sum_score_reliability(standardised: Standardised, link: Link) -> tuple[Floats, Floats]:
    """Var(E[sum | traits]) / Var(sum) for all items (draws,) and for each dimension's.

    Each dimension's expected sum is expanded in Hermite polynomials. By Mehler's formula, terms of
    degree n of two dimensions then have correlation ρⁿ, which avoids integrating over several.
    """
    coded = standardised.posterior.coded
    draws = spread_evenly(len(standardised.trait_sd), SUM_SCORE_DRAWS)
    nodes, weights = trait_quadrature()
    expected = np.zeros((len(draws), len(coded.dimensions), len(nodes)))
    error = np.zeros(expected.shape[:2])
    for index, item in enumerate(coded.items):
        probabilities = category_probabilities(link, nodes, *standardised.item(index, draws))
        mean, variance = score_moments(probabilities)
        expected[:, item.dimension] += mean
        error[:, item.dimension] += variance @ weights
    degrees = np.arange(1, _HERMITE_TERMS + 1)
    basis = hermite_e.hermevander(nodes, _HERMITE_TERMS)[:, 1:] / np.sqrt(factorial(degrees))
    terms = (expected * weights) @ basis
    powers = standardised.correlation[draws, :, :, None] ** degrees
    true = np.einsum("sdn,sden,sen->sde", terms, powers, terms)
    whole, own = true.sum(axis=(1, 2)), true.diagonal(axis1=1, axis2=2)
    return whole / (whole + error.sum(axis=1)), own / (own + error)
