"""Sums over each person's answers. `index` is (persons, items): each answer's cell, or −1.

A window is the first node that matters and the one after the last. Windows are unsigned, because
numba vectorises a loop over them only if it need not look out for negative indices.
"""

import math

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.compiled import compiled

_NEGLIGIBLE = 18
"""A node this far below a person's highest log weight gets none."""


@compiled
def posteriors(
    index: Floats, table: Floats, log_prior: Floats, windows: Floats
) -> tuple[Floats, Floats]:
    """Each person's weights on the nodes of their window, and log-likelihood."""
    weights, log_likelihood = np.zeros((len(index), log_prior.size)), np.empty(len(index))
    for i in range(len(index)):
        first, stop = windows[i, 0], windows[i, 1]
        for q in range(first, stop):
            weights[i, q] = log_prior[q]
        for j in range(index.shape[1]):
            c = index[i, j]
            if c >= 0:
                for q in range(first, stop):
                    weights[i, q] += table[c, q]
        top, total = -np.inf, 0.0
        for q in range(first, stop):
            top = max(top, weights[i, q])
        for q in range(first, stop):
            below = top - weights[i, q]
            weights[i, q] = math.exp(-below) if below < _NEGLIGIBLE else 0.0
            total += weights[i, q]
        for q in range(first, stop):
            weights[i, q] *= 1 / total
        log_likelihood[i] = top + math.log(total)
    return weights, log_likelihood


@compiled
def cell_windows(index: Floats, windows: Floats, cells: int) -> Floats:
    """For each cell, the least window that holds those of all who gave that answer."""
    hulls = np.zeros((cells, 2), np.uint32)
    hulls[:, 0] = np.iinfo(np.uint32).max
    for i in range(len(index)):
        for j in range(index.shape[1]):
            c = index[i, j]
            if c >= 0:
                hulls[c, 0] = min(hulls[c, 0], windows[i, 0])
                hulls[c, 1] = max(hulls[c, 1], windows[i, 1])
    return hulls


@compiled
def expected_counts(index: Floats, weights: Floats, windows: Floats, cells: int) -> Floats:
    counts = np.zeros((cells, weights.shape[1]))
    for i in range(len(index)):
        for j in range(index.shape[1]):
            c = index[i, j]
            if c >= 0:
                for q in range(windows[i, 0], windows[i, 1]):
                    counts[c, q] += weights[i, q]
    return counts


@compiled
def score_deviations(
    index: Floats, weights: Floats, scores: Floats, own: int, shared: Floats
) -> Floats:
    """Rows whose cross-product is the information lost by not knowing θ (Louis, 1982).

    The first `own` scores of a cell are in its item's parameters. The others are in its cuts,
    which `shared` (cells, 2, M) carries over to the M parameters that all items share.
    """
    items, extra = index.shape[1], shared.shape[2]
    rows = np.zeros(((weights > 1e-6).sum(), items * own + extra))
    mean, roots = np.empty(rows.shape[1]), np.empty(len(rows))
    row = 0
    for i in range(len(index)):
        first, total = row, 0.0
        mean[:] = 0
        for q in range(weights.shape[1]):
            if weights[i, q] <= 1e-6:
                continue
            for j in range(items):
                c = index[i, j]
                if c < 0:
                    continue
                for k in range(own):
                    rows[row, j * own + k] = scores[c, q, k]
                if extra:
                    low, high, tail = (
                        scores[c, q, own],
                        scores[c, q, own + 1],
                        rows[row, items * own :],
                    )
                    for m in range(extra):
                        tail[m] += low * shared[c, 0, m] + high * shared[c, 1, m]
            for p in range(mean.size):
                mean[p] += weights[i, q] * rows[row, p]
            roots[row], total, row = math.sqrt(weights[i, q]), total + weights[i, q], row + 1
        for r in range(first, row):
            for p in range(mean.size):
                rows[r, p] = roots[r] * (rows[r, p] - mean[p] * (1 / total))
    return rows
