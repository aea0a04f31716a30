"""The choices that a user can make about a file."""

import math
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from core.errors import InputError
from core.records import Record
from core.tables.phrases import listed, quoted
from core.tables.responses import Kind

Layout = Literal["wide", "long"]


def _rising(bounds: tuple[float, float]) -> tuple[float, float]:
    low, high = bounds
    if not (math.isfinite(high - low) and low < high):
        raise ValueError(f"The lower bound ({low:g}) must be a number below the upper ({high:g}).")
    return bounds


def as_text(value: object) -> str:
    """A cell as people write it: 3.0 is "3"."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


Bounds = Annotated[tuple[float, float], AfterValidator(_rising)]
Code = Annotated[str, BeforeValidator(as_text)]
Patterns = tuple[str, ...]


class Reading(Record):
    """How to read a file. Whatever is left at its default is proposed from the file itself.

    A pattern is a column's exact name or, where no column has that name, a glob.
    """

    sheet: str | None = None
    header_row: int | None = Field(None, ge=0)
    """The row that holds the column names, counted from 1. 0 says that there is none."""
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None

    layout: Layout | None = None
    id: str | None = None
    """The column that identifies a person. Empty numbers the rows."""
    item_column: str | None = None
    answer_column: str | None = None
    where: dict[str, Code] = {}
    """Keeps the rows with this value in that column: a wave, a rater, a group."""
    repeats: Literal["first", "last"] | None = None
    """Which answer to keep where a long file still has several for one person and item."""
    preset: str | None = None
    """A known table of the Item Response Warehouse. Empty applies none."""

    items: Patterns = ()
    include: Patterns = ()
    """Columns that are items, beside those that are proposed."""
    exclude: Patterns = ()
    reverse: Patterns = ()
    kind: Kind | None = None
    """Reads every item as this type of answer. With "mixed", each item has its own."""
    bounds: Bounds | None = None
    item_bounds: dict[str, Bounds] = {}
    """By pattern, for the items whose scale differs from `bounds`."""
    missing: tuple[Code, ...] = ()
    """Numbers or words that are no answer, beside those that are recognised."""
    valid: tuple[Code, ...] = ()
    """Numbers or words that are real answers although they look like missing codes."""
    blank_outside: bool = False
    """Treats answers outside the bounds as missing, where they would be refused."""
    order: tuple[tuple[str, ...], ...] = ()
    """For each set of answers, its wordings, labels or codes from the lowest to the highest."""
    dimensions: dict[str, Patterns] | None = None
    """Empty says that the items form no dimensions, whatever their names suggest."""
    covariates: Patterns | None = None

    def for_parsing(self) -> "Reading":
        """Only the choices on which `read_table` depends."""
        return Reading(
            sheet=self.sheet,
            header_row=self.header_row,
            encoding=self.encoding,
            decimal=self.decimal,
        )


def matching(pattern: str, names: Sequence[str]) -> list[str]:
    """The names that one pattern stands for. Case matters only where it tells names apart."""
    if pattern in names:
        return [pattern]
    return (
        [name for name in names if fnmatchcase(name, pattern)]
        or [name for name in names if name.casefold() == pattern.casefold()]
        or [name for name in names if fnmatchcase(name.casefold(), pattern.casefold())]
    )


def select(patterns: Iterable[str], names: Sequence[str]) -> list[str]:
    """The names that any of the patterns stands for, in their own order."""
    found = {name for pattern in patterns for name in matching(pattern, names)}
    return [name for name in names if name in found]


def require(patterns: Sequence[str], names: Sequence[str], what: str) -> list[str]:
    """As `select`, but a pattern that finds nothing is a mistake."""
    for pattern in patterns:
        if not matching(pattern, names):
            raise InputError(
                f"No {what} matches {quoted(pattern)}. The {what}s are {listed(names, 12)}."
            )
    return select(patterns, names)
