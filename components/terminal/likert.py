"""`scalewright likert`: one Bayesian model, or the whole validation workflow."""

from collections.abc import Iterable
from itertools import compress
from typing import TYPE_CHECKING, Any

from components.terminal.command import AnalysisCommand, Option, list_option, mapping_option
from components.terminal.tables import TABLE_OPTIONS
from core.errors import InputError

if TYPE_CHECKING:
    from core.likert.fit_record import Estimate, Estimates, Fit
    from core.likert.request import Merge
    from core.likert.result import LikertResult

_MODELS = "rsm, pcm, grsm, gpcm, grm-shared (one set of thresholds) or grm (the textbook model)"
_STRUCTURES = "unidimensional, correlated or bifactor"


def _merges(words: list[str]) -> list[dict[str, Any]]:
    merges = []
    for word in words:
        codes, _, scale = word.partition("@")
        try:
            low, high = map(float, scale.split(":")) if scale else (None, None)
            numbers = [float(code) for code in codes.split(",")]
        except ValueError:
            raise InputError(
                f"--merge takes codes such as 1,2, or 1,2@1:7 for one scale only, not “{word}”."
            ) from None
        merges.append({"codes": numbers, "scale": (low, high) if scale else None})
    return merges


def _merge_word(merge: "Merge") -> str:
    codes = ",".join(f"{code:.15g}" for code in merge.codes)
    return f"{codes}@{merge.scale[0]:.15g}:{merge.scale[1]:.15g}" if merge.scale else codes


def _changed(record: Any) -> dict[str, Any]:
    return record.model_dump(exclude_defaults=True)


OPTIONS = (
    Option(
        "--workflow",
        "workflow",
        "run all six steps, following the recommendation wherever no flag decides; a list flag "
        "with no values, such as --drop, decides on none",
        {"action": "store_true"},
    ),
    Option("--model", "model", f"{_MODELS}; by default grm", {"metavar": "KEY"}),
    Option(
        "--structure",
        "structure",
        f"{_STRUCTURES}; by default correlated, if there are dimensions",
        {"metavar": "NAME"},
    ),
    list_option(
        "--merge",
        "merge",
        "neighbouring categories to merge; 1,2@1:7 means only on the scale from 1 to 7",
        "1,2",
        _merges,
        lambda merges: map(_merge_word, merges),
    ),
    list_option("--drop", "drop", "items to leave out of the final model", "PATTERN"),
    list_option("--flip", "flip", "items to reverse after the keying check", "PATTERN"),
    list_option("--turn", "turn", "dimensions whose other end is to be high", "DIMENSION"),
    list_option("--redundant", "redundant", "items to leave out for repeating another", "PATTERN"),
    mapping_option("--move", "moves", "give items another dimension", "PATTERN=DIMENSION"),
    list_option("--dif", "dif", "covariates to test for differential item functioning", "COLUMN"),
    Option(
        "--dif-form",
        "dif_form",
        "full (the default: shifts, slopes and a difference per trait), or the paper's slopes "
        "(shifts and one difference) or locations (correlated, for one covariate)",
        {"metavar": "FORM"},
    ),
    mapping_option("--reference", "references", "by default the largest level", "COLUMN=LEVEL"),
    list_option("--structures", "structures", "workflow: those that go on from step 2", "NAME"),
    list_option("--candidates", "candidates", "workflow: the models that step 4 compares", "KEY"),
    Option(
        "--sample",
        "sample",
        "workflow: compare models on this many random persons; 0 takes everybody",
        {"type": int, "metavar": "N"},
    ),
    mapping_option(
        "--prior",
        "priors",
        "threshold, person_sd, item_sd, gap_sd, discrimination, discrimination_sd, dif_sd, "
        "tilt_sd, group_effect or correlation",
        "NAME=SCALE",
        _changed,
    ),
    mapping_option(
        "--target", "targets", "when sampling stops: rhat, ess or max_draws", "NAME=N", _changed
    ),
)


def _median(estimate: "Estimate | None") -> float | None:
    return None if estimate is None else estimate.median


def _fit_summary(fit: "Fit") -> dict[str, Any]:
    diagnostics, reliability = fit.diagnostics, fit.reliability
    return {
        "model": fit.specification.model,
        "structure": fit.specification.structure,
        "persons": fit.answered.persons,
        "answers": fit.answered.answers,
        "sampling_seconds": diagnostics.sampling_seconds,
        "elpd_loo": fit.loo.elpd,
        "elpd_se": fit.loo.se,
        "elpd_waic": fit.loo.elpd_waic,
        "max_pareto_k": fit.loo.max_pareto_k,
        "max_rhat": diagnostics.max_rhat,
        "min_ess": diagnostics.min_ess,
        "divergences": diagnostics.divergences,
        "warnings": list(fit.warnings),
        "notes": list(fit.notes),
        "parameters": {
            own.name: own.model_dump(exclude={"name", "hyper"}) for own in fit.parameters
        },
        "reliability": {
            "omega_total": _median(reliability.omega_total),
            "omega_h": _median(reliability.omega_h),
            "ecv": _median(reliability.ecv),
            "general_share": _median(reliability.general_share),
            "sum_score": _median(reliability.sum_score),
            "eap": {own.trait: own.eap for own in reliability.traits},
            "rmu": {own.trait: own.rmu.mean for own in reliability.traits},
        },
        "item_fit": {
            item.name: {
                "infit": float(fit.item_fit.infit.mean[index]),
                "outfit": float(fit.item_fit.outfit.mean[index]),
                "infit_ppp": float(fit.item_fit.infit_ppp[index]),
                "outfit_ppp": float(fit.item_fit.outfit_ppp[index]),
            }
            for index, item in enumerate(fit.items)
        },
    }


def _by_name(names: Iterable[str], estimates: "Estimates | None") -> dict[str, Any] | None:
    if estimates is None:
        return None
    return {name: estimates.at(k).model_dump() for k, name in enumerate(names)}


def _contrasts(fit: "Fit") -> list[dict[str, Any]]:
    items, arrays = (
        [item.name for item in fit.items],
        {"raw_shifts", "shifts", "differences", "sd_ratios", "slope_ratios"},
    )
    return [
        {
            **own.model_dump(exclude=arrays),
            "differences": _by_name(fit.dimensions, own.differences),
            "sd_ratios": _by_name(fit.dimensions, own.sd_ratios),
            "shifts": _by_name(items, own.shifts),
            "slope_ratios": _by_name(items, own.slope_ratios),
            "flagged": list(compress(items, own.flagged)),
            "borderline": list(compress(items, own.borderline)),
        }
        for own in fit.dif
    ]


def summary(result: "LikertResult") -> dict[str, Any]:
    assert result.final is not None and result.keying is not None
    data = {
        **_fit_summary(result.final),
        "dimensions": {own.name: [item.name for item in own.items] for own in result.traits},
        "against_dimension": list(result.keying.against),
        "decisions": result.taken.model_dump(mode="json"),
        "recommended": result.recommended.model_dump(mode="json"),
        "dif": _contrasts(result.dif_fit) if result.dif_fit else [],
    }
    if result.dif:
        data["dif_fit"] = _fit_summary(result.dif)
    if result.request.workflow:
        stages = {name: dict(result)[name] for name in ("dimensionality", "discrimination", "link")}
        data["comparisons"] = {
            name: [
                {
                    **row.specification.model_dump(include={"model", "structure"}),
                    **row.model_dump(exclude={"index", "specification"}),
                }
                for row in stage.comparison.rows
            ]
            for name, stage in stages.items()
        }
    return data


COMMANDS = (
    AnalysisCommand(
        "likert",
        "fit one Bayesian model to Likert answers, or the whole workflow",
        "likert",
        OPTIONS,
        summary,
        TABLE_OPTIONS,
    ),
)
