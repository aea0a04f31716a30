"""The whole check: its time beside lavaan's one CFA, and its reliability beside the truth."""

import shutil
import subprocess
from functools import partial

import numpy as np

from benchmarks.harness import alone, peak_megabytes, report, seconds
from core.instrument.analysis import analyse, check, warm
from core.instrument.covariates import groupings
from core.instrument.repeats import Rows
from core.instrument.request import CheckRequest
from core.tables.interpret import load
from core.tables.responses import Responses
from tests.check_studies import STUDIES, Study
from tests.folders import PUBLIC

REPLICATIONS = 30
_LAVAAN = """
suppressMessages(library(lavaan))
answers <- read.csv(commandArgs(TRUE))
reversed <- c("A1", "C4", "C5", "E1", "E2", "O2", "O5")
answers[reversed] <- 7 - answers[reversed]
traits <- c("A", "C", "E", "N", "O")
model <- paste(traits, "=~", sapply(traits, paste0, 1:5, collapse = " + "))
cat(system.time(
  cfa(model, answers, ordered = TRUE, missing = "pairwise", estimator = "WLSMV")
)[["elapsed"]])
"""


def _table(persons: int, items: int, traits: int, likert: bool) -> Responses:
    rng = np.random.default_rng(0)
    responses, _ = Study([[0.65] * (items // traits)] * traits, persons).draw(persons, likert, rng)
    return responses.replace(covariates={"group": rng.choice(["a", "b"], persons).tolist()})


def _large(persons: int, items: int, traits: int, likert: bool) -> tuple[float, float]:
    warm()
    responses = _table(persons, items, traits, likert)
    with peak_megabytes() as peak:
        return seconds(partial(analyse, responses, CheckRequest())), peak()


def times() -> None:
    warm()
    if (path := PUBLIC / "likert/psych_bfi.csv").exists():
        ours, note = seconds(partial(analyse, load(path), CheckRequest()), 5), "no Rscript found"
        if rscript := shutil.which("Rscript"):
            theirs = float(subprocess.check_output([rscript, "-e", _LAVAAN, path]).split()[-1])
            note = f"lavaan's one CFA, {theirs:.3g} s: {theirs / ours:.0f}× (at least 2×)"
        report("The whole check of psych_bfi", ours, "s", note)
    for kind, likert in (("five points", True), ("sliders", False)):
        responses = _table(500, 25, 5, likert)
        first = analyse(responses, CheckRequest())
        # What a change computes on the server, which keeps the structure and the choice of model.
        request = CheckRequest(drop=("q1",))
        change = Rows.of(responses, request), first.structure, request, first.sliders or ""
        taken = seconds(partial(check, responses, *change, groupings(responses, None)), 5)
        whole = seconds(partial(analyse, responses, CheckRequest()))
        report(f"A change to 500 × 25, {kind}", taken, "s", f"the first check {whole:.2g} s")
        taken, peak = alone(_large, 100_000, 50, 5, likert)
        report(f"100,000 × 50, {kind}", taken, "s", f"{peak:.0f} MB (at most 60 s and 1,500 MB)")
    taken, peak = alone(_large, 2000, 300, 10, True)
    report("2,000 × 300, five points", taken, "s", f"{peak:.0f} MB")


def reliabilities(replications: int = REPLICATIONS) -> None:
    """The reported reliability less the r² that the fitted scoring reaches on new persons."""
    for name, study in STUDIES.items():
        for kind, likert in (("five points", True), ("sliders", False)):
            found = [own for seed in range(replications) if (own := study.run(likert, seed))]
            gaps = np.array([reported.value - truth for reported, truth in found])
            covered = np.mean([reported.low <= truth <= reported.high for reported, truth in found])
            note = (
                f"r² {np.mean([truth for _, truth in found]):.2f}, SD {gaps.std():.3f}, "
                f"{np.mean(np.abs(gaps) < 0.05):.0%} within 0.05, {covered:.0%} in the interval"
            )
            report(f"{name}, {study.persons} persons, {kind}", gaps.mean(), "too high", note)


def main() -> None:
    times()
    reliabilities()
