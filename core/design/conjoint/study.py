"""A dual-response table, checked and coded: what a fit starts from."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.design.conjoint.attributes import Term, code_attributes
from core.design.conjoint.columns import is_text
from core.design.conjoint.ratings import read_ratings
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.rows import lay_out
from core.design.conjoint.selection import select_attributes
from core.design.likelihood import UNRATED, Tasks, chosen_attributes
from core.errors import InputError
from core.records import Array, Record
from core.tables.phrases import counted, quoted
from core.tables.reading import as_text

if TYPE_CHECKING:
    from core.tables.table import Table

_TASKS_PER_PARAMETER = 2


class Study(Record):
    """Tasks in order of their number of alternatives, with the rows of each task together."""

    terms: tuple[Term, ...]
    attributes: Array
    """(terms, rows)."""
    sizes: Array
    """Each task's number of alternatives."""
    chosen: Array
    """The position of each task's choice among its alternatives."""
    ratings: Array
    """Each task's rating as its position in `used_codes`, or `UNRATED`."""
    codes: tuple[float, ...]
    """Every code of the rating scale. There are none if only choices were asked for."""
    used_codes: tuple[float, ...]
    respondents: Array | None = None
    """Each task's respondent, counted from 0."""
    respondent_ids: tuple[str, ...] = ()
    price: str | None = None
    labels: dict[float, str] = {}
    """The wording of the ratings."""
    notes: tuple[str, ...] = ()

    def tasks(self) -> Tasks:
        blocks, chosen, row, task = [], [], 0, 0
        for size, count in zip(*np.unique(self.sizes, return_counts=True), strict=True):
            rows = self.attributes[:, row : row + size * count]
            blocks.append(rows.reshape(-1, count, size).transpose(0, 2, 1).copy())
            chosen.append(chosen_attributes(blocks[-1], self.chosen[task : task + count]))
            row, task = row + size * count, task + count
        return Tasks(tuple(blocks), np.hstack(chosen), self.ratings)


def prepare(table: "Table", request: ConjointRequest) -> Study:
    """Check a table of tasks and their alternatives, and code it."""
    rows = lay_out(table.frame, request)
    picked = rows.choices()
    rated = read_ratings(rows, table, request)
    used = np.unique(rated.values[np.isfinite(rated.values)])

    sizes = np.bincount(rows.task)
    if sizes.max() < 2:
        raise InputError(
            f"Every task in column {quoted(rows.roles.task)} has one row, so nothing was chosen "
            "between. The table needs a row for each alternative, chosen or not, or columns for "
            "each, such as price_1 and price_2."
        )
    task_order = np.argsort(sizes, kind="stable")
    row_order = np.lexsort((rows.task, sizes[rows.task]))
    sizes, ratings = sizes[task_order], rated.values[task_order]
    starts = np.cumsum(sizes) - sizes
    selection = select_attributes(rows, request, table.decimal)
    terms, attributes = code_attributes(selection.frame.take(row_order), selection.categorical)

    parameters = len(terms) + len(used[1:])
    if len(sizes) < _TASKS_PER_PARAMETER * parameters:
        raise InputError(
            f"The table has {counted(len(sizes), 'task')}, too few for {parameters} part-worths "
            f"and cuts. A fit needs at least {_TASKS_PER_PARAMETER * parameters}, and a useful "
            "one needs hundreds."
        )
    notes = [*table.notes, *rows.notes, *selection.notes, *rated.notes]
    respondents, ids = None, ()
    if name := rows.roles.respondent:
        who = rows.frame[name].take(row_order[starts])
        # A respondent's place picks their draws, so it must not follow the order of the rows.
        respondents, ids = pd.factorize(who.astype(str) if is_text(who) else who, sort=True)
        notes.append(f"Column {quoted(name)} identifies the respondents.")
    if rated.codes and (unrated := int(np.isnan(ratings).sum())):
        notes.append(f"Only the choice is used in {counted(unrated, 'task')} without a rating.")
    return Study(
        terms=terms,
        attributes=attributes,
        sizes=sizes,
        chosen=np.flatnonzero(picked[row_order]) - starts,
        ratings=np.where(np.isnan(ratings), UNRATED, np.searchsorted(used, ratings)),
        codes=rated.codes,
        used_codes=tuple(used.tolist()),
        respondents=respondents,
        respondent_ids=tuple(map(as_text, ids)),
        price=selection.price,
        labels=rated.labels,
        notes=tuple(notes),
    )
