"""Reading tables: beside pandas, which only parses, and from upload to preview in a browser."""

import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from benchmarks.harness import chromium, peak_megabytes, report, seconds, settle
from core.tables import limits
from core.tables.interpret import interpret
from core.tables.read import read_table
from core.tables.reading import Reading
from tests.decoys import FAULTS, outcomes
from tests.serving import Server


def wide(persons: int, items: int, high: int = 100) -> pd.DataFrame:
    random = np.random.default_rng(0)
    latent = random.normal(size=(persons, 1)) + random.normal(size=(persons, items))
    answers = np.round(high / (1 + np.exp(-1.5 * latent))).astype(int)
    return pd.DataFrame(answers).add_prefix("item").rename_axis("id").reset_index()


def long(persons: int, items: int) -> pd.DataFrame:
    frame = wide(persons, items).melt("id", var_name="item", value_name="resp")
    return frame.assign(cov_group=np.where(frame.id % 2, "a", "b"), wave=1)


def csv(frame: pd.DataFrame) -> bytes:
    return frame.to_csv(index=False).encode()


def beside_pandas(what: str, content: bytes) -> None:
    def peer() -> None:
        frame = pd.read_csv(io.BytesIO(content))
        if "resp" in frame:
            frame.pivot(index="id", columns="item", values="resp")

    ours = seconds(lambda: interpret(read_table(content, "a.csv", Reading()), Reading()), 3)
    theirs = seconds(peer, 3)
    note = f"pandas, without any check, {theirs:.3g} s: {ours / theirs:.1f} times as long"
    report(f"File to responses, {what}", ours, "s", note)


def until_shown(page: Page, path: Path, selector: str) -> float:
    page.goto("/data")
    field = page.wait_for_selector("input[type=file]", state="attached")
    page.wait_for_load_state("networkidle")
    start = time.perf_counter()
    field.set_input_files(path)
    # Playwright's own waiting soon looks only twice a second.
    while not page.locator(selector).count():
        assert time.perf_counter() - start < 120, f"{selector} did not appear"
        page.wait_for_timeout(25)
    return time.perf_counter() - start


def in_browser(folder: Path, small: bytes, large: bytes) -> None:
    contents = {
        "small": small,
        "large": large,
        "size": b"1,2\n" * (limits.MAX_BYTES // 4 + 1),
        "rows": b"a,b\n" + b"1,2\n" * (limits.MAX_ROWS + 1),
        "columns": csv(wide(1000, limits.MAX_COLUMNS)),
        "persons": csv(wide(limits.MAX_PERSONS + 1, 10)),
        "items": csv(wide(1000, limits.MAX_ITEMS + 1)),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    drawn = ".data-columns .data-bars"
    with Server(folder / "home", workers=1) as server, chromium() as browser:
        settle(server)
        page = browser.new_context(base_url=server.url).new_page()
        page.set_default_timeout(120_000)
        first = until_shown(page, folder / "small", drawn)
        later = np.median([until_shown(page, folder / "small", drawn) for _ in range(3)])
        report("Upload to preview, 1,000 × 50", later, "s", f"target 1 s; the first, {first:.2g} s")
        with peak_megabytes(server.process.pid) as peak:
            before = peak()
            taken = until_shown(page, folder / "large", drawn)
        report("Upload to preview, 1,000,000 long rows", taken, "s", "target 10 s")
        note = f"target 1,000 MB; the whole server held {before:,.0f} MB before"
        report("Memory added by those rows", peak() - before, "MB", note)
        start = time.perf_counter()
        page.get_by_label("Reverse item0").check()
        page.get_by_text("Reversed: 1 item").wait_for()
        report("One correction to those rows", time.perf_counter() - start, "s")
        for name in ("size", "rows", "columns", "persons", "items"):
            taken = until_shown(page, folder / name, ".notice-error:has-text('limit')")
            report(f"Refusal past the limit on {name}", taken, "s", "target 2 s")


def readings(clean: int = 2000, faulty: int = 200) -> None:
    """How simulated questionnaires come out, with random names, decoy columns, codes and skew."""
    for fault, count in {None: clean, **dict.fromkeys(FAULTS, faulty)}.items():
        tally = outcomes(range(10**6, 10**6 + count), fault)
        note = f"{tally['right']:,} right at once, {tally['asked']:,} after a question"
        report(f"Wrong of {count:,} readings, {fault or 'clean'}", tally["wrong"], "tables", note)


def main() -> None:
    small, large = csv(wide(1000, 50)), csv(long(20_000, 50))
    beside_pandas("1,000 × 50", small)
    beside_pandas("100,000 × 50", csv(wide(100_000, 50)))
    beside_pandas("1,000,000 long rows", large)
    readings()
    with tempfile.TemporaryDirectory() as folder:
        in_browser(Path(folder), small, large)


if __name__ == "__main__":
    main()
