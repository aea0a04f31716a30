"""Held-out scores: fit on some persons, and predict the hidden answers of the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.progress import reach
from core.slider.answers import Answers
from core.slider.fit import Fit, FitError
from core.slider.fitting import fit_model
from core.slider.request import DEFAULT_BINS, Protocol
from core.slider.scores import Predictions
from core.slider.splits import FOLDS, Split, random_splits


@dataclass(frozen=True)
class HeldOut:
    predictions: Predictions
    fits: Sequence[Fit]
    """One per split."""


def protocol_splits(
    answers: Answers, protocol: Protocol, rng: np.random.Generator, hidden_share: float = 0.25
) -> list[Split]:
    """Four folds, or the published protocol's one. The order of the columns does not matter."""
    by_name = np.argsort(answers.names, kind="stable")
    folds = FOLDS if protocol == "standard" else 1
    splits = random_splits(answers.seen[:, by_name], rng, folds, hidden_share)
    return [Split(split.tested, split.hidden[:, np.argsort(by_name)]) for split in splits]


def hold_out(
    model: str,
    answers: Answers,
    splits: Sequence[Split],
    protocol: Protocol = "standard",
    bins: int = DEFAULT_BINS,
    near: Fit | None = None,
) -> HeldOut:
    """Fit and predict on each split. `near` is as in `fit_model`. Raises `FitError`."""
    fits: list[Fit] = []
    columns: list[tuple[Floats, ...]] = []
    for done, split in enumerate(splits, 1):
        fit = fit_model(model, answers.persons(~split.tested), protocol, bins, near, errors=False)
        tested = answers.persons(split.tested)
        said = fit.forecast(tested, split.hidden, bins)
        if not np.isfinite([said.mean, said.binned]).all():
            raise FitError("Its estimates give no finite prediction for some hidden answers.")
        persons = np.flatnonzero(split.tested)[np.nonzero(split.hidden)[0]]
        actual = tested.x[split.hidden]
        columns.append((persons, actual, said.mean, said.binned, said.native, said.outside))
        fits.append(fit)
        reach((1 + done) / (2 + len(splits)))
    return HeldOut(Predictions(*map(np.concatenate, zip(*columns, strict=True))), fits)
