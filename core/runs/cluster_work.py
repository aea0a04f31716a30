"""`Work` whose calls run on Dask."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from distributed import KilledWorker

from core.errors import CancelledError, InputError
from core.records import Record
from core.runs.dispatcher import Account, Call, Dispatcher
from core.work import Calls, Span, T, Work

_SECONDS_BETWEEN_REPORTS = 0.25


class ClusterWork(Work):
    def __init__(
        self,
        dispatcher: Dispatcher,
        owner: str = "",
        listener: Callable[[str, float], None] | None = None,
    ) -> None:
        super().__init__(listener=listener)
        self._dispatcher = dispatcher
        self._account = Account(owner)
        self.cancelled = threading.Event()

    def recall(self, call: Call, keep: type[Record]) -> Record | None:
        """The value that a long call had before. Nothing is kept here."""
        return None

    def retain(self, call: Call, value: Record) -> None:
        """Keep the value of a long call."""

    def each(
        self,
        label: str,
        function: Callable[..., T],
        calls: Calls,
        *,
        span: Span = (0.0, 1.0),
        keep: type[Record] | None = None,
    ) -> Iterator[tuple[int, T]]:
        finished: SimpleQueue[Call] = SimpleQueue()
        pending = {
            Call(self._account, function, arguments, keep is not None, finished): index
            for index, arguments in enumerate(calls)
        }
        recalled: list[tuple[int, Any]] = []
        for call in list(pending):
            if keep and (known := self.recall(call, keep)) is not None:
                recalled.append((pending.pop(call), known))
        self._dispatcher.add(list(pending))
        try:
            yield from recalled
            while pending:
                if self.cancelled.is_set():
                    raise CancelledError
                left = sum(1 - call.fraction for call in pending) / len(calls)
                self.advance(label, span, 1 - left)
                with suppress(Empty):
                    call = finished.get(timeout=_SECONDS_BETWEEN_REPORTS)
                    value = _value_of(call)
                    if keep:
                        self.retain(call, value)
                    yield pending.pop(call), value
        finally:
            self._dispatcher.withdraw(self._account)


def _value_of(call: Call) -> Any:
    assert call.future is not None
    try:
        value = call.future.result()
    except KilledWorker:
        raise InputError(
            "This analysis stopped its worker process each time it was tried, most likely for "
            "want of memory. Try fewer items, persons or models."
        ) from None
    finally:
        call.future.release()
    if isinstance(value, Exception):
        raise value
    return value
