"""The runner's process, one to a data folder. It talks to the web processes only through the store.

Every write is atomic and every job can start again, so it needs no orderly shutdown: it stops at
once when no web process supervises it.
"""

import logging
import os
import shutil
import threading
from contextlib import suppress

import psutil
from filelock import FileLock

from core.errors import InputError
from core.runs.cluster import connected
from core.runs.dispatcher import Dispatcher
from core.runs.kinds import KINDS
from core.runs.runner import Runner
from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.supervisor import supervisor_lock
from core.runs.upkeep import announce

_log = logging.getLogger("scalewright")
# Each look opens a file, which a virus scanner may inspect.
_WATCH_SECONDS = 0.25


def _stop() -> None:
    try:
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
    finally:
        os._exit(0)


def _stop_with_the_server(store: Store, lock: FileLock) -> None:
    try:
        supervisor_lock(store.home).acquire(poll_interval=_WATCH_SECONDS)
        if lock.is_locked:
            # Being stopped is not the job's fault, so it does not count as an attempt.
            store.query("UPDATE jobs SET attempts = 0 WHERE state = 'running'")
    finally:
        _stop()


def main() -> None:
    if hasattr(os, "nice"):
        # The workers inherit this, so a fit never makes a slider stutter.
        os.nice(10)
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    settings = Settings.from_environment()
    store = Store(settings.home)
    lock = FileLock(store.home / "runner.lock", thread_local=False)
    threading.Thread(target=_stop_with_the_server, args=(store, lock), daemon=True).start()
    lost = "The Dask scheduler was lost."
    try:
        lock.acquire()
        store.query("UPDATE jobs SET state = 'queued', message = '' WHERE state = 'running'")
        scratch = store.home / ".scalewright-workers"
        shutil.rmtree(scratch, ignore_errors=True)
        with connected(settings, scratch) as client:
            with suppress(OSError, TimeoutError):
                dispatcher = Dispatcher(client)
                threading.Thread(target=dispatcher.keep_warm, args=(KINDS,), daemon=True).start()
                Runner(store, dispatcher).serve(threading.Event())
            _hold(store, lost)
    except InputError as error:
        _hold(store, str(error))


def _hold(store: Store, reason: str) -> None:
    """Put the jobs back in the queue and end. The server starts a new runner, which tries again."""
    try:
        _log.warning("%s", reason)
        store.query("UPDATE jobs SET state = 'queued', attempts = 0 WHERE state = 'running'")
        announce(store, f"{reason} Analyses wait, and go on by themselves when it is back.")
    finally:
        _stop()


if __name__ == "__main__":
    main()
