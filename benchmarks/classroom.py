"""A class of forty against `scalewright serve` on loopback. The clients share its cores."""

import itertools
import sqlite3
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from typing import TypeVar
from urllib.parse import urlsplit

import numpy as np

from benchmarks.harness import megabytes, peak_megabytes, report, settle
from benchmarks.inputs import likert_table, slider_table
from benchmarks.widgets import move_request
from tests.serving import Server, wait_for
from tests.visitor import Visitor

T = TypeVar("T")

STUDENTS = 40
_MOVES_PER_SECOND = 5
_SECONDS = 10
_positions = itertools.count()


def _together(act: Callable[[int], T], count: int = STUDENTS) -> list[T]:
    with ThreadPoolExecutor(STUDENTS) as pool:
        return list(pool.map(act, range(count)))


def _sliding(server: Server, what: str, target: str) -> None:
    paths = [move_request(next(_positions)) for _ in range(STUDENTS * _MOVES_PER_SECOND * _SECONDS)]
    start = time.monotonic() + 1
    phases = np.random.default_rng(0).random(STUDENTS)

    def slide(student: int) -> list[tuple[float, bool]]:
        moves = []
        with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=30)) as connection:
            for number, path in enumerate(paths[student::STUDENTS]):
                # Timed from when the move was due, so that a backlog counts against the server.
                due = start + (number + phases[student]) / _MOVES_PER_SECOND
                time.sleep(max(due - time.monotonic(), 0))
                connection.request("GET", path)
                response = connection.getresponse()
                good = b'"sentence"' in response.read() and response.status == 200
                moves.append((time.monotonic() - due, good))
        return moves

    times, good = np.concatenate(_together(slide)).T
    errors = f"{target}; {int((1 - good).sum())} errors in {good.size:,} moves"
    report(
        f"Forty move a slider five times a second{what}: p95",
        1e3 * np.quantile(times, 0.95),
        "ms",
        errors,
    )


def _count_jobs(server: Server) -> int:
    with closing(sqlite3.connect(server.home / "records.sqlite")) as records:
        return records.execute("SELECT total(attempts) FROM jobs").fetchone()[0]


def _same_example(server: Server, room: list[Visitor]) -> None:
    before, start = _count_jobs(server), time.perf_counter()
    _together(lambda student: room[student].fit("example-likert"))
    room[0].click({"analysis-action": "cancel"})
    verdicts = set(_together(lambda student: room[student + 1].verdict(), STUDENTS - 1))
    note = f"computed {_count_jobs(server) - before:.0f} time(s); {len(verdicts)} verdict(s)"
    elapsed = time.perf_counter() - start
    report("Forty run the Likert example and one cancels", elapsed, "s", note)


def _own_tables(room: list[Visitor], what: str, seed: int) -> None:
    tables = [slider_table(300, 10, seed + student) for student in range(STUDENTS)]
    queued = set()

    def analyse(student: int) -> None:
        visitor = room[student]
        visitor.fit(visitor.upload("mine.csv", tables[student]))
        visitor.verdict(heard=lambda body: "in the queue" in body and queued.add(student))

    start = time.perf_counter()
    _together(analyse)
    note = f"≤ 90 s; {len(queued)} had to wait and saw their place"
    report(f"Forty upload and fit their own 300 × 10{what}", time.perf_counter() - start, "s", note)


def _endurance(server: Server, room: list[Visitor], analyses: int) -> None:
    readings = []
    for hundred in range(analyses // 100):

        def analyse(student: int, hundred: int = hundred) -> None:
            for number in range(student, 100, 10):
                table = slider_table(300, 10, 1000 + 100 * hundred + number)
                room[student].fit(room[student].upload("more.csv", table))
                room[student].verdict()

        _together(analyse, 10)
        readings.append(megabytes(server.process.pid))
    note = f"after each hundred: {', '.join(f'{value:,.0f}' for value in readings)} MB"
    report(f"Memory growth from analysis 100 to {analyses}", readings[-1] - readings[0], "MB", note)


def main(analyses: int = 500) -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server:
        settle(server)
        room = _together(lambda _: Visitor(server.url))
        teacher = Visitor(server.url)
        with peak_megabytes(server.process.pid) as peak:
            _sliding(server, "", "≤ 150 ms")
            _own_tables(room, "", 0)
            _same_example(server, room)

            teacher.fit(teacher.upload("long.csv", likert_table(3000, 30, 1)))
            wait_for(lambda: "%)" in teacher.poll())
            _sliding(server, ", during a Bayesian workflow", "≤ 300 ms")
            _own_tables(room, ", during a Bayesian workflow", 100)
            teacher.poll()
            assert not teacher.components["analysis-poll"]["disabled"], "it should still be running"
            teacher.click({"analysis-action": "cancel"})

            _endurance(server, room, analyses)
            report("Peak memory of all the server's processes", peak(), "MB", "≤ 2,500 MB")
        real = megabytes(server.process.pid, shared_once=True)
        note = f"{real:,.0f} MB with shared libraries counted once"
        report("Memory at the end", megabytes(server.process.pid), "MB", note)


if __name__ == "__main__":
    main()
