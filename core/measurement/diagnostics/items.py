"""Item fit: each answer against what the same person's other answers predict.

Given those others, whichever they are, the residual has mean 0 and a known variance. So its sums
over bins of persons are independent and nearly normal, and missing answers need no care.
"""

import numpy as np
from scipy.special import chdtrc

from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.results import (
    LEAST_PERSONS,
    LEVEL,
    SMALL_DRIFT,
    SMALL_MISFIT,
    ItemFit,
    corrected,
)
from core.numerics.arrays import Floats
from core.numerics.estimates import Estimate

_LEAST_BINS, _MOST_BINS, _PER_BIN = 4, 10, 60


def item_fit(evidence: Evidence) -> ItemFit:
    beliefs, nodes, values = evidence.sample, evidence.nodes, evidence.curves.values
    means, squares = evidence.moments(values), evidence.moments(values**2)
    rises = np.einsum("jbq,jb->jq", evidence.chances * evidence.log_slopes, values)
    answers, count = evidence.answers(beliefs.bins), len(values)
    theta, observed, errors, expected = np.full((4, count, _MOST_BINS), np.nan)
    statistic, degrees, misfit = np.full((3, count), np.nan)
    for j, trait in enumerate(evidence.curves.traits):
        given = beliefs.bins[:, j] >= 0
        if given.sum() < LEAST_PERSONS:
            continue
        others = beliefs.weights[trait, given] / evidence.chances[j][beliefs.bins[given, j]]
        wanted = np.column_stack([nodes, means[j], squares[j], rises[j], rises[j] * nodes])
        level, mean, square, *moves = (others @ wanted).T / others.sum(axis=1)
        bins, own = _bins(level), answers[given, j]
        sizes = np.bincount(bins)
        terms = (level, own, mean, square - mean**2, (own - mean) ** 2, *moves)
        sums = np.array([np.bincount(bins, term) for term in terms]) / sizes
        # The model's variance is too small after a rare answer, and the answers' own without one.
        gaps, noise = sums[1] - sums[2], np.maximum(sums[3], sums[4]) / sizes + 1e-12
        shown = (j, slice(sizes.size))
        theta[shown], observed[shown], expected[shown] = sums[:3]
        errors[shown] = np.sqrt(noise)
        fitted_moves = sums[5:] if evidence.fitted else sums[:0]
        if sizes.size > max(len(fitted_moves), 1):
            degrees[j] = sizes.size - len(fitted_moves)
            statistic[j] = _beyond(gaps / errors[shown], fitted_moves / errors[shown])
            variance = max(own.var(), square.mean() - mean.mean() ** 2)
            misfit[j] = np.sqrt(max(np.average(gaps**2 - noise, weights=sizes), 0) / variance)
    p = corrected(chdtrc(degrees, statistic))
    return ItemFit(
        theta=theta,
        observed=Estimate(value=observed, se=errors),
        expected=expected,
        statistic=statistic,
        degrees=degrees,
        p=p,
        misfit=misfit,
        flagged=(p < LEVEL) & (misfit >= (SMALL_MISFIT if evidence.fitted else SMALL_DRIFT)),
    )


def _bins(levels: Floats) -> Floats:
    """Of about equal size. Persons at one level stay together."""
    count, levels = np.clip(levels.size // _PER_BIN, _LEAST_BINS, _MOST_BINS), levels.round(4)
    _, which, sizes = np.unique(levels, return_inverse=True, return_counts=True)
    bins = (count * (sizes.cumsum() - sizes / 2) / levels.size).astype(int)
    # Beside a large tie a handful can be left over, and their mean would show their own answers.
    large = np.flatnonzero(np.bincount(bins, sizes) >= levels.size / count / 2)
    return np.asarray(np.abs(bins[:, None] - large).argmin(axis=1)[which])


def _beyond(gaps: Floats, moves: Floats) -> float:
    """The sum of squares that the item's location and slope could not have absorbed."""
    return float(((gaps - np.linalg.lstsq(moves.T, gaps)[0] @ moves) ** 2).sum())
