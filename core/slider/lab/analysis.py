"""Simulate each condition many times, fit every model, and average over the replications."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import ceil

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Floats
from core.slider.families.registry import FAMILIES
from core.slider.lab.monte_carlo import mean, root_mean, share
from core.slider.lab.replication import Errors, Failure, Trial, Trials, replicate
from core.slider.lab.request import LabRequest
from core.slider.lab.result import TRAIT, Cost, Findings, LabResult, Performance, Recovery
from core.slider.lab.tables import Condition
from core.work import Work

_MOST_CALLS = 400
"""Up to here every table is a call of its own. Beyond it, handing them out would start to cost."""
_POINTS_KEPT = 100

Series = Sequence[Trial | Failure]
"""One model in one condition, replication by replication."""


def analyse(data: None, request: LabRequest, work: Work | None = None) -> LabResult:
    conditions = request.conditions
    replications = range(1, request.replications + 1)
    batch = ceil(len(conditions) * len(replications) / _MOST_CALLS)
    # The largest tables go first, so that no worker is left alone with one at the end.
    calls = [
        (request, condition, replications[first : first + batch])
        for condition in sorted(conditions, key=lambda one: -one.persons * one.items)
        for first in range(0, len(replications), batch)
    ]
    batches = (work or Work()).gather("Simulating tables and fitting them", replicate, calls)
    tables: dict[Condition, list[Trials]] = defaultdict(list)
    for (_, condition, _), trials in zip(calls, batches, strict=True):
        tables[condition] += trials
    warnings = _warnings([trials for condition in conditions for trials in tables[condition]])
    findings = [_findings(one, tables[one], tables[one.clean]) for one in conditions]
    return LabResult(request=request, findings=tuple(findings), warnings=warnings)


def _column(series: Series, read: Callable[[Trial], float]) -> Floats:
    return np.array([read(trial) if isinstance(trial, Trial) else np.nan for trial in series])


def _log_probs(series: Series) -> Floats:
    return _column(series, lambda trial: trial.log_prob)


def _findings(condition: Condition, tables: list[Trials], clean: list[Trials]) -> Findings:
    series = {model: [trials[model] for trials in tables] for model in tables[0]}
    scores = {model: _log_probs(trials) for model, trials in series.items()}
    means = {model: np.nanmean(row) for model, row in scores.items() if np.isfinite(row).any()}
    best = max(means, key=means.__getitem__, default="")
    reference = condition.generator if condition.generator in means else best
    highest = np.fmax.reduce(list(scores.values()))
    models = {}
    for model, trials in series.items():
        fitted = [trial for trial in trials if isinstance(trial, Trial)]
        models[model] = Performance(
            log_prob=mean(scores[model], highest=0),
            rmse=mean([trial.rmse for trial in fitted], lowest=0),
            correlation=mean([trial.correlation for trial in fitted], -1, 1),
            lead=mean(scores[model] - scores.get(reference, np.nan)),
            wins=share(scores[model] == highest),
            recovery={
                name: _recovery([trial.errors[name] for trial in fitted])
                for name in (fitted[0].errors if fitted else ())
            },
            cost=None if condition.is_clean else _cost([twin[model] for twin in clean], trials),
            failed=len(trials) - len(fitted),
            improper=sum(trial.improper for trial in fitted),
        )
    pairs = _pairs(series.get(condition.generator, ()))
    return Findings(condition=condition, models=models, reference=reference, pairs=pairs)


def _recovery(errors: list[Errors]) -> Recovery:
    correlation, bias, squared, covered, _ = np.transpose(errors)
    return Recovery(
        correlation=mean(correlation, -1, 1),
        bias=mean(bias),
        rmse=root_mean(squared),
        coverage=share(covered, errors[0].cases),
    )


def _cost(clean: Series, distorted: Series) -> Cost:
    def fall(read: Callable[[Trial], float]) -> Floats:
        return _column(clean, read) - _column(distorted, read)

    nats = fall(lambda trial: trial.log_prob)
    return Cost(
        log_prob=mean(nats),
        relative=mean(nats / -_log_probs(clean)),
        trait_correlation=mean(fall(lambda trial: trial.errors[TRAIT].correlation)),
    )


def _pairs(series: Series) -> dict[str, Floats]:
    """Whole tables, as many as give about `_POINTS_KEPT` points."""
    fitted = [trial.pairs for trial in series if isinstance(trial, Trial)]
    return {
        name: np.hstack(
            [pairs[name] for pairs in fitted[: _POINTS_KEPT // first.shape[1]]], dtype=np.float32
        )
        for name, first in (fitted[0].items() if fitted else ())
    }


def _warnings(tables: list[Trials]) -> tuple[str, ...]:
    trials = [(model, trial) for table in tables for model, trial in table.items()]
    failures = [(model, trial) for model, trial in trials if isinstance(trial, Failure)]
    improper = sum(isinstance(trial, Trial) and trial.improper for _, trial in trials)
    warnings = []
    if failures:
        model, first = failures[0]
        reason = f"{FAMILIES[model].label}: {first.reason}"
        if len(failures) == len(trials):
            raise InputError(f"No model could be fitted to any of the tables. {reason}")
        warnings.append(
            f"{len(failures):,} of {len(trials):,} fits failed and are left out of the averages, "
            f"which may flatter their models. The first was {reason}"
        )
    if improper:
        warnings.append(
            f"{improper:,} of {len(trials):,} fits had an estimate on a limit or did not converge. "
            "Such fits are kept in the averages, and counted under Conditions."
        )
    return tuple(warnings)
