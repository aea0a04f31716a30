"""From a grid of words to a table of named, typed columns."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.errors import InputError
from core.tables.cells import Words, decimal_mark
from core.tables.grid import Grid
from core.tables.header import Header, distinct_names, find_header
from core.tables.phrases import counted, listed, quoted
from core.tables.reading import Reading
from core.tables.table import Table

_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sums?|means?|averages?|avg|median|sd|std\.? ?dev\w*|count|min|max"
    r"|summe|gesamt|mittelwert|moyenne|promedio):?",
    re.IGNORECASE,
)
_ALSO_NAMES = ("max", "min", "sd")
"""In a column of names, these are summaries only if their neighbours or their cells say so."""


def table_of(grid: Grid, name: str, reading: Reading) -> Table:
    if not grid.codes.any():
        raise InputError("The file is empty. Export the answers again.")
    decimal = reading.decimal or decimal_mark(grid.words, grid.separator)
    words = Words(grid.words, decimal)
    header = find_header(grid, words.values, reading.header_row)
    notes = list(header.notes)
    rows, empty_rows = _data_rows(grid, header, words.values, notes)
    shift = _check_lengths(grid, header, rows, notes)
    names = distinct_names(([""] * shift + header.names)[: grid.codes.shape[1]])

    columns, blanked, commas = {}, [], False
    for position, column in enumerate(names):
        codes = grid.codes[rows, position]
        if position >= shift and not header.names[position - shift] and not codes.any():
            continue
        columns[column] = words.column(column, codes)
        if isinstance(columns[column], np.ndarray):
            blanked.append(codes[words.blank[codes] & (codes > 0)])
            commas = commas or (decimal == "," and words.comma[codes].any())
    if count := sum(map(len, blanked)):
        marks = map(quoted, grid.words.iloc[pd.unique(np.concatenate(blanked))])
        notes.append(f"Missing: {counted(count, 'cell')} with {listed(marks)}.")
    if commas:
        notes.append("Commas in numbers were read as decimal marks.")
    return Table(
        name,
        pd.DataFrame(columns, index=rows + 1, copy=False),
        tuple(notes),
        labels={names[i]: " ".join(text.split()) for i, text in header.labels.items()},
        questions={names[i]: " ".join(text.split()) for i, text in header.questions.items()},
        decimal=decimal,
        survey_export=bool(header.labels),
        empty_rows=tuple((empty_rows + 1).tolist()),
    )


def _data_rows(
    grid: Grid, header: Header, values: NDArray[np.float64], notes: list[str]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows that hold data, and the rows of empty cells among them."""
    below = np.arange(header.first_data_row, len(grid.codes))
    filled = grid.codes[header.first_data_row :].any(axis=1)
    rows = below[filled]
    if header.row is not None:
        again = (grid.codes == grid.codes[header.row]).all(axis=1)[rows]
        # Where items are named 1, 2, 3, a person may give just those answers.
        if again.any() and np.isnan(values[grid.codes[header.row]]).any():
            notes.append(f"Skipped: {counted(again.sum(), 'row')} repeating the column names.")
            rows = rows[~again]
    end = len(rows)
    while end > max(1, len(rows) - 20) and _is_footer(grid, rows, end - 1, values):
        end -= 1
    if end < len(rows):
        notes.append(
            f"Skipped: {counted(len(rows) - end, 'row')} of totals or remarks "
            f"under the table, from row {rows[end] + 1:,}."
        )
    if not end:
        raise InputError("The file has column names but no rows of data under them.")
    return rows[:end], below[~filled & (grid.lengths[below] > 1) & (below < rows[end - 1])]


def _is_footer(grid: Grid, rows: NDArray[np.intp], place: int, values: NDArray[np.float64]) -> bool:
    row = rows[place]
    filled = np.flatnonzero(grid.codes[row])
    column, code = filled[0], grid.codes[row, filled[0]]
    if _SUMMARY.fullmatch(grid.words.iloc[code]):
        return _is_summary(grid, rows, place, values)
    if len(filled) > 1 or column > 0 or not np.isnan(values[code]):
        return False
    return grid.lengths[row] == 1 or not np.isnan(values[grid.codes[rows[0], 0]])


def _is_summary(
    grid: Grid, rows: NDArray[np.intp], place: int, values: NDArray[np.float64]
) -> bool:
    """Of a row that starts like one: "Average" may also be an answer, and "Max" a name."""
    cells, above = grid.codes[rows[place]], grid.codes[rows[0] : rows[place]]
    first, *others = np.flatnonzero(cells)
    worded = [c for c in others if np.isnan(values[cells[c]]) and cells[c] in above[:, c]]
    if cells[first] in above[:, first] or 2 * len(worded) > len(others):
        return False
    among_numbers = not np.isnan(values[above[0, first]])
    if among_numbers or grid.words.iloc[cells[first]].lower() not in _ALSO_NAMES:
        return True
    before, _, *after = grid.words.iloc[grid.codes[rows[place - 1 : place + 2], first]]
    if _SUMMARY.fullmatch(before) or any(label.lower() in _ALSO_NAMES for label in after):
        return True
    own, answers = values[cells[others]], values[above[:, others]]
    extremes = (reduce(answers, axis=0) for reduce in (np.fmin.reduce, np.fmax.reduce))
    return bool(after) and any(np.array_equal(own, extreme) for extreme in extremes)


def _check_lengths(grid: Grid, header: Header, rows: NDArray[np.intp], notes: list[str]) -> int:
    """Refuse rows whose cells have slipped. Return 1 if each starts with a name, as R writes."""
    lengths = grid.lengths[rows]
    width = int(np.median(lengths)) if header.row is None else grid.lengths[header.row]
    overflowing = grid.codes[rows, width:].any(axis=1)
    if overflowing.any():
        first = grid.codes[rows, 0]
        if (lengths == width + 1).all() and grid.separator != "," and pd.Index(first).is_unique:
            return 1
        row = rows[overflowing.argmax()]
        raise InputError(
            f"Row {row + 1:,} has {grid.lengths[row]} cells, but the table has {width} columns. "
            "A cell that contains the separator, such as a decimal comma, needs quotation marks."
        )
    named = max((i + 1 for i, name in enumerate(header.names[:width]) if name), default=0)
    if len(short := rows[lengths < named]):
        notes.append(
            f"Missing: the last cells of {counted(len(short), 'row')} with fewer cells than "
            f"there are columns, first in row {short[0] + 1:,}."
        )
    return 0
