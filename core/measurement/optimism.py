"""By how much a fitted model overstates the reliability of its own scores.

It weights the items by the sample's accidents, which matters on weak scales, and it takes whatever
overlapping items share for the trait. Both show in a linear stand-in that is quick to fit again:
draw samples from it, fit one factor to each, and set what that claims against what it achieves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from core.measurement.classical import SumScore
from core.measurement.correlations import Correlations, wishart_roots
from core.measurement.dimensions import LEAST_ITEMS
from core.measurement.factors import MOST_COMMUNALITY, extracted, most_likely
from core.measurement.redundancy import overlaps
from core.numerics.arrays import Floats
from core.numerics.estimates import Measure

Pairs = Sequence[tuple[int, int]]

_BOUND = np.sqrt(MOST_COMMUNALITY)
_SUSPECT_Z = 2.3
"""It takes less evidence to allow for a pair than to name it."""
_PATTERNS = 300


def optimism(score: SumScore, overlapping: Pairs, collateral: float, seed: int) -> Measure:
    """With its SD from sample to sample. The surest of the `overlapping` items come first, and
    `collateral` is the share of the trait's variance that other traits' items explain.
    """
    suspects = overlaps(score.correlations, seed, mixed=False, critical_z=_SUSPECT_Z)
    pairs = [*overlapping, *(pair for own in suspects for pair in combinations(own.items, 2))]
    model, random = _StandIn.of(score, pairs, collateral), np.random.default_rng(seed)
    gaps = model.overstatements(model.refitted(random), random)
    return Measure(value=max(gaps.mean(), 0), se=gaps.std(ddof=1))


def collateral(between: Floats, scores: Sequence[SumScore]) -> Floats:
    """For each trait, the share of its variance that the other traits' scores explain."""
    errors = []
    for score in scores:
        given, explained = np.isfinite(score.points), np.minimum(score.loadings**2, _BOUND**2)
        information = given[given.any(axis=1)].mean(axis=0) @ (explained / (1 - explained))
        errors.append(1 / max(information, 0.01))
    noisy = between + np.diag(errors)
    return noisy.diagonal() - 1 / np.linalg.inv(noisy).diagonal()


@dataclass(frozen=True)
class _StandIn:
    """Standardised items on one factor. The other traits count as one more item."""

    loadings: Floats
    beyond: Floats
    """(items, items): what pairs share beside the trait."""
    given: Floats
    """(persons, items): 1 for an answer."""

    @classmethod
    def of(cls, score: SumScore, overlapping: Pairs, collateral: float) -> Self:
        loadings, beyond = _loadings(score.correlations, overlapping)
        given = np.isfinite(score.points)
        given = given[given.any(axis=1)].astype(np.float32)
        if collateral < 0.01:
            return cls(loadings, beyond, given)
        always = np.pad(given, ((0, 0), (0, 1)), constant_values=1)
        return cls(np.r_[loadings, np.sqrt(collateral)], np.pad(beyond, (0, 1)), always)

    def refitted(self, random: np.random.Generator) -> Floats:
        """(draws, items): the loadings that other samples of this size would give.

        A missing answer counts as an average one, which shrinks a loading by a known factor.
        """
        persons, items = self.given.shape
        shrunk = np.sqrt(self.given.mean(axis=0, dtype=float))
        together = self.given.T @ self.given / persons / np.outer(shrunk, shrunk)
        truth = np.outer(self.loadings * shrunk, self.loadings * shrunk) + self.beyond * together
        np.fill_diagonal(truth, 1)
        values, vectors = np.linalg.eigh(truth)
        draws = int(np.clip(4000 // items, 40, 400))
        noise = wishart_roots(draws, items, max(persons - 1, 2), random)
        roots = (vectors * np.sqrt(values.clip(0))) @ noise
        roots /= np.linalg.norm(roots, axis=2, keepdims=True)
        fitted = most_likely(roots @ roots.mT, np.tile(self.loadings * shrunk, (draws, 1)))[1]
        return (fitted / shrunk).clip(-_BOUND, _BOUND)

    def overstatements(self, fitted: Floats, random: np.random.Generator) -> Floats:
        """For each row of loadings, over the patterns of answers that the persons gave."""
        given = random.choice(self.given, _PATTERNS).T
        weights = fitted / (1 - fitted**2)
        precision = 1 + (weights * fitted) @ given
        signal = (weights * self.loadings) @ given
        a, b = np.nonzero(self.beyond)
        noise = (weights**2 * (1 - self.loadings**2)) @ given
        noise += (weights[:, a] * weights[:, b] * self.beyond[a, b]) @ (given[a] * given[b])
        variance = ((signal**2 + noise) / precision**2).mean(axis=1)
        return (1 - 1 / precision).mean(axis=1) - (signal / precision).mean(axis=1) ** 2 / variance


def _loadings(correlations: Correlations, overlapping: Pairs) -> tuple[Floats, Floats]:
    """From the pairs that do not overlap, and what the others share beyond those loadings.

    Three items must be left to say what the trait is. Of four, either two could be the pair, so
    the two that are left may not claim the trait for themselves either.
    """
    items, paired = len(correlations), set[int]()
    freed = np.zeros((items, items), bool)
    for first, second in overlapping:
        if items - len(paired | {first, second}) >= (2 if items == 4 else LEAST_ITEMS):
            paired |= {first, second}
            freed[first, second] = freed[second, first] = True
    loadings = extracted(correlations.matrix, correlations.weights * ~freed, 1)[:, 0]
    if items == 4 and paired:
        inside = np.isin(np.arange(items), list(paired))
        ratio = abs(loadings[inside].prod()) / max(abs(loadings[~inside].prod()), 1e-9)
        loadings *= np.clip(ratio, 0.01, 1) ** np.where(inside, -0.25, 0.25)
        freed = (inside[:, None] == inside) & ~np.eye(items, dtype=bool)
    loadings = loadings.clip(-_BOUND, _BOUND)
    return loadings, freed * (correlations.matrix - np.outer(loadings, loadings))
