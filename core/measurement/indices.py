"""How well a set of dimensions describes the answers, and whether a total does."""

import numpy as np

from core.measurement.classical import SumScore
from core.measurement.correlations import Correlations, Members
from core.measurement.dimensions import Traits
from core.measurement.factors import extracted
from core.numerics.arrays import Floats
from core.numerics.estimates import Interval
from core.records import Array, Record


class FitIndices(Record):
    """Of the confirmatory factor model, scaled and shifted as by lavaan's WLSMV."""

    chi_square: float
    degrees: int
    p: float
    cfi: float
    tli: float
    rmsea: Interval
    """With the customary 90% interval."""
    srmr: float


class General(Record):
    """A second-order factor behind the traits."""

    loadings: Array
    """Of the traits. One with a negative loading counts the other way round in the total."""
    omega_h: float
    """Its share of the total's variance."""
    ecv: float
    """Its share of the items' common variance."""

    @property
    def offered(self) -> bool:
        """Whether it carries a total. Many items raise ω_H also where it explains little."""
        return (self.omega_h >= 0.8 and self.ecv >= 0.5) or (
            self.omega_h >= 0.7 and self.ecv >= 0.6
        )


def general_factor(score: SumScore, traits: Members, between: Floats) -> General:
    """For the sum of all items, given their traits and the traits' correlations."""
    groups = [np.flatnonzero(traits == trait) for trait in range(len(between))]
    loadings = Traits.fitted(score.correlations, groups).loadings[np.arange(traits.size), traits]
    loadings *= np.sign(np.bincount(traits, loadings))[traits]
    upper = extracted(between, 1 - np.eye(len(between)), 1)[:, 0].clip(-1, 1)
    # Of two opposed traits, the first sets the direction.
    upper *= np.sign(np.sign(upper).sum() or upper[0])
    carried, signs = loadings * upper[traits], np.where(upper[traits] < 0, -1, 1)
    implied = np.outer(loadings, loadings) * between[np.ix_(traits, traits)]
    trust, weights = score.correlations.weights + np.eye(traits.size), signs * score.sds
    variance = weights @ (trust * score.correlations.matrix + (1 - trust) * implied) @ weights
    return General(
        loadings=upper,
        omega_h=min((weights @ carried) ** 2 / variance, 1),
        ecv=(carried @ carried) / (loadings @ loadings),
    )


def htmt(correlations: Correlations, traits: Members) -> Floats:
    """(traits, traits): the mean size of the correlations between two dimensions' items, over the
    geometric mean of those within each (Henseler, Ringle & Sarstedt, 2015).
    """
    member, known = np.eye(traits.max() + 1)[traits], correlations.weights > 0
    sums, counts = (member.T @ own @ member for own in (np.abs(correlations.matrix) * known, known))
    means = sums / np.where(counts > 0, counts, np.nan)
    return means / np.sqrt(np.outer(means.diagonal(), means.diagonal()))
