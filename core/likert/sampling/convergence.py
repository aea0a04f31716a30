"""Rank-normalised R-hat and effective sample sizes (Vehtari et al. 2021), for many parameters.

ArviZ gives the same values, but one parameter at a time, which is too slow to repeat after every
round of sampling.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.special import ndtri

from core.numerics.arrays import Floats

_VALUES_AT_ONCE = 200_000


class Convergence(NamedTuple):
    """Each is (parameters,)."""

    rhat: Floats
    ess_bulk: Floats
    ess_tail: Floats


def convergence(draws: Floats) -> Convergence:
    """Of (parameters, chains, draws), with an even number of draws."""
    parts = np.array_split(draws, min(1 + draws.size // _VALUES_AT_ONCE, len(draws)))
    # Chains that never move have no variance. The NaN that follows meets no target.
    with np.errstate(divide="ignore", invalid="ignore"):
        return Convergence(*np.concatenate([_convergence(part) for part in parts], axis=1))


def _convergence(draws: Floats) -> Floats:
    parameters, chains, length = draws.shape
    halves = draws.reshape(parameters, 2 * chains, length // 2)
    bulk, ordered = _normal_scores(halves)
    count = ordered.shape[1]
    median = ordered[:, count // 2 - 1 : count // 2 + 1].mean(axis=1)
    folded, _ = _normal_scores(np.abs(halves - median[:, None, None]))
    tails = [
        _ess((halves <= ordered[:, int(share * (count - 1)), None, None]).astype(np.float32))
        for share in (0.05, 0.95)
    ]
    return np.array([np.maximum(_rhat(bulk), _rhat(folded)), _ess(bulk), np.minimum(*tails)])


def _normal_scores(draws: Floats) -> tuple[Floats, Floats]:
    """The normal quantile of each draw's rank, and each parameter's sorted draws.

    Equal draws share their mean rank, because the order of their sorting depends on the processor.
    """
    flat = draws.reshape(len(draws), -1)
    order, count = flat.argsort(axis=1), flat.shape[1]
    ordered = np.take_along_axis(flat, order, axis=1)
    starts = np.ones(flat.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    first = np.flatnonzero(starts)
    lengths = np.diff(first, append=flat.size)
    by_half_rank = ndtri((np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4))
    quantiles = np.repeat(by_half_rank[2 * (first % count) + lengths - 1], lengths)
    scores: NDArray[Any] = np.empty(flat.shape, np.float32)
    np.put_along_axis(scores, order, quantiles.reshape(flat.shape), axis=1)
    return scores.reshape(draws.shape), ordered


def _rhat(draws: Floats) -> Floats:
    between, within = draws.mean(axis=2).var(axis=1, ddof=1), draws.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt(1 - 1 / draws.shape[2] + between / within)


def _ess(draws: Floats) -> Floats:
    parameters, chains, length = draws.shape
    means, padded = draws.mean(axis=2, keepdims=True), fft.next_fast_len(2 * length, real=True)
    power = (np.abs(fft.rfft(draws - means, padded)) ** 2).mean(axis=1)
    autocovariance = fft.irfft(power, padded)[:, : length - length % 2] / length
    within = autocovariance[:, :1] * length / (length - 1)
    correlation = 1 - (within - autocovariance) / (
        autocovariance[:, :1] + means.var(axis=1, ddof=1)
    )
    correlation[:, 0] = 1
    # Geyer's initial monotone sequence: sums of neighbouring lags, while they stay positive.
    pairs = np.minimum.accumulate(correlation[:, ::2] + correlation[:, 1::2], axis=1)
    end = np.minimum((pairs > 0).sum(axis=1), pairs.shape[1] - 1)
    kept = np.where(np.arange(pairs.shape[1]) < end[:, None], pairs, 0).sum(axis=1)
    time = 2 * kept - 1 + np.maximum(correlation[np.arange(parameters), 2 * end], 0)
    return chains * length / np.maximum(time, 1 / np.log10(chains * length))
