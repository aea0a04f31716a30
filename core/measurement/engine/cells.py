"""The distinct answers of each item, so that no probability is computed twice."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from core.numerics.arrays import Floats


@dataclass(frozen=True)
class Cells:
    """Sorted by item, then by code. Codes run from 0 to the item's `steps`."""

    item: Floats
    code: Floats
    steps: Floats
    """Of each cell's item."""
    starts: Floats
    """Where each item's cells begin, and where the last one's end."""
    index: Floats
    """(persons, items): each answer's cell, or −1."""

    @classmethod
    def of(cls, codes: Floats, steps: Floats) -> Self:
        """From (persons, items) of codes, −1 where the answer is missing."""
        stride = steps.max() + 2
        keys = codes + (1 + stride * np.arange(steps.size))
        used = np.bincount(keys.ravel(), minlength=stride * steps.size) > 0
        used[::stride] = False
        item, code = np.divmod(np.flatnonzero(used) - 1, stride)
        index = np.where(used, np.cumsum(used) - 1, -1).astype(np.int32)[keys]
        starts = np.searchsorted(item, np.arange(steps.size + 1))
        return cls(item, code, steps[item], starts, np.ascontiguousarray(index))

    @classmethod
    def every(cls, steps: Floats) -> Self:
        """All that could have been answered. An item whose steps are −1 gets none."""
        return cls.of(np.minimum(np.arange(steps.max() + 1)[:, None], steps), steps)

    def by_item(self, values: Floats) -> Floats:
        """Sums over each item's cells."""
        sums = np.zeros((self.starts.size - 1, *values.shape[1:]))
        answered = np.diff(self.starts) > 0
        sums[answered] = np.add.reduceat(values, self.starts[:-1][answered])
        return sums


class Derivatives(NamedTuple):
    """Of Σ counts · log-probability over the knots, for each cell, in its block's `slots`."""

    gradient: Floats
    hessian: Floats
    """The upper triangle. It may be rough unless the scores were asked for."""
    scores: Floats
    """(cells, knots, slots), unweighted. Only if asked for, and where the count is not 0."""
