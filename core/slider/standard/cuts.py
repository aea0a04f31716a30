"""The heaped model's cuts: one per step, shared by the items of a scale.

The log width of a step is that of the logit scale, plus a smooth curve, plus effects for kinds of
round number, plus an effect of its own where its count stands out. All have ridge penalties. So
smooth answers cost a handful of parameters, even at a thousand steps.
"""

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logit, ndtri

from core.measurement.engine.cells import Cells
from core.numerics.arrays import Floats
from core.slider.answers import Answers, scales, step_edges
from core.slider.heaping import excess
from core.slider.standard.kernels import OPEN

_KNOTS = 9
_MOST_HEAPS = 40
_SMOOTH_SD, _ROUND_SD, _HEAP_SD = 1.0, 0.7, 1.5


class _Scale:
    """The cuts of one scale, as a function of its parameters."""

    def __init__(self, counts: Floats) -> None:
        steps = self.steps = counts.size - 1
        logits = logit(step_edges(steps)[1:-1])
        self._base, self._middle = np.diff(logits), (steps - 1) // 2
        self._origin = logits[self._middle]
        inner, places = np.arange(1, steps), (logits[1:] + logits[:-1]) / 2
        if steps <= 12:
            blocks = [(np.eye(steps - 1), _HEAP_SD)]
        else:
            knots, spacing = np.linspace(places[0], places[-1], _KNOTS, retstep=True)
            marks = np.array([m for m in (2, 4, 10, 20, 100) if steps % m == 0 and m < steps], int)
            surplus = excess(counts, false_alarms=1.0)[1:-1]
            heaps = np.argsort(-surplus, kind="stable")[: min(_MOST_HEAPS, (surplus > 0).sum())]
            blocks = [
                (np.maximum(1 - np.abs(places[:, None] - knots) / spacing, 0), _SMOOTH_SD),
                (inner[:, None] * marks % steps == 0, _ROUND_SD),
                (inner[:, None] == inner[heaps], _HEAP_SD),
            ]
        basis = np.hstack([columns for columns, _ in blocks])
        self.precision = np.concatenate([np.full(c.shape[1], sd**-2) for c, sd in blocks])
        # Stretching all cuts alike is the same as shrinking the items, so that is centred away.
        weights = counts[1:-1] + 0.01
        self.basis = basis - weights @ basis / weights.sum()
        self.start = self._from_counts(counts)

    def _from_counts(self, counts: Floats) -> Floats:
        """The parameters that make the pooled answers normal, by Poisson regression."""
        middles = (np.cumsum(counts) - counts / 2 + 0.5) / (counts.sum() + 1)
        exposure, seen = self._base * np.exp(-0.5 * ndtri(middles[1:-1]) ** 2), counts[1:-1]
        point = np.zeros(self.basis.shape[1])
        for _ in range(8):
            shares = exposure * np.exp(self.basis @ point)
            shares /= shares.sum()
            centred = self.basis - shares @ self.basis
            information = seen.sum() * (centred.T * shares) @ centred + np.diag(self.precision)
            step = np.linalg.solve(information, seen @ centred - self.precision * point)
            point += step / max(1, np.abs(step).max() / 1.5)
        return point

    def widths(self, point: Floats) -> Floats:
        return self._base * np.exp(self.basis @ point)

    def accumulate(self, widths: Floats) -> Floats:
        """From widths to all steps + 2 edges, measured from the middle cut. The open ends get 0."""
        edges = np.zeros((self.steps + 2, *widths.shape[1:]))
        np.cumsum(widths, axis=0, out=edges[2:-1])
        edges[1:-1] -= edges[1 + self._middle].copy()
        return edges

    def edges(self, point: Floats) -> Floats:
        edges = self.accumulate(self.widths(point)) + self._origin
        edges[0], edges[-1] = -OPEN, OPEN
        return edges

    def curvature(self, point: Floats, gradient: Floats) -> Floats:
        """What the bend of the edges adds to the Hessian, given the gradient in the edges."""
        cuts = gradient[1:-1]
        beyond = cuts.sum() * (np.arange(self.steps - 1) >= self._middle) - np.cumsum(cuts)[:-1]
        return (self.basis.T * beyond * self.widths(point)) @ self.basis


class Cuts:
    """The scales of a table side by side, sorted by their steps. Each has steps + 2 edges."""

    def __init__(self, answers: Answers) -> None:
        self._scales = [_Scale(answers.counts(items)) for _, items in scales(answers.steps)]
        self.start = np.concatenate([scale.start for scale in self._scales])
        self.precision = np.concatenate([scale.precision for scale in self._scales])
        self._sizes = np.cumsum([scale.start.size for scale in self._scales])
        self._steps = np.array([scale.steps for scale in self._scales])

    def _each(self, point: Floats) -> list[tuple[_Scale, Floats]]:
        return list(zip(self._scales, np.split(point, self._sizes[:-1]), strict=True))

    def edges(self, point: Floats) -> Floats:
        return np.concatenate([scale.edges(part) for scale, part in self._each(point)])

    def jacobian(self, point: Floats) -> Floats:
        """(edges, parameters)."""
        blocks = [s.accumulate(s.widths(part)[:, None] * s.basis) for s, part in self._each(point)]
        return block_diag(*blocks) if len(blocks) > 1 else blocks[0]

    def curvature(self, point: Floats, gradient: Floats) -> Floats:
        pairs = zip(
            self._each(point), np.split(gradient, np.cumsum(self._steps + 2)[:-1]), strict=True
        )
        return block_diag(*(scale.curvature(part, edges) for (scale, part), edges in pairs))


def sides(steps: Floats, cells: Cells) -> Floats:
    """(cells, 2): where each cell's edges lie among those of the scales of items with `steps`."""
    counts = np.unique(steps)
    offsets = np.cumsum(counts + 2) - (counts + 2)
    return (offsets[np.searchsorted(counts, cells.steps)] + cells.code)[:, None] + np.arange(2)
