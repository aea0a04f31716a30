"""The tables of a slider result."""

import numpy as np
import pandas as pd

from components.measurement.scores import Column, person_frame, trait_columns
from components.slider.wording import parameter_name
from core.slider.result import ModelResult, SliderResult
from core.slider.scores import Way


def _standing(result: SliderResult, model: ModelResult, way: Way) -> str:
    best, *tied = (one.model for one in result.tied(way))
    word = "best" if model.model == best else "tied" if model.model in tied else "worse"
    return f"{word}, improper" if model.improper else word


def comparison(result: SliderResult, way: Way) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": model.family.label,
            "Log-probability": model.log_probability[way].value,
            "SE": model.log_probability[way].se,
            "Behind best": model.behind[way].value,
            "Paired SE": model.behind[way].se,
            "Standing": _standing(result, model, way),
        }
        for model in result.ranked(way)
    )


def point_predictions(result: SliderResult) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": model.family.label,
            "RMSE": model.rmse.value,
            "RMSE SE": model.rmse.se,
            "Correlation": model.correlation.value,
            "Correlation SE": model.correlation.se,
            "Outside the scale": model.outside,
        }
        for model in result.ranked()
    )


def items(result: SliderResult) -> pd.DataFrame:
    any_reversed = any(summary.item.reversed for summary in result.items)
    return pd.DataFrame(
        {
            "Item": summary.item.name,
            **({"Trait": summary.item.dimension} if len(result.dimensions) > 1 else {}),
            "Answers": summary.answered,
            "Scale": f"{summary.item.low:g} to {summary.item.high:g} by {summary.step:.4g}",
            "Mean": summary.mean,
            "SD": summary.sd,
            "% at low": 100 * summary.shares[0],
            "% at high": 100 * summary.shares[-1],
            "Loading": summary.loading,
            **({"Reversed": summary.item.reversed} if any_reversed else {}),
        }
        for summary in result.items
    )


def frequent_values(result: SliderResult, index: int) -> pd.DataFrame:
    summary = result.items[index]
    return pd.DataFrame(
        {"Value": f"{value:.6g}", "Answers": count, "%": 100 * count / summary.answered}
        for value, count in summary.frequent
    )


def parameters(result: SliderResult, model: ModelResult) -> pd.DataFrame:
    columns: dict[str, object] = {"Item": [summary.item.name for summary in result.items]}
    if len(result.dimensions) > 1:
        columns["Trait"] = [summary.item.dimension for summary in result.items]
    for quantity in model.family.quantities:
        words = parameter_name(quantity.name.capitalize())
        estimate = model.estimates[quantity.name]
        columns[f"{words} {quantity.symbol}"] = estimate.value
        columns[f"SE {quantity.symbol}"] = estimate.se
    return pd.DataFrame(columns)


def agreement(result: SliderResult) -> pd.DataFrame:
    reliability = "Reliability" if len(result.dimensions) == 1 else "Mean reliability"
    return pd.DataFrame(
        {
            "Model": model.family.label,
            reliability: np.nanmean([trait.reliability for trait in result.traits(model)]),
            "Correlation": model.agreement.correlation,
            "Rank correlation": model.agreement.rank_correlation,
            "Median shift in percentile": model.agreement.typical_shift,
            "Share moved over 10": model.agreement.moved,
        }
        for model in result.ranked()
        if model.agreement
    )


def person_scores(result: SliderResult, model: ModelResult) -> pd.DataFrame:
    columns: list[Column] = []
    for name, means, sds in zip(result.dimensions, model.scores.T, model.score_sds.T, strict=True):
        own = dict(trait_columns(name, means, sds))
        theta = pd.Series(own[f"{name} score"])
        own[f"{name} percentile"] = np.round(100 * (theta.rank() - 0.5) / max(theta.count(), 1), 2)
        alone = ("Score θ", "SE", "Percentile")
        columns += zip(own if len(result.dimensions) > 1 else alone, own.values(), strict=True)
    return person_frame(result.id_column, result.ids, columns)
