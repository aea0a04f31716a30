"""The log-probabilities of cells at nodes, with piles on the bounds where a model has them."""

from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit

from core.measurement.engine.cells import Cells, Derivatives
from core.numerics.arrays import Floats
from core.slider.families.family import Family
from core.slider.items import DISPERSION, INTERCEPT, LOWER, SLOPE, UPPER
from core.slider.standard import kernels
from core.slider.standard.geometry import NO_RULE, Geometry, legendre, rule

PSEUDO_COUNT = 0.25
"""Added to each pile and to the interior, so that a pile nobody chose has a finite estimate."""


class Table:
    """Its derivatives are in an item's parameters and then, with `cuts`, in the cell's two cuts."""

    penalty = 0.0

    def __init__(
        self, cells: Cells, geometry: Geometry, items: Floats, nodes: Floats, cuts: bool = False
    ) -> None:
        self._cuts = cuts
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
        self.values = self._plain = kernels.log_probabilities(*self._model)

    def derivatives(self, counts: Floats, scores: bool) -> Derivatives:
        each = np.zeros((*counts.shape, 5 if self._cuts else 3) if scores else (0, 0, 0))
        sums = kernels.derivatives(*self._model, self.nodes, self._plain, counts, each, self._cuts)
        return Derivatives(*sums, each)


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

    def __init__(self, cells: Cells, geometry: Geometry, items: Floats, nodes: Floats) -> None:
        super().__init__(cells, geometry, items, nodes)
        # The pseudo-counts are answers of an average person, who stands at a node after the last.
        self._hurdles = Hurdles(items, np.append(nodes, 0))
        hurdles = self._hurdles.values[..., :-1]
        self.penalty = PSEUDO_COUNT * self._hurdles.values[..., -1].sum()
        self._ends = np.flatnonzero((cells.code == 0) | (cells.code == cells.steps))
        self._piles = (np.where(cells.code[self._ends] == 0, 0, 2), cells.item[self._ends])
        self.values = self._plain + hurdles[1, cells.item]
        interior = self.values[self._ends]
        self.values[self._ends] = np.logaddexp(interior, hurdles[self._piles])
        self._interior_share = np.exp(interior - self.values[self._ends])

    def derivatives(self, counts: Floats, scores: bool) -> Derivatives:
        cells, ends, hurdles = self.cells, self._ends, self._hurdles
        share, inside = self._interior_share, counts.copy()
        inside[ends] *= share
        interior = super().derivatives(inside, scores)
        parts = np.zeros(hurdles.values.shape)
        parts[..., -1], answers = PSEUDO_COUNT, parts[..., :-1]
        answers[1], answers[self._piles] = cells.by_item(inside), counts[ends] * (1 - share)

        # What belongs to a whole item is booked on its first cell.
        answered = np.diff(cells.starts) > 0
        firsts = cells.starts[:-1][answered]
        gradient, hessian = np.zeros((len(counts), 5)), np.zeros((len(counts), 5, 5))
        gradient[:, :LOWER], hessian[:, :LOWER, :LOWER] = interior.gradient, interior.hessian
        gradient[firsts] += np.einsum("pjq,pjqk->jk", parts, hurdles.scores)[answered]
        hessian[firsts] += np.triu(hurdles.hessian(parts))[answered]
        if not scores:
            return Derivatives(gradient, hessian, interior.scores)
        each = hurdles.scores[1, cells.item, :-1]
        each[..., :LOWER] += interior.scores
        contrast = each[ends] - hurdles.scores[self._piles][:, :-1]
        each[ends] -= (1 - share[..., None]) * contrast
        doubt = (inside[ends] * (1 - share))[..., None] * contrast
        hessian[ends] += np.triu(doubt.transpose(0, 2, 1) @ contrast)
        return Derivatives(gradient, hessian, np.ascontiguousarray(each))


def table(family: Family, cells: Cells, geometry: Geometry, items: Floats, nodes: Floats) -> Table:
    if family.inflated:
        return InflatedTable(cells, geometry, items, nodes)
    return Table(cells, geometry, items, nodes, cuts=family.likelihood == "cuts")
