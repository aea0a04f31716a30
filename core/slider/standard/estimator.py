"""Fitting, person scores and prediction under the standard protocol."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.measurement.engine.block import Design
from core.measurement.engine.cells import Cells
from core.measurement.engine.fitting import Solution
from core.measurement.engine.grid import Grid, Mesh
from core.measurement.engine.posterior import expected, posteriors
from core.measurement.model import Scores
from core.numerics.arrays import Floats
from core.slider.answers import Answers, step_edges
from core.slider.families.family import Family
from core.slider.fit import Fit
from core.slider.items import SliderModel
from core.slider.splits import Forecast
from core.slider.standard.block import slider_block


@dataclass(frozen=True, kw_only=True)
class StandardFit(Fit):
    kept: SliderModel
    solution: Solution

    @classmethod
    def of(
        cls,
        family: Family,
        answers: Answers,
        near: Self | None = None,
        grid: Grid | None = None,
        *,
        errors: bool = True,
    ) -> Self:
        """`near`, a fit to overlapping answers, shortens the search but leaves rough errors."""
        design = Design(answers.traits, np.zeros(len(answers.x), int))
        block = slider_block(family, answers, design, np.arange(answers.steps.size))
        # The heaped model chooses its parameters from the answers, so it has to start afresh.
        fresh = family.likelihood == "cuts"
        solution = Solution.of(
            [block],
            design.groups,
            near.solution if near else None,
            grid,
            fresh=fresh,
            errors=errors,
        )
        kept = SliderModel(**dict(solution.model))
        warnings = solution.warnings(answers.names)
        return cls(
            block=kept.blocks[0],
            log_likelihood=solution.log_likelihood,
            warnings=warnings,
            improper=bool(warnings),
            kept=kept,
            solution=solution,
        )

    def person_scores(self, answers: Answers) -> Scores:
        return self.kept.scores(answers.codes)

    def forecast(self, answers: Answers, hidden: Floats, bins: int) -> Forecast:
        said = np.empty((4, *hidden.shape))
        shown, groups = np.where(hidden, -1, answers.codes), np.zeros(len(hidden), int)
        for rows, mesh, posterior in posteriors(self.kept, shown, groups, weights=True):
            person, item = np.nonzero(hidden[rows])
            codes = np.where(hidden[rows], answers.codes[rows], -1)
            weights = posterior.weights.reshape(-1, mesh.nodes.size)
            owners = person * self.kept.traits + answers.traits[item]
            said[:, rows[person], item] = [
                expected(weights, owners, np.ascontiguousarray(values), own, mesh, logs)
                for values, own, logs in self._said(codes, bins, mesh)
            ]
        mean, binned, native, outside = said[:, hidden]
        return Forecast(mean, _log(binned), _log(native), np.maximum(outside, 0))

    def _said(self, codes: Floats, bins: int, mesh: Mesh) -> list[tuple[Floats, Floats, bool]]:
        """For each field of a forecast: functions of θ, each answer's, and whether in logs."""
        person, item = np.nonzero(codes >= 0)
        cells = Cells.of(codes, self.block.steps)
        for theta in (mesh.knots, mesh.nodes):
            binned, outside = self._binned(theta, bins)
            native = self.block.log_probabilities(cells, theta, clipped=True)
            if theta.size == mesh.nodes.size or (mesh.follows(binned) and mesh.follows(native)):
                break
        its_bin = np.minimum(codes[person, item] * bins // self.block.steps[item], bins - 1)
        return [
            (self.means(theta).T, item.copy(), False),
            (binned.reshape(-1, theta.size), item * bins + its_bin, True),
            (native, cells.index[person, item].astype(int), True),
            (outside, item.copy(), False),
        ]

    def _binned(self, theta: Floats, bins: int) -> tuple[Floats, Floats]:
        """(items, bins, θ) of log-probabilities, and (items, θ) of the probability outside."""
        binned = np.empty((len(self.items), bins, theta.size))
        outside = np.empty((len(self.items), theta.size))
        for steps, items, answer in self.distributions(theta[:, None]):
            edges = step_edges(steps)[-(-np.arange(bins + 1) * steps // bins)]
            edges[0], edges[-1] = -np.inf, np.inf
            binned[items] = answer.between(edges[:, None, None]).transpose(2, 0, 1)
            outside[items] = answer.outside().T
        return _log(binned), outside


def _log(probability: Floats) -> Floats:
    return np.log(np.maximum(probability, 1e-300))
