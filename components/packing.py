"""A record in an address. It is compressed, because a questionnaire's wording would not fit."""

import base64
import zlib

from core.records import R, Record

_MOST_BYTES = 1_000_000


def packed(record: Record, exclude: set[str]) -> str:
    """Empty if every field has its default."""
    text = record.model_dump_json(exclude=exclude, exclude_defaults=True)
    token = base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")
    return "" if text == "{}" else token


def unpacked(record_type: type[R], token: object) -> R:
    """What cannot be read, as from a link cut short, gives way to the defaults."""
    try:
        text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(f"{token}=="), _MOST_BYTES)
        return record_type.model_validate_json(text)
    except (ValueError, zlib.error):
        return record_type()
