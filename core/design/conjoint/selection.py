"""Which columns are attributes, which of those are categorical, and which is the price."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.design.conjoint.columns import is_text
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.rows import Rows
from core.design.links import Floats
from core.errors import InputError
from core.tables.cells import numbers
from core.tables.names import words_of
from core.tables.phrases import listed, quoted
from core.tables.reading import require

_MOST_CODED_LEVELS = 12
_SLIPS = 0.05
"""A column with a smaller share of text is one of numbers, with slips of the hand."""
_ID_WORDS = {"id", "profile", "card", "concept", "version", "index"}
_PLACE_WORDS = {"card", "concept", "alt", "alternative", "option", "profile", "position", "slot"}
_PRICE_WORDS = ("price", "cost", "fee", "fare", "preis", "prix", "precio", "prezzo", "prijs")


class Selection(NamedTuple):
    frame: pd.DataFrame
    """The attributes, with numbers as numbers however they were written."""
    categorical: list[str]
    price: str | None
    notes: list[str]


def _words(name: str) -> set[str]:
    return set(words_of(name).split())


def price_among(names: Sequence[str]) -> str | None:
    return next((name for word in _PRICE_WORDS for name in names if word in _words(name)), None)


def _as_numbers(column: pd.Series, decimal: str | None) -> Floats:
    """NaN where a cell is no number."""
    if not is_text(column):
        return column.to_numpy(float)
    codes, cells = pd.factorize(column)
    words = pd.Series(cells.tolist(), dtype="str")
    # Where the file does not show its decimal mark, 1,398 is whichever lies nearer to the rest.
    readings = [numbers(words, mark) for mark in ([decimal] if decimal else ".,")]
    return np.append(min(readings, key=_orders_of_magnitude), np.nan)[codes]


def _orders_of_magnitude(values: Floats) -> float:
    sizes = np.abs(values[np.abs(values) > 0])
    return round(np.ptp(np.log10(sizes)), 6) if len(sizes) else 0.0


def looks_categorical(column: pd.Series, decimal: str | None) -> bool:
    """Whether it holds words, or the codes 1, 2, 3, … (or 0, 1, 2, …) of a few levels."""
    values = _as_numbers(column.dropna(), decimal)
    levels = np.unique(values)
    return np.isnan(values).mean() >= _SLIPS or (
        3 <= len(levels) <= _MOST_CODED_LEVELS
        and levels[0] in (0, 1)
        and bool(np.all(np.diff(levels) == 1))
    )


def default_attributes(rows: Rows) -> list[str]:
    """The columns without a role, less numberings and facts about a whole task, such as an age."""
    frame = rows.frame
    # A constant column stays, so that it is refused by name and not passed over.
    varying = [n for n in rows.free if frame[n].nunique() == 1 or rows.of_tasks(n) is None]

    def is_numbering(name: str) -> bool:
        column, words = frame[name], _words(name)
        if not is_text(column) and np.all(np.diff(column) == 1):
            return True
        if words & _PLACE_WORDS and np.array_equal(_as_numbers(column, "."), rows.position):
            return True
        if not words & _ID_WORDS:
            return False
        # The number of a profile stands for the levels of several attributes at once.
        kinds = column.nunique()
        others = [other for other in varying if not _words(other) & _ID_WORDS]
        fixed = (frame[others].groupby(column, observed=True).nunique().max() == 1).sum()
        return fixed > 1 or (kinds > _MOST_CODED_LEVELS and "id" in words and not is_text(column))

    return [name for name in varying if not is_numbering(name)]


def select_attributes(rows: Rows, request: ConjointRequest, decimal: str | None) -> Selection:
    free, notes = rows.free, []
    named = require(request.categorical or (), free, "attribute column")
    if request.attributes is None:
        wanted = {*default_attributes(rows), *named}
    else:
        wanted = {*require(request.attributes, free, "attribute column")}
    columns = [name for name in free if name in wanted]
    if not columns:
        raise InputError(
            "There is no attribute to fit. The table needs a column, such as a price, that "
            "differs between the alternatives of a task."
        )
    if request.attributes is None and (aside := [name for name in free if name not in wanted]):
        notes.append(
            "Left out, for being a numbering or never differing within a task: "
            f"{listed(map(quoted, aside))}. Name them among the attributes to include them."
        )
    frame, categorical = rows.frame[columns].copy(), []
    for name in columns:
        rows.refuse(
            frame[name].isna().to_numpy(),
            f"has an empty cell in attribute {quoted(name)}",
            "Fill it in, or leave the attribute out.",
        )
        values = _as_numbers(frame[name], decimal)
        words = np.isnan(values)
        coded = request.categorical is None and looks_categorical(frame[name], decimal)
        if name in named or coded or words.mean() >= _SLIPS:
            categorical.append(name)
            continue
        # One slip in a column of prices must not turn every price into a level.
        rows.refuse(
            words,
            f"has the text {quoted(str(frame[name].iloc[words.argmax()]))} in attribute "
            f"{quoted(name)}, in row {frame.index[words.argmax()]:,}",
            "The rest of that column is numbers. Correct the cell, or mark the column categorical.",
            "categorical",
        )
        frame[name] = values
    if categorical:
        notes.append(f"Categorical, against the first level: {listed(map(quoted, categorical))}.")
    if numeric := [name for name in columns if name not in categorical]:
        notes.append(f"Numeric, with a part-worth per unit: {listed(map(quoted, numeric))}.")
    if request.price:
        return Selection(
            frame, categorical, require([request.price], columns, "attribute")[0], notes
        )
    return Selection(
        frame, categorical, None if request.price == "" else price_among(columns), notes
    )
