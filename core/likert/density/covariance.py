"""A block's Cholesky factor from its log SDs and correlation coordinates, and the way back."""

import math
from typing import Any

from core.likert.density.layout import BIFACTOR, DIFFERENCES, INDEPENDENT
from core.numerics.arrays import Floats
from core.numerics.vector_math import inlined


@inlined
def build_factor(block: Any, position: Floats, factor: Floats) -> float:
    """Fill the lower triangle, and return the log prior of the correlations.

    A coordinate is the inverse tanh of a partial correlation. Under LKJ these are independent
    symmetric betas (Lewandowski, Kurowicka & Joe 2009).
    """
    width, log_sds = block.width, position[block.sds :]
    if block.form == BIFACTOR:
        # The general variance that the earlier dimensions leave unexplained.
        left = math.exp(2 * log_sds[0])
        for column in range(width):
            specific = math.exp(2 * log_sds[column + 1])
            factor[column, column] = math.sqrt(left + specific)
            for row in range(column + 1, width):
                factor[row, column] = left / factor[column, column]
            left *= specific / (left + specific)
        return 0.0
    total, index = 0.0, block.correlations
    for row in range(width):
        remaining = math.exp(log_sds[row])
        if block.form != INDEPENDENT:
            for column in range(row):
                secant = 1 / math.cosh(position[index])
                factor[row, column] = remaining * math.tanh(position[index])
                remaining *= secant
                total += (2 * block.lkj + width - 2 - column) * math.log(secant)
                index += 1
        factor[row, row] = remaining
        if block.form == DIFFERENCES and row:
            factor[row, 0] -= factor[0, 0]
    return total


@inlined
def pull_back_factor(
    block: Any, position: Floats, factor: Floats, d_factor: Floats, d_position: Floats
) -> None:
    """Add the derivatives of `build_factor` and of all that used the factor."""
    width, log_sds, d_log_sds = block.width, position[block.sds :], d_position[block.sds :]
    if block.form == BIFACTOR:
        d_left = 0.0
        for column in range(width - 1, -1, -1):
            diagonal = factor[column, column]
            specific = math.exp(2 * log_sds[column + 1])
            share = specific / diagonal**2
            below = 0.0
            for row in range(column + 1, width):
                below += d_factor[row, column]
            d_sum = (d_factor[column, column] - below * (1 - share)) / (2 * diagonal)
            d_log_sds[column + 1] += 2 * specific * (d_sum + d_left * (1 - share) ** 2)
            d_left = d_sum + below / diagonal + d_left * share**2
        d_log_sds[0] += 2 * math.exp(2 * log_sds[0]) * d_left
        return
    for row in range(width - 1, -1, -1):
        later = d_factor[row, row] * factor[row, row]
        if block.form != INDEPENDENT:
            remaining = factor[row, row]
            for column in range(row - 1, -1, -1):
                index = block.correlations + row * (row - 1) // 2 + column
                partial, secant = math.tanh(position[index]), 1 / math.cosh(position[index])
                remaining /= secant
                shape = 2 * block.lkj + width - 2 - column
                d_position[index] += d_factor[row, column] * remaining * secant**2
                d_position[index] -= partial * (later + shape)
                later += d_factor[row, column] * remaining * partial
        if block.form == DIFFERENCES and row:
            d_factor[0, 0] -= d_factor[row, 0]
        d_log_sds[row] += later
