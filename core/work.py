"""How an analysis hands out its computing, without knowing where that runs.

An analysis is a light coordinator: it cuts its work into calls of module-level functions and gives
them to a `Work`. The plain `Work` here runs them in this process. The server's subclass in
`core.runs` sends them to Dask and records progress, so both give the same numbers.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from core.records import Record

A = TypeVar("A")
T = TypeVar("T")
Calls = Sequence[tuple[Any, ...]]
Span = tuple[float, float]

_listener: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)


def checkpoint(fraction: float) -> None:
    """Say from inside a call how far it is, from 0 to 1. May raise `CancelledError`.

    A call that can last over a second must come here a few times a second, from its own thread,
    because nothing else can interrupt it. It is cheap enough for every iteration of an optimiser.
    """
    if listener := _listener.get():
        listener(fraction)


@contextmanager
def listening(listener: Callable[[float], None]) -> Iterator[None]:
    """Send this thread's checkpoints to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our matrices are small: more threads double the time, and change the last digits."""
    with threadpool_limits(1, "blas"):
        yield


def side_by_side(function: Callable[[A], T], inputs: Sequence[A], threads: int) -> Iterator[T]:
    """The values as they become ready. What has not begun is dropped if the caller stops."""
    if threads == 1 or len(inputs) == 1:
        yield from map(function, inputs)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        for future in as_completed(pool.submit(function, each) for each in inputs):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class Pace:
    """Tells the time left from how fast the progress has risen."""

    _PATIENCE = 5.0
    """Seconds, before which there is too little to go by, and below which nobody needs telling."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def with_time_left(self, label: str, fraction: float, now: float) -> str:
        if self._first is None or now - self._first[0] < 1:
            # Calls that were kept from before finish at once, and say nothing of the pace.
            self._first = (self._first[0] if self._first else now, fraction)
        elapsed, gained = now - self._first[0], fraction - self._first[1]
        if elapsed < self._PATIENCE or gained < 0.01:
            return label
        left = elapsed * (1 - fraction) / gained
        if left < self._PATIENCE:
            return label
        rough = f"{5 * round(left / 5)} s" if left < 90 else f"{round(left / 60)} min"
        return f"{label}, about {rough} left"


class Work:
    """Runs calls in this process: one after another, or on threads if they release the GIL."""

    def __init__(
        self, threads: int = 1, listener: Callable[[str, float], None] | None = None
    ) -> None:
        self.threads = threads
        self._listener = listener
        self.attachments: dict[str, bytes] = {}

    def each(
        self,
        label: str,
        function: Callable[..., T],
        calls: Calls,
        *,
        span: Span = (0.0, 1.0),
        keep: type[Record] | None = None,
    ) -> Iterator[tuple[int, T]]:
        """Yield (index, `function(*calls[index])`) in the order in which the calls finish.

        `label` tells the user what is happening, and `span` is the stretch of the progress bar
        that these calls fill. Give `keep`, the record type that `function` returns, for long calls:
        the server then stores each value and reuses it after a restart or a changed request. Their
        arguments must be records or plain values.
        """
        fractions = [0.0] * len(calls)

        def note(index: int, fraction: float) -> None:
            fractions[index] = fraction
            self.advance(label, span, sum(fractions) / len(calls))

        def perform(index: int) -> tuple[int, T]:
            with listening(partial(note, index)):
                value = function(*calls[index])
            note(index, 1.0)
            return index, value

        with one_blas_thread():
            yield from side_by_side(perform, range(len(calls)), self.threads)

    def gather(
        self,
        label: str,
        function: Callable[..., T],
        calls: Calls,
        *,
        span: Span = (0.0, 1.0),
        keep: type[Record] | None = None,
    ) -> list[T]:
        """The values of `each`, in the order of the calls."""
        values = dict(self.each(label, function, calls, span=span, keep=keep))
        return [values[index] for index in range(len(calls))]

    def advance(self, label: str, span: Span, share: float) -> None:
        """Report that this share of the calls that fill `span` is done."""
        self.report(label, span[0] + (span[1] - span[0]) * share)

    def report(self, label: str, fraction: float) -> None:
        """Say what is happening, and what share of the analysis is done."""
        if self._listener:
            self._listener(label, fraction)

    def publish(self, so_far: Record) -> None:
        """Offer the result so far, of the same type as the final one. Nobody looks here."""

    def earlier(self) -> Record | None:
        """The finished result that this request changes, where that has no kept calls to reuse."""
        return None

    def attach(self, name: str, content: bytes) -> None:
        """Keep a bulky file beside the result, such as posterior draws."""
        self.attachments[name] = content
