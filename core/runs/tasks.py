"""What runs on a Dask worker."""

import time
from collections.abc import Callable
from typing import Any

from distributed import get_worker

from core.errors import CancelledError, InputError
from core.runs import memory
from core.runs.kinds import KINDS
from core.work import listening

PROGRESS_TOPIC = "scalewright-progress"
_SECONDS_BETWEEN_REPORTS = 0.25


class Task:
    """One call, wrapped so that Dask neither searches its arguments nor prints them in a log."""

    def __init__(self, key: str, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._key = key
        self._function = function
        self._arguments = arguments
        self._reported = 0.0

    def perform(self) -> Any:
        """The call's value, or the refusal with which it ended."""
        self._reported = time.monotonic()
        try:
            with memory.released(), listening(self._listen):
                return self._function(*self._arguments)
        except (InputError, CancelledError) as error:
            return error

    def _listen(self, fraction: float) -> None:
        if time.monotonic() - self._reported < _SECONDS_BETWEEN_REPORTS:
            return
        self._reported = time.monotonic()
        worker = get_worker()
        # Dask cannot interrupt a task, but marks it once its client has let go of it or is gone.
        state = worker.state.tasks.get(self._key)
        if state is None or state.state == "cancelled":
            raise CancelledError
        worker.log_event(PROGRESS_TOPIC, [self._key, float(fraction)])


def warm(kind: str) -> None:
    KINDS[kind].warm()
