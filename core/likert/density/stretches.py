"""Each group's trait SDs, as a factor in its persons' gains, where their guides allow for it."""

import math

from core.likert.density.layout import (
    D_GAIN,
    D_POSITION,
    GAIN,
    PERSONS,
    POSITION,
    STRETCH_SD,
    Layout,
    Workspace,
)
from core.numerics.vector_math import fill, inlined


@inlined
def _place(layout: Layout, level: int, dimension: int) -> int:
    first = layout.scale_starts[-1] + len(layout.level_shares)
    return first + level * len(layout.dimension_sizes) + dimension


@inlined
def build_stretches(layout: Layout, space: Workspace) -> float:
    """Returns their log prior."""
    persons, patterns, pattern = (
        layout.blocks[PERSONS],
        layout.answers.patterns,
        layout.answers.pattern,
    )
    factors, total = space.scratch[0, : len(patterns)], 0.0
    for dimension in range(persons.width):
        fill(factors, 0.0)
        for level in range(patterns.shape[1]):
            stretch = space.lanes[POSITION, _place(layout, level, dimension)]
            total -= (stretch / STRETCH_SD) ** 2 / 2
            for row in range(len(patterns)):
                factors[row] += patterns[row, level] * stretch
        for row in range(len(patterns)):
            factors[row] = math.exp(factors[row])
        gain = space.lanes[GAIN, persons.effects + dimension * persons.rows :]
        for person in range(persons.rows):
            gain[person] *= factors[pattern[person]]
    return total


@inlined
def pull_back_stretches(layout: Layout, space: Workspace) -> None:
    persons, patterns, pattern = (
        layout.blocks[PERSONS],
        layout.answers.patterns,
        layout.answers.pattern,
    )
    d_logs, lanes = space.scratch[0, : len(patterns)], space.lanes
    for dimension in range(persons.width):
        fill(d_logs, 0.0)
        start = persons.effects + dimension * persons.rows
        gain, d_gain = lanes[GAIN, start:], lanes[D_GAIN, start:]
        for person in range(persons.rows):
            d_logs[pattern[person]] += gain[person] * d_gain[person]
        for level in range(patterns.shape[1]):
            place = _place(layout, level, dimension)
            lanes[D_POSITION, place] -= lanes[POSITION, place] / STRETCH_SD**2
            for row in range(len(patterns)):
                lanes[D_POSITION, place] += patterns[row, level] * d_logs[row]
