"""Each person's posterior of θ on a grid, computed only where it has any weight.

More items make posteriors narrower and the grid finer, so that most nodes are of no use to most
persons. A coarse look first finds each person's window. Past the coarse node at which a posterior
has fallen to nothing, it is taken not to rise again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.numerics.arrays import Floats
from core.slider.standard import persons
from core.slider.standard.cells import Cells
from core.slider.standard.grid import Grid
from core.slider.standard.tables import Table, whole_windows

Tabulate = Callable[[Floats, Floats | None], Table]
"""From the nodes, and each cell's window if it has one."""

_COARSE_SPACING = 0.75
_LEAST_STRIDE = 4
"""On a coarser grid than this, the first look would cost more than it saves."""


@dataclass(frozen=True)
class Posterior:
    table: Table
    weights: Floats
    """(persons, nodes)."""
    windows: Floats
    log_likelihood: float

    @classmethod
    def of(cls, cells: Cells, tabulate: Tabulate, grid: Grid) -> Self:
        stride = int(_COARSE_SPACING / grid.spacing)
        if stride < _LEAST_STRIDE:
            windows, hulls = whole_windows(len(cells.index), grid.nodes.size), None
        else:
            windows = _windows(cells, tabulate, grid, stride)
            hulls = persons.cell_windows(cells.index, windows, cells.item.size)
        table = tabulate(grid.nodes, hulls)
        weights, each = persons.posteriors(cells.index, table.values, grid.log_prior, windows)
        return cls(table, weights, windows, float(each.sum()))

    def expected_counts(self) -> Floats:
        """(cells, nodes)."""
        cells = self.table.cells
        return persons.expected_counts(cells.index, self.weights, self.windows, cells.item.size)


def _windows(cells: Cells, tabulate: Tabulate, grid: Grid, stride: int) -> Floats:
    nodes, log_prior = grid.nodes[::stride].copy(), grid.log_prior[::stride].copy()
    everywhere = whole_windows(len(cells.index), nodes.size)
    weights, _ = persons.posteriors(
        cells.index, tabulate(nodes, None).values, log_prior, everywhere
    )
    held = weights > 0
    before, after = held.argmax(axis=1) - 1, nodes.size - held[:, ::-1].argmax(axis=1)
    windows = np.column_stack([stride * before + 1, stride * after])
    return windows.clip(0, grid.nodes.size).astype(np.uint32)
