"""What the answers and labels decide, beyond the files that showed each fault."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.decoys import FAULTS, outcomes
from tests.seeds import seeded
from tests.tables import AGREEMENT, assert_holds, bounds, findings, ratings, read, refusal, worded

LIKERT = ratings(300, 6)
TOPICS = ["calm", "happy", "tense", "tired", "alert", "proud"]
DUTCH = ["helemaal oneens", "oneens", "neutraal", "eens", "helemaal eens"]


def labelled(codes, words, frame=LIKERT):
    """A Stata file in which the answers have these codes."""
    file, labels = io.BytesIO(), dict(zip(codes, words, strict=True))
    coded = frame.map(lambda answer: codes[answer - 1])
    coded.to_stata(file, write_index=False, value_labels=dict.fromkeys(frame, labels))
    return file.getvalue()


def answered(file, label):
    return read(file, **findings(file).refusal.answers[label])


@pytest.mark.slow
def test_clean_questionnaires_are_read_rightly_and_seldom_asked_about():
    """The rates are 0.2% and 0.6%, so chance alone fails this in about one run of 400."""
    tally = outcomes(range(seeded(), seeded() + 400), None)
    assert tally["wrong"] <= 400 / 100 and tally["asked"] <= 400 / 50


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_faulty_questionnaires_are_read_rightly_or_asked_about(fault):
    assert outcomes(range(seeded(), seeded() + 12), fault)["wrong"] <= 1


@settings(max_examples=15)
@given(st.lists(st.integers(1, 14), min_size=5, max_size=5, unique=True))
def test_known_labels_decide_whatever_their_codes(codes):
    responses = read(labelled(codes, AGREEMENT))
    for item, answers, truth in zip(
        responses.items, responses.answers.T, LIKERT.T.values, strict=True
    ):
        labels = dict(zip(item.categories, item.category_labels, strict=True))
        assert [labels[answer] for answer in answers] == [AGREEMENT[n - 1] for n in truth]
        assert [*filter(None, item.category_labels)] in (AGREEMENT, AGREEMENT[::-1])


@pytest.mark.parametrize("codes", [(1, 2, 5, 3, 4), (1, 2, 3, 4, 8), (1, 2, 3, 14, 15)])
@pytest.mark.parametrize("with_labels", [False, True])
def test_codes_out_of_order_are_asked_about_where_no_label_is_known(codes, with_labels):
    file = labelled(codes, DUTCH) if with_labels else LIKERT.map(lambda answer: codes[answer - 1])
    assert_holds(answered(file, f"The order is {', '.join(map(str, codes))}"), LIKERT)


def test_an_unknown_label_on_a_usual_code_does_not_hide_the_known_ones():
    frame = LIKERT.assign(q1=LIKERT.q1.mask(LIKERT.index < 9, 6))
    file = labelled((1, 2, 4, 3, 8, 9), [*AGREEMENT, "weet niet"], frame)
    assert_holds(read(file), frame.replace(6, np.nan))


def test_ticked_boxes_that_outnumber_the_items_are_not_pooled_with_them():
    ticks = pd.DataFrame(np.random.default_rng(0).choice(["No", "Yes"], (300, 8)))
    assert "several questionnaires" in refusal(LIKERT.join(ticks.add_prefix("used_")))


@pytest.mark.parametrize("shift", [5, 10, 100])
def test_an_item_with_shifted_codes_keeps_them(shift):
    assert bounds(read(LIKERT.assign(q3=LIKERT.q3 + shift))) == {(1, 5), (1 + shift, 5 + shift)}


@pytest.mark.parametrize("name", ["Weight", "Progress", "Religion", "Time pressure", "Total trust"])
def test_a_topic_that_moves_with_the_items_is_one_whatever_its_name(name):
    frame = LIKERT.set_axis([*TOPICS[:5], name], axis=1)
    assert_holds(read(frame), frame)


def test_an_order_of_codes_leaves_other_scales_alone():
    longer = ratings(300, 6, high=7, stem="mood")
    frame = LIKERT.replace({3: 5, 4: 3, 5: 4}).join(longer)
    assert_holds(read(frame, order=[["1", "2", "5", "3", "4"]]), LIKERT.join(longer))


def test_an_order_that_fits_no_column_is_refused():
    assert "No column has the answers" in refusal(worded(LIKERT), order=[["nie", "oft"]])


def test_a_code_that_one_item_alone_offers():
    frame = LIKERT.assign(q3=LIKERT.q3.mask(LIKERT.index < 45, 6))
    assert_holds(answered(frame, "6 is no answer"), frame.replace(6, np.nan))


@pytest.mark.parametrize(
    ("low", "high", "divisor", "ends"), [(120, 680, 100, (1, 7)), (-47, 48, 1, (-50, 50))]
)
def test_slider_ends_that_nobody_reached_are_asked_for(low, high, divisor, ends):
    frame = ratings(low=low, high=high) / divisor
    assert bounds(answered(frame, f"{ends[0]} to {ends[1]}")) == {ends}


@pytest.mark.parametrize("usual", [0, 50, 100])
def test_a_slider_that_nearly_everyone_left_in_one_place_is_an_item(usual):
    frame = ratings(low=0, high=100).assign(q3=[37, *[usual] * 59])
    responses = read(frame)
    assert_holds(responses, frame)
    assert bounds(responses) == {(0, 100)}


def test_a_slider_from_1_to_101():
    assert bounds(read(ratings(low=1, high=101))) == {(1, 101)}


def test_a_column_that_only_its_answers_speak_against_is_asked_about():
    frame = LIKERT.set_axis(TOPICS, axis=1)
    file = frame.assign(leerjaar=np.arange(300) % 5 + 1)
    assert_holds(answered(file, "Leave it out"), frame)
    assert_holds(answered(file, "It is an item"), file)
    assert list(read(frame.assign(leerjaar=np.arange(300) % 3 + 1)).covariates) == ["leerjaar"]


def test_a_numbered_item_that_measures_nothing_stays_for_the_analysis_to_judge():
    frame = LIKERT.assign(q7=np.arange(300) % 5 + 1)
    assert_holds(read(frame), frame)


@pytest.mark.parametrize("name", ["q2r", "R2", "rev_q2", "q2_recoded", "q9"])
def test_a_mirrored_copy_under_any_name(name):
    assert_holds(read(LIKERT.assign(**{name: 6 - LIKERT.q2})), LIKERT)


def test_a_misspelt_stem_keeps_its_dimension():
    names = ["calm_1", "calm_2", "calm_3", "bold_1", "bodl_2", "bold_3"]
    found = [item.dimension for item in read(LIKERT.set_axis(names, axis=1)).items]
    assert found == ["calm"] * 3 + ["bold"] * 3


@pytest.mark.parametrize("join", ["_", "-", ".", ""])
def test_words_joined_in_any_way(join):
    words = [word.lower().replace(" ", join) for word in AGREEMENT]
    assert_holds(read(worded(LIKERT, words)), LIKERT)


@pytest.mark.parametrize("form", ["{1} - {0}", "{1}: {0}", "{1} {0}", "{1}\n{0}", "{0}\n{1}"])
def test_a_number_on_either_side_of_its_label(form):
    ends = {1: form.format(1, "Not at all"), 5: form.format(5, "Fully")}
    assert_holds(read(LIKERT.replace(ends)), LIKERT)


def test_half_steps_with_a_decimal_comma_are_no_ticked_boxes():
    frame = ratings(low=2, high=10) / 2
    text = frame.to_csv(index=False, sep=";", decimal=",", float_format="%g")
    assert_holds(read(text), frame)


@pytest.mark.parametrize("triangle", [False, True])
def test_a_covariance_matrix_without_row_names(triangle):
    matrix = LIKERT.cov().round(3)
    matrix = matrix.where(np.tri(6, dtype=bool)) if triangle else matrix
    assert "matrix of correlations" in refusal(pd.DataFrame(matrix))
