"""All that the visitor has chosen on the page, and its form in the address."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import urlencode

from pydantic import Field

from core.records import Record
from core.tables.reading import Reading

MAX_TABLES = 20
_MOST_BYTES = 1_000_000


class Choices(Record):
    uploads: tuple[str, ...] = Field((), max_length=MAX_TABLES)
    shown: str = ""
    """The upload that is open, if it is not the first."""
    readings: dict[str, Reading] = {}
    options: dict[str, dict[str, Any]] = {}
    """For each kind of analysis, the fields of its form that were changed."""

    @property
    def current(self) -> str:
        return self.shown if self.shown in self.uploads else self.uploads[0]

    def reading(self, upload: str) -> Reading:
        return self.readings.get(upload, Reading())

    def with_reading(self, reading: Reading) -> Self:
        readings = {**self.readings, self.current: reading}
        return self.replace(readings={key: r for key, r in readings.items() if r != Reading()})

    def query(self) -> dict[str, str]:
        """Compressed, because a questionnaire's wording would not fit in an address."""
        text = self.model_dump_json(exclude={"uploads"}, exclude_defaults=True)
        token = base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")
        return {"upload": ".".join(self.uploads), **({} if text == "{}" else {"choices": token})}

    def path(self) -> str:
        return f"/data?{urlencode(self.query())}"

    @classmethod
    def from_query(cls, query: Mapping[str, Any]) -> Self:
        """Choices that cannot be read, as from a link cut short, give way to the proposal."""
        given = query.get("upload") or ""
        keys = (given if isinstance(given, str) else ".".join(given)).split(".")
        uploads = tuple(dict.fromkeys(filter(None, keys)))[:MAX_TABLES]
        try:
            packed = base64.urlsafe_b64decode(f"{query.get('choices', '')}==")
            text = zlib.decompressobj().decompress(packed, _MOST_BYTES)
            return cls.model_validate_json(text).replace(uploads=uploads)
        except (ValueError, zlib.error):
            return cls(uploads=uploads)
