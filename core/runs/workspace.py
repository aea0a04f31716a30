"""One visitor's uploads and analyses. Every way to them checks whose they are."""

import secrets
import shutil
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from core.errors import InputError
from core.records import Record
from core.runs import examples, jobs
from core.runs.analyses import Analysis, NotFoundError
from core.runs.headline import Headline
from core.runs.requests import Request, Step
from core.runs.settings import Settings
from core.runs.store import UNANALYSED, DamagedFileError, Store, load, nearly_full, new_id, writing
from core.tables.limits import check_size

MAX_NAME = 120
_MOST_STEPS = 50
_DISK_FULL = "The server's disk is full. This cannot finish until some space is freed"

_MINE = "(owner = :owner OR local AND :keeper OR :keeps_all)"
_ANALYSES = """
SELECT analyses.*, kind, request, state, message, fraction, partials, headline
FROM analyses JOIN (
    SELECT id AS job, kind, request, state, message, fraction, partials, headline FROM jobs
) USING (job)
"""
_BEYOND_THE_LATEST = f"""id IN (
    SELECT id FROM (
        SELECT id, total(size) OVER (ORDER BY created DESC) AS newer FROM uploads
        WHERE owner = :owner AND {UNANALYSED}
    ) WHERE newer + :size > :room
)"""
_USAGE = """
SELECT count(*) AS analyses,
       total(state IN ('queued', 'running') AND NOT cancelled) AS jobs,
       total(size) + (SELECT total(size) FROM uploads WHERE owner = :owner) AS bytes
FROM analyses JOIN jobs ON jobs.id = job WHERE analyses.owner = :owner
"""


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    size: int


@dataclass(frozen=True)
class Workspace:
    store: Store
    settings: Settings
    owner: str
    local: bool = False
    """Whether the visitor sits at the machine that the server runs on."""
    keeper: bool = False
    """Whether they have shown that the data folder is theirs. All that is local is then theirs."""
    keeps_all: bool = False
    """Whether, as keeper, they have also asked for what was made from elsewhere."""

    def _values(self, **more: Any) -> dict[str, Any]:
        return {
            "owner": self.owner,
            "local": self.local,
            "keeper": self.keeper,
            "keeps_all": self.keeps_all,
            **more,
        }

    def _check_room(self, records: sqlite3.Connection, *, size: int = 0, job: bool = False) -> None:
        usage = records.execute(_USAGE, self._values()).fetchone()
        limits = self.settings
        if usage["bytes"] + size > limits.visitor_megabytes * 1e6:
            raise InputError(
                f"Your tables and results have reached the limit of {limits.visitor_megabytes:,} "
                "MB. Delete some analyses under Results to make room."
            )
        if job and usage["jobs"] > limits.visitor_jobs:
            raise InputError(
                f"You have {limits.visitor_jobs} analyses waiting or running, which is the limit. "
                "Let one finish, or cancel one."
            )
        if job and usage["analyses"] > limits.visitor_analyses:
            raise InputError(
                f"You have {limits.visitor_analyses:,} analyses, which is the limit. "
                "Delete some under Results."
            )

    def add_upload(self, name: str, content: IO[bytes]) -> Upload:
        """Keep a file. It is removed with its last analysis, or after a week without one."""
        key = new_id()
        path = self.store.uploads / key
        with writing(path) as file:
            shutil.copyfileobj(content, file)
            upload = Upload(key, name[-MAX_NAME:] or "table", file.tell())
            check_size(upload.size)
        try:
            # Tables that were never analysed are not listed, so nobody could delete them for room.
            room = self.settings.visitor_megabytes * 1e6 / 2
            self.store.discard(
                uploads=_BEYOND_THE_LATEST, values=self._values(size=upload.size, room=room)
            )
            with self.store.transaction() as records:
                self._check_room(records, size=upload.size)
                records.execute(
                    "INSERT INTO uploads VALUES (:id, :owner, :local, :name, :size, :now)",
                    self._values(**vars(upload), now=time.time()),
                )
        except InputError:
            path.unlink()
            raise
        return upload

    def upload(self, key: str) -> Upload:
        if key in examples.TABLES:
            return Upload(key, examples.table_name(key), len(examples.table_content(key)))
        rows = self.store.query(
            f"SELECT id, name, size FROM uploads WHERE id = :id AND {_MINE}", self._values(id=key)
        )
        # A kill in the midst of a deletion leaves the record without its file.
        if not rows or not (self.store.uploads / key).exists():
            raise NotFoundError(
                "This table is not here: it was deleted, or another browser uploaded it. "
                "Upload it again."
            )
        return Upload(*rows[0])

    def upload_content(self, key: str) -> bytes:
        if key in examples.TABLES:
            return examples.table_content(key)
        return (self.store.uploads / self.upload(key).id).read_bytes()

    def discard_upload(self, key: str) -> None:
        """Remove a file that has served its purpose, unless an analysis refers to it."""
        self.store.discard(uploads="id = ?", values=(self.upload(key).id,))

    def submit(
        self,
        request: Request,
        data: Record | None = None,
        upload: str | None = None,
        name: str = "",
        finished: jobs.Finished | None = None,
        earlier: Path | None = None,
    ) -> str:
        """Record a request, which the runner then takes up. Returns the id of the analysis."""
        file_name = self.upload(upload).name if upload else ""
        key = new_id()
        recording = jobs.recording(self.store, self.owner, request, data, upload, earlier, finished)
        with recording as (records, job):
            records.execute(
                "INSERT INTO analyses (id, owner, local, name, job, upload, file_name, created)"
                " VALUES (:id, :owner, :local, :name, :job, :upload, :file_name, :now)",
                self._values(
                    id=key,
                    name=(name or file_name or request.title)[:MAX_NAME],
                    job=job,
                    upload=upload,
                    file_name=file_name,
                    now=time.time(),
                ),
            )
            self._check_room(records, job=True)
        return key

    def revise(self, key: str, **changes: Any) -> str:
        """Run an analysis again with fields of its request changed. An example is copied first."""
        request = self.request(key)
        analysis = request.analysis.replace(**changes)
        return self._rerun(key, request.replace(analysis=analysis, trail=()))

    def step(
        self, key: str, label: str, figures: Mapping[str, str], changes: Mapping[str, Any]
    ) -> str:
        """As `revise`, but it can be undone. `figures` are those of the result that it leaves."""
        request = self.request(key)
        before = request.analysis.model_dump(mode="json", exclude_defaults=True)
        trail = (*request.trail, Step(label=label, analysis=before, figures=dict(figures)))
        analysis = request.analysis.replace(**changes)
        return self._rerun(key, request.replace(analysis=analysis, trail=trail[-_MOST_STEPS:]))

    def undo(self, key: str, kept: int) -> None:
        """Take back all but the first `kept` steps."""
        request = self.request(key)
        if 0 <= kept < len(request.trail):
            analysis = request.kind.request_type.checked(**request.trail[kept].analysis)
            self._rerun(key, request.replace(analysis=analysis, trail=request.trail[:kept]))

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
            self._check_room(records, job=True)
        self.store.discard()
        return key

    def _own(self, key: str) -> sqlite3.Row:
        rows = self.store.query(f"{_ANALYSES} WHERE id = :id AND {_MINE}", self._values(id=key))
        if not rows:
            raise NotFoundError(
                "This analysis is not here. It was deleted, its link was revoked, or it belongs "
                "to another browser."
            )
        return rows[0]

    def _analysis(self, row: sqlite3.Row) -> Analysis:
        # On a full disk the runner cannot even record that it is stuck, so the reader looks.
        stuck = row["state"] == "running" and nearly_full(self.store.home)
        return Analysis(
            **{name: row[name] for name in ("id", "name", "kind", "created", "upload", "share")},
            **{name: row[name] for name in ("fraction", "partials", "file_name")},
            message=_DISK_FULL if stuck else row["message"],
            access="owner",
            folder=self.store.jobs / row["job"],
            state="cancelled" if row["cancelled"] else row["state"],
            # A newer release may have noted more.
            headline=Headline.model_validate_json(row["headline"], extra="ignore"),
        )

    def analysis(self, key: str) -> Analysis:
        """An example, one of the visitor's own, or one that was shared under this token."""
        if key in examples.EXAMPLES and (example := examples.finished().get(key)):
            return example
        for row in self.store.query(f"{_ANALYSES} WHERE share = ?", (key,)):
            own = self._analysis(row)
            # A file's name may say whose answers these are. A name that was typed is meant to show.
            # Scores of answers that were typed in are named for their person.
            telling = own.name == own.file_name or (own.kind == "score" and not own.upload)
            name = own.kind_label if telling else own.name
            hidden: dict[str, Any] = {"upload": None, "share": None, "file_name": ""}
            if own.state == "failed":
                # The cause may quote the table.
                hidden["message"] = "This analysis failed. Its owner can see why."
            return replace(own, id=key, name=name, access="shared", **hidden)
        return self._analysis(self._own(key))

    def analyses(self) -> list[Analysis]:
        """The visitor's own, the newest first."""
        rows = self.store.query(f"{_ANALYSES} WHERE {_MINE} ORDER BY created DESC", self._values())
        return [self._analysis(row) for row in rows]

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
        return max(place, 1), f"{_DISK_FULL}." if nearly_full(self.store.home) else notice or ""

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
        if self._analysis(self._own(key)).pending:
            self._set(key, "cancelled", True)

    def resume(self, key: str) -> None:
        """Run an analysis that was cancelled, that failed, or whose result is damaged."""
        row = self._own(key)
        try:
            self._analysis(row).outcome()
            damaged = False
        except DamagedFileError:
            damaged = True
        with self.store.transaction() as records:
            records.execute("UPDATE analyses SET cancelled = 0 WHERE id = ?", (key,))
            jobs.requeue(records, row["job"], even_if_done=damaged)
            self._check_room(records, job=True)

    def delete(self, key: str) -> None:
        """Remove an analysis, with its results and its table unless another one uses them."""
        self.store.discard(analysis=key, uploads="id = ?", values=(self._own(key)["upload"],))
