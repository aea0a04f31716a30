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
from core.slider.standard.estimator import StandardFit

Assessment = tuple[ModelResult, Predictions]


def assess(
    model: str,
    answers: Answers,
    splits: Sequence[Split],
    protocol: Protocol,
    bins: int,
    scored: Floats,
) -> Assessment | str:
    """Or, so that the other models go on, the reason why this one failed.

    `scored` flags the dimensions that have a common trait.
    """
    try:
        return _assess(model, answers, splits, protocol, bins, scored)
    except FitError as error:
        return str(error)


def _assess(
    model: str,
    answers: Answers,
    splits: Sequence[Split],
    protocol: Protocol,
    bins: int,
    scored: Floats,
) -> Assessment:
    reach(0.0)
    whole = fit_model(model, answers) if protocol == "standard" else None
    held = hold_out(model, answers, splits, protocol, bins, near=whole)
    # The published protocol reports the one fit that it makes, to the training persons.
    fit, predictions = whole or held.fits[0], held.predictions
    scores, sds = np.where(scored, fit.person_scores(answers), np.nan).astype(np.float32)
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
        scores=scores,
        score_sds=sds,
        improper=any(one.improper for one in (fit, *held.fits)),
        warnings=_warnings(fit, held.fits, answers.names),
        overconfident=fit.solution.overconfident if isinstance(fit, StandardFit) else fit.improper,
        fitted=fit.kept if isinstance(fit, StandardFit) else None,
    )
    return result, predictions


def _warnings(fit: Fit, folds: Sequence[Fit], names: Sequence[str]) -> tuple[str, ...]:
    warnings = list(fit.warnings)
    if not fit.improper and (troubled := [fold for fold in folds if fold.improper]):
        warnings.append(
            f"In {len(troubled)} of the {len(folds)} training fits: {troubled[0].warnings[0]}"
        )
    if (undetermined := np.isnan(fit.block.covariance).any(axis=(1, 2))).any():
        warnings.append(
            f"The answers do not determine every parameter of {listed(names, undetermined)}, so "
            "some standard errors are missing."
        )
    return tuple(warnings)
