"""Dragging a cut or a price in real Chromium: from the pointer's move to the painted plots."""

import statistics
import tempfile
import time
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Page

from benchmarks.harness import chromium, report, settle
from benchmarks.widgets import STOPWATCH
from components.design.cuts import WIDGET
from components.widgets.frame import frame
from core.design.scales import Scenario, placements
from tests.serving import Server

_MOVES = 40


def redraws(page: Page, selector: str = ".cut-handle") -> Iterator[float]:
    """The milliseconds that each move of the last such handle takes."""
    handle = page.locator(selector).last
    handle.hover()
    page.wait_for_timeout(1500)
    page.evaluate(f"() => {{{STOPWATCH}}}")
    box = handle.bounding_box()
    page.mouse.down()
    for move in range(1, _MOVES + 1):
        page.mouse.move(box["x"] + box["width"] / 2 + 3 * move, box["y"] + box["height"] / 2)
        yield page.evaluate("redraw")
        page.wait_for_timeout(30)
    page.mouse.up()


def server_milliseconds(cuts: tuple[float, ...]) -> float:
    start = time.process_time()
    for move in range(200):
        values = {**WIDGET.defaults, "cuts": (*cuts[:-1], cuts[-1] + move / 100)}
        frame(WIDGET, WIDGET.view(values))
    return 1000 * (time.process_time() - start) / 200


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        settle(server)
        for points in (5, 11, 21):
            cuts = tuple(placements(Scenario(points=points))["optimal"].cuts.round(2).tolist())
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(server.url + WIDGET.path({"cuts": cuts}))
            times = list(redraws(page))
            page.close()
            note = (
                f"≤ 50 ms; 90% within {np.quantile(times, 0.9):.0f} ms; "
                f"{server_milliseconds(cuts):.1f} ms of server CPU"
            )
            report(f"Drag to painted redraw, W = {points}", statistics.median(times), "ms", note)
        for products in (3, 6):
            page = browser.new_page(viewport={"width": 1366, "height": 1000})
            page.goto(
                f"{server.url}/results/example-conjoint?tab=market&market.products={products}"
            )
            times = list(redraws(page, "[data-part='A4'] .mantine-Slider-thumb"))
            page.close()
            what = f"Drag of a price to painted shares, {products} products"
            note = f"≤ 100 ms; 90% within {np.quantile(times, 0.9):.0f} ms"
            report(what, statistics.median(times), "ms", note)


if __name__ == "__main__":
    main()
