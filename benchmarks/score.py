"""Scoring beside mirt's fscores, the short form's slider, and how often change is misjudged."""

import json
import shutil
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import chromium, report, seconds, settle
from core.instrument.occasions import compare, rows_by_occasion
from core.instrument.scoring.analysis import score
from core.instrument.scoring.request import ScoreRequest
from core.runs.requests import Request
from core.tables.responses import Responses
from tests.instruments import answers, parameters, saved
from tests.serving import Server

_STUDIES = 1000
_MIRT = """
suppressMessages(library(mirt))
setwd(commandArgs(TRUE))
known <- read.csv("parameters.csv")
answers <- as.matrix(read.csv("answers.csv")[-1])
values <- mirt(answers[1:2000, ], 1, "graded", pars = "values")
values$value[values$class == "graded"] <- t(cbind(known$a, -known$a * known[3:6]))
values$est <- FALSE
model <- mirt(answers, 1, "graded", pars = values, TOL = NaN, verbose = FALSE)
time <- system.time(scores <- fscores(model, full.scores.SE = TRUE))[["elapsed"]]
cat("[", time, ",", paste(scores[1:1000, 1], collapse = ","), "]")
"""
_STOPWATCH = """() => addEventListener("keydown", ({ timeStamp }) => {
  window.redraw = new Promise((done) => {
    const stop = () => done(performance.now() - timeStamp);
    document.querySelector("#shorten-plot .js-plotly-plot")
      .once("plotly_afterplot", () => requestAnimationFrame(() => setTimeout(stop)));
  });
}, true)"""


def scoring(rng: np.random.Generator) -> None:
    table = parameters(30, rng=rng)
    content = answers(table, rng.normal(size=100_000), rng).to_csv(index=False).encode()
    request = ScoreRequest(instrument=saved(table))
    read = partial(Request(analysis=request).prepare, content, "answers.csv")
    responses, instrument = read(), request.form()
    means = score(responses, request).means[:1000, 0]
    alone = seconds(partial(instrument.scores, responses), 3)
    whole = seconds(partial(score, responses, request), 3)
    notes = ["", "≤ 5 s"]
    if rscript := shutil.which("Rscript"):
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(Path(folder, "parameters.csv"), index=False)
            Path(folder, "answers.csv").write_bytes(content)
            theirs, *scores = json.loads(subprocess.check_output([rscript, "-e", _MIRT, folder]))
        gap = np.abs(means - scores).max()
        notes[0] = f"fscores {theirs:.3g} s: {theirs / alone:.0f}× (≥ 10); within {gap:.1g}"
        notes[1] += f"; {theirs / whole:.1f}×"
    report("Scores and SDs of 100,000 × 30", alone, "s", notes[0])
    report("With person fit, item fit and tables", whole, "s", notes[1])
    report("Reading that file", seconds(read), "s")


def slider(rng: np.random.Generator) -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        for items, dimensions in ((30, "a"), (300, "abcde")):
            table = parameters(items, rng=rng, dimension=np.resize([*dimensions], items))
            table.to_csv(path := Path(home, "bank.csv"), index=False)
            page.goto(f"{server.url}/score")
            page.locator("input[type=file]").set_input_files(path)
            page.get_by_role("link", name="Shorten it").click()
            page.locator("#shorten-plot .trace").first.wait_for()
            settle(server)
            page.evaluate(_STOPWATCH)
            times = []
            for key in ["ArrowLeft"] * 12 + ["ArrowRight"] * 12:
                page.get_by_role("slider").press(key)
                times.append(page.evaluate("redraw"))
                page.wait_for_timeout(100)
            note = f"≤ 100 ms; 90% within {np.quantile(times, 0.9):.0f} ms"
            what = f"Short form of {items} items, key to painted redraw"
            report(what, statistics.median(times), "ms", note)


def change(rng: np.random.Generator) -> None:
    table, persons = parameters(8), 100
    instrument = saved(table).instrument()

    def study(gain: float) -> tuple[bool, float, bool]:
        theta = rng.normal(size=persons)
        frame = pd.concat([answers(table, theta + own, rng) for own in (0, gain)])
        both = Responses(
            items=instrument.items,
            ids=frame.pop("id"),
            answers=frame.to_numpy(float),
            covariates={"time": ["1"] * persons + ["2"] * persons},
        )
        rows = rows_by_occasion(both, "time")
        (own,) = compare(instrument, both, instrument.scores(both), rows)[0].traits
        assert own.mean
        covered = own.mean.low < gain < own.mean.high
        return covered, (own.rose + own.fell) / persons, bool(own.drifting)

    gained, still = (100 * np.mean([study(g) for _ in range(_STUDIES)], axis=0) for g in (0.8, 0))
    size = f"{_STUDIES} studies of {persons} persons × 8 items"
    report("A gain of 0.8 SD within its 95% interval", gained[0], "%", size)
    report("Studies with a false drift, under that gain", gained[2], "%", "≤ 5%")
    report("Unchanged persons called changed", still[1], "%", "≤ 5%")


def main() -> None:
    for part in (scoring, change, slider):
        part(np.random.default_rng(5))
