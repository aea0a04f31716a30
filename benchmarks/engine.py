"""Fits with several traits: beside mirt and lavaan, at size, and their intervals' coverage."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import alone, peak_megabytes, report, seconds
from benchmarks.inputs import slider_table
from benchmarks.interfaces import Feature, page_times
from core.instrument.fitting import fit
from core.runs.requests import Request
from core.slider.analysis import analyse, warm
from core.slider.families.registry import FAMILIES
from core.slider.request import SliderRequest
from core.tables.interpret import load
from tests.folders import PUBLIC
from tests.questionnaires import EVERY_MODEL, alike, draw, options

TEN_MODELS = SliderRequest(models=tuple(FAMILIES))


def beside_r() -> None:
    reverse = ["A1", "C4", "C5", "E1", "E2", "O2", "O5"]
    responses = load(PUBLIC / "likert/psych_bfi.csv", reverse=reverse)
    slopes = fit(responses).instrument.model.blocks[0].parameters[:, 1]
    ours, note = seconds(partial(fit, responses), 9), "no Rscript found"
    if rscript := shutil.which("Rscript"):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "answers.csv")
            pd.DataFrame(responses.answers, columns=responses.names).to_csv(file, index=False)
            script = Path(__file__).with_name("engine_peers.R")
            printed = subprocess.check_output([rscript, script, file], text=True)
        mirt, lavaan, *theirs = map(float, printed.splitlines()[-1].split())
        note = (
            f"mirt {mirt:.1f} s: {mirt / ours:.0f}x (at least 200x, goal 1,000x), "
            f"its slopes within {np.abs(slopes - theirs).max():.3f}; "
            f"lavaan {lavaan:.1f} s: {lavaan / ours:.0f}x"
        )
    report("psych_bfi, five graded traits with standard errors", ours, "s", note)


def _one_fit(model: str, persons: int, traits: int, items: int) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    fit(draw(model, alike(2, 0.4), 100, rng).responses, **options(model))
    responses = draw(model, alike(traits, 0.4), persons, rng, items, missing=0.03).responses
    with peak_megabytes() as peak:
        return seconds(
            lambda: fit(responses, **options(model)).instrument.scores(responses)
        ), peak()


def _ten_models(items: int) -> tuple[float, float]:
    warm()
    responses: Any = Request(analysis=TEN_MODELS).prepare(slider_table(500, items, 1), "table.csv")
    with peak_megabytes() as peak:
        return seconds(partial(analyse, responses, TEN_MODELS), 3), peak()


def sizes() -> None:
    for model, persons, traits, items in (
        ("grm", 100_000, 5, 10),
        ("inflated_beta", 100_000, 5, 10),
        ("grm", 1700, 15, 4),
    ):
        taken, peak = alone(_one_fit, model, persons, traits, items)
        what = f"{model}, {persons:,} × {traits * items}, {traits} traits, fitted and scored"
        report(what, taken, "s", f"{peak:.0f} MB")
    (short, _), (long, peak) = (alone(_ten_models, items) for items in (30, 300))
    report("Ten slider models, 500 × 30", short, "s")
    report(
        "Ten slider models, 500 × 300",
        long,
        "s",
        f"{long / short:.1f}x (at most 12x), {peak:.0f} MB",
    )


def from_the_click() -> None:
    content = (PUBLIC / "instrument/ipip6_sliders.csv").read_bytes()
    feature = Feature("slider", "slider", "", 0, "/data", "#data-fit", lambda *_: content)
    with tempfile.TemporaryDirectory() as folder:
        cold, ready = page_times(feature, 0, Path(folder))
    report("ipip6_sliders, ten models, on the page", ready, "s", f"at most 5 s; cold {cold:.1f} s")


def coverage(studies: int = 200) -> None:
    truth = np.array([[1, 0.7, -0.3], [0.7, 1, 0], [-0.3, 0, 1]])
    for model in EVERY_MODEL:
        rng, covered = np.random.default_rng(0), []
        for _ in range(studies):
            responses = draw(model, truth, 400, rng, missing=0.1).responses
            population = fit(responses, **options(model)).instrument.model.population
            low, high = population.correlation_intervals()
            covered.append(((low < truth) & (truth < high))[np.triu_indices(3, 1)])
        report(f"95% intervals of three correlations, {model}", 100 * np.mean(covered), "%")


def main() -> None:
    if (PUBLIC / "likert").is_dir():
        beside_r()
        from_the_click()
    sizes()
    coverage()
