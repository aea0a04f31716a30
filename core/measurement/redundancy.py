"""Items that say the same thing twice, and so would pass for the trait.

A fit cannot show them: a pair that has captured the trait leaves no residual of its own. So the
trait is taken from the other items, and the pair is set against that.
"""

from dataclasses import dataclass

import numpy as np

from core.measurement.correlations import FEW_PERSONS, Correlations, Members
from core.measurement.factors import has_trait, loadings_on, most_likely, one_factor
from core.numerics.correlation import Floats

_COPY = 0.99
_GAP = 0.1
"""By how much a cluster's correlations must exceed those of its items with any other."""
_LARGEST_CLUSTER = 5
_SUSPECTS = 12
"""If so many closer clusters leave the trait alone, the rest will too."""
_CLUSTER_CORRELATION = 0.7
"""Three or more items that correlate less are a narrow trait, not one question asked again."""
_REPEAT_AMONG_TRAITS = 0.8
_EXCESS = 0.15
_CRITICAL_Z = 3.3
_OVERSTATEMENT = 0.04
_CAPTURE = 0.25
"""An overstatement of reliability at which the scores measure the cluster, not the trait."""
_SAME_QUESTION = 2 / 3
"""The share of what the trait leaves open that two wordings of one question have in common."""


@dataclass(frozen=True)
class Overlap:
    """Items that share so much more than the trait that reliability would be overstated."""

    items: Members
    """The most informative one first."""
    redundant: bool
    """Whether only that one may count."""


def copies(correlations: Correlations) -> dict[int, int]:
    """Each item whose answers repeat or mirror another's, with the one that stays."""
    answered = correlations.pairs.diagonal()
    mostly_together = correlations.pairs >= np.minimum.outer(answered, answered) / 2
    # Among few persons, or few who left the usual answer, two items can coincide by chance.
    telling = correlations.pairs * np.minimum.outer(correlations.minority, correlations.minority)
    alike = (np.abs(correlations.observed) >= _COPY) & mostly_together & (telling >= FEW_PERSONS)
    np.fill_diagonal(alike, False)
    found: dict[int, int] = {}
    for item in (-answered).argsort(kind="stable").tolist():
        if item not in found:
            found |= {int(copy): item for copy in np.flatnonzero(alike[item]) if copy not in found}
            alike[:, item] = False
    return found


def doublets(correlations: Correlations) -> list[Members]:
    """The pairs that stand apart from the other items, the closest first."""
    return _clusters(_strength(correlations), 2)


def without_doublets(correlations: Correlations) -> Floats:
    """The matrix, with each pair that stands apart lowered to its items' next best correlation."""
    matrix, strength = correlations.matrix.copy(), _strength(correlations)
    for pair in doublets(correlations):
        first, second = pair
        level = np.delete(strength[pair], pair, axis=1).max(initial=0)
        matrix[first, second] = matrix[second, first] = np.copysign(level, matrix[first, second])
    return matrix


def overlaps(
    correlations: Correlations, seed: int, *, mixed: bool, critical_z: float = _CRITICAL_Z
) -> list[Overlap]:
    """Those of one dimension. A redundant one can hide another, so the search then starts again.

    Where a dimension is `mixed` from several traits, many items share more than its one factor,
    and only the closest are taken for repeats.
    """
    left, settled = np.arange(len(correlations)), []
    while True:
        part, milder = correlations.of(left), []
        largest = min(_LARGEST_CLUSTER, len(left) - 2)
        clusters = _clusters(_strength(part), largest, _REPEAT_AMONG_TRAITS if mixed else 0)
        unpaired = len(left) - len({item for cluster in clusters for item in cluster})
        for cluster in clusters[:_SUSPECTS]:
            if found := _overlap(part, cluster, unpaired, seed, critical_z):
                if found.redundant:
                    settled.append(Overlap(left[found.items], redundant=True))
                    left = np.delete(left, found.items[1:])
                    break
                milder.append(Overlap(left[found.items], redundant=False))
        else:
            return settled + milder


def _strength(correlations: Correlations) -> Floats:
    return np.abs(correlations.matrix) * correlations.weights


def _clusters(strength: Floats, largest: int, floor: float = 0) -> list[Members]:
    """Items that are all much nearer to each other than to any other, the nearest first."""
    nearest = (-strength).argsort(axis=1, kind="stable")
    ranked = np.take_along_axis(strength, nearest, axis=1)
    found = {}
    for size in range(2, min(largest, len(strength) - 1) + 1):
        for item in np.flatnonzero(ranked[:, size - 2] - ranked[:, size - 1] >= _GAP):
            cluster = np.sort([item, *nearest[item, : size - 1]])
            least = strength[np.ix_(cluster, cluster)][np.triu_indices(size, 1)].min()
            apart = least - ranked[cluster, size - 1].max() >= _GAP
            if apart and least >= max(floor, _CLUSTER_CORRELATION if size > 2 else 0):
                found[tuple(cluster)] = least
    return [np.array(own) for own in sorted(found, key=lambda own: -found[own])]


def _overlap(
    correlations: Correlations, cluster: Members, unpaired: int, seed: int, critical_z: float
) -> Overlap | None:
    """`unpaired` counts the dimension's items that are in no cluster."""
    others = np.setdiff1d(np.arange(len(correlations)), cluster)
    rest = correlations.of(others)
    loadings = np.zeros(len(correlations))
    loadings[others] = one_factor(rest)
    loadings[cluster] = loadings_on(correlations, others, loadings[others])[cluster]
    excess, error = _excess(correlations, cluster, loadings)
    if excess < max(_EXCESS, critical_z * error) or not has_trait(rest, loadings[others], seed):
        return None
    if (overstatement := _overstatement(correlations, cluster, loadings)) < _OVERSTATEMENT:
        return None
    among = np.abs(correlations.matrix[np.ix_(cluster, cluster)])[np.triu_indices(len(cluster), 1)]
    same_question = excess >= _SAME_QUESTION * (1 - among.mean() + excess)
    # Unless the plain items outnumber it, a cluster has as good a claim to be the trait.
    captures = overstatement >= _CAPTURE and unpaired > len(cluster)
    information = correlations.pairs.diagonal()[cluster] * loadings[cluster] ** 2
    return Overlap(cluster[(-information).argsort(kind="stable")], same_question or captures)


def _excess(correlations: Correlations, cluster: Members, loadings: Floats) -> tuple[float, float]:
    """The cluster's mean correlation beyond the products of its loadings, and its standard error.

    It is a mean of tetrads r_ij r_kl − r_ik r_jl, which vanish under one trait however good the
    items i and j are. The error is the delta method's for normal answers.
    """
    matrix, weights = correlations.matrix, correlations.weights
    signs = np.zeros(len(matrix))
    signs[cluster] = np.sign(matrix[cluster[0], cluster])
    outer = np.where(signs == 0, loadings, 0)
    within = np.outer(signs, signs) * weights
    within /= np.abs(within).sum()
    among = np.outer(outer, outer) * weights
    among /= max(outer @ among @ outer, 1e-9)
    across = weights * outer / np.maximum(weights @ outer**2, 1e-9)[:, None]
    own = (across * matrix).sum(axis=1)
    shared = (within * matrix).sum()
    excess = shared * (among * matrix).sum() - own @ within @ own
    gradient = within + shared * among - 2 * (within @ own)[:, None] * across
    gradient = (gradient + gradient.T) / 2
    variance = np.average(correlations.errors**2, weights=gradient**2)
    product = (gradient - np.diag((gradient * matrix).sum(axis=1))) @ matrix
    return excess, np.sqrt(2 * variance * abs((product * product.T).sum()))


def _overstatement(correlations: Correlations, cluster: Members, loadings: Floats) -> float:
    """The reliability that a one-trait fit would claim, less its scores' r² with the trait."""
    weights = correlations.weights
    matrix = weights * correlations.matrix + (1 - weights) * np.outer(loadings, loadings)
    np.fill_diagonal(matrix, 1)
    deviances, *fits = most_likely(matrix, np.array([loadings, matrix[cluster[0]]]))
    fitted, scoring = (own[deviances.argmin()] for own in fits)
    return float(scoring @ fitted - (scoring @ loadings) ** 2 / (scoring @ matrix @ scoring))
