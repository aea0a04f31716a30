"""Pareto-smoothed importance sampling (Vehtari et al. 2024) for many answers at once.

ArviZ gives the same values, but one answer at a time, which would cost as much as the sampling.
"""

import math

import numpy as np
from scipy.special import exprel

from core.likert.density.kernel import kernel
from core.numerics.arrays import Floats
from core.numerics.vector_math import sum_of_logs

_PRIOR_K, _PRIOR_WEIGHT = 0.5, 10


def leave_one_out(ratios: Floats) -> tuple[Floats, Floats]:
    """Each row's elpd and Pareto k, from (answers, draws) of 1 / likelihood. Sorts `ratios`."""
    draws = ratios.shape[1]
    length = int(min(draws / 5, 3 * math.sqrt(draws)))
    ratios.sort(axis=1)
    tail, cutoff = ratios[:, -length:], ratios[:, -length - 1, None]
    # The floor keeps a constant tail, where there is nothing to smooth, from dividing by zero.
    shape, scale = _fit_pareto(np.maximum(tail - cutoff, cutoff * 1e-15))
    exponential = -np.log1p(-(np.arange(length) + 0.5) / length)
    quantiles = scale[:, None] * exponential * exprel(shape[:, None] * exponential)
    smoothed = np.minimum(cutoff + quantiles, tail[:, -1:])
    weighted = draws - length + (smoothed / tail).sum(axis=1)
    return np.log(weighted / (ratios[:, :-length].sum(axis=1) + smoothed.sum(axis=1))), shape


def _fit_pareto(excess: Floats) -> tuple[Floats, Floats]:
    """Zhang & Stephens' (2009) estimate from sorted rows, with a weak prior on the shape."""
    length = excess.shape[1]
    points = 30 + int(math.sqrt(length))
    offsets = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    rates = 1 / excess[:, -1:] + offsets / (3 * excess[:, int(length / 4 + 0.5) - 1, None])
    shapes = np.empty_like(rates)
    _profile_shapes(excess, rates, shapes, np.empty(length))
    profile = length * (np.log(-rates / shapes) - shapes - 1)
    weights = np.exp(profile - profile.max(axis=1, keepdims=True))
    rate = (weights * rates).sum(axis=1) / weights.sum(axis=1)
    shape = np.log1p(-rate[:, None] * excess).mean(axis=1)
    return (length * shape + _PRIOR_WEIGHT * _PRIOR_K) / (length + _PRIOR_WEIGHT), -shape / rate


@kernel
def _profile_shapes(excess: Floats, rates: Floats, shapes: Floats, scratch: Floats) -> None:
    for row in range(len(excess)):
        values = excess[row]
        for point in range(rates.shape[1]):
            rate = rates[row, point]
            for index in range(len(values)):
                scratch[index] = 1 - rate * values[index]
            shapes[row, point] = sum_of_logs(scratch) / len(values)
