"""An item's curves in plain NumPy: probabilities, moments and information."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.likert.models import Link
from core.measurement.precision import fisher_information


def category_probabilities(
    link: Link, trait: ArrayLike, discrimination: ArrayLike, thresholds: ArrayLike
) -> NDArray[np.float64]:
    """P(y = k) as (..., K). `thresholds` is (..., K−1); the other arrays are (...)."""
    distance = np.asarray(trait, dtype=float)[..., None] - np.asarray(thresholds)
    logits = np.asarray(discrimination)[..., None] * distance
    if link == "cumulative":
        above = 0.5 + 0.5 * np.tanh(logits / 2)
        return np.abs(np.diff(above, axis=-1, prepend=1.0, append=0.0))
    totals = np.cumulative_sum(logits, axis=-1, include_initial=True)
    weights = np.exp(totals - totals.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def trait_quadrature() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Gauss–Hermite nodes, and weights that average over a standard normal trait."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(41)
    return nodes, weights / weights.sum()


def score_moments(
    probabilities: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean and variance of an answer scored 0 to K−1."""
    scores = np.arange(probabilities.shape[-1], dtype=float)
    mean = probabilities @ scores
    return mean, np.maximum(probabilities @ scores**2 - mean**2, 0.0)


def information(
    link: Link, trait: ArrayLike, discrimination: ArrayLike, thresholds: ArrayLike
) -> NDArray[np.float64]:
    """An item's Fisher information about the trait, shaped (...)."""

    def probabilities(theta: NDArray[np.float64]) -> NDArray[np.float64]:
        return category_probabilities(link, theta, discrimination, thresholds)

    return fisher_information(probabilities, np.asarray(trait, dtype=float)).sum(axis=-1)
