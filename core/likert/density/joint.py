"""The log posterior density, up to a constant, with its gradient by reverse accumulation."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np
from numba import typeof

from core.likert.density.coordinates import build_log_sds, pull_back_log_sds, whiten
from core.likert.density.covariance import build_factor, pull_back_factor
from core.likert.density.effects import build_effects, pull_back_effects
from core.likert.density.items import (
    build_cuts,
    build_discriminations,
    build_locations,
    build_thresholds,
    pull_back_cuts,
    pull_back_discriminations,
    pull_back_locations,
    pull_back_thresholds,
)
from core.likert.density.kernel import kernel
from core.likert.density.layout import (
    D_POSITION,
    DISCRIMINATIONS,
    PERSONS,
    POSITION,
    VALUE,
    Layout,
    Workspace,
)
from core.likert.density.likelihood import log_likelihood
from core.likert.density.stretches import build_stretches, pull_back_stretches
from core.numerics.arrays import Floats
from core.numerics.vector_math import add_multiple, average, dot, fill, inlined

THRESHOLD_DEGREES_OF_FREEDOM = 3.0

Density = Callable[[Floats], tuple[float, Floats]]


@inlined
def _hyperpriors(layout: Layout, space: Workspace) -> tuple[float, float]:
    """The priors of thresholds, group effects, SDs and d₀, with their Jacobians.

    Adds their derivatives, and returns the one by the mean of the discrimination effects.
    """
    position, d_position = space.lanes[POSITION], space.lanes[D_POSITION]
    m = position[layout.mean_log_discrimination] if layout.free_discrimination else 0.0
    unit, total, d_m = math.exp(-m), 0.0, 0.0

    for index in range(len(layout.sd_priors)):
        log_sd = position[layout.first_sd + index] - m * layout.sd_has_unit[index]
        square = math.exp(2 * log_sd) / layout.sd_priors[index] ** 2
        total += log_sd - square / 2
        d_position[layout.first_sd + index] += 1 - square
        d_m -= (1 - square) * layout.sd_has_unit[index]

    # The threshold prior holds at the covariates' means.
    starts, shares = layout.scale_starts, layout.level_shares
    own = slice(starts[-1], starts[-1] + len(shares))
    effects, d_effects = position[own], d_position[own]
    offset, freedom = dot(shares, effects), THRESHOLD_DEGREES_OF_FREEDOM
    for index in range(starts[-1]):
        threshold = (space.thresholds[0, index] - offset) * unit
        spread = freedom * layout.threshold_prior**2 + threshold**2
        slope = -(freedom + 1) * threshold / spread
        total -= (freedom + 1) / 2 * math.log(spread) + m
        space.thresholds[1, index] += slope * unit
        add_multiple(d_effects, -slope * unit, shares)
        d_m -= slope * threshold + 1
    if layout.answers.cumulative:
        for scale in range(len(starts) - 1):
            for index in range(starts[scale] + 1, starts[scale + 1]):
                total += position[index]
                d_position[index] += 1

    square = layout.group_precision * unit**2 * dot(effects, effects)
    total -= square / 2 + m * len(effects)
    add_multiple(d_effects, -layout.group_precision * unit**2, effects)
    d_m += square - len(effects)

    if not layout.free_discrimination:
        return total, 0.0
    block = layout.blocks[DISCRIMINATIONS]
    intercept = m - average(space.lanes[VALUE, block.effects : block.effects + block.rows])
    pull = intercept / layout.discrimination_prior**2
    d_position[layout.mean_log_discrimination] += d_m - pull
    return total - pull * intercept / 2, pull


@kernel
def _log_density(
    layout: Layout, space: Workspace, gradient: Floats, point: Floats
) -> tuple[float, Floats]:
    lanes, blocks = space.lanes, layout.blocks
    position, d_position = lanes[POSITION], lanes[D_POSITION]
    whiten(space.whitening[0], space.directions, point, position, space.projection)
    sds = slice(layout.first_sd, layout.first_sd + len(space.knees))
    total = build_log_sds(space.knees, position[sds])
    for number in range(len(blocks)):
        total += build_factor(blocks[number], position, space.factors[number])
    build_thresholds(layout, space)
    total += build_discriminations(layout, space)
    total += build_locations(layout, space)
    total += build_cuts(layout, space)
    if layout.tilted:
        total += build_stretches(layout, space)
    fill(lanes[VALUE, blocks[PERSONS].effects :], 0.0)
    total += build_effects(blocks[PERSONS], space.factors[PERSONS], lanes)
    total += log_likelihood(layout.answers, space.terms, space.d_terms, space.scratch)

    fill(d_position, 0.0)
    fill(space.thresholds[1], 0.0)
    prior, d_mean_effect = _hyperpriors(layout, space)
    pull_back_effects(blocks[PERSONS], space.factors[PERSONS], space.d_factors[PERSONS], lanes)
    if layout.tilted:
        pull_back_stretches(layout, space)
    pull_back_cuts(layout, space)
    pull_back_locations(layout, space)
    if layout.free_discrimination:
        pull_back_discriminations(layout, space, d_mean_effect)
    pull_back_thresholds(layout, space)
    for number in range(len(blocks)):
        pull_back_factor(
            blocks[number], position, space.factors[number], space.d_factors[number], d_position
        )

    pull_back_log_sds(space.knees, position[sds], d_position[sds])
    whiten(space.whitening[1], space.directions, d_position, gradient, space.projection)
    # An overflow can spoil the gradient alone, and the sampler looks only at the density.
    return (total + prior if math.isfinite(average(gradient)) else -math.inf), gradient


def bind(layout: Layout, space: Workspace) -> Density:
    """The density and its gradient as a function of a point, for one thread at a time.

    Each call overwrites `space` and the gradient that the last call returned.
    """
    gradient = np.empty(layout.size)
    arguments = (layout, space, gradient)
    # A sampler's call reaches the kernel with no Python frame and no typing of the arguments.
    # From nutpie's threads, each of those would cost about as much as a small model's density.
    types = tuple(typeof(argument) for argument in (*arguments, gradient))
    return partial(cast(Any, _log_density).compile(types), *arguments)
