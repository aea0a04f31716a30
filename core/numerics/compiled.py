"""How hot loops are compiled.

Numba's cache watches only the file of the function it compiled, so a kernel keeps the compiled
functions that it calls in its own file.
"""

from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})
