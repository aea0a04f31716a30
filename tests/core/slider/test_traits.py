"""What the analysis makes of tables that are not one clean trait."""

import numpy as np
import pytest

from components.slider.wording import cautions, verdict
from core.errors import InputError
from core.slider.analysis import analyse
from core.slider.answers import Answers
from core.slider.request import SliderRequest
from core.tables.interpret import load
from tests.questionnaires import alike, draw
from tests.records import round_trip
from tests.seeds import seeded

QUICK = SliderRequest(models=["samejima", "mueller"], seed=seeded())


@pytest.fixture
def fault(simulated_data):
    def run(name):
        table = load(simulated_data / f"faults/fits/{name}.csv", kind="slider")
        return analyse(table, SliderRequest(seed=seeded()))

    return run


def members(result):
    return {frozenset(item.name for item in trait.items) for trait in result.traits(result.scoring)}


def nameless(responses):
    items = [item.replace(dimension="") for item in responses.items]
    return responses.replace(items=items)


@pytest.mark.parametrize("named", [True, False])
def test_ipip6_gives_six_traits_their_correlations_and_scores(public_data, named):
    responses = load(public_data / "instrument/ipip6_sliders.csv")
    result = analyse(responses if named else nameless(responses), QUICK)
    assert members(result) == {frozenset(responses.names[at : at + 4]) for at in range(0, 24, 4)}
    assert not result.reversed and "measure six traits" in verdict(result)
    order = [result.dimensions.index(result.items[at].item.dimension) for at in range(0, 24, 4)]
    sums = responses.answers.reshape(500, 6, 4).sum(axis=2)
    assert np.diag(np.corrcoef(result.scoring.scores[:, order].T, sums.T), 6).min() > 0.85
    found = result.scoring.fitted.population.correlations.value[np.ix_(order, order)]
    assert found == pytest.approx(np.corrcoef(sums.T), abs=0.2)


def test_opposed_subscales_are_two_traits_and_nothing_is_reversed(fault):
    result = fault("opposed-subscales")
    assert result.dimensions == ("calm", "worry")
    assert result.scoring.fitted.population.correlations.value[0, 1] == pytest.approx(-0.5, abs=0.1)
    assert not result.reversed and not cautions(result)


def test_a_redundant_pair_is_named_and_counts_once(fault):
    result = fault("redundant-pair")
    assert "q1 and q2" in cautions(result)[0] and len(result.items) == 7
    # The sum of all items shares 0.57 of its variance with the true trait.
    assert result.traits(result.scoring)[0].reliability == pytest.approx(0.57, abs=0.07)


def test_noise_has_no_common_trait_and_no_scores(fault):
    result = fault("noise")
    assert verdict(result).startswith("The 10 items have no common trait")
    assert all(np.isnan(model.scores).all() for model in result.models)


def test_unlinked_booklets_are_fitted_apart(fault):
    result = fault("unlinked-booklets")
    assert "three booklets that are not linked" in verdict(result)
    scores = result.scoring.scores
    assert np.isfinite(scores).sum(axis=1).tolist() == [1] * 600
    assert np.nanstd(scores, axis=0).min() > 0.85
    assert np.isnan(result.scoring.fitted.population.correlations.se[0, 1:]).all()


@pytest.mark.parametrize("name", ["one-odd-answer", "sparse-sliders"])
@pytest.mark.slow
def test_no_model_is_best_while_a_better_one_is_not(fault, name):
    result = fault(name)
    for way in result.ways:
        tied, ranked = (
            [model.model for model in own] for own in (result.tied(way), result.ranked(way))
        )
        assert tied == ranked[: len(tied)] and ranked[-1] not in tied


@pytest.fixture(scope="module")
def drawn_traits():
    return draw("samejima", alike(3, 0.4), 500, np.random.default_rng(seeded()), items=5)


def test_a_miskeyed_item_is_reversed_within_its_trait(drawn_traits):
    responses = drawn_traits.responses
    wrong = responses.replace(answers=responses.mirrored(["b_2"]).answers)
    right, mended = analyse(responses, QUICK), analyse(wrong, QUICK)
    assert mended.reversed == ("b_2",) and "b_2" in cautions(mended)[0]
    assert mended.scoring.scores == pytest.approx(right.scoring.scores, abs=1e-4)


def test_a_user_s_own_reversal_stands_and_is_questioned(drawn_traits):
    result = analyse(drawn_traits.responses.mirrored(["b_2"]), QUICK)
    assert not result.reversed and "As you reversed them, b_2" in cautions(result)[0]


def test_turning_a_trait_turns_its_scores_and_correlations_alone(drawn_traits):
    before, after = (
        analyse(drawn_traits.responses, QUICK.replace(turn=turn)) for turn in ([], ["b"])
    )
    assert after.scoring.scores == pytest.approx(before.scoring.scores * [1, -1, 1], abs=2e-3)
    assert after.scoring.fitted.population.correlations.value[0, 1] < -0.2
    with pytest.raises(InputError, match="No dimension matches"):
        analyse(drawn_traits.responses, QUICK.replace(turn=["z"]))


def test_one_trait_remains_a_choice_and_says_what_it_mixes(drawn_traits):
    result = analyse(drawn_traits.responses, QUICK.replace(traits=1))
    assert result.scoring.theta.shape == (500,)
    assert verdict(result).startswith("Taken as one trait")
    assert "measure several traits" in cautions(result)[0]


def test_the_published_protocol_ignores_dimensions(drawn_traits):
    request = SliderRequest(protocol="published", models=["linear"])
    assert analyse(drawn_traits.responses, request).scoring.theta.shape == (500,)
    with pytest.raises(InputError, match="for one trait"):
        request.replace(traits=2)


def test_a_stored_result_scores_answers_as_the_analysis_did(drawn_traits):
    model = round_trip(analyse(drawn_traits.responses, QUICK)).scoring
    again = model.fitted.scores(Answers.of(drawn_traits.responses).codes)
    assert again.means == pytest.approx(model.scores, abs=1e-6)
    truth = np.diag(np.corrcoef(again.means.T, drawn_traits.theta.T), 3) ** 2
    assert 1 - np.mean(again.sds**2, axis=0) == pytest.approx(truth, abs=0.07)
