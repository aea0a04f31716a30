"""From the bytes of a file to a tidy table. The content decides the format, not the file's name."""

import re
import zipfile
import zlib
from dataclasses import replace

import pyarrow as pa
import pyreadstat
from python_calamine import CalamineError

from core.errors import InputError
from core.tables import limits
from core.tables.body import table_of
from core.tables.delimited import FORMATS, read_delimited
from core.tables.phrases import counted, listed, quoted
from core.tables.reading import Reading, as_text
from core.tables.table import Table
from core.tables.typed import read_parquet, read_spss, read_stata
from core.tables.workbook import read_workbook

_DAMAGED = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, UnicodeDecodeError),
    *(pa.ArrowException, pyreadstat.ReadstatError, pyreadstat.PyreadstatError),
)


def read_table(content: bytes, name: str, reading: Reading) -> Table:
    limits.check_size(len(content))
    if not content:
        raise InputError("The file is empty. Export the answers again.")
    try:
        table = _parsed(content, name, reading)
    except _DAMAGED as error:
        raise InputError(
            f"The file is damaged, cut short or locked by a password ({error}). Save it again."
        ) from None
    return _without_empty_columns(_without_previews(table))


def _parsed(content: bytes, name: str, reading: Reading) -> Table:
    if content.startswith((b"$FL2", b"$FL3")):
        return read_spss(content, name)
    if re.match(rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01", content):
        return read_stata(content, name)
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return read_parquet(content, name)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        grid, sheet, sheets = read_workbook(content, reading.sheet)
        table = table_of(grid, name, reading)
        notes = [f"Read the sheet {quoted(sheet)}, one of {listed(sheets)} (--sheet)."]
        notes = notes if len(sheets) > 1 else []
        return replace(table, sheet=sheet, sheets=sheets, notes=(*notes, *table.notes))
    if re.match(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|%PDF", content):
        raise InputError(f"This is a picture or a PDF, not a table. {FORMATS}")
    if re.match(rb'(?i)\s*(\[?\s*\{\s*"|<(!doctype|html|\?xml|table))', content[:1000]):
        raise InputError(f"This is a web page, XML or JSON, not a table. {FORMATS}")
    grid, notes = read_delimited(content, reading.encoding)
    table = table_of(grid, name, reading)
    return replace(table, notes=(*notes, *table.notes))


def _without_previews(table: Table) -> Table:
    """Qualtrics exports the author's own trial runs among the responses."""
    frame = table.frame
    marks = {"DistributionChannel": {"preview", "test"}}
    if {"StartDate", "ResponseId", "ResponseID"} & set(frame):
        marks["Status"] = {
            "1",
            "2",
            "17",
            "Survey Preview",
            "Survey Test",
            "Offline Survey Preview",
        }
    if not {"DistributionChannel", "Finished"} & set(frame):
        return table
    trial = frame.index.isin([])
    for column in marks.keys() & set(frame):
        trial |= frame[column].map(as_text).isin(marks[column]).to_numpy()
    if trial.all():
        note = "Every response is a preview or a test, so all were kept."
        return replace(table, survey_export=True, notes=(*table.notes, note))
    notes = [f"Left out: {counted(trial.sum(), 'preview response')}."] if trial.any() else []
    return replace(table, frame=frame[~trial], survey_export=True, notes=(*table.notes, *notes))


def _without_empty_columns(table: Table) -> Table:
    empty = [name for name, count in table.frame.count().items() if not count]
    if not empty:
        return table
    if len(empty) == table.frame.shape[1]:
        raise InputError("The file has column names but no data under them.")
    note = f"Left out: {counted(len(empty), 'empty column')} ({listed(empty, 4)})."
    return replace(table, frame=table.frame.drop(columns=empty), notes=(*table.notes, note))
