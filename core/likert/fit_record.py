"""What one fitted Likert model reports.

"Standardised" means that each draw was divided by its own trait SD, so that traits have SD 1.
Arrays over items follow `Fit.items`. Intervals are central and hold 95% unless stated.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.likert.models import Specification, Targets
from core.records import Array, Record

HIGH_PARETO_K = 0.7
MISFIT_PPP = 0.05
BORDERLINE = 0.5
"""In posterior SDs: how narrowly an interval may exclude a value for the finding to be unsure."""
MEAN_SQUARE_RANGE = (0.5, 1.5)


class Estimate(Record):
    """The posterior of one number."""

    mean: float
    sd: float
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: NDArray[np.floating]) -> Self:
        return cls(**{name: float(value) for name, value in Estimates.of(draws.ravel())})


class Estimates(Record):
    """The posteriors of an array of numbers. All fields have that array's shape."""

    mean: Array
    sd: Array
    median: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, draws: NDArray[np.floating]) -> Self:
        """Summarise over the first axis."""
        low, median, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=0)
        mean, sd = draws.mean(axis=0, dtype=float), draws.std(axis=0, ddof=1)
        return cls(mean=mean, sd=sd, median=median, low=low, high=high)

    def at(self, *index: int) -> Estimate:
        return Estimate(**{name: float(values[index]) for name, values in self})

    def clearance(self, value: float) -> NDArray[np.float64]:
        """How far the intervals stay from a value, in posterior SDs. Negative if they hold it."""
        return np.maximum(self.low - value, value - self.high) / self.sd


class Parameter(Estimate):
    """A parameter on the raw scale, as brms would report it."""

    name: str
    """Such as `threshold[2]`, `sd_person[calm]` or `item_effect[calm_1]`."""
    hyper: bool
    """False for the parameters of single items."""
    rhat: float
    ess_bulk: float
    ess_tail: float


class Diagnostics(Record):
    """Whether the draws can be trusted. Extremes are over all of `Fit.parameters`."""

    chains: int
    draws: int
    """In each chain, after warm-up."""
    max_rhat: float
    min_ess_bulk: float
    min_ess_tail: float
    min_ess: float
    """The smallest bulk ESS among thresholds, SDs and the mean log discrimination."""
    divergences: int
    steps_per_draw: float
    sampling_seconds: float
    """Wall time, with warm-up."""
    targets: Targets = Targets()

    @property
    def problems(self) -> tuple[str, ...]:
        """A sentence for each missed target. Show them wherever the fit's numbers appear."""
        ess = min(self.min_ess_bulk, self.min_ess_tail)
        found = []
        if not self.max_rhat <= self.targets.rhat:
            found.append(
                f"The chains disagree: R-hat is {self.max_rhat:.3f}, above {self.targets.rhat}."
            )
        if not ess >= self.targets.ess:
            found.append(f"The effective sample size is {ess:.0f}, below {self.targets.ess}.")
        if self.divergences:
            found.append(f"{self.divergences} of {self.chains * self.draws} draws diverged.")
        return tuple(found)

    @property
    def converged(self) -> bool:
        return not self.problems


class Loo(Record):
    """How well each answer is predicted from all the others."""

    elpd: float
    se: float
    effective_parameters: float
    pointwise: Array
    """(answers,), item by item and then by row."""
    max_pareto_k: float
    """Over the answers that were not refitted."""
    high_k: int
    """Answers still above `HIGH_PARETO_K`, because there were too many to refit."""
    refits: int
    elpd_waic: float
    waic_se: float


class Answered(Record):
    """Which answers a fit saw. Fits can be ranked only if their fingerprints agree."""

    fingerprint: str
    persons: int
    answers: int
    without_covariate: int = 0
    """Persons with answers who were left out for a missing or rare covariate level."""
    sampled_from: int = 0
    """If the table is past the sampler's limits, the persons from whom these were drawn."""


class FittedItem(Record):
    """An item as the model saw it."""

    name: str
    dimension: int
    """An index into `Fit.dimensions`."""
    categories: tuple[float, ...]
    """The codes modelled: those that somebody chose, on any item with this scale."""
    reversed: bool = False


class ItemParameters(Record):
    """Standardised by the SD of the item's dimension. They fit `category_probabilities`."""

    discrimination: Estimates
    """(items,): logits per SD of the trait."""
    relative_discrimination: Estimates
    """(items,): a_j over the geometric mean of all a_j. All 1 where discrimination is not free."""
    location: Estimates
    """(items,): the mean of the item's thresholds. Higher is harder to agree with."""
    thresholds: Estimates
    """(items, most categories − 1), NaN beyond an item's last threshold."""
    disorder: Array
    """(items, most categories − 2): the probability that threshold k + 1 lies below threshold k."""


class ItemFit(Record):
    """Mean squares, (items,). A ppp is the share of draws whose replicate exceeds the observed."""

    infit: Estimates
    outfit: Estimates
    infit_ppp: Array
    outfit_ppp: Array

    @property
    def flagged(self) -> NDArray[np.bool_]:
        low, high = MEAN_SQUARE_RANGE
        squares = np.array([self.infit.mean, self.outfit.mean])
        surprising = np.minimum(self.infit_ppp, self.outfit_ppp) < MISFIT_PPP
        return surprising | ((squares < low) | (squares > high)).any(axis=0)


class PredictiveCounts(Record):
    """Answers per category, observed and in data replicated from the posterior."""

    codes: tuple[float, ...]
    """Every code of any item, rising. An item counts 0 for a code that it lacks."""
    observed: Array
    """(items, codes)"""
    replicated: Estimates
    """(items, codes)"""
    replicated_total: Estimates
    """(codes,)"""


class TraitReliability(Record):
    """How well one trait's scores tell persons apart."""

    trait: str
    eap: float
    rmu: Estimate
    """Its interval is the 95% highest-density one."""


class Reliability(Record):
    """The omegas need the cumulative link, and the three after the first a bifactor structure.

    Correlated traits get a sum score and an ω total only where a general trait carries their sum.
    """

    traits: tuple[TraitReliability, ...]
    sum_score: Estimate | None
    """The true-score share of the variance of the sum of all answers. Valid under either link."""
    dimension_sum_scores: Estimates
    """(dimensions,): the same for each dimension's own sum."""
    omega_total: Estimate | None = None
    omega_h: Estimate | None = None
    ecv: Estimate | None = None
    general_share: Estimate | None = None
    """ω_H / ω_total, which Zhang & Pampaka (2026) print under the name ECV."""


class PersonScores(Record):
    """Standardised, a row per row of the input, NaN for persons without any answer.

    In a DIF fit everybody is on the scale of the reference group.
    """

    traits: tuple[str, ...]
    """The dimensions, after `general` in a bifactor fit, where they are the specific traits."""
    scores: Estimates
    """(rows, traits)"""
    dimension_means: Array
    """(rows, dimensions): the whole trait behind each dimension, on the scale of its items."""
    dimension_sds: Array | None = None
    """Results of the first release lack them, and their scores are relative to each group."""


class Contrast(Record):
    """One level of a covariate against its reference. Positive means higher answers."""

    covariate: str
    level: str
    reference: str
    persons: int
    reference_persons: int
    difference: Estimate
    """Over all dimensions: the mean effect, in their root mean square SD."""
    raw_difference: Estimate
    shifts: Estimates
    """(items,): each item's shift beyond the main effect, in SDs of its dimension."""
    raw_shifts: Estimates
    differences: Estimates | None = None
    """(dimensions,): in the reference's SD of each. Only the full form has this and the rest."""
    sd_ratios: Estimates | None = None
    """(dimensions,): the level's trait SD over the reference's."""
    slope_ratios: Estimates | None = None
    """(items,): the item's discrimination in the level, over that in the reference."""

    @property
    def shifted(self) -> NDArray[np.bool_]:
        return self.shifts.clearance(0) > 0

    @property
    def tilted(self) -> NDArray[np.bool_]:
        return self._tilt_clearance > 0

    @property
    def flagged(self) -> NDArray[np.bool_]:
        """The items with an interval that excludes no shift, or an equal slope."""
        return self.shifted | self.tilted

    @property
    def borderline(self) -> NDArray[np.bool_]:
        """Those that are flagged, but only just."""
        clearance = np.maximum(self.shifts.clearance(0), self._tilt_clearance)
        return self.flagged & (clearance < BORDERLINE)

    @property
    def _tilt_clearance(self) -> NDArray[np.float64]:
        ratios = self.slope_ratios
        return ratios.clearance(1) if ratios else np.full(len(self.shifts.mean), -np.inf)


class Curves(Record):
    """Fisher information about the standardised trait."""

    trait: Array
    """(points,)"""
    test_information: Estimates
    """(dimensions, points)"""
    item_information: Array
    """(items, points): posterior means."""


class Traces(Record):
    """Thinned chains of the hyperparameters."""

    names: tuple[str, ...]
    draw: Array
    """(kept,): the number of each kept draw."""
    values: Array
    """(names, chains, kept)"""


class Variable(Record):
    """The draws of one array of parameters."""

    values: Array
    """(chains, draws, *axes)"""
    axes: dict[str, tuple[str, ...]] = {}
    """The name and labels of each further axis."""


class Draws(Record):
    """The bulky part of a fit. `export.to_netcdf` writes it for ArviZ."""

    posterior: dict[str, Variable]
    sample_stats: dict[str, Variable]
    persons: Variable
    """Standardised traits at every `person_stride`-th draw."""
    person_stride: int


class Fit(Record):
    """One model fitted to one set of answers."""

    specification: Specification
    seed: int
    items: tuple[FittedItem, ...]
    dimensions: tuple[str, ...]
    """A unidimensional fit has one, named `trait`."""
    answered: Answered
    diagnostics: Diagnostics
    parameters: tuple[Parameter, ...]
    item_parameters: ItemParameters
    correlations: Estimates
    """(dimensions, dimensions): between the dimensions' traits, implied ones in a bifactor fit."""
    loo: Loo
    item_fit: ItemFit
    predictive: PredictiveCounts
    reliability: Reliability
    persons: PersonScores
    dif: tuple[Contrast, ...] = ()
    curves: Curves
    traces: Traces
    notes: tuple[str, ...] = ()
    """What the fit set aside, with counts."""
    seconds: float
    draws: Draws | None = None

    @property
    def warnings(self) -> tuple[str, ...]:
        """Why the numbers may be wrong. A fit with any is never recommended."""
        if not self.loo.high_k:
            return self.diagnostics.problems
        unreliable = (
            f"LOO is unreliable for {self.loo.high_k} answers, "
            f"whose Pareto k is above {HIGH_PARETO_K}."
        )
        return (*self.diagnostics.problems, unreliable)

    def parameter(self, name: str) -> Parameter:
        return {parameter.name: parameter for parameter in self.parameters}[name]

    def without_draws(self) -> Self:
        return self.model_copy(update={"draws": None})
