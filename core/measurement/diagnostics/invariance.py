"""One trait's items in several groups: a mean and SD for each, and tests of each item on anchors.

The shape of each item's curves stays as it was fitted. With z standard normal, a group's answers
follow that shape at location + slope·z, where

    location = a + b·mean + the group's own shift,    slope = b·SD + the group's own tilt.

An anchor has no shift or tilt. One pass over the answers gives the gradient and the information in
all of these, and so a score test of every anchor and a Wald test of every other item.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.measurement.diagnostics.curves import Curves
from core.numerics.arrays import Floats
from core.numerics.compiled import compiled
from core.numerics.progress import heartbeat
from core.numerics.vector_math import exponentiate

_RIDGE = 0.25
"""The precision of a weak penalty, which settles what the answers leave open."""
_LONGEST_STEP = 0.7


class Point(NamedTuple):
    """Views of the parameters. The last axis is a location and then a slope."""

    items: Floats
    """(items, 2)."""
    populations: Floats
    """(groups − 1, 2): means and log SDs."""
    own: Floats
    """(items, groups − 1, 2)."""


@dataclass(frozen=True)
class Step:
    """What Newton's method makes of a point, with the anchors held."""

    change: Floats
    gain: float
    """Twice what it expects to add to the log-likelihood."""
    population_errors: Floats
    own: Floats
    """(items, groups − 1, 2): each item's shifts and tilts, if it were no anchor."""
    precisions: Floats
    """(items, 2 (groups − 1), 2 (groups − 1)): of those."""


class Invariance:
    """`bins` is (persons, the trait's items), sorted by `groups`."""

    def __init__(
        self, curves: Curves, items: Floats, nodes: Floats, bins: Floats, groups: Floats, count: int
    ) -> None:
        self.curves, self.items, self.nodes, self.count = curves, items, nodes, count
        self._bins, self._groups = np.ascontiguousarray(bins), groups
        self._shared = 2 * (items.size + count - 1)
        self.start = np.zeros(self._shared + 2 * items.size * (count - 1))
        self.parts(self.start).items[:, 1] = curves.slopes[items]
        self._places = self.parts(np.arange(self.start.size))

    def parts(self, point: Floats) -> Point:
        items, populations, own = np.split(point, [2 * self.items.size, self._shared])
        shape = (self.items.size, self.count - 1, 2)
        return Point(items.reshape(-1, 2), populations.reshape(-1, 2), own.reshape(shape))

    def populations(self, point: Floats) -> tuple[Floats, Floats]:
        """Each group's mean and SD."""
        means, logs = np.vstack([[0, 0], self.parts(point).populations]).T
        return means, np.exp(logs)

    def places(self, point: Floats, own: Floats, z: Floats) -> Floats:
        """(groups, items, z): where on its axis each item stands. `z` may have a row per group."""
        (a, b), (means, sds) = self.parts(point).items.T, self.populations(point)
        locations, slopes = a + b * means[:, None], b * sds[:, None]
        locations[1:] += own[..., 0].T
        slopes[1:] += own[..., 1].T
        return locations[..., None] + slopes[..., None] * np.atleast_2d(z)[:, None]

    def evaluate(self, point: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood, its gradient, and the information from persons' own gradients.

        That stays honest where the model has the noise wrong. It is too small where a group happens
        to lack a rare answer, so for shifts and tilts it is raised to what the model expects.
        """
        heartbeat()
        parts, nodes, places = self.parts(point), self.nodes, self._places
        logs, slopes = self.curves.at(self.places(point, parts.own, nodes), self.items)
        value, scores, counts = _scored(self._bins, self._groups, logs, slopes, nodes)
        lacking = (counts.sum(axis=2, keepdims=True) * np.exp(logs) - counts) * slopes**2
        lacking = np.maximum(lacking.sum(axis=2) @ nodes[:, None] ** np.array([0, 2]), 0)

        away = point - self.start
        gradient, information = -_RIDGE * away, _RIDGE * np.eye(point.size)
        (means, sds), b = self.populations(point), parts.items[:, 1]
        edges = np.searchsorted(self._groups, np.arange(1, self.count))
        for group, own in enumerate(np.split(scores, edges)):
            flat, index = own.reshape(len(own), 2 * b.size), places.items.ravel()
            if group:
                shared = own @ np.array([[1, means[group]], [0, sds[group]]])
                population = b @ own * [1, sds[group]]
                flat = np.hstack([shared.reshape(flat.shape), population, flat])
                theirs = places.own[:, group - 1].ravel()
                index = np.r_[index, places.populations[group - 1], theirs]
                information[theirs, theirs] += lacking[group].ravel()
            gradient[index] += flat.sum(axis=0)
            information[np.ix_(index, index)] += flat.T @ flat
        return value - _RIDGE * float(away @ away) / 2, gradient, information

    def step(self, point: Floats, gradient: Floats, information: Floats, anchors: Floats) -> Step:
        index = self._places.own.reshape(self.items.size, -1)
        free = np.r_[: self._shared, index[~anchors].ravel()]
        covariance = np.linalg.inv(information[np.ix_(free, free)])
        change = np.zeros(point.size)
        change[free] = covariance @ gradient[free]
        own, precisions = (point + change)[index], np.empty((*index.shape, index.shape[1]))

        held = index[anchors]
        across = information[held[..., None], free]
        within = information[held[..., None], held[:, None]]
        precisions[anchors] = within - across @ covariance @ across.mT
        pulls = gradient[held] - across @ change[free]
        own[anchors] = np.linalg.solve(precisions[anchors], pulls[..., None])[..., 0]
        freed = np.searchsorted(free, index[~anchors])
        precisions[~anchors] = np.linalg.inv(covariance[freed[..., None], freed[:, None]])

        errors = np.sqrt(np.diag(covariance)[self._places.populations])
        shortened = change / max(np.abs(change).max() / _LONGEST_STEP, 1)
        own = own.reshape(self._places.own.shape)
        return Step(shortened, float(gradient @ change), errors, own, precisions)


@compiled
def _scored(
    bins: Floats, groups: Floats, logs: Floats, slopes: Floats, nodes: Floats
) -> tuple[float, Floats, Floats]:
    """The log-likelihood but for a constant, (persons, items, 2) gradients, and expected counts."""
    persons, items = bins.shape
    total, scores, counts = 0.0, np.zeros((persons, items, 2)), np.zeros(logs.shape)
    sums, weights = np.empty(nodes.size), np.empty(nodes.size)
    for i in range(persons):
        group, top, mass = groups[i], -np.inf, 0.0
        for q in range(nodes.size):
            sums[q] = -0.5 * nodes[q] ** 2
        for j in range(items):
            b = bins[i, j]
            if b >= 0:
                for q in range(nodes.size):
                    sums[q] += logs[group, j, b, q]
        for q in range(nodes.size):
            top = max(top, sums[q])
        for q in range(nodes.size):
            sums[q] = max(sums[q] - top, -100.0)
        exponentiate(sums, weights)
        for q in range(nodes.size):
            mass += weights[q]
        total += top + np.log(mass)
        for q in range(nodes.size):
            weights[q] *= 1 / mass
        for j in range(items):
            b = bins[i, j]
            if b >= 0:
                location = slope = 0.0
                for q in range(nodes.size):
                    counts[group, j, b, q] += weights[q]
                    location += weights[q] * slopes[group, j, b, q]
                    slope += weights[q] * slopes[group, j, b, q] * nodes[q]
                scores[i, j, 0], scores[i, j, 1] = location, slope
    return total, scores, counts
