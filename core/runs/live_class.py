"""One live class in the store: its students, their answers, and its latest fit.

A student is known by a seat, a secret that only their phone holds. An answer is written once, so
sending it again changes nothing.
"""

import json
import sqlite3
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Self, cast

import numpy as np

from core.classroom.activity import Activity
from core.classroom.request import ClassRequest
from core.classroom.result import ClassResult
from core.classroom.sheet import Sheet
from core.errors import InputError
from core.runs import jobs
from core.runs.analyses import NotFoundError
from core.runs.outcome import Outcome
from core.runs.requests import Request
from core.runs.store import OF_A_CLASS, DamagedFileError, Store, load, remove

MOST_STUDENTS = 500

_one_writer_at_a_time = threading.Lock()
"""Writers that meet in SQLite sleep and try again, for longer each time. Here they only queue."""
_asking = threading.Lock()
"""Many phones find a fit outdated at once. One writes out the table, and the rest go on."""

Answers = dict[int, float | None]
"""By the question's place. None if it was skipped."""


@dataclass(frozen=True)
class Student:
    number: int
    """From 0, in the order of joining."""
    answers: Answers

    @classmethod
    def of(cls, row: sqlite3.Row) -> Self:
        answers = json.loads(row["answers"])
        return cls(row["number"], {int(place): answer for place, answer in answers.items()})


@dataclass(frozen=True)
class LatestFit:
    key: str = ""
    """Another for every fit."""
    result: ClassResult | None = None
    failure: str = ""
    pending: bool = False
    """Whether a fit to later answers is on its way."""


class _OvertakenError(Exception):
    """Another request has asked for the fit, or the class is gone."""


@dataclass(frozen=True)
class LiveClass:
    """As it was when it was read."""

    store: Store
    id: str
    owner: str
    code: str | None
    """What students type. A rehearsal has none, nor has a prediction that handed it on."""
    activity: Activity
    rehearsal: bool
    created: float
    step: int
    """From 1 among the activity's steps, and 0 before the reveal."""
    closed: bool
    changes: int
    """Rises with every student and every answer."""

    @classmethod
    def of(cls, store: Store, row: sqlite3.Row) -> Self:
        plain = {name: row[name] for name in ("id", "owner", "code", "created", "step", "changes")}
        plain |= {name: bool(row[name]) for name in ("rehearsal", "closed")}
        return cls(store, activity=Activity.model_validate_json(row["activity"]), **plain)

    @classmethod
    def with_code(cls, store: Store, code: str) -> Self | None:
        rows = store.query("SELECT * FROM classes WHERE code = ?", (code,))
        return cls.of(store, rows[0]) if rows else None

    @classmethod
    def for_students(cls, store: Store, key: str) -> Self:
        for row in store.query("SELECT * FROM classes WHERE id = ? AND NOT rehearsal", (key,)):
            return cls.of(store, row)
        raise NotFoundError("This class has been deleted, with all its answers.")

    def students(self) -> list[Student]:
        rows = self.store.query(
            "SELECT number, answers FROM students WHERE class = ? ORDER BY number", (self.id,)
        )
        return [Student.of(row) for row in rows]

    def sheet(self, students: list[Student] | None = None) -> Sheet:
        places = range(len(self.activity.question))
        students = self.students() if students is None else students
        rows = [[student.answers.get(place) for place in places] for student in students]
        return Sheet(self.activity, np.array(rows, float).reshape(-1, len(places)))

    def seat(self, seat: str, given: Mapping[int, float | None]) -> Student | None:
        """The student in this seat, after joining and with the answers that are new.

        A closed class changes nothing, and has no student for a new seat.
        """
        own = "SELECT number, answers FROM students WHERE class = ? AND seat = ?", (self.id, seat)
        student = next(map(Student.of, self.store.query(*own)), None)
        if self.closed or (student and given.keys() <= student.answers.keys()):
            return student
        with _one_writer_at_a_time, self.store.transaction() as records:
            student = next(map(Student.of, records.execute(*own)), None)
            # The teacher may have closed or deleted it since it was read.
            if not records.execute(
                "UPDATE classes SET changes = changes + 1 WHERE id = ? AND NOT closed", (self.id,)
            ).rowcount:
                return student
            student = student or Student(self._next_number(records), {})
            self._check(student, given)
            student = Student(student.number, {**given, **student.answers})
            records.execute(
                "REPLACE INTO students VALUES (?, ?, ?, ?)",
                (self.id, seat, student.number, json.dumps(student.answers)),
            )
        return student

    def _next_number(self, records: sqlite3.Connection) -> int:
        ((count,),) = records.execute("SELECT count(*) FROM students WHERE class = ?", (self.id,))
        if count >= MOST_STUDENTS:
            raise InputError(f"This class is full: it takes {MOST_STUDENTS} students.")
        return count

    def _check(self, student: Student, given: Mapping[int, float | None]) -> None:
        form, places = self.activity.form_of(student.number), range(len(self.activity.question))
        for place, answer in given.items():
            if place not in places or not (answer is None or self.activity.accepts(form, answer)):
                raise InputError("That is not one of the answers that this question offers.")

    def fit(self) -> LatestFit:
        """The latest that has finished. Asking starts the next, if there are new answers.

        A class has one fit waiting or running at most, and keeps only its latest.
        """
        rows = self.store.query(
            "SELECT changes, asked, fitting, fitted, next.state AS next, last.state, last.message"
            " FROM classes LEFT JOIN jobs AS next ON next.id = fitting"
            " LEFT JOIN jobs AS last ON last.id = fitted WHERE classes.id = ?",
            (self.id,),
        )
        if not rows:
            return LatestFit()
        (row,) = rows
        if row["fitting"] and row["next"] not in ("queued", "running"):
            return self._replace("fitted = fitting, fitting = NULL", "fitting", row["fitting"])
        outdated = row["asked"] != row["changes"]
        if outdated and not row["fitting"] and _asking.acquire(blocking=False):
            try:
                self._ask(row["changes"])
            finally:
                _asking.release()
        pending = outdated or bool(row["fitting"])
        if not row["fitted"] or row["state"] == "failed":
            return LatestFit(row["fitted"] or "", None, row["message"] or "", pending)
        try:
            return LatestFit(row["fitted"], _result(self.store, row["fitted"]), pending=pending)
        except DamagedFileError:
            # Usually another request has just put a later fit in its place.
            return self._replace("fitted = NULL, asked = NULL", "fitted", row["fitted"])

    def _replace(self, assignments: str, column: str, job: str) -> LatestFit:
        """`Store.discard` would also empty the log, which holds up every answer meanwhile."""
        with _one_writer_at_a_time, self.store.transaction() as records:
            records.execute(
                f"UPDATE classes SET {assignments} WHERE id = ? AND {column} = ?", (self.id, job)
            )
            for (unused,) in records.execute(
                f"DELETE FROM jobs WHERE kind = 'class' AND NOT {OF_A_CLASS} RETURNING id"
            ):
                remove(self.store.jobs / unused)
        return self.fit()

    def _ask(self, changes: int) -> None:
        request = Request(analysis=ClassRequest(keyed=self.activity.keyed))
        # The id stands for an upload, so that no two classes share a job.
        recording = jobs.recording(self.store, self.owner, request, self.sheet().responses, self.id)
        with suppress(_OvertakenError), recording as (records, job):
            if not records.execute(
                "UPDATE classes SET fitting = ?, asked = ? WHERE id = ? AND fitting IS NULL",
                (job, changes, self.id),
            ).rowcount:
                raise _OvertakenError


@lru_cache(maxsize=8)
def _result(store: Store, job: str) -> ClassResult:
    return cast(ClassResult, load(store.jobs / job / "outcome.zip", Outcome).result)
