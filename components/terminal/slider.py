"""The `slider` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from components.terminal.command import AnalysisCommand, Option, read_file
from components.terminal.tables import TABLE_OPTIONS, TRAIT_OPTIONS
from core.errors import InputError

if TYPE_CHECKING:
    from core.slider.result import ModelResult, SliderResult


def _hidden_cells(path: Path) -> list[tuple[str, str]]:
    from core.tables.read import read_table
    from core.tables.reading import Reading, as_text

    frame = read_table(read_file(path), path.name, Reading(header_row=1)).frame
    if (
        not {"id", "item"} <= set(frame)
        or frame.empty
        or frame[["id", "item"]].isna().any(axis=None)
    ):
        raise InputError(f"{path.name} must have the columns id and item, and a cell on each row.")
    return [
        (as_text(id_), as_text(item)) for id_, item in zip(frame["id"], frame["item"], strict=True)
    ]


def _parameters(result: "SliderResult", model: "ModelResult", field: str) -> dict[str, Any]:
    """By quantity: one number if all items share it, otherwise one per item."""
    names = [summary.item.name for summary in result.items]
    parameters = {}
    for quantity in model.family.quantities:
        values = getattr(model.estimates[quantity.name], field).tolist()
        # Müller's trait SD is shared only within a trait.
        shared = quantity.shared and len(set(model.estimates[quantity.name].value)) == 1
        parameters[quantity.name] = values[0] if shared else dict(zip(names, values, strict=True))
    return parameters


def _correlations(result: "SliderResult", model: "ModelResult") -> dict[str, Any]:
    """Trait -> other trait -> value, se, low and high, where the answers can show it."""
    from components.measurement.traits import correlation_frame

    found: dict[str, Any] = {}
    if model.fitted:
        pairs = correlation_frame(result.traits(model), model.fitted.population)
        for one, other, *numbers in pairs.itertuples(index=False):
            estimate = dict(zip(("value", "se", "low", "high"), numbers, strict=True))
            found.setdefault(one, {})[other] = found.setdefault(other, {})[one] = estimate
    return found


def _model(result: "SliderResult", model: "ModelResult") -> dict[str, Any]:
    score, behind = model.log_probability[result.way], model.behind[result.way]
    reliabilities = {trait.name: trait.reliability for trait in result.traits(model)}
    return {
        "mean_log_prob": score.value,
        "mean_log_prob_se": score.se,
        "difference_from_best": behind.value,
        "difference_se": behind.se,
        "scores": {way: model.log_probability[way].model_dump() for way in result.ways},
        "rmse": model.rmse.value,
        "rmse_se": model.rmse.se,
        "correlation": model.correlation.value,
        "correlation_se": model.correlation.se,
        "outside": model.outside,
        "log_likelihood": model.log_likelihood,
        "reliability": reliabilities[result.dimensions[0]] if len(reliabilities) == 1 else None,
        "reliabilities": reliabilities,
        "trait_correlations": _correlations(result, model),
        "person_scores_against_best": model.agreement and model.agreement.model_dump(),
        "parameters": _parameters(result, model, "value"),
        "standard_errors": _parameters(result, model, "se"),
        "improper": model.improper,
        "warnings": list(model.warnings),
    }


def _summary(result: "SliderResult") -> dict[str, Any]:
    nothing: dict[str, Any] = {
        "mean_log_prob": None,
        "rmse": None,
        "correlation": None,
        "parameters": {},
    }
    from components.slider.wording import cautions

    traits = result.traits(result.scoring)
    return {
        "dimensions": {trait.name: [item.name for item in trait.items] for trait in traits},
        "scales": {trait.name: {"reliability": trait.reliability} for trait in traits},
        "scoring_model": result.scoring.model,
        "reversed": [summary.item.name for summary in result.items if summary.item.reversed],
        "protocol": result.protocol,
        "bins": "native" if result.way == "native" else result.bins,
        "persons": result.persons,
        "hidden_answers": result.hidden,
        "steps": {summary.item.name: summary.step for summary in result.items},
        "crowding": result.crowding.model_dump(),
        "best": [model.model for model in result.tied()],
        "models": {
            **{model.model: _model(result, model) for model in result.models},
            **{model: {**nothing, "warnings": [why]} for model, why in result.failures.items()},
        },
        "warnings": cautions(result),
    }


def _models(words: list[str]) -> list[str]:
    from core.slider.families.registry import FAMILIES

    return list(FAMILIES) if "all" in words else words


COMMANDS = (
    AnalysisCommand(
        name="slider",
        help="fit and compare models of slider answers",
        kind="slider",
        options=(
            Option(
                "--models",
                "models",
                "model keys, or all; by default the core models and those that the data call for",
                {"nargs": "+", "metavar": "KEY"},
                parse=_models,
            ),
            Option(
                "--protocol",
                "protocol",
                "standard (the default), or published to reproduce the IRW vignette",
                {"choices": ("standard", "published")},
            ),
            Option(
                "--bins",
                "bins",
                "score N equal bins (6 by default), or the recording step",
                {"metavar": "N|native"},
            ),
            *TRAIT_OPTIONS,
            Option(
                "--hidden",
                "hidden",
                "a CSV of the id,item cells to predict, in place of the folds",
                {"type": Path, "metavar": "FILE"},
                parse=_hidden_cells,
                spell=lambda cells: None,
            ),
        ),
        summary=_summary,
        table_options=TABLE_OPTIONS,
    ),
)
