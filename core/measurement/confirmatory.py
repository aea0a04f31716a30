"""The confirmatory factor model, by diagonally weighted least squares on polychoric correlations.

Its test is scaled and shifted (Asparouhov & Muthén, 2010). That needs two traces of the covariance
matrix of all correlations, which is never formed: they come from each person's influences.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, chndtr, chndtrinc, ndtri

from core.measurement.correlations import FEW_PERSONS, Correlations, Members
from core.measurement.dimensions import Traits
from core.measurement.indices import FitIndices
from core.measurement.latent import as_ordinal, latent_correlations
from core.numerics.arrays import Floats
from core.numerics.correlation import standardised
from core.numerics.estimates import Interval
from core.numerics.polychoric import cross_products, influences
from core.numerics.progress import heartbeat
from core.tables.responses import Responses

_MOST_INFLUENCES = 20_000_000
"""Persons times pairs. Past it, a sample of the persons gives the traces."""
_PAIRS_AT_ONCE = 500


class Confirmed(NamedTuple):
    correlations: Correlations
    loadings: Floats
    fit: FitIndices | None
    """None without degrees of freedom."""


def confirm(responses: Responses, traits: Members) -> Confirmed:
    """Each item loads on its own trait, and the traits correlate freely."""
    ordinal = as_ordinal(responses)
    correlations = latent_correlations(ordinal)
    start = Traits.fitted(correlations, [np.flatnonzero(traits == d) for d in np.unique(traits)])
    signs = np.where(np.bincount(traits, start.loadings[np.arange(traits.size), traits]) < 0, -1, 1)
    loadings = (start.loadings * signs)[np.arange(traits.size), traits]
    if not np.triu(correlations.pairs >= FEW_PERSONS, 1).any():
        return Confirmed(correlations, loadings, None)
    pairs = _Pairs.of(ordinal.answers[ordinal.answering], correlations)
    between = start.correlations * np.outer(signs, signs)
    point = _least_squares(pairs, traits, np.r_[loadings, between.ravel()])
    residuals, jacobian = _residuals(pairs, traits, point)
    fit = _indices(pairs, residuals, jacobian, traits.size)
    return Confirmed(correlations, point[: traits.size] if fit else loadings, fit)


@dataclass(frozen=True)
class _Pairs:
    """Those that enough persons answered."""

    first: Members
    second: Members
    correlations: Floats
    errors: Floats
    persons: int
    influences: Floats
    """(pairs, sampled persons), in standard errors."""

    @classmethod
    def of(cls, answers: Floats, correlations: Correlations) -> Self:
        first, second = np.nonzero(np.triu(correlations.pairs >= FEW_PERSONS, 1))
        rho, missing = correlations.matrix[first, second], int(np.nanmax(answers)) + 1
        categories = np.nan_to_num(answers, nan=missing).astype(np.int8)
        counts = np.array([np.bincount(own, minlength=missing + 1)[:-1] for own in categories.T])
        thresholds = ndtri(counts.cumsum(axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True))
        tables = cross_products(categories, missing + 1)
        sampled = _sample(answers, correlations, _MOST_INFLUENCES // first.size)
        sample = categories[sampled].T.astype(np.int32, order="C")
        errors, each = np.empty(first.size), np.empty((first.size, sample.shape[1]), np.float32)
        for part in np.array_split(np.abs(rho).argsort(), first.size // _PAIRS_AT_ONCE + 1):
            heartbeat()
            a, b = first[part], second[part]
            own = tables[a, :, b, :].astype(float)
            cells = influences(own, thresholds[a], thresholds[b], rho[part])
            # A table with no answer off its diagonal would otherwise claim to have no error.
            errors[part] = np.sqrt((own * cells**2).sum(axis=(1, 2))).clip(0.1 / len(answers))
            cells = (cells / errors[part, None, None]).reshape(part.size, -1).astype(np.float32)
            each[part] = np.take_along_axis(cells, sample[a] * (missing + 1) + sample[b], axis=1)
        return cls(first, second, rho, errors, len(answers), each)


def _sample(answers: Floats, correlations: Correlations, most: int) -> Members:
    """Persons at even steps of their pull on all correlations at once.

    A few extreme persons make much of the baseline's traces, and a random sample would have too
    many or too few of them.
    """
    if len(answers) <= most:
        return np.arange(len(answers))
    scores, between = standardised(answers), correlations.observed * correlations.weights
    pull = (scores @ between * scores).sum(axis=1) - np.square(scores) @ np.square(between).sum(
        axis=1
    )
    return pull.argsort(kind="stable")[((np.arange(most) + 0.5) * pull.size / most).astype(int)]


def _residuals(pairs: _Pairs, traits: Members, point: Floats) -> tuple[Floats, sparse.csr_array]:
    """In standard errors, with the derivatives of what the model implies.

    `point` holds the loadings and then the traits' correlation matrix, whose upper half counts.
    """
    low, high = np.sort([traits[pairs.first], traits[pairs.second]], axis=0)
    across = traits.size + low * (traits.max() + 1) + high
    a, b, between = point[pairs.first], point[pairs.second], np.where(low < high, point[across], 1)
    slopes = np.array([b * between, a * between, a * b * (low < high)]) / pairs.errors
    places = np.tile(np.arange(a.size), 3), np.r_[pairs.first, pairs.second, across]
    jacobian = sparse.csr_array((slopes.ravel(), places), shape=(a.size, point.size))
    return (pairs.correlations - a * b * between) / pairs.errors, jacobian


def _least_squares(pairs: _Pairs, traits: Members, point: Floats) -> Floats:
    """Levenberg and Marquardt's method."""
    (residuals, jacobian), damping = _residuals(pairs, traits, point), 1e-4
    for _ in range(100):
        normal = (jacobian.T @ jacobian).toarray()
        ridge = np.diag(damping * normal.diagonal() + 1e-6)
        step = np.linalg.solve(normal + ridge, jacobian.T @ residuals)
        trial = _residuals(pairs, traits, point + step)
        if better := trial[0] @ trial[0] <= residuals @ residuals:
            point, (residuals, jacobian) = point + step, trial
        damping *= 0.2 if better else 10
        if np.abs(step).max() < 1e-5:
            break
    return point


def _indices(
    pairs: _Pairs, residuals: Floats, jacobian: sparse.csr_array, items: int
) -> FitIndices | None:
    values, vectors = np.linalg.eigh((jacobian.T @ jacobian).toarray())
    free = values > 1e-10 * values.max()
    degrees, each = residuals.size - int(free.sum()), pairs.influences
    if degrees < 1:
        return None
    # The estimates absorb the part of each person's influences that lies along the derivatives.
    absorbed = (vectors[:, free] / np.sqrt(values[free])).T @ (jacobian.T.astype(each.dtype) @ each)
    lengths = np.square(each).sum(axis=0, dtype=float)
    whole = _squared(each @ each.T if len(each) < each.shape[1] else each.T @ each)
    left = whole - 2 * _squared(each @ absorbed.T.astype(each.dtype))
    left += _squared(absorbed @ absorbed.T)
    unit = residuals.size / max(lengths.sum(), 1e-12)

    def scaled(misfit: Floats, degrees: int, lengths: Floats, squares: float) -> float:
        """A sample has the same persons' own terms, and fewer pairs of different persons."""
        share, own = lengths.size / pairs.persons, lengths @ lengths
        pairings = (pairs.persons - 1) / (lengths.size - 1)
        second_trace = unit**2 * share * (own + pairings * (squares - own))
        statistic = misfit @ misfit * (1 - 1 / pairs.persons)
        factor = np.sqrt(degrees / max(second_trace, 1e-12))
        return max(degrees + factor * (statistic - unit * lengths.sum()), 0)

    test = scaled(residuals, degrees, lengths - np.square(absorbed).sum(axis=0), left)
    baseline = scaled(pairs.correlations / pairs.errors, residuals.size, lengths, whole)
    excess, worst = max(test - degrees, 0), baseline - residuals.size
    bounds = [
        chndtrinc(test, degrees, level) if chndtr(test, degrees, 0) > level else 0
        for level in (0.95, 0.05)
    ]
    value, low, high = np.sqrt(np.array([excess, *bounds]) / (degrees * (pairs.persons - 1)))
    return FitIndices(
        chi_square=test,
        degrees=degrees,
        p=chdtrc(degrees, test),
        cfi=1 - excess / max(excess, worst, 1e-12),
        tli=1 - (test / degrees - 1) * residuals.size / worst if worst > 0 else np.nan,
        rmsea=Interval(value=value, low=low, high=high),
        srmr=np.sqrt(_squared(residuals * pairs.errors) / (residuals.size + items)),
    )


def _squared(values: Floats) -> float:
    return float(np.square(values).sum(dtype=float))
