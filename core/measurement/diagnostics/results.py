"""What the diagnostics find. Items count as the columns of the codes, and persons as their rows.

Answers and expected scores run from 0 to 1 between an item's bounds. A p-value is already corrected
for the number of items or pairs, and NaN stands for what could not be assessed.
"""

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95, Estimate
from core.records import Array, Record

LEVEL = 0.05
"""The most that a check may risk of flagging anything under a true model."""
SMALL_MISFIT, SMALL_RESIDUAL, SMALL_ESSD = 0.1, 0.2, 0.2
"""The least effects that are flagged."""
SMALL_DRIFT = 0.2
"""The least misfit among new respondents, in which the kept parameters' own error has a part."""
LEAST_PERSONS = 40
"""Who must have answered an item, or both of a pair, for it to be tested."""
LEAST_GROUP, MOST_GROUPS = 30, 8


def corrected(p: Floats) -> Floats:
    """Bonferroni's, for the tests that could be made."""
    return np.minimum(p * np.isfinite(p).sum(), 1)


class ItemFit(Record):
    """Each item's answers against what the same persons' other answers predict."""

    theta: Array
    """(items, bins): the mean trait level of each bin of persons. NaN past an item's last bin."""
    observed: Estimate
    expected: Array
    """Both (items, bins): the mean answer."""
    statistic: Array
    degrees: Array
    p: Array
    misfit: Array
    """The root mean square gap between the curves, beyond chance, in SDs of the item's answers."""
    flagged: Array


class Pair(Record):
    first: int
    second: int
    q3: float
    excess: float
    p: float
    """Where the pair has drawn the trait to itself, the excess is its partial correlation given the
    other items' factor, and the p-value is that of the residual which it left among them."""


class PairFit(Record):
    q3: Array
    """(items, items): the correlations of the residuals. NaN on the diagonal."""
    excess: Array
    """The same, less what the model itself leads one to expect."""
    flagged: tuple[Pair, ...]
    """The strongest first."""


class Dif(Record):
    """One covariate. Group 0 is the largest level, and the others are set against it."""

    levels: tuple[str | None, ...]
    """None stands for the rarer levels together, which are never named."""
    sizes: tuple[int, ...]
    left_out: int
    """Persons without a level, or whose levels are too rare even together."""
    means: Estimate
    sds: Estimate
    """Both (groups, traits), on the anchors. Group 0 has mean 0 and SD 1."""
    anchors: Array
    """(items,): whether it served to put the groups on one scale."""
    p: Array
    location_p: Array
    slope_p: Array
    """All (items,). `p` is that of either kind."""
    essd: Array
    """(groups, items): the mean unsigned gap from the expected score of group 0, in its SDs."""
    signed_essd: Array
    """Positive where the group answers higher than group 0 does at the same trait level."""
    delta_r2: Array
    """(items,): what the groups add to McFadden's R²."""
    flagged: Array
    total_shift: Array
    """(groups, traits): what the flagged items add to the expected total, in SDs of that total."""
    theta: Array
    curves: Array
    """(groups, items, theta): the expected scores."""

    def sd_intervals(self) -> tuple[Floats, Floats]:
        """The lower and upper ends at 95%, from the log scale."""
        factor = np.exp(Z_95 * self.sds.se / self.sds.value)
        return self.sds.value / factor, self.sds.value * factor


class PersonFit(Record):
    """Arrays have an entry for each person, so a shared link may show only their counts."""

    fit: Array
    """The standardised log-likelihood of the answers. Low is erratic. NaN with too few answers."""
    fit_cutoff: Array
    """It depends on the model and on the person's number of answers."""
    longest_run: Array
    """Of identical answers in a row. At an end of the scale, only across both keyings."""
    run_cutoff: Array
    """The shortest run that is flagged."""
    erratic: Array
    repetitive: Array
    hasty: Array
    least_pace: float | None
    """The seconds per answer below which a person is hasty. None without times."""
    chance: float
    """The share of persons who follow the model and would still be called erratic."""

    @property
    def flagged(self) -> Floats:
        return np.asarray(self.erratic | self.repetitive | self.hasty)
