"""All that the visitor has chosen on the page, and its form in the address."""

from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import urlencode

from pydantic import Field

from components.packing import packed, unpacked
from core.records import Record
from core.tables.reading import Reading

PATH = "/data"
MAX_TABLES = 20


class Choices(Record):
    uploads: tuple[str, ...] = Field((), max_length=MAX_TABLES)
    shown: str = ""
    """The upload that is open, if it is not the first."""
    readings: dict[str, Reading] = {}
    options: dict[str, dict[str, Any]] = {}
    """For each kind of analysis, the fields of its form that were changed."""
    carried: dict[str, dict[str, Any]] = {}
    """For each kind, the fields of an earlier analysis's request that its form cannot show."""

    @property
    def current(self) -> str:
        return self.shown if self.shown in self.uploads else self.uploads[0]

    def reading(self, upload: str) -> Reading:
        return self.readings.get(upload, Reading())

    def with_reading(self, reading: Reading) -> Self:
        readings = {**self.readings, self.current: reading}
        return self.replace(readings={key: r for key, r in readings.items() if r != Reading()})

    def only(self, *uploads: str) -> Self:
        readings = {key: reading for key, reading in self.readings.items() if key in uploads}
        return self.replace(uploads=uploads, readings=readings, shown="")

    def query(self) -> dict[str, str]:
        token = packed(self, exclude={"uploads"})
        return {"upload": ".".join(self.uploads), **({"choices": token} if token else {})}

    def path(self) -> str:
        return f"{PATH}?{urlencode(self.query())}"

    @classmethod
    def from_query(cls, query: Mapping[str, Any]) -> Self:
        """Choices that cannot be read, as from a link cut short, give way to the proposal."""
        given = query.get("upload") or ""
        keys = (given if isinstance(given, str) else ".".join(given)).split(".")
        uploads = tuple(dict.fromkeys(filter(None, keys)))[:MAX_TABLES]
        return unpacked(cls, query.get("choices")).replace(uploads=uploads)
