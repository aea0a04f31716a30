"""Conjoint fits of respondents who differ, beside xlogit's mixed logit (`pip install xlogit`).

For the comparison both fit the same model to the choices alone: eight normal and independent
part-worths. A fit's error is its largest distance, in standard errors, from our fit at 2,048 draws.
xlogit gets the fewest Halton draws, of 25, 50, 100, …, at which it errs no more than we do.
"""

import time
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from benchmarks.harness import peak_megabytes, report, seconds
from core.design.conjoint.analysis import analyse, warm
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import Study
from core.design.links import LINKS, Floats
from core.design.marginal import Integrator
from core.design.panel import panel_of
from core.design.population import Population
from tests.conjoint import simulated_study, study_of

_MORE = (0.3, -0.3, 0.6)
_MOST_HALTON_DRAWS = 1600


def _frame(respondents: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    return simulated_study("cloglog", rng, respondents, 12, 1.0, 0.5, _MORE)


def _both_links(respondents: int, target: int) -> None:
    study = study_of(_frame(respondents))
    with peak_megabytes() as peak:
        start = time.process_time()
        taken = seconds(partial(analyse, study, ConjointRequest()))
    note = f"≤ {target} s; {time.process_time() - start:.1f} s of CPU; {peak():.0f} MB"
    report(f"Both links, {respondents:,} respondents × 12 tasks, 8 part-worths", taken, "s", note)


def _exact(study: Study, population: Population) -> Floats:
    """The means and then the SDs, two Newton steps on from a fit."""
    panel, point = panel_of(study.tasks(), study.respondents), population.parameters
    integrate = Integrator(LINKS["logit"], panel, population.pattern, seed=0)
    for _ in range(2):
        _, gradient, hessian = integrate(point, 2048).expansion
        point = point - np.linalg.solve(hessian, gradient)
    means, spreads = point.reshape(2, -1) / population.scale
    return np.append(means, np.abs(spreads))


def _choices_alone() -> None:
    from xlogit import MixedLogit

    frame = _frame(300).drop(columns="rating")
    frame = pd.get_dummies(frame, columns=["a", "b", "c"], drop_first=True, dtype=int)
    study = study_of(frame)
    names = [term.name for term in study.terms]
    fitted = analyse(study, ConjointRequest()).choices
    ours = seconds(partial(analyse, study, ConjointRequest()), 3)
    estimates, exact = fitted.part_worths + fitted.spreads, _exact(study, fitted.population)

    def error(values: Floats) -> float:
        return float(np.max(np.abs(values - exact) / [e.standard_error for e in estimates]))

    own, draws = error(np.array([estimate.value for estimate in estimates])), 25
    report("Choices alone, 300 respondents × 12 tasks", ours, "s", f"error {own:.2f} SE")
    while draws <= _MOST_HALTON_DRAWS:
        model = MixedLogit()
        fit = partial(
            model.fit,
            *(frame[names], frame.chosen, names, frame.alternative),
            ids=frame.respondent * 100 + frame.task,
            panels=frame.respondent,
            randvars=dict.fromkeys(names, "n"),
            n_draws=draws,
            verbose=0,
        )
        theirs = seconds(fit)
        found = error(np.append(model.coeff_[:8], np.abs(model.coeff_[8:])))
        note = f"error {found:.2f} SE; {theirs / ours:.1f}× our time"
        report(f"xlogit, {draws:,} draws", theirs, "s", note + "; ≥ 2×" * (found <= own))
        draws = 2 * (_MOST_HALTON_DRAWS if found <= own else draws)


def main() -> None:
    warm()
    _both_links(300, 5)
    _both_links(3000, 50)
    if find_spec("xlogit"):
        _choices_alone()


if __name__ == "__main__":
    main()
