"""The files of one analysis, by name. Pages offer them singly, and `--out` writes them all."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from components.document import Document, at_view, in_report_order, tables
from components.documents import document_of
from components.reports import html, spreadsheet
from core.instrument.file import InstrumentFile
from core.instrument.keeping import instrument_of
from core.runs.analyses import Analysis, NotFoundError
from core.runs.outcome import Outcome

REPORT, WORD, WORKBOOK, REQUEST = "report.html", "report.docx", "tables.xlsx", "request.json"
INSTRUMENT = "instrument.json"


def file_stem(name: str) -> str:
    """A name that is safe in any file system."""
    stem = re.sub(r"\.[a-z]{3,7}$", "", name)
    return re.sub(r"[^\w]+", "-", stem).strip("-")[:60] or "analysis"


@dataclass(frozen=True)
class Export:
    outcome: Outcome
    name: str
    file_name: str
    shared: bool = False
    view: Mapping[str, str] = field(default_factory=dict)
    """What the page's address says of the result's widgets."""

    @classmethod
    def of(cls, analysis: Analysis, outcome: Outcome) -> Self:
        return cls(outcome, analysis.name, analysis.file_name, analysis.access == "shared")

    @cached_property
    def document(self) -> Document:
        return at_view(document_of(self.outcome, self.file_name, shared=self.shared), self.view)

    @cached_property
    def instrument(self) -> InstrumentFile | None:
        return instrument_of(self.outcome.result)

    @property
    def downloads(self) -> dict[str, str]:
        """Label -> name of the files that hold the whole result."""
        paper = {"Word report": WORD, "HTML report": REPORT}
        reports = paper if self.document.paper else {"Report": REPORT}
        files = {**reports, "Workbook": WORKBOOK}
        if self.instrument:
            files["Instrument"] = INSTRUMENT
        return files if self.shared else {**files, "Request": REQUEST}

    def file(self, name: str) -> bytes:
        personal = not self.shared
        if name == REPORT:
            return html.report(
                self.name, self.outcome.request.kind.label, in_report_order(self.document)
            )
        if name == WORD and self.document.paper:
            # Matplotlib takes half a second to load.
            from components.reports import word

            return word.report(self.name, self.outcome.request.kind.label, self.document)
        if name == WORKBOOK:
            sheets = tables(in_report_order(self.document), personal=personal)
            return spreadsheet.workbook(self.name, self.document, sheets)
        if name == INSTRUMENT and self.instrument:
            return self.instrument.to_json()
        if name == REQUEST and personal:
            return self.outcome.request.model_dump_json(indent=2, exclude={"trail"}).encode()
        for table in tables(self.document, personal=personal, everything=True):
            if name == f"{table.key}.csv":
                return spreadsheet.csv_bytes(table.frame)
        raise NotFoundError("This analysis has no such file.")

    def files(self) -> Iterator[tuple[str, bytes]]:
        for name in self.downloads.values():
            yield name, self.file(name)
        for table in tables(self.document, personal=True, everything=True):
            yield f"{table.key}.csv", spreadsheet.csv_bytes(table.frame)
