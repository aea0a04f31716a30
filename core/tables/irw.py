"""Tables of the Item Response Warehouse (IRW), whose format records neither bounds nor keying."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from core.errors import InputError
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
