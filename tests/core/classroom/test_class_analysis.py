"""The fit of a class against simulated truth. `benchmarks/class_verdicts.py` has the rates."""

import numpy as np
import pytest
from scipy.stats import norm, pearsonr

from core.classroom.activity import ready, typed
from core.classroom.evidence import ROUND_BY_CHANCE, item_rests, rounding
from core.classroom.rehearsal import SPREAD
from core.classroom.sheet import Sheet
from core.errors import InputError
from tests.classes import fitted, simulated

PILES, HALVES, BAD_ITEM = (ready()[key] for key in ("piles", "halves", "bad-item"))


def bad(scale):
    return [item.question for item in scale.items if item.standing == "bad"]


def test_a_large_class_finds_the_planted_item_and_its_own_reliability():
    trait, sheet = simulated(BAD_ITEM, 500)
    scale = fitted(sheet).scales["likert"]
    assert bad(scale) == [4]
    # The SD of either side is about 0.015.
    assert scale.reliability.value == pytest.approx(pearsonr(trait, scale.scores)[0] ** 2, abs=0.06)
    # Curves and shares are of the statement as it was asked, also where it counts in reverse.
    chore = scale.items[2]
    assert chore.expected[0] > 4 > 2 > chore.expected[-1]
    seen = (sheet.answers[:, :, None] == np.arange(1, 6)).mean(axis=0)
    np.testing.assert_allclose(scale.overlays[0].shares, seen, atol=0.03)


@pytest.mark.parametrize("students", [12, 30])
def test_a_small_class_seldom_blames_a_good_item(students):
    scales = [fitted(simulated(BAD_ITEM, students, seed)[1]).scales["likert"] for seed in range(30)]
    # At a rate of 5%, more than 6 of 30 happens once in 1,700 times.
    assert sum(scale.has_trait and bool({*bad(scale)} - {4}) for scale in scales) <= 6


def test_item_rest_intervals_are_scipys():
    table = simulated(PILES, 30)[1].responses
    expected = pearsonr(table.answers[:, 0], table.answers[:, 1:].sum(axis=1))
    found = item_rests(table)[0]
    ends = (expected.statistic, *expected.confidence_interval())
    assert (found.value, found.low, found.high) == pytest.approx(ends, abs=1e-5)


@pytest.mark.parametrize("form", ["slider", "likert"])
def test_typed_statements_are_keyed_by_the_larger_side(form):
    own = typed("", "a\nb\nc\nd\ne\nf", form)
    first, second, *rest = own.question
    written = [first.replace(rehearsal_loading=0), second.replace(reverse=True), *rest]
    trait, sheet = simulated(own.replace(question=written), 400)
    scale = fitted(Sheet(own, sheet.answers)).scales[form]
    assert [item.turned for item in scale.items[1:]] == [True, False, False, False, False]
    assert bad(scale) == [0]
    assert pearsonr(trait, scale.scores)[0] > 0.8


def test_five_points_keep_what_the_normal_distribution_says():
    result = fitted(simulated(HALVES, 500, habits={1: 1.0})[1])
    theta = np.linspace(-3, 3, 61)

    def information(cuts, mean):
        z = (np.r_[-np.inf, cuts, np.inf] - 50 - SPREAD * (mean + 0.7 * theta[:, None])) / (
            SPREAD * np.sqrt(0.51)
        )
        terms = np.diff(norm.pdf(z)) ** 2 / np.maximum(np.diff(norm.cdf(z)), 1e-15)
        return norm.pdf(theta) @ terms.sum(axis=1)

    means = [question.rehearsal_mean for question in HALVES.question]
    kept = [information([20, 40, 60, 80], m) / information(np.arange(100) + 0.5, m) for m in means]
    assert result.kept.value == pytest.approx(np.median(kept), abs=0.025)
    assert result.kept.low < result.kept.value < result.kept.high


def test_heaps_are_found_where_there_are_some():
    sheet = simulated(PILES, 400)[1]
    assert rounding(sheet.answers).share.low > ROUND_BY_CHANCE
    assert fitted(sheet).scales["slider"].tied["native"] == ("Heaped",)
    smooth = rounding(simulated(PILES, 400, habits={1: 1.0})[1].answers).share
    assert smooth.value == pytest.approx(19 / 99, abs=0.035)


def test_those_who_answered_little_get_no_score_and_move_nobody():
    sheet = simulated(PILES, 40)[1]
    late = np.r_[[[100, 0, np.nan, np.nan, np.nan, np.nan]], sheet.answers]
    scores = fitted(Sheet(PILES, late)).scales["slider"].scores
    assert np.isnan(scores[0])
    np.testing.assert_allclose(scores[1:], fitted(sheet).scales["slider"].scores)


@pytest.mark.parametrize(
    ("lines", "message"),
    [(" \n", "at least one"), ("a\n" * 13, "takes 12"), ("a" * 201, "limit is 200")],
)
def test_typed_statements_have_limits(lines, message):
    with pytest.raises(InputError, match=message):
        typed("", lines, "slider")


def test_a_question_that_few_have_reached_waits_for_more_answers():
    _, sheet = simulated(PILES, 60)
    sheet.answers[3:, 5] = sheet.answers[20:, 4] = np.nan
    assert [item.question for item in fitted(sheet).scales["slider"].items] == [0, 1, 2, 3, 4]
