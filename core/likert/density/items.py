"""From the item-level coordinates to the likelihood's slopes, cuts and shifts, and the way back.

Each `pull_back_` function undoes its `build_` twin, adding up derivatives, and they run in reverse
order. Locations, shifts and cuts are in logits: the item's discrimination is their gain.
"""

import math

from core.likert.density.effects import build_effects, pull_back_effects
from core.likert.density.layout import (
    D_GAIN,
    D_POSITION,
    D_VALUE,
    DISCRIMINATIONS,
    FIRST_SCALE,
    GAIN,
    LOCATIONS,
    PERSONS,
    POSITION,
    VALUE,
    Layout,
    Workspace,
)
from core.numerics.arrays import Floats
from core.numerics.vector_math import average, dot, fill, inlined


@inlined
def _build_ordered(values: Floats) -> None:
    """In place, from a mean followed by log gaps to rising values."""
    centre, values[0] = values[0], 0.0
    for step in range(1, len(values)):
        values[step] = values[step - 1] + math.exp(values[step])
    shift = centre - average(values)
    for step in range(len(values)):
        values[step] += shift


@inlined
def _pull_back_ordered(values: Floats, d_values: Floats) -> None:
    mean, later = average(d_values), 0.0
    for step in range(len(values) - 1, 0, -1):
        later += d_values[step] - mean
        d_values[step] = later * (values[step] - values[step - 1])
    d_values[0] = mean * len(values)


@inlined
def build_thresholds(layout: Layout, space: Workspace) -> None:
    starts = layout.scale_starts
    for index in range(starts[-1]):
        space.thresholds[0, index] = space.lanes[POSITION, index]
    if layout.answers.cumulative:
        for scale in range(len(starts) - 1):
            _build_ordered(space.thresholds[0, starts[scale] : starts[scale + 1]])


@inlined
def pull_back_thresholds(layout: Layout, space: Workspace) -> None:
    starts = layout.scale_starts
    if layout.answers.cumulative:
        for scale in range(len(starts) - 1):
            own = slice(starts[scale], starts[scale + 1])
            _pull_back_ordered(space.thresholds[0, own], space.thresholds[1, own])
    for index in range(starts[-1]):
        space.lanes[D_POSITION, index] += space.thresholds[1, index]


@inlined
def build_discriminations(layout: Layout, space: Workspace) -> float:
    """Discriminations with geometric mean 1, each split into a slope and its dimension's gain.

    The answers cannot tell a dimension's SD from the size of its discriminations. Moving that size
    into the persons' gain keeps the traits that the likelihood sees in one unit.
    """
    block, dimension = layout.blocks[DISCRIMINATIONS], layout.answers.dimension
    discrimination, gain = space.discrimination[0], space.dimension_gain[0]
    own = slice(block.effects, block.effects + block.rows * block.width)
    logs = space.lanes[VALUE, own]
    fill(logs, 0.0)
    fill(space.lanes[GAIN, own], 1.0)
    total = build_effects(block, space.factors[DISCRIMINATIONS], space.lanes)
    fill(discrimination, 1.0)
    fill(gain, 0.0)
    mean = average(logs)
    for item in range(len(logs)):
        discrimination[item] = math.exp(logs[item] - mean)
        gain[dimension[item]] += logs[item] - mean
    persons = layout.blocks[PERSONS]
    for index in range(len(gain)):
        gain[index] = math.exp(gain[index] / layout.dimension_sizes[index])
        start = persons.effects + index * persons.rows
        fill(space.lanes[GAIN, start : start + persons.rows], gain[index])
    for item in range(len(discrimination)):
        space.terms.slope[item] = discrimination[item] / gain[dimension[item]]
    return total


@inlined
def pull_back_discriminations(layout: Layout, space: Workspace, d_mean: float) -> None:
    """`d_mean` is the derivative by the mean of the block's effects."""
    block, dimension = layout.blocks[DISCRIMINATIONS], layout.answers.dimension
    persons, d_log_gain = layout.blocks[PERSONS], space.dimension_gain[1]
    for index in range(len(d_log_gain)):
        start = persons.effects + index * persons.rows
        own = slice(start, start + persons.rows)
        d_log_gain[index] = dot(space.lanes[D_GAIN, own], space.lanes[GAIN, own])
    d_logs = space.lanes[D_VALUE, block.effects : block.effects + block.rows]
    for item in range(block.rows):
        through_slope = space.d_terms.slope[item] * space.terms.slope[item]
        d_log_gain[dimension[item]] -= through_slope
        d_logs[item] = through_slope + space.discrimination[1, item] * space.discrimination[0, item]
    for item in range(block.rows):
        d_logs[item] += d_log_gain[dimension[item]] / layout.dimension_sizes[dimension[item]]
    shift = d_mean / block.rows - average(d_logs)
    for item in range(block.rows):
        d_logs[item] += shift
    pull_back_effects(
        block, space.factors[DISCRIMINATIONS], space.d_factors[DISCRIMINATIONS], space.lanes
    )


@inlined
def _group_mean(layout: Layout, column: int, item: int) -> int:
    """Where the group effect lies about which an item's shift is drawn."""
    if not layout.tilted:
        return layout.scale_starts[-1] + column
    dimensions = len(layout.dimension_sizes)
    return layout.scale_starts[-1] + column * dimensions + layout.answers.dimension[item]


@inlined
def build_locations(layout: Layout, space: Workspace) -> float:
    """Locations about their scale's thresholds, shifts about the group effects, and tilts."""
    block, starts, lanes = layout.blocks[LOCATIONS], layout.scale_starts, space.lanes
    location, first_level = space.location[0], int(layout.located)
    first_tilt = first_level + len(space.terms.shifts)
    for item in range(block.rows):
        scale, discrimination = layout.scale[item], space.discrimination[0, item]
        centre = average(space.thresholds[0, starts[scale] : starts[scale + 1]])
        location[item] = -discrimination * centre
        for column in range(block.width):
            index = block.effects + column * block.rows + item
            lanes[GAIN, index] = discrimination
            if column < first_level:
                lanes[VALUE, index] = location[item]
            elif column < first_tilt:
                mean = _group_mean(layout, column - first_level, item)
                lanes[VALUE, index] = discrimination * lanes[POSITION, mean]
            else:
                lanes[VALUE, index], lanes[GAIN, index] = 0.0, 1.0
    total = build_effects(block, space.factors[LOCATIONS], lanes)
    if layout.located:
        for item in range(block.rows):
            location[item] = lanes[VALUE, block.effects + item]
    return total


@inlined
def pull_back_locations(layout: Layout, space: Workspace) -> None:
    block, starts, lanes = layout.blocks[LOCATIONS], layout.scale_starts, space.lanes
    d_location, first_level = space.location[1], int(layout.located)
    first_tilt = first_level + len(space.terms.shifts)
    if layout.located:
        for item in range(block.rows):
            lanes[D_VALUE, block.effects + item] = d_location[item]
    pull_back_effects(block, space.factors[LOCATIONS], space.d_factors[LOCATIONS], lanes)
    for item in range(block.rows):
        scale, discrimination = layout.scale[item], space.discrimination[0, item]
        for column in range(first_tilt):
            index = block.effects + column * block.rows + item
            space.discrimination[1, item] += lanes[D_GAIN, index]
            if column < first_level:
                d_location[item] = lanes[D_VALUE, index]
            else:
                mean = _group_mean(layout, column - first_level, item)
                space.discrimination[1, item] += lanes[D_VALUE, index] * lanes[POSITION, mean]
                lanes[D_POSITION, mean] += lanes[D_VALUE, index] * discrimination
        first, stop = starts[scale], starts[scale + 1]
        space.discrimination[1, item] -= d_location[item] * average(space.thresholds[0, first:stop])
        for index in range(first, stop):
            space.thresholds[1, index] -= d_location[item] * discrimination / (stop - first)


@inlined
def build_cuts(layout: Layout, space: Workspace) -> float:
    """The scale's thresholds about each location, then any departures of the item's own.

    Those are on the cuts under the adjacent link, and on the log gaps under the cumulative one.
    """
    starts, lanes, cumulative = layout.scale_starts, space.lanes, layout.answers.cumulative
    for item in range(len(layout.scale)):
        scale, discrimination = layout.scale[item], space.discrimination[0, item]
        thresholds = space.thresholds[0, starts[scale] : starts[scale + 1]]
        block, cuts = layout.blocks[FIRST_SCALE + scale], space.terms.cuts[item]
        centre = average(thresholds)
        for step in range(len(thresholds)):
            cuts[step] = discrimination * (thresholds[step] - centre) - space.location[0, item]
        log_discrimination = math.log(discrimination) if cumulative and block.width else 0.0
        for column in range(block.width):
            index = block.effects + column * block.rows + layout.row_in_scale[item]
            if cumulative:
                log_gap = lanes[POSITION, starts[scale] + 1 + column]
                lanes[VALUE, index], lanes[GAIN, index] = log_discrimination + log_gap, 1.0
            else:
                lanes[VALUE, index], lanes[GAIN, index] = cuts[column], discrimination
    total = 0.0
    for number in range(FIRST_SCALE, len(layout.blocks)):
        total += build_effects(layout.blocks[number], space.factors[number], lanes)
    for item in range(len(layout.scale)):
        block, cuts = layout.blocks[FIRST_SCALE + layout.scale[item]], space.terms.cuts[item]
        for column in range(block.width):
            index = block.effects + column * block.rows + layout.row_in_scale[item]
            cuts[column + cumulative] = lanes[VALUE, index]
        if cumulative and block.width:
            cuts[0] = -space.location[0, item]
            _build_ordered(cuts[: block.width + 1])
    return total


@inlined
def pull_back_cuts(layout: Layout, space: Workspace) -> None:
    starts, lanes, cumulative = layout.scale_starts, space.lanes, layout.answers.cumulative
    for item in range(len(layout.scale)):
        block, d_cuts = layout.blocks[FIRST_SCALE + layout.scale[item]], space.d_terms.cuts[item]
        if cumulative and block.width:
            _pull_back_ordered(space.terms.cuts[item, : block.width + 1], d_cuts[: block.width + 1])
        for column in range(block.width):
            index = block.effects + column * block.rows + layout.row_in_scale[item]
            lanes[D_VALUE, index] = d_cuts[column + cumulative]
    for number in range(FIRST_SCALE, len(layout.blocks)):
        pull_back_effects(
            layout.blocks[number], space.factors[number], space.d_factors[number], lanes
        )
    for item in range(len(layout.scale)):
        scale, discrimination = layout.scale[item], space.discrimination[0, item]
        thresholds = space.thresholds[0, starts[scale] : starts[scale + 1]]
        block = layout.blocks[FIRST_SCALE + scale]
        d_cuts, d_discrimination = space.d_terms.cuts[item, : len(thresholds)], 0.0
        for column in range(block.width):
            index = block.effects + column * block.rows + layout.row_in_scale[item]
            if cumulative:
                lanes[D_POSITION, starts[scale] + 1 + column] += lanes[D_VALUE, index]
                d_discrimination += lanes[D_VALUE, index] / discrimination
            else:
                d_cuts[column] = lanes[D_VALUE, index]
                d_discrimination += lanes[D_GAIN, index]
        if cumulative and block.width:
            space.location[1, item] = -d_cuts[0]
        else:
            centre, d_centre = average(thresholds), average(d_cuts)
            space.location[1, item] = -d_centre * len(thresholds)
            for step in range(len(thresholds)):
                d_discrimination += d_cuts[step] * (thresholds[step] - centre)
                space.thresholds[1, starts[scale] + step] += discrimination * (
                    d_cuts[step] - d_centre
                )
        space.discrimination[1, item] = d_discrimination
