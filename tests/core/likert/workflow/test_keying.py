import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.likert.workflow.keying import advise_flip, advise_moves, check_keying, moved
from core.measurement.finding import find_structure
from core.numerics.correlation import correlations
from core.tables.interpret import load
from tests.likert_runs import instrument, turned


def renamed(responses, names):
    items = [item.replace(name=names.get(item.name, item.name)) for item in responses.items]
    return responses.replace(items=items)


def test_correlations_are_pairwise_pearson():
    answers = instrument().answers.copy()
    answers[np.random.default_rng(0).random(answers.shape) < 0.3] = np.nan
    assert correlations(answers) == pytest.approx(pd.DataFrame(answers).corr().to_numpy())


def test_an_item_that_does_not_vary_correlates_with_nothing():
    responses = instrument()
    answers = responses.answers.copy()
    answers[:, 0] = 2
    keying = check_keying(responses.replace(answers=answers))
    assert keying.agreement[0] == 0 and keying.against == ()


@given(st.sets(st.sampled_from(["a1", "a2", "a3", "b2", "b4", "b7"])))
def test_any_minority_of_turned_items_is_found_and_reversing_cures_it(names):
    responses = turned(instrument(items=7), names)
    keying = check_keying(responses)
    flip = advise_flip(responses, keying).value
    assert set(keying.against) == set(flip) == names
    assert check_keying(responses.mirrored(flip)).against == ()


@pytest.mark.parametrize("names", [("a1", "a2"), ("a3", "a4")])
def test_an_even_split_is_settled_by_the_other_dimensions(names):
    assert check_keying(turned(instrument(correlation=0.6), names)).against == names


def test_an_item_is_not_reversed_twice():
    responses = instrument().mirrored(["a1"])
    advice = advise_flip(responses, check_keying(responses))
    assert advice.value == () and "a1 must have been reversed once already" in advice.reason


def test_a_mark_in_the_name_means_reversed_only_if_other_marked_items_are_in_order():
    responses = renamed(turned(instrument(), ["a1"]), {"a1": "a1_r"})
    assert advise_flip(responses, check_keying(responses)).value == ("a1_r",)
    responses = renamed(responses, {"b1": "b1_r", "b2": "b2_r"})
    assert advise_flip(responses, check_keying(responses)).value == ()


def test_stray_items_are_sent_to_the_dimension_that_they_measure():
    responses = moved(instrument(), {"a4": "alone", "b1": ""})
    assert advise_moves(responses, find_structure(responses)).value == {"a4": "a", "b1": "b"}
    assert advise_moves(instrument(), find_structure(instrument())).value == {}


def test_components_count_the_traits():
    assert [check_keying(instrument(d, persons=400)).components for d in ("a", "abc")] == [1, 3]


def test_the_four_teacher_belief_items_run_against_their_dimension(public_data):
    responses = load(public_data / "likert/teacher_beliefs.csv")
    keying = check_keying(responses)
    assert keying.against == ("Bm_1_r", "Bm_2_r", "Bm_3_r", "Bm_4_r")
    others = responses.answers[:, 4:8].sum(axis=1)
    direct = [pd.Series(responses.answers[:, j]).corr(pd.Series(others)) for j in range(4)]
    assert keying.agreement[:4] == pytest.approx(direct, abs=0.02)


def test_the_published_scoring_key_of_the_big_five_is_recovered(public_data):
    responses = load(public_data / "likert/psych_bfi.csv")
    flip = advise_flip(responses, check_keying(responses)).value
    assert flip == ("A1", "C4", "C5", "E1", "E2", "O2", "O5")
