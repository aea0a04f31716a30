"""What a slider analysis found. Only the person scores grow with the number of persons."""

import numpy as np

from core.measurement.model import Scores
from core.measurement.structure import Structure
from core.measurement.ties import leaders
from core.measurement.traits import Trait, traits_of
from core.numerics.estimates import Estimate, Measure
from core.records import Array, Record
from core.slider.families.family import Family
from core.slider.families.registry import FAMILIES
from core.slider.heaping import Crowding
from core.slider.items import SliderModel
from core.slider.request import Protocol
from core.slider.scores import Way
from core.tables.responses import Item

CURVE_THETA = np.linspace(-3, 3, 49)
ONE_TRAIT = "Trait"


class ItemSummary(Record):
    """What was answered, before any model."""

    item: Item
    steps: int
    answered: int
    mean: float
    sd: float
    """Both in the scale's own units."""
    loading: float
    """Its correlation with the factor of its dimension."""
    bars: Array
    """The first step of each bar of the histogram."""
    shares: Array
    """Of the answers, per bar."""
    frequent: tuple[tuple[float, int], ...]
    """The most chosen values, in the scale's own units, with their counts."""

    @property
    def step(self) -> float:
        return (self.item.high - self.item.low) / self.steps

    def in_units(self, x: Array) -> Array:
        return self.item.low + x * (self.item.high - self.item.low)


class Calibration(Record):
    """Hidden answers against their predicted means, on the 0 to 1 scale."""

    counts: Array
    """(actual, predicted) on an even grid."""
    predicted: Array
    actual: Array
    se: Array
    """The last three are per group of answers with similar predictions."""


class Curves(Record):
    means: Array
    information: Array
    """Both (CURVE_THETA, items)."""
    histograms: Array
    """(items, bars): the shares that the model expects. Items with fewer bars end in zeros."""


class Agreement(Record):
    """How one model's person scores differ from the scoring model's, over all traits."""

    correlation: float
    rank_correlation: float
    typical_shift: float
    """The median change of a person's percentile rank."""
    moved: float
    """The share of persons whose percentile rank changes by more than 10."""


class ModelResult(Record):
    model: str
    log_probability: dict[Way, Measure]
    """The mean over the hidden answers. The published protocol has no native score."""
    rmse: Measure
    correlation: Measure
    outside: float
    """The mean probability placed beyond the bounds."""
    log_likelihood: float
    estimates: dict[str, Estimate]
    sliders: tuple[dict[str, float], ...]
    """Per item, the widgets' values that draw it."""
    curves: Curves
    calibration: Calibration
    scores: Array
    score_sds: Array
    """Both (persons, dimensions). NaN without an answer there, or without a common trait."""
    improper: bool
    warnings: tuple[str, ...]
    behind: dict[Way, Measure] = {}
    """The paired difference in log-probability from the best model of that way: 0 or less."""
    agreement: Agreement | None = None
    overconfident: bool = False
    """Whether the fit that gave the scores is itself improper, and so overrates them."""
    fitted: SliderModel | None = None
    """The fit to all persons under the standard protocol, which can score new answers."""

    @property
    def family(self) -> Family:
        return FAMILIES[self.model]

    @property
    def theta(self) -> Array:
        """The scores, as a flat array if there is one trait."""
        return self.scores[:, 0] if self.scores.shape[1] == 1 else self.scores


class SliderResult(Record):
    protocol: Protocol
    bins: int
    way: Way
    """The score that decides the verdict."""
    splits: int
    given_cells: bool
    """Whether the request named the hidden cells."""
    default_models: bool
    """Whether the answers' piles and heaps chose the models."""
    items: tuple[ItemSummary, ...]
    ids: tuple[str, ...]
    id_column: str
    persons: int
    """With any answer."""
    tested: int
    hidden: int
    crowding: Crowding
    models: tuple[ModelResult, ...]
    """Those that could be fitted, in the registry's order."""
    failures: dict[str, str]
    """Why each of the others could not."""
    warnings: tuple[str, ...]
    dimensions: tuple[str, ...]
    """The names of the traits, which the items carry too."""
    structure: Structure | None = None
    """None where one trait was assumed."""
    reversed: tuple[str, ...] = ()
    """The items that the analysis reversed."""
    turned: tuple[str, ...] = ()

    def traits(self, model: ModelResult) -> list[Trait]:
        items = [summary.item for summary in self.items]
        return traits_of(self.dimensions, items, Scores(model.scores, model.score_sds))

    @property
    def scoring(self) -> ModelResult:
        """The model whose scores are reported first: the best that does not overrate them."""
        return min(self.ranked(), key=lambda model: model.overconfident)

    @property
    def ways(self) -> tuple[Way, ...]:
        """The deciding one first."""
        return (self.way, *(way for way in self.models[0].log_probability if way != self.way))

    @property
    def finest(self) -> Way:
        """The score that best tells the shapes of distributions apart."""
        return "native" if "native" in self.ways else "binned"

    def way_label(self, way: Way) -> str:
        return f"{self.bins} bins" if way == "binned" else "recording step"

    def ranked(self, way: Way | None = None) -> list[ModelResult]:
        """The best first."""
        return sorted(self.models, key=lambda model: -model.log_probability[way or self.way].value)

    def tied(self, way: Way | None = None) -> list[ModelResult]:
        """The best model, and those whose distance from it could be chance."""
        way, ranked = way or self.way, self.ranked(way)
        return leaders(ranked, lambda model: model.behind[way], ranked[0].log_probability[way])
