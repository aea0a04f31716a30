"""A first guide from counts and mean scores, and a random point to start from."""

from itertools import pairwise

import numpy as np

from core.likert.coded import MISSING, Coded
from core.likert.density.layout import (
    DISCRIMINATIONS,
    FIRST_SCALE,
    LOCATIONS,
    PERSONS,
    PRECISION,
    PULL,
    Layout,
    Workspace,
)
from core.numerics.arrays import Floats

ROUGH_INFORMATION = 0.3
"""What one answer typically tells about a logit."""


def rough_start(
    coded: Coded, layout: Layout, space: Workspace, generator: np.random.Generator
) -> Floats:
    """Set the guide in `space`, and return a random point near its centre."""
    start = generator.uniform(-1, 1, layout.size)
    start[: layout.span(DISCRIMINATIONS).start] /= 2
    start[: layout.scale_starts[-1]] /= 2
    stretches = layout.scale_starts[-1] + len(layout.level_shares)
    start[stretches : stretches + len(layout.level_shares) * layout.tilted] /= 4
    # SDs in logits start near 1, and those of logarithms near 0.3.
    sds = slice(layout.first_sd, layout.first_sd + len(layout.sd_priors))
    start[sds] += np.where(layout.sd_has_unit, 0.5, -1)

    precision, centre = space.lanes[PRECISION], np.zeros(layout.size)
    _guide_from_scores(coded, layout, precision, centre)
    start[: layout.scale_starts[-1]] += _guide_from_counts(coded, layout, precision, centre)
    space.lanes[PULL] = precision * centre
    return start


def _guide_from_scores(coded: Coded, layout: Layout, precision: Floats, centre: Floats) -> None:
    given = coded.categories != MISSING
    masked = np.ma.masked_array(coded.categories, ~given)
    scores = ((masked - masked.mean(axis=1)[:, None]) / masked.std(axis=1)[:, None]).filled(0.0)
    members = np.equal.outer(np.arange(len(coded.dimensions)), coded.dimension).astype(float)
    answered, sums = members @ given, members @ scores
    precision[layout.span(PERSONS)] = ROUGH_INFORMATION * answered.ravel()
    centre[layout.span(PERSONS)] = (sums / np.maximum(answered, 1)).ravel()
    for block in (DISCRIMINATIONS, LOCATIONS):
        width = layout.blocks[block]["width"]
        precision[layout.span(block)] = np.tile(ROUGH_INFORMATION * given.sum(axis=1), width)
    if layout.free_discrimination:
        rest = (sums[coded.dimension] - scores) * given
        lengths = np.linalg.norm(scores, axis=1) * np.linalg.norm(rest, axis=1)
        correlation = np.clip(np.vecdot(scores, rest) / np.maximum(lengths, 1), 0.15, 0.9)
        logs = np.log(correlation / np.sqrt(1 - correlation**2))
        centre[layout.span(DISCRIMINATIONS)] = logs - logs.mean()


def _guide_from_counts(coded: Coded, layout: Layout, precision: Floats, centre: Floats) -> Floats:
    """Returns the coordinates of the shared thresholds."""
    frequencies, shared = coded.frequencies + 0.5, []
    for scale, (first, stop) in enumerate(pairwise(layout.scale_starts)):
        own = np.flatnonzero(coded.scale == scale)
        counts = frequencies[own, : stop - first + 1]
        if layout.answers.cumulative:
            below = counts.cumsum(axis=1)
            cuts = np.log(below[:, :-1] / (below[:, -1:] - below[:, :-1]))
            effects, weights = np.log(np.diff(cuts)), counts[:, 1:-1]
            shared += [cuts.mean(), *np.log(np.diff(cuts).mean(axis=0))]
        else:
            cuts = effects = np.log(counts[:, :-1] / counts[:, 1:])
            weights = 1 / (1 / counts[:, :-1] + 1 / counts[:, 1:])
            shared += list(cuts.mean(axis=0))
        if layout.located:
            centre[layout.span(LOCATIONS).start + own] = -cuts.mean(axis=1)
        if layout.blocks[FIRST_SCALE + scale]["width"]:
            precision[layout.span(FIRST_SCALE + scale)] = weights.T.ravel()
            centre[layout.span(FIRST_SCALE + scale)] = effects.T.ravel()
    return np.array(shared)
