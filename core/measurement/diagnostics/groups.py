"""Differential item functioning: whether persons at one trait level answer alike in every group.

Each trait is examined by itself, so the groups may differ on each in their own way.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, entr

from core.measurement.diagnostics.effects import LEVELS, effects
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.invariance import Invariance, Step
from core.measurement.diagnostics.results import LEAST_GROUP, LEVEL, MOST_GROUPS, SMALL_ESSD, Dif
from core.numerics.arrays import Floats
from core.numerics.estimates import Estimate

_MOST_PERSONS, _AMPLE_GROUP = 20_000, 2000
_LEAST_ITEMS, _LEAST_ANSWERS = 3, 15
_LOCATION_SHARE = 0.7
"""Of the risk of a false flag. Shifts are commoner than tilts, and harder to see."""
_CLEAR = 9.2
"""The χ² on two degrees of freedom that one group in a hundred exceeds."""
_NEAR, _SETTLED, _MOST_STEPS = 2, 0.02, 25
_ITEMS_PER_RELEASE = 20
_THETA = np.linspace(-3, 3, 25)


class _Tests(NamedTuple):
    """Of one trait. The last axis is its items."""

    statistic: Floats
    location_p: Floats
    slope_p: Floats
    essd: Floats
    signed_essd: Floats
    gaps: Floats
    """(groups, items): the mean gap in the expected score, in SDs of the expected total."""
    size: Floats
    """The largest ESSD of a group that differs beyond chance itself."""

    @property
    def p(self) -> Floats:
        return np.minimum(self.location_p, self.slope_p)


def dif(evidence: Evidence, levels: Sequence[str | None]) -> Dif | None:
    """`levels` has each person's, None where unknown. None if there are not two groups."""
    answering = evidence.bins.max(axis=1) >= 0
    names, groups = _grouped(levels, answering)
    if (count := len(names)) < 2:
        return None
    rows, items = _sampled(groups, evidence.seed), evidence.bins.shape[1]
    tested = sum(own.size for own in evidence.members if own.size >= _LEAST_ITEMS)
    means, mean_errors, sds, sd_errors, shifts = np.zeros((5, count, len(evidence.members)))
    p, location_p, slope_p, delta_r2 = np.empty((4, items))
    essd, signed_essd = np.empty((2, count, items))
    anchors, flagged = np.empty((2, items), bool)
    curves = np.empty((count, items, _THETA.size))
    for d, own in enumerate(evidence.members):
        trait = _Trait(evidence, own, evidence.bins[np.ix_(rows, own)], groups[rows], count, tested)
        point, step, anchors[own] = trait.purified()
        tests, model = trait.tests(point, step), trait.model
        p[own], location_p[own], slope_p[own] = tests.p, tests.location_p, tests.slope_p
        essd[:, own], signed_essd[:, own] = tests.essd, tests.signed_essd
        delta_r2[own] = tests.statistic / trait.null_deviance
        flagged[own] = (tests.p < LEVEL) & (tests.size >= SMALL_ESSD)
        shifts[:, d] = np.nansum(tests.gaps[:, flagged[own]], axis=1)

        means[:, d], sds[:, d] = model.populations(point + step.change)
        mean_errors[1:, d], sd_errors[1:, d] = step.population_errors.T
        z = (_THETA - means[:, [d]]) / sds[:, [d]]
        expected = evidence.curves.expected(model.places(point + step.change, step.own, z), own)
        curves[:, own] = np.where(trait.answered[..., None], expected, np.nan)
        unseen = ~(trait.answered.any(axis=1) & trait.answered[0].any())
        for values in (means, mean_errors, sds, shifts):
            values[unseen, d] = np.nan
    return Dif(
        levels=names,
        sizes=np.bincount(groups[groups >= 0]).tolist(),
        left_out=(answering & (groups < 0)).sum(),
        means=Estimate(value=means, se=mean_errors),
        sds=Estimate(value=sds, se=sds * sd_errors),
        anchors=anchors,
        p=p,
        location_p=location_p,
        slope_p=slope_p,
        essd=essd,
        signed_essd=signed_essd,
        delta_r2=delta_r2,
        flagged=flagged,
        total_shift=shifts,
        theta=_THETA,
        curves=curves,
    )


def _grouped(
    levels: Sequence[str | None], answering: Floats
) -> tuple[tuple[str | None, ...], Floats]:
    """The groups' names, and each person's group or −1."""
    known = [level if counts else None for level, counts in zip(levels, answering, strict=True)]
    sizes = Counter(level for level in known if level is not None)
    common = sorted((n for n in sizes if sizes[n] >= LEAST_GROUP), key=lambda n: (-sizes[n], n))
    if len(common) > MOST_GROUPS - (sum(map(sizes.__getitem__, common)) < sizes.total()):
        common = common[: MOST_GROUPS - 1]
    pooled = sizes.total() - sum(sizes[name] for name in common) >= LEAST_GROUP
    numbers = {None: -1} | {name: number for number, name in enumerate(common)}
    groups = np.array([numbers.get(level, len(common) if pooled else -1) for level in known])
    return (*common, *[None] * pooled), groups


def _sampled(groups: Floats, seed: int) -> Floats:
    """Rows in the order of their groups. Of a huge table, small groups keep the larger share."""
    rng, share = np.random.default_rng(seed), _MOST_PERSONS / (groups >= 0).sum()
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    return np.concatenate(
        [rng.permutation(own)[: max(int(share * own.size), _AMPLE_GROUP)] for own in members]
    )


class _Trait:
    """`tested` counts the items of all traits, for which the p-values are corrected."""

    def __init__(
        self,
        evidence: Evidence,
        items: Floats,
        bins: Floats,
        groups: Floats,
        count: int,
        tested: int,
    ) -> None:
        self.model = Invariance(evidence.curves, items, evidence.nodes, bins, groups, count)
        self._tested, values = tested, evidence.curves.values[items]
        answers = np.array([(bins[groups == group] >= 0).sum(axis=0) for group in range(count)])
        self.answered = answers >= _LEAST_ANSWERS
        self._compared = self.answered & self.answered[0]
        self._compared &= (self._compared.sum(axis=1, keepdims=True) >= _LEAST_ITEMS) & (
            self._compared[1:].any(axis=0)
        )
        counts = np.array([np.bincount(own[own >= 0], None, values.shape[1]) for own in bins.T])
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        self.null_deviance = np.maximum(2 * counts.sum(axis=1) * entr(shares).sum(axis=1), 1)
        self._variances = (shares * values**2).sum(axis=1) - (shares * values).sum(axis=1) ** 2

    def purified(self) -> tuple[Floats, Step, Floats]:
        """The last point and step, and the anchors. The worst of these is let go, or on a long
        scale the worst few, while it differs by half of what is flagged and most items remain.
        """
        model, point = self.model, self.model.start
        anchors, steps = np.ones(model.items.size, bool), 0
        value, gradient, information = model.evaluate(point)
        while True:
            step = model.step(point, gradient, information, anchors)
            stuck = steps >= _MOST_STEPS
            spare = min(
                anchors.sum() - anchors.size // 2 - 1, 1 + anchors.size // _ITEMS_PER_RELEASE
            )
            if spare and (step.gain < _NEAR or stuck):
                tests = self.tests(point, step)
                suspect = anchors & (tests.p < LEVEL) & (tests.size >= SMALL_ESSD / 2)
                if suspect.any():
                    worst = np.argsort(-np.where(suspect, tests.statistic, -1))
                    anchors[worst[: min(spare, suspect.sum())]], steps = False, 0
                    continue
            if step.gain < _SETTLED or stuck:
                return point, step, anchors
            for length in (1, 0.4, 0.1):
                trial = model.evaluate(moved := point + length * step.change)
                if trial[0] > value + 0.1 * length * gradient @ step.change:
                    point, (value, gradient, information), steps = moved, trial, steps + 1
                    break
            else:
                steps = _MOST_STEPS

    def tests(self, point: Floats, step: Step) -> _Tests:
        """Shifts are tested with the slopes equal, and tilts with the shifts free."""
        model, compared, precisions = self.model, self._compared, step.precisions
        own = step.own.reshape(len(precisions), -1, 1)
        pulls = precisions @ own
        both = (own * pulls).sum(axis=(1, 2))
        shifts = np.linalg.solve(precisions[:, ::2, ::2], pulls[:, ::2])
        location = (shifts * pulls[:, ::2]).sum(axis=(1, 2))
        degrees = np.where(compared[1:].any(axis=0), self.answered[1:].sum(axis=0), np.nan)
        location_p, slope_p = (
            np.minimum(chdtrc(degrees, np.maximum(statistic, 0)) * self._tested / share, 1)
            for statistic, share in (
                (location, _LOCATION_SHARE),
                (both - location, 1 - _LOCATION_SHARE),
            )
        )
        theirs, reference = (
            model.curves.expected(model.places(point, part, LEVELS), model.items)
            for part in (step.own, 0 * step.own)
        )
        essd, signed_essd, gaps = np.where(
            compared, effects(theirs, reference, self._variances), np.nan
        )

        # A small group's noise must not lend its size to a large group's significance.
        variances = np.diagonal(np.linalg.inv(precisions), axis1=1, axis2=2)
        clear = (own[..., 0] ** 2 / variances).reshape(step.own.shape).sum(axis=2).T
        telling = compared[1:] & (clear >= np.minimum(clear.max(axis=0), _CLEAR))
        return _Tests(
            statistic=np.where(np.isnan(degrees), np.nan, both),
            location_p=location_p,
            slope_p=slope_p,
            essd=essd,
            signed_essd=signed_essd,
            gaps=gaps,
            size=np.where(telling, essd[1:], 0).max(axis=0),
        )
