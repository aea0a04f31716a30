"""A model beside some answers: what all the diagnostics share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.measurement.diagnostics.curves import Curves
from core.measurement.diagnostics.results import LEAST_PERSONS
from core.measurement.engine.grid import Grid
from core.measurement.engine.posterior import Persons, Posterior
from core.measurement.model import Model
from core.numerics.arrays import Floats
from core.numerics.lookup import summed_rows
from core.numerics.progress import heartbeat

_FINEST = 0.05
_MOST_PERSONS, _MOST_NUMBERS = 20_000, 8_000_000
_LEAST_LOG = -50.0
"""No single answer counts as less likely, so that it can be divided out of a posterior again."""


@dataclass(frozen=True)
class Beliefs:
    """What some persons' answers say of their traits."""

    bins: Floats
    """(persons, items), −1 where missing."""
    weights: Floats
    """(traits, persons, nodes): each trait's posterior, with its tails in full."""
    covariances: Floats
    """(persons, traits, traits)."""


class Evidence:
    """`codes` is (persons, items), −1 where missing. Unless the model was `fitted` to them, they
    are new respondents. The seed draws the samples of large tables, and simulated persons.
    """

    def __init__(self, model: Model, codes: Floats, seed: int = 0, fitted: bool = True) -> None:
        self._model, self._codes, self.seed, self.fitted = model, codes, seed, fitted
        self.curves = Curves.of(model)
        self.bins = self.curves.binned(codes)
        means, covariances = model.population.priors
        self.mean, self.covariance = means[0], covariances[0]
        self._mesh = Grid(max(model.grid.spacing, _FINEST), 6.0, model.grid.knot_spacing).mesh
        self.nodes = self._mesh.nodes
        self.members = [np.flatnonzero(self.curves.traits == d) for d in range(model.traits)]
        """Each trait's items."""
        self.batch = min(_MOST_NUMBERS // (model.traits * self.nodes.size), _MOST_PERSONS)
        """For how many persons to hold beliefs at once."""
        logs, slopes = self.curves.at(self.curves.slopes[None, :, None] * self.nodes)
        self.logs, self.log_slopes = np.maximum(logs[0], _LEAST_LOG), slopes[0]
        self.chances = np.exp(self.logs) / np.exp(self.logs).sum(axis=1, keepdims=True)
        """All three (items, bins, nodes)."""
        self._knots = logs[0][..., np.isin(self.nodes, self._mesh.knots)]

    def moments(self, values: Floats) -> Floats:
        """(items, nodes): the expectation of (items, bins) values."""
        return np.einsum("jbq,jb->jq", self.chances, values)

    def answers(self, bins: Floats) -> Floats:
        """From 0 to 1. Where an answer is missing, the number means nothing."""
        return self.curves.values[np.arange(bins.shape[1]), bins]

    def positions(self) -> Floats:
        """Likewise, but everybody's, and as they were given, not binned."""
        positions = np.empty(self._codes.shape)
        for items in self._model.blocks:
            for row, column in enumerate(items.placement.column):
                positions[:, column] = items.positions(row)[self._codes[:, column]]
        return positions

    def sums(self, table: Floats, bins: Floats, trait: int) -> Floats:
        """(persons, nodes): an (items, bins, nodes) table summed over the answers to one trait."""
        items, (_, width, nodes) = self.members[trait], table.shape
        return summed_rows(table.reshape(-1, nodes), bins[:, items], width * items)

    def beliefs(self, bins: Floats) -> Beliefs:
        """Under the model's population, so that no person's depend on another's."""
        return self._beliefs(bins, self.mean, self.covariance)

    @cached_property
    def sample(self) -> Beliefs:
        """Of all who answered, or of as many as a test of an item can need.

        New respondents may stand higher or lower than the model's, which is no fault of the items.
        So their own mean and covariance are found first, by EM.
        """
        rows = np.flatnonzero((self.bins >= 0).any(axis=1))
        if rows.size > self.batch:
            rows = np.random.default_rng(self.seed).choice(rows, self.batch, replace=False)
        bins, mean, covariance = self.bins[rows], self.mean, self.covariance
        for _ in range(0 if self.fitted or rows.size < LEAST_PERSONS else 15):
            found = self._propagated(bins, mean, covariance)[0]
            mean = found.means.mean(axis=0)
            covariance = np.cov(found.means.T, ddof=0) + found.covariances.mean(axis=0)
        return self._beliefs(bins, mean, covariance)

    def _propagated(
        self, bins: Floats, mean: Floats, covariance: Floats
    ) -> tuple[Posterior, Floats]:
        heartbeat()
        items, width, knots = self._knots.shape
        index = np.where(bins < 0, -1, bins + width * np.arange(items)).astype(np.int32, order="C")
        sites = np.zeros((len(bins), mean.size, 2))
        persons = Persons(index, self.curves.traits, np.zeros(len(bins), np.int64), sites)
        table = np.ascontiguousarray(self._knots.reshape(-1, knots))
        return persons.posterior(table, self._mesh, mean[None], covariance[None]), sites

    def _beliefs(self, bins: Floats, mean: Floats, covariance: Floats) -> Beliefs:
        found, sites = self._propagated(bins, mean, covariance)
        weights = np.empty((mean.size, len(bins), self.nodes.size))
        for d, own in enumerate(weights):
            marginal, away = 1 / found.covariances[:, d, d], self.nodes - mean[d]
            precision = marginal - sites[:, d, 0]
            pull = (found.means[:, d] - mean[d]) * marginal - sites[:, d, 1]
            cavity = np.column_stack([pull, precision]) @ np.array([away, -0.5 * away**2])
            logs = cavity + self.sums(self.logs, bins, d)
            np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -300), out=own)
            own /= own.sum(axis=1, keepdims=True)
        return Beliefs(bins, weights, found.covariances)
