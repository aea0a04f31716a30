"""From a table to answers on an instrument's own scales. Nothing is inferred from the answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import InputError
from core.instrument.change import check_occasions
from core.instrument.scoring.request import ScoreRequest
from core.numerics.arrays import Floats
from core.tables import limits
from core.tables.columns import Column
from core.tables.findings import Findings
from core.tables.interpret import by_person
from core.tables.persons import propose_id, texts_of
from core.tables.phrases import counted, listed, quoted
from core.tables.reading import Reading, as_text, require, select
from core.tables.responses import Item, Responses
from core.tables.scales import is_code
from core.tables.table import Table
from core.tables.wording import normal

TWO_FILES = "occasion"
"""The column that tells the rows of two files apart."""


def as_asked(item: Item) -> Item:
    """As the respondent saw it: before any reversal."""
    return item.mirrored() if item.reversed else item


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def _matches(items: Sequence[Item], table: Table, columns: Sequence[str]) -> dict[str, str]:
    """By name in any letter case, or else by wording, where only one column has it."""
    found = {item.name: item.name for item in items if item.name in columns}
    for ours, theirs in (("name", {}), ("label", {}), ("label", table.labels)):
        left = [column for column in columns if column not in found.values()]
        wanted = {i.name: _key(getattr(i, ours)) for i in items if i.name not in found}
        keys = [_key(theirs.get(column, column)) for column in left]
        counts, rivals = Counter(keys), Counter(wanted.values())
        found |= {
            name: left[keys.index(key)]
            for name, key in wanted.items()
            if counts[key] == rivals[key] == 1
        }
    return found


@dataclass(frozen=True)
class Match:
    """A table set against an instrument's items."""

    items: tuple[Item, ...]
    """As they were asked."""
    parts: tuple[Findings, ...]
    """A row per person. A long file has a part for each occasion."""
    occasion: str
    columns: dict[str, str]
    """Of the items that have one."""

    @property
    def candidates(self) -> list[str]:
        return list(dict.fromkeys(column for part in self.parts for column in part.columns))


def match(table: Table, reading: Reading, request: ScoreRequest) -> Match:
    items = tuple(map(as_asked, request.form().items))
    orders = [item.category_labels for item in items if all(item.category_labels)]
    reading = reading.replace(order=[*reading.order, *filter(None, dict.fromkeys(orders))])
    named = [*_matches(items, table, list(table.frame)).values(), *request.columns.values()]
    if named := [column for column in named if column in table.frame]:
        # An item is never taken for the id.
        reading = reading.replace(layout=reading.layout or "wide", items=named)
    occasion = request.occasion and require([request.occasion], list(table.frame), "column")[0]
    tables = [table]
    if occasion:
        if blank := int(table.frame[occasion].isna().sum()):
            raise InputError(
                f"The {occasion} is empty in {counted(blank, 'row')}. Fill it in, or remove them."
            )
        check_occasions(table.frame[occasion].nunique())
        frames = [own for _, own in table.frame.groupby(occasion, sort=False, observed=True)]
        if reading.layout != "wide":
            tables = [replace(table, frame=frame) for frame in frames]
        elif reading.id is None:
            # Only within an occasion are ids unique.
            rest = max(frames, key=len).drop(columns=[occasion, *named], errors="ignore")
            reading = reading.replace(id=propose_id(rest) if rest.size else "")
    found = Match(items, tuple(by_person(own, reading) for own in tables), occasion, {})
    columns = _matches(items, table, found.candidates)
    for name, column in request.columns.items():
        (own,) = require([name], [item.name for item in request.instrument.items], "item")[:1]
        columns[own] = column and require([column], found.candidates, "column")[0]
    excluded = select(reading.exclude, found.candidates)
    columns = {i.name: c for i in items if (c := columns.get(i.name)) and c not in excluded}
    return replace(found, columns=columns)


def prepare(table: Table, reading: Reading, request: ScoreRequest) -> Responses:
    """The answers as they were asked, under the names of the instrument's items."""
    if request.later:
        raise InputError(
            f"This request compares two files, and {request.later} is not given. Score the first "
            "with that as the later one.",
            "later",
        )
    return answers_of(match(table, reading, request), reading, request)


def answers_of(found: Match, reading: Reading, request: ScoreRequest) -> Responses:
    if not found.columns:
        raise InputError(
            f"No column is named like an item of the instrument. The items are "
            f"{listed(item.name for item in found.items)}, and the columns are "
            f"{listed(found.candidates)}. Say which column holds each item.",
            "columns",
        )
    for column, count in Counter(found.columns.values()).items():
        if count > 1:
            raise InputError(f"The column {quoted(column)} is chosen for {count} items.", "columns")
    if (form := found.parts[0].long) and form.open:
        text = f"The file has several rating columns: {listed(form.ratings)}. Choose one."
        raise InputError(text, "answer_column")
    person = next(iter(found.parts[0].having("id")), "")
    if (found.occasion or request.later) and person in ("", found.occasion):
        raise InputError("To compare occasions, say which column identifies a person.", "id")
    reader = _Reader(found, reading)
    answers = np.vstack([reader.answers(part) for part in found.parts])
    limits.check(len(answers), limits.MAX_PERSONS, "persons")
    turned = set(require(reading.reverse, found.candidates, "column"))
    keyed = {item.name for item in request.instrument.items if item.reversed and request.keyed}
    notes = [note for part in found.parts for note in part.notes]
    back = [i.name for i in found.items if i.name in keyed or found.columns.get(i.name) in turned]
    for place, item in enumerate(found.items):
        if item.name in back:
            answers[:, place] = item.low + item.high - answers[:, place]
    if back:
        notes.append(f"Turned back to how they were asked: {listed(back, 10)}.")

    def texts(column: str) -> list[str]:
        return [text for part in found.parts for text in texts_of(part.frame[column])]

    return Responses(
        items=found.items,
        ids=texts(person) if person else map(str, range(1, len(answers) + 1)),
        id_column=person or "id",
        answers=answers,
        covariates={found.occasion: texts(found.occasion)} if found.occasion else {},
        notes=list(dict.fromkeys([*notes, *reader.notes()])),
    )


def of_two_tables(
    first: Table, second: Table, reading: Reading, request: ScoreRequest
) -> Responses:
    """Their answers, as the occasions 1 and 2."""
    earlier = answers_of(match(first, reading, request), reading, request)
    try:
        later = answers_of(match(second, reading, request), reading, request)
    except InputError as error:
        raise InputError(f"In {second.name}: {error}", *error.fields) from None
    return earlier.replace(
        ids=earlier.ids + later.ids,
        answers=np.vstack([earlier.answers, later.answers]),
        covariates={TWO_FILES: ("1",) * len(earlier.ids) + ("2",) * len(later.ids)},
        notes=[*earlier.notes, *(f"In the later file: {note}" for note in later.notes)],
    )


def typed(request: ScoreRequest, answers: Mapping[str, float], person: str) -> Responses:
    """One person's answers, by item."""
    if not answers:
        raise InputError("Give at least one answer.")
    items = tuple(map(as_asked, request.form().items))
    given = np.array([[answers.get(item.name, np.nan) for item in items]])
    for item, answer in zip(items, given[0], strict=True):
        if answer < item.low or answer > item.high:
            scale = f"{item.low:g} to {item.high:g}"
            raise InputError(f"The answer {answer:g} to {item.name} is off its scale of {scale}.")
    return Responses(items=items, ids=[person], answers=given)


class _Reader:
    """Checks each column against its item's scale, and counts what it takes for no answer."""

    def __init__(self, found: Match, reading: Reading) -> None:
        self._found, self._reading = found, reading
        self._blanked: Counter[str] = Counter()
        self._bounds = dict.fromkeys(found.candidates, reading.bounds)
        for pattern, ends in reading.item_bounds.items():
            self._bounds |= dict.fromkeys(require([pattern], found.candidates, "column"), ends)

    def notes(self) -> list[str]:
        return [f"Missing: {counted(n, 'cell')} {why}." for why, n in self._blanked.items() if n]

    def answers(self, part: Findings) -> Floats:
        answers = np.full((len(part.frame), len(self._found.items)), np.nan)
        for place, item in enumerate(self._found.items):
            if column := part.columns.get(self._found.columns.get(item.name, "")):
                answers[:, place] = self._checked(item, column, part)
        return answers

    def _checked(self, item: Item, column: Column, part: Findings) -> Floats:
        self._blanked.update({f"with {quoted(w)}": n for w, n in column.unanswered.items()})
        rows, distinct = pd.factorize(column.values)
        low, high = self._bounds[column.name] or (item.low, item.high)
        values = item.low + (distinct - low) * (item.high - item.low) / (high - low)
        values = _by_wording(item, column, distinct, values).round(9)
        counts = np.bincount(rows[rows >= 0], minlength=distinct.size)
        off = (values < item.low) | (values > item.high)
        # A number right beside the scale is more likely a step of another scale than a code.
        coded = off & is_code(distinct) & (distinct != high + 1)
        coded &= np.array([as_text(value) not in self._reading.valid for value in distinct], bool)
        between = ~np.isin(values, item.categories) & bool(item.categories)
        between &= ~off | (distinct % 1 != 0)
        off &= ~between
        wrong = off & ~coded & (not self._reading.blank_outside)
        # A few values between the categories are imputed ones. More are another scale.
        wrong |= between & (counts[between].sum() > 0.2 * counts.sum())
        if wrong.any():
            row = int(np.isin(rows, np.flatnonzero(wrong)).argmax())
            raise self._off_the_scale(item, column, part, row, int(counts[wrong].sum()))
        for value, count in zip(distinct[coded], counts[coded], strict=True):
            self._blanked[f"with {quoted(as_text(value))}"] += count
        self._blanked["outside the bounds"] += counts[off & ~coded].sum()
        self._blanked["with a value that is no category"] += counts[between].sum()
        return np.append(np.where(off | between, np.nan, values), np.nan)[rows]

    def _off_the_scale(
        self, item: Item, column: Column, part: Findings, row: int, count: int
    ) -> InputError:
        low, high = self._bounds[column.name] or (item.low, item.high)
        value, ids = column.values[row], part.having("id")
        place = f"in row {part.frame.index[row]:,}"
        if part.long and ids:
            place = f"for person {quoted(as_text(part.frame[ids[0]].iloc[row]))}"
        cause = (
            f"{quoted(column.name)} has {counted(count, 'answer')} off its scale of {low:g} to "
            f"{high:g}, first {as_text(value)} {place}."
        )
        alike = [own for own in self._found.items if (own.low, own.high) == (item.low, item.high)]
        names = [self._found.columns.get(own.name, "") for own in alike]
        names = [name for name in names if name in part.columns]
        given = np.concatenate([part.columns[name].values for name in names])
        shift = value - (low if value < low else high)
        if item.categories and abs(shift) == 1 and (high if shift < 0 else low) not in given:
            ends = low + shift, high + shift
            every = len(alike) == len(self._found.items)
            changes = {"bounds": ends} if every else {"item_bounds": dict.fromkeys(names, ends)}
            return InputError(
                f"{cause} The file looks coded from {ends[0]:g}, and the instrument is coded from "
                f"{low:g}. If so, give the file's bounds. If it means no answer, mark it missing.",
                "bounds",
                "missing",
                answers={
                    f"The file runs from {ends[0]:g} to {ends[1]:g}": changes,
                    f"{value:g} is no answer": {"missing": (*self._reading.missing, f"{value:g}")},
                },
            )
        return InputError(
            f"{cause} Correct the file, mark the value as missing, or give the file's own bounds.",
            "missing",
            "bounds",
        )


def _by_wording(item: Item, column: Column, distinct: Floats, values: Floats) -> Floats:
    """An answer with one of the item's own labels is that category, whatever its code."""
    words = [normal(column.labels.get(code, "")) for code in distinct]
    ours = dict(zip(map(normal, item.category_labels), item.categories, strict=False))
    ours.pop("", None)
    worded = column.wording is not None and all(words)
    if worded and item.categories and not ours.keys() >= set(words):
        order = [normal(word) for _, word in sorted(column.labels.items())]
        if len(order) != len(item.categories):
            raise InputError(
                f"{quoted(column.name)} is answered in words, such as "
                f"{quoted(column.labels[distinct[0]])}. Give all {len(item.categories)} of them, "
                "from the lowest to the highest.",
                "order",
            )
        ours = dict(zip(order, item.categories, strict=True))
    if column.unread:
        raise InputError(
            f"{quoted(column.name)} holds {quoted(next(iter(column.unread)))}, which is neither a "
            "number nor a known answer. Give the order of the answers, or mark it as missing.",
            "order",
            "missing",
        )
    if not ours.keys() >= set(filter(None, words)):
        return values
    return np.array([ours.get(word, value) for word, value in zip(words, values, strict=True)])
