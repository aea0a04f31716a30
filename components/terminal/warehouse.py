"""Fetching tables from the Item Response Warehouse, for the command `irw`."""

import io
import os
import re
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec

from core.errors import InputError
from core.tables import limits
from core.tables.irw import PRESETS
from core.tables.phrases import quoted


def check_access() -> None:
    # Without a token the client waits ten minutes for a login in a browser.
    if not os.environ.get("REDIVIS_API_TOKEN"):
        raise InputError(
            "The Item Response Warehouse needs a Redivis API token in REDIVIS_API_TOKEN. "
            "You can also download the table yourself and open that file."
        )
    if not find_spec("irw"):
        raise InputError("Fetching needs the irw package: pip install 'scalewright[irw]'.")


def file_name(table: str) -> str:
    """The name under which a fetched table is kept, and by which it finds its preset."""
    if not re.fullmatch(r"\w[\w.\-]*", table):
        raise InputError(f"{quoted(table)} is not the name of a warehouse table.")
    return f"{table}.parquet"


def fetch(name: str) -> bytes:
    """A table in long form, as the content of a Parquet file."""
    if name in PRESETS and PRESETS[name].withdrawn:
        raise InputError(f"The warehouse has withdrawn {quoted(name)} as a duplicate.")
    check_access()
    import irw

    try:
        # The package prints citations, and standard output may be reserved for JSON.
        with redirect_stdout(sys.stderr):
            frame = irw.fetch(name, dedup=False, wide=False)
    except Exception as error:  # The client has no common base for its failures.
        raise InputError(f"The warehouse did not deliver {quoted(name)}: {error}") from error
    if frame is None:
        raise InputError(
            f"The warehouse did not deliver {quoted(name)}. Check the name and the token."
        )
    limits.check_shape(*frame.shape)
    file = io.BytesIO()
    frame.to_parquet(file, index=False)
    return file.getvalue()
