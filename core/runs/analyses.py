"""An analysis as a visitor sees it: its name, how far it is, and where its files are."""

import sqlite3
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from core.errors import InputError
from core.runs.headline import Headline
from core.runs.kinds import KINDS
from core.runs.outcome import Outcome
from core.runs.store import DamagedFileError, Store, load, nearly_full
from core.runs.upgrades import NewerFileError

State = Literal["queued", "running", "done", "failed", "cancelled"]
Access = Literal["owner", "example", "shared"]

DISK_FULL = "The server's disk is full. This cannot finish until some space is freed"


class NotFoundError(InputError):
    """Also what is said of another visitor's things, so that nothing is learnt of them."""


@dataclass(frozen=True)
class Analysis:
    id: str
    """What this visitor opens it by. Through a shared link, that link's token."""
    name: str
    kind: str
    access: Access
    folder: Path
    state: State = "done"
    created: float | None = None
    message: str = ""
    """What is being done, or why it failed."""
    fraction: float = 1.0
    partials: int = 0
    """How many partial results the job has offered."""
    headline: Headline = field(default_factory=Headline)
    upload: str | None = None
    file_name: str = ""
    share: str | None = None

    @classmethod
    def of(cls, row: sqlite3.Row, store: Store) -> Self:
        """As its owner sees it, from its record joined to its job's."""
        # On a full disk the runner cannot even record that it is stuck, so the reader looks.
        stuck = row["state"] == "running" and nearly_full(store.home)
        return cls(
            **{name: row[name] for name in ("id", "name", "kind", "created", "upload", "share")},
            **{name: row[name] for name in ("fraction", "partials", "file_name")},
            message=DISK_FULL if stuck else row["message"],
            access="owner",
            folder=store.jobs / row["job"],
            state="cancelled" if row["cancelled"] else row["state"],
            # A newer release may have noted more.
            headline=Headline.model_validate_json(row["headline"], extra="ignore"),
        )

    def as_shared(self, token: str) -> Self:
        """As anyone sees it who has its link."""
        # A file's name may say whose answers these are. A name that was typed is meant to show.
        # Scores of answers that were typed in are named for their person.
        telling = self.name == self.file_name or (self.kind == "score" and not self.upload)
        # The cause of a failure may quote the table.
        failed = self.state == "failed"
        return replace(
            self,
            id=token,
            name=self.kind_label if telling else self.name,
            access="shared",
            message="This analysis failed. Its owner can see why." if failed else self.message,
            upload=None,
            file_name="",
            share=None,
        )

    @property
    def kind_label(self) -> str:
        return KINDS[self.kind].label if self.kind in KINDS else "Analysis of a newer release"

    @property
    def pending(self) -> bool:
        return self.state in ("queued", "running")

    def outcome(self) -> Outcome | None:
        """The result if it is done, and otherwise the latest partial one, if there is any."""
        path = self.folder / ("outcome.zip" if self.state == "done" else "partial.zip")
        try:
            return _load(path, path.stat().st_mtime_ns)
        except (FileNotFoundError, DamagedFileError):
            if self.state == "done":
                raise DamagedFileError from None
            return None
        except NewerFileError:
            # A job that a newer release began can be run again, from its start.
            if self.state == "done":
                raise
            return None

    def attachment(self, name: str) -> Path:
        """A file that the analysis kept. It may hold persons, so links do not share it."""
        files = {path.name: path for path in (self.folder / "attachments").glob("*")}
        if self.access == "shared" or name not in files:
            raise NotFoundError("This analysis has no such file.")
        return files[name]


@lru_cache(maxsize=8)
def _load(path: Path, modified: int) -> Outcome:
    return load(path, Outcome)
