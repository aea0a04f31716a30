"""By how much a fitted model overstates the reliability of its own scores.

It weights the items by the sample's accidents, which matters on weak scales, and it takes whatever
overlapping items share for the trait. Both show in a linear stand-in that is quick to fit again:
draw samples from it, fit one factor to each, and set what that claims against what it achieves.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.measurement.classical import SumScore
from core.measurement.correlations import wishart_roots
from core.measurement.dimensions import LEAST_ITEMS
from core.measurement.factors import MOST_COMMUNALITY, extracted, most_likely
from core.numerics.arrays import Floats
from core.numerics.estimates import Measure

Pairs = Sequence[tuple[int, int]]

_BOUND = np.sqrt(MOST_COMMUNALITY)


def optimism(score: SumScore, overlapping: Pairs, collateral: float, seed: int) -> Measure:
    """With its SD from sample to sample. The surest of the `overlapping` items come first, and
    `collateral` is the share of the trait's variance that other traits' items explain.
    """
    loadings, truth = _stand_in(score, overlapping, collateral)
    persons, items = np.isfinite(score.points).any(axis=1).sum(), len(loadings)
    values, vectors = np.linalg.eigh(truth)
    draws = int(np.clip(4000 // items, 40, 400))
    roots = (vectors * np.sqrt(values.clip(0))) @ wishart_roots(
        draws, items, max(persons - 1, 2), np.random.default_rng(seed)
    )
    roots /= np.linalg.norm(roots, axis=2, keepdims=True)
    _, fitted, weights = most_likely(roots @ roots.mT, np.tile(loadings, (draws, 1)))
    achieved = (weights @ loadings) ** 2 / (weights @ truth * weights).sum(axis=1)
    gaps = (weights * fitted).sum(axis=1) - achieved
    return Measure(value=max(gaps.mean(), 0), se=gaps.std(ddof=1))


def _stand_in(score: SumScore, overlapping: Pairs, collateral: float) -> tuple[Floats, Floats]:
    """Its loadings and correlations. A missing answer counts as an average one, and the other
    traits as one more item.
    """
    matrix, pairs = score.correlations.matrix, score.correlations.pairs
    freed, answered = _freed(len(matrix), overlapping), pairs.diagonal()
    own = extracted(matrix, score.correlations.weights * ~freed, 1)[:, 0].clip(-_BOUND, _BOUND)
    beyond = freed * (matrix - np.outer(own, own))
    own = own * np.sqrt(answered / np.isfinite(score.points).any(axis=1).sum())
    loadings = np.r_[own, np.sqrt(collateral)] if collateral > 0.01 else own
    truth = np.outer(loadings, loadings)
    truth[: own.size, : own.size] += beyond * pairs / np.sqrt(np.outer(answered, answered))
    np.fill_diagonal(truth, 1)
    return loadings, truth


def _freed(items: int, overlapping: Pairs) -> NDArray[np.bool_]:
    """The pairs that say nothing of the trait. Three items must be left to say what it is."""
    freed, paired = np.zeros((items, items), bool), set[int]()
    for first, second in overlapping:
        if items - len(paired | {first, second}) >= LEAST_ITEMS:
            paired |= {first, second}
            freed[first, second] = freed[second, first] = True
    return freed


def collateral(between: Floats, scores: Sequence[SumScore]) -> Floats:
    """For each trait, the share of its variance that the other traits' scores explain."""
    squares = (_stand_in(score, (), 0)[0] ** 2 for score in scores)
    noisy = between + np.diag([1 / max((own / (1 - own)).sum(), 0.01) for own in squares])
    return noisy.diagonal() - 1 / np.linalg.inv(noisy).diagonal()
