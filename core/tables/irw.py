"""Tables of the Item Response Warehouse (IRW), whose format records neither bounds nor keying."""

import io
import os
import re
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import PurePath

from core.errors import InputError
from core.tables import limits
from core.tables.phrases import listed, quoted


@dataclass(frozen=True)
class Preset:
    """How the IRW's vignette on continuous responses reads a table."""

    bounds: tuple[float, float] = (0, 100)
    items: tuple[str, ...] = ()
    first_wave: bool = False
    persons: int | None = None
    """The size of a random sample."""
    withdrawn: bool = False
    """The warehouse no longer serves it, but a copy that was downloaded still reads."""


PRESETS = {
    "lsbq_maleki_2025_non_persian_proficiency": Preset((0, 10)),
    "ai_fear_dong_2026_ai": Preset(items=("Doctor_*",), persons=2000),
    "test_taking_much_2025_cm": Preset(withdrawn=True),
    "much_tte_2025_currentmotivation": Preset(first_wave=True),
    "nas_rogoza_2024_study5_nas": Preset(first_wave=True),
    "nas_rogoza_2024_study5_ngs": Preset(first_wave=True),
    "nas_rogoza_2024_study5_nvs": Preset(first_wave=True),
    "mendes_2019_snycq": Preset(first_wave=True),
    "westhoff2023_stopd": Preset(first_wave=True),
    "westhoff2023_pbat": Preset(first_wave=True),
    "gilbert_meta_95": Preset((0, 10), first_wave=True),
}


def preset_name(file_name: str, wanted: str | None) -> str:
    """The preset that was asked for, or else the one that the file is named after, or empty."""
    if wanted is None:
        # A browser numbers a second download: "table (1).csv".
        stem = re.sub(r" ?\(\d+\)$", "", PurePath(file_name).stem.lower())
        return stem if stem in PRESETS else ""
    if wanted and wanted not in PRESETS:
        raise InputError(f"No preset is named {quoted(wanted)}. There are {listed(PRESETS, 11)}.")
    return wanted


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
