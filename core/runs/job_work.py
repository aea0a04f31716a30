"""Running one recorded job, and storing what comes of it."""

import logging
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from core.errors import CancelledError, InputError
from core.records import Record, fingerprint
from core.runs import memory
from core.runs.cluster_work import ClusterWork
from core.runs.dispatcher import Call, Dispatcher
from core.runs.headline import headline_of
from core.runs.jobs import attach, earlier_outcome, provenance
from core.runs.kinds import KINDS
from core.runs.outcome import Outcome, outcome_of, run
from core.runs.requests import Request
from core.runs.store import (
    DamagedFileError,
    DiskFullError,
    Store,
    folder_size,
    load,
    make_folder,
    remove,
    save,
)
from core.work import Pace

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_WRITES = 0.3


class JobWork(ClusterWork):
    def __init__(self, dispatcher: Dispatcher, store: Store, job: sqlite3.Row) -> None:
        super().__init__(dispatcher, job["owner"])
        self.job = job
        self._store = store
        self._folder = store.jobs / job["id"]
        self._started = time.perf_counter()
        self._written = ("", 0.0)
        self._pace = Pace()
        self._data: Record | None = None

    def _update(self, assignments: str, *values: object) -> None:
        self._store.query(f"UPDATE jobs SET {assignments} WHERE id = ?", (*values, self.job["id"]))

    def _part(self, call: Call) -> Path:
        name = f"{call.function.__module__}.{call.function.__qualname__}"
        key = fingerprint(name, call.arguments, provenance(KINDS[self.job["kind"]]))
        return self._folder / "parts" / f"{key}.zip"

    def recall(self, call: Call, keep: type[Record]) -> Record | None:
        with suppress(DamagedFileError):
            return load(self._part(call), keep)
        return None

    def retain(self, call: Call, value: Record) -> None:
        make_folder(self._folder / "parts")
        save(self._part(call), value)

    def report(self, label: str, fraction: float) -> None:
        last_label, last_time = self._written
        if label != last_label or time.monotonic() - last_time > _SECONDS_BETWEEN_WRITES:
            self._written = (label, time.monotonic())
            message = self._pace.with_time_left(label, fraction, time.monotonic())
            self._update("message = ?, fraction = ?", message, fraction)

    def earlier(self) -> Record | None:
        with suppress(DamagedFileError):
            return load(earlier_outcome(self._folder, KINDS[self.job["kind"]]), Outcome).result
        return None

    def publish(self, so_far: Record) -> None:
        request = Request.from_json(self.job["request"])
        seconds = time.perf_counter() - self._started
        # If Windows will not let go of the last preview, that is no reason to fail.
        with suppress(PermissionError):
            save(self._folder / "partial.zip", outcome_of(request, self._data, so_far, seconds))
            self._update("partials = partials + 1")

    def attach(self, name: str, content: bytes) -> None:
        attach(self._folder, name, content)

    def _compute(self) -> None:
        request = Request.from_json(self.job["request"])
        if data_type := request.kind.data_type:
            self._data = load(self._folder / "data.zip", data_type)
        outcome = run(request, self._data, self)
        save(self._folder / "outcome.zip", outcome)
        self._update(
            "state = 'done', message = '', fraction = 1, headline = ?",
            headline_of(outcome, self._data).model_dump_json(),
        )
        remove(self._folder / "partial.zip")

    def perform(self) -> None:
        """Run the job to its end, whatever that is, and record it."""
        # If not even that can be written, the job stays "running" and the runner starts it again.
        with memory.released(), suppress(DiskFullError):
            self._conclude()

    def _conclude(self) -> None:
        try:
            self._compute()
        except CancelledError:
            # The runner marks it cancelled, unless somebody has asked for it again meanwhile.
            self._update("state = 'queued', message = '', attempts = 0")
        except InputError as error:
            self._update("state = 'failed', message = ?", str(error))
        except Exception as error:
            if not self._dispatcher.connected:
                self._update("state = 'queued', message = '', attempts = 0")
            elif self._exists():
                _log.exception("Job %s failed", self.job["id"])
                message = f"The analysis met an unexpected fault ({type(error).__name__}: {error})."
                self._update("state = 'failed', message = ?", message)
        if self._exists():
            self._update("size = ?", folder_size(self._folder))
        else:
            remove(self._folder)

    def _exists(self) -> bool:
        return bool(self._store.query("SELECT 1 FROM jobs WHERE id = ?", (self.job["id"],)))
