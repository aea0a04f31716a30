"""Correlations of columns that have missing values."""

import numpy as np
from numpy.typing import NDArray


def correlations(answers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Pearson's, each from the persons who answered both items. 0 where either does not vary."""
    given = np.isfinite(answers).astype(float)
    values = np.nan_to_num(answers)
    pairs, sums = np.maximum(given.T @ given, 1), values.T @ given
    squares = np.maximum((values**2).T @ given - sums**2 / pairs, 0)
    spread = np.sqrt(squares * squares.T)
    products = values.T @ values - sums * sums.T / pairs
    matrix = np.divide(products, spread, out=np.zeros_like(spread), where=spread > 1e-6)
    np.fill_diagonal(matrix, 1)
    return matrix.clip(-1, 1)
