"""Which item parameters a model leaves free, where they start and how far they may go."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.measurement.engine.trouble import Trouble
from core.numerics.arrays import Floats

LOCATION, SLOPE = range(2)
"""The first two parameters of every item. It answers to location + slope·θ."""

FIXED = -1

Column = tuple[Floats, Floats | float, Floats | float, Floats | float]
"""One parameter of every item: its start, its two limits, and how far it may move in a step."""


@dataclass(frozen=True)
class Layout:
    """An item parameter is its weight times the free parameter that `index` names, if any."""

    index: Floats
    weights: Floats
    """Both (items, parameters)."""
    start: Floats
    low: Floats
    high: Floats
    reach: Floats
    sharpening: Floats | float = 0.0
    """For each parameter of an item, 1 if it rises as the noise falls, and −1 if it falls."""

    @classmethod
    def of(cls, columns: Sequence[Column], labels: Floats, weights: Floats) -> Self:
        """Item parameters with one label are tied, and those labelled `FIXED` keep their start."""
        values = np.empty((4, *labels.shape))
        for place, column in enumerate(columns):
            for kind, value in enumerate(column):
                values[kind, :, place] = value
        start, low, high, reach = values
        free, index = labels != FIXED, np.full(labels.shape, FIXED)
        _, firsts, index[free] = np.unique(labels[free], return_index=True, return_inverse=True)

        def pooled(values: Floats) -> Floats:
            return np.bincount(index[free], values[free]) / np.bincount(index[free])

        low, high = low[free][firsts], high[free][firsts]
        return cls(
            index, np.where(free, weights, start), pooled(start / weights), low, high, pooled(reach)
        )

    def items(self, point: Floats) -> Floats:
        return self.weights * np.append(point, 1.0)[self.index]

    def trouble(self, point: Floats, moving: Floats) -> Trouble:
        """Of each item. `moving` flags the free parameters that had not settled."""
        sides = np.append((point >= self.high) * 1 - (point <= self.low), 0)[self.index]
        unsettled = np.append(moving, False)[self.index]
        return Trouble(*np.any([sides * self.sharpening > 0, sides, unsettled], axis=2))

    def copied(self, rows: Floats, apart: Floats) -> Self:
        """With these items, in which the parameters flagged `apart` become free and their own."""
        if rows.size == len(self.index):
            return self
        index, weights = self.index[rows], self.weights[rows]
        like = index[apart]
        start = np.r_[self.start, self.items(self.start)[rows][apart]]
        index[apart], weights[apart] = self.start.size + np.arange(like.size), 1
        low, high, reach = (
            np.r_[values, np.append(values, otherwise)[like]]
            for values, otherwise in ((self.low, -50), (self.high, 50), (self.reach, 1))
        )
        return type(self)(index, weights, start, low, high, reach, self.sharpening)

    def covariances(self, covariance: Floats) -> Floats:
        """Within each item, from that of the free parameters."""
        index, weights = self.index, self.weights * (self.index != FIXED)
        scale = weights[:, :, None] * weights[:, None]
        return np.where(scale == 0, 0, covariance[index[:, :, None], index[:, None]] * scale)


def own_labels(items: int, parameters: int) -> tuple[Floats, Floats]:
    """Labels and weights with which every item parameter is free."""
    return np.arange(items * parameters).reshape(items, parameters), np.ones((items, parameters))


def tie_slopes(labels: Floats, weights: Floats, start: Floats, traits: Floats, equal: bool) -> None:
    """Give each trait's items one slope if `equal`, and otherwise only where it has just two.

    One correlation cannot tell two slopes apart, so they keep the ratio that they start in. A lone
    item's slope cannot be told from its noise, and stays where it starts.
    """
    for trait in np.unique(traits):
        members = np.flatnonzero(traits == trait)
        if members.size == 1:
            labels[members, SLOPE] = FIXED
        elif equal or members.size == 2:
            labels[members, SLOPE] = labels[members[0], SLOPE]
        if not equal and members.size == 2 and start[members].all():
            weights[members, SLOPE] = start[members] / start[members[0]]
