import io
import zipfile

import pytest
import xlsxwriter

from core.errors import InputError
from core.tables import limits
from tests.tables import (
    SLIDERS,
    TEXT,
    read,
    rows_of,
    workbook,
)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_BYTES", "larger than"),
        ("MAX_ROWS", "rows"),
        ("MAX_COLUMNS", "columns"),
        ("MAX_CELLS", "cells"),
        ("MAX_PERSONS", "persons"),
        ("MAX_ITEMS", "items"),
    ],
)
@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet"])
def test_each_limit_is_named(monkeypatch, form, limit, cause):
    saved = {"csv": TEXT, "xlsx": workbook(A=rows_of(SLIDERS)), "parquet": SLIDERS.to_parquet()}
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match=cause):
        read(saved[form])


def test_a_workbook_is_bounded_by_what_it_unpacks_to(monkeypatch):
    file = io.BytesIO(workbook(A=rows_of(SLIDERS)))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2_000_000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks"):
        read(file.getvalue())


def test_a_far_cell_in_a_sheet_is_refused_before_it_is_loaded():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(40_000, 1_000, 1)
    with pytest.raises(InputError, match="cells"):
        read(file.getvalue())
