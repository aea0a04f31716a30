"""The marginal log-likelihood of a table, with its exact gradient and observed information."""

from functools import partial

import numpy as np
from scipy.linalg import block_diag

from core.numerics.arrays import Floats
from core.numerics.progress import heartbeat
from core.slider.fit import LOWER, UPPER
from core.slider.layout import Layout
from core.slider.standard import kernels, persons
from core.slider.standard.cells import Cells, Geometry
from core.slider.standard.cuts import Cuts
from core.slider.standard.grid import Grid
from core.slider.standard.posterior import Posterior
from core.slider.standard.tables import Derivatives, Hurdles, InflatedTable, Table

PSEUDO_COUNT = 0.25
"""Added to each pile and to the interior, so that a pile nobody chose has a finite estimate."""

_BATCH = 256
"""Persons whose scores are held at once."""


class Marginal:
    """An `Objective` in the layout's free parameters, followed by those of the cuts."""

    def __init__(
        self, cells: Cells, shape: Geometry | Cuts, layout: Layout, grid: Grid, adapt: bool = True
    ) -> None:
        self.cells, self.layout, self.grid = cells, layout, grid
        self._shape, self._adapt = shape, adapt
        self._inflated = layout.index.shape[1] > LOWER
        self._free = layout.start.size
        shared = shape.start if isinstance(shape, Cuts) else np.empty(0)
        ones = np.ones(shared.size)
        self.start, self.reach = np.r_[layout.start, shared], np.r_[layout.reach, ones]
        self.low, self.high = np.r_[layout.low, -20 * ones], np.r_[layout.high, 20 * ones]

    def value(self, point: Floats) -> float:
        heartbeat()
        self._point, items = point, self.layout.items(point[: self._free])
        shape, penalty = self._shape, 0.0
        if isinstance(shape, Cuts):
            penalty = -0.5 * shape.precision @ point[self._free :] ** 2
            shape = Geometry(kernels.NORMAL, shape.of_cells(point[self._free :]))
        if self._inflated:
            if np.any(items[:, UPPER] <= items[:, LOWER]):
                return -np.inf
            self._average_person = Hurdles(items, np.zeros(1))
            penalty = PSEUDO_COUNT * self._average_person.values.sum()
        tabulate = partial(InflatedTable if self._inflated else Table, self.cells, shape, items)
        self._posterior = Posterior.of(self.cells, tabulate, self.grid)
        self.log_likelihood = self._posterior.log_likelihood
        self._value = self.log_likelihood + penalty
        return self._value

    def accept(self) -> float:
        while self._adapt and (better := self.grid.improved(self._posterior.weights)):
            self.grid = better
            self.value(self._point)
        return self._value

    def derivatives(self, second: bool) -> tuple[Floats, Floats | None]:
        cells, own = self.cells, self.layout.index.shape[1]
        cuts, shared = self._shape, self._point[self._free :]
        counts = self._posterior.expected_counts()
        terms = self._posterior.table.derivatives(counts, second, isinstance(cuts, Cuts))
        gradient = cells.by_item(terms.gradient[:, :own])
        if self._inflated:
            gradient += PSEUDO_COUNT * self._average_person.scores.sum(axis=(0, 2))
        gradient, jacobian = self.layout.carry(gradient.ravel()), np.empty((0, 2, 0))
        if isinstance(cuts, Cuts):
            jacobian = cuts.jacobian(shared)
            pull = terms.gradient[:, own:].ravel() @ jacobian.reshape(-1, shared.size)
            gradient = np.r_[gradient, pull - cuts.precision * shared]
        if not second:
            return gradient, None

        information = -self._complete_hessian(terms, jacobian)
        for first in range(0, len(cells.index), _BATCH):
            heartbeat()
            batch = slice(first, first + _BATCH)
            rows = persons.score_deviations(
                cells.index[batch], self._posterior.weights[batch], terms.scores, own, jacobian
            )
            information -= rows.T @ rows
        return gradient, self.layout.carry(self.layout.carry(information).T)

    def _complete_hessian(self, terms: Derivatives, jacobian: Floats) -> Floats:
        """The expected Hessian if θ were known, in all item parameters and those of the cuts."""
        cells, (items, own) = self.cells, self.layout.index.shape
        blocks = _symmetric(cells.by_item(terms.hessian[:, :own, :own]))
        if self._inflated:
            blocks += self._average_person.hessian(np.full((3, items, 1), PSEUDO_COUNT))
        hessian = np.einsum("jkl,ji->jkil", blocks, np.eye(items)).reshape(items * own, -1)
        if not isinstance(self._shape, Cuts):
            return hessian
        shared = self._point[self._free :]
        mixed = cells.by_item(terms.hessian[:, :own, own:] @ jacobian).reshape(items * own, -1)
        carried = _symmetric(terms.hessian[:, own:, own:]) @ jacobian
        among_cuts = jacobian.reshape(-1, shared.size).T @ carried.reshape(-1, shared.size)
        among_cuts += self._shape.curvature(shared, terms.gradient[:, own:])
        hessian = block_diag(hessian, among_cuts - np.diag(self._shape.precision))
        hessian[: items * own, items * own :] = mixed
        hessian[items * own :, : items * own] = mixed.T
        return hessian


def _symmetric(upper: Floats) -> Floats:
    return upper + np.triu(upper, 1).transpose(0, 2, 1)
