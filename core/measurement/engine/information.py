"""What not knowing the traits takes from the information, and the population's own information.

The loss is the posterior covariance of the complete-data score (Louis, 1982). A score is expanded
in the orthonormal polynomials of its trait's tilted distribution. What a few degrees leave of it,
which matters for an item with a sharp edge, is taken to be its own. Only the first two reach
other traits, because propagation matches two moments, and their covariance is the response of its
fixed point: C = (I + QΔ)⁻¹Q. Here Q is the covariance of the statistics z and (z² − 1)/√2 under
the normal approximation, T is that under each tilted distribution, and Δ = T⁻¹ − I.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.measurement.engine.block import Block
from core.measurement.engine.cells import Derivatives
from core.measurement.engine.chain import Jacobian
from core.measurement.engine.grid import Mesh
from core.measurement.engine.population import Priors
from core.measurement.engine.posterior import Persons, Posterior
from core.measurement.engine.propagation import add_scores, probes
from core.numerics.arrays import Floats
from core.numerics.newton import symmetric
from core.numerics.progress import heartbeat

_NARROW = 0.3
"""Across posteriors of a smaller SD than this, scores are cubic for all practical purposes."""
_BATCH_NUMBERS, _LEAST_BATCH = 500_000, 256


class BlockScores(NamedTuple):
    block: Block
    terms: Derivatives
    jacobian: Jacobian
    counts: Floats


def beyond_complete_data(
    blocks: Sequence[BlockScores], persons: Persons, table: Floats, mesh: Mesh, priors: Priors
) -> Floats:
    """The observed information, less the complete-data information of the blocks' parameters.

    Theirs are followed by the population's. What concerns single cells is added to their Hessians.
    """
    # A parameter has a column for each trait whose items depend on it.
    reached = np.hstack([_reached(one, persons.sites.shape[1]) for one in blocks])
    places = np.cumsum(reached).reshape(reached.shape) - 1
    edges = np.r_[0, np.cumsum(reached.sum(axis=1))]
    spans = list(map(slice, edges[:-1], edges[1:]))
    items, extra = edges[-1], len(priors.mean_slopes)
    upper = np.zeros((items + extra, items + extra))
    # Where knots are fewer than nodes, no item has an edge that is sharp beside a posterior.
    sharp = mesh.knots.size == mesh.nodes.size
    width = 7 * (items + len(spans) * mesh.nodes.size) + 4 * len(spans) * extra
    scores = [one.terms.scores.mT.copy() for one in blocks]
    for one, own in zip(blocks, scores, strict=True) if sharp else ():
        one.terms.hessian[:] += (own * one.counts[:, None]) @ one.terms.scores
    for group, rows in _batches(persons.groups, max(_BATCH_NUMBERS // width, _LEAST_BATCH)):
        heartbeat()
        posterior = persons.part(rows).posterior(table, mesh, *priors[:2], weights=True)
        widest = np.diagonal(posterior.covariances, axis1=1, axis2=2).mean(axis=0).max() ** 0.5
        degrees = 7 if sharp or widest > _NARROW else 3
        probed, windows, shapes = probes(posterior.weights, mesh, degrees)
        terms, first = np.zeros((rows.size, degrees, items)), 0
        for (block, derivatives, jacobian, _), own in zip(blocks, scores, strict=True):
            last = first + block.layout.start.size
            cells = (block.cells.index[rows], block.placement.trait, own, block.slots)
            hessians = derivatives.hessian[: None if sharp else 0]
            add_scores(
                *cells, jacobian, places[:, first:last].copy(), probed, windows, terms, hessians
            )
            first = last
        for span in spans:
            flat = terms.reshape(-1, items)[:, span]
            upper[span, span] -= flat.T @ flat
        if extra:
            _add_across_traits(upper, terms[:, :2], spans, shapes, posterior, priors, group)
    whole = symmetric(upper)
    owners = np.append(np.nonzero(reached)[1], reached.shape[1] + np.arange(extra))
    size = reached.shape[1] + extra
    if np.array_equal(owners, np.arange(size)):
        return whole
    pairs = (owners[:, None] * size + owners).ravel()
    return np.bincount(pairs, whole.ravel(), size**2).reshape(size, size)


def _reached(one: BlockScores, traits: int) -> Floats:
    """(traits, free parameters)."""
    block, used = one.block, np.zeros((traits, one.jacobian.slots))
    used[block.placement.trait[block.cells.item, None], block.slots] = 1
    pattern = one.jacobian._replace(slopes=np.ones(one.jacobian.slopes.size))
    return np.array([pattern.carry(own, block.layout.start.size) for own in used]) > 0


def _batches(groups: Floats, size: int) -> Iterator[tuple[int, Floats]]:
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        for first in range(0, rows.size, size):
            yield group, rows[first : first + size]


def _add_across_traits(
    upper: Floats,
    terms: Floats,
    spans: Sequence[slice],
    shapes: Floats,
    posterior: Posterior,
    priors: Priors,
    group: int,
) -> None:
    persons, count = posterior.means.shape
    sds = np.sqrt(np.diagonal(posterior.covariances, axis1=1, axis2=2))
    correlations = posterior.covariances / (sds[:, :, None] * sds[:, None])
    normal, whiten = np.zeros((2, persons, 2 * count, 2 * count))
    normal[:, ::2, ::2], normal[:, 1::2, 1::2] = correlations, correlations**2
    # From the statistics to the orthonormal polynomials.
    even, (skew, rest) = 2 * np.arange(count), shapes.transpose(2, 0, 1)
    whiten[:, even, even], whiten[:, even + 1, even] = 1, -skew / rest
    whiten[:, even + 1, even + 1] = np.sqrt(2) / rest
    identity = np.eye(2 * count)
    departure = whiten.mT @ whiten - identity
    response = np.linalg.inv(identity + normal @ departure)
    excess = whiten @ response @ normal @ whiten.mT - identity

    among = slice(spans[-1].stop, None)
    fixed, moves = _with_fixed_sites(posterior, priors, group)
    moves[:, ::2] /= sds[..., None]
    moves[:, 1::2] /= np.sqrt(2) * sds[..., None] ** 2
    answer = response @ moves
    upper[among, among] += fixed + _summed(departure @ moves, answer)
    # What each trait's two polynomials share with every column from its own on.
    shared = np.empty((persons, 2 * count, len(upper)))
    shared[..., among] = whiten @ answer
    for d, span in enumerate(spans):
        so_far = slice(2 * d + 2)
        np.matmul(excess[:, so_far, 2 * d : 2 * d + 2], terms[..., span], shared[:, so_far, span])
    for d, span in enumerate(spans):
        later = slice(span.start, None)
        upper[span, later] -= _summed(terms[..., span], shared[:, 2 * d : 2 * d + 2, later])


def _summed(left: Floats, right: Floats) -> Floats:
    """Σ leftᵀ right over the persons."""
    return np.tensordot(left, right, axes=([0, 1], [0, 1]))


def _with_fixed_sites(posterior: Posterior, priors: Priors, group: int) -> tuple[Floats, Floats]:
    """The population's information if the sites were data, and how each trait's posterior mean and
    variance would then move with its parameters: (persons, 2 traits, parameters).
    """
    persons, count = posterior.means.shape
    precision = np.linalg.inv(priors.covariances[group])
    changes = priors.covariance_slopes[:, group]
    gain = posterior.covariances @ precision
    sharpness = precision - precision @ gain
    pulls = (posterior.means - priors.means[group]) @ precision
    shifts = np.tensordot(pulls, changes.T, axes=1) + priors.mean_slopes[:, group].T
    products = np.tensordot(sharpness, sharpness, axes=(0, 0))
    traces = np.tensordot(np.tensordot(changes, products, axes=([1, 2], [1, 2])), changes.T, 2)
    moves = np.empty((persons, 2 * count, len(changes)))
    moves[:, ::2] = gain @ shifts
    moves[:, 1::2] = np.tensordot(gain[..., None] * gain[:, :, None], changes.T, axes=2)
    return _summed(shifts, sharpness @ shifts) - traces / 2, moves
