"""The two outermost changes of variables, which warm-up fits to the posterior."""

import math

from core.numerics.arrays import Floats
from core.numerics.vector_math import add_multiple, dot, inlined


@inlined
def whiten(matrix: Floats, directions: Floats, vector: Floats, out: Floats, along: Floats) -> None:
    """Apply `matrix` to the leading coordinates and the persons' `directions`, keeping the rest.

    nutpie's diagonal mass matrix cannot undo their correlations: a slope's with its cuts, or the
    items' mean location with the persons' mean. The transpose pulls a gradient back.
    """
    dimensions, count, persons = directions.shape
    structural = len(vector) - dimensions * persons
    leading = len(along) - dimensions * count
    for index in range(leading):
        along[index] = vector[index]
    for index in range(len(vector)):
        out[index] = vector[index]
    for index in range(dimensions * count):
        dimension, direction = divmod(index, count)
        own = vector[structural + dimension * persons :]
        along[leading + index] = dot(directions[dimension, direction], own)
    for index in range(len(along)):
        moved = dot(along, matrix[index])
        if index < leading:
            out[index] = moved
        else:
            dimension, direction = divmod(index - leading, count)
            start = structural + dimension * persons
            change = moved - along[index]
            add_multiple(out[start : start + persons], change, directions[dimension, direction])


@inlined
def build_log_sds(knees: Floats, values: Floats) -> float:
    """In place, from x to the log of σ = knee × log(1 + eˣ). Returns the log Jacobian.

    On the log scale an SD that may be zero has a long left tail and a wall on the right.
    """
    total = 0.0
    for index in range(len(knees)):
        ratio = max(values[index], 0.0) + math.log1p(math.exp(-abs(values[index])))
        log_ratio = math.log(ratio)
        total += values[index] - ratio - log_ratio
        values[index] = math.log(knees[index]) + log_ratio
    return total


@inlined
def pull_back_log_sds(knees: Floats, log_sds: Floats, d_values: Floats) -> None:
    for index in range(len(knees)):
        ratio = math.exp(log_sds[index]) / knees[index]
        slope = -math.expm1(-ratio)
        d_values[index] = (d_values[index] - 1) * slope / ratio + 1 - slope
