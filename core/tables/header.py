"""Where a grid's column names stand, and where its data start."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.tables.cells import BLANKS
from core.tables.grid import Grid
from core.tables.phrases import counted, listed, shortened
from core.tables.wording import is_no_answer

_SAMPLE_ROWS = 300
_PLACEHOLDERS = {"", "response", "open-ended response"}
"""What SurveyMonkey writes under a question that has no parts."""


@dataclass(frozen=True)
class Header:
    names: list[str]
    """One per column of the grid, empty where it has none."""
    row: int | None
    first_data_row: int
    labels: dict[int, str] = field(default_factory=dict)
    questions: dict[int, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def distinct_names(names: Sequence[str]) -> list[str]:
    """Names on one line each, with gaps filled and repeats numbered."""
    result: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for position, written in enumerate(names, 1):
        name = base = " ".join(written.split()) or f"Column {position}"
        while name in result:
            uses[base] += 1
            name = f"{base} ({uses[base] + 1})"
        result[name] = None
    return list(result)


class _Top:
    """The first rows that hold anything, told apart by what their columns hold further down."""

    def __init__(self, grid: Grid, values: NDArray[np.float64]) -> None:
        self.grid = grid
        self.rows = np.flatnonzero(grid.codes.any(axis=1))[:_SAMPLE_ROWS]
        codes = grid.codes[self.rows]
        self.values = values[codes]
        self.filled = codes > 0
        # A value is a number, or a word that comes again in its column.
        keys = codes.astype(np.int64) * codes.shape[1] + np.arange(codes.shape[1])
        _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        again = counts[inverse].reshape(codes.shape)
        numeric = ~np.isnan(self.values)
        mostly_numeric = 2 * numeric.sum(axis=0) > self.filled.sum(axis=0)
        plain = self.filled & (numeric | ((again > 1) & ~mostly_numeric))
        lower = slice(len(codes) // 2, None)
        telling = 2 * plain[lower].sum(axis=0) > self.filled[lower].sum(axis=0)
        self.data_cells = (plain & telling).sum(axis=1)
        self.name_cells = (self.filled & ~plain & telling).sum(axis=1)
        self.width = self.filled.sum(axis=1)

    def text(self, place: int) -> list[str]:
        return self.grid.text(self.rows[place])

    def names_place(self) -> tuple[int, bool]:
        """The row of names, or else the first row of data and False."""
        solid = (self.data_cells > self.name_cells) & (self.width >= 0.7 * np.median(self.width))
        end = int(solid.argmax()) if solid.any() else len(solid)
        above = [place for place in range(end) if self.name_cells[place] or not solid.any()]
        variety = {place: len(set(self.text(place)) - {""}) for place in above}
        fullest = max(variety.values(), default=0)
        covered = self.filled[above].any(axis=0).sum()
        if fullest > 1 and (not solid.any() or covered > self.width[end] / 2):
            return next(place for place in above if variety[place] >= 0.75 * fullest), True
        if not solid.any():
            return 0, True
        # Items may be named by numbers, which then rise.
        numbers = self.values[end][~np.isnan(self.values[end])]
        steps = np.diff(numbers)
        counting = len(steps) > 1 and (abs(steps) == 1).all() and abs(steps.sum()) == len(steps)
        if counting or (self.name_cells[end] and len(set(numbers)) == len(numbers)):
            return end, True
        return int((self.data_cells > self.name_cells).argmax()), False

    def describes(self, place: int) -> bool:
        """Whether a row under the names holds wording and no answers."""
        if place >= len(self.rows) - 1 or self.name_cells[place] <= 4 * self.data_cells[place]:
            return False
        words = [word for word in self.text(place) if word]
        # A row of units shows dashes where there are none, and leaves the id's cell empty.
        if not self.filled[place, 0] and not "".join(words).strip("-"):
            return True
        said = [word for word in words if word.lower() not in BLANKS and not is_no_answer(word)]
        return 2 * len(said) > len(words) and self.name_cells[place] > 1


def find_header(grid: Grid, values: NDArray[np.float64], header_row: int | None) -> Header:
    """`values` holds the number that each word of the grid stands for, or NaN."""
    top = _Top(grid, values)
    if header_row:
        if header_row - 1 not in top.rows:
            raise InputError(f"Row {header_row} holds no column names.", "header_row")
        place, named = int(np.searchsorted(top.rows, header_row - 1)), True
    else:
        place, named = top.names_place() if header_row is None else (0, False)
    if not named:
        names = [f"V{number}" for number in range(1, grid.codes.shape[1] + 1)]
        note = "No row of names was found, so the columns are V1, V2 and so on."
        return Header(names, None, top.rows[place], notes=(*_skipped(place), note))

    if header_row is None and place and _is_upper_half(top.text(place - 1), top.text(place)):
        return _two_rows(top, place - 1)
    names, last, labels = top.text(place), place, {}
    if top.describes(place + 1):
        below = top.text(place + 1)
        if _is_upper_half(names, below):
            return _two_rows(top, place)
        labels = {
            i: text for i, text in enumerate(below) if text.lower().strip("-") not in _PLACEHOLDERS
        }
        last += 1
    if last + 1 < len(top.rows) and any('"ImportId"' in word for word in top.text(last + 1)):
        last += 1
    notes = _skipped(place)
    if last > place:
        notes.append(f"Read as question wording: {counted(last - place, 'row')} under the names.")
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        notes.append(f"Numbered, because the name repeats: {listed(repeated)}.")
    # Qualtrics words each line of a grid as "question - line".
    questions = {i: text.rpartition(" - ")[0] for i, text in labels.items()}
    questions = {i: text for i, text in questions.items() if any(map(str.isalpha, text))}
    return Header(names, top.rows[place], top.rows[last] + 1, labels, questions, tuple(notes))


def _skipped(place: int) -> list[str]:
    return [f"Skipped: {counted(place, 'row')} above the table."] if place else []


def _is_upper_half(upper: list[str], lower: list[str]) -> bool:
    """Whether each row needs the other: a question above, and its parts below."""
    pairs = list(zip(upper, lower, strict=True))
    parts = [below for below in lower if below]
    lacks_names = any(above and below.lower() in _PLACEHOLDERS for above, below in pairs)
    spans = any(below and not above for above, below in pairs)
    return spans and sum(map(bool, upper)) > 1 and (lacks_names or len(set(parts)) < len(parts))


def _two_rows(top: _Top, place: int) -> Header:
    upper, lower = top.text(place), top.text(place + 1)
    uses = Counter(lower)
    names, labels, questions = [], {}, {}
    question = ""
    for column, (above, below) in enumerate(zip(upper, lower, strict=True)):
        question = above or question
        if below.lower() in _PLACEHOLDERS or not question:
            names.append(above or below)
            continue
        names.append(below if uses[below] == 1 else f"{below} ({shortened(question, 30)})")
        labels[column], questions[column] = f"{question} - {below}", question
    notes = (*_skipped(place), "The column names were put together from two rows.")
    return Header(names, top.rows[place + 1], top.rows[place + 1] + 1, labels, questions, notes)
