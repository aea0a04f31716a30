"""Instruments with known parameters, and answers drawn from them."""

import numpy as np
import pandas as pd

from core.instrument.importing import read_instrument
from core.instrument.scoring.analysis import score
from core.instrument.scoring.request import ScoreRequest
from core.likert.curves import category_probabilities
from core.runs.requests import Request
from core.tables.reading import Reading


def parameters(items=8, points=5, rng=None, **columns):
    """A table of published parameters, drawn at random if there is a generator."""
    slopes = rng.uniform(0.8, 3, items) if rng else np.linspace(1.3, 2.4, items)
    places = rng.normal(0, 0.9, items) if rng else np.linspace(-0.7, 0.7, items)
    steps = (np.arange(points - 1) - (points - 2) / 2) * 0.8
    thresholds = {f"b{k}": places + step for k, step in enumerate(steps, 1)}
    names = [f"q{k + 1}" for k in range(items)]
    return pd.DataFrame({"item": names, "a": slopes, **thresholds, **columns})


def saved(table):
    return read_instrument(table.to_csv(index=False).encode(), "parameters.csv")


def answers(table, theta, rng, drift=0):
    """As they would be typed. `theta` is (persons,) or (persons, items)."""
    thresholds = table.filter(regex=r"^b\d").to_numpy()
    at = np.reshape(theta, (len(theta), -1)) + drift
    chances = category_probabilities("cumulative", at, table["a"].to_numpy(), thresholds)
    draws = rng.random((len(theta), len(table), 1))
    codes = 1 + (draws > chances.cumsum(axis=2)[..., :-1]).sum(axis=2)
    if "reversed" in table:
        codes = np.where(table["reversed"], chances.shape[2] + 1 - codes, codes)
    frame = pd.DataFrame(codes, columns=table["item"].tolist())
    frame.insert(0, "id", [f"p{row}" for row in range(len(frame))])
    return frame


def scored(instrument, frame, reading=None, **options):
    """By way of a file, as a user's answers come."""
    analysis = ScoreRequest(instrument=instrument, **options)
    request = Request(analysis=analysis, reading=Reading(**reading or {}))
    return score(request.prepare(frame.to_csv(index=False).encode(), "new.csv"), analysis)
