"""The largest inputs that are accepted."""

from core.errors import InputError

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 30_000_000
MAX_PERSONS = 100_000
MAX_ITEMS = 500
MAX_CATEGORIES = 21

_TRIM = "Remove the rows and columns that you do not need."


def check(count: int, limit: int, what: str, remedy: str = _TRIM, *fields: str) -> None:
    """Refuse a count past its limit."""
    if count > limit:
        cause = f"The file has more than {limit:,} {what}, which is the limit."
        raise InputError(f"{cause} {remedy}", *fields)


def check_size(size: int) -> None:
    """Refuse a file by its length in bytes, before any of it is read."""
    if size > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB. {_TRIM}")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB. "
            "Save the table that you need as CSV."
        )


def check_shape(rows: int, columns: int) -> None:
    check(rows, MAX_ROWS, "rows")
    check(columns, MAX_COLUMNS, "columns")
    check(rows * columns, MAX_CELLS, "cells")
