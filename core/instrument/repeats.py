"""Ids that come again in a table that is checked: a retest, duplicates, or different persons."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from core.errors import InputError
from core.instrument.change import MOST_OCCASIONS, Repeats
from core.instrument.instrument import Instrument
from core.instrument.occasions import compare, occasions_of, rows_by_occasion
from core.instrument.request import CheckRequest
from core.numerics.arrays import Floats
from core.tables import long
from core.tables.interpret import interpret
from core.tables.persons import texts_of
from core.tables.reading import Reading, matching, require, select
from core.tables.responses import Responses
from core.tables.table import Table

_BETWEEN = "\N{INFORMATION SEPARATOR ONE}"


def prepare(table: Table, reading: Reading, request: CheckRequest) -> Responses:
    """The responses, with the columns of the occasion and the groups among their covariates."""
    named = require([request.occasion], list(table.frame), "column")[:1] if request.occasion else []
    if named and (form := long.long_form(table.frame, reading)):
        # A long file gets a row for each person and occasion by way of ids that name both.
        each = zip(texts_of(table.frame[form.id]), texts_of(table.frame[named[0]]), strict=True)
        both = pd.Categorical(
            [f"{person}{_BETWEEN}{own}" if person else None for person, own in each]
        )
        table = replace(table, frame=table.frame.assign(**{form.id: both}))
        reading = reading.replace(layout="long", id=form.id, item_column=form.item)
    elif named:
        reading = reading.replace(exclude=[*reading.exclude, *named])
    found = interpret(table, reading)
    if not named and _again(found).any():
        named = [n for n in table.frame if long.is_occasion(n) and n not in found.names]
    wanted = [*named, *_to_compare(table, found, request)]
    if {*wanted} - {*found.covariates}:
        found = interpret(table, reading.replace(covariates=[*found.covariates, *wanted]))
    if not named and not _again(found).any():
        return found
    return found.replace(
        ids=[person.partition(_BETWEEN)[0] for person in found.ids],
        # The check says itself what became of the repeats.
        notes=[note for note in found.notes if not note.startswith("An id comes again")],
    )


def _to_compare(table: Table, found: Responses, request: CheckRequest) -> list[str]:
    """The columns that `dif` asks for and the reader did not propose, such as age."""
    unknown = [own for own in request.dif or () if not matching(own, list(found.covariates))]
    return select(unknown, [name for name in table.frame if name not in found.names])


def _again(responses: Responses) -> Floats:
    ids = pd.Series(responses.ids)
    return (ids.duplicated() & (ids != "")).to_numpy()


def _tells_apart(responses: Responses, column: str) -> bool:
    pairs = pd.DataFrame({"id": responses.ids, "level": responses.covariates[column]})
    pairs = pairs[pairs["id"] != ""]
    whole = pairs["level"].notna().all() and pairs["level"].nunique() <= MOST_OCCASIONS
    return bool(whole and not pairs.duplicated().any())


def _contradicting(responses: Responses) -> str:
    """A covariate that differs within most repeated ids, as it would between persons."""
    again = _again(responses)
    for name, levels in responses.covariates.items():
        own = pd.Series(levels)
        first = own.groupby(np.array(responses.ids)).transform("first")
        if not long.is_occasion(name) and ((own != first) & own.notna())[again].mean() > 0.3:
            return name
    return ""


@dataclass(frozen=True)
class Rows:
    """Which rows of a table count as persons."""

    repeats: Repeats | None = None
    later: Floats | None = None
    """Whether a row repeats a person, and so does not count."""
    occasions: tuple[str | None, ...] = ()
    """Of each row, in a retest."""

    @classmethod
    def of(cls, responses: Responses, request: CheckRequest) -> Self:
        if not (count := int(_again(responses).sum())):
            if request.occasion:
                raise InputError("No id comes again, so there is no retest.", "id", "occasion")
            return cls()
        names = list(responses.covariates)
        found = [n for n in names if long.is_occasion(n) and _tells_apart(responses, n)]
        given = require([request.occasion], names, "covariate") if request.occasion else []
        column = [*given, *found, ""][0]
        taken = request.same_ids or ("retest" if column else "first")
        repeats = Repeats(
            rows=count, taken=taken, column=column, differing=_contradicting(responses)
        )
        if taken == "persons":
            return cls(repeats)
        ids = pd.Series(responses.ids)
        in_turn = ids.groupby(ids).cumcount() * (ids != "") + 1
        levels = responses.covariates.get(column) or tuple(in_turn.astype(str))
        order = occasions_of(levels) if column else []
        # A person's earliest row counts, unless it has no answer.
        ranks = (
            pd.Series(levels).map({own: rank for rank, own in enumerate(order)}).fillna(len(order))
        )
        rows = np.lexsort([ranks, np.isnan(responses.answers).all(axis=1)])
        later = (ids[rows].duplicated() & (ids[rows] != "")).sort_index().to_numpy()
        return cls(repeats, later, levels if taken == "retest" else ())

    def counted(self, responses: Responses) -> Responses:
        """Without the answers of the later rows, and without the occasion as a covariate."""
        if self.repeats is None or self.later is None:
            return responses
        covariates = {
            name: tuple(None if out else own for own, out in zip(levels, self.later, strict=True))
            for name, levels in responses.covariates.items()
            if name != self.repeats.column
        }
        answers = np.where(self.later[:, None], np.nan, responses.answers)
        return responses.model_copy(update={"answers": answers, "covariates": covariates})

    def retested(self, responses: Responses, instrument: Instrument | None) -> Repeats | None:
        if not (self.repeats and self.occasions and instrument):
            return self.repeats
        timed = responses.model_copy(update={"covariates": {"": self.occasions}})
        changes = compare(instrument, timed, instrument.scores(timed), rows_by_occasion(timed, ""))
        return self.repeats.replace(changes=changes)
