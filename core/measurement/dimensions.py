"""The dimensions that the answers show, and how a given set of dimensions stands against them."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.measurement.correlations import Correlations, Members
from core.measurement.factors import extracted, has_trait, loadings_on, oblimin, one_factor
from core.measurement.redundancy import without_doublets
from core.numerics.correlation import Floats

SALIENT = 0.3
LEAST_ITEMS = 3
ALIKE = 0.85
"""Two traits that correlate more can hardly be told apart."""
_ALIKE_BUT_FOR_FORM = 0.6
"""The same, for two sets of items that wording, skew or a doublet would set apart."""
_SKEW_GAP = 0.5
_NINETY_FIFTH = 1.645
_CLEARLY_BETTER = 0.1


@dataclass(frozen=True)
class Form:
    """What can make items correlate apart from their content. Each array is (items,)."""

    turned: NDArray[np.bool_]
    """Reversed since the file was written."""
    marked: NDArray[np.bool_]
    """Named as a reversed item."""
    skew: Floats

    def of(self, members: Members) -> Self:
        return type(self)(self.turned[members], self.marked[members], self.skew[members])


@dataclass(frozen=True)
class Traits:
    """One factor for each of some groups of items."""

    groups: list[Members]
    loadings: Floats
    """(items, groups): every item's correlation with every group's factor."""
    correlations: Floats
    """(groups, groups), free of the items' errors."""

    @classmethod
    def fitted(cls, correlations: Correlations, groups: list[Members]) -> Self:
        loadings = np.zeros((len(correlations), len(groups)))
        weights = np.zeros_like(loadings)
        for place, group in enumerate(groups):
            own = one_factor(correlations.of(group))
            loadings[:, place] = loadings_on(correlations, group, own)
            loadings[group, place] = weights[group, place] = own
        shared = weights.T @ (correlations.weights * correlations.matrix) @ weights
        most = (weights**2).T @ correlations.weights @ weights**2
        return cls(groups, loadings, (shared / np.maximum(most, 1e-9)).clip(-1, 1))

    def misplaced(self, correlations: Correlations) -> dict[int, int]:
        """Each item that follows another group's trait clearly more than its own, with that one."""
        size = np.abs(self.loadings)
        found = {}
        for place, group in enumerate(self.groups):
            for item in group[size[group].max(axis=1) >= SALIENT].tolist():
                best = int(size[item].argmax())
                error = np.median(correlations.errors[item, self.groups[best]])
                if size[item, best] - size[item, place] > max(_CLEARLY_BETTER, 2.5 * error):
                    found[item] = best
        return found


@dataclass(frozen=True)
class Exploration:
    """What the answers to some linked items show by themselves."""

    eigenvalues: Floats
    parallel: Floats
    """The 95th percentile of each eigenvalue for unrelated items."""
    groups: list[Members]
    pattern: Floats
    """(items, factors): the rotated loadings, before any factors were joined."""


def explore(correlations: Correlations, form: Form, seed: int) -> Exploration:
    """Parallel analysis, then fewer factors until each has three items, then none for form."""
    weights, loadings = correlations.weights, one_factor(correlations)
    # Left at 0, pairs that nobody answered together would look like separate traits.
    expected = (1 - weights) * np.outer(loadings, loadings)
    np.fill_diagonal(expected, 1)
    mean, spread = correlations.noise(correlations.errors, seed)
    parallel = mean + _NINETY_FIFTH * spread
    eigenvalues = np.linalg.eigvalsh(weights * correlations.matrix + expected)[::-1].astype(float)
    damped = replace(correlations, matrix=without_doublets(correlations))
    # A factor that is only a pair sinks to the level of noise without it. A true one that holds a
    # pair sinks a little, so it must keep only half of the margin.
    lowered = np.linalg.eigvalsh(weights * damped.matrix + expected)[::-1]
    above = (eigenvalues > parallel) & (lowered > (1 + parallel) / 2)
    count = min(int(above.cumprod().sum()), len(correlations) // LEAST_ITEMS)
    if count > 1 and not has_trait(correlations, loadings, seed):
        count = 1
    while count > 1:
        pattern, _ = oblimin(extracted(damped.matrix, weights, count))
        home, size = np.abs(pattern).argmax(axis=1), np.abs(pattern).max(axis=1)
        sound = int((np.bincount(home[size > SALIENT], minlength=count) >= LEAST_ITEMS).sum())
        if sound == count:
            groups = [np.flatnonzero(home == factor) for factor in range(count)]
            paired = (damped.matrix != correlations.matrix).any(axis=1)
            return Exploration(
                eigenvalues, parallel, _joined(damped, groups, form, paired), pattern
            )
        # Two weak factors may make one sound one, so only half of them go at once.
        count -= max((count - sound) // 2, 1)
    return Exploration(eigenvalues, parallel, [np.arange(len(correlations))], loadings[:, None])


def divided(correlations: Correlations, count: int) -> tuple[list[Members], Floats]:
    """Exactly `count` groups of at least two items, and the rotated loadings."""
    if count == 1:
        return [np.arange(len(correlations))], one_factor(correlations)[:, None]
    pattern, _ = oblimin(extracted(correlations.matrix, correlations.weights, count))
    size = np.abs(pattern)
    home = size.argmax(axis=1)
    while (sizes := np.bincount(home, minlength=count)).min() < 2:
        loss = size[np.arange(len(home)), home] - size[:, sizes.argmin()]
        home[np.where(sizes[home] > 2, loss, np.inf).argmin()] = sizes.argmin()
    return [np.flatnonzero(home == factor) for factor in range(count)], pattern


def _joined(
    correlations: Correlations, groups: list[Members], form: Form, paired: NDArray[np.bool_]
) -> list[Members]:
    """The groups, with those that are one trait made one. `paired` marks doublets' items."""
    while len(groups) > 1:
        traits = Traits.fitted(correlations, groups)
        strength = np.abs(traits.correlations)
        # A doublet draws in whichever items happen to lie nearest.
        thin = [paired[own].any() and (~paired[own]).sum() < LEAST_ITEMS for own in groups]
        same = [
            (a, b)
            for a, b in combinations(range(len(groups)), 2)
            if strength[a, b] >= _ALIKE_BUT_FOR_FORM
            and (
                strength[a, b] >= ALIKE or thin[a] or thin[b] or _differ_in_form(traits, a, b, form)
            )
        ]
        if not same:
            break
        first, second = max(same, key=lambda pair: strength[pair])
        rest = [group for place, group in enumerate(groups) if place not in (first, second)]
        groups = [*rest, np.union1d(groups[first], groups[second])]
    return groups


def _differ_in_form(traits: Traits, a: int, b: int, form: Form) -> bool:
    """Whether wording or skew alone sorts the items of two groups."""
    features = []
    for place, sign in ((a, 1), (b, np.sign(traits.correlations[a, b]))):
        group = traits.groups[place]
        loadings = sign * traits.loadings[group, place]
        clear = np.abs(loadings) >= min(SALIENT, np.abs(loadings).max())
        signs, own = np.sign(loadings[clear]), form.of(group[clear])
        features.append(np.array([(signs < 0) ^ own.turned, own.marked, signs * own.skew]))
    first, second = features
    gaps = np.maximum(
        first.min(axis=1) - second.max(axis=1), second.min(axis=1) - first.max(axis=1)
    )
    return bool((gaps >= _SKEW_GAP).any())
