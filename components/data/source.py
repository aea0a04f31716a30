"""The visitor's tables as they were read, kept for a while so that an edit parses nothing again."""

import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import TypeVar

from cachetools import TTLCache, cached

from components.data.options import refusals
from components.data.summary import against
from components.web.visitor import workspace
from core.errors import InputError
from core.runs.uploads import Upload
from core.tables.findings import Findings
from core.tables.interpret import examine
from core.tables.read import read_table
from core.tables.reading import Reading
from core.tables.table import Table

T = TypeVar("T")

_CACHE_BYTES = 300_000_000
_CACHE_SECONDS = 600
_SMALLEST_ENTRY_BYTES = 1_000_000
_LARGE_FILE_BYTES = 5_000_000

_one_large_file = threading.Lock()
"""Parsing takes several times a file's size, so large files take turns."""


@dataclass(frozen=True)
class Source:
    """An upload under one reading. `table` is None if the file could not be parsed."""

    upload: Upload
    reading: Reading
    table: Table | None
    found: Findings
    against: tuple[str, ...] = ()
    """The items that may need reversing."""
    unfit: Mapping[str, str] = field(default_factory=dict)
    """For each offered kind of analysis that would refuse the answers, why."""


def _size(entry: Table | Source) -> int:
    """The bytes of a table's frame, which is also about what the answers in findings take."""
    frame = entry.frame if isinstance(entry, Table) else entry.found.frame
    return _SMALLEST_ENTRY_BYTES + int(frame.memory_usage(deep=True).sum())


def _cached(function: Callable[..., T]) -> Callable[..., T]:
    return cached(
        TTLCache(_CACHE_BYTES, _CACHE_SECONDS, getsizeof=_size),
        key=lambda upload, reading, *_: (upload.id, reading.model_dump_json()),
        condition=threading.Condition(),
    )(function)


@_cached
def _table(upload: Upload, parsing: Reading) -> Table:
    with _one_large_file if upload.size > _LARGE_FILE_BYTES else nullcontext():
        return read_table(workspace().uploads.content(upload.id), upload.name, parsing)


@_cached
def _examined(upload: Upload, reading: Reading, table: Table) -> Source:
    with _one_large_file if upload.size > _LARGE_FILE_BYTES else nullcontext():
        found = examine(table, reading)
        unfit = refusals(found.responses) if found.responses and not found.refusal else {}
        return Source(upload, reading, table, found, against(found), unfit)


def source(key: str, reading: Reading) -> Source:
    """Whose upload it is gets checked on every call, before the cache is asked."""
    upload = workspace().uploads.get(key)
    try:
        table = _table(upload, reading.for_parsing())
    except InputError as error:
        return Source(upload, reading, None, Findings(problem=error))
    return _examined(upload, reading, table)
