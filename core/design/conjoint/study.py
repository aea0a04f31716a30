"""A dual-response table, checked and coded: what a fit starts from."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.design.conjoint.attributes import Term, code_attributes
from core.design.conjoint.columns import Roles, find_roles, is_text, looks_categorical
from core.design.conjoint.ratings import rating_values, scale_codes
from core.design.conjoint.request import ConjointRequest
from core.design.likelihood import UNRATED, Integers, Tasks, chosen_attributes
from core.design.links import Floats
from core.errors import InputError
from core.records import Array, Record
from core.tables.phrases import counted, listed, quoted, shortened
from core.tables.reading import as_text, require

if TYPE_CHECKING:
    from core.tables.table import Table

_FLAGS = dict.fromkeys(("1", "true", "yes", "y", "x"), True) | dict.fromkeys(
    ("0", "false", "no", "n"), False
)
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
    """Every code of the rating scale."""
    used_codes: tuple[float, ...]
    respondents: Array | None = None
    """Each task's respondent, counted from 0."""
    notes: tuple[str, ...] = ()

    def tasks(self) -> Tasks:
        blocks, chosen, row, task = [], [], 0, 0
        for size, count in zip(*np.unique(self.sizes, return_counts=True), strict=True):
            rows = self.attributes[:, row : row + size * count]
            blocks.append(rows.reshape(-1, count, size).transpose(0, 2, 1).copy())
            chosen.append(chosen_attributes(blocks[-1], self.chosen[task : task + count]))
            row, task = row + size * count, task + count
        return Tasks(tuple(blocks), np.hstack(chosen), self.ratings)


@dataclass(frozen=True)
class _Rows:
    """The table, with each row's task counted from 0."""

    frame: pd.DataFrame
    roles: Roles

    @cached_property
    def task(self) -> Integers:
        # Tasks may be numbered afresh for each respondent.
        keys = [name for name in (self.roles.respondent, self.roles.task) if name]
        for name in keys:
            if (empty := self.frame[name].isna().to_numpy()).any():
                raise InputError(
                    f"Column {quoted(name)} is empty in row {self.frame.index[empty][0]:,}. "
                    "Fill it in on every row."
                )
        return self.frame.groupby(keys, observed=True).ngroup().to_numpy()

    def task_of(self, row: int) -> str:
        """Such as "Task 3 of respondent 12"."""
        task, respondent = (
            name and shortened(as_text(self.frame[name].iloc[row]))
            for name in (self.roles.task, self.roles.respondent)
        )
        return f"Task {task} of respondent {respondent}" if respondent else f"Task {task}"

    def refuse(self, rows: NDArray[np.bool_], fault: str, advice: str) -> None:
        """If any of the rows is marked, name the first of their tasks and count the rest."""
        if rows.any():
            others = len(np.unique(self.task[rows])) - 1
            more = f" (and {counted(others, 'more task')})" if others else ""
            raise InputError(f"{self.task_of(int(rows.argmax()))}{more} {fault}. {advice}")

    def varies_within_tasks(self, name: str) -> bool:
        values = pd.factorize(self.frame[name])[0]
        one_of_each = np.empty(self.task.max() + 1, dtype=values.dtype)
        one_of_each[self.task] = values
        return bool((values != one_of_each[self.task]).any())


def prepare(table: "Table", request: ConjointRequest) -> Study:
    """Check a table with a row for each task and alternative, and code it."""
    if table.frame.empty:
        raise InputError("The table has no rows. It needs one for each task and alternative.")
    rows = _Rows(table.frame, find_roles(list(table.frame.columns), request))
    notes = [*table.notes]
    picked = _choices(rows)
    ratings = _ratings(rows, request)
    used = np.unique(ratings[np.isfinite(ratings)])
    codes = scale_codes(used, rows.roles.rating, request)

    sizes = np.bincount(rows.task)
    if sizes.max() < 2:
        raise InputError(
            f"Every task in column {quoted(rows.roles.task)} has one row, so nothing was chosen "
            "between. The table needs a row for each alternative, chosen or not."
        )
    task_order = np.argsort(sizes, kind="stable")
    row_order = np.lexsort((rows.task, sizes[rows.task]))
    sizes, ratings = sizes[task_order], ratings[task_order]
    starts = np.cumsum(sizes) - sizes
    columns, categorical = _attribute_columns(rows, request, notes)
    terms, attributes = code_attributes(rows.frame[columns].take(row_order), categorical)

    parameters = len(terms) + len(used) - 1
    if len(sizes) < _TASKS_PER_PARAMETER * parameters:
        raise InputError(
            f"The table has {counted(len(sizes), 'task')}, too few for {parameters} part-worths "
            f"and cuts. A fit needs at least {_TASKS_PER_PARAMETER * parameters}, and a useful "
            "one needs hundreds."
        )
    respondents = None
    if name := rows.roles.respondent:
        respondents = pd.factorize(rows.frame[name].take(row_order[starts]))[0]
        notes.append(f"Column {quoted(name)} identifies the respondents.")
    if unrated := int(np.isnan(ratings).sum()):
        notes.append(f"Only the choice is used in {counted(unrated, 'task')} without a rating.")
    return Study(
        terms=terms,
        attributes=attributes,
        sizes=sizes,
        chosen=np.flatnonzero(picked[row_order]) - starts,
        ratings=np.where(np.isnan(ratings), UNRATED, np.searchsorted(used, ratings)),
        codes=codes,
        used_codes=tuple(used.tolist()),
        respondents=respondents,
        notes=tuple(notes),
    )


def _choices(rows: _Rows) -> NDArray[np.bool_]:
    """Whether each row was chosen."""
    frame, roles = rows.frame, rows.roles
    hint = "" if roles.respondent else " If respondents share task numbers, name their column."
    if roles.alternative:
        pairs = pd.DataFrame({"task": rows.task, "option": frame[roles.alternative].to_numpy()})
        rows.refuse(
            (pairs.duplicated() & pairs["option"].notna()).to_numpy(),
            f"lists an alternative twice in column {quoted(roles.alternative)}",
            f"Each needs one row.{hint}",
        )
    codes, cells = pd.factorize(frame[roles.chosen])
    flags = [*(_FLAGS.get(as_text(cell).casefold()) for cell in cells), False]
    advice = f"Column {quoted(roles.chosen)} needs 1 on one row of each task and 0 on the others."
    if None in flags:
        first = flags.index(None)
        rows.refuse(
            codes == first, f"marks its choice with {quoted(as_text(cells[first]))}", advice
        )
    picked = np.array(flags, dtype=bool)[codes]
    choices = np.bincount(rows.task, picked)[rows.task]
    rows.refuse(choices == 0, "has no chosen alternative", advice)
    rows.refuse(choices > 1, "has more than one chosen alternative", advice + hint)
    return picked


def _ratings(rows: _Rows, request: ConjointRequest) -> Floats:
    """Each task's rating, which may stand on all of its rows or only on some."""
    values = rating_values(rows.frame[rows.roles.rating], request, rows.task_of)
    ratings = pd.Series(values).groupby(rows.task).first().to_numpy()
    rows.refuse(
        np.isfinite(values) & (values != ratings[rows.task]),
        f"has a rating that changes between its rows in column {quoted(rows.roles.rating)}",
        "A task has one rating: that of the alternative that was chosen.",
    )
    return ratings


def default_attributes(frame: pd.DataFrame, roles: Roles) -> list[str]:
    """The columns without a role, less row numbers and facts about a whole task, such as an age."""
    rows = _Rows(frame, roles)

    def is_attribute(name: str) -> bool:
        column = frame[name]
        if not is_text(column) and np.all(np.diff(column) == 1):
            return False
        # A constant column stays, so that it is refused by name and not passed over.
        return rows.varies_within_tasks(name) or column.nunique() == 1

    return [name for name in frame.columns if name not in roles and is_attribute(name)]


def _attribute_columns(
    rows: _Rows, request: ConjointRequest, notes: list[str]
) -> tuple[list[str], list[str]]:
    """The attributes, and those of them that are categorical."""
    frame = rows.frame
    free = [name for name in frame.columns if name not in rows.roles]
    named = require(request.categorical or (), free, "attribute column")
    if request.attributes is None:
        wanted = {*default_attributes(frame, rows.roles), *named}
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
            "Left out, for numbering the rows or never differing within a task: "
            f"{listed(map(quoted, aside))}. Name them among the attributes to include them."
        )
    for name in columns:
        rows.refuse(
            frame[name].isna().to_numpy(),
            f"has an empty cell in attribute {quoted(name)}",
            "Fill it in, or leave the attribute out.",
        )
        if is_text(frame[name]) and name not in named:
            _check_not_numbers(rows, name)
    test = looks_categorical if request.categorical is None else is_text
    categorical = [name for name in columns if name in named or test(frame[name])]
    if categorical:
        notes.append(f"Categorical, against the first level: {listed(map(quoted, categorical))}.")
    if numeric := [name for name in columns if name not in categorical]:
        notes.append(f"Numeric, with a part-worth per unit: {listed(map(quoted, numeric))}.")
    return columns, categorical


def _check_not_numbers(rows: _Rows, name: str) -> None:
    """One slip in a column of prices must not turn every price into a level."""
    codes, cells = pd.factorize(rows.frame[name])
    words = pd.to_numeric(pd.Series(cells.tolist()), errors="coerce").isna().to_numpy()
    if words[codes].mean() < 0.05:
        rows.refuse(
            words[codes],
            f"has the text {quoted(str(cells[words.argmax()]))} in attribute {quoted(name)}",
            "The rest of that column is numbers. Correct the cell, or mark the column categorical.",
        )
