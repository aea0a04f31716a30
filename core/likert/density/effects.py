"""Multivariate normal effects, in coordinates that suit both weak and strong data.

A row's effects are `mean + gain * (factor @ innovations)`, with standard normal innovations.
Sampling the innovations (non-centred) fails when the data pin the effects down, and sampling the
effects (centred) fails when they do not. Here each effect has a guide: a normal stand-in for its
likelihood, with a `PRECISION` p and a `PULL` h, which is p times its centre. Given the earlier
columns, an effect has prior N(μ, s²), and its coordinate z is its z-score under prior × guide:

    innovation = w s (h − p μ) + √w z,    w = 1 / (1 + p s²).

This is an exact change of variables whatever the guide. A good guide makes z nearly independent of
the SDs, from one end of their range to the other.
"""

import math
from typing import Any

from core.likert.density.layout import (
    D_GAIN,
    D_POSITION,
    D_VALUE,
    GAIN,
    INHERITED,
    INNOVATION,
    POSITION,
    PRECISION,
    PULL,
    SPREAD,
    VALUE,
)
from core.numerics.arrays import Floats
from core.numerics.vector_math import add_multiple, dot, fill, inlined, sum_of_logs


@inlined
def build_effects(block: Any, factor: Floats, lanes: Floats) -> float:
    """Turn the means in `VALUE` into effects, and return their log prior with the Jacobian.

    Keeps √w in `SPREAD`, and the earlier columns' part of `factor @ innovations` in `INHERITED`.
    """
    rows, total = block.rows, 0.0
    for column in range(block.width):
        start = block.effects + column * rows
        own = slice(start, start + rows)
        inherited, innovation = lanes[INHERITED, own], lanes[INNOVATION, own]
        fill(inherited, 0.0)
        for earlier in range(column):
            first = block.effects + earlier * rows
            add_multiple(inherited, factor[column, earlier], lanes[INNOVATION, first:])
        position, precision, pull = lanes[POSITION, own], lanes[PRECISION, own], lanes[PULL, own]
        value, gain, spread = lanes[VALUE, own], lanes[GAIN, own], lanes[SPREAD, own]
        diagonal = factor[column, column]
        for row in range(rows):
            spread[row] = 1 / math.sqrt(1 + precision[row] * (gain[row] * diagonal) ** 2)
        for row in range(rows):
            mean, sd, root = (
                value[row] + gain[row] * inherited[row],
                gain[row] * diagonal,
                spread[row],
            )
            drawn = root * (root * sd * (pull[row] - precision[row] * mean) + position[row])
            innovation[row] = drawn
            value[row] = mean + sd * drawn
        total += sum_of_logs(spread) - dot(innovation, innovation) / 2
    return total


@inlined
def pull_back_effects(block: Any, factor: Floats, d_factor: Floats, lanes: Floats) -> None:
    """From derivatives by the effects in `D_VALUE` to those by the means, left in the same place.

    Also sets the derivatives by the gains, the coordinates and the factor.
    """
    rows = block.rows
    for column in range(block.width - 1, -1, -1):
        start = block.effects + column * rows
        own = slice(start, start + rows)
        position, precision, pull = lanes[POSITION, own], lanes[PRECISION, own], lanes[PULL, own]
        value, gain, spread = lanes[VALUE, own], lanes[GAIN, own], lanes[SPREAD, own]
        inherited, innovation = lanes[INHERITED, own], lanes[INNOVATION, own]
        d_value, d_gain, d_position = (
            lanes[D_VALUE, own],
            lanes[D_GAIN, own],
            lanes[D_POSITION, own],
        )
        diagonal, d_diagonal = factor[column, column], 0.0
        # Until the last loop, `d_position` holds derivatives by innovations and `d_gain` by s.
        for row in range(rows):
            d_position[row] += d_value[row] * gain[row] * diagonal - innovation[row]
        for row in range(rows):
            sd, weight = gain[row] * diagonal, spread[row] ** 2
            rate = precision[row] * sd * weight
            residual = pull[row] - precision[row] * (value[row] - sd * innovation[row])
            by_sd = residual * weight * (1 - 2 * rate * sd) - position[row] * rate * spread[row]
            d_gain[row] = d_value[row] * innovation[row] + d_position[row] * by_sd - rate
        for row in range(rows):
            d_diagonal += d_gain[row] * gain[row]
            rate = precision[row] * gain[row] * diagonal * spread[row] ** 2
            d_value[row] -= d_position[row] * rate
        for row in range(rows):
            d_gain[row] = d_gain[row] * diagonal + d_value[row] * inherited[row]
            d_position[row] *= spread[row]
        d_factor[column, column] = d_diagonal
        for earlier in range(column):
            first = block.effects + earlier * rows
            theirs, d_theirs = lanes[INNOVATION, first:], lanes[D_POSITION, first:]
            entry, d_entry = factor[column, earlier], 0.0
            for row in range(rows):
                d_inherited = d_value[row] * gain[row]
                d_entry += d_inherited * theirs[row]
                d_theirs[row] += d_inherited * entry
            d_factor[column, earlier] = d_entry
