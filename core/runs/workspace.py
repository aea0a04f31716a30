"""One visitor's analyses. Every way to them checks whose they are."""

import secrets
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.records import Record
from core.runs import examples, jobs
from core.runs.analyses import DISK_FULL, Analysis, NotFoundError
from core.runs.requests import Request
from core.runs.store import DamagedFileError, load, nearly_full, new_id
from core.runs.uploads import Uploads
from core.runs.visitor import MAX_NAME, MINE, Visitor

_ANALYSES = """
SELECT analyses.*, kind, request, state, message, fraction, partials, headline
FROM analyses JOIN (
    SELECT id AS job, kind, request, state, message, fraction, partials, headline FROM jobs
) USING (job)
"""


@dataclass(frozen=True)
class Workspace(Visitor):
    @property
    def uploads(self) -> Uploads:
        return Uploads(self)

    def submit(
        self,
        request: Request,
        data: Record | None = None,
        upload: str | None = None,
        name: str = "",
        finished: jobs.Finished | None = None,
        earlier: Path | None = None,
    ) -> str:
        """Record a request, which the runner then takes up. Returns the id of the analysis.

        The same again, as by a second click, gives the analysis that is there.
        """
        if data is not None and finished is None:
            request.kind.vet(data, request.analysis)
        file_name = self.uploads.get(upload).name if upload else ""
        name = (name or file_name or request.title)[:MAX_NAME]
        recording = jobs.recording(self.store, self.owner, request, data, upload, earlier, finished)
        with recording as (records, job):
            row = self.values(id=new_id(), name=name, job=job, upload=upload, file_name=file_name)
            same = f"job = :job AND name = :name AND NOT cancelled AND {MINE}"
            if there := records.execute(f"SELECT id FROM analyses WHERE {same}", row).fetchone():
                return there["id"]
            records.execute(
                "INSERT INTO analyses (id, owner, local, name, job, upload, file_name, created)"
                " VALUES (:id, :owner, :local, :name, :job, :upload, :file_name, :now)",
                {**row, "now": time.time()},
            )
            self.check_room(records, job=True)
        return row["id"]

    def revise(self, key: str, **changes: Any) -> str:
        """Run an analysis again with fields of its request changed. An example is copied first."""
        return self._rerun(key, self.request(key).revised(changes))

    def step(
        self, key: str, label: str, figures: Mapping[str, str], changes: Mapping[str, Any]
    ) -> str:
        """As `revise`, but it can be undone. `figures` are those of the result that it leaves."""
        return self._rerun(key, self.request(key).stepped(label, figures, changes))

    def undo(self, key: str, kept: int) -> None:
        """Take back all but the first `kept` steps."""
        request = self.request(key)
        if 0 <= kept < len(request.trail):
            self._rerun(key, request.undone(kept))

    def _rerun(self, key: str, request: Request) -> str:
        if example := examples.EXAMPLES.get(key):
            folder = examples.FOLDER / key
            return self.submit(request, example.data(), example.upload, example.name, None, folder)
        row = self._own(key)
        folder = self.store.jobs / row["job"]
        data_type = request.kind.data_type
        data = load(folder / "data.zip", data_type) if data_type else None
        recording = jobs.recording(self.store, self.owner, request, data, row["upload"], folder)
        with recording as (records, job):
            records.execute("UPDATE analyses SET job = ?, cancelled = 0 WHERE id = ?", (job, key))
            self.check_room(records, job=True)
        self.store.discard()
        return key

    def _own(self, key: str) -> sqlite3.Row:
        rows = self.store.query(f"{_ANALYSES} WHERE id = :id AND {MINE}", self.values(id=key))
        if not rows:
            raise NotFoundError(
                "This analysis is not here. It was deleted, its link was revoked, or it belongs "
                "to another browser."
            )
        return rows[0]

    def analysis(self, key: str) -> Analysis:
        """An example, one of the visitor's own, or one that was shared under this token."""
        if key in examples.EXAMPLES and (example := examples.finished().get(key)):
            return example
        for row in self.store.query(f"{_ANALYSES} WHERE share = ?", (key,)):
            return Analysis.of(row, self.store).as_shared(key)
        return Analysis.of(self._own(key), self.store)

    def analyses(self) -> list[Analysis]:
        """The visitor's own, the newest first."""
        rows = self.store.query(f"{_ANALYSES} WHERE {MINE} ORDER BY created DESC", self.values())
        return [Analysis.of(row, self.store) for row in rows]

    def request(self, key: str) -> Request:
        if key in examples.EXAMPLES:
            return examples.EXAMPLES[key].request
        return Request.from_json(self._own(key)["request"])

    def waiting(self, analysis: Analysis) -> tuple[int, str]:
        """An analysis's place in the queue from 1, and what holds the queue up, if anything."""
        ((place, notice),) = self.store.query(
            "SELECT count(*), (SELECT text FROM notices) FROM jobs WHERE state = 'queued'"
            " AND kind = ? AND created <= (SELECT created FROM jobs WHERE id = ?)",
            (analysis.kind, analysis.folder.name),
        )
        return max(place, 1), f"{DISK_FULL}." if nearly_full(self.store.home) else notice or ""

    def _set(self, key: str, column: str, value: Any) -> None:
        own = self._own(key)["id"]
        self.store.query(f"UPDATE analyses SET {column} = ? WHERE id = ?", (value, own))

    def rename(self, key: str, name: str) -> None:
        if not name.strip():
            raise InputError("An analysis needs a name.")
        self._set(key, "name", name.strip()[:MAX_NAME])

    def share(self, key: str) -> str:
        """The token under which anyone may see the results, until it is revoked."""
        token = self._own(key)["share"] or f"shared-{secrets.token_hex(16)}"
        self._set(key, "share", token)
        return token

    def revoke(self, key: str) -> None:
        self._set(key, "share", None)

    def cancel(self, key: str) -> None:
        """Stop waiting for an analysis. Its job stops once nobody else waits for it."""
        if Analysis.of(self._own(key), self.store).pending:
            self._set(key, "cancelled", True)

    def resume(self, key: str) -> None:
        """Run an analysis that was cancelled, that failed, or whose result is damaged."""
        row = self._own(key)
        try:
            Analysis.of(row, self.store).outcome()
            damaged = False
        except DamagedFileError:
            damaged = True
        with self.store.transaction() as records:
            records.execute("UPDATE analyses SET cancelled = 0 WHERE id = ?", (key,))
            jobs.requeue(records, row["job"], even_if_done=damaged)
            self.check_room(records, job=True)

    def delete(self, key: str) -> None:
        """Remove an analysis, with its results and its table unless another one uses them."""
        self.store.discard(analyses=[key], upload=self._own(key)["upload"])
