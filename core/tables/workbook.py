"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from typing import IO

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.errors import InputError
from core.tables import limits
from core.tables.grid import Grid, grid_of
from core.tables.phrases import listed, quoted
from core.tables.reading import as_text

_FILLED_COLUMN = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})\d+"[^>/]*>')
_FILLED_ROW = re.compile(rb'(?s:.*)<(?:\w+:)?c r="[A-Z]{1,3}(\d+)"[^>/]*>')


def read_workbook(content: bytes, wanted: str | None) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of one sheet, its name, and all the names. By default the largest sheet is read."""
    if content.startswith(b"PK"):
        _check_archive(content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in sheets)
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    candidates = candidate_sheets(names, wanted) if wanted else visible or names
    sheet = max(
        (book.get_sheet_by_name(name, load_merged_cells=False) for name in candidates),
        key=lambda sheet: sheet.height * sheet.width,
    )
    limits.check_shape(sheet.height, sheet.width)
    rows = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
    texts = ([as_text(getattr(cell, "value", cell)) for cell in row] for row in rows)
    return grid_of(texts), sheet.name, names


def candidate_sheets(names: tuple[str, ...], wanted: str | None) -> tuple[str, ...]:
    if wanted and wanted not in names:
        raise InputError(f"No sheet is named {quoted(wanted)}. There are {listed(names)}.", "sheet")
    return (wanted,) if wanted else names


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.namelist()
        if {"xdata.json", "analyses.json"} & set(members):
            raise InputError(
                "This is a jamovi or JASP file. Export its data as CSV: in jamovi with Export in "
                "the main menu, in JASP with Export Data."
            )
        if not any(name.startswith("xl/") or name == "mimetype" for name in members):
            raise InputError(
                "This is a zip archive or a document, not a workbook. "
                "Unpack it, or save the table as CSV or Excel."
            )
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        for name in members:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_extent(sheet)


def _check_extent(sheet: IO[bytes]) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away would fill the memory."""
    rows = columns = 0
    tail = b""
    while block := sheet.read(1 << 20):
        text, tail = tail + block, block[-200:]
        for letters in set(_FILLED_COLUMN.findall(text)):
            number = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            columns = max(columns, number)
        if last := _FILLED_ROW.match(text):
            rows = max(rows, int(last[1]))
        limits.check_shape(rows, columns)
