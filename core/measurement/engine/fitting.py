"""Fitting blocks of items by marginal likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.measurement.engine.block import Block
from core.measurement.engine.grid import Grid
from core.measurement.engine.marginal import Marginal
from core.measurement.engine.trouble import Trouble
from core.measurement.model import Model
from core.numerics.arrays import Floats
from core.numerics.newton import maximise
from core.numerics.quasi_newton import approach


@dataclass(frozen=True)
class Solution:
    """A model, and how the search for it ended."""

    model: Model
    log_likelihood: float
    trouble: Trouble
    converged: bool
    merged: bool
    """Whether the correlations rest on their limit: some trait is all but a blend of the others."""
    point: Floats
    covariance: Floats
    """Of all free parameters. NaN where the data leave them undetermined."""
    persons: int

    @property
    def regular(self) -> bool:
        at_a_limit = self.merged or self.trouble.held.any()
        return self.converged and not at_a_limit and bool(np.isfinite(self.covariance.trace()))

    @property
    def overconfident(self) -> bool:
        return self.merged or not self.converged or bool(self.trouble.noiseless.any())

    def warnings(self, names: Sequence[str]) -> tuple[str, ...]:
        """What makes it improper, given the names of the items."""
        found = self.trouble.warnings(names, self.converged)
        if not self.merged:
            return found
        return (
            *found,
            "Improper solution: the correlations of the traits ran to their limit, so the answers "
            "cannot tell some of them apart. Join those dimensions.",
        )

    @classmethod
    def of(
        cls,
        blocks: Sequence[Block],
        groups: Floats,
        near: Self | None = None,
        grid: Grid | None = None,
        *,
        adapt: bool = True,
        fresh: bool = False,
        errors: bool = True,
    ) -> Self:
        """`near`, the same model fitted to overlapping answers, shortens the search. It leaves the
        estimates the same, but their standard errors only rough. If the parameters differ in
        meaning, `fresh` takes nothing but its grid, and may give no standard errors. Nor may a fit
        without `errors`, which is for prediction alone.

        Raises `LinAlgError` if the search breaks down.
        """
        first_guess = Grid.for_posteriors(min(block.posterior_sd for block in blocks))
        objective = Marginal(
            blocks, groups, grid or (near.model.grid if near else first_guess), adapt
        )
        held = moving = np.zeros(objective.start.size, bool)
        # A trial step may overflow. The search then sees a useless value and steps back.
        with np.errstate(all="ignore"):
            if near and near.regular and not fresh and near.point.size == objective.start.size:
                covariance = near.covariance * (near.persons / groups.size)
                point, done = approach(objective, near.point, lambda: covariance.dot, 1e-3)
            else:
                point, done = approach(objective, _start(objective), objective.rough_inverse, 2e-4)
                # Only the observed information shows that a top is not the start of a flat ridge.
                done &= near.regular if near else not errors
                covariance = np.broadcast_to(np.nan, (point.size, point.size))
            if not done:
                optimum = maximise(objective, point)
                point, held, moving = optimum.point, optimum.held, optimum.moving
                covariance = optimum.covariance()
        spans, own = list(zip(blocks, objective.spans, strict=True)), objective.population_span
        model = Model(
            blocks=tuple(
                block.fitted(point[span], block.layout.covariances(covariance[span, span]))
                for block, span in spans
            ),
            population=objective.population.fitted(point[own], covariance[own, own]),
            grid=objective.grid,
        )
        flags = np.zeros((3, 1 + max(block.placement.column.max() for block in blocks)), bool)
        for block, span in spans:
            own_flags = block.layout.trouble(point[span], moving[span])
            np.logical_or.at(flags.T, block.placement.column, np.transpose(own_flags))
        return cls(
            model=model,
            log_likelihood=objective.log_likelihood,
            trouble=Trouble(*flags),
            converged=not moving.any(),
            merged=bool(held[own][: objective.population.correlations].any()),
            point=point,
            covariance=covariance,
            persons=groups.size,
        )


def _start(objective: Marginal) -> Floats:
    """The blocks' own, with the correlations of the separate scores corrected for their noise."""
    start = np.clip(objective.start, objective.low, objective.high)
    if objective.population.correlations and np.isfinite(objective.value(start)):
        scores, given = objective.posterior.means, objective.answered.astype(float)
        products = scores.T @ scores / np.maximum(given.T @ given, 1)
        reliability = np.clip(np.diag(products), 0.3, 1)
        correlations = np.clip(products / np.outer(reliability, reliability), -0.9, 0.9)
        np.fill_diagonal(correlations, 1)
        start = np.r_[
            start[: objective.population_span.start], objective.population.near(correlations)
        ]
    return start
