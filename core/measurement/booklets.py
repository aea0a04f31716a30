"""Groups of items that too few persons answered together to put them on one scale."""

import numpy as np
from numpy.typing import NDArray

from core.measurement.correlations import FEW_PERSONS, Members


def booklets_of(given: NDArray[np.bool_]) -> list[Members]:
    """`given` is (persons, items). Linked groups grow from single items.

    Persons are counted for whole groups, not pairs, so that a table in which everybody answered
    two items at random is linked although hardly any pair is.
    """
    if given.all(axis=1).sum() >= FEW_PERSONS:
        return [np.arange(given.shape[1])]
    label = np.arange(given.shape[1])
    while True:
        groups = [np.flatnonzero(label == own) for own in np.unique(label)]
        inside = _inside(given, groups)
        shared = inside.T @ inside
        reaching = (inside.sum(axis=1) > 1) @ inside
        joining = np.flatnonzero(reaching >= _enough(shared.diagonal()))
        if not joining.size:
            return groups
        np.fill_diagonal(shared, 0)
        for group in joining:
            nearest = groups[shared[group].argmax()]
            label[label == label[groups[group][0]]] = label[nearest[0]]


def linked_groups(
    given: NDArray[np.bool_], groups: list[Members], booklets: list[Members]
) -> NDArray[np.bool_]:
    """(groups, groups): whether enough persons answered in both. `booklets` hold groups."""
    inside = _inside(given, groups)
    shared = inside.T @ inside
    enough = shared >= _enough(np.minimum.outer(shared.diagonal(), shared.diagonal()))
    linked = np.zeros_like(enough)
    for booklet in booklets:
        linked[np.ix_(booklet, booklet)] = True
    return linked & enough


def _enough(persons: NDArray[np.float32]) -> NDArray[np.float32]:
    """How many of a group's persons must link it. A rarely answered one needs only half."""
    return np.clip(persons / 2, 1, FEW_PERSONS)


def _inside(given: NDArray[np.bool_], groups: list[Members]) -> NDArray[np.float32]:
    return np.array([given[:, group].any(axis=1) for group in groups], dtype=np.float32).T
