"""A quick solution with one factor for each trait's items, from which proper estimators start."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.measurement.factors import extracted
from core.numerics.arrays import Floats
from core.numerics.correlation import correlations


@dataclass(frozen=True)
class Factor:
    """Each field has an entry per item."""

    traits: Floats
    means: Floats
    variances: Floats
    standardised: Floats
    """The item's correlation with its factor."""

    @classmethod
    def of(cls, values: Floats, traits: Floats, standardised: Floats) -> Self:
        """From (persons, items), NaN where missing."""
        answered = np.maximum((~np.isnan(values)).sum(axis=0), 1)
        means = np.nansum(values, axis=0) / answered
        variances = np.maximum(np.nansum((values - means) ** 2, axis=0) / answered, 1e-8)
        return cls(traits, means, variances, standardised)

    @property
    def loadings(self) -> Floats:
        return self.standardised * np.sqrt(self.variances)

    @property
    def noise(self) -> Floats:
        return self.variances * (1 - self.standardised**2)

    @property
    def posterior_sd(self) -> float:
        """Of the trait that is measured best."""
        return float((1 + np.bincount(self.traits, self.loadings**2 / self.noise).max()) ** -0.5)


def rough_loadings(values: Floats, traits: Floats) -> Floats:
    """Each item's correlation with the factor of its trait, turned so that most items rise."""
    found = np.empty(traits.size)
    for trait in np.unique(traits):
        matrix = correlations(values[:, traits == trait], few=10)
        own = extracted(matrix, 1 - np.eye(len(matrix)), 1, rounds=5)[:, 0]
        rising = np.sign(own).sum() + 1e-3 * own.sum() + 1e-9 * own[0] >= 0
        found[traits == trait] = own if rising else -own
    return found.clip(-0.97, 0.97)
