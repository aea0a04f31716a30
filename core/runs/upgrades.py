"""The one place where what an earlier release stored is brought up to date.

A stored file has a version: 1, plus the number of upgrades that its list here held when it was
written. Reading applies the later ones, in memory, and leaves the file as it is. So only ever
append to a list. A new field whose default is right for old files needs no upgrade.

An upgrade changes the JSON fields in place. A stored array appears there as a name, which
`stored.array` reads, and a NumPy array may be put wherever the record has one. It
should use no record class, because those go on changing.
"""

from collections.abc import Callable
from pathlib import Path
from typing import IO

from packaging.version import Version
from pydantic import ValidationError

from core.errors import InputError
from core.records import R, Record, Stored, opened, write_record
from core.runs.outcome import Outcome, versions

Upgrade = Callable[[Stored], None]


def _scores_per_trait(stored: Stored) -> None:
    """Slider models had one trait, whatever dimensions the table named."""
    result = stored.fields["result"]
    result["dimensions"] = ["Trait"]
    for summary in result["items"]:
        summary["item"]["dimension"] = "Trait"
    for model in result["models"]:
        model["scores"] = stored.array(model.pop("theta"))[:, None]
        model["score_sds"] = stored.array(model.pop("theta_sd"))[:, None]


OUTCOMES: dict[str, tuple[Upgrade, ...]] = {
    "slider": (_scores_per_trait,),
    "check": (),
    "class": (),
    "instrument": (),
    "score": (),
    "simulation": (),
    "conjoint": (),
    "link_study": (),
    "likert": (),
}
"""By kind, for `outcome.zip` and for `partial.zip`, whose result may be incomplete."""

DATA: dict[str, tuple[Upgrade, ...]] = {
    "Responses": (),
    "Study": (),
}
"""By the name of the record, for `data.zip`."""


class NewerFileError(InputError):
    def __init__(self, release: str) -> None:
        super().__init__(
            f"This analysis was saved by a newer Scalewright ({release}), in a form that this one "
            "cannot read. It was left untouched. Upgrade Scalewright to open it."
        )


def outcome_version(kind: str) -> int:
    return 1 + len(OUTCOMES.get(kind, ()))


def write_versioned(record: Record, file: IO[bytes]) -> None:
    if isinstance(record, Outcome):
        version = outcome_version(record.request.kind.key)
    else:
        version = 1 + len(DATA.get(type(record).__name__, ()))
    write_record(record, file, {"version": version, "release": versions()["scalewright"]})


def read_upgraded(record_type: type[R], file: Path | IO[bytes]) -> R:
    with opened(file) as stored:
        if record_type is Outcome:
            upgrades = OUTCOMES.get(stored.fields["request"]["analysis"]["kind"], ())
        else:
            upgrades = DATA.get(record_type.__name__, ())
        # The first release wrote no stamp.
        version, release = stored.stamp.get("version", 1), stored.stamp.get("release", "0.1.0")
        if version > 1 + len(upgrades):
            raise NewerFileError(release)
        for upgrade in upgrades[version - 1 :]:
            upgrade(stored)
        try:
            return stored.record(record_type)
        except ValidationError:
            # A later release may add fields, and whole kinds, without raising any version.
            if Version(release) > Version(versions()["scalewright"]):
                raise NewerFileError(release) from None
            raise
