"""What five points lose of a slider.

Two halves of a class differ by chance far more than the two forms do, so the loss is measured
within the slider half: the same fitted items, with their values joined into fifths.
"""

from contextlib import suppress

import numpy as np
from scipy.special import expit, logit

from core.classroom.activity import POINTS
from core.classroom.rehearsal import fifths
from core.instrument.choosing import FALLBACK
from core.instrument.curves import curves
from core.instrument.fitting import fit
from core.measurement.precision import fisher_information
from core.measurement.screening import varying
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95, Interval
from core.tables.responses import Responses

_THETA = np.linspace(-3, 3, 13)
_RESAMPLES = 25


def _kept(sliders: Responses) -> float:
    """Of the median item, since a total or a mean would hang on one that few students flatter."""
    instrument = fit(sliders, sliders=FALLBACK).instrument
    prior = np.exp(-0.5 * _THETA**2)

    def probabilities(theta: Floats) -> Floats:
        """(2, items, θ, values): on the slider, and joined into the first `POINTS` values."""
        own = list(curves(instrument, theta))
        found = np.zeros((2, len(own), max(POINTS, *(c.values.size for c in own)), theta.size))
        for whole, joined, curve in zip(*found, own, strict=True):
            whole[: curve.values.size] = np.exp(curve.logs)
            np.add.at(joined, fifths(curve.values.round(6)).astype(int) - 1, np.exp(curve.logs))
        return found.mT

    whole, joined = fisher_information(probabilities, _THETA).sum(axis=-1) @ prior
    return float(np.clip(np.median(joined / np.maximum(whole, 1e-12)), 0.01, 0.999))


def kept_by_five_points(sliders: Responses, seed: int) -> Interval:
    """With an interval from resampling the students, symmetric in the logit."""
    rng, students, resampled = np.random.default_rng(seed), len(sliders.ids), []
    for rows in rng.integers(students, size=(_RESAMPLES, students)):
        with suppress(np.linalg.LinAlgError):
            again, _ = varying(sliders.model_copy(update={"answers": sliders.answers[rows]}))
            resampled.append(_kept(again))
    value = _kept(sliders)
    low, high = expit(logit(value) + np.array([-1, 1]) * Z_95 * np.std(logit(resampled), ddof=1))
    return Interval(value=value, low=low, high=high)
