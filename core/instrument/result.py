"""What the check of a questionnaire finds. NaN stands for what could not be assessed."""

from typing import Literal

import numpy as np

from core.instrument.change import Repeats
from core.instrument.instrument import Instrument
from core.instrument.request import CheckRequest
from core.instrument.scale import t_score
from core.measurement.classical import Description
from core.measurement.diagnostics.results import Dif, ItemFit, PairFit, PersonFit
from core.measurement.indices import FitIndices, General
from core.measurement.structure import Structure
from core.measurement.traits import Trait
from core.numerics.estimates import Interval, Measure
from core.records import Array, Record
from core.tables.responses import Item

Doubt = Literal[
    "against", "weak", "misplaced", "misfit", "overlap", "dif", "floor", "ceiling", "skipped"
]


class CheckedItem(Description):
    """An item that counts, as it is scored."""

    loading: float
    """Standardised, on its dimension's factor in the confirmatory model."""
    discrimination: Measure
    location: float
    """The mean of a Likert item's thresholds, or the middle one of a slider's."""
    thresholds: tuple[float, ...]
    """Trait levels: between a Likert item's chosen categories, or those at which a slider's
    expected answer passes a quarter, a half and three quarters of its scale, or NaN if never."""
    information: Array
    """At the result's `theta`."""
    doubts: tuple[Doubt, ...]


class LeftOut(Record):
    item: Item
    reason: Literal["dropped", "constant", "redundant"]
    """At the user's request, for at most one answer that differs, or as the structure says."""


class Scale(Trait):
    """A dimension. Without a common trait it has no scores, not even raw ones."""

    key: str
    """What a request calls it, whatever it was renamed to."""
    reliability_interval: Interval
    error_interval: Interval
    """Around `reliability` and `error`, which allow for chance and for items that overlap."""
    optimism: float
    """What that allowance took from the reliability which the model claims."""
    alpha: Interval
    omega: Interval
    raw_error: Interval
    """The SEM of the raw sum, from omega. All three are of a complete form."""
    answered: float
    """How many of its items a person answered, on average, if any."""
    scalability: float
    """Loevinger's H."""
    rescaled: bool
    """Whether its items have such different scales that each counts from 0 to 100 in raw scores."""
    information: Array
    """At the result's `theta`, with each item weighted by the share of persons who answered it."""
    distribution: Array
    """The share of the scores nearest to each `theta`."""


class Persons(Record):
    """A row for each of the file's, in its order. A shared link must show none."""

    ids: tuple[str, ...]
    id_column: str
    covariates: dict[str, tuple[str | None, ...]]
    scores: Array
    sds: Array
    sums: Array
    """NaN unless every item was answered."""
    means: Array
    """All four are (persons, scales)."""
    total_sums: Array | None
    total_means: Array | None
    """Over all scales that have a trait, where `General.offered`."""

    @property
    def t_scores(self) -> Array:
        return t_score(self.scores)


class Criterion(Record):
    """One of COSMIN's 2018 criteria."""

    key: Literal["cfi", "tli", "rmsea", "srmr", "q3", "scalability", "alpha", "delta_r2", "icc"]
    subject: str = ""
    """The dimension or the covariate, if it is about one."""
    value: float
    limit: float
    above: bool
    """Whether the value must lie above the limit, and not below."""

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.above else self.value < self.limit


class Choice(Record):
    """How well each slider model predicted hidden answers."""

    behind: dict[str, Measure]
    """Its mean log-probability less the best one's. The best comes first."""
    persons: int
    """A random sample of a large table."""
    overconfident: tuple[str, ...] = ()
    """The models whose solution is improper in a way that would overstate the precision."""

    @property
    def chosen(self) -> str:
        """The best that is not overconfident, if there is one."""
        return min(self.behind, key=lambda model: model in self.overconfident)


class CheckResult(Record):
    request: CheckRequest
    structure: Structure
    """After the request's changes, with the dimensions under their new names."""
    scales: tuple[Scale, ...]
    """Those with a common trait come first, and are the instrument's dimensions."""
    items: tuple[CheckedItem, ...]
    """The instrument's items come first and in its order, so they index the diagnostics too."""
    left_out: tuple[LeftOut, ...]
    names: tuple[str, ...]
    """Of all these items, in the order of the file."""
    reversed: tuple[str, ...]
    """The items that were mirrored because they ran against their dimension."""
    turned: tuple[str, ...]
    respondents: int
    """The persons with an answer on whom the check rests."""
    persons: Persons
    theta: Array

    instrument: Instrument | None
    """None if no dimension has a common trait. Then all that follows is empty."""
    sliders: str | None = None
    ordinal: str | None = None
    """The models that were used, where there are such items."""
    choice: Choice | None = None
    """If the check chose the sliders' model."""
    log_likelihood: float = float("nan")
    warnings: tuple[str, ...] = ()
    """What makes the solution improper."""
    fit: FitIndices | None = None
    """None if the confirmatory model has no degrees of freedom."""
    htmt: Array | None = None
    general: General | None = None
    """Both for two or more of the instrument's dimensions."""
    item_fit: ItemFit | None = None
    pair_fit: PairFit | None = None
    dif: dict[str, Dif] = {}
    person_fit: PersonFit | None = None
    """For every row, and from the check of everybody even if the flagged were then left out."""
    repeats: Repeats | None = None
    """None unless an id comes again."""
    criteria: tuple[Criterion, ...] = ()
    fit_seconds: float = 0.0

    @property
    def traits(self) -> tuple[Scale, ...]:
        """The scales that have scores."""
        return tuple(scale for scale in self.scales if scale.scored)

    @property
    def trait_correlations(self) -> Array | None:
        """NaN where too few persons answered items of both."""
        if not self.instrument:
            return None
        linked = [list(self.structure.dimensions).index(own) for own in self.instrument.dimensions]
        known = self.structure.linked[np.ix_(linked, linked)]
        return np.where(known, self.instrument.model.population.correlations.value, np.nan)

    @property
    def dependent_pairs(self) -> list[tuple[str, str]]:
        """The redundant pairs, then those that overlap by their correlations or their residuals."""
        names = [own.item.name for own in self.items]
        residual = self.pair_fit.flagged if self.pair_fit else ()
        pairs = [
            *((pair.kept, pair.dropped) for pair in self.structure.redundant),
            *((pair.first, pair.second) for pair in self.structure.overlapping),
            *((names[pair.first], names[pair.second]) for pair in residual),
        ]
        return list({frozenset(pair): pair for pair in pairs}.values())
