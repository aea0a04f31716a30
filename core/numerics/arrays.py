"""The type of the arrays that the numerics pass around."""

from typing import Any

from numpy.typing import NDArray

Floats = NDArray[Any]
