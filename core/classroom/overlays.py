"""The models that are laid over a class's histograms."""

from contextlib import suppress

import numpy as np

from core.classroom.activity import POINTS, SLIDER_STEPS
from core.classroom.result import Overlay
from core.instrument.curves import curves
from core.instrument.instrument import Instrument
from core.measurement.ties import leaders
from core.numerics.arrays import Floats
from core.slider import describe
from core.slider.answers import Answers
from core.slider.families.registry import BETA_2P, CENSORED_NORMAL, HEAPED
from core.slider.fit import FitError
from core.slider.fitting import fit_model
from core.slider.scores import Predictions, Way
from core.slider.scoring import hold_out, protocol_splits
from core.tables.responses import Responses

_THETA = np.linspace(-4.5, 4.5, 73)
_WAYS: tuple[Way, ...] = ("binned", "native")
_FEWEST_TO_RANK = 25
"""Among 12 students who do heap, the heaped model loses "beyond chance" one time in six."""


def _as_asked(shares: Floats, table: Responses | Instrument) -> Floats:
    return np.where([[item.reversed] for item in table.items], shares[:, ::-1], shares)


def likert_overlay(instrument: Instrument) -> Overlay:
    prior = np.exp(-0.5 * _THETA**2)
    shares = np.zeros((len(instrument.items), POINTS))
    for own, curve in zip(shares, curves(instrument, _THETA), strict=True):
        own[np.rint(curve.values).astype(int) - 1] = np.exp(curve.logs) @ prior / prior.sum()
    return Overlay(label="Graded response", model="grm", shares=_as_asked(shares, instrument))


def slider_overlays(
    table: Responses, seed: int
) -> tuple[list[Overlay], dict[str, tuple[str, ...]]]:
    """Those that could be fitted, and by each way of scoring hidden answers, the leaders."""
    # The step is known here. Read from the answers, a class of rounders would get a coarser one.
    steps = np.full(len(table.items), SLIDER_STEPS)
    answers = Answers(table.positions, steps, table.names, np.zeros_like(steps))
    splits = protocol_splits(answers, "standard", np.random.default_rng(seed))
    fitted: list[tuple[Overlay, Predictions]] = []
    for family in (BETA_2P, CENSORED_NORMAL, HEAPED):
        with suppress(FitError):
            whole = fit_model(family.key, answers)
            shares = _as_asked(describe.curves(whole).histograms, table)
            said = hold_out(family.key, answers, splits, near=whole).predictions
            fitted.append((Overlay(label=family.label, model=family.key, shares=shares), said))
    tied: dict[str, tuple[str, ...]] = {}
    for way in _WAYS if fitted and len(table.ids) >= _FEWEST_TO_RANK else ():
        scored = {overlay.label: said.scored(way) for overlay, said in fitted}
        ranked = sorted(scored, key=lambda label: -scored[label].mean())
        average, best = fitted[0][1].average, scored[ranked[0]]
        behind = {label: average(own - best) for label, own in scored.items()}
        tied[way] = tuple(leaders(ranked, behind.__getitem__, average(best)))
    return [overlay for overlay, _ in fitted], tied
