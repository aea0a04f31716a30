"""Handing freed memory back to the system."""

import ctypes
import gc
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LARGE_SECONDS = 3.0
"""Work that ends sooner has little to hand back, and would only be slowed."""


@contextmanager
def released() -> Iterator[None]:
    """glibc keeps what a large fit has freed, so every process would stay at its peak."""
    started = time.monotonic()
    try:
        yield
    finally:
        if time.monotonic() - started > _LARGE_SECONDS:
            gc.collect()
            if platform.libc_ver()[0] == "glibc":
                ctypes.CDLL(None).malloc_trim(0)
