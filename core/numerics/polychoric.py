"""The correlation of two normal variables that were each cut into ordered categories."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from core.numerics.correlation import Floats

LARGEST = 0.999
_FAR = 8.0
"""Stands for an infinite threshold."""
_CELLS_AT_ONCE = 30_000
_nodes = cache(np.polynomial.legendre.leggauss)


def cross_products(categories: NDArray[np.int8], most: int) -> NDArray[np.float32]:
    """(columns, most, columns, most): every two-way table. A missing category is negative."""
    width = categories.shape[1] * most
    tables = np.zeros((width, width), dtype=np.float32)
    for start in range(0, len(categories), 4096):
        chosen = categories[start : start + 4096, :, None] == np.arange(most, dtype=np.int8)
        ones = chosen.reshape(-1, width).astype(np.float32)
        tables += ones.T @ ones
    return tables.reshape(-1, most, categories.shape[1], most)


def polychoric(tables: NDArray[np.float32], rows: Floats, columns: Floats, start: Floats) -> Floats:
    """(pairs,): the most likely correlation of each table, given its thresholds.

    `tables` is (pairs, K, K), and `rows` and `columns` are (pairs, K - 1), padded with infinity.
    """
    found = np.empty(len(tables))
    # Weak correlations go together, since they need the fewest nodes.
    order = np.abs(start).argsort()
    for part in np.array_split(order, tables.size // _CELLS_AT_ONCE + 1):
        first, second = rows[part].clip(-_FAR, _FAR), columns[part].clip(-_FAR, _FAR)
        found[part] = _most_likely(tables[part], first[:, :, None], second[:, None, :], start[part])
    return found


def influences(tables: Floats, rows: Floats, columns: Floats, rho: Floats) -> Floats:
    """What one person in each cell adds to the error of a correlation (Muthén, 1984).

    The tables have a last row and column for missing answers, as the other item's answer still
    moves its thresholds. The rest is as in `polychoric`.
    """
    h, k = rows.clip(-_FAR, _FAR)[:, :, None], columns.clip(-_FAR, _FAR)[:, None, :]
    excess, slope, _ = _corners((h**2 + k**2) / 2, h * k, rho)
    chance = np.maximum(_independent(h, k) + _cells(excess), 1e-14)
    score = _cells(slope) / chance
    pull = tables[:, :-1, :-1] * score / chance
    found = np.pad(score, ((0, 0), (0, 1), (0, 1)))
    found[:, :-1] -= _through_thresholds(h, k, rho, pull, tables[:, :-1])[:, :, None]
    found[:, :, :-1] -= _through_thresholds(k.mT, h.mT, rho, pull.mT, tables[:, :, :-1])[:, None]
    return found / np.maximum((pull * score * chance).sum(axis=(1, 2), keepdims=True), 1e-12)


def _through_thresholds(h: Floats, k: Floats, rho: Floats, pull: Floats, counts: Floats) -> Floats:
    """(pairs, K): how an answer in each row shifts the score, by moving the rows' thresholds."""
    rho = rho[:, None, None]
    given = np.diff(ndtr((k - rho * h) / np.sqrt(1 - rho**2)), axis=2, prepend=0, append=1)
    leverage = -(np.diff(pull, axis=1) * given).sum(axis=2, keepdims=True)
    moves = np.tri(h.shape[1], h.shape[1] + 1) - ndtr(h)
    return (leverage * moves).sum(axis=1) / counts.sum(axis=(1, 2))[:, None]


def _independent(h: Floats, k: Floats) -> Floats:
    rows = np.diff(ndtr(h), axis=1, prepend=0, append=1)
    return rows * np.diff(ndtr(k), axis=2, prepend=0, append=1)


def _most_likely(tables: NDArray[np.float32], h: Floats, k: Floats, start: Floats) -> Floats:
    """Newton's method on the score, which bisects where a step would leave its bracket."""
    independent, squares, product = _independent(h, k), (h**2 + k**2) / 2, h * k
    rho = start.clip(-0.95, 0.95)
    low, high = np.full_like(rho, -LARGEST), np.full_like(rho, LARGEST)
    moving = np.arange(len(rho))
    for _ in range(40):
        if not moving.size:
            break
        now, counts = rho[moving], tables[moving]
        excess, slope, bend = _corners(squares[moving], product[moving], now)
        chance = np.maximum(independent[moving] + _cells(excess), 1e-14)
        ratio = _cells(slope) / chance
        score = (counts * ratio).sum(axis=(1, 2))
        curvature = (counts * (ratio**2 - _cells(bend) / chance)).sum(axis=(1, 2))
        # An answer in a cell whose chance has underflowed says that the correlation is too strong.
        lost = ((chance <= 1e-14) & (counts > 0)).any(axis=(1, 2))
        rising = np.where(lost, now < 0, score > 0)
        low[moving[rising]], high[moving[~rising]] = now[rising], now[~rising]
        newton = now + score / np.maximum(curvature, 1e-12)
        inside = ~lost & (newton >= low[moving]) & (newton <= high[moving])
        rho[moving] = np.where(inside, newton, (low + high)[moving] / 2)
        moving = moving[np.abs(rho[moving] - now) > np.where(inside, 2e-3 * (1 - now**2), 1e-5)]
    return rho


def _corners(squares: Floats, product: Floats, rho: Floats) -> tuple[Floats, Floats, Floats]:
    """Φ₂(h, k; ρ) − Φ(h)Φ(k) and its two derivatives in ρ, from (h² + k²)/2 and hk.

    The first is the integral of exp((hk sin t − (h² + k²)/2) / cos² t) / 2π up to t = arcsin ρ.
    """
    rho = rho[:, None, None]
    strongest, half = np.abs(rho).max(), np.arcsin(rho) / 2
    nodes, weights = _nodes(5 if strongest < 0.5 else 12 if strongest < 0.9 else 32)
    excess = np.zeros_like(product)
    for node, weight in zip(nodes, weights, strict=True):
        sine = np.sin(half * (node + 1))
        excess += weight * np.exp((product * sine - squares) / (1 - sine**2))
    rest = 1 - rho**2
    exponent = (product * rho - squares) / rest
    density = np.exp(exponent) / (2 * np.pi * np.sqrt(rest))
    bend = density * (rho + product + 2 * rho * exponent) / rest
    return excess * half / (2 * np.pi), density, bend


def _cells(corners: Floats) -> Floats:
    """From a function of the inner corners, 0 on the edges, to its share in each cell."""
    padded = np.zeros((len(corners), corners.shape[1] + 2, corners.shape[2] + 2))
    padded[:, 1:-1, 1:-1] = corners
    return np.diff(np.diff(padded, axis=1), axis=2)
