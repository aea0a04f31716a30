"""Which item parameters a model leaves free, where they start and how far they may go."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from core.numerics.arrays import Floats
from core.numerics.newton import Optimum
from core.slider.answers import Answers, listed
from core.slider.factor import Factor, principal_factor
from core.slider.families.family import Family
from core.slider.fit import DISPERSION, SLOPE

VARIANCE_FLOOR = 0.005
"""The least share of an item's variance that may be left as noise."""


@dataclass(frozen=True)
class Layout:
    """An item parameter is `weights` times the free parameter that `index` names, or fixed."""

    index: Floats
    """(items, 3 or 5), −1 where the parameter is fixed at its weight."""
    weights: Floats
    start: Floats
    low: Floats
    high: Floats
    reach: Floats
    sharpest: Floats
    """Per item, the limit of the dispersion at which the noise is least."""
    posterior_sd: float
    """A first guess at how well the items pin down θ."""

    def items(self, point: Floats) -> Floats:
        return self.weights * np.append(point, 1.0)[self.index]

    def carry(self, derivatives: Floats) -> Floats:
        """The chain rule along the first axis, from all item parameters to the free ones.

        Entries past the items' belong to other parameters, and are kept as they are.
        """
        own = derivatives[: self.index.size]
        return np.concatenate([self._chain @ own, derivatives[self.index.size :]])

    @cached_property
    def _chain(self) -> csr_array:
        free = np.flatnonzero(self.index >= 0)
        entries = (self.weights.ravel()[free], (self.index.ravel()[free], free))
        return csr_array(entries, shape=(self.start.size, self.index.size))

    def covariances(self, optimum: Optimum) -> Floats:
        """Within each item."""
        covariance, index, weights = np.pad(optimum.covariance(), (0, 1)), self.index, self.weights
        return (
            covariance[index[:, :, None], index[:, None]] * weights[:, :, None] * weights[:, None]
        )

    def warnings(self, optimum: Optimum, names: tuple[str, ...]) -> tuple[str, ...]:
        """What makes a solution improper."""
        held = np.append(optimum.held, False)[self.index]
        noiseless = np.append(optimum.point, np.nan)[self.index[:, DISPERSION]] == self.sharpest
        warnings = []
        if noiseless.any():
            warnings.append(
                f"Improper solution: the noise of {listed(names, noiseless)} rests on its floor, "
                "as if the trait were measured without error."
            )
        if (others := held.any(axis=1) & ~noiseless).any():
            warnings.append(
                f"Improper solution: an estimate for {listed(names, others)} ran to its limit."
            )
        if optimum.moving.any():
            moving = np.append(optimum.moving, False)[self.index].any(axis=1)
            where = f" for {listed(names, moving)}" if moving.any() else ""
            warnings.append(f"The estimates{where} did not converge, and are not to be trusted.")
        return tuple(warnings)


def lay_out(family: Family, answers: Answers, latent: Floats | None = None) -> Layout:
    """`latent` gives the answers on the model's normal scale, where the caller knows it better."""
    if latent is None:
        # Half a step from the bounds keeps the logit finite.
        x = np.where(answers.seen, (answers.codes + 0.5) / (answers.steps + 1), np.nan)
        latent = logit(x) if family.likelihood == "logit_normal" else x
    factor = principal_factor(latent)
    # An item that nobody varies on still varies within its step.
    factor = Factor(factor.means, factor.variances + answers.steps**-2.0 / 12, factor.standardised)
    starts = {"beta": _beta_start, "quadratic": _quadratic_start}
    columns = starts.get(family.likelihood, _normal_start)(family, factor)
    if family.inflated:
        columns += _hurdle_starts(answers, columns[SLOPE][0])
    start, low, high, reach = (
        np.column_stack([np.broadcast_to(column[k], factor.means.shape) for column in columns])
        for k in range(4)
    )

    index, weights = np.arange(start.size).reshape(start.shape), np.ones(start.shape)
    if family.slopes == "one":
        index[:, SLOPE] = -1
    elif family.slopes == "shared":
        index[:, SLOPE] = index[0, SLOPE]
    elif len(index) == 2:
        # One correlation cannot tell two slopes apart, so they keep the ratio that they start in.
        index[:, SLOPE] = index[0, SLOPE]
        weights[1, SLOPE] = start[1, SLOPE] / start[0, SLOPE] if start[:, SLOPE].all() else 1.0
    if family.dispersions == "shared":
        index[:, DISPERSION] = index[0, DISPERSION]
    free = index >= 0
    _, firsts, index[free] = np.unique(index[free], return_index=True, return_inverse=True)

    def pooled(values: Floats) -> Floats:
        return np.bincount(index[free], values[free]) / np.bincount(index[free])

    low, high = (values[free][firsts] for values in (low, high))
    sharpest = (high if family.likelihood in starts else low)[index[:, DISPERSION]]
    return Layout(
        index,
        weights,
        pooled(start / weights),
        low,
        high,
        pooled(reach),
        sharpest,
        factor.posterior_sd,
    )


Column = tuple[Floats, Floats | float, Floats | float, Floats | float]
"""One parameter of every item: its start, its two limits, and its reach."""


def _normal_start(family: Family, factor: Factor) -> list[Column]:
    sd = np.sqrt(factor.variances)
    far = 50 * np.maximum(sd, 1)
    return [
        (factor.means, -far, far, sd),
        (factor.loadings, -far, far, sd),
        (np.log(factor.noise) / 2, np.log(sd * np.sqrt(VARIANCE_FLOOR)), np.log(far), 0.7),
    ]


def _beta_start(family: Family, factor: Factor) -> list[Column]:
    means = np.clip(factor.means, 0.02, 0.98)
    room = means * (1 - means)
    slopes = np.clip(1.15 * factor.loadings / room, -3, 3)
    if family.slopes == "one":
        slopes = np.ones_like(slopes)
    intercepts = logit(means) * np.sqrt(1 + 0.25 * slopes**2)

    def precision(noise: Floats) -> Floats:
        """The τ at which an average person's answers have this variance."""
        size = np.maximum((room - factor.loadings**2) / noise - 1, 0.3)
        return 2 * np.log(size / (2 * np.cosh(intercepts / 2)))

    sharpest = np.minimum(2 * np.log(room / (2 * VARIANCE_FLOOR * factor.variances)), 16)
    if family.dispersions == "shared":
        sharpest[:] = sharpest.max()
    return [
        (intercepts, -40, 40, 1.5),
        (slopes, -30, 30, 1.0),
        (precision(factor.noise), -12, sharpest, 2.0),
    ]


def _quadratic_start(family: Family, factor: Factor) -> list[Column]:
    noise, each = factor.noise.mean(), np.ones_like(factor.means)
    slope = max(factor.loadings.mean(), 0.02) / noise
    sharpest = min(0.5 / (VARIANCE_FLOOR * factor.variances.mean()), 20_000)
    return [
        (1.2 * (factor.means - 0.5) / noise, -np.inf, np.inf, 0.5 / noise),
        (1.2 * slope * each, -np.inf, np.inf, 0.2 / noise),
        ((0.5 / noise - 7) * each, -500, sharpest, 0.5 / noise),
    ]


def _hurdle_starts(answers: Answers, slopes: Floats) -> list[Column]:
    total = answers.seen.sum(axis=0) + 1.5
    zero, one = (((answers.codes == end).sum(axis=0) + 0.5) / total for end in (0, answers.steps))
    spread = np.sqrt(1 + 0.25 * slopes**2)
    return [(spread * logit(zero), -80, 80, 2.0), (-spread * logit(one), -80, 80, 2.0)]
