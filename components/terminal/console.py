"""The terminal itself: its encodings, its closed pipes, its wildcards and its Ctrl-C."""

import ctypes
import errno
import glob
import io
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO


def prepare_streams() -> None:
    """Files and pipes get UTF-8. Windows would give them a code page that has no Greek letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def _write(stream: TextIO, text: str) -> None:
    try:
        print(text, end="", file=stream, flush=True)
    except OSError:
        # Python would try the rest again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def show(text: str, end: str = "\n") -> None:
    """Print to standard output. A reader that has left, such as `head`, is no error."""
    try:
        _write(sys.stdout, text + end)
    except OSError as error:
        # The second is what Windows calls a closed pipe.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise


def remark(text: str) -> None:
    """Print to standard error. A remark that nobody can read must not cost the analysis."""
    with suppress(OSError):
        _write(sys.stderr, f"{text}\n")


def expanded(paths: Iterable[Path]) -> list[Path]:
    """The files that the words name. Windows' shells leave `*.csv` to the program."""
    found = []
    for path in paths:
        # Only * and ? are wild there. Brackets are common in the names of downloads.
        matches = [] if path.exists() else glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207
        found += sorted(map(Path, matches)) or [path]
    return found


@contextmanager
def sparing_new_processes() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal. Those that start here never hear it."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    else:
        from multiprocessing import resource_tracker

        # It unblocks the signal when it starts, so it must start first.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
