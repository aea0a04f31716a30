"""One teacher's live classes. Every way to them checks whose they are."""

import io
import json
import secrets
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core.classroom.activity import Activity
from core.classroom.rehearsal import simulate
from core.errors import InputError
from core.runs.analyses import NotFoundError
from core.runs.live_class import MOST_STUDENTS, LiveClass
from core.runs.store import new_id
from core.runs.uploads import Uploads
from core.runs.visitor import MINE, Visitor

MOST_CLASSES = 200
CODE_LENGTH = 6
_CODE_LETTERS = "BCDFGHJKMNPQRSTVWXZ23456789"
"""No vowels, so no words, and nothing that reads as another from the back of a hall."""
_THIS_LECTURES_PREDICTION = (
    "json_extract(activity, '$.lesson') != '' AND created > strftime('%s', 'now') - 3 * 3600"
)
_STUDENTS = "(SELECT count(*) FROM students WHERE class = classes.id)"


@dataclass(frozen=True)
class Classes:
    visitor: Visitor

    def start(self, activity: Activity) -> str:
        """Open a class. A second click finds the first, as does asking again for a prediction
        whose guesses are still hidden.
        """
        with self.visitor.store.transaction() as records:
            for row in records.execute(
                "SELECT id FROM classes WHERE owner = :owner AND activity = :activity"
                " AND code IS NOT NULL AND NOT (closed OR step)"
                f" AND (NOT changes OR {_THIS_LECTURES_PREDICTION})",
                self.visitor.values(activity=activity.model_dump_json()),
            ):
                return row["id"]
            handed_on = self._take_code(records) if activity.lesson else None
            return self._add(records, activity, handed_on or _new_code(records))

    def _take_code(self, records: sqlite3.Connection) -> str | None:
        """That of the lecture's last prediction, which closes. So students scan only once."""
        for row in records.execute(
            "SELECT id, code FROM classes WHERE owner = :owner AND code IS NOT NULL"
            f" AND {_THIS_LECTURES_PREDICTION} ORDER BY created DESC",
            self.visitor.values(),
        ).fetchall():
            records.execute("UPDATE classes SET code = NULL, closed = 1 WHERE id = ?", (row["id"],))
            return row["code"]
        return None

    def rehearse(self, activity: Activity, students: int, seed: int | None = None) -> str:
        """A class of its own, with no code, so that no real answer can get among these.

        It takes the place of the last rehearsal of the activity.
        """
        if not 1 <= students <= MOST_STUDENTS:
            raise InputError(f"A rehearsal has from 1 to {MOST_STUDENTS} students.")
        for earlier, _ in self.listed():
            if earlier.rehearsal and earlier.activity == activity:
                self._remove(earlier.id)
        rng = np.random.default_rng(seed)
        answers = simulate(activity, rng.normal(size=students), rng).tolist()
        with self.visitor.store.transaction() as records:
            key = self._add(records, activity, None)
            rows = [(key, n, n, json.dumps(dict(enumerate(row)))) for n, row in enumerate(answers)]
            records.executemany("INSERT INTO students VALUES (?, ?, ?, ?)", rows)
        return key

    def _add(self, records: sqlite3.Connection, activity: Activity, code: str | None) -> str:
        row = self.visitor.values(
            id=new_id(), code=code, activity=activity.model_dump_json(), now=time.time()
        )
        ((count,),) = records.execute("SELECT count(*) FROM classes WHERE owner = :owner", row)
        if count >= MOST_CLASSES:
            raise InputError(
                f"You have {MOST_CLASSES} classes, which is the limit. Delete some to make room."
            )
        records.execute(
            "INSERT INTO classes (id, owner, local, code, activity, rehearsal, created)"
            " VALUES (:id, :owner, :local, :code, :activity, :code IS NULL, :now)",
            row,
        )
        return row["id"]

    def listed(self) -> list[tuple[LiveClass, int]]:
        """With the number of students, the newest first."""
        store = self.visitor.store
        rows = store.query(
            f"SELECT *, {_STUDENTS} AS students FROM classes WHERE {MINE} ORDER BY created DESC",
            self.visitor.values(),
        )
        return [(LiveClass.of(store, row), row["students"]) for row in rows]

    def get(self, key: str) -> LiveClass:
        store = self.visitor.store
        own = f"SELECT * FROM classes WHERE id = :id AND {MINE}"
        for row in store.query(own, self.visitor.values(id=key)):
            return LiveClass.of(store, row)
        raise NotFoundError(
            "This class is not here. It was deleted, or another browser started it."
        )

    def show(self, key: str, step: int) -> None:
        """Step 0 hides the answers again. A fit that failed gets another try."""
        if step not in range(len(self.get(key).activity.step) + 1):
            raise InputError("This activity has no such step.")
        failed = "EXISTS (SELECT 1 FROM jobs WHERE jobs.id = fitted AND state = 'failed')"
        self.visitor.store.query(
            f"UPDATE classes SET step = ?, asked = iif({failed}, NULL, asked) WHERE id = ?",
            (step, key),
        )

    def close(self, key: str, closed: bool = True) -> None:
        self.visitor.store.query(
            "UPDATE classes SET closed = ? WHERE id = ? AND code IS NOT NULL",
            (closed, self.get(key).id),
        )

    def keep_table(self, key: str, name: str, content: bytes) -> str:
        """Make the answers an upload like any other, but that goes when the class does."""
        own = self.get(key).id
        upload = Uploads(self.visitor).add(name, io.BytesIO(content)).id
        self.visitor.store.query("REPLACE INTO class_tables VALUES (?, ?)", (own, upload))
        return upload

    def delete(self, key: str) -> None:
        """With its fits, the tables that were made of it, and their analyses."""
        made = "SELECT upload FROM class_tables WHERE class = ?"
        for (upload,) in self.visitor.store.query(made, (self.get(key).id,)):
            with suppress(NotFoundError):
                Uploads(self.visitor).delete(upload)
        self._remove(key)

    def _remove(self, key: str) -> None:
        store = self.visitor.store
        with store.transaction() as records:
            records.execute("DELETE FROM class_tables WHERE class = ?", (key,))
            records.execute("DELETE FROM students WHERE class = ?", (key,))
            records.execute("DELETE FROM classes WHERE id = ?", (key,))
        store.discard()
        store.empty_log()


def _new_code(records: sqlite3.Connection) -> str:
    while True:
        code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(CODE_LENGTH))
        if not records.execute("SELECT 1 FROM classes WHERE code = ?", (code,)).fetchone():
            return code
