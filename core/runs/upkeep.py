"""Housekeeping in the data folder."""

import time
from contextlib import suppress

from core.runs.store import UNFINISHED, Store, remove

HOUR = 3600


def announce(store: Store, text: str) -> None:
    """Say what holds up the queue, or with no text, that nothing does."""
    if [row["text"] for row in store.query("SELECT text FROM notices")] != [text]:
        with store.transaction() as records:
            records.execute("DELETE FROM notices")
            records.execute("INSERT INTO notices VALUES (?)", (text,))


def tidy(store: Store) -> None:
    """Remove what a crash left half written."""
    store.discard()
    known = {row["id"] for row in store.query("SELECT id FROM jobs UNION SELECT id FROM uploads")}
    entries = [*store.uploads.iterdir(), *store.jobs.iterdir()]
    strays = [path for path in entries if path.name not in known]
    for path in [*store.jobs.rglob(f"*{UNFINISHED}"), *strays]:
        with suppress(FileNotFoundError):
            # A younger one may be in the middle of being written or recorded.
            if path.stat().st_mtime < time.time() - HOUR:
                remove(path)
