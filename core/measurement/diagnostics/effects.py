"""How large differential item functioning is, whether the curves were estimated or are known."""

from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Floats

LEVELS = np.linspace(-4, 4, 21)
"""A group's trait levels, in its own SDs from its own mean."""
DENSITY = np.exp(-0.5 * LEVELS**2) / np.exp(-0.5 * LEVELS**2).sum()
_LEAST_SPREAD = 0.3
"""A weak item's expected score counts as having this share of the SD of its answers."""


class Effects(NamedTuple):
    """All are (groups, items)."""

    essd: Floats
    signed_essd: Floats
    shifts: Floats
    """The mean gap in the expected score, in SDs of the expected total."""


def effects(theirs: Floats, reference: Floats, variances: Floats) -> Effects:
    """From the (groups, items, `LEVELS`) expected scores on each group's own curves and on the
    reference group's, and the (items,) variances of the answers.
    """
    floor = _LEAST_SPREAD**2 * variances + 1e-12
    spread = np.sqrt(np.maximum((_variance(theirs) + _variance(reference)) / 2, floor))
    total = np.sqrt(np.maximum(_variance(reference.sum(axis=1)), floor.sum()))
    gaps = theirs - reference
    signed = gaps @ DENSITY
    return Effects(np.abs(gaps) @ DENSITY / spread, signed / spread, signed / total[:, None])


def _variance(curves: Floats) -> Floats:
    return np.asarray(curves**2 @ DENSITY - (curves @ DENSITY) ** 2)
