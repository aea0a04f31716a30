"""The one place where answers are checked against their scale and recoded."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.errors import InputError
from core.tables import cautions, persons
from core.tables.columns import Column
from core.tables.evidence import sums_to_constant
from core.tables.findings import Findings
from core.tables.limits import MAX_CATEGORIES
from core.tables.phrases import counted, listed, quoted
from core.tables.reading import Reading, as_text, require, select
from core.tables.responses import Item, Responses
from core.tables.roles import SCORE
from core.tables.scales import Scale, is_code
from core.tables.table import Table
from core.tables.timing import completion_seconds


def responses_of(found: Findings, table: Table, reading: Reading) -> Responses:
    frame, notes, names = found.frame, found.notes, found.having("item")
    person = next(iter(found.having("id")), "")
    ids = persons.texts_of(frame[person] if person else pd.Series(np.arange(len(frame)) + 1))
    columns, recoder = [found.columns[name] for name in names], _Recoder(found, reading, ids)
    recoder.check_words(columns)
    answers = np.empty((len(frame), len(names)), order="F")
    items = []
    for place, column in enumerate(columns):
        item, answers[:, place] = recoder.recode(column, table.labels.get(column.name, ""))
        items.append(item)
    found.codes = list(recoder.codes)
    notes += _coding_notes(columns, found.scales) + recoder.notes()
    responses = Responses(
        items=tuple(items),
        ids=ids,
        answers=answers,
        id_column=person or "id",
        covariates={
            name: persons.covariate(frame[name], found.columns[name], table, reading, notes)
            for name in found.having("covariate")
        },
        totals=tuple(found.columns[n].values for n in found.roles if found.reasons[n] == SCORE),
        seconds=completion_seconds(
            {name: found.columns[name].values for name in found.roles if name not in names}
        ),
        dimensions_given=reading.dimensions is not None,
    )
    if reverse := select(require(reading.reverse, list(found.roles), "column"), names):
        responses = responses.mirrored(reverse)
        notes.append(f"Reversed: {counted(len(reverse), 'item')} ({listed(reverse, 10)}).")
    responses = _varying(responses, notes)
    notes += _cautions(responses, found)
    return responses.model_copy(
        update={"notes": tuple(notes), "answers": np.ascontiguousarray(responses.answers)}
    )


class _Recoder:
    """Turns columns into items, and counts what it changes."""

    def __init__(self, found: Findings, reading: Reading, ids: tuple[str, ...]) -> None:
        self.found, self.reading, self.ids = found, reading, ids
        self.codes: Counter[str] = Counter()
        """The words and numbers that were taken for no answer."""
        self.blanked: dict[str, Counter[str]] = defaultdict(Counter)

    def _locate(self, cells: NDArray[np.bool_]) -> str:
        row, rows = int(cells.argmax()), self.found.frame.index
        return f"for person {quoted(self.ids[row])}" if self.found.long else f"in row {rows[row]:,}"

    def check_words(self, columns: list[Column]) -> None:
        """Refuse items with text that is not understood, and an order that would do nothing."""
        for column in (column for column in columns if column.unread):
            wording, word = column.wording, next(iter(column.unread))
            if wording and not wording.order:
                cause = f"The order of the answers to {quoted(column.name)} is not known: "
                cause += f"{listed(map(quoted, wording.words), 8)}. Give it from the lowest to the"
                way = "highest, and mark any that is no answer as missing."
                raise InputError(f"{cause} {way}", "order", "missing")
            cells = (self.found.frame[column.name] == word).to_numpy()
            cause = f"{quoted(column.name)} holds {quoted(word)}"
            cause += f" {self._locate(cells)}" * bool(cells.any())
            none = {f"{quoted(word)} is no answer": {"missing": (*self.reading.missing, word)}}
            if wording:
                cause += f", which has no place in the order {listed(wording.order, 12)}."
                way = "Add it to the order, or mark it as missing."
                # An order that the user is still giving is more likely short than right.
                answers = {} if wording.order in self.reading.order else none
                raise InputError(f"{cause} {way}", "order", "missing", answers=answers)
            if word.replace(",", "").isdigit():
                raise InputError(f"{cause}. Say whether its comma is a decimal mark.", "decimal")
            way = "is neither a number nor a known answer. Correct the file, or mark it as missing."
            raise InputError(f"{cause}, which {way}", "missing", answers=none)
        used = {c.wording.order for c in self.found.columns.values() if c.wording}
        for order in set(self.reading.order) - used:
            raise InputError(f"No column has the answers {listed(map(quoted, order))}.", "order")

    def recode(self, column: Column, label: str) -> tuple[Item, NDArray[np.float64]]:
        (values, counts), scale = column.tally, self.found.scales[column.name]
        categories = self._categories(column, scale)
        # Arithmetic in a spreadsheet leaves values such as 1.0000000000000002.
        slack = 1e-9 * (scale.high - scale.low)
        off = (values < scale.low - slack) | (values > scale.high + slack)
        coded = off & is_code(values) & ~np.isin(values, column.valid)
        between = np.zeros(len(values), bool)
        if categories:
            between = ~np.isin(values.round(9), categories) & ~(off & (values % 1 == 0))
        outside = off & ~coded & ~between
        if outside.any() and not self.reading.blank_outside:
            cells = np.isin(column.values, values[outside])
            raise InputError(
                f"{quoted(column.name)} has {counted(cells.sum(), 'answer')} outside the bounds "
                f"{scale.low:g} to {scale.high:g}, first {as_text(column.values[cells][0])} "
                f"{self._locate(cells)}. Change the bounds, mark the value as missing, or correct "
                "the file.",
                *("bounds", "missing"),
            )
        self.codes += column.unanswered
        self.codes.update(dict(zip(map(as_text, values[coded]), counts[coded], strict=True)))
        odd = "with a value that is no category, such as an imputed one"
        for what, which in ((odd, between), ("outside the bounds", outside)):
            if which.any():
                self.blanked[what][column.name] = counts[which].sum()
        answers = np.clip(column.values.round(9) if categories else column.values, *scale.bounds)
        if (dropped := off | between).any():
            answers[np.isin(column.values, values[dropped])] = np.nan
        labels = tuple(column.labels.get(code, "") for code in categories)
        item = Item(
            name=column.name,
            low=scale.low,
            high=scale.high,
            label=label,
            categories=categories,
            category_labels=labels if any(labels) else (),
            dimension=self.found.dimensions.get(column.name, ""),
        )
        return item, answers

    def notes(self) -> list[str]:
        counts = {f"with {quoted(code)}": count for code, count in self.codes.most_common()}
        counts |= {f"{what}, in {listed(by, 3)}": by.total() for what, by in self.blanked.items()}
        return [f"Missing: {counted(count, 'cell')} {what}." for what, count in counts.items()]

    def _categories(self, column: Column, scale: Scale) -> tuple[float, ...]:
        if self.found.kind == "slider" or (self.found.kind == "mixed" and not scale.discrete):
            return ()
        values, counts = column.tally
        inside, span = scale.holds(values), scale.high - scale.low
        for step in (1, 0.5, 0.25, 25, 20, 10, 5):
            on_grid = inside & ((values - scale.low).round(9) % step == 0)
            fits = span % step == 0 and span / step < MAX_CATEGORIES
            if fits and counts[on_grid].sum() >= 0.8 * counts[inside].sum():
                return tuple((scale.low + step * np.arange(span / step + 1)).tolist())
        raise InputError(
            f"{quoted(column.name)} has {counted(len(values), 'different answer')} between "
            f"{scale.low:g} and {scale.high:g}, which do not form a Likert scale of at most "
            f"{MAX_CATEGORIES} even steps. Analyse it as a slider, or leave it out.",
            "exclude",
        )


def _coding_notes(columns: list[Column], scales: dict[str, Scale]) -> list[str]:
    codings = Counter(tuple(sorted(column.labels.items())) for column in columns if column.wording)
    notes = [
        f"Coded, in {counted(count, 'item')}: {', '.join(f'{c:g} = {w}' for c, w in labels)}."
        for labels, count in codings.items()
    ]
    groups = defaultdict(list)
    for name, scale in scales.items():
        groups[scale.bounds].append(name)
    if len(groups) > 1:
        parts = [f"{low:g} to {high:g} for {listed(n, 3)}" for (low, high), n in groups.items()]
        notes.append(f"The items are on different scales: {'; '.join(parts)}.")
    return notes + [
        cautions.GUESSED_BOUNDS.format(low, high)
        for low, high in {s.bounds: None for s in scales.values() if s.source == "guess"}
    ]


def _varying(responses: Responses, notes: list[str]) -> Responses:
    """Without the items that cannot tell persons apart once their codes are gone."""
    counts = dict(zip(responses.names, np.isfinite(responses.answers).sum(axis=0), strict=True))
    constant = responses.constant
    if len(counts) - len(constant) < 2:
        way = "Choose more items, or add more persons."
        raise InputError(f"At least two items with differing answers are needed. {way}", "items")
    # A few equal answers show no constancy, and a Likert model can use them through its priors.
    few = range(1, min(5, max(counts.values())))
    kept = {item.name for item in responses.items if item.categories and counts[item.name] in few}
    if unfit := [name for name in constant if name not in kept]:
        notes.append(f"Not items (everyone gave the same answer, or none): {listed(unfit, 10)}.")
    return responses.without(unfit) if unfit else responses


def _cautions(responses: Responses, found: Findings) -> list[str]:
    notes = []
    if silent := len(responses.ids) - len(responses.answering):
        notes.append(f"Without any answer: {counted(silent, 'person')}, whose scores stay empty.")
    if not found.long and len(responses.items) > 3 * len(responses.ids):
        notes.append(cautions.TURNED_TABLE)
    for categories in dict.fromkeys(item.categories for item in responses.items if item.categories):
        alike = [item.categories == categories for item in responses.items]
        answers = pd.unique(responses.answers[:, alike].ravel())
        if unchosen := [f"{code:g}" for code in categories if code not in answers]:
            notes.append(
                f"Nobody chose {listed(unchosen)} on the scale from {categories[0]:g} to "
                f"{categories[-1]:g}. If an end of it is a code for no answer, mark it as missing."
            )
    given = [id for id in responses.ids if id]
    if repeats := len(given) - len(set(given)):
        notes.append(cautions.REPEATED_IDS.format(counted(repeats, "row")))
    if sums_to_constant([found.columns[name] for name in responses.names]):
        notes.append(cautions.SAME_TOTAL)
    return notes
