"""The columns that describe persons: the id and the covariates."""

import numpy as np
import pandas as pd

from core.tables.columns import Column
from core.tables.names import hint, words_of
from core.tables.phrases import counted, listed, quoted
from core.tables.reading import Reading, as_text
from core.tables.table import Table
from core.tables.wording import is_no_answer, normal

MOST_LEVELS = 12
"""A column with more levels is not proposed as a covariate."""
_NOMINAL = {"gender", "sex", "district", "region", "race", "ethnicity", "country", "school"}


def propose_id(frame: pd.DataFrame) -> str:
    """A column that is named like an id, or else a first one whose values look like ids."""
    named = [name for name in frame if hint(name) == "id"]
    named = [name for name in named if frame[name].nunique() > min(10, len(frame) / 2)]
    if named:
        return max(named, key=lambda name: (words_of(name) == "id", frame[name].nunique()))
    name, cells = next(frame.items())
    if (
        len(frame) < 3
        or cells.nunique() < len(frame)
        or words_of(name).startswith(("time", "date"))
    ):
        return ""
    if cells.dtype == float:
        counting = cells.is_monotonic_increasing and cells.diff().median() == 1 and len(cells) > 4
        return name if (cells % 1 == 0).all() and (counting or cells.min() > 1000) else ""
    codes = cells.cat.categories.str.fullmatch(r"[\w@.\-]{1,60}").all()
    return name if codes or words_of(name).endswith("name") else ""


def texts_of(cells: pd.Series) -> tuple[str, ...]:
    codes, distinct = pd.factorize(cells)
    return tuple(np.array([*map(as_text, distinct.tolist()), ""], dtype=object)[codes])


def could_group(cells: pd.Series) -> bool:
    return 2 <= cells.nunique() <= min(MOST_LEVELS, max(2, cells.count() / 2))


def covariate(
    cells: pd.Series, column: Column, table: Table, reading: Reading, notes: list[str]
) -> tuple[str | None, ...]:
    """Each person's level, by its label where the file has one."""
    codes, distinct = pd.factorize(cells)
    written = [as_text(value) for value in distinct.tolist()]
    counts = dict(zip(written, np.bincount(codes[codes >= 0]), strict=True))
    declared = {word for word in written if normal(word) in map(normal, reading.missing)}
    # A code that is missing for the items, such as 0, may be one of a covariate's two levels.
    absent = declared if len(written) - len(declared) > 1 else set()
    absent |= {word for word in written if _is_absent(word, counts, column)}
    if cells.dtype == float:  # Codes whose label says that they are no answer.
        absent |= set(map(as_text, cells[np.isnan(column.values)].dropna().unique())) - declared
    absent -= {word for word in written if normal(word) in map(normal, reading.valid)}
    if absent:
        notes.append(
            f"Missing: the {column.name} of {counted(sum(counts[w] for w in absent), 'person')} "
            f"with {listed(map(quoted, sorted(absent)))}."
        )
    labelled = table.value_labels.get(column.name, {})
    labels = {as_text(code): label for code, label in labelled.items() if not is_no_answer(label)}
    levels = [None if word in absent else labels.get(word, word) for word in written]
    return tuple(np.array([*levels, None], dtype=object)[codes])


def _is_absent(word: str, counts: dict[str, int], column: Column) -> bool:
    if word == "0" and not column.labels:
        # Groups that are numbered from 1 often leave 0 to those who did not say.
        rare = counts[word] < 0.1 * sum(counts.values())
        return rare and {"1", "2"} <= counts.keys() and words_of(column.name) in _NOMINAL
    if word in ("-1", "-9"):
        return "-2" not in counts and len(counts) > 2 and max(column.tally[0], default=0) > 1
    return (
        is_no_answer(word)
        or word in ("-99", "-999", "-77", "999", "9999")
        or (word == "99" and len(counts) <= MOST_LEVELS)
    )
