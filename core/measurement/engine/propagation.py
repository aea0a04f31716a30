"""Each person's posterior over the traits, by expectation propagation.

An item belongs to one trait, so a likelihood is a product of functions of one trait each, and only
the normal prior ties them together. Each function is replaced in turn by a normal *site*, chosen so
that its trait has the mean and variance of the *tilted* distribution: the true function times the
*cavity*, which is what the prior and the other sites say of that trait. With one trait, or with
uncorrelated ones, this is exact.

Windows of nodes are unsigned, because numba vectorises a loop over them only if it need not look
out for negative indices.
"""

import math

import numpy as np

from core.measurement.engine.chain import Jacobian
from core.measurement.engine.grid import MIDWAY_ERROR, STENCIL, Mesh
from core.numerics.arrays import Floats
from core.numerics.compiled import compiled
from core.numerics.vector_math import exponentiate, inlined

_NEGLIGIBLE = 18
"""A node this far below a person's highest log weight gets none."""
_MOST_SWEEPS, _UNDAMPED_SWEEPS = 60, 8
_ERROR_STENCIL = MIDWAY_ERROR * np.diff(np.eye(STENCIL + 1), STENCIL)[:, 0]


@inlined
def _tilt(
    sums: Floats, mesh: Mesh, centre: float, precision: float, logs: Floats, weights: Floats
) -> tuple[int, int, float, float, float, float]:
    """Leaves weights in proportion to exp(sums) times the cavity on a window of the nodes.

    Returns the window, the highest log weight, and the weights' total, mean and variance. Past the
    knot at which a posterior has fallen to nothing, it is taken not to rise again.
    """
    nodes, knots, base, blend = mesh
    top = -np.inf
    for k in range(knots.size):
        logs[k] = sums[k] - 0.5 * precision * (knots[k] - centre) ** 2
    for k in range(knots.size):
        top = max(top, logs[k])
    first, last = 0, knots.size - 1
    while logs[first] < top - _NEGLIGIBLE:
        first += 1
    while logs[last] < top - _NEGLIGIBLE:
        last -= 1
    stop = last + 1
    if nodes.size > knots.size:
        stride = (nodes.size - 1) // (knots.size - 1)
        first, stop = max((first - 1) * stride + 1, 0), min(stop * stride, nodes.size)
        for q in range(np.uint32(first), np.uint32(stop)):
            value, near = -0.5 * precision * (nodes[q] - centre) ** 2, sums[base[q] :]
            for t in range(STENCIL):
                value += blend[q, t] * near[t]
            logs[q], top = value, max(top, value)
    for q in range(np.uint32(first), np.uint32(stop)):
        logs[q] -= top
    exponentiate(logs[first:stop], weights[first:stop])
    total = mean = square = 0.0
    for q in range(np.uint32(first), np.uint32(stop)):
        moment = weights[q] * nodes[q]
        total, mean, square = total + weights[q], mean + moment, square + moment * nodes[q]
    mean /= total
    # A grid that is far too coarse sees no spread at all, and is replaced afterwards.
    variance = max(square / total - mean**2, 0.01 * (nodes[1] - nodes[0]) ** 2)
    return first, stop, top, total, mean, variance


@inlined
def _absorb(
    covariance: Floats, mean: Floats, d: int, precision: float, pull: float, column: Floats
) -> float:
    """Multiply a normal by exp(pull·θ_d − precision·θ_d²/2). Returns its determinant's factor."""
    shrink = 1 / (1 + precision * covariance[d, d])
    move = (pull - precision * mean[d]) * shrink
    for e in range(mean.size):
        column[e] = covariance[d, e]
    for e in range(mean.size):
        mean[e] += move * column[e]
        factor = precision * shrink * column[e]
        for f in range(mean.size):
            covariance[e, f] -= factor * column[f]
    return shrink


@inlined
def _to_knots(weights: Floats, first: int, stop: int, mesh: Mesh, out: Floats) -> tuple[int, int]:
    """Weights on the knots that integrate what is interpolated as these do, and their window."""
    if mesh.nodes.size == mesh.knots.size:
        for q in range(np.uint32(first), np.uint32(stop)):
            out[q] = weights[q]
        return first, stop
    low, high = mesh.base[first], mesh.base[stop - 1] + STENCIL
    for k in range(np.uint32(low), np.uint32(high)):
        out[k] = 0
    for q in range(np.uint32(first), np.uint32(stop)):
        near = out[mesh.base[q] :]
        for t in range(STENCIL):
            near[t] += mesh.blend[q, t] * weights[q]
    return low, high


@inlined
def _note_errors(
    weights: Floats, first: int, stop: int, sums: Floats, mean: float, mesh: Mesh, errors: Floats
) -> None:
    """The three errors by which a `Grid` judges itself."""
    nodes, knots = mesh.nodes, mesh.knots
    alternating = 0.0
    for q in range(np.uint32(first), np.uint32(stop)):
        alternating = weights[q] - alternating
    errors[0] = max(errors[0], abs(alternating))
    if first == 0:
        errors[1] = max(errors[1], weights[0])
    if stop == nodes.size:
        errors[1] = max(errors[1], weights[stop - 1])
    if nodes.size > knots.size:
        nearest = int((mean - knots[0]) / (knots[1] - knots[0]) + 0.5)
        near, error = sums[min(max(nearest - STENCIL // 2, 0), knots.size - STENCIL - 1) :], 0.0
        for t in range(STENCIL + 1):
            error += _ERROR_STENCIL[t] * near[t]
        errors[2] = max(errors[2], abs(error))


@compiled
def propagate(
    index: Floats,
    traits: Floats,
    table: Floats,
    mesh: Mesh,
    groups: Floats,
    prior_means: Floats,
    prior_covariances: Floats,
    floors: Floats,
    tolerance: float,
    sites: Floats,
    counts: Floats,
    kept: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each person's log-likelihood, posterior mean and covariance, and the errors of the grid.

    `index` is (persons, items): each answer's row of `table`, or −1. `sites` (persons, traits, 2)
    holds precisions and pulls about the group's mean, is improved in place, and keeps its
    precisions above the group's floor. Unless they are empty, `counts` gains each cell's expected
    count at the knots, and `kept` (persons, traits, nodes) receives the tilted weights.
    """
    persons, count, knots = len(index), prior_means.shape[1], mesh.knots.size
    log_likelihood, errors = np.empty(persons), np.zeros((persons, 3))
    means, covariances = np.zeros((persons, count)), np.empty((persons, count, count))
    sums, shares = np.empty((count, knots)), np.empty((count, knots))
    logs, weights = np.empty(mesh.nodes.size), np.empty((count, mesh.nodes.size))
    windows, column = np.empty((count, 2), np.uint32), np.empty(count)
    totals, exponents, ratios = np.empty(count), np.empty(count), np.empty(count)
    log_unit = count * math.log((mesh.nodes[1] - mesh.nodes[0]) / math.sqrt(2 * math.pi))
    for i in range(persons):
        sums[:] = 0
        for j in range(index.shape[1]):
            c, d = index[i, j], traits[j]
            if c >= 0:
                for k in range(knots):
                    sums[d, k] += table[c, k]

        group, mean, covariance, site = groups[i], means[i], covariances[i], sites[i]
        for d in range(count):
            for e in range(count):
                covariance[d, e] = prior_covariances[group, d, e]
        shrink = 1.0
        for d in range(count):
            site[d, 0] = max(site[d, 0], floors[group])
            shrink *= _absorb(covariance, mean, d, site[d, 0], site[d, 1], column)

        for sweep in range(_MOST_SWEEPS):
            moved, pace = 0.0, 1.0 if sweep < _UNDAMPED_SWEEPS else 0.5
            for d in range(count):
                origin, marginal = prior_means[group, d], 1 / covariance[d, d]
                cavity, cavity_pull = marginal - site[d, 0], mean[d] * marginal - site[d, 1]
                centre = cavity_pull / cavity
                first, stop, top, totals[d], target, variance = _tilt(
                    sums[d], mesh, origin + centre, cavity, logs, weights[d]
                )
                windows[d, 0], windows[d, 1], target = first, stop, target - origin
                precision = max(1 / variance, cavity + floors[group])
                miss, stretch = target - mean[d], precision - marginal
                moved = max(moved, miss**2 * precision, (0.5 * stretch / precision) ** 2)
                precision, target = marginal + pace * stretch, mean[d] + pace * miss
                more, pull = precision - marginal, target * precision - mean[d] * marginal
                shrink *= _absorb(covariance, mean, d, more, pull, column)
                site[d, 0], site[d, 1] = site[d, 0] + more, site[d, 1] + pull
                exponents[d] = top + 0.5 * (centre * cavity_pull - target**2 * precision)
                ratios[d] = precision
            if count == 1 or moved < tolerance**2:
                break

        exponent, product = log_unit, shrink
        for d in range(count):
            exponent += exponents[d] + 0.5 * mean[d] * site[d, 1]
            product *= totals[d] ** 2 * ratios[d]
            mean[d] += prior_means[group, d]
            first, stop, own, scale = windows[d, 0], windows[d, 1], weights[d], 1 / totals[d]
            for q in range(first, stop):
                own[q] *= scale
            _note_errors(own, first, stop, sums[d], mean[d], mesh, errors[i])
            if kept.size:
                for q in range(first, stop):
                    kept[i, d, q] = own[q]
            windows[d, 0], windows[d, 1] = _to_knots(own, first, stop, mesh, shares[d])
        log_likelihood[i] = exponent + 0.5 * math.log(product)
        for j in range(index.shape[1] if counts.size else 0):
            c, d = index[i, j], traits[j]
            if c >= 0:
                for k in range(windows[d, 0], windows[d, 1]):
                    counts[c, k] += shares[d, k]
    return log_likelihood, means, covariances, errors


@compiled
def probes(weights: Floats, mesh: Mesh, degrees: int) -> tuple[Floats, Floats, Floats]:
    """For each of (persons, traits), weights on the knots that give a function's coefficients on
    the tilted distribution's orthonormal polynomials of degree 0 to `degrees`.

    Also their windows, and two terms of the polynomials' recurrence: the distribution's skewness,
    and the SD of what is left of z² beside 1 and z.
    """
    persons, count, size = weights.shape
    found = np.empty((persons, count, degrees + 1, mesh.knots.size))
    windows, shapes = np.empty((persons, count, 2), np.uint32), np.empty((persons, count, 2))
    before, now, weighted, nodes = np.empty(size), np.empty(size), np.empty(size), mesh.nodes
    for i in range(persons):
        for d in range(count):
            own, first, stop = weights[i, d], 0, size
            while own[first] == 0:
                first += 1
            while own[stop - 1] == 0:
                stop -= 1
            for q in range(np.uint32(first), np.uint32(stop)):
                before[q], now[q] = 0, 1
            windows[i, d, 0], windows[i, d, 1] = _to_knots(own, first, stop, mesh, found[i, d, 0])
            norm = mean = sd = 1.0
            for degree in range(1, degrees + 1):
                centre = square = 0.0
                for q in range(np.uint32(first), np.uint32(stop)):
                    centre += own[q] * nodes[q] * now[q] ** 2
                for q in range(np.uint32(first), np.uint32(stop)):
                    before[q], now[q] = now[q], (nodes[q] - centre) * now[q] - norm * before[q]
                    square += own[q] * now[q] ** 2
                norm = math.sqrt(square + 1e-14)
                for q in range(np.uint32(first), np.uint32(stop)):
                    now[q] *= 1 / norm
                    weighted[q] = own[q] * now[q]
                _to_knots(weighted, first, stop, mesh, found[i, d, degree])
                if degree == 1:
                    mean, sd = centre, norm
                elif degree == 2:
                    shapes[i, d, 0], shapes[i, d, 1] = (centre - mean) / sd, norm / sd
    return found, windows, shapes


@compiled
def add_scores(
    index: Floats,
    traits: Floats,
    scores: Floats,
    slots: Floats,
    jacobian: Jacobian,
    places: Floats,
    probed: Floats,
    windows: Floats,
    out: Floats,
    hessians: Floats,
) -> None:
    """Add the `probes`' coefficients of one block's scores to `out` (persons, degrees, columns),
    from degree 1. Unless `hessians` is empty, take their products from each cell's.

    `scores` is (cells, slots, knots), `places` gives the column of (trait, free parameter), and
    the probes come in fours.
    """
    starts, parameters, slopes = jacobian
    size = probed.shape[2]
    found = np.empty((slots.shape[1], size))
    for i in range(len(index)):
        for j in range(index.shape[1]):
            c, d = index[i, j], traits[j]
            for m in range(slots.shape[1] if c >= 0 else 0):
                for first in range(0, size, 4):
                    one = two = three = four = 0.0
                    for k in range(windows[i, d, 0], windows[i, d, 1]):
                        score = scores[c, m, k]
                        one += score * probed[i, d, first, k]
                        two += score * probed[i, d, first + 1, k]
                        three += score * probed[i, d, first + 2, k]
                        four += score * probed[i, d, first + 3, k]
                    found[m, first], found[m, first + 1] = one, two
                    found[m, first + 2], found[m, first + 3] = three, four
                for n in range(m + 1 if hessians.size else 0):
                    product = 0.0
                    for degree in range(size):
                        product += found[n, degree] * found[m, degree]
                    hessians[c, n, m] -= product
                for entry in range(starts[slots[c, m]], starts[slots[c, m] + 1]):
                    place, slope = places[d, parameters[entry]], slopes[entry]
                    for degree in range(1, size):
                        out[i, degree - 1, place] += slope * found[m, degree]
