"""A fitted questionnaire, which scores new respondents."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, Self

import numpy as np

from core.errors import InputError
from core.likert.items import OrdinalItems
from core.measurement.model import EVERYBODY, Model, Placement, Population, Scores
from core.measurement.screening import refuse_off_the_scale
from core.numerics.arrays import Floats
from core.numerics.estimates import Estimate
from core.records import Record
from core.slider.items import SliderItems
from core.tables.phrases import listed
from core.tables.reading import require
from core.tables.responses import Item, Responses

Block = SliderItems | OrdinalItems


class MixedModel(Model):
    blocks: tuple[Block, ...]


class Merged(Record):
    """Neighbouring categories that the model takes as one, which stands at their mean."""

    codes: tuple[float, ...]
    shares: tuple[float, ...]
    """Of the norm group's answers in them."""


class Norm(Record):
    """The group in which the traits have mean 0 and SD 1."""

    description: str = ""
    persons: int | None = None


class Instrument(Record):
    """It holds no person's data."""

    items: tuple[Item, ...]
    """As they were fitted: with their dimension, bounds and keying."""
    dimensions: tuple[str, ...]
    """The names of the model's traits."""
    model: MixedModel
    merges: dict[str, tuple[Merged, ...]] = {}
    """By item, in its codes after any reversal."""
    unscored: tuple[str, ...] = ()
    """The dimensions whose items have no common trait."""
    norm: Norm = Norm()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(item.name for item in self.items)

    @property
    def scored(self) -> tuple[str, ...]:
        return tuple(name for name in self.dimensions if name not in self.unscored)

    def names_of(self, *dimensions: str) -> list[str]:
        return [item.name for item in self.items if item.dimension in dimensions]

    def chosen(self, patterns: Sequence[str]) -> list[str]:
        """The items that these patterns stand for, or all if there are none."""
        names = require(patterns, self.names, "item") or list(self.names)
        if set(names) <= set(self.names_of(*self.unscored)):
            raise InputError(f"There is no common trait, and so no score, in {listed(names)}.")
        return names

    def rows(self) -> Iterator[tuple[Item, Block, int]]:
        """Each item in turn, with the block and the row that describe it in the norm group."""
        places = {
            column: (block, row)
            for block in self.model.blocks
            for row, column in enumerate(block.placement.column.tolist())
            if block.placement.group[row] <= 0
        }
        return ((item, *places[column]) for column, item in enumerate(self.items))

    def subset(self, names: Collection[str]) -> Self:
        """The named items, on the same scale. A dimension that keeps none goes."""
        kept = [column for column, name in enumerate(self.names) if name in names]
        items = tuple(self.items[column] for column in kept)
        present = {item.dimension for item in items}
        traits = [trait for trait, name in enumerate(self.dimensions) if name in present]
        blocks = [_rows_of(block, kept, traits) for block in self.model.blocks]
        model = MixedModel(
            blocks=[block for block in blocks if block.steps.size],
            population=standard(self.model.population.correlations.value[np.ix_(traits, traits)]),
            grid=self.model.grid,
        )
        return self.replace(
            items=items,
            dimensions=[self.dimensions[trait] for trait in traits],
            model=model,
            merges={name: own for name, own in self.merges.items() if name in names},
            unscored=[name for name in self.unscored if name in present],
        )

    def keyed(self, responses: Responses) -> Responses:
        """The answers to the instrument's items, under its bounds and keying.

        Columns are matched by name, and an item that is absent counts as missing.
        """
        answers = np.full((len(responses.ids), len(self.items)), np.nan)
        columns = {name: column for column, name in enumerate(responses.names)}
        for index, item in enumerate(self.items):
            if (column := columns.get(item.name)) is not None:
                theirs, given = responses.items[column], responses.answers[:, column]
                typed = theirs.low + theirs.high - given if theirs.reversed else given
                answers[:, index] = item.low + item.high - typed if item.reversed else typed
        if np.isnan(answers).all():
            names = listed(self.names)
            raise InputError(f"The table has no answer to any of the instrument's items: {names}.")
        own = responses.model_copy(update={"items": self.items, "answers": answers})
        refuse_off_the_scale(own)
        return own

    def codes(self, responses: Responses) -> Floats:
        """(persons, items) of `keyed` answers as the model takes them, −1 where missing."""
        own = self.keyed(responses)
        for column, name in enumerate(self.names):
            for merged in self.merges.get(name, ()):
                answers = own.answers[:, column]
                answers[np.isin(answers.round(9), merged.codes)] = np.mean(merged.codes)
        positions, codes = own.positions, np.empty(own.answers.shape, np.int32)
        for block in self.model.blocks:
            for row, column in enumerate(block.placement.column):
                codes[:, column] = block.codes(positions[:, column], row)
        return codes

    def scores(self, responses: Responses, groups: Floats | None = None) -> Scores:
        """Nothing is estimated from the new answers. Without `groups`, all are in the first."""
        return self.scores_of(self.codes(responses), groups)

    def scores_of(self, codes: Floats, groups: Floats | None = None) -> Scores:
        found = self.model.scores(codes, groups)
        return Scores(*np.where(np.isin(self.dimensions, self.unscored), np.nan, found))


def standard(correlations: Floats) -> Population:
    """One group, whose traits are known to correlate so."""

    def known(value: Floats) -> Estimate:
        return Estimate(value=value, se=np.full(value.shape, np.nan))

    ones = np.ones((1, len(correlations)))
    return Population(correlations=known(correlations), means=known(0 * ones), sds=known(ones))


def _rows_of(block: Block, columns: list[int], traits: list[int]) -> Block:
    place = block.placement
    rows = np.flatnonzero(np.isin(place.column, columns) & (place.group <= 0))
    steps = block.steps[rows]
    changes: dict[str, Any] = {
        "placement": Placement(
            column=np.searchsorted(columns, place.column[rows]),
            trait=np.searchsorted(traits, place.trait[rows]),
            group=np.full(rows.size, EVERYBODY),
        ),
        "steps": steps,
        "parameters": block.parameters[rows],
        "covariance": block.covariance[rows],
    }
    if isinstance(block, OrdinalItems):
        changes["categories"] = tuple(block.categories[row] for row in rows)
    elif block.edges is not None:
        counts = np.unique(block.steps)
        changes["edges"] = block.edges[np.isin(np.repeat(counts, counts + 2), steps)]
    return block.model_copy(update=changes)
