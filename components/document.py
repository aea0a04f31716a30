"""A result as it is read: plain data that the page, the report and the terminal all render.

Every string here is plain text, never markup, so users' names need no escaping. Sections and plots
are built only when they are shown.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from components.figure import Figure

if TYPE_CHECKING:
    from components.widgets.widget import Values, Widget

Tone = Literal["info", "good", "warning"]

REFERENCES = "references"
"""The key of the chapter of a paper whose texts are its references."""


@dataclass(frozen=True)
class Text:
    text: str
    lead: bool = False
    """Set in larger type: the answer with which a section opens."""


@dataclass(frozen=True)
class Notice:
    text: str
    tone: Tone = "warning"


@dataclass(frozen=True)
class Bullets:
    title: str
    entries: Sequence[str]


@dataclass(frozen=True)
class Code:
    title: str
    text: str


@dataclass(frozen=True)
class Plot:
    title: str
    draw: Callable[[], Figure]
    caption: str = ""
    half: bool = False
    """Shares its row with a neighbour on a wide screen."""
    min_width: int = 0
    """In pixels. A narrower screen scrolls the plot sideways."""
    personal: bool = False
    """A dot per person. Left out of shared views and of reports."""
    shared: "Plot | None" = None
    """What shared views hold in its place, if its owner's report may show what they may not."""


@dataclass(frozen=True)
class Table:
    key: str
    """Unique in the document, in lower-case letters, digits and hyphens. It names the CSV file."""
    title: str
    frame: pd.DataFrame
    caption: str = ""
    digits: int = 3
    """Decimals shown. Downloads keep them all."""
    personal: bool = False
    """A row per person. Left out of shared views and of reports."""
    headline: bool = False
    """Printed in the terminal summary."""
    bounded: Collection[str] = ()
    """The columns that cannot pass 1, which a paper prints without the leading zero."""


@dataclass(frozen=True)
class Links:
    """Buttons to other pages: label -> path within the app. Pages only."""

    title: str
    targets: Mapping[str, str]


@dataclass(frozen=True)
class Download:
    """A file that the analysis kept with `Work.attach`. Pages only, and not in shared views."""

    label: str
    name: str
    caption: str = ""


@dataclass(frozen=True)
class Controls:
    """Dash components that change the request. Pages only, and not in shared views."""

    build: Callable[[], Any]


@dataclass(frozen=True)
class Revisions:
    """Buttons that run the analysis again: label -> the fields of the request that change.

    Each is a step that can be undone. Pages only, and not in shared views.
    """

    title: str
    changes: Mapping[str, Mapping[str, Any]]
    caption: str = ""
    details: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each label, the lines that stand above its button."""


@dataclass(frozen=True)
class Choice:
    """Alternatives behind a drop-down, which the address remembers. They do not nest."""

    key: str
    """The name in the address. Choices of different sections may share it, and then agree."""
    label: str
    options: Mapping[str, str]
    """Value -> label, the default first."""
    blocks: Callable[[str], Iterable["Block"]]
    report_all: bool = True
    """Whether reports and workbooks hold every option, or only the default."""
    digest: Callable[[], Iterable["Block"]] | None = None
    """What they hold instead, where neither would do."""


@dataclass(frozen=True)
class Live:
    """A widget over the result. It has its section's key, and the address holds its values."""

    widget: "Widget"
    blocks: Callable[["Values"], Iterable["Block"]]
    """What reports and workbooks hold in its place."""
    query: Mapping[str, str] = field(default_factory=dict)


Block = (
    Text
    | Notice
    | Bullets
    | Code
    | Plot
    | Table
    | Links
    | Download
    | Controls
    | Revisions
    | Choice
    | Live
)


@dataclass(frozen=True)
class Section:
    """A tab of the page and a chapter of the report."""

    key: str
    title: str
    blocks: Callable[[], Iterable[Block]]
    private: bool = False
    """Left out of shared views."""


@dataclass(frozen=True)
class Finding:
    """A line of the summary."""

    topic: str
    text: str
    tone: Tone
    section: str
    """The key of the section that holds its evidence."""


@dataclass(frozen=True)
class Document:
    verdict: str
    """One or two sentences that hold the answer and its uncertainty."""
    sections: Sequence[Section]
    methods: str
    """Paragraphs that could stand in a paper, a line each."""
    citations: Sequence[str] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    """A few headline figures, such as {"Persons": "308"}."""
    warnings: Sequence[str] = ()
    """Shown under the verdict, wherever it appears."""
    findings: Sequence[Finding] = ()
    """A summary that follows the verdict, wherever it appears."""
    figures: Mapping[str, str] = field(default_factory=dict)
    """What is compared before and after a step that is taken on the page."""
    actions: Callable[[], Iterable[Block]] = tuple
    """What the page offers between the summary and the sections."""
    paper: Sequence[Section] = ()
    """The chapters between the methods and the references of a report for a paper. Reports then
    hold that paper in place of the sections."""
    personal: bool = False
    """Whether all of it is about a few persons, one by one. A shared link then shows none of it."""
    leading: Sequence[str] = ()
    """The keys of the sections with which reports and workbooks start."""
    appendix: Callable[[], Iterable[Block]] = tuple
    """Tables that are too long for a report, and end the workbook."""


def in_report_order(document: Document) -> Document:
    by_key = {section.key: section for section in document.sections}
    first = [by_key.pop(key) for key in document.leading]
    return replace(document, sections=[*first, *by_key.values()])


def at_view(document: Document, query: Mapping[str, str]) -> Document:
    """The document with its widgets at the values that a page's address gives them."""

    def moved(section: Section) -> Section:
        def blocks() -> Iterator[Block]:
            return (replace(b, query=query) if isinstance(b, Live) else b for b in section.blocks())

        return replace(section, blocks=blocks)

    return replace(document, sections=[*map(moved, document.sections)])


def _option(choice: Choice, value: str) -> Iterator[Block]:
    """Under a line that names the option, unless there is nothing to show or its title does."""
    name, blocks = choice.options[value], list(choice.blocks(value))
    if blocks and not (isinstance(blocks[0], Table) and blocks[0].title.startswith(name)):
        yield Text(f"{choice.label}: {name}", lead=True)
    yield from blocks


def unfolded(section: Section, *, everything: bool = False) -> Iterator[Block]:
    """A section's blocks, with each choice replaced by the options that a report holds."""
    for block in section.blocks():
        if isinstance(block, Choice) and block.digest and not everything:
            yield from block.digest()
        elif isinstance(block, Choice):
            values = list(block.options)
            for value in values if everything or block.report_all else values[:1]:
                yield from _option(block, value)
        elif isinstance(block, Live):
            yield from block.blocks(block.widget.read(block.query, block.widget.prefix))
        else:
            yield block


def tables(document: Document, *, personal: bool, everything: bool = False) -> Iterator[Table]:
    """The document's tables, each once."""
    seen = set()
    for section in (*document.sections, Section("appendix", "", document.appendix)):
        for block in unfolded(section, everything=everything):
            if isinstance(block, Table) and block.key not in seen:
                seen.add(block.key)
                if personal or not block.personal:
                    yield block
