"""Correlations of columns that have missing values."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def pair_counts(values: Floats) -> Floats:
    """(columns, columns): how many rows hold both."""
    given = np.isfinite(values)
    if given.all():
        return np.full((values.shape[1],) * 2, float(len(values)))
    ones = given.astype(np.float32)
    return (ones.T @ ones).astype(float)


def standardised(values: Floats) -> Floats:
    """Each column with mean 0 and SD 1, and 0 where it is missing or does not vary."""
    given = np.isfinite(values)
    counts = np.maximum(given.sum(axis=0), 1)
    # From the largest value first, so that a constant column becomes exactly 0.
    centred = np.where(given, values - np.fmax.reduce(values, axis=0, initial=-np.inf), 0)
    np.subtract(centred, centred.sum(axis=0) / counts, out=centred, where=given)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)
    centred /= np.where(spread > 0, spread, 1)
    return centred


def correlations(values: Floats, few: int = 0) -> Floats:
    """Pearson's, each from the rows that hold both columns. 0 where either does not vary.

    A pair in under `few` rows keeps the means and SDs of its whole columns, because two or three
    points lie near a line whatever the truth.
    """
    scores, pairs = standardised(values), np.maximum(pair_counts(values), 1)
    matrix = scores.T @ scores / pairs
    if (pairs < len(values)).any():
        given = np.isfinite(values).astype(float)
        means = scores.T @ given / pairs
        variances = np.maximum(np.square(scores, out=scores).T @ given / pairs - means**2, 0)
        spread = np.sqrt(variances * variances.T)
        own = np.divide(
            matrix - means * means.T, spread, out=np.zeros_like(spread), where=spread > 1e-6
        )
        matrix = np.where(pairs < few, matrix, own)
    np.fill_diagonal(matrix, 1)
    return matrix.clip(-1, 1)
