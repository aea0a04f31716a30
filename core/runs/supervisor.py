"""Keeps one runner alive for a data folder, for as long as any web process serves that folder."""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

_RESTART_SECONDS = 1.0
_WINDOWS_FLAGS = ("CREATE_NEW_PROCESS_GROUP", "BELOW_NORMAL_PRIORITY_CLASS")


def supervisor_lock(home: Path) -> BaseFileLock:
    """The runner ends when this is free, which it becomes even if its holder is killed.

    A pipe would tell it sooner. But on Windows, a process that waits on its standard input hangs
    the workers that it starts (python/cpython#78961).
    """
    return FileLock(home / "supervisor.lock", thread_local=False)


class Supervisor(threading.Thread):
    """Each web process has one. The one that holds the lock acts, and the others wait."""

    def __init__(self, home: Path) -> None:
        super().__init__(name="supervisor", daemon=True)
        self._home = home
        self._lock = supervisor_lock(home)
        self._stopping = threading.Event()
        self._runner: subprocess.Popen[bytes] | None = None
        atexit.register(self.stop)

    def run(self) -> None:
        while not self._stopping.is_set():
            # Another process has the lock, or the system is out of files or memory for now.
            with suppress(OSError), self._lock.acquire(blocking=False):
                self._runner = self._spawn()
                self._runner.wait()
            self._stopping.wait(_RESTART_SECONDS)

    def _spawn(self) -> "subprocess.Popen[bytes]":
        root = str(Path(__file__).parents[2])
        search_path = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
        return subprocess.Popen(
            # -P keeps the present folder, which may hold any `core`, off the import path.
            [sys.executable, "-P", "-m", "core.runs"],
            stdin=subprocess.DEVNULL,
            env={
                **os.environ,
                "SCALEWRIGHT_HOME": str(self._home),
                "PYTHONPATH": search_path,
                "OPENBLAS_NUM_THREADS": "1",
                # glibc would give each thread a heap of its own, and each keeps its peak.
                "MALLOC_ARENA_MAX": "2",
            },
            # A group of its own, so that Ctrl-C does not look like a failure of the running fits.
            process_group=0 if os.name == "posix" else None,
            creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
        )

    def stop(self) -> None:
        self._stopping.set()
        if self._runner:
            self._lock.release(force=True)
            with suppress(subprocess.TimeoutExpired):
                self._runner.wait(timeout=10)
