"""One run of nutpie's NUTS on one chain."""

import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np
import pyarrow
from numpy.typing import NDArray

from core.errors import CancelledError
from core.likert.density.joint import Density
from core.numerics.arrays import Floats

with warnings.catch_warnings():
    # nutpie imports ArviZ, which announces its next release on standard error.
    warnings.simplefilter("ignore", FutureWarning)
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

Statistics = dict[str, NDArray[Any]]

STATISTICS = ("diverging", "n_steps", "energy", "step_size")
_NOTHING = {"nothing": np.zeros(1)}
_POLL_SECONDS = 0.05


def run_nuts(
    density: Density,
    start: Floats,
    keep: Callable[[int, Floats], None],
    stop: threading.Event,
    *,
    tune: int,
    draws: int,
    **settings: Any,
) -> Statistics:
    """Hand each point to `keep`, with a number that is negative while nutpie adapts.

    The caller thus stores only what it needs of a draw.
    """
    numbers = count(-tune)

    def on_draw(point: Floats) -> dict[str, Floats]:
        keep(next(numbers), point)
        return _NOTHING

    model = from_pyfunc(
        len(start),
        lambda: density,
        lambda *_seeds: on_draw,
        [np.dtype(float)],
        [(1,)],
        list(_NOTHING),
        make_initial_point_fn=lambda _seed: start,
    )
    sampler = nutpie.sample(
        model,
        tune=tune,
        draws=draws,
        chains=1,
        cores=1,
        blocking=False,
        progress_bar=False,
        return_raw_trace=True,
        **settings,
    )
    while not stop.is_set():
        with suppress(TimeoutError):
            batch = sampler.wait(timeout=_POLL_SECONDS).get_arrow_trace()[1][0]
            return {
                name: pyarrow.array(batch.column(name)).to_numpy(False)[tune:].copy()
                for name in STATISTICS
            }
    sampler.cancel()
    raise CancelledError
