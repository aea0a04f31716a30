"""An exponential and a sum of logarithms that the compiler can vectorise.

Calls into the C library stop a loop from using SIMD, and they would be most of a likelihood's cost.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from core.numerics.arrays import Floats

F = TypeVar("F", bound=Callable[..., Any])

_LOG_2 = math.log(2)
LARGEST_EXPONENT = 700.0
_OVERFLOW = 710.0
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12))
_MANTISSA_BITS = 52
_MANTISSA = (1 << _MANTISSA_BITS) - 1
_BIAS = 1023

# Sums may be reordered, but infinities and NaN keep their meaning: they mark a divergence.
# Nothing allocates, so slices need no reference counts.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def inlined(function: F) -> F:
    """Compile a function into the kernels that call it.

    Left as a call, it could run as one of several copies that round differently, depending on
    whether the process compiled or loaded it. A seed would then not reproduce the draws.
    """
    options: dict[str, Any] = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(F, njit(**options)(function))


def _bitcast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


_from_bits: Any = intrinsic(lambda _context, _bits: (types.float64(types.int64), _bitcast))
_to_bits: Any = intrinsic(lambda _context, _value: (types.int64(types.float64), _bitcast))


@inlined
def exponentiate(values: Floats, out: Floats) -> None:
    """exp of each value, to about 13 digits. It overflows to infinity, and never reaches zero."""
    c = _TAYLOR
    for index in range(len(values)):
        value = min(max(values[index], -LARGEST_EXPONENT), _OVERFLOW)
        twos = np.floor(value * (1 / _LOG_2) + 0.5)
        r = value - twos * _LOG_2
        r2 = r * r
        r4 = r2 * r2
        low = (c[0] + c[1] * r) + r2 * (c[2] + c[3] * r)
        middle = (c[4] + c[5] * r) + r2 * (c[6] + c[7] * r)
        high = (c[8] + c[9] * r) + r2 * (c[10] + c[11] * r)
        # Adding 2^52 leaves a whole number in the low bits, from where it becomes the exponent.
        power = _from_bits(_to_bits(twos + (2.0**_MANTISSA_BITS + _BIAS)) << _MANTISSA_BITS)
        out[index] = (low + r4 * (middle + r4 * high)) * power


@inlined
def sum_of_logs(values: Floats) -> float:
    """Of positive values. Mantissas are multiplied and exponents added, so nothing overflows."""
    total = 0.0
    for start in range(0, len(values), 1000):
        chunk = values[start : start + 1000]
        product, exponent = 1.0, 0
        for index in range(len(chunk)):
            bits = _to_bits(chunk[index])
            exponent += (bits >> _MANTISSA_BITS) - _BIAS
            product *= _from_bits((bits & _MANTISSA) | (_BIAS << _MANTISSA_BITS))
        total += math.log(product) + exponent * _LOG_2
    return total


@inlined
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@inlined
def add_multiple(target: Floats, factor: float, values: Floats) -> None:
    for index in range(len(target)):
        target[index] += factor * values[index]


@inlined
def fill(target: Floats, value: float) -> None:
    for index in range(len(target)):
        target[index] = value


@inlined
def average(values: Floats) -> float:
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    return total / len(values)
