import io
import subprocess
import sys

import numpy as np
import pytest
import xarray

from components.likert.document import document
from core.errors import InputError
from core.likert import example
from core.likert.analysis import analyse
from core.likert.models import Targets
from core.likert.request import LikertRequest
from core.likert.workflow.keying import moved
from core.records import fingerprint
from core.tables.interpret import load
from tests.likert_runs import KeepingWork, example_responses, example_run, instrument, quick
from tests.records import round_trip
from tests.seeds import seeded

pytestmark = pytest.mark.slow


def refitted(**changes):
    """The result of changing the example's request, and the models that had to be fitted anew."""
    work = KeepingWork()
    work.kept = dict(example_run()[2].kept)
    request = example_run()[0].request.replace(**changes)
    return analyse(example_responses(), request, work), work.computed


def test_the_workflow_finds_the_three_flaws_of_the_example():
    result = example_run()[0]
    assert [merge.codes for merge in result.taken.merge] == [(1, 2)]
    assert result.taken.drop == (example.WEAK_ITEM,)
    (contrast,) = result.dif.dif
    shifted = [i.name for i, flag in zip(result.dif.items, contrast.flagged, strict=True) if flag]
    assert shifted == [example.DIF_ITEM]
    assert not contrast.borderline.any()
    assert (result.taken.model, result.taken.structure) == ("grm-shared", "correlated")
    assert result.taken == result.recommended and result.taken.flip == ()


def test_the_result_is_small_and_survives_storing():
    result, _, work = example_run()
    assert fingerprint(round_trip(result)) == fingerprint(result)
    assert result.final.draws is None and result.dif.draws is None
    assert sum(map(len, work.attachments.values())) < 5e6
    draws = xarray.open_datatree(io.BytesIO(work.attachments["draws.nc"]), engine="h5netcdf")
    stored = draws["persons"]["score"].mean(["chain", "draw"]).to_numpy().T
    # Their SD is under 1, and there are at least 200 nearly independent draws.
    assert np.abs(stored - result.final.persons.scores.mean).mean() < 200**-0.5


def test_fits_appear_as_they_finish_and_none_is_computed_twice():
    result, published, work = example_run()
    assert published[0].keying and not published[0].dimensionality.fits
    assert not published[1].dimensionality.fits and result.provisional is None
    first, last = ([own.reliability for own in one.traits] for one in (published[1], result))
    assert first == pytest.approx(last, abs=0.05)
    assert {len(partial.link.fits) for partial in published} == set(range(result.link.planned + 1))
    assert not any(partial.complete for partial in published) and result.complete
    stages = (result.dimensionality, result.discrimination, result.link)
    repeated = len(result.taken.structures)
    assert len(work.computed) == sum(stage.planned for stage in stages) - repeated + 2


def test_another_final_model_refits_only_the_dif_model():
    result, computed = refitted(model="grsm")
    assert [(own.model, own.dif) for own in computed] == [("grsm", ("group",))]
    assert (result.taken.model, result.recommended.model) == ("grsm", "grm-shared")


def test_keeping_the_weak_item_leaves_the_first_three_steps_alone():
    result, computed = refitted(drop=(), candidates=("grsm",), dif=())
    assert computed == [] and len(result.final.items) == 13 and result.dif is None


def test_moving_an_item_keeps_the_unidimensional_fits():
    only = {"structures": ["unidimensional"], "candidates": ["rsm"], "drop": [], "dif": []}
    _, computed = refitted(moves={"calm_1": "drive"}, **only)
    fitted = {(own.model, own.structure) for own in computed}
    assert fitted == {("rsm", "correlated"), ("rsm", "bifactor"), ("grsm", "unidimensional")}


def test_a_single_fit_keys_the_items_and_only_recommends_the_rest():
    responses = example_responses()
    responses = responses.replace(answers=responses.mirrored(["calm_1"]).answers)
    result = quick(responses)
    assert (result.recommended.flip, result.taken.flip) == (("calm_1",), ("calm_1",))
    assert result.recommended.merge and result.taken.merge == ()
    assert (
        result.final.specification.label == "Graded response, item thresholds · correlated traits"
    )
    assert result.still_against == () and not result.final.dif
    assert "calm_1" not in result.recommended.drop and result.taken.drop == ()
    assert min(trait.reliability for trait in result.traits) > 0.65


def test_twenty_persons_with_one_dimension_and_no_covariates():
    responses = instrument("a", persons=20).replace(covariates={})
    result = quick(responses, workflow=True, candidates=["rsm"])
    assert result.taken.structures == ("unidimensional",)
    assert "at least two dimensions" in result.dimensionality.note
    assert (result.taken.merge, result.taken.drop, result.taken.dif) == ((), (), ())


def test_with_no_converged_fit_nothing_is_recommended():
    beyond_reach = Targets(ess=10_000, max_draws=50)
    result = quick(instrument("a"), workflow=True, candidates=["rsm"], dif=[], targets=beyond_reach)
    recommended = result.recommended
    assert (recommended.structures, recommended.drop, recommended.model) == (None, None, None)
    assert result.final.warnings


def test_models_are_compared_on_the_sample_and_everybody_is_scored():
    responses = instrument("a", persons=90)
    answers = responses.answers.copy()
    answers[7] = np.nan
    fields = {"workflow": True, "sample": 40, "candidates": ["rsm"], "dif": []}
    result = quick(responses.replace(answers=answers), **fields)
    assert result.link.fits[0].answered.persons == 40
    assert np.flatnonzero(np.isnan(result.final.persons.scores.mean[:, 0])).tolist() == [7]


@pytest.mark.parametrize("workflow", [False, True])
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"dif": ["age"]}, "no covariate age"),
        ({"references": {"grup": "A"}}, "no covariate grup"),
        ({"drop": ["c*"]}, "No item matches"),
        ({"merge": [{"codes": [7, 8]}]}, "cannot be merged"),
        ({"structure": "bifactor", "drop": ["a[123]"]}, "only one item"),
        ({"dif": ["group"], "references": {"group": "C"}}, "cannot be the reference"),
    ],
)
def test_a_decision_that_cannot_be_met_is_refused_before_any_fit(workflow, fields, message):
    work = KeepingWork()
    with pytest.raises(InputError, match=message):
        quick(instrument(), work, workflow=workflow, **fields)
    assert work.computed == []


def test_a_lone_item_joins_its_dimension_unless_the_user_keeps_it_apart():
    responses = moved(instrument(), {"a4": "alone"})
    result = quick(responses, model="rsm")
    assert (result.taken.structure, result.taken.moves) == ("correlated", {"a4": "a"})
    kept = quick(responses, model="rsm", moves={})
    assert "Only one trait could be fitted. Dimension alone has" in document(kept).verdict


def test_the_fits_of_a_finished_result_serve_a_changed_request():
    work, before = KeepingWork(), round_trip(example_run()[0])
    work.result_before = before
    result = analyse(example_responses(), before.request.replace(dif=()), work)
    assert work.computed == [before.final.specification]
    assert fingerprint(result.link) == fingerprint(before.link)


@pytest.mark.parametrize(
    "fields",
    [
        {"structures": []},
        {"workflow": True, "sample": 3},
        {"candidates": ["grm"]},
        {"dif": ["a", "b"], "dif_form": "locations"},
        {"seed": -1},
    ],
)
def test_senseless_requests_are_refused(fields):
    with pytest.raises(InputError):
        LikertRequest.checked(**fields)


def test_the_teacher_beliefs_lead_to_the_published_decisions(public_data):
    responses = load(public_data / "likert/teacher_beliefs.csv")
    request = LikertRequest(workflow=True, candidates=["grm-shared"], dif=[], structure="bifactor")
    result = analyse(responses, request.replace(seed=seeded()))
    assert [merge.codes for merge in result.taken.merge] == [(1, 2)]
    assert result.taken.flip == ()
    assert result.taken.structures == ("correlated", "bifactor")
    assert result.taken.drop == ("Bm_1_r", "Bm_2_r", "Bm_3_r", "Bm_4_r")
    assert result.final.answered.answers == 2993


def test_requests_and_pages_load_no_slow_library():
    code = (
        "import sys, core.likert.analysis, components.likert.document, components.likert.form\n"
        "print([m for m in ('numba', 'nutpie', 'xarray', 'scipy.optimize') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
