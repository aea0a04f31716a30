"""`instrument.json`: the stored form of an instrument, which docs/score.md describes.

It shares no record with the fitted models, so that those can change while the format stays.
"""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, FiniteFloat, ValidationError, model_validator

from core.errors import InputError
from core.instrument.instrument import Block, Instrument, Merged, MixedModel, Norm, standard
from core.likert.items import TABLES, OrdinalItems
from core.measurement.arranging import MOST_DIMENSIONS
from core.measurement.engine.grid import Grid
from core.measurement.model import EVERYBODY, Placement
from core.records import Record
from core.slider.answers import FINEST
from core.slider.families.registry import FAMILIES
from core.slider.items import LOWER, UPPER, SliderItems
from core.tables.limits import MAX_CATEGORIES, MAX_ITEMS
from core.tables.phrases import quoted
from core.tables.responses import Item

FORMAT, VERSION = "scalewright-instrument", 1
MAX_BYTES = 20_000_000

Name = Annotated[str, Field(min_length=1, max_length=5000)]
Codes = Annotated[tuple[FiniteFloat, ...], Field(max_length=MAX_CATEGORIES)]
Parameter = Annotated[float, Field(ge=-1e4, le=1e4)]


def _rising(values: Sequence[float]) -> bool:
    return all(one < other for one, other in pairwise(values))


class SavedMerge(Record):
    codes: Codes
    shares: tuple[Annotated[float, Field(ge=0, le=1)], ...]


class SavedItem(Record):
    name: Name
    label: str = ""
    dimension: Name
    low: FiniteFloat
    high: FiniteFloat
    reversed: bool = False
    categories: Codes = ()
    category_labels: tuple[str, ...] = ()
    merges: tuple[SavedMerge, ...] = ()
    model: str
    """A link of ordinal items, or a slider family."""
    steps: int = Field(ge=1, le=FINEST)
    levels: Codes = ()
    """The answers that an ordinal model tells apart."""
    parameters: tuple[Parameter, ...]
    covariance: tuple[tuple[FiniteFloat, ...], ...] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if fault := self._fault():
            raise ValueError(f"the item {quoted(self.name)} has {fault}")
        return self

    def _fault(self) -> str:
        ordinal, size = self.model in TABLES, len(self.parameters)
        if not ordinal and self.model not in FAMILIES:
            return f"the unknown model {quoted(self.model)}"
        if size != (2 + self.steps if ordinal else 5 if FAMILIES[self.model].inflated else 3):
            return "the wrong number of parameters"
        if self.covariance is not None and list(map(len, self.covariance)) != [size] * size:
            return "a covariance of the wrong shape"
        if not 0 < self.high - self.low < np.inf:
            return "bounds that do not rise"
        if not ordinal:
            crossed = size > LOWER and self.parameters[LOWER] >= self.parameters[UPPER]
            return "parts that no slider has" * bool(crossed or self.categories or self.merges)
        for codes in (self.categories, self.levels):
            if not (codes and _rising(codes) and self.low <= codes[0] <= codes[-1] <= self.high):
                return "categories that do not rise between its bounds"
        if len(self.levels) != self.steps + 1:
            return "the wrong number of levels"
        if len(self.category_labels) not in (0, len(self.categories)):
            return "the wrong number of labels"
        for merge in self.merges:
            if len(merge.codes) != len(merge.shares) or not {*merge.codes} <= {*self.categories}:
                return "a merge that does not suit its categories"
        if self.model == "cumulative" and not _rising(self.parameters[:1:-1]):
            return "thresholds that are out of order"
        return ""

    @property
    def item(self) -> Item:
        return Item(**self.model_dump(include=set(Item.model_fields)))


class SavedGrid(Record):
    spacing: float = Field(ge=0.005, le=0.5)
    extent: float = Field(6.0, ge=4, le=12)
    knot_spacing: float = Field(0.5, ge=0.005, le=0.5)


class SavedNorm(Record):
    description: str = ""
    persons: int | None = Field(None, ge=2)


class InstrumentFile(Record):
    format: Literal["scalewright-instrument"] = "scalewright-instrument"
    version: Literal[1] = 1
    norm: SavedNorm = SavedNorm()
    dimensions: tuple[Name, ...] = Field(min_length=1, max_length=MOST_DIMENSIONS)
    unscored: tuple[str, ...] = ()
    correlations: tuple[tuple[FiniteFloat, ...], ...]
    grid: SavedGrid
    items: tuple[SavedItem, ...] = Field(min_length=1, max_length=MAX_ITEMS)
    cuts: dict[int, tuple[FiniteFloat, ...]] = {}
    """The heaped model's, by number of steps."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = len(self.dimensions)
        if len({item.name for item in self.items}) < len(self.items):
            raise ValueError("two items have the same name")
        if sorted({item.dimension for item in self.items}) != sorted(self.dimensions):
            raise ValueError("its dimensions are not those of its items")
        if not set(self.unscored) < set(self.dimensions):
            raise ValueError("it scores no dimension")
        square = list(map(len, self.correlations)) == [count] * count
        matrix = np.array(self.correlations) if square else np.zeros((1, 1))
        symmetric = np.allclose(matrix, matrix.T) and np.allclose(np.diag(matrix), 1)
        if not symmetric or np.linalg.eigvalsh(matrix)[0] <= 0:
            raise ValueError("its correlations are impossible")
        for item in self.items:
            cuts = self.cuts.get(item.steps, ())
            if _has_cuts(item.model) and not (len(cuts) == item.steps + 2 and _rising(cuts)):
                raise ValueError(f"the cuts of {quoted(item.name)} are missing or out of order")
        return self

    @classmethod
    def of(cls, instrument: Instrument) -> Self:
        cuts: dict[int, list[float]] = {}
        for block in instrument.model.blocks:
            if isinstance(block, SliderItems) and block.edges is not None:
                counts = np.unique(block.steps)
                each = np.split(block.edges, np.cumsum(counts + 2)[:-1])
                cuts |= {int(n): own.tolist() for n, own in zip(counts, each, strict=True)}
        return cls(
            norm=dict(instrument.norm),
            dimensions=instrument.dimensions,
            unscored=instrument.unscored,
            correlations=instrument.model.population.correlations.value.tolist(),
            grid=vars(instrument.model.grid),
            items=[
                _saved(item, block, row, instrument.merges.get(item.name, ()))
                for item, block, row in instrument.rows()
            ],
            cuts=cuts,
        )

    @classmethod
    def from_json(cls, content: bytes, name: str = "The file") -> Self:
        if len(content) > MAX_BYTES:
            raise InputError(f"{name} is no instrument: none exceeds {MAX_BYTES // 10**6} MB.")
        again = "Save the instrument again from its result."
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError):
            raise InputError(
                f"{name} is damaged: its JSON is cut short or broken. {again}"
            ) from None
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise InputError(
                f"{name} is not an instrument that Scalewright saved. Use an instrument.json, or "
                "a table of published parameters."
            )
        if isinstance(version := fields.get("version"), int) and version > VERSION:
            raise InputError(
                f"{name} was saved by a newer Scalewright, in version {version} of the format, and "
                f"this one reads version {VERSION}. Upgrade Scalewright to use it."
            )
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{name} is damaged: {fault_of(error)}. {again}") from None

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode()

    def instrument(self) -> Instrument:
        models = dict.fromkeys(item.model for item in self.items)
        return Instrument(
            items=[saved.item for saved in self.items],
            dimensions=self.dimensions,
            model=MixedModel(
                blocks=[self._block(model) for model in models],
                population=standard(np.array(self.correlations)),
                grid=Grid(**dict(self.grid)),
            ),
            merges={
                item.name: [Merged(**dict(merge)) for merge in item.merges]
                for item in self.items
                if item.merges
            },
            unscored=self.unscored,
            norm=Norm(**dict(self.norm)),
        )

    def _block(self, model: str) -> Block:
        columns = [column for column, item in enumerate(self.items) if item.model == model]
        items = [self.items[column] for column in columns]
        width = max(len(item.parameters) for item in items)
        parameters, covariance = np.zeros((len(items), width)), np.zeros((len(items), width, width))
        for row, item in enumerate(items):
            size = len(item.parameters)
            parameters[row, :size] = item.parameters
            covariance[row, :size, :size] = item.covariance or np.nan
        steps = np.array([item.steps for item in items])
        shared: dict[str, Any] = {
            "placement": Placement(
                column=columns,
                trait=[self.dimensions.index(item.dimension) for item in items],
                group=[EVERYBODY] * len(items),
            ),
            "steps": steps,
            "parameters": parameters,
            "covariance": covariance,
        }
        if model in TABLES:
            positions = [
                np.round((np.array(item.levels) - item.low) / (item.high - item.low), 12).tolist()
                for item in items
            ]
            return OrdinalItems(link=model, categories=positions, **shared)
        if _has_cuts(model):
            shared["edges"] = np.concatenate([self.cuts[count] for count in np.unique(steps)])
        return SliderItems(family=model, **shared)


def fault_of(error: ValidationError) -> str:
    """The first thing that is wrong with a file, as a clause."""
    first = error.errors()[0]
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    return f"at {quoted('.'.join(map(str, first['loc'])))}, {first['msg'].lower()}"


def _has_cuts(model: str) -> bool:
    return model in FAMILIES and FAMILIES[model].likelihood == "cuts"


def _saved(item: Item, block: Block, row: int, merges: Sequence[Merged]) -> SavedItem:
    steps, size = int(block.steps[row]), block.parameters.shape[1]
    if isinstance(block, OrdinalItems):
        levels = item.low + np.array(block.categories[row]) * (item.high - item.low)
        size, own = 2 + steps, {"model": block.link, "levels": levels.round(9).tolist()}
    else:
        own = {"model": block.family}
    covariance = block.covariance[row, :size, :size]
    return SavedItem(
        **item.model_dump(include=set(SavedItem.model_fields)),
        **own,
        merges=[dict(merged) for merged in merges],
        steps=steps,
        parameters=block.parameters[row, :size].tolist(),
        covariance=covariance.tolist() if np.isfinite(covariance).all() else None,
    )
