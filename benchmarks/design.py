"""Scale design without a browser: optimal cuts, single fits, uploads and the link study.

No other package fits this model here, so the peer is the source's method written with SciPy: BFGS
with numerical gradients, on the same likelihood. The R figures are the source's code as timed on
one core of this kind of machine, the study's being extrapolated from one fit.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from benchmarks.harness import peak_megabytes, report, seconds
from core.design.conjoint.example import example_table
from core.design.fit import fit
from core.design.information import Attractiveness, mean_omega
from core.design.likelihood import log_likelihoods
from core.design.links import LINKS, Floats
from core.design.placement import equal_share_cuts, optimal_cuts
from core.design.simulate import PART_WORTHS, TRUE_CUTS, draw_block, draw_tasks
from tests.serving import COMMAND

_R_SECONDS_PER_FIT, _R_SECONDS_FOR_STUDY = 0.25, 600


def _free(cuts: Floats) -> Floats:
    return np.append(cuts[0], np.log(np.diff(cuts)))


def _cuts(free: Floats) -> Floats:
    return np.cumsum(np.append(free[0], np.exp(free[1:])))


def _optimal_cuts(key: str, points: int) -> None:
    link, tasks = LINKS[key], Attractiveness.normal(0.6, 0.5)

    def peer() -> None:
        start = _free(equal_share_cuts(link, points, tasks))
        minimize(lambda free: -mean_omega(link, _cuts(free), tasks), start)

    ours = seconds(lambda: optimal_cuts(link, points, tasks), 20)
    note = f"{'≤ 100 ms; ' * (points == 11)}{seconds(peer, 3) / ours:.0f}× SciPy's BFGS"
    report(f"Optimal cuts, {key}, W = {points}", 1000 * ours, "ms", note)


def _fit(key: str, count: int) -> None:
    link, rng, cuts = LINKS[key], np.random.default_rng(1), np.array(TRUE_CUTS[key])
    truth = np.array(list(PART_WORTHS.values()))
    tasks = draw_tasks(link, draw_block(count, 0.75, rng), truth, cuts, rng)

    def loss(free: Floats) -> float:
        return -log_likelihoods(link, tasks, np.append(free[:5], _cuts(free[5:]))).mean()

    ours = seconds(lambda: fit(link, tasks), 9)
    peer = seconds(lambda: minimize(loss, np.append(np.zeros(5), _free(cuts))), 3)
    against_r = f"; {_R_SECONDS_PER_FIT / ours:.0f}× R's recorded time" * (count == 3600)
    note = f"{peer / ours:.0f}× SciPy's BFGS{against_r}"
    report(f"One fit from zero, {key}, {count:,} tasks", 1000 * ours, "ms", note)


def _command(home: str, *words: str) -> tuple[float, float, float]:
    """The seconds of the analysis, the seconds of the whole command, and its peak megabytes."""
    start = time.perf_counter()
    environment = {**os.environ, "SCALEWRIGHT_HOME": home}
    line = [*COMMAND, *words, "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(line, env=environment, **pipes) as run, peak_megabytes(run.pid) as peak:
        printed = json.loads(run.communicate()[0])
    return printed["seconds"], time.perf_counter() - start, peak()


def _uploads(home: str) -> None:
    example, path = example_table(), Path(home, "study.csv")
    for copies in (1, 10, 100):
        parts = (example.assign(respondent=example.respondent + 1000 * n) for n in range(copies))
        pd.concat(parts).to_csv(path, index=False)
        analysis, whole, memory = _command(home, "conjoint", str(path), "--pooled")
        note = f"{whole:.1f} s with start-up and reading; {memory:.0f} MB"
        report(f"`conjoint --pooled`, {copies * len(example):,} rows", analysis, "s", note)


def _studies(home: str) -> None:
    for what, words in (
        ("the nine published cells", ["--no-equal"]),
        ("with equal attractiveness too", []),
        ("nine cells at ten times the tasks", ["--no-equal", "--tasks", "18000", "36000", "72000"]),
    ):
        analysis, whole, memory = _command(home, "link-study", *words)
        note = f"{whole:.1f} s with start-up; {memory:.0f} MB"
        if words == ["--no-equal"]:
            note = (
                f"≤ 15 s and 1 GB; {note}; {_R_SECONDS_FOR_STUDY / analysis:.0f}× R's recorded time"
            )
        report(f"Link study, 60 replications, {what}", analysis, "s", note)


def main() -> None:
    for key in LINKS:
        for points in (11, 21):
            _optimal_cuts(key, points)
        for count in (3600, 36_000):
            _fit(key, count)
    with tempfile.TemporaryDirectory() as home:
        _uploads(home)
        _studies(home)


if __name__ == "__main__":
    main()
