"""Where each parameter lies in the sampler's vector, and the arrays that the density works in.

The vector holds thresholds, group effects, groups' stretches, the mean log discrimination m, log
SDs, correlations, and then the effects, block by block and column by column, with the persons last.
Whatever has the trait's unit is multiplied by exp(m), so that only the priors see m.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.likert.coded import MISSING, Coded
from core.likert.density.likelihood import SCRATCH_ROWS, Answers, Terms, sort_answers
from core.likert.limits import MAX_CATEGORIES
from core.likert.models import MODELS, Specification
from core.numerics.arrays import Floats

INDEPENDENT, CORRELATED, BIFACTOR, DIFFERENCES = range(4)
"""Forms of a block's covariance. The last is correlated, with later columns less the first."""

PERSONS, DISCRIMINATIONS, LOCATIONS, FIRST_SCALE = range(4)
"""The blocks. Each scale has one for its items' own thresholds. An unused block has no columns."""

BLOCK = np.dtype(
    [
        ("rows", np.int64),
        ("width", np.int64),
        ("form", np.int64),
        ("lkj", np.float64),
        ("sds", np.int64),
        ("correlations", np.int64),
        ("effects", np.int64),
    ]
)
"""Rows of multivariate normal effects. The last three fields are starts in the vector."""

LOCATIONS_LKJ = 1.0
STRETCH_SD = 0.3
"""Of the normal prior on a stretch: the log of a group's trait SD over its reference's."""
FEWEST_WHITENED = 300


class Layout(NamedTuple):
    answers: Answers
    free_discrimination: bool
    located: bool
    """Whether the first column of `LOCATIONS` is the items' locations. DIF shifts follow it."""
    tilted: bool
    """Whether DIF tilts follow the shifts. Groups then have an effect and a stretch per trait."""
    blocks: NDArray[np.void]
    scale: NDArray[np.int64]
    """(items,)"""
    row_in_scale: NDArray[np.int64]
    """(items,)"""
    scale_starts: NDArray[np.int64]
    """(scales + 1,): where each scale's thresholds start. Group effects start at the last."""
    mean_log_discrimination: int
    first_sd: int
    sd_priors: Floats
    sd_has_unit: Floats
    """1 for the SDs that are multiplied by exp(m), else 0."""
    threshold_prior: float
    discrimination_prior: float
    group_precision: float
    level_shares: Floats
    """For each group effect, the share of the answers that it bears on."""
    dimension_sizes: Floats

    @property
    def structural(self) -> int:
        """The number of coordinates that are not persons'."""
        return int(self.blocks[PERSONS]["effects"])

    @property
    def levels(self) -> int:
        return self.answers.patterns.shape[1]

    @property
    def size(self) -> int:
        return self.span(PERSONS).stop

    def span(self, block: int) -> slice:
        start, rows, width = self.blocks[block][["effects", "rows", "width"]].item()
        return slice(start, start + rows * width)

    def columns(self) -> list[slice]:
        """Every column of every block."""
        return [
            slice(start + column * rows, start + (column + 1) * rows)
            for start, rows, width in self.blocks[["effects", "rows", "width"]].tolist()
            for column in range(width)
        ]


POSITION, D_POSITION, PRECISION, PULL, VALUE, D_VALUE, GAIN, D_GAIN = range(8)
INNOVATION, INHERITED, SPREAD = range(8, 11)
"""Rows of `Workspace.lanes`, which run parallel to the vector. `effects` explains them."""


class Workspace(NamedTuple):
    """One chain's tuning and intermediate values. A `d_` holds the density's derivative."""

    whitening: Floats
    """A matrix and its transpose, over the leading coordinates and the `directions`."""
    directions: Floats
    """(dimensions, count, persons): orthonormal ways for a dimension's persons to move together."""
    knees: Floats
    """For each SD, where its coordinate turns from logarithmic to linear."""
    projection: Floats
    """Scratch for `whiten`."""
    lanes: Floats
    factors: Floats
    """(blocks, widest, widest): Cholesky factors of the covariances."""
    d_factors: Floats
    thresholds: Floats
    """(2, thresholds): values and derivatives, as in the next three."""
    discrimination: Floats
    location: Floats
    dimension_gain: Floats
    terms: Terms
    d_terms: Terms
    scratch: Floats


def lay_out(coded: Coded, specification: Specification) -> Layout:
    model, priors = MODELS[specification.model], specification.priors
    cumulative = model.link == "cumulative"
    items, levels, dimensions = len(coded.items), len(coded.levels), len(coded.dimensions)
    per_group = bool(levels) and specification.dif_form == "locations"
    tilted = bool(levels) and specification.dif_form == "full"
    located = per_group or cumulative or not model.item_thresholds
    members = [np.flatnonzero(coded.scale == scale) for scale in range(coded.scale.max() + 1)]
    steps = [int(coded.category_counts[own[0]]) - 1 for own in members]

    bifactor = specification.structure == "bifactor"
    person_sds = [priors.person_sd] * (dimensions + bifactor)
    shift_sds = [priors.item_sd if per_group else priors.dif_sd] * levels
    # Rows, the form of the covariance, its SDs' prior scales, and whether they have a unit.
    plans = [
        (coded.persons, BIFACTOR if bifactor else CORRELATED, person_sds, True),
        (items, INDEPENDENT, [priors.discrimination_sd] * model.free_discrimination, False),
        (
            items,
            DIFFERENCES if per_group else INDEPENDENT,
            [priors.item_sd] * located + shift_sds + [priors.tilt_sd] * levels * tilted,
            True,
        ),
    ]
    for own, count in zip(members, steps, strict=True):
        sds = [priors.gap_sd] * (count - 1) if cumulative else [priors.item_sd] * count
        # An item alone on its scale has nobody to be pooled with: the scale's thresholds are its.
        pooled = model.item_thresholds and len(own) > 1
        plans.append((len(own), CORRELATED, sds if pooled else [], not cumulative))

    groups = 2 * levels * dimensions if tilted else levels
    first_sd = sum(steps) + groups + model.free_discrimination
    blocks = np.zeros(len(plans), BLOCK)
    cursor = first_sd
    for block, (rows, form, sds, _) in zip(blocks, plans, strict=True):
        block["rows"], block["width"], block["form"] = rows, len(sds) - (form == BIFACTOR), form
        block["lkj"] = LOCATIONS_LKJ if form == DIFFERENCES else priors.correlation
        block["sds"] = cursor
        cursor += len(sds)
    for block in blocks:
        block["correlations"] = cursor
        if block["form"] in (CORRELATED, DIFFERENCES):
            cursor += block["width"] * (block["width"] - 1) // 2
    for block in (*blocks[PERSONS + 1 :], blocks[PERSONS]):
        block["effects"] = cursor
        cursor += block["rows"] * block["width"]

    answers = sort_answers(coded, cumulative)
    row_in_scale = np.empty(items, np.int64)
    for own in members:
        row_in_scale[own] = np.arange(len(own))
    has_unit = np.array([float(unit) for _, _, sds, unit in plans for _ in sds])
    first_tilt = blocks[LOCATIONS]["sds"] + located + levels - first_sd
    has_unit[first_tilt : first_tilt + levels * tilted] = 0
    given = coded.categories != MISSING
    by_trait = np.equal.outer(np.arange(dimensions), coded.dimension) @ (given @ coded.design)
    shares = by_trait.T.ravel() if tilted else by_trait.sum(axis=0)
    # A flat prior would be improper for a group that is at one end of a trait, or skipped it.
    group_sd = priors.group_effect or (2 * priors.person_sd if tilted else math.inf)
    return Layout(
        answers=answers,
        free_discrimination=model.free_discrimination,
        located=located,
        tilted=tilted,
        blocks=blocks,
        scale=coded.scale,
        row_in_scale=row_in_scale,
        scale_starts=np.cumsum([0, *steps]),
        mean_log_discrimination=first_sd - 1,
        first_sd=first_sd,
        sd_priors=np.array([prior for _, _, sds, _ in plans for prior in sds]),
        sd_has_unit=has_unit,
        threshold_prior=priors.threshold,
        discrimination_prior=priors.discrimination,
        group_precision=group_sd**-2,
        level_shares=shares / given.sum(),
        dimension_sizes=np.bincount(coded.dimension).astype(float),
    )


def new_workspace(layout: Layout) -> Workspace:
    """With no whitening and no guide, which makes every effect non-centred."""
    items, levels = len(layout.scale), layout.levels
    dimensions, persons = len(layout.dimension_sizes), len(layout.answers.pattern)
    lanes = np.zeros((SPREAD + 1, layout.size))
    widest = layout.blocks["width"].max()
    # A dense matrix over all of a long test's coordinates would cost more than its answers do.
    affordable = max(FEWEST_WHITENED, math.isqrt(4 * len(layout.answers.person)))
    starts = [column.start for column in layout.columns() if column.start <= layout.structural]
    leading = max((start for start in starts if start <= affordable), default=min(starts))
    directions = min(2 + levels * (1 + layout.tilted), persons)
    whitened = leading + dimensions * directions

    def terms(lane: Floats) -> Terms:
        by_level = lane[layout.span(LOCATIONS)].reshape(-1, items)[int(layout.located) :]
        return Terms(
            slope=np.zeros(items),
            cuts=np.zeros((items, layout.answers.categories.max() - 1)),
            shifts=by_level[:levels],
            tilts=by_level[levels:],
            traits=lane[layout.span(PERSONS)].reshape(dimensions, persons),
        )

    return Workspace(
        whitening=np.array([np.eye(whitened)] * 2),
        directions=np.zeros((dimensions, directions, persons)),
        knees=np.ones(len(layout.sd_priors)),
        projection=np.zeros(whitened),
        lanes=lanes,
        factors=np.zeros((len(layout.blocks), widest, widest)),
        d_factors=np.zeros((len(layout.blocks), widest, widest)),
        thresholds=np.zeros((2, layout.scale_starts[-1])),
        discrimination=np.zeros((2, items)),
        location=np.zeros((2, items)),
        dimension_gain=np.zeros((2, dimensions)),
        terms=terms(lanes[VALUE]),
        d_terms=terms(lanes[D_VALUE]),
        scratch=np.zeros((SCRATCH_ROWS, max(persons, MAX_CATEGORIES))),
    )
