"""Answers on the 0 to 1 scale, and the step in which they were recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.measurement.starts import rough_loadings
from core.numerics.arrays import Floats
from core.tables import phrases
from core.tables.responses import Responses

FINEST = 1000
"""The number of steps that unrounded answers are taken to have."""


@dataclass(frozen=True)
class Answers:
    x: Floats
    """(persons, items) in [0, 1], NaN where missing."""
    steps: Floats
    """Per item, the number of steps from bound to bound: 100 for whole numbers from 0 to 100."""
    names: tuple[str, ...]
    traits: Floats
    """Per item, the number of its trait, from 0."""

    whole: "Answers | None" = None
    """The table of which these are some of the persons."""

    @classmethod
    def of(cls, responses: Responses, traits: Floats | None = None) -> Self:
        """Rescaled by the declared bounds, with each item's step read from the answers.

        Without `traits` there is one.
        """
        bounds = np.array([(item.low, item.high) for item in responses.items])
        x = responses.positions
        steps = np.empty(len(bounds), dtype=int)
        for scale in np.unique(bounds, axis=0):
            same = np.flatnonzero((bounds == scale).all(axis=1))
            steps[same] = count_steps(x[:, same])
            # A few answers fit a coarse grid by chance, so only many speak for a single item.
            for item in same[((x[:, same] > 0) & (x[:, same] < 1)).sum(axis=0) >= 50]:
                steps[item] = min(steps[item], count_steps(x[:, item]))
        return cls(x, steps, responses.names, np.zeros_like(steps) if traits is None else traits)

    @cached_property
    def seen(self) -> Floats:
        return ~np.isnan(self.x)

    @cached_property
    def codes(self) -> Floats:
        """The step of each answer, from 0 to `steps`, and −1 where it is missing."""
        return step_codes(self.x, self.steps)

    @cached_property
    def loadings(self) -> Floats:
        """For starting values, so those of the whole table serve its parts too."""
        return self.whole.loadings if self.whole else rough_loadings(self.x, self.traits)

    def persons(self, rows: Floats | np.bool) -> Self:
        return replace(self, x=self.x[rows], whole=self)

    def hiding(self, cells: Floats) -> Self:
        return replace(self, x=np.where(cells, np.nan, self.x))

    def counts(self, items: Floats) -> Floats:
        """How often each step was chosen, over items that have the same steps."""
        codes = self.codes[:, items]
        return np.bincount(codes[codes >= 0], minlength=self.steps[items[0]] + 1)


def step_codes(x: Floats, steps: Floats) -> Floats:
    return np.where(np.isnan(x), -1, np.rint(x * steps)).astype(np.int32)


def listed(names: Sequence[str], chosen: Floats | np.bool) -> str:
    """The chosen names as they would stand in a sentence, cut short if there are many."""
    return phrases.listed(names[index] for index in np.flatnonzero(chosen).tolist())


def scales(steps: Floats) -> list[tuple[int, Floats]]:
    """Each number of steps that occurs, with the items that have it."""
    return [(int(count), np.flatnonzero(steps == count)) for count in np.unique(steps)]


def step_edges(steps: int) -> Floats:
    """The steps + 2 edges of the intervals for which the recorded values stand."""
    return np.clip((np.arange(steps + 2) - 0.5) / steps, 0, 1)


def count_steps(x: Floats) -> int:
    """The coarsest even grid on [0, 1] that holds the answers, apart from a few strays.

    Strays are typing errors and imputed means. Without the allowance, one of them would make the
    whole table count as unrounded.
    """
    values, counts = np.unique(x[(x > 0) & (x < 1)], return_counts=True)
    if not values.size:
        return 2
    common = np.argsort(-counts, kind="stable")[:FINEST]
    values, shares = values[common], counts[common] / counts.sum()
    grids = np.arange(2, FINEST + 1)
    if shares.sum() < 0.9:
        return FINEST

    # Files round their numbers (1/112 is stored as 0.009), so a grid may be missed by a little if
    # it has about as many points as there are values.
    slack = np.where((grids >= 0.9 * values.size) & (grids <= 2 * values.size), 0.08, 1e-3)
    positions = grids[:, None] * values
    held = (np.abs(positions - np.rint(positions)) < slack[:, None]) @ shares
    if held.max() < 0.9:
        return FINEST
    return int(grids[np.argmax(held >= held.max() - 0.01 - 1e-9)])
