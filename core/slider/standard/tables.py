"""The log-probabilities of cells at nodes, with piles on the bounds where a model has them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit

from core.numerics.arrays import Floats
from core.slider.fit import DISPERSION, INTERCEPT, LOWER, SLOPE, UPPER
from core.slider.standard import kernels
from core.slider.standard.cells import NO_RULE, Cells, Geometry, legendre, rule


@dataclass(frozen=True)
class Derivatives:
    """Of the expected complete-data log-likelihood, per cell, in its 3 or 5 parameters."""

    gradient: Floats
    hessian: Floats
    """The upper triangle."""
    scores: Floats
    """(cells, nodes, parameters), unweighted, and only where the count is not 0."""


def whole_windows(rows: int, nodes: int) -> Floats:
    """Windows that leave out no node."""
    return np.tile(np.array([0, nodes], np.uint32), (rows, 1))


class Table:
    def __init__(
        self,
        cells: Cells,
        geometry: Geometry,
        items: Floats,
        nodes: Floats,
        windows: Floats | None = None,
    ) -> None:
        """Outside a cell's window of nodes, its values mean nothing."""
        self.cells, self.items, self.nodes = cells, items, nodes
        u = items[:, INTERCEPT, None] + items[:, SLOPE, None] * nodes
        v = items[:, DISPERSION].copy()
        whole = geometry.whole
        if whole is None and geometry.kind == kernels.QUADRATIC:
            # The density narrows as the root of its parameters, and the rule must keep up.
            points = 8 * int(2 + np.sqrt(np.abs(u).max() + 2 * np.abs(v).max()) / 4)
            whole = rule(geometry.kind, *legendre(min(points, 400)))[None]
        whole = NO_RULE if whole is None else whole
        self._model = (geometry.kind, cells.starts, geometry.cells, geometry.rules, whole, u, v)
        windows = whole_windows(cells.item.size, nodes.size) if windows is None else windows
        self._plain = kernels.log_probabilities(*self._model, windows)

    @property
    def values(self) -> Floats:
        """(cells, nodes)."""
        return self._plain

    def derivatives(self, counts: Floats, second: bool, cuts: bool = False) -> Derivatives:
        scores = np.empty((*counts.shape, 5 if cuts else 3) if second else (0, 0, 0))
        sums = kernels.derivatives(*self._model, self.nodes, self._plain, counts, scores, cuts)
        return Derivatives(*sums, scores)


class Hurdles:
    """The log-probabilities of the lower pile, the interior and the upper pile: (3, items, nodes).

    With h₀ = γ₀ − αθ and h₁ = γ₁ − αθ they are s(h₀), s(h₁) − s(h₀) and s(−h₁).
    """

    def __init__(self, items: Floats, nodes: Floats) -> None:
        self._nodes = nodes
        self._h = items[:, LOWER:].T[:, :, None] - items[:, SLOPE, None] * nodes
        self._gap = (items[:, UPPER] - items[:, LOWER])[:, None]
        h0, h1 = self._h
        interior = log_expit(h1) + log_expit(-h0) + np.log(-np.expm1(-self._gap))
        self.values = np.stack([log_expit(h0), interior, log_expit(-h1)])

    @cached_property
    def _chain(self) -> Floats:
        """(nodes, 2, 5): the derivatives of h₀ and h₁ in an item's parameters."""
        chain = np.zeros((self._nodes.size, 2, 5))
        chain[:, :, SLOPE] = -self._nodes[:, None]
        chain[:, 0, LOWER] = chain[:, 1, UPPER] = 1
        return chain

    @cached_property
    def scores(self) -> Floats:
        """(3, items, nodes, 5)."""
        (s0, s1), apart = expit(self._h), 1 / np.expm1(self._gap)
        first = np.stack([1 - s0, -s0 - apart, 0 * s0])
        second = np.stack([0 * s1, 1 - s1 + apart, -s1])
        return first[..., None] * self._chain[:, 0] + second[..., None] * self._chain[:, 1]

    def hessian(self, counts: Floats) -> Floats:
        """(items, 5, 5), for counts shaped like `values`."""
        s = expit(self._h)
        weights = s * (1 - s) * (counts[:2] + counts[1:])
        outer = np.einsum("qhk,qhl->hqkl", self._chain, self._chain).reshape(2, -1, 25)
        hessian = -(weights @ outer).sum(axis=0).reshape(-1, 5, 5)
        apart = 1 / np.expm1(self._gap[:, 0])
        bend = counts[1].sum(axis=1) * apart * (1 + apart)
        hessian[:, LOWER:, LOWER:] -= bend[:, None, None] * np.array([[1, -1], [-1, 1]])
        return hessian


class InflatedTable(Table):
    """An answer on a bound came from the pile or from the interior's half step next to it."""

    def __init__(
        self,
        cells: Cells,
        geometry: Geometry,
        items: Floats,
        nodes: Floats,
        windows: Floats | None = None,
    ) -> None:
        super().__init__(cells, geometry, items, nodes, windows)
        self._hurdles = Hurdles(items, nodes)
        self._ends = np.flatnonzero((cells.code == 0) | (cells.code == cells.steps))
        self._piles = (np.where(cells.code[self._ends] == 0, 0, 2), cells.item[self._ends])
        self._values = self._plain + self._hurdles.values[1, cells.item]
        interior = self._values[self._ends]
        self._values[self._ends] = np.logaddexp(interior, self._hurdles.values[self._piles])
        self._interior_share = np.exp(interior - self._values[self._ends])

    @property
    def values(self) -> Floats:
        return self._values

    def derivatives(self, counts: Floats, second: bool, cuts: bool = False) -> Derivatives:
        cells, ends, hurdles = self.cells, self._ends, self._hurdles
        share, inside = self._interior_share, counts.copy()
        inside[ends] *= share
        interior = super().derivatives(inside, second)
        parts = np.zeros(hurdles.values.shape)
        parts[1], parts[self._piles] = cells.by_item(inside), counts[ends] * (1 - share)

        # What belongs to a whole item is booked on its first cell.
        answered = np.diff(cells.starts) > 0
        firsts = cells.starts[:-1][answered]
        gradient, hessian = np.zeros((len(counts), 5)), np.zeros((len(counts), 5, 5))
        gradient[:, :LOWER], hessian[:, :LOWER, :LOWER] = interior.gradient, interior.hessian
        gradient[firsts] += np.einsum("pjq,pjqk->jk", parts, hurdles.scores)[answered]
        if not second:
            return Derivatives(gradient, hessian, interior.scores)
        scores = hurdles.scores[1, cells.item]
        np.add(
            scores[..., :LOWER], interior.scores, scores[..., :LOWER], where=inside[..., None] > 0
        )
        contrast = scores[ends] - hurdles.scores[self._piles]
        scores[ends] -= (1 - share[..., None]) * contrast
        doubt = (inside[ends] * (1 - share))[..., None] * contrast
        hessian[ends] += np.triu(doubt.transpose(0, 2, 1) @ contrast)
        hessian[firsts] += np.triu(hurdles.hessian(parts))[answered]
        return Derivatives(gradient, hessian, scores)
