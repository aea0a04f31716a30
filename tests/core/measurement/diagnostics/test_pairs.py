import numpy as np
import pytest

from core.measurement.diagnostics.pairs import pair_fit
from tests.seeds import seeded
from tests.studies import BOTH, answered, evidence_of, shared_pair, studies, traits_of, true_model


def named(evidence):
    return [(pair.first, pair.second) for pair in pair_fit(evidence).flagged]


@pytest.mark.parametrize("model", BOTH)
def test_a_true_model_seldom_has_a_pair(model):
    assert sum(bool(named(true_model(model, rng, missing=0.2))) for rng in studies(12)) <= 3


@pytest.mark.parametrize("model", BOTH)
def test_the_excess_lacks_the_bias_that_a_short_scale_gives_q3(model):
    found = pair_fit(true_model(model, np.random.default_rng(seeded()), 5000, items=4))
    assert np.nanmean(found.q3[:4, :4]) < -0.1
    assert np.nanmax(np.abs(found.excess)) < 4.5 / np.sqrt(5000)
    np.testing.assert_allclose(found.excess, found.excess.T)


@pytest.mark.parametrize("model", BOTH)
@pytest.mark.parametrize("pair", [(1, 2), (2, 9)], ids=["within a trait", "across traits"])
def test_a_planted_pair_is_the_one_named(model, pair):
    assert named(shared_pair(model, np.random.default_rng(seeded()), 2000, pair=pair)) == [pair]


@pytest.mark.parametrize("items", [4, 5])
def test_a_pair_that_draws_the_trait_is_not_blamed_on_the_others(items):
    evidence = shared_pair("grm", np.random.default_rng(seeded()), 3000, items, spread=1.5)
    assert named(evidence) == [(1, 2)]


def test_the_wrong_slider_model_makes_no_pairs():
    rng = np.random.default_rng(seeded())
    piled = answered("censored_normal", 1.5 * traits_of(2000, 1, rng) + 1, rng, 6)
    assert named(evidence_of(piled, "samejima")) == []
