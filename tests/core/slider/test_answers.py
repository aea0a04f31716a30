from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.slider.answers import FINEST, Answers, count_steps
from core.slider.heaping import measure_crowding


def on_grid(steps, size=2000):
    return np.rint(np.random.default_rng(0).beta(2, 2, size) * steps) / steps


@given(steps=st.integers(2, FINEST), low=st.floats(-50, 50), span=st.floats(0.01, 1000))
def test_the_step_is_found_in_any_units(responses_of, steps, low, span):
    answers = low + span * on_grid(steps).reshape(-1, 2)
    assert Answers.of(responses_of(answers, low, low + span)).steps.tolist() == [steps, steps]


@pytest.mark.parametrize(("steps", "decimals"), [(3, 2), (6, 2), (112, 3), (255, 4)])
def test_a_grid_survives_being_stored_with_few_decimals(steps, decimals):
    assert count_steps(on_grid(steps).round(decimals)) == steps


def test_strays_and_imputed_means_do_not_change_the_step():
    x = on_grid(100)
    x[:3], x[3:100] = 0.375, 0.512345
    assert count_steps(x) == 100


def test_heaps_do_not_hide_a_finer_step():
    rng = np.random.default_rng(1)
    assert count_steps(np.r_[on_grid(4, 900), on_grid(100, 100)]) == 100
    assert count_steps(np.r_[on_grid(4, 600), rng.random(400)]) == FINEST


def test_items_may_differ_in_bounds_and_in_step(responses_of):
    answers = np.c_[10 * on_grid(10), 100 * on_grid(100), 100 * on_grid(20)]
    assert Answers.of(responses_of(answers, high=[10, 100, 100])).steps.tolist() == [10, 100, 20]


@pytest.mark.parametrize("steps", [6, 10, 20, 100, None])
@pytest.mark.parametrize("persons", [100, 20_000])
@pytest.mark.parametrize("model", ["samejima", "beta_item", "linear"])
def test_smooth_answers_show_no_heaps(drawn, model, persons, steps):
    assert "heaps" not in measure_crowding(drawn(model, persons, steps=steps)[0]).features


def test_heaps_and_piles_are_measured_and_choose_the_models(drawn):
    smooth, *_ = drawn("samejima", persons=2000, sigma_logit=0.5)
    assert len(measure_crowding(smooth).models) == 5
    x, chance = smooth.x.copy(), np.random.default_rng(0).random(smooth.x.shape)
    x[chance < 0.15], x[chance < 0.05] = 0.5, 0.7
    heaped = measure_crowding(replace(smooth, x=x))
    assert heaped.heaps[:2] == (0.5, 0.7)
    assert heaped.heaped == pytest.approx(0.15, abs=0.015)
    assert "heaped" in heaped.models and "inflated_beta" not in heaped.models
    x[chance > 0.9] = 1
    assert len(measure_crowding(replace(smooth, x=x)).models) == 10
