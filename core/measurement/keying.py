"""Which way each item runs within its dimension."""

import numpy as np
from numpy.typing import NDArray

from core.numerics.correlation import correlations
from core.tables.responses import Responses

AGAINST = -0.1
_CRITICAL_Z = 1.96
_CLEAR_LOADING = 0.2


def _with_sum(matrix: NDArray[np.float64], item: int, others: NDArray[np.intp]) -> float:
    """The item's correlation with the sum of the others, each standardised."""
    others = others[others != item]
    variance = matrix[np.ix_(others, others)].sum()
    if variance < 1e-6:
        return 0.0
    return float(np.clip(matrix[item, others].sum() / np.sqrt(variance), -1, 1))


def _leading_side(matrix: NDArray[np.float64], members: NDArray[np.intp]) -> NDArray[np.intp]:
    """The items that set a dimension's direction: the larger side of its first component.

    Of two equal sides it is the one that agrees with the rest of the instrument.
    """
    values, vectors = np.linalg.eigh(matrix[np.ix_(members, members)])
    loadings = vectors[:, -1] * np.sqrt(values[-1])
    signs = np.sign(loadings) * (np.abs(loadings) > _CLEAR_LOADING)
    outside = np.delete(matrix[members], members, axis=1).sum(axis=1)
    direction = signs.sum() or signs @ outside or signs[np.abs(signs).argmax()]
    return members[loadings * direction >= 0]


def members_of(responses: Responses) -> dict[str, NDArray[np.intp]]:
    dimensions = np.array([item.dimension for item in responses.items])
    return {name: np.flatnonzero(dimensions == name) for name in dict.fromkeys(dimensions.tolist())}


def agreements(responses: Responses, matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each item's correlation with the items that set the direction of its dimension."""
    agreement = np.zeros(len(matrix))
    names = np.array(responses.names)
    for members in members_of(responses).values():
        # In the order of their names, so that the order of the columns breaks no tie.
        side = _leading_side(matrix, members[names[members].argsort()])
        for item in members:
            agreement[item] = _with_sum(matrix, item, side)
    return agreement


def running_against(responses: Responses) -> list[str]:
    """The items whose agreement with their dimension is negative beyond chance."""
    agreement = agreements(responses, correlations(responses.answers))
    answered = np.isfinite(responses.answers).sum(axis=0)
    clearly_negative = -np.tanh(_CRITICAL_Z / np.sqrt(np.maximum(answered - 3, 1)))
    against = agreement < np.minimum(clearly_negative, AGAINST)
    return [name for name, flag in zip(responses.names, against, strict=True) if flag]
