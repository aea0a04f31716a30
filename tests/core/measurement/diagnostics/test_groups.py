import numpy as np
import pytest

from core.measurement.arranging import arranged
from core.measurement.diagnostics.groups import dif
from core.measurement.diagnostics.invariance import Invariance
from core.measurement.finding import find_structure
from core.tables.interpret import load
from tests.folders import ROOT
from tests.seeds import seeded
from tests.studies import BOTH, answered, evidence_of, studies, traits_of, true_model, two_groups


def of_file(path, covariate):
    responses = load(path)
    responses = arranged(responses, find_structure(responses)).responses
    found = dif(evidence_of(responses, "grm"), responses.covariates[covariate])
    return found, np.array(responses.names)[found.flagged].tolist()


def test_groups_that_differ_on_one_trait_show_no_dif():
    found, flagged = of_file(ROOT / "tests/data/faults/fits/groups-differ-by-trait.csv", "group")
    assert flagged == []
    assert found.means.value[1, 0] == pytest.approx(0.7, abs=0.15)


def test_an_item_that_measures_nothing_in_one_group_is_found():
    found, flagged = of_file(ROOT / "tests/data/faults/fits/slope-differs-by-group.csv", "group")
    assert flagged == ["q1"]
    assert found.slope_p[0] < 0.001 < found.location_p[0]
    assert np.ptp(found.curves[1, 0]) < np.ptp(found.curves[0, 0]) / 3
    assert abs(found.signed_essd[1, 0]) < found.essd[1, 0] / 3


def test_the_anxiety_bank_agrees_with_ordinal_regression(public_data):
    """The three strongest items of tests/data/dif_reference.R. Pure anchors raise ΔR² a little."""
    found, flagged = of_file(public_data / "instrument/promis_anxiety_groups.csv", "age")
    assert flagged == ["R9", "R11", "R24"]
    assert found.delta_r2[found.flagged] == pytest.approx([0.00668, 0.00657, 0.00851], abs=0.003)


@pytest.mark.parametrize("model", BOTH)
@pytest.mark.parametrize("items", [6, 14])
@pytest.mark.slow
def test_groups_that_only_stand_apart_are_seldom_flagged(model, items):
    found = [two_groups(model, rng, gaps=(0.8, 0), items=items) for rng in studies(12)]
    assert sum(own.flagged.any() for own in found) <= 3
    means = np.array([(own.means.value[1] - [0.8, 0]) / own.means.se[1] for own in found])
    sds = np.array([(own.sds.value[1] - 1) / own.sds.se[1] for own in found])
    assert 0.6 < np.sqrt(np.mean(np.square([means, sds]))) < 1.45


@pytest.mark.parametrize("model", BOTH)
@pytest.mark.parametrize("flaw", [{"shift": 0.5}, {"tilt": 0.25}], ids=str)
@pytest.mark.slow
def test_a_shift_or_a_flat_slope_is_mostly_found(model, flaw):
    assert sum(two_groups(model, rng, **flaw).flagged[2] for rng in studies(12)) >= 6


@pytest.mark.parametrize("model", BOTH)
def test_the_effects_are_those_planted_and_leave_the_means_alone(model):
    found = two_groups(model, np.random.default_rng(seeded()), 5000, gaps=(0.4, 0), shift=0.6)
    assert np.flatnonzero(found.flagged).tolist() == [2]
    assert not found.anchors[2]
    assert found.signed_essd[1, 2] == pytest.approx(0.6, abs=0.12)
    assert found.total_shift[1] == pytest.approx([0.6 / 6, 0], abs=0.03)
    assert found.means.value[1] == pytest.approx([0.4, 0], abs=0.1)
    assert found.delta_r2[2] > 10 * np.delete(found.delta_r2, 2).max()


def test_a_huge_sample_does_not_flag_a_slight_shift():
    found = two_groups("samejima", np.random.default_rng(seeded()), 10_000, (0,), shift=0.13)
    assert found.p[2] < 0.05
    assert not found.flagged.any()


@pytest.fixture(scope="module")
def evidence():
    return true_model("grm", np.random.default_rng(seeded()), 600)


def test_rare_levels_are_pooled_or_left_out_and_never_named(evidence):
    found = dif(evidence, ["b"] * 200 + ["a"] * 350 + ["Ann"] * 29 + [None] * 21)
    assert (found.levels, found.sizes, found.left_out) == (("a", "b"), (350, 200), 50)
    found = dif(evidence, ["a"] * 560 + ["Ann"] * 29 + ["Bo"] * 11)
    assert (found.levels, found.sizes, found.left_out) == (("a", None), (560, 40), 0)
    assert dif(evidence, [str(row) for row in range(600)]) is None
    assert dif(evidence, [None] * 600) is None


def test_many_levels_keep_the_largest(evidence):
    found = dif(evidence, [f"{row % 12:02}" for row in range(600)])
    assert found.levels == ("00", "01", "02", "03", "04", "05", "06", None)
    assert found.sizes[-1] == 250


def test_what_a_group_did_not_answer_is_not_assessed():
    rng = np.random.default_rng(seeded())
    responses = answered("grm", traits_of(600, 3, rng), rng, [5, 4, 2])
    responses.answers[400:, 4:9] = np.nan
    found = dif(evidence_of(responses, "grm"), ["a"] * 400 + ["b"] * 200)
    assert np.flatnonzero(np.isfinite(found.p)).tolist() == [0, 1, 2, 3]
    assert np.isnan(found.means.value[1]).tolist() == [False, True, False]
    assert np.isnan(found.curves[1, 4:9]).all()
    assert not found.flagged[4:].any()


def test_the_gradient_is_that_of_the_likelihood_and_the_step_solves_its_equations(evidence):
    items, groups, rng = evidence.members[0], np.arange(600) // 200, np.random.default_rng(seeded())
    model = Invariance(evidence.curves, items, evidence.nodes, evidence.bins[:, items], groups, 3)
    point = model.start + rng.normal(0, 0.05, model.start.size)
    _, gradient, information = model.evaluate(point)
    nudges = 1e-5 * np.eye(point.size)
    rises = [model.evaluate(point + own)[0] - model.evaluate(point - own)[0] for own in nudges]
    np.testing.assert_allclose(gradient, np.array(rises) / 2e-5, atol=1e-3)

    # An anchor's score test must foresee the step that letting it go gives.
    point = np.where(np.arange(point.size) < len(information.shared), point, 0)
    held, freed = (
        model.step(point, *model.evaluate(point)[1:], np.arange(6) > last) for last in (0, 1)
    )
    np.testing.assert_allclose(held.own[1], freed.own[1], atol=1e-8)
    np.testing.assert_allclose(held.precisions[1], freed.precisions[1], atol=1e-6)
