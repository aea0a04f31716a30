"""The persons of a table, and their posteriors under a model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.measurement.engine.cells import Cells
from core.measurement.engine.grid import STENCIL, Mesh, ill_served
from core.measurement.engine.propagation import propagate
from core.measurement.model import Model
from core.numerics.arrays import Floats
from core.numerics.compiled import compiled

_TOLERANCE = 1e-3
"""Sweeps end when no mean or SD moves by this share of the SD. What is left is far smaller."""
_LONG_SCALE = 40
"""Up to this many items of a trait share the error of its interpolation."""


@dataclass(frozen=True)
class Posterior:
    log_likelihoods: Floats
    means: Floats
    covariances: Floats
    errors: Floats
    """(persons, 3), by which a `Grid` judges itself."""
    weights: Floats
    """(persons, traits, nodes): each trait's own posterior, if it was asked for."""


@dataclass(frozen=True)
class Persons:
    """The answers of all blocks side by side, with the sites that the last propagation left."""

    index: Floats
    """(persons, items): each answer's place among the cells of all blocks, or −1."""
    traits: Floats
    groups: Floats
    sites: Floats

    @classmethod
    def of(cls, blocks: Sequence[tuple[Floats, Cells]], groups: Floats, traits: int) -> Self:
        """From each block's items' traits and cells."""
        indices, offset = [], 0
        for _, cells in blocks:
            indices.append(np.where(cells.index < 0, -1, cells.index + offset))
            offset += cells.item.size
        each = np.concatenate([own for own, _ in blocks], dtype=np.int64)
        sites = np.zeros((groups.size, traits, 2))
        return cls(np.hstack(indices), each, groups.astype(np.int64), sites)

    def part(self, rows: Floats) -> Self:
        return type(self)(self.index[rows], self.traits, self.groups[rows], self.sites[rows])

    @property
    def answered(self) -> Floats:
        """(persons, traits): whether they answered any of its items."""
        given, count = self.index >= 0, self.sites.shape[1]
        return np.column_stack([given[:, self.traits == d].any(axis=1) for d in range(count)])

    def posterior(
        self,
        table: Floats,
        mesh: Mesh,
        means: Floats,
        covariances: Floats,
        counts: Floats | None = None,
        weights: bool = False,
    ) -> Posterior:
        """Under each group's prior. `counts` gains the expected counts, shaped like `table`."""
        # Sites above this floor leave every cavity a proper distribution.
        floors = -0.9 / np.abs(covariances).sum(axis=2).max(axis=1)
        kept = np.zeros((*self.sites.shape[:2], mesh.nodes.size if weights else 0))
        priors = (self.groups, means, covariances, floors)
        counts = np.empty((0, 0)) if counts is None else counts
        found = propagate(
            self.index, self.traits, table, mesh, *priors, _TOLERANCE, self.sites, counts, kept
        )
        posterior = Posterior(*found, kept)
        posterior.errors[:, 2] /= min(self.traits.size / self.sites.shape[1], _LONG_SCALE)
        return posterior


def posteriors(
    model: Model, codes: Floats, groups: Floats, weights: bool = False
) -> Iterator[tuple[Floats, Mesh, Posterior]]:
    """Rows of `codes` with their posteriors. A row that comes again has had a better grid.

    Which grid a person gets depends on nobody else.
    """
    rows, grid, population = np.arange(len(codes)), model.grid, model.population
    while True:
        cells = [items.cells(codes[rows], groups[rows]) for items in model.blocks]
        blocks = list(zip(model.blocks, cells, strict=True))
        placed = [(items.placement.trait, own) for items, own in blocks]
        table = np.vstack([items.log_probabilities(own, grid.mesh.knots) for items, own in blocks])
        posterior = Persons.of(placed, groups[rows], model.traits).posterior(
            np.fmax(table, -1e12), grid.mesh, *population.priors, weights=weights
        )
        yield rows, grid.mesh, posterior
        rows, better = rows[ill_served(posterior.errors)], grid.refined()
        if not rows.size or not better:
            return
        grid = better


@compiled
def expected(
    weights: Floats, owners: Floats, values: Floats, rows: Floats, mesh: Mesh, logs: bool
) -> Floats:
    """For each of `owners`, a row of `weights`, the mean of its row of `values`, or of their exp.

    The values are at the knots, or else at the nodes.
    """
    means = np.zeros(owners.size)
    for n in range(owners.size):
        own, function = weights[owners[n]], values[rows[n]]
        for q in range(own.size):
            if own[q] > 0:
                value = 0.0
                if function.size == own.size:
                    value = function[q]
                else:
                    for t in range(STENCIL):
                        value += mesh.blend[q, t] * function[mesh.base[q] + t]
                means[n] += own[q] * (math.exp(value) if logs else value)
    return means
