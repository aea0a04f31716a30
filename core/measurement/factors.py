"""Exploratory factor analysis: least-squares loadings and their oblique rotation."""

import numpy as np

from core.measurement.correlations import Correlations, Members, null_errors
from core.numerics.correlation import Floats

MOST_COMMUNALITY = 0.995
_LEAST_RELIABILITY = 0.2
_ONE_IN_A_HUNDRED = 2.7
"""In SDs of the largest eigenvalue of noise, which is skewed to the right."""


def extracted(matrix: Floats, weights: Floats, count: int, rounds: int = 300) -> Floats:
    """(items, count): the loadings with the least weighted squared residuals (minres).

    Each round fills in the diagonal, and whatever else lacks weight, from the loadings so far,
    and takes one step towards the principal axes. The matrix need not be positive definite.
    """
    known, unknown = weights * matrix, 1 - weights
    values, vectors = np.linalg.eigh(known + np.diag(np.abs(known).max(axis=1)))
    loadings = vectors[:, : -count - 1 : -1] * np.sqrt(np.maximum(values[: -count - 1 : -1], 1e-3))
    complete = np.count_nonzero(unknown) == len(matrix)
    for _ in range(rounds):
        if complete:
            communality = np.minimum(np.square(loadings).sum(axis=1), MOST_COMMUNALITY)
            image = known @ loadings + communality[:, None] * loadings
        else:
            fitted = (loadings @ loadings.T).clip(-MOST_COMMUNALITY, MOST_COMMUNALITY)
            image = (known + unknown * fitted) @ loadings
        values, vectors = np.linalg.eigh(loadings.T @ image)
        previous, loadings = loadings, image @ (vectors / np.sqrt(values.clip(1e-12))) @ vectors.T
        if np.abs(loadings - previous).max() < 5e-5:
            break
    return loadings


def one_factor(correlations: Correlations) -> Floats:
    """(items,): loadings, the first item's not negative. Two items get equal ones."""
    loadings = extracted(correlations.matrix, correlations.weights, 1)[:, 0].clip(-1, 1)
    return -loadings if loadings[0] < 0 else loadings


def most_likely(matrices: Floats, starts: Floats) -> tuple[Floats, Floats, Floats]:
    """One normal factor by EM: the deviances, the loadings and the weights of the scores.

    There is a row for each of the (fits, items) starts, on one matrix or on one for each.
    """
    loadings, bound = 0.95 * starts, np.sqrt(MOST_COMMUNALITY)
    for _ in range(60):
        unique = 1 - loadings**2
        precision = 1 + (loadings**2 / unique).sum(axis=1, keepdims=True)
        scoring = loadings / unique / precision
        image = (matrices @ scoring[..., None])[..., 0]
        spread = (scoring * image).sum(axis=1, keepdims=True)
        fitted, loadings = loadings, (image / (1 / precision + spread)).clip(-bound, bound)
    shared = np.log(precision) - precision * spread
    return (np.log(unique) + 1 / unique).sum(axis=1) + shared[:, 0], fitted, scoring


def loadings_on(correlations: Correlations, members: Members, loadings: Floats) -> Floats:
    """(items,): every item's correlation with the factor on which `members` have `loadings`."""
    weights = correlations.weights[:, members]
    shared = (weights * correlations.matrix[:, members]) @ loadings
    return (shared / np.maximum(weights @ loadings**2, 1e-9)).clip(-1, 1)


def has_trait(correlations: Correlations, loadings: Floats, seed: int) -> bool:
    """Whether the items share more than noise does 99 times in 100, and enough to matter."""
    explained = np.minimum(loadings**2, MOST_COMMUNALITY)
    information = (explained / (1 - explained)).sum()
    if len(correlations) < 2 or information / (1 + information) < _LEAST_RELIABILITY:
        return False
    largest = 1 + np.linalg.eigvalsh(correlations.weights * correlations.observed)[-1]
    errors = null_errors(correlations.pairs)
    # Noise stays near twice the length of a row of errors, so a clear trait needs no draws.
    length = np.linalg.norm(correlations.weights * errors, axis=1).max()
    if largest > 1 + 4 * length + length**2:
        return True
    mean, spread = correlations.noise(errors, seed)
    return bool(largest > mean[0] + _ONE_IN_A_HUNDRED * spread[0])


def oblimin(loadings: Floats) -> tuple[Floats, Floats]:
    """The pattern and the factors' correlations under direct quartimin, by gradient projection.

    Like psych's default, it does not normalise the rows.
    """
    axes = _through_markers(loadings)
    pattern, value, gradient = _quartimin(loadings, axes)
    step = 1.0
    for _ in range(500):
        direction = gradient - axes * (axes * gradient).sum(axis=0)
        size = np.square(direction).sum()
        if size < 1e-8:
            break
        step *= 2
        for _ in range(20):
            moved = axes - step * direction
            moved /= np.sqrt(np.square(moved).sum(axis=0))
            trial = _quartimin(loadings, moved)
            if value - trial[1] > size * step / 2:
                break
            step /= 2
        axes, (pattern, value, gradient) = moved, trial
    signs = np.where(pattern.sum(axis=0) < 0, -1, 1)
    return pattern * signs, axes.T @ axes * np.outer(signs, signs)


def _through_markers(loadings: Floats) -> Floats:
    """Right-angled axes near the most distinct items: a start that needs no chance."""
    rest, markers = loadings.copy(), []
    for _ in range(loadings.shape[1]):
        marker = np.square(rest).sum(axis=1).argmax()
        markers.append(marker)
        rest -= np.outer(rest @ rest[marker], rest[marker]) / (rest[marker] @ rest[marker] + 1e-12)
    left, _, right = np.linalg.svd(loadings[markers].T)
    return left @ right


def _quartimin(loadings: Floats, axes: Floats) -> tuple[Floats, float, Floats]:
    """The pattern on these axes, its criterion, and the criterion's gradient in the axes."""
    inverse = np.linalg.inv(axes)
    pattern = loadings @ inverse.T
    squares = pattern**2
    others = squares.sum(axis=1, keepdims=True) - squares
    return pattern, (squares * others).sum() / 4, -(pattern.T @ (pattern * others) @ inverse).T
