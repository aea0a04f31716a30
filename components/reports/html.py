"""A document as one HTML file that needs no network and prints well."""

import base64
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from components.document import Document, Plot, Table, tables, unfolded
from components.figure import CONFIG, themed
from components.numerals import bare

_HERE = Path(__file__).parent
_ASSETS = _HERE.parents[1] / "assets"
_FONT = _ASSETS / "fonts" / "inter-latin-wght-normal.woff2"
_SHORT_LABEL = 16


def cell_text(value: Any, digits: int) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:z.{digits}f}" if isinstance(value, float) else str(value)


def cells(table: Table) -> list[list[str]]:
    rows = table.frame.itertuples(index=False, name=None)
    return [[cell_text(value, table.digits) for value in row] for row in rows]


def paper_cells(table: Table) -> list[list[str]]:
    """As APA style has them: true minus signs, no zero before a bounded number, no p of 0."""

    def styled(text: str, name: str) -> str:
        if pd.api.types.is_numeric_dtype(kinds[name]):
            text = text.replace("-", "−")
        if name.partition(",")[0] == "p" and text and not float(text):
            text = f"<\xa0{text[:-1]}1"
        return bare(text) if name in table.bounded else text

    kinds = dict(table.frame.dtypes)
    return [list(map(styled, row, table.frame.columns)) for row in cells(table)]


def _column_style(values: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(values):
        return "number"
    # Without a least width, a table of many numbers leaves a label a word per line.
    return "long" if any(len(str(value)) > _SHORT_LABEL for value in values) else ""


def _figure_json(plot: Plot) -> str:
    # Inside a script element only "<" can end the data early.
    return to_json_plotly(themed(plot.draw())).replace("<", "\\u003c")


def summary(document: Document) -> str:
    """The verdict and the headline tables, as a fragment for a notebook."""
    lines = [f"{own.topic}: {own.text}" for own in document.findings] + [*document.warnings]
    parts = [f"<p><b>{escape(document.verdict)}</b></p>", *(f"<p>{escape(t)}</p>" for t in lines)]
    for table in tables(document, personal=False):
        if table.headline:
            cells = table.frame.astype(object).map(partial(cell_text, digits=table.digits))
            parts += [f"<h4>{escape(table.title)}</h4>", cells.to_html(index=False, max_rows=60)]
    return "\n".join(parts)


def report(name: str, kind: str, document: Document) -> bytes:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)
    environment.filters |= {
        "cells": paper_cells if document.paper else cells,
        "column_styles": lambda frame: [_column_style(values) for _, values in frame.items()],
        "figure_json": _figure_json,
    }
    text = environment.get_template("report.html.jinja").render(
        name=name,
        kind=kind,
        document=document,
        sections=document.paper or document.sections,
        unfolded=unfolded,
        config=CONFIG,
        plotly=get_plotlyjs(),
        font=base64.b64encode(_FONT.read_bytes()).decode(),
    )
    return text.encode()
