"""Validated answers: what every slider and Likert analysis starts from."""

from collections.abc import Collection
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from core.records import Array, Record

AnswerKind = Literal["slider", "likert"]
Kind = Literal[AnswerKind, "mixed"]
"""Of a table: the type of answer that all its items have, or else mixed."""


class Item(Record):
    """One question and the scale on which it was answered."""

    name: str
    low: float
    high: float
    label: str = ""
    """The question's text, where the file has it."""
    categories: tuple[float, ...] = ()
    """Likert only: every code of the scale in rising order, chosen or not."""
    category_labels: tuple[str, ...] = ()
    """The wording of each category, or empty."""
    dimension: str = ""
    reversed: bool = False
    """Whether the answers have been mirrored about the bounds."""

    @property
    def kind(self) -> AnswerKind:
        return "likert" if self.categories else "slider"

    def mirrored(self) -> Self:
        total = self.low + self.high
        return self.replace(
            categories=tuple(total - code for code in reversed(self.categories)),
            category_labels=self.category_labels[::-1],
            reversed=not self.reversed,
        )


class Responses(Record):
    """A table after every recode: a row per person of the input, in the input's order."""

    items: tuple[Item, ...]
    ids: tuple[str, ...]
    """They may repeat. Row numbers from 1 where the file has no id."""
    answers: Array
    """(persons, items) in the scale's own units, NaN where missing. A row may be all NaN."""
    id_column: str = "id"
    covariates: dict[str, tuple[str | None, ...]] = {}
    """Each person's level of each covariate, None where missing."""
    totals: tuple[Array, ...] = ()
    """The file's own totals and means, by row. They can tell which end of a trait is high."""
    seconds: Array | None = None
    """How long each row's person took, where the file says so."""
    notes: tuple[str, ...] = ()
    """What was recoded, set aside or treated as missing, with counts."""
    dimensions_given: bool = False
    """Whether the user set the items' dimensions, or said that there are none. If not, they come
    from the names, and an analysis may test them against the answers."""

    @model_validator(mode="before")
    @classmethod
    def _without_kind(cls, fields: Any) -> Any:
        """Stored tables may hold the kind as a field, but it follows from the items."""
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if name != "kind"}
        return fields

    @property
    def kind(self) -> Kind:
        kinds = {item.kind for item in self.items}
        return kinds.pop() if len(kinds) == 1 else "mixed"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(item.name for item in self.items)

    @property
    def positions(self) -> NDArray[np.float64]:
        """The answers from 0 to 1 between their items' bounds."""
        low, high = np.array([(item.low, item.high) for item in self.items]).T
        # Rounding makes the same answers in other units the same numbers here.
        return np.round((self.answers - low) / (high - low), 12).clip(0, 1)

    @property
    def answering(self) -> NDArray[np.intp]:
        """The rows of the persons who gave any answer."""
        return np.flatnonzero(np.isfinite(self.answers).any(axis=1))

    @property
    def constant(self) -> tuple[str, ...]:
        """The items that cannot tell persons apart: all their answers are equal, or absent."""
        lowest = np.fmin.reduce(self.answers, initial=np.inf, dtype=float)
        highest = np.fmax.reduce(self.answers, initial=-np.inf, dtype=float)
        return tuple(self.names[index] for index in np.flatnonzero(lowest >= highest))

    def without(self, names: Collection[str]) -> Self:
        """The same persons, less the named items."""
        kept = [index for index, name in enumerate(self.names) if name not in names]
        items = tuple(self.items[index] for index in kept)
        return self.model_copy(update={"items": items, "answers": self.answers[:, kept]})

    def within(self, *dimensions: str) -> Self:
        """The same persons, with the items of these dimensions."""
        return self.without({item.name for item in self.items if item.dimension not in dimensions})

    def mirrored(self, names: Collection[str]) -> Self:
        """The named items turned about their declared bounds. Twice gives the original."""
        answers = np.array(self.answers, dtype=float)
        items = list(self.items)
        for index, item in enumerate(self.items):
            if item.name in names:
                answers[:, index] = item.low + item.high - answers[:, index]
                items[index] = item.mirrored()
        return self.model_copy(update={"items": tuple(items), "answers": answers})
