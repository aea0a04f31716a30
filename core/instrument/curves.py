"""An instrument's items along their traits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.instrument.instrument import Instrument
from core.likert.items import OrdinalItems
from core.measurement.engine.cells import Cells
from core.numerics.arrays import Floats
from core.numerics.lookup import summed_rows
from core.tables.responses import Item

_LEAST_LOG = -700.0
_EXTENT = 6.0


@dataclass(frozen=True)
class Curves:
    item: Item
    values: Floats
    """The answer that each code stands for, after any reversal."""
    logs: Floats
    """(codes, θ): their log-probabilities."""

    @property
    def expected(self) -> Floats:
        return self.values @ np.exp(self.logs)

    def at(self, codes: Floats) -> Floats:
        """(persons, θ): the log-likelihood of these codes, 0 where one is missing."""
        return np.vstack([self.logs, np.zeros(self.logs.shape[1])])[codes]


def curves(instrument: Instrument, theta: Floats) -> Iterator[Curves]:
    for item, block, row in instrument.rows():
        cells = Cells.every(np.where(np.arange(block.steps.size) == row, block.steps, -1))
        if isinstance(block, OrdinalItems):
            positions, logs = np.array(block.categories[row]), block.log_probabilities(cells, theta)
        else:
            positions = np.linspace(0, 1, block.steps[row] + 1)
            logs = block.log_probabilities(cells, theta, clipped=True)
        yield Curves(item, item.low + positions * (item.high - item.low), np.fmax(logs, _LEAST_LOG))


def log_likelihoods(items: Sequence[Curves], codes: Floats) -> Floats:
    """(persons, θ), from the (persons, items) codes of one trait's items."""
    starts = np.cumsum([0, *(len(item.logs) for item in items[:-1])])
    return summed_rows(np.vstack([item.logs for item in items]), codes, starts)


def nodes(instrument: Instrument, spacing: float) -> Floats:
    """An even grid of at most this spacing, and as fine as the instrument's posteriors need."""
    count = np.ceil(_EXTENT / min(spacing, instrument.model.grid.spacing))
    return np.linspace(-_EXTENT, _EXTENT, 2 * int(count) + 1)


def information(instrument: Instrument, theta: Floats) -> Floats:
    """(items, θ)."""
    by_block = {id(block): block.information(theta) for block in instrument.model.blocks}
    return np.array([by_block[id(block)][row] for _, block, row in instrument.rows()])
