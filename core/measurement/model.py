"""A fitted model: a record that can be stored, and that scores new answers."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from pydantic import SerializeAsAny

from core.measurement.engine.cells import Cells
from core.measurement.engine.grid import Grid
from core.measurement.precision import fisher_information
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95, Estimate
from core.records import Array, Record

EVERYBODY = -1

_CELLS_AT_ONCE = 20_000


class Placement(Record):
    """What each row of a block stands for. An item that differs by group has a row for each."""

    column: Array
    """Its item, among those of the table."""
    trait: Array
    group: Array
    """Whose answers it holds, or `EVERYBODY`."""

    def own(self, codes: Floats, groups: Floats) -> Floats:
        """Of (persons, rows) codes, those that each row holds, and −1 for the others."""
        if (self.group == EVERYBODY).all():
            return codes
        return np.where((self.group == EVERYBODY) | (self.group == groups[:, None]), codes, -1)


class Items(Record, ABC):
    """A fitted block. Arrays have a row for each of the placement's."""

    placement: Placement
    steps: Array
    """The highest code."""
    parameters: Array
    covariance: Array
    """(rows, parameters, parameters): the sampling covariance within each, NaN if there is none."""

    @abstractmethod
    def log_probabilities(self, cells: Cells, theta: Floats) -> Floats:
        """(cells, θ)."""

    @abstractmethod
    def codes(self, answers: Floats, row: int) -> Floats:
        """Of answers to one row's item, from 0 to 1 between its bounds. NaN gives −1."""

    def positions(self, row: int) -> Floats:
        """The answer from 0 to 1 for which each of a row's codes stands."""
        return np.linspace(0, 1, self.steps[row] + 1)

    def cells(self, codes: Floats, groups: Floats) -> Cells:
        """From the codes of the whole table."""
        return Cells.of(self.placement.own(codes[:, self.placement.column], groups), self.steps)

    def every_cell(self) -> list[Cells]:
        """All that could be answered, a few rows at a time."""
        batch = np.cumsum(self.steps + 1) // _CELLS_AT_ONCE
        return [Cells.every(np.where(batch == own, self.steps, -1)) for own in np.unique(batch)]

    def information(self, theta: Floats) -> Floats:
        """(rows, θ): what an answer tells about its trait."""

        def within(cells: Cells) -> Floats:
            terms = fisher_information(lambda at: np.exp(self.log_probabilities(cells, at)), theta)
            return cells.by_item(terms)

        return np.sum([within(cells) for cells in self.every_cell()], axis=0)


class Population(Record):
    """The traits are normal. In group 0 they have mean 0 and SD 1."""

    correlations: Estimate
    """(traits, traits). Where nobody answered items of both, the standard error is NaN."""
    means: Estimate
    sds: Estimate
    """Both (groups, traits)."""

    @property
    def priors(self) -> tuple[Floats, Floats]:
        """Each group's means and covariances."""
        sds = self.sds.value.astype(float)
        covariances = self.correlations.value * sds[:, :, None] * sds[:, None]
        return np.array(self.means.value, float), covariances

    def correlation_intervals(self) -> tuple[Floats, Floats]:
        """The lower and upper ends at 95%, by Fisher's z."""
        value = np.clip(self.correlations.value, -1 + 1e-12, 1 - 1e-12)
        margin = Z_95 * self.correlations.se / (1 - value**2)
        return np.tanh(np.arctanh(value) - margin), np.tanh(np.arctanh(value) + margin)


class Scores(NamedTuple):
    """(persons, traits): posterior means and SDs. NaN where no item of the trait was answered."""

    means: Floats
    sds: Floats


class Model(Record):
    """To be stored, it needs a subclass that names the types of its blocks."""

    blocks: tuple[SerializeAsAny[Items], ...]
    population: Population
    grid: Grid

    @property
    def traits(self) -> int:
        return len(self.population.correlations.value)

    def scores(self, codes: Floats, groups: Floats | None = None) -> Scores:
        """From (persons, items) codes, −1 where missing. A score depends on no other person."""
        from core.measurement.engine.posterior import posteriors

        groups = np.zeros(len(codes), int) if groups is None else groups
        found = np.empty((2, len(codes), self.traits))
        for rows, _, posterior in posteriors(self, codes, groups):
            variances = np.diagonal(posterior.covariances, axis1=1, axis2=2)
            found[:, rows] = posterior.means, np.sqrt(variances)
        answered = np.zeros(found.shape[1:], bool)
        for items in self.blocks:
            for trait in np.unique(items.placement.trait):
                columns = items.placement.column[items.placement.trait == trait]
                answered[:, trait] |= (codes[:, columns] >= 0).any(axis=1)
        return Scores(*np.where(answered, found, np.nan))
