"""A request: everything beside the file that is needed to run an analysis again."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, SerializeAsAny, field_validator

from core.errors import InputError
from core.records import Record
from core.runs.kinds import KINDS, Kind
from core.tables.reading import Reading

_MOST_STEPS = 50


class Step(Record):
    """A change that was made on a result's page."""

    label: str
    analysis: dict[str, Any]
    """The fields of the analysis before it."""
    figures: dict[str, str]
    """The result's main figures before it."""


class Request(Record):
    format: Literal[1] = 1
    analysis: SerializeAsAny[Record]
    """The request of one of the kinds."""
    reading: Reading = Reading()
    trail: tuple[Step, ...] = Field((), exclude_if=lambda steps: not steps)
    """The steps that can be undone, the oldest first. No analysis depends on them."""

    @field_validator("analysis", mode="before")
    @classmethod
    def _of_its_kind(cls, analysis: Any) -> Any:
        if isinstance(analysis, Record):
            return analysis
        key = analysis.get("kind") if isinstance(analysis, dict) else None
        if not isinstance(key, str) or key not in KINDS:
            raise ValueError(f"The kind of analysis must be one of: {', '.join(KINDS)}.")
        return KINDS[key].request_type.checked(**analysis)

    @property
    def kind(self) -> Kind:
        return KINDS[dict(self.analysis)["kind"]]

    @property
    def title(self) -> str:
        """The name of an analysis that has no file to be called after."""
        return getattr(self.analysis, "title", self.kind.label)

    def revised(self, changes: Mapping[str, Any]) -> Self:
        """With fields of the analysis changed. Earlier steps can no longer be undone."""
        return self.replace(analysis=self.analysis.replace(**changes), trail=())

    def stepped(self, label: str, figures: Mapping[str, str], changes: Mapping[str, Any]) -> Self:
        """As `revised`, but with the change as one more step of the trail."""
        before = self.analysis.model_dump(mode="json", exclude_defaults=True)
        trail = (*self.trail, Step(label=label, analysis=before, figures=dict(figures)))
        return self.revised(changes).replace(trail=trail[-_MOST_STEPS:])

    def undone(self, kept: int) -> Self:
        """As it was after its first `kept` steps."""
        analysis = self.kind.request_type.checked(**self.trail[kept].analysis)
        return self.replace(analysis=analysis, trail=self.trail[:kept])

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            fields = json.loads(text)
        except ValueError as error:
            raise InputError(f"The request is not JSON: {error}.") from None
        if not isinstance(fields, dict) or "analysis" not in fields:
            raise InputError("This is not a request. Download one from the page of a result.")
        return cls.checked(**fields)

    def prepare(self, content: bytes, name: str) -> Record:
        """The data to analyse, from the bytes of a file."""
        from core.tables.read import read_table

        table = read_table(content, name, self.reading)
        return self.kind.prepare(table, self.reading, self.analysis)
