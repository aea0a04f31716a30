"""The model-based diagnostics: their false flags, their power and their time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import peak_megabytes, report, seconds
from core.instrument.fitting import fit
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.groups import dif
from core.measurement.diagnostics.items import item_fit
from core.measurement.diagnostics.pairs import pair_fit
from core.measurement.diagnostics.persons import person_fit
from core.measurement.model import Model
from core.numerics.arrays import Floats
from tests import studies

Study = Callable[[str, np.random.Generator], Any]


def rates(events: list[str], count: int, study: Study) -> None:
    """`study` says of each event whether it happened, or to what share of the persons."""
    likert, sliders = (
        100 * np.mean([study(model, rng) for rng in studies.studies(count)], axis=0)
        for model in studies.BOTH
    )
    for event, one, other in zip(events, likert, sliders, strict=True):
        report(event, one, "%", f"Likert; sliders {other:.1f}%; {count} studies")


def false_flags(model: str, rng: np.random.Generator) -> list[Any]:
    evidence = studies.true_model(model, rng, missing=0.1)
    item, pair = item_fit(evidence).flagged.any(), bool(pair_fit(evidence).flagged)
    return [item, pair, item or pair]


def any_dif(model: str, rng: np.random.Generator, **design: Any) -> list[Any]:
    return [studies.two_groups(model, rng, **design).flagged.any()]


def dif_found(model: str, rng: np.random.Generator, shift: float = 0, tilt: float = 1) -> list[Any]:
    """Any item of the trait on which the groups are furthest apart, shifted either way."""
    item, shift = rng.integers(6), shift * rng.choice([-1, 1])
    return [studies.two_groups(model, rng, item=item, shift=shift, tilt=tilt).flagged[item]]


def bend_found(model: str, rng: np.random.Generator) -> list[Any]:
    return [item_fit(studies.bent_item(model, rng)).flagged[2]]


def pair_found(model: str, rng: np.random.Generator) -> list[Any]:
    found = pair_fit(studies.shared_pair(model, rng)).flagged
    return [(1, 2) in [(pair.first, pair.second) for pair in found]]


def careless(model: str, rng: np.random.Generator) -> list[Any]:
    flagged = person_fit(studies.with_random_responders(model, rng)).flagged
    return [flagged[:50].mean(), flagged[50:].mean()]


def errors() -> None:
    rates(["Any item's fit, true model", "Any pair, true model", "Either"], 200, false_flags)
    rates(["Any DIF, none planted"], 200, any_dif)
    one_long_scale = partial(any_dif, size=100, gaps=(0.8,), items=20)
    rates(["The same, one trait of 20 items, 100 a group"], 100, one_long_scale)
    rates(["A shift of 0.5 SD found"], 200, partial(dif_found, shift=0.5))
    rates(["A slope of a quarter found"], 50, partial(dif_found, tilt=0.25))
    rates(["An item that falls again found"], 50, bend_found)
    rates(["A pair with a trait of its own found"], 50, pair_found)
    rates(["Random responders flagged", "Others flagged"], 30, careless)


def everything(model: Model, codes: Floats, levels: list[str]) -> None:
    evidence = Evidence(model, codes)
    for check in (item_fit, pair_fit, person_fit, partial(dif, levels=levels)):
        check(evidence)


def times() -> None:
    rng = np.random.default_rng(0)
    for persons, items in ((500, 5), (100_000, 10)):
        responses = studies.answered("grm", studies.traits_of(persons, 5, rng), rng, items)
        instrument, levels = fit(responses).instrument, ["a", "b"] * (persons // 2)
        run = partial(everything, instrument.model, instrument.codes(responses), levels)
        with peak_megabytes() as peak:
            time = seconds(run, 3)
        report(f"All four on {persons:,} × {5 * items}", time, "s", f"{peak():.0f} MB")


def main() -> None:
    errors()
    times()
