"""Every widget in real Chromium: the first plot, slider to redraw, and the server's share."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import flask
from playwright.sync_api import Browser, Page

from benchmarks.harness import chromium, report, settle
from components.widgets.controls import Slider
from components.widgets.registry import widgets
from components.widgets.routes import routes
from components.widgets.widget import Widget
from tests.serving import Server

_MOVES = 20
_OPENINGS = 5
_FIRST_PLOTS = ("/curves", "/densities")

# A task posted from an animation frame runs once that frame has been painted.
STOPWATCH = """
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
window.firstPlot = new Promise((done) => {
  const watcher = new MutationObserver(() => {
    if (!document.querySelector(".widget .main-svg .trace")) return;
    watcher.disconnect();
    painted().then(() => done(performance.now()));
  });
  watcher.observe(document, { childList: true, subtree: true });
});
for (const act of ["keydown", "pointermove"]) addEventListener(act, ({ timeStamp }) => {
  window.redraw = new Promise((done) => {
    const stop = () => painted().then(() => done(performance.now() - timeStamp));
    document.addEventListener("widget:drawn", stop, { once: true });
    setTimeout(() => done(Infinity), 2000);
  });
}, true);
"""


def _slider(widget: Widget) -> Slider:
    hidden = widget.view(widget.defaults).hidden
    sliders = [c for c in widget.controls if isinstance(c, Slider) and c.name not in hidden]
    return min(sliders, key=lambda slider: (slider.more, isinstance(slider.step, int)))


def move_request(number: int, key: str = "densities") -> str:
    """The path that a browser GETs for one move of a slider. It needs no cookie.

    Each `number` puts the slider somewhere new, between its steps if need be, so that no cache
    can answer.
    """
    widget = widgets()[key]
    slider = _slider(widget)
    query = {control.name: control.write(control.default) for control in widget.controls}
    query[slider.name] = f"{slider.low + (slider.high - slider.low) * (number * 0.618034 % 1):.6f}"
    return f"/widgets/{key}/view?{urlencode(query)}"


def _server_milliseconds(key: str) -> float:
    app = flask.Flask(__name__)
    app.register_blueprint(routes)
    client = app.test_client()
    paths = [move_request(number, key) for number in range(200)]
    client.get(paths[0])
    start = time.process_time()
    for path in paths:
        assert client.get(path).status_code == 200
    return 1000 * (time.process_time() - start) / len(paths)


def _path(widget: Widget, home: Path) -> str:
    if widget.page:
        return widget.path({}, **({"only": widget.key} if widget.optional else {}))
    (home / "lessons").mkdir(exist_ok=True)
    lesson = f'title="-"\nsummary="-"\n[[step]]\ntitle="-"\ntext="-"\nwidget="{widget.key}"'
    (home / "lessons" / f"{widget.key}.toml").write_text(lesson)
    return f"/lessons?lesson=own-{widget.key}"


def _open(browser: Browser, address: str) -> tuple[Page, float]:
    """In a new profile, whose cache is empty."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(f"{{{STOPWATCH}}}")
    # A new window keeps Chromium busy with its own interface for a moment.
    page.wait_for_timeout(1200)
    page.goto(address)
    return page, page.evaluate("firstPlot")


def _drags(page: Page, widget: Widget) -> Iterator[float]:
    track = page.locator(
        f"#widget-{widget.key} [data-part='{_slider(widget).name}'] .mantine-Slider-track"
    )
    track.hover(force=True)
    box = track.bounding_box()
    page.mouse.down()
    page.wait_for_timeout(1000)
    for move in range(_MOVES):
        # Far enough each time to reach another value on the coarsest slider.
        page.mouse.move(box["x"] + box["width"] * ((0.1 + 0.382 * move) % 1), box["y"])
        yield page.evaluate("redraw")
        page.wait_for_timeout(40)
    page.mouse.up()


def _key_presses(page: Page, widget: Widget) -> Iterator[float]:
    slider = _slider(widget)
    page.wait_for_timeout(1000)
    thumb = page.locator(f"#widget-{widget.key} [data-part='{slider.name}'] [role=slider]")
    thumb.focus()
    position, direction = slider.default, 1
    for _ in range(_MOVES):
        if not slider.low <= position + direction * slider.step <= slider.high:
            direction = -direction
        position += direction * slider.step
        page.keyboard.press("ArrowRight" if direction > 0 else "ArrowLeft")
        yield page.evaluate("redraw")
        page.wait_for_timeout(40)


def main(*keys: str) -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        settle(server)
        timed = set()
        for widget in [widgets()[key] for key in keys or widgets()]:
            path = _path(widget, Path(home))
            if widget.page in _FIRST_PLOTS and widget.page not in timed:
                timed.add(widget.page)
                times = []
                for _ in range(_OPENINGS):
                    page, milliseconds = _open(browser, server.url + path)
                    times.append(milliseconds / 1000)
                    page.close()
                report(f"First plot, empty cache: {path}", statistics.median(times), "s", "≤ 2 s")
            page, _ = _open(browser, server.url + path)
            pressed = statistics.median(_key_presses(page, widget))
            redraw = statistics.median(_drags(page, widget))
            page.close()
            served = _server_milliseconds(widget.key)
            cost = f"≤ 50 ms; by key {pressed:.0f} ms; {served:.1f} ms of server CPU"
            report(f"Drag to painted redraw: {widget.title}", redraw, "ms", cost)


if __name__ == "__main__":
    import sys

    main(*sys.argv[1:])
