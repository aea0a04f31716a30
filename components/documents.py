"""The document of each kind of analysis, with the chapter that all kinds share."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from components.document import REFERENCES, Block, Bullets, Code, Document, Section, Text
from components.sharing import as_shared
from components.terminal.commands import command_line
from core.runs.outcome import Outcome
from core.tables.cautions import cautions_among

_MODULES = {
    "check": "components.check.document",
    "slider": "components.slider.document",
    "instrument": "components.score.instrument_document",
    "score": "components.score.document",
    "simulation": "components.lab.document",
    "likert": "components.likert.document",
    "conjoint": "components.design.conjoint_document",
    "link_study": "components.design.link_study_document",
}


def document_of(outcome: Outcome, file_name: str, *, shared: bool = False) -> Document:
    """A shared view leaves out what is said of the file: its name and how it was read."""
    document: Document = import_module(_MODULES[outcome.request.kind.key]).document(outcome.result)
    if shared:
        document = as_shared(document)

    def account() -> Iterator[Block]:
        yield from map(Text, document.methods.splitlines())
        if outcome.notes and not shared:
            yield Bullets("How the table was read", outcome.notes)

    def software() -> Iterator[Block]:
        versions = ", ".join(f"{name} {number}" for name, number in outcome.versions.items())
        seed = dict(outcome.request.analysis)["seed"]
        yield Bullets("Seed and versions", [f"Seed {seed}.", f"{versions}."])
        if not shared:
            yield Code("The same from a terminal", command_line(outcome.request, file_name))

    def method() -> Iterator[Block]:
        yield from account()
        if document.citations:
            yield Bullets("References", document.citations)
        yield from software()

    paper = [
        Section("method", "Methods", lambda: [*account(), *software()]),
        *document.paper,
        Section(REFERENCES, "References", lambda: map(Text, document.citations)),
    ]
    sections = [*document.sections, Section("method", "Method", method)]
    warnings = [*cautions_among(outcome.notes), *document.warnings]
    return replace(
        document, sections=sections, warnings=warnings, paper=paper if document.paper else ()
    )
