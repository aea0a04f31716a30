"""All the work on one model: its fit, its held-out predictions and what is shown of them."""

from collections.abc import Sequence

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.progress import reach
from core.slider.answers import Answers, listed
from core.slider.describe import calibration, curves
from core.slider.fit import Fit, FitError
from core.slider.fitting import fit_model
from core.slider.request import Protocol
from core.slider.result import ModelResult
from core.slider.scores import Predictions, Way
from core.slider.scoring import hold_out
from core.slider.splits import Split

Assessment = tuple[ModelResult, Predictions]


def assess(
    model: str,
    answers: Answers,
    splits: Sequence[Split],
    protocol: Protocol,
    bins: int,
    backwards: Floats,
) -> Assessment | str:
    """Or, so that the other models go on, the reason why this one failed."""
    try:
        return _assess(model, answers, splits, protocol, bins, backwards)
    except FitError as error:
        return str(error)


def _assess(
    model: str,
    answers: Answers,
    splits: Sequence[Split],
    protocol: Protocol,
    bins: int,
    backwards: Floats,
) -> Assessment:
    reach(0.0)
    whole = fit_model(model, answers) if protocol == "standard" else None
    held = hold_out(model, answers, splits, protocol, bins, near=whole)
    # The published protocol reports the one fit that it makes, to the training persons.
    fit, predictions = whole or held.fits[0], held.predictions
    theta, theta_sd = np.where(answers.seen.any(axis=1), fit.person_scores(answers), np.nan)
    ways: tuple[Way, ...] = ("binned", "native") if whole else ("binned",)
    result = ModelResult(
        model=model,
        log_probability={way: predictions.average(predictions.scored(way)) for way in ways},
        rmse=predictions.rmse(),
        correlation=predictions.correlation(),
        outside=predictions.outside.mean(),
        log_likelihood=fit.log_likelihood,
        estimates=fit.estimates(),
        sliders=tuple(fit.family.sliders(fit.item(item)) for item in range(len(fit.items))),
        curves=curves(fit),
        calibration=calibration(predictions),
        theta=theta.astype(np.float32),
        theta_sd=theta_sd.astype(np.float32),
        improper=any(one.improper for one in (fit, *held.fits)),
        warnings=_warnings(fit, held.fits, answers.names, backwards),
    )
    return result, predictions


def _warnings(
    fit: Fit, folds: Sequence[Fit], names: Sequence[str], backwards: Floats
) -> tuple[str, ...]:
    warnings = list(fit.warnings)
    if not fit.improper and (troubled := [fold for fold in folds if fold.improper]):
        warnings.append(
            f"In {len(troubled)} of the {len(folds)} training fits: {troubled[0].warnings[0]}"
        )
    if (undetermined := np.isnan(fit.covariance).any(axis=(1, 2))).any():
        warnings.append(
            f"The answers do not determine every parameter of {listed(names, undetermined)}, so "
            "some standard errors are missing."
        )
    if backwards.any() and fit.family.slopes != "item":
        warnings.append(
            "It has no slope per item, so it cannot follow the reversed "
            f"{listed(names, backwards)}."
        )
    return tuple(warnings)
