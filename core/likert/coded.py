"""The answers as a model sees them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.likert.fit_record import Answered, FittedItem

MISSING = -1


@dataclass(frozen=True)
class Level:
    """A level of a covariate that gets a dummy variable."""

    covariate: str
    name: str
    reference: str
    persons: int
    reference_persons: int


@dataclass(frozen=True)
class Coded:
    """The persons and items of one fit."""

    items: tuple[FittedItem, ...]
    dimensions: tuple[str, ...]
    categories: NDArray[np.int8]
    """(items, persons): from 0, or `MISSING`."""
    scale: NDArray[np.int64]
    """(items,): items with the same declared categories have the same number."""
    levels: tuple[Level, ...]
    design: NDArray[np.float64]
    """(persons, levels): the dummy variables."""
    rows: NDArray[np.int64]
    """(persons,): each person's row in the input."""
    input_rows: int
    answered: Answered
    notes: tuple[str, ...]

    @property
    def persons(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(item.name for item in self.items)

    @property
    def dimension(self) -> NDArray[np.int64]:
        return np.array([item.dimension for item in self.items])

    @property
    def category_counts(self) -> NDArray[np.int64]:
        """(items,): K for each item."""
        return np.array([len(item.categories) for item in self.items])

    @property
    def frequencies(self) -> NDArray[np.int64]:
        """(items, most categories): how often each category was chosen."""
        most = self.category_counts.max()
        return np.array(
            [np.bincount(row[row != MISSING], minlength=most) for row in self.categories]
        )

    def without_answer(self, item: int, person: int) -> Self:
        categories = self.categories.copy()
        categories[item, person] = MISSING
        return replace(self, categories=categories)
