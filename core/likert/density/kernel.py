"""Compiling the kernels of the density and of the checks, which inline each other's functions."""

import zlib
from pathlib import Path

from core.numerics import vector_math
from core.numerics.compiled import cached
from core.numerics.vector_math import OPTIONS, F

_AREA = Path(__file__).parent.parent
_FILES = [*sorted(_AREA.glob("density/*.py")), *sorted(_AREA.glob("checks/*.py"))]
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in [*_FILES, Path(vector_math.__file__)]))


def kernel(function: F) -> F:
    """Compile a function that Python calls."""
    # numba notices edits only to the kernel's own file, and not to what it inlines from others.
    # It names its cache files after the function, so a new name retires them.
    function.__qualname__ += f"_{_SOURCES:x}"
    return cached(function, **OPTIONS)
