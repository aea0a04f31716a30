"""Finding a table's structure: how often its tests err, and its time beside psych's."""

import shutil
import subprocess
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.harness import report, seconds
from core.measurement.finding import find_structure
from core.measurement.keying import running_against
from core.measurement.structure import Structure
from core.numerics.correlation import Floats
from core.tables.interpret import load
from tests.folders import PUBLIC
from tests.structures import FIVE_POINTS, drawn, implied, one_trait, simple, table, with_cluster

STUDIES = 300
_PSYCH = """
answers <- read.csv(commandArgs(TRUE))
answers <- answers[grep("^[ACENO][1-5]$", names(answers))]
suppressMessages({library(psych); library(GPArotation)})
options(mc.cores = 1)
cat(system.time(fa(polychoric(answers)$rho, 5))[["elapsed"]])
"""


def rate(what: str, matrix: Floats, persons: int, holds: Callable[[Structure], object]) -> None:
    def share(cuts: tuple[float, ...] | None) -> float:
        tables = (table(drawn(matrix, persons, seed), cuts) for seed in range(STUDIES))
        return 100 * float(np.mean([bool(holds(find_structure(own))) for own in tables]))

    note = f"sliders; five points {share(FIVE_POINTS):.1f}%"
    report(f"{what}, {persons} persons", share(None), "%", note)


def errors() -> None:
    weak, two_good = one_trait(*[0.4] * 8), one_trait(0.92, 0.9, *[0.4] * 6)
    pair = with_cluster(weak, [0, 1], 0.78)
    three = implied(simple(*[[0.65] * 5] * 3), 0.5)
    rate("A trait in ten unrelated items", np.eye(10), 300, lambda found: not found.no_trait)
    rate("No trait in five weak items", one_trait(*[0.4] * 5), 200, lambda found: found.no_trait)
    rate("Three traits found", three, 300, lambda found: found.suggested == 3)
    for persons in (150, 400):
        rate("A false pair, eight weak items", weak, persons, lambda found: found.redundant)
        rate("A false pair, two very good items", two_good, persons, lambda found: found.redundant)
        rate("A true pair found", pair, persons, lambda found: found.redundant)


def times() -> None:
    if (path := PUBLIC / "likert/psych_bfi.csv").exists():
        ours, note = seconds(partial(find_structure, load(path)), 5), ""
        if rscript := shutil.which("Rscript"):
            theirs = float(subprocess.check_output([rscript, "-e", _PSYCH, path]).split()[-1])
            note = f"psych's polychoric and fa, {theirs:.3g} s: {theirs / ours:.0f}×"
        report("psych_bfi", ours, "s", note)
    for persons, items, traits in ((100_000, 50, 5), (500, 300, 10), (2000, 500, 25)):
        values = drawn(implied(simple(*[[0.65] * (items // traits)] * traits), 0.3), persons, 0)
        responses = table(values, FIVE_POINTS)
        note = f"the preview's keying {seconds(partial(running_against, responses)):.2g} s"
        what = f"{persons:,} × {items} on five points"
        report(what, seconds(partial(find_structure, responses)), "s", note)


def main() -> None:
    times()
    errors()
