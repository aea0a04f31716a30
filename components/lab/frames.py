"""The tables of a simulation study."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from components.lab.wording import marked, name
from components.numerals import number
from components.slider.wording import parameter_name
from core.slider.lab.monte_carlo import Average, pooled
from core.slider.lab.result import Findings, LabResult, Performance


def _columns(averages: dict[str, Average]) -> dict[str, float]:
    return {
        f"{title}{suffix}": value
        for title, one in averages.items()
        for suffix, value in (("", one.value), (" low", one.low), (" high", one.high))
    }


def _frame(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Without the columns that this study cannot fill, such as one replication's intervals."""
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def _cells(findings: Sequence[Findings]) -> Iterator[tuple[dict[str, Any], Performance]]:
    for one in findings:
        for key, model in one.models.items():
            label = marked(key, one.condition.generator)
            yield {"Condition": one.condition.label, "Fitted model": label}, model


def scores(result: LabResult) -> pd.DataFrame:
    return _frame(
        [
            identity
            | _columns({"Log-probability": model.log_prob, "Lead": model.lead, "Wins": model.wins})
            | _columns({"RMSE": model.rmse, "Correlation": model.correlation})
            for identity, model in _cells(result.findings)
        ]
    )


def scores_by_generator(result: LabResult) -> pd.DataFrame:
    """Averaged over the clean sizes, which are simulated independently."""
    rows = []
    for generator in result.request.generators:
        own = [one for one in result.clean if one.condition.generator == generator]
        for key in result.request.fitted_models:
            models = [one.models[key] for one in own]
            rows.append(
                {
                    "Generator": name(generator),
                    "Fitted model": marked(key, generator),
                }
                | _columns({"Log-probability": pooled([model.log_prob for model in models])})
                | _columns({"RMSE": pooled([model.rmse for model in models])})
            )
    return _frame(rows)


def recovery(findings: Sequence[Findings]) -> pd.DataFrame:
    return _frame(
        [
            identity
            | {"Parameter": parameter_name(key)}
            | _columns({"Correlation": found.correlation, "Bias": found.bias, "RMSE": found.rmse})
            | _columns({"Coverage": found.coverage})
            for identity, model in _cells(findings)
            for key, found in model.recovery.items()
        ]
    )


def true_recovery(findings: Findings) -> pd.DataFrame:
    """One condition's true model, for reading: each interval is in the cell of its value."""
    assert findings.true

    def cell(one: Average) -> str:
        value, low, high = (number(x, ".3f") for x in (one.value, one.low, one.high))
        interval = f" [{low}, {high}]" if one.replications > 1 else ""
        return f"{value}{interval}" if one.exists else ""

    return pd.DataFrame(
        {"Parameter": parameter_name(key)}
        | {"Correlation": cell(found.correlation), "Bias": cell(found.bias)}
        | {"RMSE": cell(found.rmse), "Coverage": cell(found.coverage)}
        for key, found in findings.true.recovery.items()
    )


def costs(result: LabResult) -> pd.DataFrame:
    return _frame(
        [
            identity
            | _columns({"Nats lost": cost.log_prob, "Share lost": cost.relative})
            | _columns({"Trait r lost": cost.trait_correlation})
            for identity, model in _cells(result.distorted)
            if (cost := model.cost)
        ]
    )


def conditions(result: LabResult) -> pd.DataFrame:
    def counts(findings: Findings, field: str) -> str:
        found = {key: getattr(model, field) for key, model in findings.models.items()}
        return "; ".join(f"{name(key)}: {count}" for key, count in found.items() if count) or "none"

    return pd.DataFrame(
        {
            "Number": position,
            "Generator": name(one.condition.generator),
            "N": one.condition.persons,
            "J": one.condition.items,
            "Inflation": one.condition.inflation,
            "Heaping": one.condition.heaping,
            "Highest score": name(one.best) if one.best else "",
            "Failed fits": counts(one, "failed"),
            "Improper fits": counts(one, "improper"),
        }
        for position, one in enumerate(result.findings, 1)
    )
