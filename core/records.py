"""Frozen, validated records, and the file format that stores them without pickle.

A stored record is a zip archive: `record.json` holds the fields, and each array
in it is replaced by the name of a member of the archive. `stamp.json` may say what wrote it.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
)

from core.errors import InputError

_FIELDS = "record.json"
_STAMP = "stamp.json"
_LONGEST_REPR = 2_000


def _dump_array(array: NDArray[Any], info: SerializationInfo) -> Any:
    if info.context is None:
        return array.tolist() if info.mode_is_json() else array
    name = f"{len(info.context)}.npy"
    info.context[name] = array
    return name


def _load_array(value: Any, info: ValidationInfo) -> NDArray[Any]:
    if isinstance(value, str) and info.context is not None:
        return info.context.array(value)
    return np.asarray(value)


Array = Annotated[NDArray[Any], PlainValidator(_load_array), PlainSerializer(_dump_array)]
"""A numeric NumPy array as the field of a record."""


class Record(BaseModel):
    """The base of requests and results. Stored ones outlive a release: new fields need defaults."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_inf_nan="constants", defer_build=True
    )

    def __repr__(self) -> str:
        """Cut short, because a result would fill hundreds of screens."""
        text = super().__repr__()
        return text if len(text) <= _LONGEST_REPR else f"{text[:_LONGEST_REPR]} …)"

    __str__ = __repr__

    @classmethod
    def checked(cls, **fields: Any) -> Self:
        """Build a record from what a user typed, refusing in words."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(_in_words(error)) from None

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.checked(**{**dict(self), **changes})


R = TypeVar("R", bound=Record)


def _in_words(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    field = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "request")
    return f"{field.replace('_', ' ').capitalize()}: {first['msg'][0].lower()}{first['msg'][1:]}."


def write_record(record: Record, file: IO[bytes], stamp: dict[str, Any] | None = None) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    fields = record.model_dump_json(context=arrays)
    with zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo of our own leaves the clock out, so equal records give equal bytes.
        archive.writestr(zipfile.ZipInfo(_FIELDS), fields, zipfile.ZIP_DEFLATED)
        if stamp:
            archive.writestr(zipfile.ZipInfo(_STAMP), json.dumps(stamp))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@dataclass(frozen=True)
class Stored:
    """An open file of a record, whose fields can be changed before they are validated."""

    fields: dict[str, Any]
    stamp: dict[str, Any]
    archive: zipfile.ZipFile

    def array(self, field: str | NDArray[Any]) -> NDArray[Any]:
        """The array that a field names, or that has taken the place of the name."""
        if not isinstance(field, str):
            return field
        with self.archive.open(field) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def record(self, record_type: type[R]) -> R:
        return record_type.model_validate(self.fields, context=self)


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator[Stored]:
    with zipfile.ZipFile(file) as archive:
        stamp = json.loads(archive.read(_STAMP)) if _STAMP in archive.namelist() else {}
        yield Stored(json.loads(archive.read(_FIELDS)), stamp, archive)


def read_record(record_type: type[R], file: Path | IO[bytes]) -> R:
    with opened(file) as stored:
        return stored.record(record_type)


def fingerprint(*values: Any) -> str:
    """A hash of the content of records and plain values."""
    arrays: dict[str, NDArray[Any]] = {}
    digest = hashlib.sha256(TypeAdapter(Any).dump_json(values, context=arrays))
    for array in arrays.values():
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).tobytes())
    return digest.hexdigest()[:32]
