"""Each column as numbers, with an account of the cells that were something else."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.tables.cells import numbers
from core.tables.limits import MAX_CATEGORIES
from core.tables.reading import Reading, as_text
from core.tables.shared_wordings import Wording, shared_wordings
from core.tables.table import Table
from core.tables.wording import is_no_answer, known_order, normal

_NUMBER_FIRST = re.compile(r"\(?([-+]?\d{1,3})(?:\)| ?[-–—=:.]| ) ?\(?([^\W\d_][^\d]*?)\)?")
_NUMBER_LAST = re.compile(r"([^\W\d_][^\d]*?) ?(?:\(|= ?|\n)([-+]?\d{1,3})\)?")
_PERIOD = re.compile(
    r"\d+ (?:(?:times?|x) (?:an?|per|each|every) )?(second|minute|hour|day|week|month|year)s?\b"
)
_MOST_WORDS = 200
"""A column with more distinct words than this is free text."""


@dataclass(eq=False)
class Column:
    name: str
    values: NDArray[np.float64]
    """NaN where a cell is no answer, or is not understood."""
    labels: dict[float, str] = field(default_factory=dict)
    unanswered: Counter[str] = field(default_factory=Counter)
    """The words and codes that stand for no answer, with their counts."""
    unread: Counter[str] = field(default_factory=Counter)
    wording: Wording | None = None

    @cached_property
    def tally(self) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The distinct values in rising order, and how often each occurs."""
        return np.unique(self.values[~np.isnan(self.values)], return_counts=True)

    @property
    def count(self) -> int:
        return int(self.tally[1].sum())


def columns_of(frame: pd.DataFrame, table: Table, reading: Reading) -> dict[str, Column]:
    missing, valid = set(map(normal, reading.missing)), set(map(normal, reading.valid))

    def no_answer(word: str) -> bool:
        return normal(word) in missing or (normal(word) not in valid and is_no_answer(word))

    columns: dict[str, Column] = {}
    worded: dict[str, pd.Categorical] = {}
    declared = codes_among(reading.missing)
    ordered = {normal(word) for order in reading.order for word in order}
    for name, cells in frame.items():
        labels = dict(table.value_labels.get(name, {}))
        column = columns[name] = Column(name, np.empty(0), labels)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            _read_text(column, cells.array, table.decimal, no_answer, ordered)
            if column.unread:
                worded[name] = cells.array
        else:
            column.values = cells.to_numpy(float)
        for code in {*declared, *(code for code, label in labels.items() if no_answer(label))}:
            if as_text(code) not in valid:
                _blank(column, code)
    _read_wordings([columns[name] for name in worded], worded, reading)
    return columns


def _read_text(
    column: Column,
    cells: pd.Categorical,
    decimal: str | None,
    no_answer: Callable[[str], bool],
    ordered: set[str],
) -> None:
    """Take the numbers from a column that holds text. `ordered` words keep the user's order."""
    counts = np.bincount(cells.codes + 1, minlength=len(cells.categories) + 1)[1:]
    words = pd.Series(cells.categories, dtype="str")
    values = numbers(words, decimal)
    texts = np.flatnonzero(np.isnan(values) & (counts > 0))
    tried = words.iloc[texts[:_MOST_WORDS]].tolist()
    numbered = not _mixes_periods(tried)
    for place, word in zip(texts, tried, strict=False):
        if no_answer(word):
            column.unanswered[word] = counts[place]
        elif numbered and normal(word) not in ordered and (labelled := _labelled_number(word)):
            values[place] = labelled[0]
            column.labels.setdefault(*labelled)
        else:
            column.unread[word] = counts[place]
    if len(texts) > _MOST_WORDS:
        column.unread["…"] = counts[texts[_MOST_WORDS:]].sum()
    column.values = np.append(values, np.nan)[cells.codes]


def _mixes_periods(words: Iterable[str]) -> bool:
    """Whether numbers count in different units, as in "2 weeks" and "1 month", and are no codes."""
    return len({match[1] for word in words if (match := _PERIOD.match(normal(word)))}) > 1


def codes_among(words: tuple[str, ...]) -> list[float]:
    """Those of a user's codes that are numbers."""
    values = numbers(pd.Series(words, dtype="str"), ".") if words else np.empty(0)
    return values[~np.isnan(values)].tolist()


def _blank(column: Column, code: float) -> None:
    label = column.labels.pop(code, "")
    if (hit := column.values == code).any():
        column.unanswered[label or as_text(code)] += int(hit.sum())
        column.values = np.where(hit, np.nan, column.values)


def _labelled_number(word: str) -> tuple[float, str] | None:
    if match := _NUMBER_FIRST.fullmatch(word[:200]):
        return float(match[1]), match[2]
    if match := _NUMBER_LAST.fullmatch(word[:200]):
        return float(match[2]), match[1].strip()
    # LimeSurvey numbers the answer options A1, A2 or AO01, AO02.
    if match := re.fullmatch(r"AO?(\d{1,2})", word):
        return float(match[1]), word
    return None


def _read_wordings(
    columns: list[Column], cells: dict[str, pd.Categorical], reading: Reading
) -> None:
    """Code text answers. Columns are taken together, since few show a whole scale alone."""
    by_name = {column.name: column for column in columns}
    for wording in shared_wordings({column.name: column.unread for column in columns}):
        members = [by_name[name] for name in wording.columns]
        wording.order = _order(wording, reading)
        present = np.unique(np.concatenate([column.tally[0] for column in members]))
        codes = dict(zip(wording.order, range(1, len(wording.order) + 1), strict=True))
        # Often the end points alone are worded, and the steps between them are numbers.
        if len(present):
            codes = _anchors(wording, present)
        for column in members:
            column.wording = wording if codes or not len(present) else None
            _apply(column, cells[column.name], codes)


def _order(wording: Wording, reading: Reading) -> tuple[str, ...]:
    used = set(map(normal, wording.words))
    shortest_first = sorted(reading.order, key=len)
    given = max(shortest_first, key=lambda order: len(used & set(map(normal, order))), default=())
    if given and 2 * len(used & set(map(normal, given))) > min(len(used), len(given)):
        return given
    # A few slips of the hand must not hide the scale. They stay unread, and are named later.
    words = [word for word, _ in wording.words.most_common()]
    for kept in range(len(words), 0, -1):
        if sum(wording.words[word] for word in words[kept:]) > max(1, 0.02 * wording.words.total()):
            break
        if (kept > 1 or len(words) == 1) and (order := known_order(words[:kept])):
            return order
    return ()


def _anchors(wording: Wording, present: NDArray[np.float64]) -> dict[str, int]:
    if not wording.order or np.ptp(present) > MAX_CATEGORIES or (present % 1).any():
        return {}
    used = set(map(normal, wording.words))
    words = [word for word in wording.order if normal(word) in used]
    steps = range(int(present[0]) - 1, int(present[-1]) + 2)
    free = [code for code in steps if code not in present]
    return dict(zip(words, free, strict=True)) if len(words) == len(free) else {}


def _apply(column: Column, cells: pd.Categorical, codes: dict[str, int]) -> None:
    by_word = {normal(word): code for word, code in codes.items()}
    values = np.full(len(cells.categories) + 1, np.nan)
    for word in [word for word in column.unread if normal(word) in by_word]:
        values[cells.categories.get_loc(word)] = by_word[normal(word)]
        del column.unread[word]
    column.values = np.fmax(column.values, values[cells.codes])
    column.labels |= {float(code): word for word, code in codes.items()}
    vars(column).pop("tally", None)
