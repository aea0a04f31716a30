"""Fitting, person scores and prediction under the standard protocol."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.newton import Optimum, maximise
from core.slider.answers import Answers, step_edges
from core.slider.families.family import Family
from core.slider.fit import Fit
from core.slider.layout import lay_out
from core.slider.splits import Forecast
from core.slider.standard import kernels
from core.slider.standard.cells import Cells, Geometry, geometry
from core.slider.standard.cuts import Cuts, cuts_of_cells
from core.slider.standard.grid import Grid
from core.slider.standard.marginal import Marginal
from core.slider.standard.posterior import Posterior, Tabulate
from core.slider.standard.tables import InflatedTable, Table


@dataclass(frozen=True, kw_only=True)
class StandardFit(Fit):
    grid: Grid
    optimum: Optimum
    persons: int

    @classmethod
    def of(
        cls, family: Family, answers: Answers, near: Self | None = None, grid: Grid | None = None
    ) -> Self:
        """`near`, a fit to overlapping answers, shortens the search but leaves rough errors."""
        cells = Cells.of(answers.codes, answers.steps)
        shape: Geometry | Cuts
        if family.likelihood == "cuts":
            shape = Cuts(answers, cells)
            layout = lay_out(family, answers, _on_the_cuts(shape, cells))
        else:
            shape, layout = geometry(family.likelihood, cells), lay_out(family, answers)
        grid = grid or (near.grid if near else Grid(min(0.4, 0.85 * layout.posterior_sd)))
        objective = Marginal(cells, shape, layout, grid)
        # The heaped model chooses its parameters from the answers, so it has to start afresh.
        if near and not near.improper and not isinstance(shape, Cuts):
            guess = near.optimum.information * len(answers.x) / near.persons
            optimum = maximise(objective, near.optimum.point, guess)
        else:
            optimum = maximise(objective, objective.start)
        free = layout.start.size
        warnings = layout.warnings(optimum, answers.names)
        return cls(
            model=family.key,
            steps=answers.steps,
            items=layout.items(optimum.point[:free]),
            covariance=layout.covariances(optimum),
            log_likelihood=objective.log_likelihood,
            warnings=warnings,
            improper=bool(warnings),
            warps=shape.warps(optimum.point[free:]) if isinstance(shape, Cuts) else {},
            grid=objective.grid,
            optimum=optimum,
            persons=len(answers.x),
        )

    def posteriors(self, answers: Answers) -> tuple[Floats, Floats]:
        """The nodes that anybody has weight on, and each person's weights."""
        cells = Cells.of(answers.codes, answers.steps)
        tabulate = tabulator(self, cells)
        grid: Grid | None = self.grid
        while grid:
            nodes, weights = grid.nodes, Posterior.of(cells, tabulate, grid).weights
            grid = grid.improved(weights)
        used = weights.any(axis=0)
        return nodes[used], weights[:, used]

    def person_scores(self, answers: Answers) -> tuple[Floats, Floats]:
        return posterior_summary(*self.posteriors(answers))

    def forecast(self, answers: Answers, hidden: Floats, bins: int) -> Forecast:
        nodes, weights = self.posteriors(answers.hiding(hidden))
        person, item = np.nonzero(hidden)
        weights, codes = weights[person], answers.codes[person, item]

        def expected(values: Floats) -> Floats:
            return np.einsum("nq,nq->n", weights, values)

        binned = np.empty((len(self.items), bins, nodes.size))
        outside = np.empty((len(self.items), nodes.size))
        for steps, items, answer in self.distributions(nodes[:, None]):
            edges = step_edges(steps)[-(-np.arange(bins + 1) * steps // bins)]
            edges[0], edges[-1] = -np.inf, np.inf
            binned[items] = answer.between(edges[:, None, None]).transpose(2, 0, 1)
            outside[items] = answer.outside().T
        its_bin = np.minimum(codes * bins // self.steps[item], bins - 1)
        cells = Cells.of(np.where(hidden, answers.codes, -1), self.steps)
        table = log_probabilities(self, cells, nodes, clipped=True)
        return Forecast(
            mean=expected(self.means(nodes).T[item]),
            binned=_log(expected(binned[item, its_bin])),
            native=_log(expected(np.exp(table)[cells.index[person, item]])),
            outside=expected(outside[item]),
        )


def _log(probability: Floats) -> Floats:
    return np.log(np.maximum(probability, 1e-300))


def _on_the_cuts(cuts: Cuts, cells: Cells) -> Floats:
    """Each answer midway between its starting cuts, or a little beyond the cut of an open end."""
    low, high = cuts.of_cells(cuts.start).T
    span = high[high < kernels.OPEN].max(initial=1) - low[low > -kernels.OPEN].min(initial=-1)
    beyond = 0.3 * span / 2
    middles = np.where(
        cells.code == 0,
        high - beyond,
        np.where(cells.code == cells.steps, low + beyond, (low + high) / 2),
    )
    return np.append(middles, np.nan)[cells.index]


def log_probabilities(fit: Fit, cells: Cells, nodes: Floats, clipped: bool = False) -> Floats:
    """(cells, nodes). With `clipped`, what a model puts beyond a bound counts as on it."""
    return tabulator(fit, cells, clipped)(nodes, None).values


def tabulator(fit: Fit, cells: Cells, clipped: bool = False) -> Tabulate:
    likelihood = fit.family.likelihood
    if likelihood == "cuts":
        shape = Geometry(kernels.NORMAL, cuts_of_cells(fit.warps, cells))
    else:
        shape = geometry("censored" if clipped and likelihood == "normal" else likelihood, cells)
    return partial(InflatedTable if fit.family.inflated else Table, cells, shape, fit.items)


def posterior_summary(nodes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    means = weights @ nodes
    return means, np.sqrt(np.maximum(weights @ nodes**2 - means**2, 0))
