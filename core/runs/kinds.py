"""The registry of the kinds of analysis. Their modules load on first use, for a quick start."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.records import Record
from core.tables.reading import Reading
from core.tables.responses import AnswerKind, Responses
from core.work import Work

if TYPE_CHECKING:
    from core.tables.table import Table


@dataclass(frozen=True)
class Kind:
    key: str
    label: str
    package: str
    """Holds the modules `request`, `result` and `analysis`."""
    stem: str
    """The records are `<stem>Request` and `<stem>Result`."""
    data: str | None = None
    """`module:Record` of what it analyses, or None if it needs no table."""
    accepts: tuple[AnswerKind, ...] = ()
    """The types of answer, if it analyses `Responses`. With both, it takes them mixed too."""
    revision: int = 1
    """Raise it when the same request would give another result: numbers or words."""
    reader: str = ""
    """The module whose `prepare(table, reading, request)` gives its data, if it has its own."""
    vetter: str = ""
    """The module whose `vet(data, request)` refuses, with no fit, what the analysis would."""

    @property
    def request_type(self) -> type[Record]:
        return getattr(import_module(f"{self.package}.request"), f"{self.stem}Request")

    @property
    def result_type(self) -> type[Record]:
        return getattr(import_module(f"{self.package}.result"), f"{self.stem}Result")

    @property
    def data_type(self) -> type[Record] | None:
        if self.data is None:
            return None
        module, name = self.data.split(":")
        return getattr(import_module(module), name)

    def takes(self, responses: Responses) -> bool:
        return all(item.kind in self.accepts for item in responses.items)

    def prepare(self, table: "Table", reading: Reading, request: Record) -> Record:
        """What this kind analyses, from a table."""
        if self.accepts:
            kind = self.accepts[0] if len(self.accepts) == 1 else reading.kind or "mixed"
            reading = reading.replace(kind=kind)
        if self.reader:
            return import_module(self.reader).prepare(table, reading, request)
        if self.accepts:
            from core.tables.interpret import interpret

            return interpret(table, reading)
        return import_module(f"{self.package}.study").prepare(table, request)

    def vet(self, data: Record, request: Record) -> None:
        if self.vetter:
            import_module(self.vetter).vet(data, request)

    def analyse(self, data: Record | None, request: Record, work: Work) -> Any:
        return import_module(f"{self.package}.analysis").analyse(data, request, work)

    def warm(self) -> None:
        """Import the numerics and compile their kernels."""
        analysis = import_module(f"{self.package}.analysis")
        if hasattr(analysis, "warm"):
            analysis.warm()


_RESPONSES = "core.tables.responses:Responses"

# In the order of warming: what is quick to load and often asked for comes first.
KINDS = {
    kind.key: kind
    for kind in (
        Kind(
            "check",
            "Questionnaire check",
            "core.instrument",
            "Check",
            _RESPONSES,
            ("likert", "slider"),
            reader="core.instrument.repeats",
            vetter="core.instrument.vetting",
            revision=1,
        ),
        Kind(
            "slider",
            "Slider fit",
            "core.slider",
            "Slider",
            _RESPONSES,
            ("slider",),
            vetter="core.slider.screening",
            revision=2,
        ),
        Kind(
            "class",
            "Live class",
            "core.classroom",
            "Class",
            _RESPONSES,
            reader="core.classroom.request",
        ),
        Kind("instrument", "Instrument", "core.instrument.saved", "Instrument"),
        Kind(
            "score",
            "Scores",
            "core.instrument.scoring",
            "Score",
            _RESPONSES,
            reader="core.instrument.scoring.matching",
        ),
        Kind("simulation", "Simulation", "core.slider.lab", "Lab", revision=2),
        Kind(
            "conjoint",
            "Dual-response fit",
            "core.design.conjoint",
            "Conjoint",
            "core.design.conjoint.study:Study",
            revision=2,
        ),
        Kind("link_study", "Link study", "core.design.link_study", "LinkStudy", revision=2),
        Kind(
            "likert",
            "Likert validation",
            "core.likert",
            "Likert",
            _RESPONSES,
            ("likert",),
            vetter="core.likert.workflow.preparation",
            revision=2,
        ),
    )
}
