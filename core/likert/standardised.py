"""Items and persons with each draw divided by its own trait SD.

Only the priors hold the raw scale, and its drift would widen every interval.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core.likert.checks.joint_draws import spread_evenly
from core.likert.curves import information
from core.likert.density.layout import PERSONS
from core.likert.fit_record import Contrast, Curves, Estimate, Estimates, ItemParameters
from core.likert.models import Link
from core.likert.posterior import Posterior
from core.likert.sampling.sampler import Sample
from core.numerics.arrays import Floats

TRAIT_GRID = np.linspace(-4, 4, 81)
CURVE_DRAWS = 200


def pooled(values: Floats) -> Floats:
    """(chains, draws, ...) as (chains × draws, ...)."""
    return values.reshape(values.shape[0] * values.shape[1], *values.shape[2:])


@dataclass(frozen=True)
class Standardised:
    """Every array starts with one axis of draws."""

    posterior: Posterior
    trait_sd: Floats
    """(dimensions,): raw. In a bifactor model, of general plus specific."""
    correlation: Floats
    discrimination: Floats
    thresholds: Floats
    """(items, most categories − 1), NaN beyond an item's last."""

    @classmethod
    def of(cls, posterior: Posterior) -> Self:
        covariance, coded = pooled(posterior.trait_covariance), posterior.coded
        sd = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
        discrimination = pooled(posterior.discrimination) * sd[:, coded.dimension]
        thresholds = pooled(posterior.sampled.cuts) / discrimination[..., None]
        beyond_last = np.arange(thresholds.shape[-1]) >= coded.category_counts[:, None] - 1
        thresholds[:, beyond_last] = np.nan
        correlation = covariance / (sd[:, None] * sd[..., None])
        return cls(posterior, sd, correlation, discrimination, thresholds)

    def item(self, index: int, draws: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """Its discrimination and thresholds, shaped to give (draws, points) with a trait grid."""
        steps = len(self.posterior.coded.items[index].categories) - 1
        return self.discrimination[draws, index, None], self.thresholds[draws, index, None, :steps]

    def item_parameters(self) -> ItemParameters:
        gaps = np.diff(self.thresholds)
        return ItemParameters(
            discrimination=Estimates.of(self.discrimination),
            relative_discrimination=Estimates.of(pooled(self.posterior.sampled.discrimination)),
            location=Estimates.of(np.nanmean(self.thresholds, axis=-1)),
            thresholds=Estimates.of(self.thresholds),
            disorder=np.where(np.isnan(gaps[0]), np.nan, (gaps < 0).mean(axis=0)),
        )

    def curves(self, link: Link) -> Curves:
        coded, draws = self.posterior.coded, spread_evenly(len(self.trait_sd), CURVE_DRAWS)
        total, means = np.zeros((len(draws), len(coded.dimensions), len(TRAIT_GRID))), []
        for index, item in enumerate(coded.items):
            own = information(link, TRAIT_GRID, *self.item(index, draws))
            total[:, item.dimension] += own
            means.append(own.mean(axis=0))
        return Curves(
            trait=TRAIT_GRID, test_information=Estimates.of(total), item_information=np.array(means)
        )

    def contrasts(self) -> tuple[Contrast, ...]:
        coded = self.posterior.coded
        origin, tilt = map(pooled, self.posterior.anchors)
        effects = pooled(self.posterior.group_effects) + origin
        shifts = pooled(self.posterior.shifts) - origin[..., coded.dimension]
        typical_sd = np.sqrt((self.trait_sd**2).mean(axis=1))
        contrasts = []
        for index, level in enumerate(coded.levels):
            overall = effects[:, index].mean(axis=1)
            contrast = Contrast(
                covariate=level.covariate,
                level=level.name,
                reference=level.reference,
                persons=level.persons,
                reference_persons=level.reference_persons,
                difference=Estimate.of(overall / typical_sd),
                raw_difference=Estimate.of(overall),
                shifts=Estimates.of(shifts[:, index] / self.trait_sd[:, coded.dimension]),
                raw_shifts=Estimates.of(shifts[:, index]),
            )
            if self.posterior.layout.tilted:
                unit, slopes = 1 + tilt[:, index], 1 + pooled(self.posterior.tilts)[:, index]
                sds = np.exp(pooled(self.posterior.group_stretches)[:, index]) * unit
                contrast = contrast.replace(
                    differences=Estimates.of(effects[:, index] / self.trait_sd),
                    sd_ratios=Estimates.of(sds),
                    slope_ratios=Estimates.of(slopes / unit[:, coded.dimension]),
                )
            contrasts.append(contrast)
        return tuple(contrasts)


class PersonDraws(NamedTuple):
    traits: NDArray[np.float32]
    """(draws, traits, persons)"""
    means: Floats
    sds: Floats
    """Both (dimensions, persons): of the whole trait behind each dimension."""


def person_traits(sample: Sample, generator: np.random.Generator) -> PersonDraws:
    """With their groups' effects, so that all are on the reference's scale.

    A bifactor model was sampled with one trait per dimension. Its split into general and specific
    is drawn here from their exact normal conditional.
    """
    posterior, design = sample.posterior, sample.posterior.coded.design
    to_raw = sample.with_persons(posterior.unit / posterior.sampled.dimension_gain)
    sds, dimensions = sample.with_persons(posterior.sds(PERSONS)), to_raw.shape[1]
    whole_sds = np.sqrt(sample.with_persons(posterior.trait_covariance).diagonal(axis1=1, axis2=2))
    origins, tilts = map(sample.with_persons, posterior.anchors)
    effects = sample.with_persons(posterior.group_effects) + origins
    traits = np.empty((*sds.shape, posterior.coded.persons), np.float32)
    means, squares = np.zeros((2, dimensions, posterior.coded.persons))
    for draw, sampled in enumerate(sample.traits.reshape(-1, *means.shape)):
        raw, sd = sampled * to_raw[draw, :, None], sds[draw]
        raw = raw * np.exp(design @ np.log1p(tilts[draw])).T + (design @ effects[draw]).T
        whole = raw / whole_sds[draw, :, None]
        means += whole / len(traits)
        squares += whole**2 / len(traits)
        if len(sd) > dimensions:
            precision = (sd**-2).sum()
            noise = generator.standard_normal(raw.shape[1]) / np.sqrt(precision)
            general = sd[1:] ** -2 @ raw / precision + noise
            raw = np.vstack([general, raw - general])
        traits[draw] = raw / sd[:, None]
    return PersonDraws(traits, means, np.sqrt(squares - means**2))
