"""A quick one-factor solution, from which the proper estimators start."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Floats


@dataclass(frozen=True)
class Factor:
    means: Floats
    variances: Floats
    standardised: Floats
    """Each item's correlation with the factor."""

    @property
    def loadings(self) -> Floats:
        return self.standardised * np.sqrt(self.variances)

    @property
    def noise(self) -> Floats:
        return self.variances * (1 - self.standardised**2)

    @property
    def posterior_sd(self) -> float:
        return float((1 + (self.loadings**2 / self.noise).sum()) ** -0.5)


def principal_factor(values: Floats) -> Factor:
    """Principal axis factoring of pairwise correlations, turned so that most items rise."""
    seen = ~np.isnan(values)
    answered = np.maximum(seen.sum(axis=0), 1)
    means = np.nansum(values, axis=0) / answered
    centred = np.where(seen, values - means, 0.0)
    variances = np.maximum((centred**2).sum(axis=0) / answered, 1e-8)
    scores, present = centred / np.sqrt(variances), seen.astype(float)
    correlations = np.clip(scores.T @ scores / np.maximum(present.T @ present, 1), -1, 1)
    np.fill_diagonal(correlations, 0)
    roots, vectors = np.linalg.eigh(correlations + np.diag(np.abs(correlations).max(axis=0)))
    loadings = vectors[:, -1] * np.sqrt(max(roots[-1], 1e-4))
    for _ in range(8):
        # A step of the power method, with the communalities so far on the diagonal.
        image = correlations @ loadings + loadings**3
        loadings = np.clip(image / np.sqrt(max(image @ loadings, 1e-12)), -0.97, 0.97)
    rising = np.sign(loadings).sum() + 1e-3 * loadings.sum() + 1e-9 * loadings[0] >= 0
    return Factor(means, variances, loadings if rising else -loadings)
