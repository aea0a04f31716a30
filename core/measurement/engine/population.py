"""The free parameters of the traits' normal distribution in each group."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from core.measurement.model import Population
from core.numerics.arrays import Floats
from core.numerics.estimates import Estimate

_CLOSEST = np.arctanh(0.995)
_ZERO, _ONE = (Estimate(value=np.full((1, 1), value), se=np.zeros((1, 1))) for value in (0.0, 1.0))
_STANDARD = Population(correlations=_ONE, means=_ZERO, sds=_ONE)


class Priors(NamedTuple):
    """Each group's means and covariances, and their derivatives along a further first axis."""

    means: Floats
    covariances: Floats
    mean_slopes: Floats
    covariance_slopes: Floats


class PopulationLayout:
    """Partial correlations on Fisher's scale, which keep the matrix positive definite, and then the
    means and the log SDs of each group but the first. The groups share their correlations.
    """

    def __init__(self, answered: Floats, groups: Floats) -> None:
        """`answered` is (persons, traits): whether they answered any of its items."""
        self.traits, self.groups = answered.shape[1], int(groups.max()) + 1
        self._met = answered.T @ answered
        linked = connected_components(self._met)[1] if self.traits > 1 else np.zeros(1)
        self._pairs = np.nonzero(np.tril(linked[:, None] == linked, -1))
        self.correlations, each = self._pairs[0].size, (self.groups - 1) * self.traits
        sizes = [self.correlations, each, each]
        self.start, self.high = np.zeros(sum(sizes)), np.repeat([_CLOSEST, 6.0, 1.5], sizes)
        self.low, self.reach = -self.high, np.repeat([0.5, 1.0, 0.4], sizes)

    def _parts(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The correlations, means and SDs at each of (points, parameters)."""
        count, identity = len(points), np.eye(self.traits)
        partial = np.zeros((count, self.traits, self.traits), points.dtype)
        partial[:, self._pairs[0], self._pairs[1]] = points[:, : self.correlations]
        left = np.cumprod(1 / np.cosh(partial), axis=2)
        root = (np.sinh(partial) + identity) * left
        own = np.zeros((count, 2, self.groups, self.traits), points.dtype)
        own[:, :, 1:] = points[:, self.correlations :].reshape(own[:, :, 1:].shape)
        return root @ root.mT, own[:, 0], np.exp(own[:, 1])

    def _nudged(self, point: Floats) -> Floats:
        """The point, then a complex step along each parameter, which differentiates exactly."""
        return point + 1e-20j * np.eye(point.size + 1, point.size, -1)

    def priors(self, point: Floats) -> Priors:
        correlations, means, sds = self._parts(self._nudged(point))
        covariances = correlations[:, None] * sds[..., None] * sds[..., None, :]
        mean, covariance = means[0].real.copy(), covariances[0].real.copy()
        return Priors(mean, covariance, 1e20 * means[1:].imag, 1e20 * covariances[1:].imag)

    def near(self, correlations: Floats) -> Floats:
        """A point with about these correlations, which need not be positive definite."""
        roots, vectors = np.linalg.eigh(correlations)
        root = np.linalg.cholesky((vectors * np.maximum(roots, 0.1)) @ vectors.T)
        left = np.cumsum(root[:, ::-1] ** 2, axis=1)[:, ::-1]
        partial = root[self._pairs] / np.sqrt(left[self._pairs])
        return np.r_[np.arctanh(partial), self.start[self.correlations :]]

    def rescalings(self, point: Floats) -> Floats:
        """(2, traits, parameters): how they follow a trait's origin, and then its unit."""
        own = np.zeros((2, self.traits, 2, self.groups - 1, self.traits))
        means, each = self._parts(point[None])[1][0, 1:], np.eye(self.traits)[:, None]
        own[0, :, 0], own[1, :, 0], own[1, :, 1] = -each, -each * means, -each
        return np.pad(own.reshape(2, self.traits, -1), ((0, 0), (0, 0), (self.correlations, 0)))

    def fitted(self, point: Floats, covariance: Floats) -> Population:
        if not point.size and self.traits == 1:
            return _STANDARD

        def estimate(part: Floats) -> Estimate:
            slopes = 1e20 * part[1:].imag.reshape(point.size, part[0].size)
            slopes[np.abs(slopes) < 1e-12] = 0
            variance = (slopes * (np.nan_to_num(covariance) @ slopes)).sum(axis=0)
            variance[np.isnan(np.diag(covariance)) @ (slopes != 0)] = np.nan
            return Estimate(value=part[0].real, se=np.sqrt(variance).reshape(part[0].shape))

        correlations, means, sds = map(estimate, self._parts(self._nudged(point)))
        correlations.se[~self._met] = np.nan
        return Population(correlations=correlations, means=means, sds=sds)
