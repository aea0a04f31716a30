"""Scalewright from Python. docs/python.md shows it in use.

A table is a path, a DataFrame, or what `read` gave. Keywords are the fields of the reading and of
the analysis's request, named like the command line's options. Bad input raises `InputError`.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from components.document import tables
from components.reports import html, text
from components.reports.exports import REPORT, WORD, WORKBOOK, Export
from components.terminal.command import read_file
from components.terminal.commands import summary_of
from components.terminal.running import Entry, write_files
from core.errors import InputError
from core.instrument.file import InstrumentFile
from core.instrument.importing import read_instrument
from core.instrument.scoring.matching import of_two_tables
from core.instrument.scoring.request import ScoreRequest
from core.records import Record
from core.runs.kinds import KINDS
from core.runs.outcome import Outcome, run
from core.runs.requests import Request
from core.tables.interpret import interpret
from core.tables.phrases import counted, listed
from core.tables.read import read_table
from core.tables.reading import Reading
from core.tables.responses import Responses
from core.tables.table import Table
from core.work import Work

__all__ = [
    "Data",
    "InputError",
    "Instrument",
    "Result",
    "check",
    "conjoint",
    "likert",
    "load",
    "read",
    "slider",
]

Place = str | os.PathLike[str]


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from None


def _path(place: object) -> Path:
    if not isinstance(place, str | os.PathLike) or "\0" in str(place):
        raise InputError(f"A {type(place).__name__} is neither a path nor a DataFrame.")
    return Path(place)


@dataclass(frozen=True, repr=False)
class Data:
    """A table, with the choices of how it is read."""

    content: bytes
    name: str
    reading: Reading = field(default_factory=Reading)
    path: Path | None = None

    def table(self) -> Table:
        return read_table(self.content, self.name, self.reading)

    @cached_property
    def responses(self) -> Responses:
        return interpret(self.table(), self.reading)

    @property
    def frame(self) -> pd.DataFrame:
        """The answers after every recode, by id."""
        own = self.responses
        return pd.DataFrame(own.answers, pd.Index(own.ids, name=own.id_column), own.names)

    def __repr__(self) -> str:
        own = self.responses
        size = f"{counted(len(own.answering), 'person')} × {len(own.items)} {own.kind} items"
        return "\n".join([f"{self.name}: {size} ({listed(own.names)})", *own.notes])


Source: TypeAlias = Place | pd.DataFrame | Data


def _data(source: Source, choices: Mapping[str, Any]) -> Data:
    if isinstance(source, pd.DataFrame):
        flat = source.set_axis(source.columns.to_flat_index(), axis="columns")
        content = flat.to_csv(index=any(source.index.names)).encode(errors="replace")
        types = dict.fromkeys(own for own in source.dtypes if getattr(own, "ordered", False))
        orders = [own.categories for own in types if own.categories.dtype.kind not in "iuf"]
        order = [[str(word) for word in words] for words in orders]
        reading = Reading(header_row=1, encoding="utf-8", decimal=".", order=order)
        source = Data(content, "table.csv", reading)
    elif not isinstance(source, Data):
        with _refusing():
            source = Data(read_file(path := _path(source)), path.name, path=path)
    return Data(source.content, source.name, source.reading.replace(**choices), source.path)


@dataclass(frozen=True, repr=False)
class Result:
    """What an analysis found."""

    outcome: Outcome
    _entry: Entry
    _work: Work

    @cached_property
    def _export(self) -> Export:
        name = self._entry.name
        return Export(self.outcome, name or self.outcome.request.kind.label, name)

    @property
    def verdict(self) -> str:
        return self._export.document.verdict

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names of their CSV files."""
        found = tables(self._export.document, personal=True, everything=True)
        return {table.key: table.frame for table in found}

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each of the table's."""
        for table in tables(self._export.document, personal=True):
            if table.personal and "scores" in table.key:
                return table.frame
        raise InputError(f"This result has no scores. Its tables are {listed(self.tables)}.")

    @property
    def summary(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return summary_of(self.outcome)

    @property
    def instrument(self) -> "Instrument":
        if self._export.instrument is None:
            raise InputError("This result holds no fit that can score new answers.")
        return Instrument(self._export.instrument)

    def report(self, path: Place) -> None:
        """Write the report (.html, or .docx for a check) or the workbook (.xlsx)."""
        offered = {REPORT, WORD, WORKBOOK} & {*self._export.downloads.values()}
        names = {Path(name).suffix: name for name in sorted(offered)}
        if (suffix := _path(path).suffix.lower()) not in names:
            raise InputError(f"The name of this report must end in one of {listed(names)}.")
        with _refusing():
            Path(path).write_bytes(self._export.file(names[suffix]))

    def write(self, folder: Place) -> None:
        """Write all that `--out` does."""
        with _refusing():
            _path(folder).mkdir(parents=True, exist_ok=True)
            write_files(Path(folder), self._entry, self.outcome, self._work)

    def __repr__(self) -> str:
        return text.summary(self._export.document, self.outcome.notes)

    def _repr_html_(self) -> str:
        return html.summary(self._export.document)


def _request(kind: str, options: Mapping[str, Any]) -> tuple[Record, dict[str, Any]]:
    """The analysis's request, and the options that are left for the reading."""
    own = KINDS[kind].request_type.model_fields.keys() - {"kind"}
    known = own | (Reading.model_fields.keys() if KINDS[kind].data else set())
    if unknown := options.keys() - known:
        raise InputError(f"There is no option {min(unknown)}. Use {listed(sorted(known), 60)}.")
    request = KINDS[kind].request_type.checked(**{k: v for k, v in options.items() if k in own})
    return request, {name: value for name, value in options.items() if name not in own}


def _finish(request: Request, data: Record | None, source: Data | None = None) -> Result:
    entry, work = (
        Entry(request, source.name, path=source.path) if source else Entry(request),
        Work(),
    )
    return Result(run(request, data, work), entry, work)


def _analyse(kind: str, source: Source, options: Mapping[str, Any]) -> Result:
    analysis, choices = _request(kind, options)
    data = _data(source, choices)
    request = Request(analysis=analysis, reading=data.reading)
    return _finish(request, request.prepare(data.content, data.name), data)


@dataclass(frozen=True, repr=False)
class Instrument:
    """Items with their parameters, which score new answers."""

    saved: InstrumentFile

    @property
    def items(self) -> list[str]:
        return [item.name for item in self.saved.items]

    def score(self, table: Source, later: Source | None = None, **options: Any) -> Result:
        """With `occasion="column"`, or a `later` table, it measures change too."""
        options["instrument"] = self.saved
        if later is None:
            return _analyse("score", table, options)
        analysis, choices = _request("score", {**options, "later": "later.csv"})
        assert isinstance(analysis, ScoreRequest)
        first, second = _data(table, choices), _data(later, choices)
        data = of_two_tables(first.table(), second.table(), first.reading, analysis)
        return _finish(Request(analysis=analysis, reading=first.reading), data, first)

    def describe(self, **options: Any) -> Result:
        """Its precision and its sum-score tables, or those of some `items`."""
        analysis = _request("instrument", {**options, "instrument": self.saved})[0]
        return _finish(Request(analysis=analysis), None)

    def shorten(self, length: int, **options: Any) -> Result:
        """The best items, overall or around a `cut`. The result's `instrument` is the form."""
        return self.describe(length=length, **options)

    def save(self, path: Place) -> None:
        with _refusing():
            _path(path).write_bytes(self.saved.to_json())

    def __repr__(self) -> str:
        return f"Instrument: {counted(len(self.items), 'item')} on {listed(self.saved.dimensions)}"


def read(table: Source, **choices: Any) -> Data:
    """See how a table is read. It is refused if anything is wrong or left open."""
    data = _data(table, choices)
    data.responses  # noqa: B018
    return data


def check(table: Source, **options: Any) -> Result:
    """Check a questionnaire: its dimensions, items, precision and fairness."""
    return _analyse("check", table, options)


def slider(table: Source, **options: Any) -> Result:
    """Fit and compare models of slider answers."""
    return _analyse("slider", table, options)


def likert(table: Source, **options: Any) -> Result:
    """Fit a Bayesian model of Likert answers, or with `workflow=True` choose one."""
    return _analyse("likert", table, options)


def conjoint(table: Source, **options: Any) -> Result:
    """Fit a dual-response study under both links."""
    return _analyse("conjoint", table, options)


def load(source: Place | pd.DataFrame) -> Instrument:
    """An instrument, from an instrument.json or a table of published parameters."""
    data = _data(source, {})
    return Instrument(read_instrument(data.content, data.name))
