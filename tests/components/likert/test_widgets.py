import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from components.likert.widgets import ORDINAL


def view(**values):
    return ORDINAL.view({**ORDINAL.defaults, **values})


@given(
    link=st.sampled_from(["cumulative", "adjacent"]),
    categories=st.integers(2, 11),
    middle=st.floats(-1, 2.5),
    a=st.floats(0.1, 4),
)
def test_chances_sum_to_one_and_the_mean_rises(**values):
    table = view(**values).table
    chances = [table[f"chance_of_{k + 1}"] for k in range(values["categories"])]
    assert sum(chances) == pytest.approx(1)
    assert (table["mean"][1:] >= table["mean"][:-1] - 1e-12).all()


@pytest.mark.parametrize("link", ["cumulative", "adjacent"])
def test_two_categories_give_the_two_parameter_logistic_model(link):
    numbers = view(link=link, categories=2, a=2, location=0.5, theta=1).numbers
    assert numbers["chance_2"] == pytest.approx(expit(1))
    assert numbers["information"] == pytest.approx(4 * expit(1) * expit(-1))


def test_disordered_thresholds_bury_the_middle_category():
    assert view(link="adjacent").numbers["buried"] == 0
    assert "3 is never" in view(link="adjacent", middle=-0.5).sentence


def test_tied_answers_are_named_together():
    assert "answers are 1 and 5, each with" in view(a=0.5).sentence
    assert "answers are 2 and 4, each with" in view(link="adjacent", middle=-0.5).sentence
