"""Stage 2, columns: each as numbers, with an account of the cells that were something else."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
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

_NUMBER, _LABEL = r"(?P<code>[-+]?\d{1,3})", r"(?P<label>[^\W\d_]\D*?)"
_LABELLED = (
    re.compile(rf"\(?{_NUMBER}(?:\)|\s*[-–—=:.]|\s)\s*\(?{_LABEL}\)?"),
    re.compile(rf"{_LABEL}\s*(?:[(\n]|[=:]\s*|[-–—]\s+){_NUMBER}\)?"),
    re.compile(r"(?P<label>AO?(?P<code>\d{1,2}))"),  # LimeSurvey's answer options.
)
_BARELY_LABELLED = re.compile(rf"{_LABEL}[ -]{_NUMBER}")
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
    valid: Sequence[float] = ()
    """Numbers that are answers, however much they look like codes for none."""
    unanswered: Counter[str] = field(default_factory=Counter)
    """The words and codes that stand for no answer, with their counts."""
    unread: Counter[str] = field(default_factory=Counter)
    wording: Wording | None = None
    """The words that gave the values, if they did."""

    @cached_property
    def tally(self) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The distinct values in rising order, and how often each occurs."""
        return np.unique(self.values[~np.isnan(self.values)], return_counts=True)

    @cached_property
    def count(self) -> int:
        return int(self.tally[1].sum())


def columns_of(frame: pd.DataFrame, table: Table, reading: Reading) -> dict[str, Column]:
    columns = {}
    declared, valid = _codes_among(reading.missing), _codes_among(reading.valid)
    for name, cells in frame.items():
        # A label without a letter or digit only fills the gap between labelled ends.
        labels = table.value_labels.get(name, {})
        labels = {code: label for code, label in labels.items() if re.search(r"[^\W_]", label)}
        column = columns[name] = Column(name, np.empty(0), labels, valid)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            _read_text(column, cells.array, table.decimal, reading)
        else:
            column.values = cells.to_numpy(float)
        absent = {code for code in labels if _no_answer(labels[code], labels.values(), reading)}
        for code in absent.union(declared).difference(valid):
            label = labels.pop(code, "")
            if (hit := column.values == code).any():
                column.unanswered[label or as_text(code)] += int(hit.sum())
                column.values = np.where(hit, np.nan, column.values)
    _code_words({name: column for name, column in columns.items() if column.unread}, frame, reading)
    _follow_labels([c for c in columns.values() if not c.wording], table, reading)
    return columns


def _codes_among(words: tuple[str, ...]) -> list[float]:
    values = numbers(pd.Series(words, dtype="str"), ".") if words else np.empty(0)
    return values[~np.isnan(values)].tolist()


def _no_answer(word: str, others: Collection[str], reading: Reading) -> bool:
    points = (*reading.valid, *(point for order in reading.order for point in order))
    if normal(word) in map(normal, reading.missing):
        return True
    return is_no_answer(word, others) and normal(word) not in map(normal, points)


def _read_text(
    column: Column, cells: pd.Categorical, decimal: str | None, reading: Reading
) -> None:
    """Take the numbers from a column that holds text. Words in the user's order are left to it."""
    counts = np.bincount(cells.codes + 1, minlength=len(cells.categories) + 1)[1:]
    words = pd.Series(cells.categories, dtype="str")
    values = numbers(words, decimal)
    texts = np.flatnonzero(np.isnan(values) & (counts > 0))
    tried, plain = (
        words.iloc[texts[:_MOST_WORDS]].tolist(),
        values[~np.isnan(values) & (counts > 0)],
    )
    ordered = {normal(word) for order in reading.order for word in order}
    # In "2 weeks" and "1 month" the numbers count different units, and are no codes.
    numbered = len({match[1] for word in tried if (match := _PERIOD.match(normal(word)))}) < 2
    for place, word in zip(texts, tried, strict=False):
        match = next(filter(None, (form.fullmatch(word[:200]) for form in _LABELLED)), None)
        # "Fully 7" is an end of the numbers beside it, but "about 2" among twos is not.
        if not match and len(plain) and (bare := _BARELY_LABELLED.fullmatch(word[:200])):
            match = None if plain.min() <= int(bare["code"]) <= plain.max() else bare
        if _no_answer(word, tried[:MAX_CATEGORIES], reading):
            column.unanswered[word] = counts[place]
        elif match and numbered and normal(word) not in ordered:
            values[place] = float(match["code"])
            column.labels.setdefault(float(match["code"]), " ".join(match["label"].split()))
        else:
            column.unread[word] = counts[place]
    if len(texts) > _MOST_WORDS:
        column.unread["…"] = counts[texts[_MOST_WORDS:]].sum()
    column.values = np.append(values, np.nan)[cells.codes]


def _code_words(columns: dict[str, Column], frame: pd.DataFrame, reading: Reading) -> None:
    """Code text answers. Columns are taken together, since few show a whole scale alone."""
    for wording in shared_wordings({name: column.unread for name, column in columns.items()}):
        members = [columns[name] for name in wording.columns]
        wording.order = _given_order(wording.words, reading) or _likely_order(wording.words)
        present = np.unique(np.concatenate([c.values[~np.isnan(c.values)] for c in members]))
        codes = dict(zip(wording.order, range(1, len(wording.order) + 1), strict=True))
        # Often the end points alone are worded, and the steps between them are numbers.
        if len(present):
            codes = _anchors(wording, present)
        by_word = {normal(word): code for word, code in codes.items()}
        for column in members:
            column.wording = wording if codes or not len(present) else None
            cells = frame[column.name].array
            values = np.full(len(cells.categories) + 1, np.nan)
            for word in [word for word in column.unread if normal(word) in by_word]:
                values[cells.categories.get_loc(word)] = by_word[normal(word)]
                del column.unread[word]
            column.values = np.fmax(column.values, values[cells.codes])
            column.labels |= {float(code): word for word, code in codes.items()}


def _given_order(words: Collection[str], reading: Reading) -> tuple[str, ...]:
    used = set(map(normal, words))
    shortest_first = sorted(reading.order, key=len)
    given = max(shortest_first, key=lambda order: len(used & set(map(normal, order))), default=())
    return given if 2 * len(used & set(map(normal, given))) > min(len(used), len(given)) else ()


def _likely_order(counts: Counter[str]) -> tuple[str, ...]:
    """A few stray words must not hide the scale. They stay unread, and are named later."""
    rarest = [word for word, _ in counts.most_common()][::-1]
    for strays in ([], *([word] for word in rarest), *(rarest[:n] for n in range(2, len(rarest)))):
        kept = [word for word in rarest[::-1] if word not in strays]
        few = sum(counts[word] for word in strays) <= max(1, 0.1 * counts.total())
        if few and (len(kept) > 1 or not strays) and (order := known_order(kept)):
            return order
    return ()


def _anchors(wording: Wording, present: NDArray[np.float64]) -> dict[str, int]:
    present = present[np.abs(present) <= MAX_CATEGORIES]
    if not (wording.order and len(present)) or (present % 1).any():
        return {}
    words = [word for word in wording.order if normal(word) in map(normal, wording.words)]
    free = [
        code for code in range(int(present[0]) - 1, int(present[-1]) + 2) if code not in present
    ]
    return dict(zip(words, free, strict=True)) if len(words) == len(free) else {}


def _follow_labels(columns: list[Column], table: Table, reading: Reading) -> None:
    """Number the answers afresh where their codes do not follow their labels, or a given order."""
    alike: dict[frozenset[str], list[Column]] = defaultdict(list)
    for column in columns:
        if column.labels or (reading.order and len(column.tally[0]) <= MAX_CATEGORIES):
            alike[frozenset(column.labels.values())].append(column)
    for members in alike.values():
        known = _known_points(members[0].labels)
        coded = [{word: code for code, word in column.labels.items()} for column in members]
        codes = np.array([[by_word[word] for word in known] for by_word in coded])
        steps = np.abs(np.diff(codes))
        regular = len(set(steps.ravel())) == 1 and np.ptp(codes) == steps[0].sum()
        wordings: dict[tuple[str, ...], Wording] = {}
        for column in members:
            column.valid = [*column.valid, *(c for c, w in column.labels.items() if w in known)]
            words = {value: column.labels.get(value, as_text(value)) for value in column.tally[0]}
            others = [value for value, word in words.items() if word not in known]
            order = _given_order([*column.labels.values(), *words.values()], reading)
            order = () if all(map(_is_number, order)) else order
            if not order and (order := _order_of_codes(column, reading)):
                words = {value: as_text(value) for value in words}
            # A number that is written beside its label is what the respondent saw.
            if not order and known and not regular and column.name in table.value_labels:
                between = any(codes.min() < value < codes.max() for value in others)
                order = () if between else tuple(known)
            if order:
                _renumber(column, words, wordings.setdefault(order, Wording(Counter(), [], order)))


def _known_points(labels: dict[float, str]) -> list[str]:
    """The labels in their known order, without unknown ones on the usual codes for no answer."""
    coded = sorted((code for code in labels if code < 0 or code > 7), key=abs)
    for kept in range(len(coded), max(len(coded) - 4, -1), -1):
        points = [label for code, label in labels.items() if code not in coded[kept:]]
        if len(points) > 2 and (order := known_order(points)):
            return [word for word in order if word in points]
    return []


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(r"-?\d+", word))


def _order_of_codes(column: Column, reading: Reading) -> tuple[str, ...]:
    """A given order of numbers that holds the column's answers, and fits no other scale as well."""
    written = {as_text(value) for value in column.tally[0]}
    answers = {as_text(value) for value in column.tally[0] if 0 <= value < 8}
    fits = (o for o in reading.order if answers <= set(o) and 2 * len(written & set(o)) > len(o))
    return next(fits, ())


def _renumber(column: Column, words: dict[float, str], wording: Wording) -> None:
    """Codes beyond those of the order stay as they are, for the scale to judge."""
    places = {normal(word): place for place, word in enumerate(wording.order, 1)}
    codes = {code: places[normal(word)] for code, word in words.items() if normal(word) in places}
    values = column.values.copy()
    for code, count in zip(*column.tally, strict=True):
        if code in codes:
            values[column.values == code] = codes[code]
            wording.words[words[code]] += count
        elif 1 <= code <= len(places) or (code in column.labels and 0 <= code < 8):
            column.unread[words[code]] = count
    column.values, column.wording, column.valid = values, wording, ()
    named = {as_text(code): label for code, label in column.labels.items()}
    column.labels = {float(n): named.get(word, word) for n, word in enumerate(wording.order, 1)}
    wording.columns.append(column.name)
    del column.tally
