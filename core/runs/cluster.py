"""Reaching Dask: a cluster of our own on loopback, or the scheduler that the settings name."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import dask
from distributed import Client, LocalCluster

from core.errors import InputError
from core.runs import tls
from core.runs.settings import Settings

_CONFIGURATION = {
    # A call that has killed its worker three times is given up.
    "distributed.scheduler.allowed-failures": 2,
    # By default a worker that takes 15 s to start again, as on a busy laptop, is closed for good.
    "distributed.deploy.lost-worker-timeout": "1h",
    "distributed.worker.preload": [tls.__name__],
    "distributed.worker.profile.enabled": False,
    # Dask's self-monitoring would keep a sixth of a core busy while nothing runs.
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.large-graph-warning-threshold": "2GB",
    "distributed.admin.low-level-log-length": 100,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Dask has glibc return all memory above 64 kB at once. Every NumPy temporary is then faulted
    # in afresh, which doubles the time of a fit. These are the values to which glibc would adapt.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**26,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}
_CONNECT_SECONDS = 5


@contextmanager
def connected(
    settings: Settings, scratch: Path | None = None, log_level: int = logging.ERROR
) -> Iterator[Client]:
    """A client. Dask's own settings, such as `DASK_DISTRIBUTED__COMM__TLS__*`, give it its keys."""
    tls.dask_setup()
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_CONFIGURATION))
        if settings.scheduler:
            try:
                client = Client(settings.scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise InputError(
                    f"The Dask scheduler at {settings.scheduler} cannot be reached."
                ) from error
        else:
            # Windows cannot delete what a worker that is still ending has open.
            temporary = partial(tempfile.TemporaryDirectory, ignore_cleanup_errors=True)
            cluster = LocalCluster(
                n_workers=settings.workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                # Keys made for this run, so that other accounts on the machine cannot send it code.
                security=True,
                protocol="tls://",
                memory_limit=0,
                local_directory=str(scratch or stack.enter_context(temporary())),
                silence_logs=log_level,
            )
            client = Client(stack.enter_context(cluster), set_as_default=False)
        yield stack.enter_context(client)
