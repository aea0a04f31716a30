"""Text files: CSV, TSV and their dialects."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import chardet
import pyarrow as pa
import pyarrow.csv

from core.errors import InputError
from core.tables import limits
from core.tables.grid import Grid, grid_of, grid_of_columns
from core.tables.phrases import quoted

_USUAL_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-32 cp1252 latin-1"
"""A table of numbers has too few words to tell other code pages from these."""

FORMATS = "Use CSV, TSV, Excel, OpenDocument, SPSS, Stata, SAS, R or Parquet."
_SEPARATORS = "\t;|,"
_SAMPLE_BYTES = 120_000


def read_delimited(content: bytes, encoding: str | None) -> tuple[Grid, list[str]]:
    """The cells, and notes."""
    used = (
        encoding
        or chardet.detect(
            content, max_bytes=len(content), include_encodings=_USUAL_ENCODINGS.split()
        )["encoding"]
    )
    if not used:
        raise InputError(f"This file is not a table that can be read. {FORMATS}")
    try:
        content = content.decode(used).encode()
    except (LookupError, UnicodeError):
        raise InputError(
            f"The file is not text in the encoding {quoted(used)}.", "encoding"
        ) from None
    if b"\0" in content:
        cause = "The text holds NUL characters, so the file is damaged or in another encoding"
        raise InputError(f"{cause}, such as UTF-16.", "encoding")
    note = f"The text is not Unicode. If letters look wrong, choose another encoding than {used}."
    notes = [] if encoding or used.lower().startswith(("utf", "ascii")) else [note]
    separator = _separator(content[:_SAMPLE_BYTES].decode(errors="ignore"))
    # Counting is far quicker than parsing, so a file past a limit is refused at once.
    content = content.rstrip(b"\r\n")
    height = max(content.count(b"\n"), content.count(b"\r")) + 1
    limits.check(height, limits.MAX_ROWS, "rows")
    limits.check(content.count(separator.encode()), limits.MAX_CELLS, "cells")
    if (table := _rectangle(content, separator, height)) is not None:
        return grid_of_columns(table, separator), notes
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return grid_of(reader, separator), notes
    except csv.Error:
        raise InputError(
            f"A quotation mark on or before line {reader.line_num:,} is not closed where its cell "
            "ends, or a cell is far too long. Correct that line, or save the file again."
        ) from None


def _rectangle(content: bytes, separator: str, height: int) -> pa.Table | None:
    """Arrow is several times as quick as `csv`, but can take only equal rows of one line each."""
    width = (
        re.split(rb"[\r\n]", content[:_SAMPLE_BYTES], maxsplit=1)[0].count(separator.encode()) + 1
    )
    if separator == " " or f'{separator} "'.encode() in content or width > limits.MAX_COLUMNS:
        return None
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    limits.check_shape(*table.shape)
    return table if table.num_rows == height else None


def _separator(sample: str) -> str:
    """The character that cuts the first rows into equal numbers of cells."""

    def regularity(separator: str) -> int:
        rows = csv.reader(
            io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True
        )
        widths = Counter(len(row) for row in islice(filter(None, rows), 200))
        split = [count for width, count in widths.items() if width > 1]
        return sum(split) + max(split, default=0) - widths[1]

    best = max(_SEPARATORS, key=regularity)
    return best if regularity(best) > 0 or regularity(" ") <= 0 else " "
