"""What the benchmarks share. Each module has a `main()` that prints its rows with `report`."""

import multiprocessing
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import psutil

from tests.serving import Server, chromium_path, wait_for

if TYPE_CHECKING:
    from playwright.sync_api import Browser


def seconds(function: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def megabytes(process_id: int | None = None, *, shared_once: bool = False) -> float:
    """The resident memory of a process and its descendants, by default this one.

    A library that several have loaded counts for each, unless `shared_once`, which needs Linux.
    """
    root = psutil.Process(process_id)
    total = 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss if shared_once else process.memory_info().rss
    return total / 1e6


@contextmanager
def peak_megabytes(process_id: int | None = None) -> Iterator[Callable[[], float]]:
    """Watch `megabytes` during the block. Gives a function that tells the highest reading."""
    readings = [megabytes(process_id)]
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                readings.append(megabytes(process_id))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield lambda: max(readings)
    finally:
        finished.set()


def alone(function: Callable[..., tuple[float, float]], *arguments: Any) -> tuple[float, float]:
    """In a process of its own, so that the memory is that of this job."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def report(what: str, value: float, unit: str, note: str = "") -> None:
    """Print a row. `note` gives the target, or the peer and the ratio to it."""
    shown = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    print(f"| {what} | {shown} {unit} | {note} |", flush=True)


def settle(server: Server) -> None:
    """Wait until the workers have loaded their kernels, which they do after each start."""

    def used() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in server.processes())

    def idle() -> bool:
        before = used()
        time.sleep(2)
        return used() - before < 0.3

    wait_for(idle, seconds=600)


@contextmanager
def chromium() -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium_path())
