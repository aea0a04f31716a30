"""Persons who may not have tried: erratic answers, long strings of one answer, and haste.

The cut-offs come from persons simulated from the model, so no respondent's flag depends on another.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.results import PersonFit
from core.numerics.arrays import Floats

_CHANCE, _RUN_CHANCE = 0.02, 0.005
"""The most that may be flagged of persons who follow the model, by their fit and by their runs."""
_CAUGHT = 0.9
"""The share of random responders that is enough to flag."""
_SIMULATED, _SIMULATED_SHORT, _RANDOM = 2000, 800, 400
_LEAST_ANSWERS, _LEAST_RUN = 5, 8
_SLIPS = 0.05
"""The share of random answers that the statistic allows for, so that one slip flags nobody."""
_LEAST_VARIANCE = 0.1
"""Added for each answer. At an end of the trait the model leaves next to none."""
_PACE, _PACE_UNSEEN = 2.0, 1.0


class Form(NamedTuple):
    """How the respondents saw the items."""

    order: Floats | list[int]
    """The columns of the codes, as they were asked."""
    mirrored: Floats | list[bool]
    """For each column of the codes, whether its answers were reversed for the fit."""
    turned: Collection[int] = ()
    """The traits whose other end the user made high. That must change nobody's flag."""


def person_fit(
    evidence: Evidence,
    layout: Form | None = None,
    seconds: Floats | None = None,
    least_pace: float | None = None,
) -> PersonFit:
    """`seconds` is each person's completion time, NaN where unknown."""
    bins, items = evidence.bins, evidence.bins.shape[1]
    layout = layout or Form(np.arange(items), np.zeros(items, bool))
    answered, fit = (bins >= 0).sum(axis=1), _fit(evidence, bins)
    runs = _longest_runs(evidence, evidence.positions(), bins, layout)
    fit_cutoff, run_cutoff, chance = _cutoffs(evidence, layout, answered)
    fit[answered < _LEAST_ANSWERS] = np.nan

    hasty = np.zeros(len(bins), bool)
    pace = np.full(len(bins), np.nan) if seconds is None else seconds / np.maximum(answered, 1)
    if (timed := (pace > 0) & (answered > 0)).any():
        if least_pace is None:
            # Some items, such as single adjectives, are quick for everybody.
            least_pace = min(_PACE, np.median(pace[timed]) / 2) if evidence.fitted else _PACE_UNSEEN
        hasty = timed & (pace < least_pace)
    return PersonFit(
        fit=fit,
        fit_cutoff=fit_cutoff,
        longest_run=runs,
        run_cutoff=run_cutoff,
        erratic=fit < fit_cutoff,
        repetitive=runs >= run_cutoff,
        hasty=hasty,
        least_pace=least_pace if timed.any() else None,
        chance=chance,
    )


def _fit(evidence: Evidence, bins: Floats) -> Floats:
    """Like l_z, but averaged over the posterior, which gives it mean 0 on a scale of any length."""
    chances = evidence.chances
    sizes = np.array([own.max() + 1 for own in evidence.curves.bins])
    scores = np.log(chances + _SLIPS / sizes[:, None, None])
    scores -= (chances * scores).sum(axis=1, keepdims=True)
    variances = (chances * scores**2).sum(axis=1) + _LEAST_VARIANCE
    total, variance = np.zeros(len(bins)), np.full(len(bins), 1e-12)
    for first in range(0, len(bins), evidence.batch):
        rows = slice(first, first + evidence.batch)
        for d, weights in enumerate(evidence.beliefs(bins[rows]).weights):
            members = evidence.members[d]
            total[rows] += np.einsum("iq,iq->i", weights, evidence.sums(scores, bins[rows], d))
            variance[rows] += (weights @ variances[members].T * (bins[rows, members] >= 0)).sum(1)
    return total / np.sqrt(variance)


def _turned(evidence: Evidence, layout: Form) -> Floats:
    """For each column, whether its trait is turned."""
    return np.isin(evidence.curves.traits, list(layout.turned))


def _longest_runs(evidence: Evidence, positions: Floats, bins: Floats, layout: Form) -> Floats:
    """Of the answers as they were typed. A skipped item neither ends a run nor adds to it.

    "Never" to every symptom is an honest answer, so a run at an end of the scale counts only if it
    takes in items of both keyings.
    """
    last, (run, mirrored, longest) = np.full(len(bins), np.nan), np.zeros((3, len(bins)), int)
    opposed = np.logical_xor(layout.mirrored, _turned(evidence, layout))
    for item in layout.order:
        given = bins[:, item] >= 0
        typed = 1 - positions[:, item] if layout.mirrored[item] else positions[:, item]
        goes_on = ~given | (np.abs(typed - last) < 1e-6)
        run, mirrored = run * goes_on + given, mirrored * goes_on + given * opposed[item]
        last = np.where(given, typed, last)
        telling = ((last > 0) & (last < 1)) | ((mirrored > 0) & (mirrored < run))
        longest = np.maximum(longest, run * telling)
    return longest


def _cutoffs(evidence: Evidence, layout: Form, answered: Floats) -> tuple[Floats, Floats, float]:
    """Simulated for the whole form, half of it, a quarter and so on, and interpolated.

    A shorter form keeps the items of as few traits as it can. That leaves both statistics the most
    room, so any other pattern of skipped items is flagged less often. Also gives `chance`.
    """
    traits, items = evidence.curves.traits, evidence.bins.shape[1]
    lengths, shortest = [items], answered[answered >= _LEAST_ANSWERS].min(initial=items)
    while lengths[-1] > shortest:
        lengths.append(max(lengths[-1] // 2, _LEAST_ANSWERS))
    rng, found = np.random.default_rng(evidence.seed), []
    honest = _simulated(evidence, layout, rng)
    ways = zip(evidence.curves.bins, 1 - 2 * _turned(evidence, layout), strict=True)
    random = np.column_stack([rng.choice(own[::way], _RANDOM) for own, way in ways])
    turns = rng.random((_SIMULATED_SHORT, traits.max() + 1)).argsort(axis=1)[:, traits]
    ranks = (turns + rng.random(turns.shape)).argsort(axis=1).argsort(axis=1)
    for length in lengths:
        bins, careless = (
            own if length == items else np.where(ranks[: len(own)] < length, own[: len(ranks)], -1)
            for own in (honest, random.astype(np.int8))
        )
        fits = _fit(evidence, bins)
        # Real persons differ in consistency. Where it can, the cut-off leaves them room for that.
        cutoff = min(np.quantile(fits, _CHANCE), np.quantile(_fit(evidence, careless), _CAUGHT))
        positions = evidence.curves.commonest[np.arange(items), bins]
        runs = _longest_runs(evidence, positions, bins, layout)
        run = np.quantile(runs, 1 - _RUN_CHANCE, method="higher")
        found.append((cutoff, run, (fits < cutoff).mean()))
    fit, run, chance = (np.interp(answered, lengths[::-1], own[::-1]) for own in np.array(found).T)
    least = np.maximum(np.ceil(answered / 2), _LEAST_RUN)
    chance = (chance @ (answered >= _LEAST_ANSWERS)) / max((answered > 0).sum(), 1)
    return fit, np.maximum(np.ceil(run) + 1, least).astype(int), float(chance)


def _simulated(evidence: Evidence, layout: Form, rng: np.random.Generator) -> Floats:
    """The same persons, whichever traits are turned."""
    signs = 1 - 2 * np.isin(np.arange(evidence.mean.size), list(layout.turned))
    covariance = evidence.covariance * np.outer(signs, signs)
    theta = signs * rng.multivariate_normal(signs * evidence.mean, covariance, _SIMULATED)
    nodes = np.searchsorted((evidence.nodes[1:] + evidence.nodes[:-1]) / 2, theta)
    below, columns = evidence.chances.cumsum(axis=1)[:, :-1], []
    for own, trait in zip(below, evidence.curves.traits, strict=True):
        draws = rng.random(_SIMULATED)
        draws = draws if signs[trait] > 0 else 1 - draws
        columns.append((draws > own[:, nodes[:, trait]]).sum(axis=0))
    return np.column_stack(columns).astype(np.int8)
