"""Files whose columns have names and types of their own: SPSS, Stata, SAS, R and Parquet."""

import codecs
import io
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat

from core.errors import InputError
from core.tables import limits
from core.tables.cells import LARGEST, Words
from core.tables.header import distinct_names
from core.tables.phrases import counted
from core.tables.reading import Reading
from core.tables.table import Table
from core.tables.workbook import candidate_sheets


def read_parquet(content: bytes, name: str) -> Table:
    about = pq.read_metadata(pa.BufferReader(content))
    limits.check_shape(about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    # Text is read as a dictionary, so that a long word in every row is held once.
    schema = pq.read_schema(pa.BufferReader(content))
    paths = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=paths).read()
    nested = [field.name for field in table.schema if pa.types.is_nested(field.type)]
    frame = table.drop_columns(nested).to_pandas(ignore_metadata=True, integer_object_nulls=True)
    notes = [f"Left out: {counted(len(nested), 'column')} of lists or records."] if nested else []
    return replace(_with_factors(frame, name), notes=tuple(notes))


def read_r(content: bytes, name: str, reading: Reading) -> Table:
    """The tables of a workspace are its sheets."""
    import rdata

    def bounded(expand: Callable[[Any], Any], state: Any) -> Any:
        """R stores 1:n in a few bytes."""
        limits.check(int(state.value[0]), limits.MAX_CELLS, "cells")
        return expand(state)

    forms = rdata.parser.DEFAULT_ALTREP_MAP
    sequences = {key: partial(bounded, forms[key]) for key in forms if key.startswith(b"compact")}
    with warnings.catch_warnings(action="ignore"):  # About classes that it reads as plain vectors.
        try:
            found = rdata.read_rda(
                io.BytesIO(content),
                altrep_constructor_dict={**forms, **sequences},
                default_encoding=reading.encoding or "utf-8",
                force_default_encoding=bool(reading.encoding),
            )
        except InputError:
            raise
        except Exception as error:  # The library has no class for its failures.
            raise InputError("This R file cannot be read. Save the data frame as CSV.") from error
    objects = found if isinstance(found, dict) else {name: found}
    # A matrix with names comes as an xarray.
    frames = {
        str(key): one if isinstance(one, pd.DataFrame) else one.to_pandas()
        for key, one in objects.items()
        if getattr(one, "ndim", 0) == 2 and not isinstance(one, np.ndarray)
    }
    if not frames:
        raise InputError("This R file holds no data frame or matrix with names. Save one.")
    names = tuple(frames)
    sheet = max(candidate_sheets(names, reading.sheet), key=lambda key: frames[key].size)
    limits.check_shape(*frames[sheet].shape)
    table = _with_factors(frames[sheet].reset_index(drop=True), name)
    return replace(table, sheet=sheet, sheets=names)


def _with_factors(frame: pd.DataFrame, name: str) -> Table:
    """An ordered factor carries the order of its answers, which become codes with labels."""
    value_labels = {}
    for column, cells in frame.items():
        if isinstance(cells.dtype, pd.CategoricalDtype) and cells.cat.ordered:
            value_labels[column] = {i + 1.0: str(c) for i, c in enumerate(cells.cat.categories)}
            frame[column] = (cells.cat.codes + 1.0).where(cells.notna())
    return Table(name, _tidy(frame), value_labels=value_labels)


def read_labelled(
    read: Callable[..., Any], content: bytes, name: str, encoding: str | None
) -> Table:
    """By one of pyreadstat's functions. SPSS's portable format has its own table of letters."""
    options: dict[str, Any] = {"user_missing": True} if read is pyreadstat.read_sav else {}
    try:
        if encoding and read is not pyreadstat.read_por:
            options["encoding"] = codecs.lookup(encoding).name.replace("mac-roman", "macintosh")
        _, about = read(io.BytesIO(content), metadataonly=True, **options)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(about.number_columns, 1))
        frame, about = read(io.BytesIO(content), row_limit=most + 1, **options)
    except (pyreadstat.ReadstatError, LookupError, UnicodeError) as error:
        if "encoding" not in str(error) and "character set" not in str(error):
            raise
        cause = f"Some text in the file is not in {encoding or 'the encoding that it declares'}."
        raise InputError(f"{cause} Choose another encoding, such as cp1252.", "encoding") from None
    limits.check_shape(*frame.shape)
    value_labels = {
        column: {float(code): label for code, label in labels.items() if not isinstance(code, str)}
        for column, labels in about.variable_value_labels.items()
    }
    blanked = 0
    for column, spans in about.missing_ranges.items():
        for span in spans:
            low, high = span["lo"], span["hi"]
            if frame[column].dtype != float and not isinstance(low, str):
                continue  # A date, which no longer compares with its numeric code.
            declared = frame[column].between(low, high)
            blanked += int(declared.sum())
            frame[column] = frame[column].mask(declared)
            labels = value_labels.get(column, {})
            for code in [code for code in labels if low <= code <= high]:
                del labels[code]
    notes = [f"Missing: {counted(blanked, 'cell')} that the file declares so."] if blanked else []
    wording = {column: text for column, text in about.column_names_to_labels.items() if text}
    return Table(name, _tidy(frame), tuple(notes), wording, value_labels=value_labels)


def _tidy(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.empty:
        raise InputError("The file has no rows of data.")
    names = distinct_names([str(name) for name in frame.columns])
    columns = {name: _typed(name, frame.iloc[:, place]) for place, name in enumerate(names)}
    return pd.DataFrame(columns, index=frame.index + 1)


def _typed(name: str, cells: pd.Series) -> Any:
    if cells.dtype.kind in "fbiu":
        # By way of text, a single-precision 0.1 stays 0.1.
        values = (cells.astype("str") if cells.dtype == np.float32 else cells).to_numpy(float)
        if not (np.abs(values) >= LARGEST).any():
            return np.where(np.isnan(values), np.nan, values)  # R's NA would raise warnings.
    codes, distinct = pd.factorize(cells)
    places, words = pd.factorize(pd.Series([*distinct, ""], dtype=object).astype("str").str.strip())
    return Words(pd.Series(words), ".").column(name, places[codes])
