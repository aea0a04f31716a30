"""How hot loops are compiled.

Numba's cache watches only the file of the function it compiled, so a kernel keeps the compiled
functions that it calls in its own file.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def cached(function: F, **options: Any) -> F:
    """Compile a function at its first call, and keep the code on disk if that is possible."""
    dispatcher: Any = njit(nogil=True, **options)(function)
    # Raised when neither the installation nor the user's home can be written to.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(F, dispatcher)


def compiled(function: F) -> F:
    return cached(function, error_model="numpy", fastmath={"contract", "reassoc"})
