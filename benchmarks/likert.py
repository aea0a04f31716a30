"""The Likert engine: beside NumPyro, on the published fits, on a large table, and as tables grow.

NumPyro is optional. SCALEWRIGHT_PEER_PYTHON names an interpreter that has it, if this one does not.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from arviz_stats.base import array_stats

from benchmarks import inputs
from benchmarks import likert_published as published
from benchmarks.harness import peak_megabytes, report, seconds
from core.likert.analysis import analyse
from core.likert.checks.psis import leave_one_out
from core.likert.coded import MISSING
from core.likert.coding import code
from core.likert.comparison import compare
from core.likert.fitting import fit, warm
from core.likert.models import Specification
from core.likert.request import LikertRequest
from core.likert.result import LikertResult
from core.likert.sampling.convergence import convergence
from core.likert.simulation import TrueItem, simulate
from core.records import Record
from core.tables.interpret import interpret, load
from core.tables.read import read_table
from core.tables.reading import Reading
from core.tables.responses import Responses
from core.work import Work
from tests.folders import PUBLIC

CORES = 2
MIRT_CORRELATIONS = (0.38, 0.71, -0.24, 0.35, 0.37, -0.29, 0.34, -0.24, 0.44, -0.12)


def numpyro_rate(responses: Responses) -> float | None:
    """NumPyro's effective draws per CPU second, without its compilation, if it is installed."""
    python = os.environ.get("SCALEWRIGHT_PEER_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import numpyro"], capture_output=True).returncode:
        return None
    coded = code(responses, published.FINAL.specification)
    item, person = np.nonzero(coded.categories != MISSING)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "answers.npz"), Path(folder, "draws.npz")
        answer = coded.categories[item, person].astype(int)
        np.savez(source, person=person, item=item, dimension=coded.dimension[item], answer=answer)
        script = Path(__file__).with_name("likert_numpyro.py")
        # One core, like ours: with more, XLA's threads spend CPU time on waiting for each other.
        pin = getattr(os, "sched_setaffinity", None)
        subprocess.run(
            [python, "-P", script, source, target],
            check=True,
            preexec_fn=(lambda: pin(0, [min(os.sched_getaffinity(0))])) if pin else None,
        )
        with np.load(target) as file:
            ess = array_stats.ess(file["draws"], chain_axis=0, draw_axis=1).min()
            return float(ess / file["seconds"])


def beside_numpyro(responses: Responses) -> None:
    rates = []
    for seed in range(5):
        start = time.process_time()
        fitted = fit(responses, published.FINAL.specification, seed)
        sampling = fitted.diagnostics.sampling_seconds / fitted.seconds
        rates.append(fitted.diagnostics.min_ess / (sampling * (time.process_time() - start)))
    ours, theirs = float(np.median(rates)), numpyro_rate(responses)
    note = f"NumPyro {theirs:.3g}: {ours / theirs:.0f}×" if theirs else "NumPyro is not installed"
    report(
        "Final published model, one core, median of 5 seeds", ours, "ESS/s", f"{note}; goal 100×"
    )


def published_fits(tables: dict[str, Responses]) -> None:
    calls = [(tables[own.data], own.specification, 1) for own in published.FITS]
    start = time.perf_counter()
    fits = Work(threads=CORES).gather("Fitting", fit, calls)
    report(
        "All 14 published fits with LOO, two cores", time.perf_counter() - start, "s", "under 60"
    )
    found = defaultdict(list)
    for own, fitted in zip(published.FITS, fits, strict=True):
        for gap in published.gaps(own, fitted):
            found[gap.kind].append((gap.size, gap.allowed, f"{own.name} {gap.name}".strip()))
    for kind, sizes in found.items():
        size, allowed, where = max(sizes)
        verdict = "within" if size <= allowed else "MISSES"
        report(
            f"Largest gap from the published fits: {kind}",
            size,
            "",
            f"{verdict} {allowed}: {where}",
        )
    report("Largest Pareto k left", max(own.loo.max_pareto_k for own in fits), "", "at most 0.7")
    rivals = [
        own for own in fits if own.answered == fits[published.FITS.index(published.FINAL)].answered
    ]
    for row in compare(rivals).rows:
        key = (row.specification.model, row.specification.structure)
        note = f"published {published.STACKING.get(key, 0)}"
        report(f"Stacking weight of {' '.join(key)}", row.weight, "", note)


def large_table() -> None:
    responses = load(
        PUBLIC / "likert/psych_bfi.csv",
        items=("[ACENO][1-5]",),
        reverse=("A1", "C4", "C5", "E1", "E2", "O2", "O5"),
        dimensions={letter: (f"{letter}[1-5]",) for letter in "ACENO"},
    )
    with peak_megabytes() as peak:
        fitted = fit(responses, Specification(model="grm", structure="correlated"), 1, CORES)
    sampling, what = fitted.diagnostics.sampling_seconds, "psych_bfi, grm, five correlated traits"
    report(
        f"{what}: sampling on two cores", sampling, "s", " ".join(("under 40", *fitted.warnings))
    )
    report(f"{what}: LOO and checks", fitted.seconds - sampling, "s", "under 40")
    report(f"{what}: peak memory", peak(), "MB", "under 1,500")
    gap = np.abs(fitted.correlations.mean[np.triu_indices(5, 1)] - MIRT_CORRELATIONS).max()
    report(f"{what}: largest gap from mirt's correlations", gap, "")


def growth() -> None:
    generator, usual = np.random.default_rng(0), None
    for persons, count in ((300, 24), (3000, 24), (300, 192)):
        items = [
            TrueItem(
                name=f"item_{number}",
                dimension="abc"[number % 3],
                discrimination=generator.lognormal(0.3, 0.3),
                thresholds=tuple(
                    generator.normal(-2, 0.6) + generator.uniform(0.5, 1.2, 4).cumsum()
                ),
            )
            for number in range(count)
        ]
        responses, _ = simulate(items, persons, seed=0, missing=0.03)
        fitted = fit(responses, Specification(model="grm", structure="correlated"), 1, CORES)
        usual = usual or fitted
        note = (
            f"{fitted.seconds / usual.seconds:.1f}× the time for "
            f"{fitted.answered.answers / usual.answered.answers:.0f}× the answers"
        )
        what = f"Simulated, {persons:,} × {count}, grm, three traits: whole fit on two cores"
        report(what, fitted.seconds, "s", " ".join((note, *fitted.warnings)))


class _Watching(Work):
    """Notes when there is first something to read."""

    first = np.inf

    def publish(self, so_far: Record) -> None:
        if isinstance(so_far, LikertResult) and so_far.traits:
            self.first = min(self.first, time.perf_counter())


def workflow() -> None:
    table = read_table(inputs.likert_table(1500, 18, seed=0), "likert.csv", Reading())
    work, start = _Watching(), time.perf_counter()
    analyse(interpret(table, Reading()), LikertRequest(workflow=True), work)
    report("The workflow, 1,500 × 18, two cores", time.perf_counter() - start, "s", "under 25")
    report("Its first provisional result", work.first - start, "s", "under 3")


def beside_arviz() -> None:
    draws = np.random.default_rng(0).normal(size=(200, 4, 500))
    log_likelihood = draws.reshape(200, -1)

    def diagnose() -> None:
        array_stats.rhat(draws)
        array_stats.ess(draws)
        array_stats.ess(draws, method="tail", prob=0.05)

    for what, ours, theirs in (
        ("R-hat and ESS", lambda: convergence(draws), diagnose),
        ("PSIS", lambda: leave_one_out(np.exp(-log_likelihood)), lambda: array_stats.loo(draws)),
    ):
        taken = seconds(ours, 5)
        note = f"ArviZ takes {seconds(theirs, 5) / taken:.0f}× as long"
        report(f"{what} of 200 quantities, 2,000 draws", 1000 * taken, "ms", note)


def main() -> None:
    warm()
    tables = published.tables(PUBLIC)
    workflow()
    large_table()
    published_fits(tables)
    beside_numpyro(tables[published.FINAL.data])
    growth()
    beside_arviz()


if __name__ == "__main__":
    main()
