"""What scoring found. Arrays over traits follow `ScoreResult.dimensions`."""

import numpy as np

from core.instrument.change import Change
from core.instrument.file import SavedNorm
from core.instrument.sums import SumTable
from core.measurement.diagnostics.results import ItemFit, PersonFit
from core.measurement.model import Scores
from core.measurement.traits import Trait, traits_of
from core.numerics.estimates import Measure
from core.records import Array, Record
from core.tables.responses import Item

LEAST_GROUP = 10
"""Fewer persons are shown one by one, and their summaries would give their answers away."""
LEAST_FOR_ITEM_FIT = 50


class ScoreResult(Record):
    items: tuple[Item, ...]
    dimensions: tuple[str, ...]
    norm: SavedNorm
    absent: tuple[str, ...]
    """The items that nobody answered."""
    ids: tuple[str, ...]
    id_column: str
    occasion_column: str = ""
    occasions: tuple[str | None, ...] = ()
    """Of each row."""
    means: Array
    sds: Array
    answered: Array
    """All (rows, traits). The last counts the items."""
    group: tuple[Measure, ...] = ()
    """The mean of each trait, on the first occasion and among enough persons. NaN otherwise."""
    person_fit: PersonFit
    item_fit: ItemFit | None = None
    sums: tuple[SumTable, ...]
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()
    """How the table was read. They may quote it."""
    warnings: tuple[str, ...] = ()

    @property
    def scored(self) -> Array:
        """The rows that have any score."""
        return np.flatnonzero(np.isfinite(self.means).any(axis=1))

    @property
    def persons(self) -> int:
        """With any score. On several occasions, an id counts once."""
        return len({self.ids[row] for row in self.scored}) if self.changes else len(self.scored)

    @property
    def traits(self) -> list[Trait]:
        return traits_of(self.dimensions, self.items, Scores(self.means, self.sds))

    @property
    def misfitting(self) -> list[str]:
        if self.item_fit is None:
            return []
        return [self.items[column].name for column in np.flatnonzero(self.item_fit.flagged)]
