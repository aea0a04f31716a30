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
from scipy.linalg import block_diag

from core.measurement.diagnostics.curves import Curves
from core.numerics.arrays import Floats
from core.numerics.compiled import compiled
from core.numerics.progress import heartbeat
from core.numerics.vector_math import exponentiate

_RIDGE = 0.25
"""The precision of a weak penalty, which settles what the answers leave open."""
_LONGEST_STEP = 0.7
_LONG_SCALE = 12


class Point(NamedTuple):
    """Views of the parameters. The last axis is a location and then a slope."""

    items: Floats
    """(items, 2)."""
    populations: Floats
    """(groups − 1, 2): means and log SDs."""
    own: Floats
    """(items, groups − 1, 2)."""


class Information(NamedTuple):
    """In blocks, because one group's own parameters say nothing of another's."""

    shared: Floats
    """Of the items and the populations."""
    across: Floats
    """(groups − 1, 2 items, shared)."""
    within: Floats
    """(groups − 1, 2 items, 2 items)."""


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

    def evaluate(self, point: Floats) -> tuple[float, Floats, Information]:
        """The log-likelihood, its gradient, and as information the scatter of persons' gradients.

        That stays honest where the model has the noise wrong. It is too small where a group happens
        to lack a rare answer, so for shifts and tilts it is raised to what the model expects.
        """
        heartbeat()
        parts, nodes, places = self.parts(point), self.nodes, self._places
        logs, slopes = self.curves.at(self.places(point, parts.own, nodes), self.items)
        value, scores, counts = _scored(self._bins, self._groups, logs, slopes, nodes)
        lacking = (counts.sum(axis=2, keepdims=True) * np.exp(logs) - counts) * slopes**2
        lacking = np.maximum(lacking.sum(axis=2) @ nodes[:, None] ** np.array([0, 2]), 0)

        away, (means, sds), b = point - self.start, self.populations(point), parts.items[:, 1]
        gradient, shared = -_RIDGE * away, _RIDGE * np.eye(self._shared)
        across = np.empty((self.count - 1, 2 * b.size, self._shared))
        within = np.empty((self.count - 1, 2 * b.size, 2 * b.size))
        edges = np.searchsorted(self._groups, np.arange(1, self.count))
        for group, own in enumerate(np.split(scores, edges)):
            # How the group's locations and slopes follow from the shared parameters.
            chain, total = np.zeros(across.shape[1:]), own.sum(axis=0).ravel()
            chain[:, : 2 * b.size] = np.kron(np.eye(b.size), [[1, means[group]], [0, sds[group]]])
            scatter = _scatter(own, b * sds[group] + (parts.own[:, group - 1, 1] if group else 0))
            if group:
                population = np.kron(b[:, None], np.diag([1, sds[group]]))
                chain[:, places.populations[group - 1]] = population
                across[group - 1] = scatter @ chain
                within[group - 1] = scatter + np.diag(_RIDGE + lacking[group].ravel())
                gradient[places.own[:, group - 1].ravel()] += total
            gradient[: self._shared] += total @ chain
            shared += chain.T @ scatter @ chain
        value -= _RIDGE * float(away @ away) / 2
        return value, gradient, Information(shared, across, within)

    def step(
        self, point: Floats, gradient: Floats, information: Information, anchors: Floats
    ) -> Step:
        """Each group's own free parameters are eliminated first."""
        (shared, across, within), held = information, np.repeat(anchors, 2)
        index = self._places.own.swapaxes(0, 1).reshape(self.count - 1, -1)
        free, pulls = ~held, gradient[index][..., None]
        inverse = np.linalg.inv(within[:, free][..., free])
        follows, between = inverse @ across[:, free], within[:, held][..., free]
        covariance = np.linalg.inv(shared - (across[:, free].mT @ follows).sum(axis=0))
        pull = gradient[: self._shared, None] - (follows.mT @ pulls[:, free]).sum(axis=0)
        move = covariance @ pull
        own_moves = inverse @ pulls[:, free] - follows @ move
        change = np.zeros(point.size)
        change[: self._shared], change[index[:, free]] = move[:, 0], own_moves[..., 0]

        precisions = np.empty((anchors.size, 2 * len(index), 2 * len(index)))
        precisions[~anchors] = np.linalg.inv(_by_item(inverse, follows, covariance))
        precisions[anchors] = _by_item(
            within[:, held][..., held] - between @ inverse @ between.mT,
            across[:, held] - between @ follows,
            -covariance,
        )
        left = _item_first(pulls[:, held] - between @ own_moves - across[:, held] @ move)
        own = self.parts(point + change).own
        own[anchors] = np.linalg.solve(precisions[anchors], left).reshape(own[anchors].shape)

        errors = np.sqrt(np.diag(covariance)[self._places.populations])
        shortened = change / max(np.abs(change).max() / _LONGEST_STEP, 1)
        return Step(shortened, float(gradient @ change), errors, own, precisions)


def _item_first(rows: Floats) -> Floats:
    """From (groups, 2 items, columns) to (items, 2 groups, columns)."""
    groups, items, columns = len(rows), rows.shape[1] // 2, rows.shape[2]
    return (
        rows.reshape(groups, items, 2, columns).swapaxes(0, 1).reshape(items, 2 * groups, columns)
    )


def _by_item(blocks: Floats, rows: Floats, middle: Floats) -> Floats:
    """What concerns each item alone of the groups' diagonal `blocks` plus rows·middle·rowsᵀ."""
    groups, items = len(blocks), blocks.shape[1] // 2
    own = np.einsum("gjmjn,gh->jgmhn", blocks.reshape(groups, items, 2, items, 2), np.eye(groups))
    linked = _item_first(rows @ middle) @ _item_first(rows).mT
    return np.asarray(own.reshape(linked.shape) + linked)


def _scatter(scores: Floats, slopes: Floats) -> Floats:
    """The sums of squares and products of one group's (persons, items, 2) gradients.

    A long scale has too many products to estimate each. Its items' gradients are tied only by the
    trait's origin and unit, so the products follow from the scatter of those and of each item's.
    """
    centred, items = scores - scores.mean(axis=0), slopes.size
    if items < _LONG_SCALE:
        flat = centred.reshape(len(scores), -1)
        return np.asarray(flat.T @ flat)
    own, whole = np.einsum("ijm,ijn->jmn", centred, centred), slopes @ centred
    alone = own
    for _ in range(3):
        reach = alone * slopes[:, None, None]
        spread = np.linalg.pinv(np.tensordot(slopes, reach, 1))
        taken = spread - spread @ (whole.T @ whole) @ spread
        blocks, alone = alone, own + reach @ taken @ reach
    flat = reach.reshape(-1, 2)
    return np.asarray(block_diag(*blocks) - flat @ taken @ flat.T)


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
