"""The `check` command."""

from itertools import compress
from typing import TYPE_CHECKING, Any

from components.terminal.command import AnalysisCommand, Option, list_option, mapping_option
from components.terminal.score import change_summary
from components.terminal.tables import ANY_KIND_OPTIONS, TRAIT_OPTIONS

if TYPE_CHECKING:
    from core.instrument.result import CheckedItem, CheckResult, Scale
    from core.measurement.diagnostics.results import Dif


def _item(own: "CheckedItem") -> dict[str, Any]:
    return {
        "dimension": own.item.dimension,
        "discrimination": own.discrimination.value,
        "discrimination_se": own.discrimination.se,
        **own.model_dump(exclude={"item", "discrimination", "information", "counts"}),
    }


def _scale(scale: "Scale") -> dict[str, Any]:
    intervals = {
        "alpha": scale.alpha,
        "omega": scale.omega,
        "reliability": scale.reliability_interval,
        "sem": scale.error_interval,
        "raw_sem": scale.raw_error,
    }
    return {
        **{name: own.value for name, own in intervals.items()},
        "intervals": {name: [own.low, own.high] for name, own in intervals.items()},
        "optimism": scale.optimism,
        "scalability": scale.scalability,
    }


def _dif(result: "CheckResult", dif: "Dif") -> dict[str, Any]:
    names, traits = [own.item.name for own in result.items], [own.name for own in result.traits]
    return {
        "flagged": list(compress(names, dif.flagged)),
        "levels": dif.levels,
        "sizes": dif.sizes,
        "means": dict(zip(traits, dif.means.value.T.tolist(), strict=True)),
        "sds": dict(zip(traits, dif.sds.value.T.tolist(), strict=True)),
        "essd": dict(zip(names, dif.essd.max(axis=0).tolist(), strict=False)),
    }


def _between(result: "CheckResult", matrix: Any) -> dict[str, dict[str, float]]:
    names = [scale.name for scale in result.traits]
    rows = zip(names, matrix.tolist(), strict=True) if matrix is not None else ()
    return {name: dict(zip(names, row, strict=True)) for name, row in rows}


def _summary(result: "CheckResult") -> dict[str, Any]:
    fit, general, flags = result.fit, result.general, result.person_fit
    repeats = result.repeats
    indices = {**fit.model_dump(), "rmsea": fit.rmsea.value} if fit else {}
    return {
        "fit_seconds": result.fit_seconds,
        "persons": result.respondents,
        "models": {"sliders": result.sliders, "ordinal": result.ordinal},
        "dimensions": {own.name: [item.name for item in own.items] for own in result.scales},
        "reversed": [own.item.name for own in result.items if own.item.reversed],
        "undecided": [own for own in result.structure.undecided if own not in result.turned],
        "left_out": {own.item.name: own.reason for own in result.left_out},
        "log_likelihood": result.log_likelihood,
        "items": {own.item.name: _item(own) for own in result.items},
        "scales": {own.name: _scale(own) for own in result.scales},
        "trait_correlations": _between(result, result.trait_correlations),
        "htmt": _between(result, result.htmt),
        "total": general
        and {"omega_h": general.omega_h, "ecv": general.ecv, "offered": general.offered},
        "fit": dict.fromkeys(("cfi", "tli", "rmsea", "srmr")) | indices,
        "dependent_pairs": result.dependent_pairs,
        "dif": {name: _dif(result, dif) for name, dif in result.dif.items()},
        "flagged_persons": list(compress(result.persons.ids, flags.flagged)) if flags else [],
        "repeats": repeats
        and {**dict(repeats), "changes": [change_summary(own) for own in repeats.changes]},
        "criteria": [{**own.model_dump(), "met": own.met} for own in result.criteria],
        "warnings": result.warnings,
    }


COMMANDS = (
    AnalysisCommand(
        name="check",
        help="check a questionnaire: its dimensions, items, reliability, fairness and persons",
        kind="check",
        options=(
            *TRAIT_OPTIONS,
            list_option(
                "--drop", "drop", "items to leave out, once the dimensions are found", "PATTERN"
            ),
            list_option(
                "--flip", "flip", "items to score the other way than the check would", "PATTERN"
            ),
            mapping_option("--move", "moves", "give items another dimension", "PATTERN=DIMENSION"),
            mapping_option("--rename", "rename", "give a dimension another name", "OLD=NEW"),
            list_option(
                "--dif",
                "dif",
                "covariates whose groups to compare; by default up to four",
                "COLUMN",
            ),
            Option(
                "--without-flagged",
                "without_flagged",
                "check again without the persons who look careless",
                {"action": "store_true"},
            ),
            Option("--occasion", "occasion", "tells a retest's rows apart", {"metavar": "COLUMN"}),
            Option(
                "--same-ids",
                "same_ids",
                "rows with one id are a retest, duplicates of the first, or different persons",
                {"choices": ("retest", "first", "persons")},
            ),
            Option(
                "--ordinal",
                "ordinal",
                "the model of Likert items: grm (the default), grm-shared, gpcm, grsm, pcm or rsm",
                {"metavar": "KEY"},
            ),
            Option(
                "--sliders",
                "sliders",
                "the model of sliders; by default the one that predicts best",
                {"metavar": "KEY"},
            ),
        ),
        summary=_summary,
        table_options=ANY_KIND_OPTIONS,
    ),
)
