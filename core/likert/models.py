"""What a fit is asked for: one of six models, one of three structures, DIF, priors and targets."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.records import Record

Link = Literal["adjacent", "cumulative"]
ModelKey = Literal["rsm", "pcm", "grsm", "gpcm", "grm-shared", "grm"]
StructureKey = Literal["unidimensional", "correlated", "bifactor"]
DifForm = Literal["full", "slopes", "locations"]


@dataclass(frozen=True)
class Model:
    """A choice of link, thresholds and discrimination."""

    key: ModelKey
    label: str
    link: Link
    item_thresholds: bool
    """Whether each item spaces its own thresholds. Otherwise a scale's items share the spacing."""
    free_discrimination: bool
    description: str
    reference: str

    @property
    def citation(self) -> str:
        """Such as "Andrich (1978)"."""
        return re.sub(r",.*? (\(\d+\)).*", r" \1", self.reference)

    @property
    def equation(self) -> str:
        """The model in LaTeX, for person i, item j and category k."""
        threshold = r"\tau_{jk}" if self.item_thresholds else "(c_k - b_j)"
        logit = rf"\theta_i - {threshold}"
        if self.free_discrimination:
            logit = rf"a_j\,[{logit}]"
        if self.link == "adjacent":
            return rf"\log\frac{{P(y_{{ij}} = k + 1)}}{{P(y_{{ij}} = k)}} = {logit}"
        return rf"\log\frac{{P(y_{{ij}} > k)}}{{P(y_{{ij}} \le k)}} = {logit}"


@dataclass(frozen=True)
class Structure:
    """How the traits behind the items relate."""

    key: StructureKey
    label: str
    phrase: str
    """How a sentence names it."""
    description: str
    equation: str


_MURAKI = (
    "Muraki, E. (1992). A generalized partial credit model: Application of an EM algorithm. "
    "Applied Psychological Measurement, 16(2), 159–176."
)

MODELS: dict[str, Model] = {
    model.key: model
    for model in (
        Model(
            key="rsm",
            label="Rating scale",
            link="adjacent",
            item_thresholds=False,
            free_discrimination=False,
            description="Items differ only in how easy they are to agree with.",
            reference="Andrich, D. (1978). "
            "A rating formulation for ordered response categories. Psychometrika, 43(4), "
            "561–573.",
        ),
        Model(
            key="pcm",
            label="Partial credit",
            link="adjacent",
            item_thresholds=True,
            free_discrimination=False,
            description="Each item has its own thresholds, and all discriminate equally.",
            reference="Masters, G. N. (1982). "
            "A Rasch model for partial credit scoring. Psychometrika, 47(2), 149–174.",
        ),
        Model(
            key="grsm",
            label="Generalised rating scale",
            link="adjacent",
            item_thresholds=False,
            free_discrimination=True,
            description="Items share their thresholds and differ in discrimination.",
            reference=_MURAKI,
        ),
        Model(
            key="gpcm",
            label="Generalised partial credit",
            link="adjacent",
            item_thresholds=True,
            free_discrimination=True,
            description="Each item has its own thresholds and its own discrimination.",
            reference=_MURAKI,
        ),
        Model(
            key="grm-shared",
            label="Graded response, shared thresholds",
            link="cumulative",
            item_thresholds=False,
            free_discrimination=True,
            description="One ordered set of thresholds, moved as a whole for each item. "
            "This is the model that Zhang & Pampaka (2026) call GRM.",
            reference="Muraki, E. (1990). "
            "Fitting a polytomous item response model to Likert-type data. Applied "
            "Psychological Measurement, 14(1), 59–71.",
        ),
        Model(
            key="grm",
            label="Graded response, item thresholds",
            link="cumulative",
            item_thresholds=True,
            free_discrimination=True,
            description="The textbook graded response model: each item has its own ordered "
            "thresholds and its own discrimination.",
            reference="Samejima, F. (1969). "
            "Estimation of latent ability using a response pattern of graded scores. "
            "Psychometrika Monograph Supplement, 17.",
        ),
    )
}

STRUCTURES: dict[str, Structure] = {
    structure.key: structure
    for structure in (
        Structure(
            "unidimensional",
            "Unidimensional",
            "one trait",
            "One trait lies behind every item.",
            r"\theta_i \sim N(0, \sigma^2)",
        ),
        Structure(
            "correlated",
            "Correlated traits",
            "correlated traits",
            "Each dimension has its own trait, and the traits correlate.",
            r"(\theta_{i1}, \dots, \theta_{iD}) \sim N(0, \Sigma)",
        ),
        Structure(
            "bifactor",
            "Bifactor",
            "a bifactor structure",
            "A general trait lies behind every item, and each dimension adds an independent one.",
            r"\theta_{id} = g_i + s_{id},\quad g_i \sim N(0, \sigma_g^2),\quad "
            r"s_{id} \sim N(0, \sigma_d^2)",
        ),
    )
}

Scale = Annotated[float, Field(ge=0.05, le=50)]


class Priors(Record):
    """Prior scales. The defaults are those of Zhang & Pampaka (2026), where they state one."""

    threshold: Scale = Field(default=2.5, description="Thresholds: Student-t(3) scale")
    person_sd: Scale = Field(default=3.0, description="Trait SDs: half-normal scale")
    item_sd: Scale = Field(default=3.0, description="SDs of item effects: half-normal scale")
    gap_sd: Scale = Field(
        default=1.0, description="SDs of log threshold gaps (grm): half-normal scale"
    )
    discrimination: Scale = Field(default=1.0, description="Mean log discrimination: normal SD")
    discrimination_sd: Scale = Field(
        default=1.0, description="SD of log discriminations: half-normal scale"
    )
    dif_sd: Scale = Field(default=3.0, description="SDs of DIF shifts: half-normal scale")
    tilt_sd: Scale = Field(default=0.3, description="SDs of DIF tilts: half-normal scale")
    group_effect: Scale | None = Field(default=None, description="Group differences: normal SD")
    """If not given, it is flat in the paper's forms of DIF, and else twice `person_sd`."""
    correlation: float = Field(default=2.0, ge=1, le=50, description="Correlations: LKJ shape")


class Specification(Record):
    """Everything that defines a posterior, given the answers and each item's dimension."""

    model: ModelKey = "grm"
    structure: StructureKey = "unidimensional"
    dif: tuple[str, ...] = Field(default=(), max_length=4)
    """Covariates whose levels may shift the trait and each item."""
    dif_form: DifForm = "full"
    """`full`: a mean and an SD per group and trait, and a shift and a tilt of each item. The others
    are the paper's, with one difference for all traits. `slopes`: independent item shifts.
    `locations`: an item location per group, correlated."""
    references: dict[str, str] = {}
    """A covariate's reference level. Its most frequent level if not given."""
    priors: Priors = Priors()

    @model_validator(mode="after")
    def _check_dif(self) -> Self:
        if len(set(self.dif)) < len(self.dif):
            raise ValueError("A covariate is named twice for DIF. Name each once.")
        if self.dif_form == "locations" and len(self.dif) > 1:
            raise ValueError(
                "A location per group needs a single covariate. Choose one, or another form."
            )
        return self

    @property
    def label(self) -> str:
        name = f"{MODELS[self.model].label} · {STRUCTURES[self.structure].label.lower()}"
        return f"{name} · DIF by {', '.join(self.dif)}" if self.dif else name


class Targets(Record):
    """When sampling may stop, judged on every item-level and hyper parameter."""

    rhat: float = Field(default=1.01, gt=1, le=2)
    ess: int = Field(default=400, ge=20, le=10_000)
    """For both the bulk and the tail effective sample size."""
    max_draws: int = Field(default=4000, ge=50, le=20_000)
    """The cap for each chain."""
