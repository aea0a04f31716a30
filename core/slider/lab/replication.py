"""One simulated table, fitted and scored by each model."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95
from core.slider.families.family import Coefficients
from core.slider.families.registry import FAMILIES
from core.slider.fit import Fit, FitError
from core.slider.fitting import fit_model
from core.slider.lab.generators import difficulties
from core.slider.lab.request import LabRequest
from core.slider.lab.result import DIFFICULTY, TRAIT
from core.slider.lab.tables import Condition, Simulated, draw_table
from core.slider.scoring import hold_out, protocol_splits
from core.work import checkpoint, listening


class Errors(NamedTuple):
    """How one table's estimates of one kind stand to the truth. NaN where that is not defined."""

    correlation: float
    bias: float = np.nan
    squared: float = np.nan
    covered: float = np.nan
    cases: int = 1


@dataclass(frozen=True)
class Trial:
    """One model on one table."""

    log_prob: float
    rmse: float
    correlation: float
    improper: bool
    errors: dict[str, Errors]
    pairs: dict[str, Floats]
    """For the true model, by parameter that varies over items: truths and estimates, (2, items)."""


@dataclass(frozen=True)
class Failure:
    reason: str


Trials = dict[str, Trial | Failure]


def replicate(request: LabRequest, condition: Condition, replications: range) -> list[Trials]:
    models = request.fitted_models
    trials: dict[int, Trials] = {replication: {} for replication in replications}
    for done, (replication, model) in enumerate(product(replications, models)):
        if model == models[0]:
            table = draw_table(condition, replication, request.seed)
        with _at(done / (len(replications) * len(models))):
            try:
                trials[replication][model] = _try(model, table, request, condition, replication)
            except FitError as error:
                trials[replication][model] = Failure(str(error))
    return list(trials.values())


@contextmanager
def _at(fraction: float) -> Iterator[None]:
    """A fit counts its own progress from zero. Let it be heard as this fraction of the call."""
    outside = copy_context()
    checkpoint(fraction)
    with listening(lambda _: outside.run(checkpoint, fraction)):
        yield


def _try(
    model: str, table: Simulated, request: LabRequest, condition: Condition, replication: int
) -> Trial:
    answers, protocol, bins = table.answers, request.protocol, request.scoring.bin_count
    rng = condition.stream("splits", replication, request.seed)
    splits = protocol_splits(answers, protocol, rng, request.hidden_share)
    fit = fit_model(model, answers, protocol, bins)
    held_out = hold_out(model, answers, splits, protocol, bins, near=fit)
    said = held_out.predictions
    errors = {TRAIT: _errors(table.theta, *(part[:, 0] for part in fit.person_scores(answers)))}
    estimates, pairs = fit.estimates(), {}
    if model == condition.generator:
        true_items = _on_the_line_of(fit, table.items)
        for quantity in FAMILIES[model].quantities:
            found = estimates[quantity.name]
            truth = np.broadcast_to(quantity.value(true_items), found.value.shape)
            part = slice(1 if quantity.shared else None)
            errors[quantity.name] = _errors(truth[part], found.value[part], found.se[part])
            if _varies(truth):
                pairs[quantity.name] = np.stack([truth, found.value])
    elif DIFFICULTY in estimates:
        # Each model has its own unit of difficulty, so only the correlation means anything.
        truth = difficulties(condition.items)
        errors[DIFFICULTY] = Errors(_correlation(truth, estimates[DIFFICULTY].value))
    return Trial(
        log_prob=float(np.mean(said.scored(request.scoring.way))),
        rmse=said.rmse().value,
        correlation=said.correlation().value,
        improper=any(one.improper for one in (fit, *held_out.fits)),
        errors=errors,
        pairs=pairs,
    )


def _on_the_line_of(fit: Fit, true: Coefficients) -> Coefficients:
    """A latent line with free cuts has no origin or unit of its own, so link it to the fit's.

    The origin is the middle cut, which the fit holds fixed.
    """
    fitted = fit.item(0).warp
    if fitted is None or true.warp is None:
        return true
    cuts = fitted.latent[1:-1]
    true_cuts = np.interp(fitted.answer[1:-1], true.warp.answer, true.warp.latent)
    origin = (cuts.size - 1) // 2
    unit = cuts.std() / true_cuts.std()
    return replace(
        true,
        intercept=cuts[origin] + unit * (true.intercept - true_cuts[origin]),
        slope=unit * true.slope,
        dispersion=true.dispersion + np.log(unit),
    )


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > 1e-9)


def _correlation(truth: Floats, estimate: Floats) -> float:
    if not (_varies(truth) and _varies(estimate)):
        return np.nan
    return float(np.corrcoef(truth, estimate)[0, 1])


def _errors(truth: Floats, estimate: Floats, se: Floats) -> Errors:
    error = estimate - truth
    # An estimate that lacks the standard error which the others have counts as a miss.
    covered = np.mean(np.abs(error) <= Z_95 * se) if np.isfinite(se).any() else np.nan
    return Errors(
        _correlation(truth, estimate), error.mean(), np.mean(error**2), covered, error.size
    )
