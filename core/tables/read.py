"""From the bytes of a file to a tidy table. The content decides the format, not the file's name."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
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
from core.tables.typed import read_labelled, read_parquet, read_r
from core.tables.workbook import read_workbook

_DAMAGED = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError),
    *(UnicodeDecodeError, pa.ArrowException, pyreadstat.ReadstatError, pyreadstat.PyreadstatError),
)
_PACKED: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
_LABELLED: dict[bytes, Callable[..., Any]] = {
    rb"\$FL[23]": pyreadstat.read_sav,
    rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01": pyreadstat.read_dta,
    rb"\x00{12}\xc2\xea\x81\x60": pyreadstat.read_sas7bdat,
    rb"HEADER RECORD\*{7}LIB": pyreadstat.read_xport,
    rb"(?s).{456,476}SPSSPORT": pyreadstat.read_por,
}
_NOT_RESPONSES = {
    "preview response": "1|2|17|(Offline )?Survey (Preview|Test)",
    "spam response": "8|9|12|(Imported |Preview )?Spam",
    "synthetic response": "256|Synthetic.*",
}
"""By the status that Qualtrics gives them, as a number or in words."""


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
    if len(table.sheets) > 1:
        note = f"Read the sheet {quoted(table.sheet)}, one of {listed(table.sheets)}."
        table = replace(table, notes=(note, *table.notes))
    return _without_empty_columns(_without_trials(table))


def _parsed(content: bytes, name: str, reading: Reading) -> Table:
    # R compresses its files. They are unpacked here, where the limit can stop it.
    if packing := next((way for start, way in _PACKED.items() if re.match(start, content)), None):
        content = packing.open(io.BytesIO(content)).read(limits.MAX_UNPACKED_BYTES + 1)
        limits.check_unpacked(len(content))
    if read := next((way for start, way in _LABELLED.items() if re.match(start, content)), None):
        return read_labelled(read, content, name, reading.encoding)
    if re.match(rb"RD[AX][23]\n|X\n\0\0\0", content):
        return read_r(content, name, reading)
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return read_parquet(content, name)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        grid, sheet, sheets = read_workbook(content, reading.sheet)
        return replace(table_of(grid, name, reading), sheet=sheet, sheets=sheets)
    if re.match(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|%PDF", content):
        raise InputError(f"This is a picture or a PDF, not a table. {FORMATS}")
    if re.match(rb'(?i)\s*(\[?\s*\{\s*"|<(!doctype|html|\?xml|table))', content[:1000]):
        raise InputError(f"This is a web page, XML or JSON, not a table. {FORMATS}")
    grid, notes = read_delimited(content, reading.encoding)
    table = table_of(grid, name, reading)
    return replace(table, notes=(*notes, *table.notes))


def _without_trials(table: Table) -> Table:
    """Qualtrics exports the author's own trial runs, spam and invented answers among the rest."""
    frame, notes = table.frame, list(table.notes)
    if not {"DistributionChannel", "Finished"} & set(frame):
        return table
    marks = [("DistributionChannel", "preview response", "preview|test")]
    if {"StartDate", "ResponseId", "ResponseID"} & set(frame):
        marks += [("Status", what, status) for what, status in _NOT_RESPONSES.items()]
    kinds = pd.Series(None, frame.index, object)
    for column, what, mark in marks:
        if column in frame:
            kinds[frame[column].map(as_text).astype("str").str.fullmatch(mark)] = what
    if kinds.notna().all():
        notes.append(f"Every row is a {' or '.join(kinds.unique())}, so all were kept.")
    else:
        frame = frame[kinds.isna()]
        notes += [f"Left out: {counted(n, str(what))}." for what, n in kinds.value_counts().items()]
    return replace(table, frame=frame, survey_export=True, notes=tuple(notes))


def _without_empty_columns(table: Table) -> Table:
    empty = tuple(name for name, count in table.frame.count().items() if not count)
    if not empty:
        return table
    if len(empty) == table.frame.shape[1]:
        raise InputError("The file has column names but no data under them.")
    note = f"Left out: {counted(len(empty), 'empty column')} ({listed(empty, 4)})."
    frame = table.frame.drop(columns=list(empty))
    return replace(table, frame=frame, empty_columns=empty, notes=(*table.notes, note))
