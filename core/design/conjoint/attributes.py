"""From a table's attribute columns to the terms of the utility."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from core.design.links import Floats
from core.errors import InputError
from core.records import Record
from core.tables.phrases import listed, quoted
from core.tables.reading import as_text

MOST_TERMS = 100
MOST_CELLS = 30_000_000
"""Rows × part-worths."""
_LARGEST_VALUE = 1e12


class Term(Record):
    """What one part-worth multiplies: a numeric column, or one level of a categorical one."""

    name: str
    column: str
    level: str | None = None
    baseline: str | None = None


class Attribute(Record):
    """What a product can be given: one of the levels, or a number within those that were shown."""

    name: str
    levels: tuple[str, ...] = ()
    """The baseline comes first. A numeric attribute has none."""
    values: tuple[float, ...] = ()
    """A numeric attribute's own values in rising order or, if they are many, some quantiles."""


def attributes_of(terms: Sequence[Term], matrix: Floats) -> tuple[Attribute, ...]:
    found: dict[str, Attribute] = {}
    for term, values in zip(terms, matrix, strict=True):
        if term.level is None:
            # The ends are trimmed, so that one prohibitive price does not set the range.
            usual = np.unique(np.quantile(values, np.linspace(0.002, 0.998, 41), method="nearest"))
            shown = usual if len(usual) > 1 else np.unique(values)
            found[term.column] = Attribute(name=term.column, values=tuple(shown.tolist()))
        else:
            earlier = found[term.column].levels if term.column in found else (term.baseline or "",)
            found[term.column] = Attribute(name=term.column, levels=(*earlier, term.level))
    return tuple(found.values())


def code_attributes(
    frame: pd.DataFrame, categorical: Collection[str]
) -> tuple[tuple[Term, ...], Floats]:
    """The terms and their values as (terms, rows). Each first level, sorted, is the baseline."""
    levels = {name: _levels(frame[name]) for name in frame.columns if name in categorical}
    _check_size(frame, levels)
    terms: list[Term] = []
    values = []
    for name in frame.columns:
        column = frame[name]
        if column.nunique() < 2:
            raise InputError(
                f"Attribute {quoted(name)} is constant, so it has no part-worth. Leave it out "
                "of the attributes.",
                "attributes",
            )
        if name in levels:
            baseline, *others = levels[name]
            for level in others:
                taken = {*frame.columns, *(term.name for term in terms)}
                terms.append(_level_term(name, as_text(level), as_text(baseline), taken))
                values.append((column == level).to_numpy())
        else:
            if not 1 / _LARGEST_VALUE < column.abs().max() < _LARGEST_VALUE:
                raise InputError(
                    f"Attribute {quoted(name)} reaches {column.abs().max():g}. Give it in units "
                    "that bring it nearer to 1."
                )
            terms.append(Term(name=name, column=name))
            values.append(column.to_numpy())
    matrix = np.array(values, dtype=float)
    _check_independent(terms, matrix)
    return tuple(terms), matrix


def _levels(column: pd.Series) -> list[float | str]:
    return sorted(column.unique().tolist())


def _level_term(column: str, level: str, baseline: str, taken: Collection[str]) -> Term:
    short = f"{column}{level}"
    plain = level.isdigit() and not column[-1].isdigit() and short not in taken
    name = short if plain else f"{column}={level}"
    return Term(name=name, column=column, level=level, baseline=baseline)


def _check_size(frame: pd.DataFrame, levels: dict[str, list[float | str]]) -> None:
    counts = {name: len(levels[name]) - 1 if name in levels else 1 for name in frame.columns}
    total, largest = sum(counts.values()), max(counts, key=counts.__getitem__)
    if total > MOST_TERMS:
        cause = f", {counts[largest]:,} of them for {quoted(largest)}" * (counts[largest] > 1)
        raise InputError(
            f"The attributes need {total:,} part-worths{cause}, and the limit is {MOST_TERMS}. "
            "Leave some out, or check that a column of numbers holds no text."
        )
    if total * len(frame) > MOST_CELLS:
        raise InputError(
            f"{len(frame):,} rows with {total} part-worths are past the limit of {MOST_CELLS:,} "
            "rows × part-worths. Fit fewer attributes or a sample of the respondents."
        )


def _check_independent(terms: Sequence[Term], matrix: Floats) -> None:
    """Refuse a term that earlier ones and a constant, which the cuts absorb, reproduce."""
    for term, values in zip(terms, matrix, strict=True):
        if values.std() < 1e-5 * abs(values.mean()):
            raise InputError(
                f"Attribute {quoted(term.column)} is all but constant beside its size. Subtract "
                "its mean from it, or leave it out."
            )
    correlation = np.atleast_2d(np.corrcoef(matrix))
    for position in range(1, len(terms)):
        with_earlier = correlation[:position, position]
        weights = np.linalg.solve(correlation[:position, :position], with_earlier)
        if 1 - weights @ with_earlier < 1e-8:
            column = terms[position].column
            others = {terms[index].column for index in np.flatnonzero(abs(weights) > 1e-3).tolist()}
            raise InputError(
                f"Attribute {quoted(column)} is collinear with "
                f"{listed(map(quoted, sorted(others - {column} or others)))}, so their "
                "part-worths cannot be told apart. Leave one of them out."
            )
