"""Distributions of an answer x on the 0 to 1 scale, given θ.

Parameters are arrays that broadcast against each other and against the argument of each method.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.numerics.arrays import Floats

Values = Floats | float

_ROOT_TWO_PI = np.sqrt(2 * np.pi)


def _bell(z: Values) -> Floats:
    return np.exp(-0.5 * np.square(z)) / _ROOT_TWO_PI


def _last(values: Values) -> Floats:
    """With a new last axis, along which a sum or a list of atoms runs."""
    return np.asarray(values)[..., None]


class Distribution(ABC):
    """A density, and perhaps point masses, that together hold probability 1."""

    @abstractmethod
    def density(self, x: Values) -> Floats:
        """The continuous part alone."""

    @abstractmethod
    def cdf(self, x: Values) -> Floats:
        """P(X ≤ x)."""

    @abstractmethod
    def survival(self, x: Values) -> Floats:
        """P(X > x), precise in the upper tail."""

    @abstractmethod
    def mean(self) -> Floats: ...

    @abstractmethod
    def quantile(self, p: Values) -> Floats: ...

    def atoms(self) -> tuple[Floats, Floats]:
        """The positions (A,) of the point masses, and their probabilities (..., A)."""
        return np.empty(0), np.empty((*self.shape, 0))

    @property
    def shape(self) -> tuple[int, ...]:
        return np.shape(self.cdf(0.5))

    def interval(self, low: Values, high: Values) -> Floats:
        """P(low < X ≤ high). Start at −∞ to include a point mass on 0."""
        below = self.cdf(low)
        upper_tail = self.survival(low) - self.survival(high)
        return np.maximum(np.where(below > 0.5, upper_tail, self.cdf(high) - below), 0.0)

    def between(self, edges: Floats) -> Floats:
        """The probabilities of the intervals between edges that rise along the first axis."""
        below, above = self.cdf(edges), self.survival(edges)
        return np.maximum(
            np.where(below[:-1] > 0.5, above[:-1] - above[1:], np.diff(below, axis=0)), 0
        )

    def outside(self) -> Floats:
        """The probability of an impossible answer."""
        return np.zeros(self.shape)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...] | None = None) -> Floats:
        """One draw per element, or draws of a shape to which the parameters broadcast."""
        return self.quantile(rng.random(self.shape if size is None else size))


@dataclass(frozen=True)
class _LatentNormal(Distribution):
    """A rising function of the answer is Normal(location, sd²)."""

    location: Values
    sd: Values

    @abstractmethod
    def _latent(self, x: Values) -> Values: ...

    @abstractmethod
    def _answer(self, latent: Floats) -> Floats: ...

    def _z(self, x: Values) -> Floats:
        return np.subtract(self._latent(x), self.location) / self.sd

    def cdf(self, x: Values) -> Floats:
        return special.ndtr(self._z(x))

    def survival(self, x: Values) -> Floats:
        return special.ndtr(-self._z(x))

    def quantile(self, p: Values) -> Floats:
        return self._answer(self.location + self.sd * special.ndtri(p))


class Normal(_LatentNormal):
    """Knows nothing of the bounds."""

    def _latent(self, x: Values) -> Values:
        return x

    def _answer(self, latent: Floats) -> Floats:
        return latent

    def density(self, x: Values) -> Floats:
        return _bell(self._z(x)) / self.sd

    def mean(self) -> Floats:
        return self.location + np.zeros(np.shape(self.sd))

    def outside(self) -> Floats:
        return self.cdf(0.0) + self.survival(1.0)


class LogitNormal(_LatentNormal):
    def _latent(self, x: Values) -> Values:
        return special.logit(np.clip(x, 0, 1))

    def _answer(self, latent: Floats) -> Floats:
        return special.expit(latent)

    def density(self, x: Values) -> Floats:
        inside = (np.asarray(x) > 0) & (np.asarray(x) < 1)
        x = np.where(inside, x, 0.5)
        return inside * _bell(self._z(x)) / (self.sd * x * (1 - x))

    def mean(self) -> Floats:
        # The trapezoid rule needs a spacing below the width of the logistic curve, 1/sd.
        z = np.linspace(-6, 6, 13 + int(12 * min(np.max(self.sd), 50)))
        weights = _bell(z)
        return special.expit(_last(self.location) + _last(self.sd) * z) @ (weights / weights.sum())


@dataclass(frozen=True)
class Warp:
    """A broken line from latent values to answers. Where it is flat, the answer is a point mass."""

    latent: Floats
    """Strictly rising."""
    answer: Floats
    """Rising from 0 to 1, with repeats."""


@dataclass(frozen=True)
class WarpedNormal(_LatentNormal):
    """A normal variable read through a warp. What lies beyond its ends lands on the bounds."""

    warp: Warp

    def _latent(self, x: Values) -> Values:
        inside = np.interp(x, self.warp.answer, self.warp.latent, left=-np.inf)
        return np.where(np.asarray(x) >= 1, np.inf, inside)

    def _answer(self, latent: Floats) -> Floats:
        return np.interp(latent, self.warp.latent, self.warp.answer)

    def density(self, x: Values) -> Floats:
        latent, answer = self.warp.latent, self.warp.answer
        inside = (np.asarray(x) > 0) & (np.asarray(x) < 1)
        end = np.searchsorted(answer, np.where(inside, x, 0.5), side="right")
        stretch = (latent[end] - latent[end - 1]) / (answer[end] - answer[end - 1])
        return inside * stretch * _bell(self._z(x)) / self.sd

    def mean(self) -> Floats:
        # The warp is a sum of hinges, and the mean of a hinge is a normal partial expectation.
        slopes = np.diff(self.warp.answer) / np.diff(self.warp.latent)
        z = (_last(self.location) - self.warp.latent) / _last(self.sd)
        hinges = (z * special.ndtr(z) + _bell(z)) @ np.diff(slopes, prepend=0, append=0)
        return np.clip(self.sd * hinges, 0, 1)

    def atoms(self) -> tuple[Floats, Floats]:
        latent = np.r_[-np.inf, self.warp.latent, np.inf]
        answer = np.r_[0, self.warp.answer, 1]
        flat = np.flatnonzero(np.diff(answer) == 0)
        normal = Normal(_last(self.location), _last(self.sd))
        return answer[flat], normal.interval(latent[flat], latent[flat + 1])


@dataclass(frozen=True)
class Beta(Distribution):
    a: Values
    b: Values

    def density(self, x: Values) -> Floats:
        inside = (np.asarray(x) > 0) & (np.asarray(x) < 1)
        x = np.where(inside, x, 0.5)
        kernel = (self.a - 1) * np.log(x) + (self.b - 1) * np.log1p(-x)
        return inside * np.exp(kernel - special.betaln(self.a, self.b))

    def cdf(self, x: Values) -> Floats:
        return special.betainc(self.a, self.b, np.clip(x, 0, 1))

    def survival(self, x: Values) -> Floats:
        return special.betainc(self.b, self.a, 1 - np.clip(x, 0, 1))

    def mean(self) -> Floats:
        return np.divide(self.a, self.a + self.b)

    def quantile(self, p: Values) -> Floats:
        return special.betaincinv(self.a, self.b, p)

    def sample(self, rng: np.random.Generator, size: tuple[int, ...] | None = None) -> Floats:
        return np.asarray(rng.beta(self.a, self.b, size))


_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(48)


@dataclass(frozen=True)
class QuadraticExponential(Distribution):
    """Density ∝ exp(tilt·x + bend·x(1−x)) on [0, 1]: a truncated normal when bend > 0."""

    tilt: Values
    bend: Values

    @cached_property
    def _bend(self) -> Floats:
        # The closed forms divide by its root.
        return np.where(np.abs(self.bend) < 1e-8, 1e-8, self.bend)

    @cached_property
    def _vertex(self) -> Floats:
        return 0.5 + self.tilt / (2 * self._bend)

    @cached_property
    def _top(self) -> Floats:
        mode = np.where(self._bend > 0, np.clip(self._vertex, 0, 1), np.greater(self.tilt, 0))
        return mode * (self.tilt + self._bend * (1 - mode))

    @cached_property
    def _total(self) -> Floats:
        return self._area(0.0, 1.0)

    def _height(self, x: Values) -> Floats:
        return np.exp(x * (self.tilt + self._bend * (1 - x)) - self._top)

    def _primitive(self, x: Values) -> Floats:
        """An antiderivative of `_height` that, for a bell, vanishes in both tails."""
        root = np.sqrt(np.abs(self._bend))
        z = (self._vertex - x) * self._bend / root
        bell = np.where(x <= self._vertex, 0.5, -0.5) * np.sqrt(np.pi) * special.erfcx(np.abs(z))
        ratio = bell if np.all(self._bend > 0) else np.where(self._bend > 0, bell, special.dawsn(z))
        return self._height(x) * ratio / root

    def _area(self, low: Values, high: Values) -> Floats:
        over_the_top = (self._bend > 0) & (low <= self._vertex) & (self._vertex < high)
        whole_bell = np.sqrt(np.pi / np.abs(self._bend))
        return self._primitive(high) - self._primitive(low) + over_the_top * whole_bell

    def density(self, x: Values) -> Floats:
        clipped = np.clip(x, 0, 1)
        return (clipped == x) * self._height(clipped) / self._total

    def cdf(self, x: Values) -> Floats:
        return self._area(0.0, np.clip(x, 0, 1)) / self._total

    def survival(self, x: Values) -> Floats:
        return self._area(np.clip(x, 0, 1), 1.0) / self._total

    def mean(self) -> Floats:
        # Integrating the density's derivative gives the mean, but cancels badly for a small bend.
        exact = self._vertex - (self.density(1.0) - self.density(0.0)) / (2 * self._bend)
        x = (_POINTS + 1) / 2
        exponent = x * (_last(self.tilt) + _last(self.bend) * (1 - x))
        heights = np.exp(exponent - exponent.max(axis=-1, keepdims=True))
        summed = heights @ (_WEIGHTS * x) / (heights @ _WEIGHTS)
        return np.where(np.abs(self.bend) > 0.1, exact, summed)

    def quantile(self, p: Values) -> Floats:
        low, high = np.zeros(np.broadcast(p, self._total).shape), np.ones(())
        x = low + np.clip(self.mean(), 1e-6, 1 - 1e-6)
        for _ in range(60):
            excess = self.cdf(x) - p
            if np.all(np.abs(excess) < 1e-9):
                break
            low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
            newton = x - excess / np.maximum(self.density(x), 1e-300)
            x = np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
        return x


@dataclass(frozen=True)
class Inflated(Distribution):
    """Point masses on the two bounds, with the rest spread as `interior`."""

    interior: Distribution
    zero: Values
    one: Values

    @property
    def _rest(self) -> Floats:
        return np.maximum(1 - self.zero - self.one, 1e-300)

    def density(self, x: Values) -> Floats:
        return self._rest * self.interior.density(x)

    def cdf(self, x: Values) -> Floats:
        piles = self.zero * np.greater_equal(x, 0) + self.one * np.greater_equal(x, 1)
        return piles + self._rest * self.interior.cdf(x)

    def survival(self, x: Values) -> Floats:
        piles = self.zero * np.less(x, 0) + self.one * np.less(x, 1)
        return piles + self._rest * self.interior.survival(x)

    def between(self, edges: Floats) -> Floats:
        # Differences of the whole would lose a thin interior beside a pile.
        zero, one = (np.diff(edges >= bound, axis=0) for bound in (0, 1))
        return self.zero * zero + self.one * one + self._rest * self.interior.between(edges)

    def mean(self) -> Floats:
        return self.one + self._rest * self.interior.mean()

    def quantile(self, p: Values) -> Floats:
        return self.interior.quantile(np.clip(p - self.zero, 0, self._rest) / self._rest)

    def atoms(self) -> tuple[Floats, Floats]:
        masses = [np.broadcast_to(mass, self.shape) for mass in (self.zero, self.one)]
        return np.array([0.0, 1.0]), np.stack(masses, axis=-1)
