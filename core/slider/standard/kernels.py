"""The log-probability of each cell at each node of θ, and its derivatives.

A cell is one recorded value of one item. Every model places an answer by u = intercept + slope·θ
and spreads it by v, and falls into one of two classes:

- a normal variable between two cuts, with mean u and log SD v;
- an exponential family exp(e₁T₁(x) + e₂T₂(x)): Beta with T = (log x, log(1−x)), or Müller's model
  with T = (x, x(1−x)). Derivatives in e are the cell's moments of T less the whole scale's.
"""

import math

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.compiled import compiled

NORMAL, BETA, QUADRATIC = range(3)
OPEN = 1e10
"""Stands for an infinite cut, and keeps 0·∞ out of the derivatives."""

Moments = tuple[float, float, float, float, float, float]
"""A log integral with its two first and three second derivatives."""

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


@compiled
def _wide_normal(low: float, high: float) -> float:
    if low + high < 0:
        low, high = -high, -low
    if low > 30:
        tail = -0.5 * low * low - math.log(low) - _LOG_ROOT_TWO_PI - 1 / (low * low)
        return tail + math.log1p(-math.exp(0.5 * (low - high) * (low + high)))
    return math.log(0.5 * (math.erfc(low / math.sqrt(2)) - math.erfc(high / math.sqrt(2))))


@compiled
def _polygammas(x: float) -> tuple[float, float]:
    """The digamma and trigamma functions, by recurrence and the asymptotic series."""
    first = second = 0.0
    while x < 10:
        first, second, x = first - 1 / x, second + 1 / (x * x), x + 1
    r = 1 / (x * x)
    first += math.log(x) - 0.5 / x - r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r / 240)))
    second += (1 + 0.5 / x + r * (1 / 6 - r * (1 / 30 - r * (1 / 42 - r / 30)))) / x
    return first, second


@compiled
def _whole_beta(a: float, b: float) -> Moments:
    (da, ta), (db, tb), (ds, ts) = _polygammas(a), _polygammas(b), _polygammas(a + b)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return log_beta, da - ds, db - ds, ta - ts, -ts, tb - ts


@compiled
def _beta_end(a: float, b: float, x: float) -> Moments:
    """The integral from 0 to x, where the density may be infinite, by DLMF 8.17.8."""
    if (a + b) * x > 2 * a + 50:
        return _whole_beta(a, b)
    term = total = 1.0
    da = db = daa = dab = sa = sb = saa = sab = sbb = 0.0
    n = 0
    while term > 1e-13 * total:
        above, below = 1 / (a + b + n), 1 / (a + 1 + n)
        term *= x * below / above
        da, db = da + above - below, db + above
        daa, dab = daa + below * below - above * above, dab - above * above
        total, sa, sb = total + term, sa + term * da, sb + term * db
        saa += term * (daa + da * da)
        sab += term * (dab + da * db)
        sbb += term * (dab + db * db)
        n += 1
    sa, sb, log_x, log_rest = sa / total, sb / total, math.log(x), math.log1p(-x)
    return (
        a * log_x + b * log_rest + math.log(total / a),
        log_x - 1 / a + sa,
        log_rest + sb,
        1 / (a * a) + saa / total - sa * sa,
        sab / total - sa * sb,
        sbb / total - sb * sb,
    )


@compiled
def _summed(rules: Floats, row: int, e1: float, e2: float) -> Moments:
    """By quadrature. `rules[row]` holds T₁, T₂ and the weight of each point."""
    top = -np.inf
    for g in range(rules.shape[1]):
        top = max(top, e1 * rules[row, g, 0] + e2 * rules[row, g, 1])
    total = m1 = m2 = m11 = m12 = m22 = 0.0
    for g in range(rules.shape[1]):
        t1, t2 = rules[row, g, 0], rules[row, g, 1]
        weight = rules[row, g, 2] * math.exp(e1 * t1 + e2 * t2 - top)
        total, m1, m2 = total + weight, m1 + weight * t1, m2 + weight * t2
        m11, m12, m22 = m11 + weight * t1 * t1, m12 + weight * t1 * t2, m22 + weight * t2 * t2
    m1, m2 = m1 / total, m2 / total
    return (
        top + math.log(total),
        m1,
        m2,
        m11 / total - m1 * m1,
        m12 / total - m1 * m2,
        m22 / total - m2 * m2,
    )


@compiled
def _natural(kind: int, u: Floats, v: float, whole: Floats) -> Floats:
    """Per node: e₁, e₂ (for Beta, its shapes), and the moments over the whole scale."""
    out = np.zeros((8, u.size))
    for q in range(u.size if kind != NORMAL else 0):
        first, second, shift = u[q], v, 0.0
        if kind == BETA:
            first = math.exp(min(max((v + u[q]) / 2, -30.0), 15.0))
            second = math.exp(min(max((v - u[q]) / 2, -30.0), 15.0))
            shift = 1.0
        if whole.size:
            moments = _summed(whole, 0, first - shift, second - shift)
        else:
            moments = _whole_beta(first, second)
        out[0, q], out[1, q] = first, second
        for k in range(6):
            out[2 + k, q] = moments[k]
    return out


@compiled
def _wide_cell(rules: Floats, c: int, end: float, p1: float, p2: float, shift: float) -> Moments:
    """`end` is the width of a Beta cell that touches a bound, negative at the upper one."""
    if end > 0:
        return _beta_end(p1, p2, end)
    if end < 0:
        log_area, m2, m1, m22, m12, m11 = _beta_end(p2, p1, -end)
        return log_area, m1, m2, m11, m12, m22
    return _summed(rules, c, p1 - shift, p2 - shift)


_NARROW = 0.004
"""Below this variance of the exponent in a cell, two cumulants are enough for derivatives."""


@compiled
def _flat_series(variance: float, bend: float) -> float:
    """log E exp(f − E f) for an exponent f = zt + bend·t² with t uniform on ±½, to about 1e-5."""
    return variance * (0.5 + bend / 30 - variance * (1 / 20 - variance / 105))


@compiled
def log_probabilities(
    kind: int,
    starts: Floats,
    cells: Floats,
    rules: Floats,
    whole: Floats,
    u: Floats,
    v: Floats,
) -> Floats:
    """(cells, nodes). Item j owns the cells from `starts[j]`.

    A row of `cells` is the two cuts or, for an exponential family: the log width, the two means
    and three covariances of T over the cell, `end`, and the two bends of T. Most cells are nearly
    flat and take a series, in a loop that vectorises. A second loop fills in the others.
    """
    table = np.empty((len(cells), u.shape[1]))
    shift = 1.0 if kind == BETA else 0.0
    for j in np.flatnonzero(starts[1:] > starts[:-1]):
        node, precision = _natural(kind, u[j], v[j], whole), math.exp(-v[j])
        for c in range(starts[j], starts[j + 1]):
            if kind == NORMAL:
                low, high = cells[c, 0], cells[c, 1]
                width, middle = (high - low) * precision, (high + low) / 2
                w2, constant = width * width, math.log(width) - _LOG_ROOT_TWO_PI
                for q in range(u.shape[1]):
                    z2 = ((middle - u[j, q]) * precision) ** 2
                    series = _flat_series(w2 * z2 / 12, -w2 / 2) - w2 / 24 + w2 * w2 / 1440
                    table[c, q] = constant - 0.5 * z2 + series if w2 * (z2 + 40) < 2 else np.inf
                for q in range(u.shape[1]):
                    if table[c, q] == np.inf:
                        zl, zh = (low - u[j, q]) * precision, (high - u[j, q]) * precision
                        table[c, q] = _wide_normal(zl, zh)
                continue
            log_width, m1, m2 = cells[c, 0], cells[c, 1], cells[c, 2]
            m11, m12, m22, end = cells[c, 3], cells[c, 4], cells[c, 5], cells[c, 6]
            bend1, bend2 = cells[c, 7], cells[c, 8]
            for q in range(u.shape[1]):
                e1, e2 = node[0, q] - shift, node[1, q] - shift
                variance = e1 * (e1 * m11 + 2 * e2 * m12) + e2 * e2 * m22
                bend = e1 * bend1 + e2 * bend2
                log_area = log_width + e1 * m1 + e2 * m2 + _flat_series(variance, bend)
                flat = (variance < 0.16) & (abs(bend) < 0.025) & (end == 0)
                table[c, q] = log_area - node[2, q] if flat else np.inf
            for q in range(u.shape[1]):
                if table[c, q] == np.inf:
                    log_area = _wide_cell(rules, c, end, node[0, q], node[1, q], shift)[0]
                    table[c, q] = log_area - node[2, q]
    return table


@compiled
def derivatives(
    kind: int,
    starts: Floats,
    cells: Floats,
    rules: Floats,
    whole: Floats,
    u: Floats,
    v: Floats,
    nodes: Floats,
    table: Floats,
    counts: Floats,
    scores: Floats,
    cuts: bool,
) -> tuple[Floats, Floats]:
    """Per cell, the gradient and upper triangle of the Hessian of Σ counts·table over the nodes.

    They are in the intercept, slope and dispersion and, with `cuts`, the cell's two cuts. Unless
    `scores` is empty, it receives the first derivatives at each node that has a count.
    """
    size = 5 if cuts else 3
    gradient, hessian = np.zeros((len(cells), size)), np.zeros((len(cells), size, size))
    shift = 1.0 if kind == BETA else 0.0
    for j in np.flatnonzero(starts[1:] > starts[:-1]):
        node, precision = _natural(kind, u[j], v[j], whole), math.exp(-v[j])
        for c in range(starts[j], starts[j + 1]):
            g0 = g1 = g2 = h00 = h01 = h11 = h02 = h12 = h22 = 0.0
            for q in range(nodes.size):
                count, theta = counts[c, q], nodes[q]
                if count == 0:
                    continue
                if kind == NORMAL:
                    zl, zh = (
                        (cells[c, 0] - u[j, q]) * precision,
                        (cells[c, 1] - u[j, q]) * precision,
                    )
                    pl = math.exp(-0.5 * zl * zl - _LOG_ROOT_TWO_PI - table[c, q])
                    ph = math.exp(-0.5 * zh * zh - _LOG_ROOT_TWO_PI - table[c, q])
                    d0, dv = pl - ph, zl * pl - zh * ph
                    d2, d3 = zl * zl * pl - zh * zh * ph, zl**3 * pl - zh**3 * ph
                    du, duu = d0 * precision, (dv - d0 * d0) * precision**2
                    duv, dvv = (d2 - d0 - d0 * dv) * precision, d3 - dv - dv * dv
                    for k in range(3, size):
                        z, d = (zl, -pl * precision) if k == 3 else (zh, ph * precision)
                        gradient[c, k] += count * d
                        with_u = count * d * (z * precision - du)
                        hessian[c, 0, k] += with_u
                        hessian[c, 1, k] += with_u * theta
                        hessian[c, 2, k] += count * d * (z * z - 1 - dv)
                        hessian[c, k, k] -= count * d * (z * precision + d)
                        hessian[c, 3, 4] += count * pl * ph * precision**2 / 2
                        if scores.size:
                            scores[c, q, k] = d
                else:
                    p1, p2 = node[0, q], node[1, q]
                    e1, e2, m11, m12, m22 = (
                        p1 - shift,
                        p2 - shift,
                        cells[c, 3],
                        cells[c, 4],
                        cells[c, 5],
                    )
                    m1, m2 = e1 * m11 + e2 * m12, e1 * m12 + e2 * m22
                    if e1 * m1 + e2 * m2 > _NARROW or cells[c, 6] != 0:
                        _, m1, m2, m11, m12, m22 = _wide_cell(rules, c, cells[c, 6], p1, p2, shift)
                    else:
                        m1, m2 = m1 + cells[c, 1], m2 + cells[c, 2]
                    du, dv = m1 - node[3, q], m2 - node[4, q]
                    duu, duv, dvv = m11 - node[5, q], m12 - node[6, q], m22 - node[7, q]
                    if kind == BETA:
                        da, db = p1 * du, p2 * dv
                        daa, dab, dbb = p1 * p1 * duu + da, p1 * p2 * duv, p2 * p2 * dvv + db
                        du, dv, duv = (da - db) / 2, (da + db) / 2, (daa - dbb) / 4
                        duu, dvv = (daa - 2 * dab + dbb) / 4, (daa + 2 * dab + dbb) / 4
                g0, g1, g2 = g0 + count * du, g1 + count * du * theta, g2 + count * dv
                if scores.size:
                    scores[c, q, 0], scores[c, q, 1], scores[c, q, 2] = du, du * theta, dv
                duu, duv = count * duu, count * duv
                h00, h01, h11 = h00 + duu, h01 + duu * theta, h11 + duu * theta * theta
                h02, h12, h22 = h02 + duv, h12 + duv * theta, h22 + count * dvv
            gradient[c, 0], gradient[c, 1], gradient[c, 2] = g0, g1, g2
            hessian[c, 0, 0], hessian[c, 0, 1], hessian[c, 1, 1] = h00, h01, h11
            hessian[c, 0, 2], hessian[c, 1, 2], hessian[c, 2, 2] = h02, h12, h22
    return gradient, hessian
