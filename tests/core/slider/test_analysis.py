import re

import numpy as np
import pytest

from components.slider.wording import cautions
from core.errors import CancelledError, InputError
from core.records import fingerprint
from core.slider import assessment
from core.slider.analysis import analyse
from core.slider.families.registry import CORE_MODELS, FAMILIES
from core.slider.fit import FitError
from core.slider.request import SliderRequest
from core.work import Work, listening
from tests.records import round_trip

ALL = SliderRequest(models=list(FAMILIES))
PUBLIC = [
    "lsbq",
    "ai_fear_doctor",
    "beta_simulated",
    "estcrm_epia",
    "anz0001_qol",
    "illusiongame_bpd",
    "trust_climate_scientists",
]
both_protocols = pytest.mark.parametrize(
    "asked", [ALL, SliderRequest(protocol="published")], ids=["standard", "published"]
)


def scores(result):
    return np.array(
        [
            [*(m.value for m in model.log_probability.values()), model.rmse.value]
            for model in result.models
        ]
    )


def said(result):
    return " ".join(
        [*cautions(result), *(text for model in result.models for text in model.warnings)]
    )


@pytest.fixture
def answers(drawn):
    return np.rint(100 * drawn("samejima", persons=150, items=4)[0].x)


@pytest.mark.parametrize("blanked", [0, 0.3])
@pytest.mark.parametrize("name", PUBLIC)
@pytest.mark.slow
def test_every_model_fits_every_public_table(table, name, blanked):
    responses, *_ = table(name)
    blank = np.random.default_rng(0).random(responses.answers.shape) < blanked
    result = analyse(responses.replace(answers=np.where(blank, np.nan, responses.answers)), ALL)
    assert len(result.models) == 10
    assert np.isfinite(scores(result)).all()
    assert "converge" not in said(result)
    assert all(np.isfinite(model.estimates["difficulty"].se).all() for model in result.models)


@pytest.mark.parametrize(("name", "gain"), [("lsbq", 0.5), ("ai_fear_doctor", 0.1)])
@pytest.mark.slow
def test_the_added_models_beat_the_core_ones_at_the_recording_step(table, name, gain):
    responses, hidden, _ = table(name)
    result = analyse(responses, SliderRequest(bins="native", hidden=hidden))
    best_core = next(model for model in result.ranked() if model.model in CORE_MODELS)
    assert best_core.behind["native"].value < -gain


@both_protocols
def test_units_and_column_order_change_no_score(responses_of, answers, asked):
    result = analyse(responses_of(answers), asked)
    assert (scores(analyse(responses_of(answers / 10 - 5, -5, 5), asked)) == scores(result)).all()
    turned = responses_of(answers[:, ::-1], names=["q4", "q3", "q2", "q1"])
    assert scores(analyse(turned, asked)) == pytest.approx(scores(result), abs=1e-5)


def test_a_result_is_reproducible_and_survives_storage(responses_of, answers):
    result = analyse(responses_of(answers), ALL)
    assert fingerprint(round_trip(result)) == fingerprint(result)
    assert fingerprint(analyse(responses_of(answers), ALL, Work(threads=2))) == fingerprint(result)
    assert (scores(analyse(responses_of(answers), ALL.replace(seed=1))) != scores(result)).all()


def test_hidden_answers_do_not_inform_their_own_prediction(responses_of, answers):
    asked = ALL.replace(hidden=[(str(person), "q2") for person in range(1, 25)])
    changed = answers.copy()
    changed[:24, 1] = 50
    before, after = (analyse(responses_of(table), asked) for table in (answers, changed))
    for one, other in zip(before.models, after.models, strict=True):
        assert one.calibration.predicted == pytest.approx(other.calibration.predicted, abs=5e-4)


def test_the_true_model_wins_and_its_twin_ties(responses_of, drawn):
    answers, *_ = drawn("beta_fixed", persons=1500, items=8)
    result = analyse(
        responses_of(answers.x, high=1), SliderRequest(models=CORE_MODELS, bins="native")
    )
    assert {model.model for model in result.ranked()[:2]} == {"beta_item", "beta_fixed"}
    assert "beta_fixed" in [model.model for model in result.tied()]
    assert not result.models[0].behind["native"].could_be_zero
    assert result.ranked()[1].agreement.correlation > 0.999


def test_information_and_histograms_follow_from_the_fit(responses_of, drawn):
    answers, *_ = drawn("samejima", persons=3000, steps=None, sigma_logit=0.6)
    result = analyse(responses_of(answers.x, high=1), SliderRequest(models=["samejima"]))
    model = result.models[0]
    classical = (
        model.estimates["discrimination"].value / model.estimates["residual_sd"].value
    ) ** 2
    assert model.curves.information[24] == pytest.approx(classical, rel=1e-3)
    assert model.curves.histograms.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert model.curves.histograms[0] == pytest.approx(result.items[0].shares, abs=0.015)


@both_protocols
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x[:, :2], "only q1 and q2"),
        (lambda x: x[:, :3], ""),
        (lambda x: np.c_[x[:, :3], 100 - x[:, 3]], "Answers to q4 fall|Reversed.*: q4"),
        (
            lambda x: np.c_[x[:, :3], x[:, 2]],
            "noise of q3 and q4 rests on its floor|q3 and q4 .* count once",
        ),
        (lambda x: np.c_[x[:, :3], np.full(len(x), 7)], "no answers that differ: q4"),
        (lambda x: np.where((x > 30) & (x < 52), 52, x), ""),
        (lambda x: np.where(x < 40, 0, np.where(x > 80, 100, x)), ""),
    ],
    ids=["two", "three", "reversed", "perfect", "constant", "empty bin", "piles"],
)
@pytest.mark.slow
def test_awkward_tables_give_a_result_that_names_the_item(
    responses_of, answers, change, message, asked
):
    result = analyse(responses_of(change(answers)), asked)
    assert not result.failures
    assert np.isfinite(scores(result)).all()
    assert re.search(message, said(result))


def test_items_may_have_different_scales_and_persons_no_answer(responses_of, answers):
    answers[:, 0], answers[0] = np.rint(answers[:, 0] / 10), np.nan
    result = analyse(responses_of(answers, high=[10, 100, 100, 100]), ALL)
    assert [summary.steps for summary in result.items] == [10, 100, 100, 100]
    assert result.persons == 149
    assert all(np.isnan(model.theta).nonzero()[0].tolist() == [0] for model in result.models)


def test_one_failure_leaves_the_other_models(responses_of, answers, monkeypatch):
    fit_model = assessment.fit_model

    def failing(model, answers):
        if model == "mueller":
            raise FitError("It broke.")
        return fit_model(model, answers)

    monkeypatch.setattr(assessment, "fit_model", failing)
    result = analyse(responses_of(answers), SliderRequest(models=CORE_MODELS))
    assert result.failures == {"mueller": "It broke."}
    assert len(result.models) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x[:, :1], "at least 2 items"),
        (lambda x: x[:5], "at least 12 persons"),
        (lambda x: x + 50, "q1 has the answer .* outside its bounds"),
        (lambda x: np.tile(x, 80), "320 items, and the limit is 300"),
        (lambda x: np.where(np.arange(150)[:, None] % 4 == np.arange(4), x, np.nan), "two items"),
    ],
)
def test_tables_that_cannot_be_analysed_are_refused(responses_of, answers, change, message):
    with pytest.raises(InputError, match=message):
        analyse(responses_of(change(answers)), ALL)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"models": ["rasch"]}, "no model rasch"),
        ({"bins": 1}, "from 2 to 100"),
        ({"protocol": "published", "bins": "native"}, "bins only"),
        ({"protocol": "published", "models": ["heaped"]}, "no estimator for heaped"),
    ],
)
def test_bad_requests_are_refused_in_words(fields, message):
    with pytest.raises(InputError, match=message):
        SliderRequest.checked(**fields)


def test_a_fit_can_be_cancelled(responses_of, answers):
    def cancel(fraction):
        raise CancelledError

    with listening(cancel), pytest.raises(CancelledError):
        assessment.fit_model("heaped", assessment.Answers.of(responses_of(answers)))
