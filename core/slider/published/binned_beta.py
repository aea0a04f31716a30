"""Beta IRT as mirt fits it with sirt's item type: on bins, by the density at their midpoints."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.measurement.engine.block import Design
from core.measurement.engine.cells import Cells
from core.measurement.engine.fitting import Solution
from core.measurement.engine.grid import Grid
from core.measurement.engine.posterior import Persons
from core.numerics.arrays import Floats
from core.slider.answers import Answers
from core.slider.families.family import Coefficients, Family
from core.slider.published.common import PublishedFit, bin_of, floored, on_one_trait
from core.slider.splits import Forecast
from core.slider.standard.block import SliderBlock
from core.slider.standard.geometry import Geometry, exponential_cells, rule
from core.slider.standard.kernels import BETA
from core.slider.standard.tables import Table

_GRID = Grid(spacing=0.2, extent=6.0, knot_spacing=0.2)


def _binned(answers: Answers, bins: int) -> tuple[Floats, Floats]:
    codes = np.where(answers.seen, bin_of(answers.x, bins), -1).astype(int)
    return codes, np.full(answers.steps.size, bins - 1)


def _at_midpoints(cells: Cells, bins: int) -> Geometry:
    midpoints = rule(BETA, (np.arange(bins) + 0.5) / bins, np.ones(1))
    rules = midpoints[cells.code, None]
    shape = exponential_cells(rules, ends=np.zeros(len(rules)))
    return Geometry(BETA, shape, rules, whole=midpoints[None])


class _BinnedBlock(SliderBlock):
    def __init__(self, family: Family, answers: Answers, design: Design, bins: int) -> None:
        self._bins = bins
        super().__init__(family, answers, design, np.arange(answers.steps.size))
        self._geometry = _at_midpoints(self.cells, bins)

    def _coded(self, answers: Answers) -> tuple[Floats, Floats]:
        return _binned(answers, self._bins)


@dataclass(frozen=True, kw_only=True)
class BinnedBetaFit(PublishedFit):
    bins: int

    @classmethod
    def of(cls, family: Family, answers: Answers, bins: int) -> Self:
        design = Design(answers.traits, np.zeros(len(answers.x), int))
        block = _BinnedBlock(family, answers, design, bins)
        solution = Solution.of([block], design.groups, grid=_GRID, adapt=False)
        warnings = solution.warnings(answers.names)
        (items,) = solution.model.blocks
        return cls(
            block=on_one_trait(family, answers, items.parameters, items.covariance),
            warnings=warnings,
            improper=bool(warnings),
            persons=len(answers.x),
            bins=bins,
        )

    def theta(self, answers: Answers) -> tuple[Floats, Floats]:
        cells, count = Cells.of(*_binned(answers, self.bins)), len(answers.x)
        table = Table(cells, _at_midpoints(cells, self.bins), self.items, _GRID.mesh.knots)
        persons = Persons.of([(answers.traits, cells)], np.zeros(count, int), 1)
        posterior = persons.posterior(
            table.values, _GRID.mesh, np.zeros((1, 1)), np.ones((1, 1, 1))
        )
        return posterior.means[:, 0], np.sqrt(posterior.covariances[:, 0, 0])

    def forecast(self, answers: Answers, hidden: Floats, bins: int) -> Forecast:
        theta, _ = self.theta(answers.hiding(hidden))
        person, item = np.nonzero(hidden)
        answer = self.family.at(theta[person], Coefficients(*self.items[item].T))
        midpoints = (np.arange(bins)[:, None] + 0.5) / bins
        heights = answer.density(midpoints) + 1e-300
        shares = heights / heights.sum(axis=0)
        its_bin = bin_of(answers.x[hidden], bins).astype(int)
        return floored(answer.mean(), shares[its_bin, np.arange(item.size)], answer.outside())
