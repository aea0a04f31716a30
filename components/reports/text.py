"""A document's summary for a terminal."""

import textwrap
from functools import partial

import pandas as pd

from components.document import Document, tables
from components.reports.html import cell_text

_WIDTH = 100


def table_text(frame: pd.DataFrame, digits: int = 3) -> str:
    return frame.astype(object).map(partial(cell_text, digits=digits)).to_string(index=False)


def _lines(texts: list[str]) -> str:
    return "\n".join(textwrap.fill(text, _WIDTH, subsequent_indent="  ") for text in texts)


def summary(document: Document, notes: tuple[str, ...]) -> str:
    facts = "; ".join(f"{label}: {value}" for label, value in document.facts.items())
    parts = [textwrap.fill(text, _WIDTH) for text in (document.verdict, facts) if text]
    if found := [f"{finding.topic}: {finding.text}" for finding in document.findings]:
        parts.insert(1, _lines(found))
    for table in tables(document, personal=False):
        if table.headline:
            parts.append(f"{table.title}\n{table_text(table.frame, table.digits)}")
    remarks = [f"Warning: {text}" for text in document.warnings]
    remarks += [f"Note: {note}" for note in notes if note not in document.warnings]
    parts.append(_lines(remarks))
    return "\n\n".join(parts).rstrip()
