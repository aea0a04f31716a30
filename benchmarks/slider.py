"""Slider fits beside lavaan and mirt, at size, and the ten models on the public tables."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import peak_megabytes, report, seconds
from benchmarks.inputs import slider_table
from components.slider.wording import way_phrase
from core.runs.requests import Request
from core.slider.analysis import analyse, warm
from core.slider.answers import Answers
from core.slider.families.registry import CORE_MODELS, FAMILIES
from core.slider.request import Protocol, SliderRequest
from core.slider.scoring import hold_out, protocol_splits
from core.slider.splits import Split, given_split
from core.tables.interpret import load
from core.tables.responses import Responses
from core.work import one_blas_thread
from tests.folders import PUBLIC

BASELINE = {"beta_simulated": 11.9, "lsbq": 2.7, "ai_fear_doctor": 19.4}
"""Recorded seconds of the vignette's R code for all five models, with EstCRM and pcIRT."""

UPPER_BOUNDS = {
    "lsbq": 10,
    "ai_fear_doctor": 100,
    "beta_simulated": 1,
    "estcrm_epia": 112,
    "anz0001_qol": 100,
    "illusiongame_bpd": 1,
    "trust_climate_scientists": 100,
}
PROTOCOLS: tuple[Protocol, ...] = ("standard", "published")
EVERY_MODEL = SliderRequest(models=tuple(FAMILIES))


def _public(name: str) -> Responses:
    return load(PUBLIC / f"slider/{name}.csv", kind="slider", bounds=(0, UPPER_BOUNDS[name]))


def _hidden(name: str) -> tuple[tuple[str, str], ...]:
    cells = pd.read_csv(PUBLIC / f"slider/{name}.hidden.csv", dtype=str)
    return tuple(zip(cells["id"], cells["item"], strict=True))


def _simulated(persons: int, items: int) -> Responses:
    data = Request(analysis=EVERY_MODEL).prepare(slider_table(persons, items, seed=1), "table.csv")
    assert isinstance(data, Responses)
    return data


def _ours(answers: Answers, split: Split, protocol: Protocol, models: Sequence[str]) -> float:
    return seconds(lambda: [hold_out(model, answers, [split], protocol) for model in models], 5)


def _peers(answers: Answers, split: Split) -> float | None:
    """The seconds that lavaan and mirt take for the first three models, or None without R."""
    if not (rscript := shutil.which("Rscript")):
        return None
    tables = {
        "train": answers.persons(~split.tested),
        "kept": answers.persons(split.tested).hiding(split.hidden),
    }
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{name}.csv") for name in tables]
        for file, table in zip(files, tables.values(), strict=True):
            pd.DataFrame(table.x).add_prefix("item").to_csv(file, index=False)
        script = Path(__file__).with_name("slider_peers.R")
        printed = subprocess.check_output([rscript, script, *files], text=True)
    return sum(map(float, printed.splitlines()[-1].split()))


def _beside_r(name: str, answers: Answers, split: Split) -> None:
    peers = _peers(answers, split)
    for protocol in PROTOCOLS:
        ours = _ours(answers, split, protocol, CORE_MODELS[:3])
        note = (
            f"lavaan and mirt {peers:.1f} s: {peers / ours:.0f}x" if peers else "no Rscript found"
        )
        report(f"Linear and both Beta models, one split, {name}, {protocol}", ours, "s", note)


def _baseline() -> None:
    fits, whole = dict.fromkeys(PROTOCOLS, 0.0), dict.fromkeys(PROTOCOLS, 0.0)
    for name in BASELINE:
        responses, hidden = _public(name), _hidden(name)
        answers = Answers.of(responses)
        split = given_split(hidden, responses.ids, answers.names, answers.seen)
        _beside_r(name, answers, split)
        for protocol in PROTOCOLS:
            request = SliderRequest(models=CORE_MODELS, protocol=protocol, hidden=hidden)
            fits[protocol] += _ours(answers, split, protocol, CORE_MODELS)
            whole[protocol] += seconds(partial(analyse, responses, request), 5)
    recorded = sum(BASELINE.values())
    for what, times in (("Five fits and their scoring", fits), ("The whole analysis", whole)):
        for protocol, ours in times.items():
            note = f"R's recorded {recorded:.0f} s: {recorded / ours:.0f}x (at least 20x, goal 50x)"
            report(f"{what}, one split of the three tables, {protocol}", ours, "s", note)


def _sizes() -> None:
    for persons in (300, 3000):
        answers = Answers.of(_simulated(persons, 10))
        (split,) = protocol_splits(answers, "published", np.random.default_rng(0))
        _beside_r(f"simulated {persons:,} × 10", answers, split)
    for persons, items, target in (
        (300, 10, ""),
        (3000, 10, ""),
        (300, 100, ""),
        (2000, 8, "at most 15 s on two cores"),
        (20_000, 30, "at most 60 s"),
    ):
        responses = _simulated(persons, items)
        with peak_megabytes() as peak:
            taken = seconds(partial(analyse, responses, EVERY_MODEL))
        report(f"Ten models, four folds, one core, {persons:,} × {items}", taken, "s", target)
    report("Memory of the whole process in that last analysis", peak(), "MB", "at most 1,000 MB")


def _comparison() -> None:
    results = {name: analyse(_public(name), EVERY_MODEL) for name in UPPER_BOUNDS}
    for way in results["lsbq"].ways:
        title = way_phrase(results["lsbq"], way)
        print(f"\nMean log-probability {title}, four folds; * best or tied, † improper\n")
        print(f"| model | {' | '.join(results)} |\n|---|{'---:|' * len(results)}")
        for key in FAMILIES:
            cells = []
            for result in results.values():
                model = next(model for model in result.models if model.model == key)
                tied = key in (one.model for one in result.tied(way))
                marks = "*" * tied + "†" * model.improper
                cells.append(f"{model.log_probability[way].value:.3f}{marks}")
            print(f"| `{key}` | {' | '.join(cells)} |")


def main() -> None:
    warm()
    with one_blas_thread():
        _sizes()
        if (PUBLIC / "slider").is_dir():
            _baseline()
            _comparison()
        else:
            print("The public tables are absent: set SCALEWRIGHT_PUBLIC_DATA.")


if __name__ == "__main__":
    main()
