"""A table laid out with a row for each task and alternative, and the choices that it holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.design.conjoint.columns import Roles, find_roles, is_text, require_roles
from core.design.conjoint.request import ConjointRequest
from core.design.likelihood import Integers
from core.errors import InputError
from core.tables.phrases import counted, listed, quoted, shortened
from core.tables.reading import as_text

_FLAGS = dict.fromkeys(("1", "true", "yes", "y", "x"), True) | dict.fromkeys(
    ("0", "false", "no", "n"), False
)
_CONCEPT = r"(?:(?:alternative|alt|concept|option|product|profile|card)[\W_]*)"
_SPLITS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?P<stem>.+?)[\W_]*{_CONCEPT}?(?P<label>\d+)",
        rf"(?P<stem>.+?)[\W_]+{_CONCEPT}?(?P<label>[^\W_]+)",
        rf"{_CONCEPT}?(?P<label>[^\W_]+)[\W_]+(?P<stem>.+)",
    )
)
"""The names price2, price_B and alt2_price. Of those that fit equally well, the first is taken."""


@dataclass(frozen=True)
class Rows:
    frame: pd.DataFrame
    roles: Roles
    notes: tuple[str, ...] = ()

    @cached_property
    def task(self) -> Integers:
        """Each row's task, counted from 0."""
        # Tasks may be numbered afresh for each respondent.
        keys = [name for name in (self.roles.respondent, self.roles.task) if name]
        for name in keys:
            if (empty := self.frame[name].isna().to_numpy()).any():
                raise InputError(
                    f"Column {quoted(name)} is empty in row {self.frame.index[empty][0]:,}. "
                    "Fill it in on every row."
                )
        return self.frame.groupby(keys, observed=True).ngroup().to_numpy()

    @cached_property
    def position(self) -> Integers:
        """Each row's place in its task, counted from 1."""
        return self.frame.groupby(self.task).cumcount().to_numpy() + 1

    @property
    def free(self) -> list[str]:
        """The columns without a role."""
        return [name for name in self.frame.columns if name not in self.roles]

    def task_of(self, row: int) -> str:
        """Such as "Task 3 of respondent 12"."""
        task, respondent = (
            name and shortened(as_text(self.frame[name].iloc[row]))
            for name in (self.roles.task, self.roles.respondent)
        )
        return f"Task {task} of respondent {respondent}" if respondent else f"Task {task}"

    def refuse(self, rows: NDArray[np.bool_], fault: str, advice: str, *fields: str) -> None:
        """If any of the rows is marked, name the first of their tasks and count the rest."""
        if rows.any():
            others = len(np.unique(self.task[rows])) - 1
            more = f" (and {counted(others, 'more task')})" if others else ""
            raise InputError(f"{self.task_of(int(rows.argmax()))}{more} {fault}. {advice}", *fields)

    def of_tasks(self, name: str) -> pd.Series | None:
        """The column's value in each task, or None if it differs within one. Gaps do not count."""
        by_task = self.frame[name].groupby(self.task)
        return by_task.first() if by_task.nunique().max() <= 1 else None

    def choices(self) -> NDArray[np.bool_]:
        """Whether each row was chosen."""
        frame, roles = self.frame, self.roles
        hint = "" if roles.respondent else " If respondents share task numbers, name their column."
        if roles.alternative:
            pairs = pd.DataFrame({"task": self.task, "option": frame[roles.alternative].to_numpy()})
            self.refuse(
                (pairs.duplicated() & pairs["option"].notna()).to_numpy(),
                f"lists an alternative twice in column {quoted(roles.alternative)}",
                f"Each needs one row.{hint}",
            )
        codes, cells = pd.factorize(frame[roles.chosen])
        words = [*map(as_text, cells)]
        is_flag = np.array([*(word.casefold() in _FLAGS for word in words), True])[codes]
        advice = (
            f"Column {quoted(roles.chosen)} needs 1 on one row of each task and 0 on the others, "
            "or else the number of the chosen alternative."
        )
        if len(np.unique(self.task[~is_flag])) > 0.1 * self.task.max():
            picked = self._named(frame[roles.chosen])
        else:
            odd = words[codes[is_flag.argmin()]] if words else ""
            self.refuse(~is_flag, f"marks its choice with {quoted(odd)}", advice)
            picked = np.array([*(_FLAGS[word.casefold()] for word in words), False])[codes]
        choices = np.bincount(self.task, picked)[self.task]
        self.refuse(choices == 0, "has no chosen alternative", advice)
        self.refuse(choices > 1, "has more than one chosen alternative", advice + hint)
        return picked

    def _named(self, chosen: pd.Series) -> NDArray[np.bool_]:
        """Choices given as the alternative's name or, where that fits more tasks, as its place."""
        named = _labels(chosen)
        first = named.groupby(self.task).transform("first")
        self.refuse(
            (named.notna() & (named != first)).to_numpy(),
            f"names more than one choice in column {quoted(self.roles.chosen)}",
            "A task has one. If respondents share task numbers, name their column.",
        )
        ways = [self.frame[self.roles.alternative]] if self.roles.alternative else []
        matches = ((_labels(way) == first).to_numpy() for way in (*ways, pd.Series(self.position)))
        return max(matches, key=np.count_nonzero)


def _labels(cells: pd.Series) -> pd.Series:
    """Alternatives' names in one spelling: "Concept 2", "02" and 2.0 are all "2"."""
    codes, distinct = pd.factorize(cells)
    plain = (re.sub(rf"^{_CONCEPT}?0*(?=\w)", "", as_text(cell).casefold()) for cell in distinct)
    return pd.Series(np.array([*plain, None], dtype=object)[codes])


def lay_out(frame: pd.DataFrame, request: ConjointRequest) -> Rows:
    """The table as it is or, if it has a row for each task, with one for each alternative."""
    if frame.empty:
        raise InputError("The table has no rows. It needs one for each task and alternative.")
    roles = find_roles(frame, request)
    grid = _grid([name for name in frame.columns if name not in roles])
    if grid and _has_a_row_per_task(frame, roles):
        return _stacked(frame, roles, grid, request)
    return Rows(frame, require_roles(roles, frame))


def _has_a_row_per_task(frame: pd.DataFrame, roles: Roles) -> bool:
    if roles.task:
        return not frame.duplicated([name for name in (roles.respondent, roles.task) if name]).any()
    if not roles.chosen:
        return True
    cells = frame[roles.chosen].dropna().unique()
    return any(as_text(cell).casefold() not in _FLAGS for cell in cells)


def _grid(names: Sequence[str]) -> dict[str, dict[str, str]]:
    """The columns that repeat for each alternative, by attribute and then by alternative."""
    grids = []
    for split in _SPLITS:
        stems: dict[str, dict[str, str]] = defaultdict(dict)
        for match in filter(None, map(split.fullmatch, names)):
            stems[match["stem"]][match["label"]] = match[0]
        sets = Counter(frozenset(own) for own in stems.values() if len(own) > 1)
        usual = max(sets, key=lambda labels: sets[labels] * len(labels), default=None)
        grids.append({stem: own for stem, own in stems.items() if own.keys() == usual})

    def merit(grid: dict[str, dict[str, str]]) -> tuple[int, int]:
        # A_price and B_price also read as the attributes A and B of an alternative "price".
        labels = [label for own in grid.values() for label in own]
        return len(labels), -len("".join(labels))

    return max(grids, key=merit)


def _stacked(
    frame: pd.DataFrame, roles: Roles, grid: dict[str, dict[str, str]], request: ConjointRequest
) -> Rows:
    labels = sorted(next(iter(grid.values())), key=lambda one: int(one) if one.isdigit() else 0)
    repeated = {name for own in grid.values() for name in own.values()}
    rows = np.arange(len(frame)).repeat(len(labels))
    long = frame[[name for name in frame.columns if name not in repeated]].take(rows)

    def add(name: str, values: object) -> str:
        while name in long:
            name += "′"
        long[name] = values
        return name

    shown = np.zeros(len(rows), dtype=bool)
    for stem, own in grid.items():
        columns = frame[[own[label] for label in labels]]
        cells = pd.Series(columns.to_numpy().ravel())
        shown |= cells.notna().to_numpy()
        if any(is_text(column) for _, column in columns.items()):
            cells = cells.map(as_text, na_action="ignore").astype("category")
        add(stem, cells.array)
    task = roles.task or add("task", frame.index[rows].to_numpy(float))
    alternative = add("alternative", pd.Categorical(np.tile(labels, len(frame))))
    chosen = roles.chosen or find_roles(long, request).chosen
    found = roles._replace(task=task, alternative=alternative, chosen=chosen)
    note = f"Each row is a task, with the alternatives {listed(labels)} side by side."
    return Rows(long[shown], require_roles(found, frame), (note,))
