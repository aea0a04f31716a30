"""A document's paper as a Word file, with editable tables and numbered figures in APA style."""

import io
import re
from collections import Counter
from datetime import UTC, datetime
from typing import Any

import docx
import numpy as np
import pandas as pd
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from components.document import (
    REFERENCES,
    Block,
    Bullets,
    Code,
    Document,
    Notice,
    Plot,
    Table,
    Text,
    unfolded,
)
from components.reports.html import paper_cells
from components.reports.pictures import WIDTH_INCHES, picture

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PADDING, _LETTER, _LONGEST_WORD = 0.13, 0.062, 24
"""Of a cell: two widths in inches, and a number of letters."""
_KEPT_TOGETHER = 16
"""A table of up to this many rows is not split over pages."""

_STYLES = {
    "Normal": (11, 0, 6),
    "Title": (17, 0, 10),
    "Heading 1": (13, 14, 4),
    "Heading 2": (11, 8, 2),
    "Caption": (10, 10, 4),
    "Table Text": (9, 1, 1),
    "Note": (9, 3, 10),
    "Reference": (10, 0, 3),
}
"""Name -> the size of its type and the space before and after it, in points."""


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _rule(cell: Any, *sides: str) -> None:
    borders = _element("tcBorders")
    borders.extend(_element(side, val="single", sz="6", color="000000") for side in sides)
    cell._tc.get_or_add_tcPr().append(borders)


def _widths(rows: list[list[str]]) -> list[float]:
    """In inches. Each column has room for its longest word, and long texts share what is left."""
    columns = list(zip(*rows, strict=True))
    words = np.array([max(map(len, " ".join(own).split(" "))) for own in columns])
    least = _PADDING + _LETTER * words.clip(max=_LONGEST_WORD)
    wanted = 2 + (np.array([max(map(len, own[1:]), default=0) for own in columns]) - words).clip(0)
    widths = least + max(WIDTH_INCHES - least.sum(), 0) * wanted / wanted.sum()
    return (widths * WIDTH_INCHES / widths.sum()).tolist()


class _Writer:
    def __init__(self) -> None:
        self.file = docx.Document()
        self._numbers = Counter[str]()
        self._set_styles()
        page = self.file.sections[0]
        page.left_margin = page.right_margin = Inches((8.5 - WIDTH_INCHES) / 2)
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        footer._p.append(_element("fldSimple", instr="PAGE"))

    def _set_styles(self) -> None:
        styles = self.file.styles
        for name, (size, before, after) in _STYLES.items():
            if name not in styles:
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
            style = styles[name]
            # The template's theme fonts would overrule a named one.
            for inherited in style.element.xpath(".//w:rFonts | .//w:pBdr"):
                inherited.getparent().remove(inherited)
            style.font.name, style.font.size = "Times New Roman", Pt(size)
            style.font.color.rgb = RGBColor(0, 0, 0)
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
            spacing.line_spacing = 1.1 if name == "Normal" else 1
        styles["Title"].font.bold, styles["Caption"].font.bold = True, False
        styles["Caption"].paragraph_format.keep_with_next = True
        hanging = styles["Reference"].paragraph_format
        hanging.left_indent, hanging.first_line_indent = Inches(0.5), Inches(-0.5)

    def paragraph(self, text: str, style: str = "Normal") -> Any:
        return self.file.add_paragraph(_NOT_IN_XML.sub("", text), style)

    def _caption(self, noun: str, title: str) -> None:
        self._numbers[noun] += 1
        caption = self.paragraph("", "Caption")
        caption.add_run(f"{noun} {self._numbers[noun]}\n").bold = True
        caption.add_run(_NOT_IN_XML.sub("", title)).italic = True

    def _note(self, text: str) -> None:
        note = self.paragraph("", "Note")
        if text:
            note.add_run("Note. ").italic = True
            note.add_run(_NOT_IN_XML.sub("", text))

    def _plot(self, plot: Plot) -> None:
        self._caption("Figure", plot.title)
        shape = self.file.add_picture(io.BytesIO(picture(plot.draw())), Inches(WIDTH_INCHES))
        shape._inline.docPr.set("descr", _NOT_IN_XML.sub("", plot.title))
        self.file.paragraphs[-1].paragraph_format.keep_with_next = True
        self._note(plot.caption)

    def _table(self, table: Table) -> None:
        self._caption("Table", table.title)
        rows = [list(map(str, table.frame.columns)), *paper_cells(table)]
        numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.frame.dtypes]
        grid, style = self.file.add_table(0, 0), self.file.styles["Table Text"].style_id
        grid.autofit = False
        margins = _element("tblCellMar")
        margins.extend(_element(side, w="60", type="dxa") for side in ("left", "right"))
        grid._tbl.tblPr.find(qn("w:tblLook")).addprevious(margins)
        for width in _widths(rows):
            grid.add_column(Inches(width))
        for place, texts in enumerate(rows):
            row, last = grid.add_row(), place == len(rows) - 1
            marks = ["cantSplit", *["tblHeader"] * (place == 0)]
            row._tr.get_or_add_trPr().extend(map(_element, marks))
            for cell, text, number in zip(row.cells, texts, numeric, strict=True):
                paragraph = cell.paragraphs[0]
                # By its id: python-docx would search all styles for every cell.
                paragraph._p.style = style
                paragraph.add_run(_NOT_IN_XML.sub("", text))
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if number else None
                if place == 0 or last or len(rows) <= _KEPT_TOGETHER:
                    paragraph.paragraph_format.keep_with_next = True
                if place == 0 or last:
                    _rule(cell, *["top"] * (place == 0), "bottom")
        self._note(table.caption)

    def block(self, block: Block, prose: str) -> None:
        match block:
            case Text() | Notice():
                self.paragraph(block.text, prose)
            case Bullets():
                self.paragraph(block.title, "Heading 2")
                for entry in block.entries:
                    self.paragraph(entry, "List Bullet")
            case Code():
                self.paragraph(block.title, "Heading 2")
                self.paragraph(block.text, "Note").runs[0].font.name = "Courier New"
            case Plot() if not block.personal:
                self._plot(block)
            case Table() if not block.personal:
                self._table(block)


def report(name: str, kind: str, document: Document) -> bytes:
    writer = _Writer()
    about = writer.file.core_properties
    about.title, about.author, about.comments = _NOT_IN_XML.sub("", name), "", ""
    about.created = about.modified = datetime.now(UTC)
    writer.paragraph(f"{kind}: {name}", "Title")
    writer.paragraph(document.verdict)
    for finding in document.findings:
        line = writer.paragraph("", "List Bullet")
        line.add_run(f"{finding.topic}. ").bold = True
        line.add_run(_NOT_IN_XML.sub("", finding.text))
    for warning in document.warnings:
        writer.paragraph(warning)
    for section in document.paper:
        writer.paragraph(section.title, "Heading 1")
        for block in unfolded(section):
            writer.block(block, "Reference" if section.key == REFERENCES else "Normal")
    file = io.BytesIO()
    writer.file.save(file)
    return file.getvalue()
