"""All that the visitor has chosen on the scoring page, and its form in the address."""

from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import urlencode

from components.packing import packed, unpacked
from components.score.saving import SCORE
from core.instrument.file import InstrumentFile
from core.instrument.scoring.request import ScoreRequest
from core.records import Record
from core.runs.analyses import Analysis
from core.runs.requests import Request
from core.runs.uploads import Upload
from core.tables.reading import Reading

_KEYS = ("instrument", "upload", "later")


class ScoreChoices(Record):
    instrument: str = ""
    """The analysis that holds it."""
    upload: str = ""
    later: str = ""
    """The upload of a later occasion."""
    reading: Reading = Reading()
    options: dict[str, Any] = {}
    """Fields of the request."""

    @classmethod
    def of(cls, analysis: Analysis, request: Request) -> Self:
        options = request.analysis.model_dump(exclude={"instrument"}, exclude_defaults=True)
        upload = analysis.upload or ""
        return cls(instrument=analysis.id, upload=upload, reading=request.reading, options=options)

    def request(self, saved: InstrumentFile, later_name: str = "") -> ScoreRequest:
        return ScoreRequest.checked(**{**self.options, "instrument": saved, "later": later_name})

    def with_later(self, upload: Upload | None) -> Self:
        """Its name stays among the options, to say which file it was once that is gone."""
        options = {name: value for name, value in self.options.items() if name != "later"}
        if upload is None:
            return self.replace(later="", options=options)
        return self.replace(later=upload.id, options={**options, "later": upload.name})

    def query(self) -> dict[str, str | None]:
        keys = {name: getattr(self, name) or None for name in _KEYS}
        return {**keys, "choices": packed(self, exclude={*_KEYS}) or None}

    def path(self) -> str:
        return f"{SCORE}?{urlencode({name: v for name, v in self.query().items() if v})}"

    @classmethod
    def from_query(cls, query: Mapping[str, Any]) -> Self:
        keys = {name: query[name] for name in _KEYS if isinstance(query.get(name), str)}
        return unpacked(cls, query.get("choices")).replace(**keys)
