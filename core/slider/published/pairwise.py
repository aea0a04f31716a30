"""Müller's model as pcIRT fits it: by the conditional likelihood of each pair of items.

Given the sum of two answers, their difference u has density ∝ exp(−u·d/2 − λu²/2) on |u| ≤ room,
whatever θ is. Here d is the difference of the two difficulties and room = 1 − |x₁ + x₂ − 1|.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.compiled import compiled
from core.numerics.estimates import Estimate
from core.numerics.progress import heartbeat
from core.slider.answers import Answers, listed
from core.slider.families.family import Family
from core.slider.items import DISPERSION, INTERCEPT, SLOPE
from core.slider.published.common import PublishedFit, on_one_trait, squeezed

_THETA_LIMIT, _PULL_LIMIT = 30.0, 2000.0

_RUNGS = 128
_STRIP = (0.5 - 12**-0.5, 0.5 + 12**-0.5)
"""The two Gauss–Legendre points."""


@compiled
def _conditional_moments(d: float, pull: float) -> Floats:
    """The log normaliser, and the two means and three covariances of (−u/2, −u²/2).

    They are smooth in the room, so they are computed on a ladder of rooms from 0 to 1, each rung
    adding a strip on either side to the integrals of the one below.
    """
    out = np.zeros((_RUNGS + 1, 6))
    top = m0 = m1 = m2 = m3 = m4 = 0.0
    for rung in range(1, _RUNGS + 1):
        room = rung / _RUNGS
        edge = room * (abs(d) - pull * room) / 2
        shrink = math.exp(min(top - edge, 0.0))
        top = max(top, edge)
        m0, m1, m2, m3, m4 = m0 * shrink, m1 * shrink, m2 * shrink, m3 * shrink, m4 * shrink
        for point in _STRIP:
            for sign in (-1, 1):
                u = sign * (rung - point) / _RUNGS
                weight = math.exp(-u * (d + pull * u) / 2 - top)
                m0, m1, m2 = m0 + weight, m1 + weight * u, m2 + weight * u**2
                m3, m4 = m3 + weight * u**3, m4 + weight * u**4
        e1, e2, e3, e4 = m1 / m0, m2 / m0, m3 / m0, m4 / m0
        out[rung, 0], out[rung, 1], out[rung, 2] = top + math.log(m0 / (4 * rung)), -e1 / 2, -e2 / 2
        out[rung, 3], out[rung, 4] = (e2 - e1**2) / 4, (e3 - e1 * e2) / 4
        out[rung, 5] = (e4 - e2**2) / 4
    return out


@compiled
def _summed_moments(d: float, pull: float, counts: Floats) -> Floats:
    moments, sums = _conditional_moments(d, pull), np.zeros(6)
    for rung in range(_RUNGS + 1):
        for k in range(6):
            sums[k] += counts[rung] * moments[rung, k]
    return sums


@compiled
def _fit_pair(first: Floats, second: Floats) -> tuple[float, float, Floats, bool]:
    """d, λ, each person's influence on the two, and whether a proper maximum was found."""
    rungs, counts = np.empty(first.size), np.zeros(_RUNGS + 1)
    t1 = t2 = 0.0
    for i in range(first.size):
        rungs[i] = min(1 - abs(first[i] + second[i] - 1), 1 - 1e-9) * _RUNGS
        counts[int(rungs[i])] += 1 - rungs[i] % 1
        counts[int(rungs[i]) + 1] += rungs[i] % 1
        t1, t2 = t1 - (first[i] - second[i]) / 2, t2 - (first[i] - second[i]) ** 2 / 2

    mean = -2 * t1 / first.size
    pull = min(0.7 / max(-2 * t2 / first.size - mean**2, 1e-9), _PULL_LIMIT)
    d = -2 * pull * mean
    sums = _summed_moments(d, pull, counts)
    for _ in range(40):
        determinant = max(sums[3] * sums[5] - sums[4] ** 2, 1e-30)
        v11, v12, v22 = sums[5] / determinant, -sums[4] / determinant, sums[3] / determinant
        g1, g2, value = t1 - sums[1], t2 - sums[2], d * t1 + pull * t2 - sums[0]
        step1, step2 = v11 * g1 + v12 * g2, v12 * g1 + v22 * g2
        proper = abs(step1 * g1 + step2 * g2) < 1e-7
        if proper or max(abs(d), abs(pull)) > _PULL_LIMIT:
            break
        length = min(1.0, _PULL_LIMIT / max(abs(step1), abs(step2)))
        for _ in range(20):
            new_d, new_pull = d + length * step1, pull + length * step2
            sums = _summed_moments(new_d, new_pull, counts)
            if new_d * t1 + new_pull * t2 - sums[0] >= value:
                break
            length /= 2
        d, pull = new_d, new_pull

    moments, influence = _conditional_moments(d, pull), np.empty((2, first.size))
    for i in range(first.size):
        u, below, part = first[i] - second[i], int(rungs[i]), rungs[i] % 1
        g1 = -u / 2 - (1 - part) * moments[below, 1] - part * moments[below + 1, 1]
        g2 = -u * u / 2 - (1 - part) * moments[below, 2] - part * moments[below + 1, 2]
        influence[0, i], influence[1, i] = v11 * g1 + v12 * g2, v12 * g1 + v22 * g2
    return d, pull, influence, proper


@dataclass(frozen=True, kw_only=True)
class PairwiseFit(PublishedFit):
    """The pairs say nothing of θ, so its mean and SD are those of the persons' estimates."""

    trait_mean: float = 0.0

    @classmethod
    def of(cls, family: Family, answers: Answers, bins: int) -> Self:
        persons, count = answers.x.shape
        x = squeezed(answers.x, persons).T.copy()
        items, influence = np.zeros((count, 3)), np.zeros((count, 3, persons))
        pairs, troubled = list(combinations(range(count), 2)), np.zeros(count, dtype=bool)
        pull, pull_influence = 0.0, np.zeros(persons)
        for first, second in pairs:
            heartbeat()
            gap, own_pull, effect, proper = _fit_pair(x[first], x[second])
            for item, sign in ((first, -1), (second, 1)):
                items[item, INTERCEPT] += sign * gap / count
                influence[item, INTERCEPT] += sign * effect[0] / count
                troubled[item] |= not proper
            pull, pull_influence = pull + own_pull, pull_influence + effect[1]
        items[:, SLOPE], items[:, DISPERSION] = 1, pull / len(pairs)
        influence[:, DISPERSION] = pull_influence / len(pairs)
        warnings: tuple[str, ...] = ()
        if troubled.any():
            names = listed(answers.names, troubled)
            warnings = (f"Improper solution: some pairs among {names} have no finite estimate.",)
        fit = cls(
            block=on_one_trait(family, answers, items, influence @ influence.transpose(0, 2, 1)),
            warnings=warnings,
            improper=bool(warnings),
            persons=persons,
        )
        return fit._standardised(answers)

    def _standardised(self, answers: Answers) -> Self:
        theta, _ = self.theta(answers)
        items = self.items.copy()
        items[:, INTERCEPT] += theta.mean()
        items[:, SLOPE] = max(theta.std(), 1e-3)
        return replace(self.with_items(items), trait_mean=theta.mean())

    def theta(self, answers: Answers) -> tuple[Floats, Floats]:
        """Maximum likelihood within ±30 on Müller's scale: the expected sum is the observed."""
        spread = self.items[0, SLOPE]
        theta = (np.linspace(-_THETA_LIMIT, _THETA_LIMIT, 241) - self.trait_mean) / spread
        expected = answers.seen @ self.means(theta).T
        total = np.nansum(squeezed(answers.x, self.persons), axis=1)
        above = np.clip((expected < total[:, None]).sum(axis=1), 1, theta.size - 1)
        low, high = (expected[np.arange(total.size), above + side] for side in (-1, 0))
        informed = answers.seen.any(axis=1)
        rise, spacing = np.where(informed, np.maximum(high - low, 1e-12), 1), theta[1] - theta[0]
        estimate = theta[above - 1] + spacing * np.clip((total - low) / rise, 0, 1)
        return informed * estimate, np.where(informed, (spread * rise / spacing) ** -0.5, 1)

    def estimates(self) -> dict[str, Estimate]:
        """With the difficulties centred, as pcIRT reports them."""
        estimates = super().estimates()
        found = estimates["difficulty"]
        return estimates | {"difficulty": found.replace(value=found.value + self.trait_mean)}
