"""Which item parameters each slider model leaves free, where they start and how far they may go."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from core.measurement.engine.layout import FIXED, Column, Layout, own_labels, tie_slopes
from core.measurement.starts import Factor
from core.numerics.arrays import Floats
from core.slider.answers import Answers
from core.slider.families.family import Family
from core.slider.items import DISPERSION, SLOPE

VARIANCE_FLOOR = 0.005
"""The least share of an item's variance that may be left as noise."""


def lay_out(family: Family, answers: Answers, latent: Floats | None = None) -> tuple[Layout, float]:
    """With a first guess at the least posterior SD of a trait.

    `latent` gives the answers on the model's normal scale, where the caller knows it better.
    """
    if latent is None:
        # Half a step from the bounds keeps the logit finite.
        x = np.where(answers.seen, (answers.codes + 0.5) / (answers.steps + 1), np.nan)
        latent = logit(x) if family.likelihood == "logit_normal" else x
    factor = Factor.of(latent, answers.traits, answers.loadings)
    # An item that nobody varies on still varies within its step.
    factor = replace(factor, variances=factor.variances + answers.steps**-2.0 / 12)
    starts = {"beta": _beta_start, "quadratic": _quadratic_start}
    columns = starts.get(family.likelihood, _normal_start)(family, factor)
    if family.inflated:
        columns += _hurdle_starts(answers, columns[SLOPE][0])

    labels, weights = own_labels(answers.steps.size, len(columns))
    if family.slopes == "one":
        labels[:, SLOPE] = FIXED
    else:
        tie_slopes(labels, weights, columns[SLOPE][0], answers.traits, family.slopes == "shared")
    if family.dispersions == "shared":
        labels[:, DISPERSION] = labels[0, DISPERSION]
    sharpening = np.eye(len(columns))[DISPERSION] * (1 if family.likelihood in starts else -1)
    return replace(Layout.of(columns, labels, weights), sharpening=sharpening), factor.posterior_sd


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
    by_trait = np.bincount(factor.traits, factor.loadings) / np.bincount(factor.traits).clip(1)
    slope = np.maximum(by_trait[factor.traits], 0.02) / noise
    sharpest = min(0.5 / (VARIANCE_FLOOR * factor.variances.mean()), 20_000)
    return [
        (1.2 * (factor.means - 0.5) / noise, -np.inf, np.inf, 0.5 / noise),
        (1.2 * slope, -np.inf, np.inf, 0.2 / noise),
        ((0.5 / noise - 7) * each, -500, sharpest, 0.5 / noise),
    ]


def _hurdle_starts(answers: Answers, slopes: Floats) -> list[Column]:
    total = answers.seen.sum(axis=0) + 1.5
    zero, one = (((answers.codes == end).sum(axis=0) + 0.5) / total for end in (0, answers.steps))
    spread = np.sqrt(1 + 0.25 * slopes**2)
    return [(spread * logit(zero), -80, 80, 2.0), (-spread * logit(one), -80, 80, 2.0)]
