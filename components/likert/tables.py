"""The tables of a Likert result."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from components.likert.wording import category_names, reversed_on_reading, sentence_case, standings
from components.measurement.scores import Column, person_frame
from core.likert.comparison import Comparison
from core.likert.fit_record import Estimate, Estimates, Fit
from core.likert.result import LikertResult, Scale, Strength
from core.likert.workflow.choosing import strength_of
from core.tables.phrases import listed


def _bounded(name: str, estimates: Estimates, index: Any = ...) -> dict[str, np.ndarray]:
    return {
        name: estimates.median[index],
        f"{name} 2.5%": estimates.low[index],
        f"{name} 97.5%": estimates.high[index],
    }


def _items(fit: Fit) -> dict[str, list[str]]:
    columns = {"Item": [item.name for item in fit.items]}
    if len(fit.dimensions) > 1:
        columns["Dimension"] = [fit.dimensions[item.dimension] for item in fit.items]
    return columns


def decisions(result: LikertResult) -> pd.DataFrame:
    rows = [
        (
            own.topic.title,
            sentence_case(own.topic.words(own.taken)),
            own.source,
            "The same"
            if own.follows and not own.further
            else "None"
            if own.recommended is None
            else sentence_case(own.advised),
        )
        for own in standings(result).values()
    ]
    if result.turned:
        rows.insert(2, ("Direction", f"Turn {listed(result.turned)}", "You", "None"))
    if read := reversed_on_reading(result):
        rows.insert(1, ("Keying of the table", f"Reverse {listed(read, 12)}", "You", "None"))
    return pd.DataFrame(rows, columns=["Topic", "Decision", "Taken by", "Recommendation"])


def keying(result: LikertResult) -> pd.DataFrame:
    assert result.keying is not None
    names, flipped = [item.name for item in result.items], result.taken.flip or ()
    frame = pd.DataFrame(
        {
            "Item": names,
            "Dimension": list(result.dimensions.values()),
            "Correlation with its dimension": result.keying.agreement,
            "Runs against it": [name in result.keying.against for name in names],
            "Reversed on reading": [item.reversed for item in result.items],
            "Reversed here": [name in flipped for name in names],
        }
    )
    wordings = [item.label for item in result.items]
    return frame.assign(Wording=wordings) if any(wordings) else frame


def counts(scale: Scale) -> pd.DataFrame:
    columns = {f"{code:g}": own for code, own in zip(scale.codes, scale.counts.T, strict=True)}
    return pd.DataFrame({"Item": scale.items, **columns, "Answers": scale.counts.sum(axis=1)})


def ranking(comparison: Comparison) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": row.specification.label,
            "elpd LOO": row.elpd,
            "SE": row.se,
            "Difference": row.difference,
            "SE of difference": row.difference_se,
            "Stacking weight": row.weight,
            "elpd WAIC": row.elpd_waic,
            "Largest Pareto k": row.max_pareto_k,
            "Largest R-hat": row.max_rhat,
            "Warning": " ".join(row.warnings) or "none",
        }
        for row in comparison.rows
    )


def correlations(fit: Fit) -> pd.DataFrame:
    pairs = list(combinations(range(len(fit.dimensions)), 2))
    names = [f"{fit.dimensions[first]} and {fit.dimensions[second]}" for first, second in pairs]
    index = tuple(np.array(pairs).T)
    return pd.DataFrame({"Traits": names, **_bounded("Correlation", fit.correlations, index)})


def item_strength(result: LikertResult, fit: Fit, strength: Strength) -> pd.DataFrame:
    assert result.rekeyed is not None
    observed = dict(zip(result.dimensions, result.rekeyed.agreement, strict=True))
    return pd.DataFrame(
        {
            **_items(fit),
            **_bounded("Discrimination", fit.item_parameters.discrimination),
            "Loading": [strength.loadings[item.name] for item in fit.items],
            "Correlation with its dimension": [observed[item.name] for item in fit.items],
            "Weak": [item.name in strength.weak for item in fit.items],
        }
    )


def item_fit(fit: Fit) -> pd.DataFrame:
    own = fit.item_fit
    return pd.DataFrame(
        {
            **_items(fit),
            "Infit": own.infit.mean,
            "Infit ppp": own.infit_ppp,
            "Outfit": own.outfit.mean,
            "Outfit ppp": own.outfit_ppp,
            "Flagged": own.flagged,
        }
    )


def item_parameters(fit: Fit) -> pd.DataFrame:
    own = fit.item_parameters
    return pd.DataFrame(
        {
            **_items(fit),
            **_bounded("Discrimination", own.discrimination),
            **_bounded("Location", own.location),
            "Loading": list(strength_of(fit).loadings.values()),
        }
    )


def thresholds(fit: Fit, scales: tuple[Scale, ...]) -> pd.DataFrame:
    estimates = fit.item_parameters.thresholds
    index = np.nonzero(np.isfinite(estimates.median))
    names = [category_names(scales, item) for item in fit.items]
    return pd.DataFrame(
        {
            "Item": [fit.items[item].name for item in index[0]],
            "Between": [
                f"{names[j][k]} and {names[j][k + 1]}" for j, k in zip(*index, strict=True)
            ],
            **_bounded("Threshold", estimates, index),
        }
    )


def predictive(fit: Fit, scales: tuple[Scale, ...]) -> pd.DataFrame:
    own = fit.predictive
    cells = [
        (row, own.codes.index(code), item.name, name)
        for row, item in enumerate(fit.items)
        for code, name in zip(item.categories, category_names(scales, item), strict=True)
    ]
    rows, columns, items, categories = map(list, zip(*cells, strict=True))
    index, observed = (rows, columns), own.observed[rows, columns]
    outside = (observed < own.replicated.low[index]) | (observed > own.replicated.high[index])
    return pd.DataFrame(
        {
            "Item": items,
            "Category": categories,
            "Observed": observed.astype(int),
            **_bounded("Replicated", own.replicated, index),
            "Outside": outside,
        }
    )


def reliability(fit: Fit) -> pd.DataFrame:
    own = fit.reliability
    estimates: list[tuple[str, Estimate | None]] = [("Sum of all items", own.sum_score)]
    if len(fit.dimensions) > 1:
        sums = own.dimension_sum_scores
        estimates += [(f"Sum of {name}", sums.at(k)) for k, name in enumerate(fit.dimensions)]
    estimates += [
        ("ω total", own.omega_total),
        ("ω hierarchical", own.omega_h),
        ("ω hierarchical / ω total", own.general_share),
        ("ECV", own.ecv),
        *((f"RMU of {trait.trait}", trait.rmu) for trait in own.traits),
    ]
    rows = [(name, one.median, one.low, one.high) for name, one in estimates if one is not None]
    rows += [(f"EAP of {trait.trait}", trait.eap, np.nan, np.nan) for trait in own.traits]
    return pd.DataFrame(rows, columns=["Measure", "Estimate", "Lower", "Upper"])


def person_scores(result: LikertResult, fit: Fit) -> pd.DataFrame:
    own = fit.persons
    columns: list[Column] = []
    blank = np.array([1 if trait.scored else np.nan for trait in result.traits])
    # A bifactor fit has a general trait before one specific trait per dimension.
    split = len(own.traits) > len(fit.dimensions)
    for position, trait in enumerate(own.traits):
        name = f"{trait} specific" if split and position else trait
        kept = blank[position - split] if position >= split else 1
        for suffix, field in (("score", "mean"), ("SD", "sd"), ("2.5%", "low"), ("97.5%", "high")):
            values = dict(own.scores)[field][:, position].astype(float)
            columns.append((f"{name} {suffix}", kept * values))
    for position, name in enumerate(fit.dimensions if split else ()):
        for suffix, whole in (("score", own.dimension_means), ("SD", own.dimension_sds)):
            if whole is not None:
                columns.append(
                    (f"{name} {suffix}", blank[position] * whole[:, position].astype(float))
                )
    return person_frame(result.id_column, result.ids, columns)


def _trait_differences(fit: Fit) -> pd.DataFrame:
    frames = [
        pd.DataFrame(
            {
                "Covariate": own.covariate,
                "Level": own.level,
                "Persons": own.persons,
                "Reference": own.reference,
                "Persons in the reference": own.reference_persons,
                "Trait": fit.dimensions,
                **_bounded("Difference", own.differences),
                **_bounded("SD ratio", own.sd_ratios),
            }
        )
        for own in fit.dif
        if own.differences and own.sd_ratios
    ]
    return pd.concat(frames, ignore_index=True)


def group_differences(fit: Fit) -> pd.DataFrame:
    if fit.dif[0].differences:
        return _trait_differences(fit)
    return pd.DataFrame(
        {
            "Covariate": own.covariate,
            "Level": own.level,
            "Persons": own.persons,
            "Reference": own.reference,
            "Persons in the reference": own.reference_persons,
            "Difference": own.difference.median,
            "Difference 2.5%": own.difference.low,
            "Difference 97.5%": own.difference.high,
            "Mean on the raw scale": own.raw_difference.mean,
        }
        for own in fit.dif
    )


def item_shifts(fit: Fit) -> pd.DataFrame:
    frames = [
        pd.DataFrame(
            {
                **_items(fit),
                "Covariate": own.covariate,
                "Level": own.level,
                "Reference": own.reference,
                **_bounded("Shift", own.shifts),
                "Excludes 0": own.shifted,
                **(_bounded("Slope ratio", own.slope_ratios) if own.slope_ratios else {}),
                "DIF": np.select([own.borderline, own.flagged], ["borderline", "yes"], "no"),
            }
        )
        for own in fit.dif
    ]
    return pd.concat(frames).sort_values("DIF", key=lambda own: own == "no", kind="stable")


def raw_parameters(fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Parameter": own.name,
            "Mean": own.mean,
            "SD": own.sd,
            "2.5%": own.low,
            "97.5%": own.high,
            "R-hat": own.rhat,
            "Bulk ESS": round(np.nan_to_num(own.ess_bulk)),
            "Tail ESS": round(np.nan_to_num(own.ess_tail)),
        }
        for own in sorted(fit.parameters, key=lambda parameter: not parameter.hyper)
    )


def convergence(fits: dict[str, Fit]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Fit": name,
            "Answers": fit.answered.answers,
            "Draws": fit.diagnostics.chains * fit.diagnostics.draws,
            "Largest R-hat": fit.diagnostics.max_rhat,
            "Smallest ESS": round(
                np.nan_to_num(min(fit.diagnostics.min_ess_bulk, fit.diagnostics.min_ess_tail))
            ),
            "Divergences": fit.diagnostics.divergences,
            "Largest Pareto k": fit.loo.max_pareto_k,
            "Exact refits": fit.loo.refits,
            "Warning": " ".join(fit.warnings) or "none",
        }
        for name, fit in fits.items()
    )
