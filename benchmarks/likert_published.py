"""The 14 fits of Zhang & Pampaka (2026) to their teacher beliefs data, and the values to match."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.likert.fit_record import Fit
from core.likert.models import Specification
from core.tables.interpret import load
from core.tables.responses import Responses

DROPPED = ("Bm_1_r", "Bm_2_r", "Bm_3_r", "Bm_4_r")
STACKING = {("gpcm", "correlated"): 0.76, ("grm-shared", "bifactor"): 0.24}


@dataclass(frozen=True)
class Published:
    data: str
    specification: Specification
    elpd: float | None = None
    means: dict[str, float] = field(default_factory=dict)
    answers: int = 2993
    mean_squares: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Infit and outfit."""
    omegas: dict[str, float] = field(default_factory=dict)
    rmu: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        fitted = self.specification
        return " ".join([self.data, fitted.model, fitted.structure, *fitted.dif])


def _each(name: str, labels: str, *values: float) -> dict[str, float]:
    return {f"{name}[{label}]": value for label, value in zip(labels.split(), values, strict=True)}


def _model(model: str, structure: str, **dif: object) -> Specification:
    references = {"gender": "2", "District": "1"}
    return Specification.checked(model=model, structure=structure, references=references, **dif)


FINAL = Published(
    "20 items",
    _model("grm-shared", "bifactor"),
    -2849.4,
    # From running the authors' code again with brms 2.23.
    _each("sd_person", "general Bm Bl Bp", 1.79, 2.63, 2.00, 1.43)
    | _each("threshold", "1 2 3", -4.17, -0.88, 5.75)
    | {"sd_item": 3.04, "sd_log_discrimination": 0.36, "log_discrimination": -0.53},
    omegas={"omega_total": 0.898, "omega_h": 0.613, "general_share": 0.683, "ecv": 0.44},
    rmu=(0.611, 0.622, 0.551, 0.319),
)

FITS = (
    Published(
        "5 categories",
        _model("rsm", "unidimensional"),
        -4042.8,
        {"sd_person[trait]": 0.49, "sd_item": 1.14}
        | _each("threshold", "1 2 3 4", -3.08, -0.38, -0.56, 2.16),
        answers=3599,
    ),
    Published(
        "merged",
        _model("rsm", "unidimensional"),
        -3570.8,
        {"sd_person[trait]": 0.59, "sd_item": 1.26}
        | _each("threshold", "1 2 3", -0.4, -0.56, 2.27),
        answers=3599,
        mean_squares={
            "Bm_1_r": (1.328, 1.279),
            "Bm_2_r": (1.651, 1.484),
            "Bm_3_r": (1.092, 1.174),
            "Bm_4_r": (1.374, 1.323),
            "Bp_3": (0.619, 0.645),
        },
    ),
    Published(
        "merged",
        _model("rsm", "correlated"),
        -3502.0,
        _each("sd_person", "Bm Bl Bp", 0.77, 0.81, 0.72)
        | _each("cor_person", "Bm,Bl Bm,Bp Bl,Bp", 0.36, 0.47, 0.65)
        | {"sd_item": 1.39},
        answers=3599,
    ),
    Published(
        "merged",
        _model("rsm", "bifactor"),
        -3501.8,
        _each("sd_person", "general Bm Bl Bp", 0.57, 0.59, 0.57, 0.35) | {"sd_item": 1.39},
        answers=3599,
    ),
    Published("merged", _model("grsm", "correlated"), -3361.0, answers=3599),
    Published(
        "merged",
        _model("grsm", "bifactor"),
        -3361.7,
        _each("sd_person", "general Bm Bl Bp", 1.29, 2.07, 1.50, 1.25)
        | _each("threshold", "1 2 3", -0.43, 0.16, 5.95)
        | {"sd_item": 5.11, "sd_log_discrimination": 0.79, "log_discrimination": -0.81},
        answers=3599,
    ),
    Published("20 items", _model("grsm", "correlated"), -2855.3),
    Published("20 items", _model("grsm", "bifactor"), -2857.6),
    Published("20 items", _model("grm-shared", "correlated"), -2851.2),
    FINAL,
    Published("20 items", _model("gpcm", "correlated"), -2821.3),
    Published("20 items", _model("gpcm", "bifactor"), -2836.5),
    Published(
        "20 items",
        _model("grm-shared", "bifactor", dif=("gender",), dif_form="locations"),
        means=_each("sd_item", "gender=2 gender=1", 3.06, 3.09)
        | {"group_effect[gender=1]": -0.86, "cor_item[gender=2,gender=1]": 0.98},
        answers=2933,
    ),
    Published(
        "20 items",
        _model("grm-shared", "bifactor", dif=("gender", "District"), dif_form="slopes"),
        means=_each("group_effect", "gender=1 District=2 District=3", -1.20, 0.02, -1.29)
        | _each("sd_item_shift", "gender=1 District=2 District=3", 0.53, 0.59, 0.40),
        answers=2913,
    ),
)


def tables(public: Path) -> dict[str, Responses]:
    """The three states of the data, by the names in `Published.data`."""
    original = load(
        public / "likert/teacher_beliefs.csv",
        items=("B*",),
        missing=(0,),
        covariates=("gender", "District"),
        dimensions={name: (f"{name}_*",) for name in ("Bm", "Bl", "Bp")},
    )
    items = [item.replace(categories=(2, 3, 4, 5), category_labels=()) for item in original.items]
    merged = original.replace(items=items, answers=np.maximum(original.answers, 2))
    return {"5 categories": original, "merged": merged, "20 items": merged.without(DROPPED)}


class Gap(NamedTuple):
    kind: str
    name: str
    size: float
    allowed: float


def gaps(published: Published, fit: Fit) -> Iterator[Gap]:
    """How far the fit is from each published value."""
    yield Gap("answers", "", abs(fit.answered.answers - published.answers), 0)
    yield Gap("warnings", " ".join(fit.warnings), len(fit.warnings), 0)
    if published.elpd is not None:
        yield Gap("elpd", "", abs(fit.loo.elpd - published.elpd), 4)
    for name, mean in published.means.items():
        ours = fit.parameter(name)
        yield Gap("posterior mean, in posterior SDs", name, abs(ours.mean - mean) / ours.sd, 0.2)
    names = [item.name for item in fit.items]
    for name, (infit, outfit) in published.mean_squares.items():
        yield Gap("infit", name, abs(fit.item_fit.infit.mean[names.index(name)] - infit), 0.03)
        yield Gap("outfit", name, abs(fit.item_fit.outfit.mean[names.index(name)] - outfit), 0.03)
    for name, value in published.omegas.items():
        yield Gap("omega", name, abs(getattr(fit.reliability, name).median - value), 0.02)
    for trait, value in zip(fit.reliability.traits, published.rmu, strict=False):
        yield Gap("RMU", trait.trait, abs(trait.rmu.mean - value), 0.02)
