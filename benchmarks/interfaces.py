"""Every analysis through Python, the command line and the page, at its usual size and ten times it.

Cold is the first call of a process, or the first analysis after the server has started. Kernels are
compiled once per installation and kept on disk: `benchmarks.startup` times that.
"""

import itertools
import json
import multiprocessing
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import inputs
from benchmarks.harness import chromium, peak_megabytes, seconds, settle
from tests.serving import COMMAND, Server

_seeds = itertools.count(1)
_FINISHED = "[href$='report.html']"


@dataclass(frozen=True)
class Feature:
    kind: str
    command: str
    label: str
    """With a place for the size."""
    size: int
    path: str
    button: str
    table: Callable[[int, int], bytes] | None = None
    """From the size and a seed."""
    bank: Callable[[int], bytes] | None = None
    """Published parameters to import first. `path` then names the link that leads on."""
    first: tuple[str, ...] = ()
    """Labels to click before the button."""
    switches: tuple[str, ...] = ()
    """Fields of the request that are true, each with a flag of its name."""
    drawn: str = ".js-plotly-plot .trace"
    """What appears last on the result's first tab."""

    def sized(self, size: int) -> dict[str, int]:
        """Without a table, the size is in the request."""
        return {} if self.table else {"length": size // 2} if self.bank else {"replications": size}


def _sliders(items: int) -> Callable[[int, int], bytes]:
    return lambda persons, seed: inputs.slider_table(persons, items, seed)


def _wide_sliders(items: int, seed: int) -> bytes:
    return inputs.slider_table(300, items, seed)


def _likert(persons: int, seed: int) -> bytes:
    return inputs.likert_table(persons, 18, seed)


FEATURES = (
    Feature("check", "check", "Check, Likert, {} × 18", 1000, "/data", "#data-check", _likert),
    Feature("check", "check", "Check, sliders, {} × 20", 500, "/data", "#data-check", _sliders(20)),
    Feature(
        "score",
        "score",
        "Scoring, {} × 18",
        10_000,
        "Score answers",
        "#score-go",
        _likert,
        lambda _: inputs.likert_bank(18),
    ),
    Feature(
        "instrument",
        "shorten",
        "A short form, half of {} items",
        30,
        "Shorten it",
        "#shorten-save",
        bank=inputs.likert_bank,
    ),
    Feature("slider", "slider", "Sliders, {} × 10", 300, "/data", "#data-fit", _sliders(10)),
    Feature("slider", "slider", "Sliders, {} × 8", 2000, "/data", "#data-fit", _sliders(8)),
    Feature("slider", "slider", "Sliders, 300 × {}", 12, "/data", "#data-fit", _wide_sliders),
    Feature(
        "likert",
        "likert",
        "One Likert model, {} × 18",
        150,
        "/data",
        "#data-fit",
        _likert,
        first=("Options of the analysis", "Fit one model"),
    ),
    Feature(
        "likert",
        "likert",
        "The Likert workflow, {} × 18",
        150,
        "/data",
        "#data-fit",
        _likert,
        switches=("workflow",),
        drawn=".ag-row",
    ),
    Feature(
        "conjoint",
        "conjoint",
        "Dual response, {} tasks",
        3000,
        "/scale-design/fit",
        "#conjoint-fit",
        inputs.conjoint_table,
    ),
    Feature(
        "link_study",
        "link-study",
        "Link study, {} replications",
        6,
        "/scale-design/links",
        "#link-study-run",
    ),
    Feature(
        "simulation",
        "simulate",
        "Simulation, {} replications",
        10,
        "/simulation",
        "#simulation-run",
    ),
)


def _in_python(fields: dict[str, Any], bank: bytes, tables: list[bytes]) -> list[float]:
    """Runs in a new process. Returns the cold and the warm time, and the peak memory."""

    def once(table: bytes, seed: int) -> None:
        from core.runs.outcome import run
        from core.runs.requests import Request

        if bank:
            from core.instrument.importing import read_instrument

            fields["instrument"] = read_instrument(bank, "bank.csv")
        request = Request.checked(analysis={**fields, "seed": seed})
        run(request, request.prepare(table, "table.csv") if table else None)

    with peak_megabytes() as peak:
        times = [
            seconds(lambda pair=pair: once(*pair)) for pair in zip(tables, (1, 2), strict=True)
        ]
        return [*times, peak()]


def _table(feature: Feature, size: int) -> bytes:
    return feature.table(size, next(_seeds)) if feature.table else b""


def _python(feature: Feature, size: int) -> list[float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        tables = [_table(feature, size) for _ in range(2)]
        fields = {"kind": feature.kind, **dict.fromkeys(feature.switches, True)}
        bank = feature.bank(size) if feature.bank else b""
        return pool.submit(_in_python, fields | feature.sized(size), bank, tables).result()


def _command(feature: Feature, size: int, folder: Path) -> float:
    words = [f"--{name}={value}" for name, value in feature.sized(size).items()]
    for name, content in (
        ("bank", feature.bank and feature.bank(size)),
        ("table", _table(feature, size)),
    ):
        if content:
            (file := folder / f"{name}.csv").write_bytes(content)
            words.append(str(file))
    command = [*COMMAND, feature.command, *words, *(f"--{s}" for s in feature.switches), "--json"]
    return seconds(lambda: json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL)))


def _drop(page: Any, name: str, content: bytes, zone: str = "") -> None:
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator(".dropzone", has_text=zone).locator("input").first.set_input_files(file)


def _page(page: Any, feature: Feature, size: int) -> float:
    """From the click to the drawn result."""
    if feature.bank:
        page.goto("/score")
        _drop(page, "bank.csv", feature.bank(size), "Or import one")
        page.get_by_role("link", name=feature.path).click()
        page.wait_for_url(lambda url: "/results/" not in url)
        if not feature.table:
            page.goto(f"{page.url}&length={size // 2}")
    elif feature.table:
        page.goto(feature.path)
    else:
        page.goto(f"{feature.path}?replications={size}&seed={next(_seeds)}")
    if feature.table:
        _drop(page, "table.csv", _table(feature, size), "of answers" if feature.bank else "")
    for label in feature.first:
        page.get_by_text(label, exact=True).click(timeout=60_000)
    page.locator(feature.button).click(trial=True)
    page.wait_for_load_state("networkidle")
    start = time.perf_counter()
    page.locator(feature.button).click()
    for selector in (_FINISHED, feature.drawn):
        # Playwright's own waiting looks only twice a second once it has waited for a while.
        page.wait_for_function("s => document.querySelector(s)", arg=selector, polling=25)
    return time.perf_counter() - start


def page_times(feature: Feature, size: int, folder: Path) -> Iterator[float]:
    """Cold, and then warm."""
    with chromium() as browser, Server(folder / "home") as server:
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(900_000)
        yield _page(page, feature, size)
        settle(server)
        yield _page(page, feature, size)


def main(*labels: str) -> None:
    print("| analysis | Python, cold | warm | peak | command | page, cold | warm |")
    for feature in (one for one in FEATURES if one.label.startswith(labels or "")):
        for size in (feature.size, 10 * feature.size):
            with tempfile.TemporaryDirectory() as name:
                pages = list(page_times(feature, size, Path(name)))
                *python, peak = _python(feature, size)
                times = [*python, _command(feature, size, Path(name)), *pages]
            cells = [f"{value:.2f} s" for value in times]
            cells.insert(2, f"{peak:.0f} MB")
            print(f"| {feature.label.format(f'{size:,}')} | {' | '.join(cells)} |", flush=True)
