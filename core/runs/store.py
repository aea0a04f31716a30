"""The data folder: SQLite for records, and files that are written whole or not at all.

format                    the folder's format version
secret                    signs the visitors' cookies
records.sqlite            uploads, analyses, jobs, and live classes with their answers
uploads/<id>              a file as it was uploaded
jobs/<id>/data.zip        what is analysed
jobs/<id>/outcome.zip     the result; partial.zip while the job runs
jobs/<id>/parts/<key>     long calls that have finished
jobs/<id>/attachments/    bulky files, such as posterior draws
"""

import errno
import os
import secrets
import shutil
import sqlite3
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from filelock import FileLock
from pydantic import ValidationError

from core.errors import InputError
from core.records import R, Record
from core.runs.upgrades import read_upgraded, write_versioned
from core.work import T

FORMAT = 1
UNFINISHED = ".unfinished"
# Files are refused before the disk is quite full, so that the records can still be written.
RESERVE_BYTES = 20_000_000
_PATIENCE_SECONDS = 3.0
OF_A_CLASS = "EXISTS (SELECT 1 FROM classes WHERE jobs.id IN (fitting, fitted))"

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS uploads (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, local INTEGER NOT NULL,
    name TEXT NOT NULL, size INTEGER NOT NULL, created REAL NOT NULL);
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, owner TEXT NOT NULL, kind TEXT NOT NULL,
    request TEXT NOT NULL, state TEXT NOT NULL, created REAL NOT NULL,
    message TEXT NOT NULL DEFAULT '', fraction REAL NOT NULL DEFAULT 0,
    partials INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,
    headline TEXT NOT NULL DEFAULT '{}', size INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS analyses (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, local INTEGER NOT NULL, name TEXT NOT NULL,
    job TEXT NOT NULL REFERENCES jobs, upload TEXT, file_name TEXT NOT NULL,
    share TEXT UNIQUE, cancelled INTEGER NOT NULL DEFAULT 0, created REAL NOT NULL);
CREATE TABLE IF NOT EXISTS classes (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, local INTEGER NOT NULL, code TEXT UNIQUE,
    activity TEXT NOT NULL, rehearsal INTEGER NOT NULL, created REAL NOT NULL,
    step INTEGER NOT NULL DEFAULT 0, closed INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0, asked INTEGER, fitting TEXT, fitted TEXT);
CREATE TABLE IF NOT EXISTS students (
    class TEXT NOT NULL, seat TEXT NOT NULL, number INTEGER NOT NULL, answers TEXT NOT NULL,
    PRIMARY KEY (class, seat));
CREATE TABLE IF NOT EXISTS class_tables (class TEXT NOT NULL, upload TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS addresses (
    upload TEXT NOT NULL, page TEXT NOT NULL, address TEXT NOT NULL, UNIQUE (upload, page));
CREATE TRIGGER IF NOT EXISTS addresses_go_with_uploads AFTER DELETE ON uploads
    BEGIN DELETE FROM addresses WHERE upload = old.id; END;
CREATE TABLE IF NOT EXISTS notices (text TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS jobs_by_state ON jobs (state, created);
CREATE INDEX IF NOT EXISTS jobs_by_fingerprint ON jobs (fingerprint);
CREATE INDEX IF NOT EXISTS analyses_by_owner ON analyses (owner);
CREATE INDEX IF NOT EXISTS analyses_by_job ON analyses (job);
CREATE INDEX IF NOT EXISTS analyses_by_upload ON analyses (upload);
"""


class DiskFullError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The server's disk is full, so this could not be saved. Everything saved earlier is "
            "intact. Delete analyses that you no longer need, or free some space, and try again."
        )


class DamagedFileError(InputError):
    def __init__(self) -> None:
        super().__init__("A stored file of this analysis is damaged or missing.")


def new_id() -> str:
    return secrets.token_hex(12)


def nearly_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < RESERVE_BYTES


@contextmanager
def _minding_the_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError from error
        raise
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
            raise DiskFullError from error
        raise


def _patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace or delete a file while a page or a virus scanner reads it, and to
    read one while it is replaced."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


def remove(path: Path) -> None:
    """Delete a file or a folder. What a long download keeps open is left to the hourly tidying."""
    # Once a file is refused, only this way goes on to the others.
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        _patiently(partial(shutil.rmtree, path) if path.is_dir() else path.unlink)


@contextmanager
def writing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    draft = path.with_name(f"{path.name}.{new_id()}{UNFINISHED}")
    try:
        with _minding_the_disk():
            with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if nearly_full(path.parent):
                raise DiskFullError
            _patiently(partial(draft.replace, path))
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, record: Record) -> None:
    with writing(path) as file:
        write_versioned(record, file)


def load(path: Path, record_type: type[R]) -> R:
    try:
        return _patiently(partial(read_upgraded, record_type, path))
    except (OSError, EOFError, KeyError, zipfile.BadZipFile, zlib.error, ValidationError) as error:
        raise DamagedFileError from error


def make_folder(path: Path) -> Path:
    with _minding_the_disk():
        path.mkdir(exist_ok=True)
    return path


def folder_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.uploads = home / "uploads"
        self.jobs = home / "jobs"
        try:
            self._check_format()
            with _minding_the_disk():
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                with FileLock(home / "setup.lock"):
                    self._set_up()
        except DiskFullError as error:
            raise InputError(
                f"The disk that holds the data folder {home} is full. Nothing in the folder was "
                f"lost. Free at least {RESERVE_BYTES // 10**6} MB, and start again."
            ) from error
        except (OSError, sqlite3.DatabaseError) as error:
            raise InputError(
                f"The data folder {home} cannot be used: {error}. "
                "Set SCALEWRIGHT_HOME to choose another."
            ) from error

    def _check_format(self) -> None:
        with suppress(FileNotFoundError):
            found = (self.home / "format").read_text("utf-8").strip()
            if found != str(FORMAT):
                raise InputError(
                    f"The data folder {self.home} has format {found}, and this release reads "
                    f"format {FORMAT}. It was left untouched. Upgrade Scalewright, or set "
                    "SCALEWRIGHT_HOME to another folder."
                )

    def _set_up(self) -> None:
        # The folder may be one that others can read, so each part is closed to them itself.
        for folder in (self.uploads, self.jobs):
            folder.mkdir(mode=0o700, exist_ok=True)
        for name, text in (("format", str(FORMAT)), ("secret", secrets.token_hex(32))):
            if not (self.home / name).exists():
                with writing(self.home / name, mode=0o600) as file:
                    file.write(text.encode())
        if not (self.home / "records.sqlite").exists():
            # With new, empty records, these files would be tidied away as leftovers.
            if any(self.jobs.iterdir()) or any(self.uploads.iterdir()):
                raise FileNotFoundError("it holds analyses, but its records.sqlite is missing")
            (self.home / "records.sqlite").touch(mode=0o600)
        with closing(self.connect()) as connection:
            connection.executescript(_SCHEMA)

    @property
    def secret(self) -> str:
        return (self.home / "secret").read_text("utf-8")

    def connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.home / "records.sqlite", timeout=30, isolation_level=None)
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def query(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        """Run one statement by itself."""
        with _minding_the_disk(), closing(self.connect()) as connection:
            return connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Statements that take effect together, with no other writer between them."""
        with _minding_the_disk(), closing(self.connect()) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def discard(self, *, analyses: Iterable[str] = (), upload: str | None = None) -> None:
        """Remove analyses, and then the jobs, and this upload, if no analysis refers to them.

        The files go before the commit, which on a full disk needs their space.
        """
        with self.transaction() as records:
            records.executemany("DELETE FROM analyses WHERE id = ?", [(key,) for key in analyses])
            for job in records.execute(
                "DELETE FROM jobs WHERE id NOT IN (SELECT job FROM analyses)"
                f" AND NOT {OF_A_CLASS} RETURNING id"
            ):
                remove(self.jobs / job["id"])
            for unused in records.execute(
                "DELETE FROM uploads WHERE id = ?"
                " AND NOT EXISTS (SELECT 1 FROM analyses WHERE upload = uploads.id) RETURNING id",
                (upload,),
            ):
                remove(self.uploads / unused["id"])
            removed = records.total_changes
        if removed:
            self.empty_log()

    def empty_log(self) -> None:
        """The write-ahead log would keep what was deleted: names, questions and answers."""
        with suppress(DiskFullError):
            self.query("PRAGMA wal_checkpoint(TRUNCATE)")
