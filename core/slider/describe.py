"""The summaries from which a result's plots are drawn."""

import numpy as np

from core.numerics.arrays import Floats
from core.slider.answers import Answers
from core.slider.fit import Fit
from core.slider.result import CURVE_THETA, Agreement, Calibration, Curves, ItemSummary
from core.slider.scores import Predictions
from core.tables.responses import Item

_THETA = np.linspace(-4.5, 4.5, 73)


def _bars(steps: int) -> Floats:
    """A bar per step where the eye can tell them apart. The bounds always have their own."""
    if steps <= 120:
        return np.arange(steps + 1)
    return np.r_[0, np.rint(np.linspace(1, steps, 41)).astype(int)]


def summarise_item(item: Item, answers: Answers, index: int, loading: float) -> ItemSummary:
    steps, span = int(answers.steps[index]), item.high - item.low
    counts, bars = answers.counts(np.array([index])), _bars(steps)
    common = np.argsort(-counts, kind="stable")[: min(8, np.count_nonzero(counts))]
    return ItemSummary(
        item=item,
        steps=steps,
        answered=counts.sum(),
        mean=item.low + span * np.nanmean(answers.x[:, index]),
        sd=span * np.nanstd(answers.x[:, index], ddof=1),
        loading=loading,
        bars=bars,
        shares=np.add.reduceat(counts, bars) / counts.sum(),
        frequent=tuple((item.low + span * step / steps, counts[step]) for step in common),
    )


def curves(fit: Fit) -> Curves:
    items, prior = fit.block, np.exp(-0.5 * _THETA**2)
    bars = []
    for cells in items.every_cell():
        shares = np.exp(items.log_probabilities(cells, _THETA)) @ (prior / prior.sum())
        each = np.split(shares, cells.starts[1:-1])
        bars += [np.add.reduceat(own, _bars(own.size - 1)) for own in each if own.size]
    width = max(map(len, bars))
    return Curves(
        means=fit.means(CURVE_THETA).astype(np.float32),
        information=items.information(CURVE_THETA).T.astype(np.float32),
        histograms=np.array([np.pad(own, (0, width - own.size)) for own in bars], np.float32),
    )


def calibration(predictions: Predictions) -> Calibration:
    predicted, actual = predictions.mean, predictions.actual
    counts, *_ = np.histogram2d(actual, predicted.clip(0, 1), bins=20, range=[(0, 1), (0, 1)])
    groups = np.array_split(np.argsort(predicted), np.clip(predicted.size // 25, 1, 10))
    means = [predictions.subset(group).average(actual[group]) for group in groups]
    return Calibration(
        counts=counts.astype(np.int32),
        predicted=np.array([predicted[group].mean() for group in groups]),
        actual=np.array([mean.value for mean in means]),
        se=np.array([mean.se for mean in means]),
    )


def _percentiles(theta: Floats) -> Floats:
    """Ranks from 0 to 100, in which equal scores share the middle of their places."""
    ordered = np.sort(theta)
    places = np.searchsorted(ordered, theta, "left") + np.searchsorted(ordered, theta, "right")
    return 50 * places / theta.size


def agreement(scores: Floats, reference: Floats) -> Agreement | None:
    """Of (persons, traits). The correlations are those of the trait that agrees least."""
    pairs = [
        np.array([own, other], dtype=float)[:, np.isfinite(own + other)]
        for own, other in zip(scores.T, reference.T, strict=True)
        if np.isfinite(own).any()
    ]
    if not pairs:
        return None
    ranks = [np.array([_percentiles(row) for row in pair]) for pair in pairs]
    shifts = np.concatenate([np.abs(own - other) for own, other in ranks])
    # Scores that do not vary have no correlation.
    with np.errstate(invalid="ignore", divide="ignore"):
        return Agreement(
            correlation=np.min([np.corrcoef(pair)[0, 1] for pair in pairs]),
            rank_correlation=np.min([np.corrcoef(pair)[0, 1] for pair in ranks]),
            typical_shift=np.median(shifts),
            moved=(shifts > 10).mean(),
        )
