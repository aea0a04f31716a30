"""Recording jobs. Analyses of the same table with the same request share one."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from core.records import Record, fingerprint
from core.runs.examples import FOLDER as EXAMPLES_FOLDER
from core.runs.headline import headline_of
from core.runs.kinds import Kind
from core.runs.outcome import Outcome, versions
from core.runs.requests import Request
from core.runs.store import Store, folder_size, make_folder, new_id, save, writing
from core.runs.upgrades import outcome_version

Finished = tuple[Outcome, Mapping[str, bytes]]
"""What was computed outside the server, with its attachments."""

_FRESH = "state = 'queued', message = '', fraction = 0, attempts = 0, created = :now"


def provenance(kind: Kind) -> tuple[object, ...]:
    """What must be the same, beside the inputs, for a finished job or call to be used again."""
    return kind.revision, outcome_version(kind.key), versions()


def attach(folder: Path, name: str, content: bytes) -> None:
    with writing(make_folder(folder / "attachments") / name) as file:
        file.write(content)


def earlier_outcome(folder: Path, kind: Kind) -> Path:
    """Among the kept calls, so that it is handed on with them, and retired with them."""
    return folder / "parts" / f"{fingerprint(provenance(kind))}.zip"


def _carry_over(source: Path, target: Path, kind: Kind) -> None:
    """Give a new job the finished calls of the job whose request it changes.

    A finished example has none, and gives its result instead.
    """
    copies = {part: target / "parts" / part.name for part in (source / "parts").glob("*.zip")}
    if source.parent == EXAMPLES_FOLDER:
        copies[source / "outcome.zip"] = earlier_outcome(target, kind)
    for part, copy in copies.items():
        make_folder(copy.parent)
        try:
            os.link(part, copy)
        except OSError:
            with writing(copy) as file:
                file.write(part.read_bytes())


@contextmanager
def recording(
    store: Store,
    owner: str,
    request: Request,
    data: Record | None,
    upload: str | None,
    earlier: Path | None = None,
    finished: Finished | None = None,
) -> Iterator[tuple[sqlite3.Connection, str]]:
    """A transaction and the id of a job for the request, to which it should tie an analysis.

    Upload ids are random, so only the examples and studies without a table are ever shared
    between visitors.
    """
    job = new_id()
    folder = store.jobs / job
    row = {
        "id": job,
        "fingerprint": fingerprint(request, data, upload, provenance(request.kind)),
        "owner": owner,
        "kind": request.kind.key,
        "request": request.model_dump_json(),
        "now": time.time(),
        "state": "done" if finished else "queued",
        "headline": headline_of(finished[0], data).model_dump_json() if finished else "{}",
    }
    recorded = False
    try:
        # The files come first: a recorded job can always be run.
        make_folder(folder)
        if data is not None:
            save(folder / "data.zip", data)
        if earlier is not None:
            _carry_over(earlier, folder, request.kind)
        if finished is not None:
            save(folder / "outcome.zip", finished[0])
            for name, content in finished[1].items():
                attach(folder, name, content)
        row["size"] = folder_size(folder)
        with store.transaction() as records:
            same = records.execute(
                "SELECT id FROM jobs WHERE fingerprint = :fingerprint"
                " AND state IN ('queued', 'running', 'done')",
                row,
            ).fetchone()
            if same is None:
                records.execute(
                    "INSERT INTO jobs"
                    " (id, fingerprint, owner, kind, request, state, created, headline, size)"
                    " VALUES"
                    " (:id, :fingerprint, :owner, :kind, :request, :state, :now, :headline, :size)",
                    row,
                )
            yield records, job if same is None else same["id"]
        recorded = same is None
    finally:
        if not recorded:
            shutil.rmtree(folder, ignore_errors=True)


def requeue(records: sqlite3.Connection, job: str, *, even_if_done: bool) -> None:
    records.execute(
        f"UPDATE jobs SET {_FRESH} WHERE id = :job"
        " AND (state IN ('failed', 'cancelled') OR state = 'done' AND :even_if_done)",
        {"job": job, "now": time.time(), "even_if_done": even_if_done},
    )
