"""A quick solution with one factor for each trait's items, from which proper estimators start."""

from dataclasses import dataclass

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


def _loadings(values: Floats) -> Floats:
    """Turned so that most items rise."""
    loadings = extracted(correlations(values), 1 - np.eye(values.shape[1]), 1, rounds=5)[:, 0]
    rising = np.sign(loadings).sum() + 1e-3 * loadings.sum() + 1e-9 * loadings[0] >= 0
    return np.clip(loadings if rising else -loadings, -0.97, 0.97)


def principal_factors(values: Floats, traits: Floats) -> Factor:
    """From (persons, items), NaN where missing, and each item's trait."""
    answered = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    means = np.nansum(values, axis=0) / answered
    variances = np.maximum(np.nansum((values - means) ** 2, axis=0) / answered, 1e-8)
    standardised = np.empty(traits.size)
    for trait in np.unique(traits):
        own = traits == trait
        standardised[own] = _loadings(values[:, own])
    return Factor(traits, means, variances, standardised)
