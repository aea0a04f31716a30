"""The check on its page, in Chromium: from the click to the summary, and a change under Try it."""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import chromium, report, settle
from tests.questionnaires import alike, draw
from tests.serving import Server

PERSONS, TRAITS, ITEMS = 500, 5, 5
CHANGES = 5
TARGET = 1.5


def _table(model: str) -> bytes:
    drawn = draw(model, alike(TRAITS, 0.3), PERSONS, np.random.default_rng(1), ITEMS).responses
    frame = pd.DataFrame(drawn.answers.astype(int), columns=drawn.names)
    frame.insert(0, "group", np.resize(["a", "b"], PERSONS))
    return frame.to_csv(index_label="id").encode()


def _used() -> float:
    """The processor time of the server, its workers and the browser."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def _until(page: Any, click: Callable[[], None], items: int, drawn: str) -> tuple[float, float]:
    """The wall and the processor time until the verdict counts so many items and `drawn` shows."""
    used, start = _used(), time.perf_counter()
    click()
    page.wait_for_function(
        """([words, drawn]) => document.querySelector(drawn)
            && document.querySelector("#analysis-verdict")?.textContent.includes(words)""",
        arg=[f"The {items} items", drawn],
        polling=25,
    )
    return time.perf_counter() - start, _used() - used


def _measure(page: Any, label: str, table: bytes) -> None:
    count, size = TRAITS * ITEMS, f"{PERSONS} × {TRAITS * ITEMS}, {label}"
    page.goto("/data")
    file = {"name": "table.csv", "mimeType": "text/csv", "buffer": table}
    page.locator("input[type=file]").set_input_files(file)
    button = page.locator("#data-check")
    button.click(trial=True)
    wall, used = _until(page, button.click, count, ".js-plotly-plot .trace")
    report(f"From the click to the drawn check, {size}", wall, "s", f"{used:.1f} s of processor")

    page.get_by_role("tab", name="Try it").click()
    times = []
    for step, trait in enumerate("abcde"[:CHANGES], 1):
        tick = page.get_by_label(f"Use {trait}_1")
        tick.click(trial=True)
        page.wait_for_load_state("networkidle")
        unticked = f"[row-id='{trait}_1'] [col-id='reverse']:not(:has(input))"
        times.append(_until(page, tick.click, count - step, unticked))
    wall, used = map(statistics.median, zip(*times, strict=True))
    note = f"target {TARGET} s; {used:.1f} s of processor; median of {CHANGES}"
    report(f"From unticking an item to the redrawn page, {size}", wall, "s", note)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, chromium() as browser, Server(home) as server:
        settle(server)
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        for label, model in (("Likert", "grm"), ("sliders", "beta_2p")):
            _measure(page, label, _table(model))


if __name__ == "__main__":
    main()
