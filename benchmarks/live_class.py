"""A lecture hall answers ten sliders within a minute, against `scalewright serve` as it ships.

The phones and the projector ask what their pages ask, as often, and share the server's cores. The
second run has the last step on show throughout, so the class is fitted again and again and the
finished phones ask for their scores.
"""

import json
import re
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

from benchmarks.harness import report, settle
from core.classroom.activity import typed
from core.classroom.rehearsal import simulate
from core.classroom.request import LEAST_STUDENTS
from core.numerics.arrays import Floats
from tests.serving import Server, wait_for
from tests.visitor import Visitor

QUESTIONS = 10
_STATEMENTS = "\n".join(f"Statement {number}" for number in range(QUESTIONS))
_ACTIVITY = typed("", _STATEMENTS, "slider")
_JOINING, _ANSWERING = 10, 48
_PHONE_PAUSE, _PROJECTOR_PAUSE, _PAUSE_WHILE_FITTING = 5, 0.4, 0.2


@dataclass
class _Hall:
    server: Server
    code: str
    start: float
    seconds: list[float] = field(default_factory=list)
    stored: list[float] = field(default_factory=list)
    counting: list[float] = field(default_factory=list)
    """When each answer was acknowledged, and when each student had enough of them for the fit."""

    def attend(self, student: int, answers: Floats) -> None:
        rng = np.random.default_rng(student)
        joins = self.start + _JOINING * rng.random()
        taps = joins + np.sort(_ANSWERING * rng.random(QUESTIONS))
        with closing(HTTPConnection(urlsplit(self.server.url).netloc, timeout=30)) as line:

            def ask(due: float, path: str, message: Any = None) -> str:
                time.sleep(max(due - time.monotonic(), 0))
                if time.monotonic() - used[0] > 20:
                    # A browser replaces a connection that the server has let go of.
                    line.close()
                line.request("POST" if message else "GET", path, message and json.dumps(message))
                response = line.getresponse()
                body = response.read().decode()
                assert response.status == 200, body
                # Timed from when it was due, so that a backlog counts against the server.
                used[0] = time.monotonic()
                self.seconds.append(used[0] - due)
                return body

            used = [joins]
            page = json.loads(re.findall(r"START = (.*);", ask(joins, f"/join/{self.code}"))[0])
            route, seat = page["route"], {"seat": page["seat"]}
            ask(time.monotonic(), route, seat)
            for place, due in enumerate(taps):
                while used[0] + 10 < due:
                    ask(used[0] + 10, route, seat)
                ask(due, route, seat | {"answers": {place: int(answers[place])}})
                self.stored.append(time.monotonic())
                if place + 1 == QUESTIONS // 2:
                    self.counting.append(time.monotonic())
            while (due := used[0] + _PHONE_PAUSE * rng.uniform(0.5, 1.5)) < self.start + 60:
                ask(due, route, seat)


def _behind(events: list[float], shown: list[tuple[float, int]], first: int = 1) -> float:
    """The longest wait from the n-th event to the first view that counts n, from n = `first`."""
    times, counts = np.transpose(shown)
    reached = np.maximum.accumulate(counts).searchsorted(np.arange(first, len(events) + 1))
    return float(np.max(times[reached] - np.sort(events)[first - 1 :]))


def _lecture(server: Server, students: int, step: int, what: str) -> None:
    teacher = Visitor(server.url)
    teacher.open("/class")
    teacher.components["class-statements"]["value"] = _STATEMENTS
    teacher.change("class-asked", "data", {"action": "start", "key": "own"})
    route = teacher.components["class-opened"]["data"]
    teacher.http.post(f"{server.url}{route}/step/{step}").raise_for_status()
    code = re.findall(r'id="code">(\w+)', teacher.get(route).text)[0]
    rng = np.random.default_rng(step)
    answers = simulate(_ACTIVITY, rng.normal(size=students), rng)
    hall, over = _Hall(server, code, time.monotonic() + 2), threading.Event()
    counted, fitted = [(0.0, 0)], [(0.0, 0)]

    def project() -> None:
        seen, fitting = "", False
        while not over.wait(_PAUSE_WHILE_FITTING if fitting else _PROJECTOR_PAUSE):
            view = teacher.get(f"{route}/view?seen={seen}").json()
            seen, fitting = view["version"], view.get("fitting", fitting)
            counted.append((time.monotonic(), view.get("answers", 0)))
            for count in re.findall(r"Fitted to (\d+)", view.get("note", "")):
                fitted.append((time.monotonic(), int(count)))

    with ThreadPoolExecutor(students + 1) as pool:
        projector = pool.submit(project)
        try:
            list(pool.map(hall.attend, range(students), answers))
            wait_for(lambda: step == 1 or fitted[-1][1] == students or projector.done())
            time.sleep(2 * _PROJECTOR_PAUSE)
        finally:
            over.set()
        projector.result()

    table = pd.read_csv(BytesIO(teacher.get(f"{route}/answers.csv").content), index_col="id")
    same = sorted(map(tuple, table.to_numpy())) == sorted(map(tuple, answers))
    assert same, "answers were lost, doubled or changed"
    note = (
        f"≤ 200 ms; {len(hall.seconds):,} requests; all {answers.size:,} answers are in the table, "
        f"the last after {max(hall.stored) - hall.start:.0f} s"
    )
    report(f"{students} phones, {what}: p95", 1e3 * np.quantile(hall.seconds, 0.95), "ms", note)
    report("The projector's answers, at worst behind", _behind(hall.stored, counted), "s", "≤ 2 s")
    if step > 1:
        lag = _behind(hall.counting, fitted, LEAST_STUDENTS)
        report("The projector's fit, at worst behind", lag, "s", "≤ 2 s")


def main(students: int = 300) -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server:
        settle(server)
        _lecture(server, students, 1, "histograms on show")
        _lecture(server, students, len(_ACTIVITY.step), "the fit on show")


if __name__ == "__main__":
    main()
