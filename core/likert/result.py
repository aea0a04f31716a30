"""What a Likert analysis found, step by step. It holds no draws."""

import numpy as np

from core.likert.comparison import Comparison
from core.likert.fit_record import Fit
from core.likert.models import Specification
from core.likert.request import Decisions, LikertRequest
from core.measurement.model import Population, Scores
from core.measurement.precision import GROUPS
from core.measurement.structure import Structure
from core.measurement.traits import Trait, traits_of
from core.records import Array, Record
from core.tables.responses import Item

DRAWS_FILE = "draws.nc"
DIF_DRAWS_FILE = "draws-dif.nc"


class Keying(Record):
    """Which way each item runs. Arrays follow `LikertResult.items`."""

    correlations: Array
    """(items, items): pairwise, 0 where undefined."""
    agreement: Array
    """(items,): the correlation with the sum of the others that set its dimension's direction."""
    against: tuple[str, ...]
    components: int
    """How many dimensions the answers alone suggest."""


class Scale(Record):
    """The items that share a set of categories, and how often each category was chosen."""

    codes: tuple[float, ...]
    labels: tuple[str, ...] = ()
    items: tuple[str, ...]
    counts: Array
    """(items, codes)"""
    groups: tuple[tuple[float, ...], ...]
    """The codes that form each category after merging."""


class Glance(Record):
    """A fit by marginal likelihood."""

    specification: Specification
    traits: tuple[Trait, ...]
    population: Population
    parameters: int
    log_likelihoods: Array
    """(persons,)"""


class Stage(Record):
    """The fits of one step. To stay small they lack person scores."""

    planned: int = 0
    fits: tuple[Fit, ...] = ()
    """Those that have finished."""
    comparison: Comparison | None = None
    note: str = ""
    """Why only one trait could be fitted."""
    hopeless: str = ""
    """What a quick fit showed to be so far behind that it was not sampled."""

    @property
    def done(self) -> bool:
        return 0 < self.planned == len(self.fits)

    def fit_of(self, specification: Specification) -> Fit:
        return next(fit for fit in self.fits if fit.specification == specification)


class Strength(Record):
    """How closely each item of one fit follows its trait."""

    specification: Specification
    loadings: dict[str, float]
    """The correlation of the answer with the trait that the fit implies."""
    weak: tuple[str, ...]


class Covariate(Record):
    name: str
    levels: dict[str, int] = {}
    """Persons per level, if it can be tested."""
    obstacle: str = ""
    """Why it cannot be tested."""


class LikertResult(Record):
    """A step that has not been reached, or that a single fit skips, keeps its default."""

    request: LikertRequest
    ids: tuple[str, ...]
    id_column: str
    persons: int
    """With any answer."""
    items: tuple[Item, ...]
    """As read."""
    recommended: Decisions = Decisions()
    taken: Decisions = Decisions()
    """What was done, with patterns resolved to names."""
    reasons: dict[str, str] = {}
    """Why each decision is recommended, or why nothing is."""
    structure: Structure | None = None
    """What the correlations say of the items that are fitted."""
    turned: tuple[str, ...] = ()
    keying: Keying | None = None
    """Before the reversals."""
    rekeyed: Keying | None = None
    """After them."""
    scales: tuple[Scale, ...] = ()
    provisional: Glance | None = None
    """Until there is a final fit."""
    unmerged: Fit | None = None
    """The rating scale model before merging, which shows the order of the thresholds."""
    dimensionality: Stage = Stage()
    discrimination: Stage = Stage()
    strength: Strength | None = None
    link: Stage = Stage()
    final: Fit | None = None
    covariates: tuple[Covariate, ...] = ()
    dif: Fit | None = None
    """In the workflow. A single fit tests its covariates in `final`."""
    complete: bool = False

    @property
    def dimensions(self) -> dict[str, str]:
        """Each item's dimension after the moves."""
        moves = self.taken.moves or {}
        return {item.name: moves.get(item.name, item.dimension) for item in self.items}

    @property
    def traits(self) -> list[Trait]:
        """Of the final fit, or else of the provisional one. In a bifactor fit, the whole ones."""
        if self.final:
            traits = self._traits_of(self.final)
        else:
            traits = list(self.provisional.traits) if self.provisional else []
        if self.structure is None:
            return traits
        if len(traits) == len(self.structure.dimensions) == 1:
            traits = [traits[0].replace(name=next(iter(self.structure.dimensions)))]
        return [
            trait.replace(scored=0, reliability=np.nan, error=np.nan)
            if trait.name in self.structure.no_trait and not trait.reliability >= GROUPS
            else trait
            for trait in traits
        ]

    def _traits_of(self, fit: Fit) -> list[Trait]:
        read = {item.name: item for item in self.items}
        items = [
            read[own.name].replace(dimension=fit.dimensions[own.dimension], reversed=own.reversed)
            for own in fit.items
        ]
        means, sds = fit.persons.dimension_means, fit.persons.dimension_sds
        if sds is None:
            # A standard trait's variance is that of its scores plus that of their errors.
            sds = np.sqrt(np.maximum(1 - np.nanvar(means, axis=0), 0)) + 0 * means
        return traits_of(fit.dimensions, items, Scores(means.astype(float), sds.astype(float)))

    @property
    def still_against(self) -> tuple[str, ...]:
        return self.rekeyed.against if self.rekeyed else ()

    @property
    def dif_fit(self) -> Fit | None:
        return self.final if self.final and self.final.dif else self.dif
