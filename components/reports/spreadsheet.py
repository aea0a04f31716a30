"""CSV files and workbooks in which users' text cannot become a formula."""

import io
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from components.document import Document, Table

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[\d.]+(e[+-]?\d+)?", re.IGNORECASE)
_MAX_SHEET_NAME = 31


def _inert(value: Any) -> Any:
    """A CSV has no types, so text that a spreadsheet would compute gets its mark for text."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte-order mark by which Excel knows it."""
    columns = {
        position: values if pd.api.types.is_numeric_dtype(values) else values.map(_inert)
        for position, (_, values) in enumerate(frame.items())
    }
    header = [_inert(str(name)) for name in frame.columns]
    text = pd.DataFrame(columns).to_csv(index=False, header=header, lineterminator="\n")
    return text.encode("utf-8-sig")


def workbook(name: str, document: Document, tables: Iterable[Table]) -> bytes:
    """A sheet with the verdict and the method, then a sheet per table."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        summary = book.add_worksheet("Summary")
        summary.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
        facts = [f"{label}: {value}" for label, value in document.facts.items()]
        found = [f"{finding.topic}: {finding.text}" for finding in document.findings]
        lines = [document.verdict, *found, *document.warnings, *facts, document.methods]
        for row, text in enumerate([name, *lines, *document.citations]):
            summary.write_string(row, 0, text, None if row else bold)
        taken = {"summary", "history"}
        for number, table in enumerate(tables, 1):
            title = table.key[:_MAX_SHEET_NAME]
            title = f"{number}-{title}"[:_MAX_SHEET_NAME] if title in taken else title
            taken.add(title)
            _fill(book.add_worksheet(title), table.frame, bold)
    return file.getvalue()


def _fill(sheet: Any, frame: pd.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 1)
    for column, (name, values) in enumerate(frame.items()):
        sheet.set_column(column, column, min(max(len(str(name)) + 2, 12), 40))
        sheet.write_string(0, column, str(name), bold)
        for row, (value, present) in enumerate(zip(values, values.notna(), strict=True), 1):
            if isinstance(value, str):
                sheet.write_string(row, column, value)
            elif present:
                sheet.write(row, column, value)
