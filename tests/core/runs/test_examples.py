"""The finished examples are what the present code gives, or their kind's revision has risen."""

import numpy as np
import pytest

from core.likert.result import LikertResult, Stage
from core.runs.build_examples import is_stale
from core.runs.differences import differences
from core.runs.examples import EXAMPLES, finished
from core.runs.kinds import KINDS
from core.runs.outcome import run
from tests.likert_runs import example_run

REVISE = "raise the kind's revision in core/runs/kinds.py, and run `make examples`"


def of_kinds(*kinds):
    return pytest.mark.parametrize("key", [e.id for e in EXAMPLES.values() if e.kind in kinds])


def stored(key):
    return finished()[key].outcome().result


def again(key, **changes):
    example = EXAMPLES[key]
    request = example.request.replace(analysis=example.request.analysis.replace(**changes))
    return run(request, example.data()).result


def assert_same(stored, fresh):
    assert list(differences(stored, fresh, added=False)) == [], REVISE


@pytest.mark.parametrize("key", EXAMPLES)
def test_none_is_stale(key):
    assert not is_stale(EXAMPLES[key]), "run `make examples`"


@of_kinds(*KINDS.keys() - {"simulation", "link_study", "likert"})
@pytest.mark.slow
def test_a_fit_gives_the_same_again(key):
    assert_same(stored(key), again(key))


@of_kinds("simulation")
@pytest.mark.slow
def test_the_first_conditions_of_a_simulation_give_the_same_again(key):
    whole = stored(key)
    first = {name: dict(whole.request)[name][:1] for name in ("generators", "persons", "items")}
    part = again(key, **first, models=whole.request.fitted_models)
    kept = [one for one in whole.findings if one.condition in part.request.conditions]
    assert_same(tuple(kept), part.findings)


@of_kinds("link_study")
@pytest.mark.slow
def test_the_smallest_cells_of_a_link_study_give_the_same_again(key):
    whole = stored(key)
    tasks = min(whole.request.tasks)
    kept = [cell for cell in whole.cells if cell.tasks == tasks]
    assert_same(tuple(kept), again(key, tasks=(tasks,)).cells)


def likert_fits(result):
    stages = [value for _, value in result if isinstance(value, Stage)]
    fits = [result.unmerged, *(fit for stage in stages for fit in stage.fits), result.dif]
    return {(fit.specification.label, fit.answered.fingerprint): fit for fit in fits}


@pytest.mark.slow
def test_the_likert_workflow_gives_the_same_within_monte_carlo_error():
    before, now = stored("example-likert"), example_run()[0]
    from_draws = {"reasons", "unmerged", "strength", "final", "dif", "request"}
    for name in before.model_fields_set - from_draws:
        if LikertResult.model_fields[name].annotation is not Stage:
            assert_same({name: getattr(before, name)}, {name: getattr(now, name)})
    before, now = likert_fits(before), likert_fits(now)
    assert before.keys() == now.keys(), REVISE
    for key, fit in before.items():
        # Some 600 means are compared: five standard errors raise a false alarm once in 3,000 runs.
        for one, other in zip(fit.parameters, now[key].parameters, strict=True):
            error = np.hypot(*(own.sd / own.ess_bulk**0.5 for own in (one, other)))
            assert abs(one.mean - other.mean) < 5 * error, f"{key}, {one.name}: {REVISE}"
        assert fit.loo.elpd == pytest.approx(now[key].loo.elpd, abs=2), f"{key}: {REVISE}"
