"""Starting the server and the command, compiling the kernels, and opening what is stored."""

import io
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.harness import chromium, report, seconds, settle
from benchmarks.inputs import slider_table
from core.runs.outcome import run
from core.runs.requests import Request
from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.workspace import Workspace
from core.slider.request import SliderRequest
from tests.serving import COMMAND, Server

_STORED = 200


def _fill(home: Path) -> str:
    """Stores many analyses. Returns the id of the last, whose table is the largest."""
    workspace = Workspace(Store(home), Settings(home=home), "benchmark", local=True)
    for seed in range(_STORED):
        request = Request(analysis=SliderRequest())
        table = slider_table(2000 if seed == _STORED - 1 else 100, 8, seed)
        data = request.prepare(table, "table.csv")
        upload = workspace.uploads.add(f"table-{seed}.csv", io.BytesIO(table)).id
        key = workspace.submit(request, data, upload, finished=(run(request, data), {}))
    return key


def _follow(page: Any, link: str, plots: int) -> float:
    """From a click on a link to the drawn plots."""
    page.locator(link).first.evaluate("link => link.closest('details')?.setAttribute('open', '')")
    page.locator(link).first.click(trial=True)
    start = time.perf_counter()
    page.locator(link).first.click()
    drawn = (
        "n => document.querySelectorAll('.main-svg .cartesianlayer .xtick:first-child').length >= n"
    )
    page.wait_for_function("() => !document.querySelector('.old')", polling=10)
    page.wait_for_function(drawn, arg=plots, polling=10)
    elapsed = time.perf_counter() - start
    page.wait_for_timeout(500)
    page.evaluate("document.querySelectorAll('.main-svg').forEach(s => s.classList.add('old'))")
    return elapsed


def _browse(server: Server, key: str) -> None:
    with chromium() as browser:
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.goto(server.keeper_link)
        page.wait_for_selector(".main-svg .trace")
        page.wait_for_timeout(1000)
        page.evaluate("document.querySelectorAll('.main-svg').forEach(s => s.classList.add('old'))")
        times = [
            (_follow(page, f"a[href$='{key}']", 1), _follow(page, "nav a[href='/results']", 3))
            for _ in range(5)
        ]
    one, listed = map(statistics.median, zip(*times, strict=True))
    report(f"Click to drawn `/results` with {_STORED} analyses", listed, "s", "≤ 1 s")
    report("Click to a drawn stored analysis, 2,000 × 8", one, "s", "≤ 1 s")


def main() -> None:
    def run_command(*words: str) -> float:
        return seconds(lambda: subprocess.check_output([*COMMAND, *words]), repeats=5)

    report("`scalewright --help`", run_command("--help"), "s", "≤ 0.3 s")
    report("`scalewright design --points 11`", run_command("design", "--points", "11"), "s")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start = time.perf_counter()
        with Server(folder / "new", environment={"NUMBA_CACHE_DIR": str(folder)}) as server:
            report("Start to answering, first ever", time.perf_counter() - start, "s", "≤ 3 s")
            settle(server)
            report(
                "Start to all kernels compiled, first ever",
                time.perf_counter() - start,
                "s",
                "in the background",
            )
        key = _fill(folder / "home")
        start = time.perf_counter()
        with Server(folder / "home") as server:
            report("Start to answering", time.perf_counter() - start, "s", "≤ 3 s")
            settle(server)
            _browse(server, key)
