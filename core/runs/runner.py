"""Takes up the recorded jobs in turn, and stops those that nobody waits for any more."""

import threading
import time
from collections import Counter
from contextlib import closing, suppress

from core.runs.dispatcher import Dispatcher
from core.runs.job_work import JobWork
from core.runs.store import OF_A_CLASS, DiskFullError, Store
from core.runs.upkeep import HOUR, announce, tidy

_POLL_SECONDS = 0.04
_RUNNING_PER_VISITOR = 2
_MAX_ATTEMPTS = 4
_WANTED = f"(EXISTS (SELECT 1 FROM analyses WHERE job = jobs.id AND NOT cancelled) OR {OF_A_CLASS})"


class Runner:
    def __init__(self, store: Store, dispatcher: Dispatcher) -> None:
        self._store = store
        self._dispatcher = dispatcher
        self._active: dict[str, tuple[JobWork, threading.Thread]] = {}

    def serve(self, stop: threading.Event) -> None:
        """Run jobs until told to stop, or until the scheduler is lost."""
        counted = tidied = -float("inf")
        seen = None
        with closing(self._store.connect()) as watch:
            while self._dispatcher.connected and not stop.wait(_POLL_SECONDS):
                (version,) = watch.execute("PRAGMA data_version").fetchone()
                state = (version, self._dispatcher.slots, self._reap())
                with suppress(DiskFullError):
                    if time.monotonic() - counted > 1:
                        counted = time.monotonic()
                        self._count_workers()
                    if time.monotonic() - tidied > HOUR:
                        tidied = time.monotonic()
                        tidy(self._store)
                    if state != seen:
                        self._review()
                        seen = state

    def _count_workers(self) -> None:
        idle = "The Dask scheduler has no workers. Analyses wait until one joins."
        announce(self._store, "" if self._dispatcher.count_workers() else idle)

    def _reap(self) -> frozenset[str]:
        self._active = {key: pair for key, pair in self._active.items() if pair[1].is_alive()}
        return frozenset(self._active)

    def _review(self) -> None:
        """Stop the jobs that nobody waits for, and start those whose turn it is."""
        pending = self._store.query(
            f"SELECT *, {_WANTED} AS wanted FROM jobs WHERE state IN ('queued', 'running')"
            " ORDER BY created"
        )
        wanted = {job["id"] for job in pending if job["wanted"]}
        for key, (work, _) in self._active.items():
            if key not in wanted:
                work.cancelled.set()
        running = [work.job for work, _ in self._active.values()]
        by_kind = Counter(job["kind"] for job in running)
        by_visitor = Counter((job["kind"], job["owner"]) for job in running)
        # A job recorded as running that is not active here was interrupted: it starts again.
        for job in (job for job in pending if job["id"] not in self._active):
            key, kind, owner = job["id"], job["kind"], job["owner"]
            if key not in wanted:
                self._update(key, "state = 'cancelled'", f"NOT {_WANTED}")
            elif job["attempts"] >= _MAX_ATTEMPTS:
                message = "The server stopped each time that it ran this analysis."
                self._update(key, f"state = 'failed', message = '{message}'")
            # Each kind has its own places, so that minutes of sampling keep no quick fit waiting.
            elif (
                by_kind[kind] <= self._dispatcher.slots
                and by_visitor[kind, owner] < _RUNNING_PER_VISITOR
                and self._dispatcher.slots
            ):
                self._update(key, "state = 'running', attempts = attempts + 1")
                work = JobWork(self._dispatcher, self._store, job)
                self._active[key] = (work, threading.Thread(target=work.perform, daemon=True))
                self._active[key][1].start()
                by_kind[kind] += 1
                by_visitor[kind, owner] += 1

    def _update(self, job: str, assignments: str, condition: str = "1") -> None:
        self._store.query(f"UPDATE jobs SET {assignments} WHERE id = ? AND {condition}", (job,))
