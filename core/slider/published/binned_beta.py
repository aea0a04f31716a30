"""Beta IRT as mirt fits it with sirt's item type: on bins, by the density at their midpoints."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.newton import maximise
from core.slider.answers import Answers
from core.slider.families.family import Coefficients, Family
from core.slider.layout import lay_out
from core.slider.published.common import PublishedFit, bin_of, floored
from core.slider.splits import Forecast
from core.slider.standard.cells import Cells, Geometry, exponential_cells, rule
from core.slider.standard.estimator import posterior_summary
from core.slider.standard.grid import Grid
from core.slider.standard.kernels import BETA
from core.slider.standard.marginal import Marginal
from core.slider.standard.posterior import Posterior
from core.slider.standard.tables import Table

_GRID = Grid(spacing=0.2, extent=6.0)


def _binned(answers: Answers, bins: int) -> tuple[Cells, Geometry]:
    codes = np.where(answers.seen, bin_of(answers.x, bins), -1).astype(int)
    cells = Cells.of(codes, np.full(answers.steps.size, bins - 1))
    midpoints = rule(BETA, (np.arange(bins) + 0.5) / bins, np.ones(1))
    rules = midpoints[cells.code, None]
    shape = exponential_cells(rules, ends=np.zeros(len(rules)))
    return cells, Geometry(BETA, shape, rules, whole=midpoints[None])


@dataclass(frozen=True, kw_only=True)
class BinnedBetaFit(PublishedFit):
    bins: int

    @classmethod
    def of(cls, family: Family, answers: Answers, bins: int) -> Self:
        layout = lay_out(family, answers)
        objective = Marginal(*_binned(answers, bins), layout, _GRID, adapt=False)
        optimum = maximise(objective, layout.start)
        warnings = layout.warnings(optimum, answers.names)
        return cls(
            model=family.key,
            steps=answers.steps,
            items=layout.items(optimum.point),
            covariance=layout.covariances(optimum),
            warnings=warnings,
            improper=bool(warnings),
            persons=len(answers.x),
            bins=bins,
        )

    def person_scores(self, answers: Answers) -> tuple[Floats, Floats]:
        cells, shape = _binned(answers, self.bins)
        posterior = Posterior.of(cells, partial(Table, cells, shape, self.items), _GRID)
        return posterior_summary(_GRID.nodes, posterior.weights)

    def forecast(self, answers: Answers, hidden: Floats, bins: int) -> Forecast:
        theta, _ = self.person_scores(answers.hiding(hidden))
        person, item = np.nonzero(hidden)
        answer = self.family.at(theta[person], Coefficients(*self.items[item].T))
        midpoints = (np.arange(bins)[:, None] + 0.5) / bins
        heights = answer.density(midpoints) + 1e-300
        shares = heights / heights.sum(axis=0)
        its_bin = bin_of(answers.x[hidden], bins).astype(int)
        return floored(answer.mean(), shares[its_bin, np.arange(item.size)], answer.outside())
