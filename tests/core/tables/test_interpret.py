import re

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.tables.reading import Reading
from tests.records import round_trip
from tests.tables import assert_holds, bounds, noted, ratings, read, refusal, with_id

LIKERT = ratings()
SLIDERS = ratings(low=0, high=100)
TOPICS = ["calm", "happy", "tense", "tired", "alert"]


def changed(frame, name, values):
    """The frame with the first cells of one column replaced."""
    return frame.assign(**{name: [*values, *frame[name][len(values) :]]})


@pytest.mark.parametrize("persons", [25, 400])
@pytest.mark.parametrize(("unchosen", "instead"), [(1, 2), (3, 2), (5, 4)])
def test_a_category_that_nobody_chose_stays_in_the_scale(unchosen, instead, persons):
    frame = ratings(persons)
    frame["q2"] = frame.q2.replace(unchosen, instead)
    responses = read(frame)
    assert_holds(responses, frame)
    assert {item.categories for item in responses.items} == {(1, 2, 3, 4, 5)}


@pytest.mark.parametrize("unchosen", [1, 2, 3, 4])
def test_a_category_that_nobody_chose_in_any_item(unchosen):
    frame = LIKERT.replace(unchosen, unchosen + 1)
    assert {item.categories for item in read(frame).items} == {(1, 2, 3, 4, 5)}


@pytest.mark.parametrize("codes", [(0, 1), (1, 2)])
def test_a_binary_item_among_longer_ones(codes):
    frame = LIKERT.assign(q3=np.where(LIKERT.q3 > 3, codes[1], codes[0]))
    responses = read(frame)
    assert_holds(responses, frame)
    assert responses.items[2].categories == codes
    assert bounds(responses.without(["q3"])) == {(1, 5)}


def test_persons_without_answers_keep_their_row():
    frame = LIKERT.astype(float)
    frame.loc[[0, 7]] = np.nan
    for file in (frame, with_id(frame), frame.to_csv(index=False, na_rep="NA")):
        responses = read(file)
        assert_holds(responses, frame)
        assert noted(responses, "Without any answer: 2 persons")
    assert read(with_id(frame)).ids[7] == "108"


@pytest.mark.parametrize("high", [5, 100])
@pytest.mark.parametrize("prepare", [with_id, lambda frame: frame])
def test_each_person_answers_a_tenth_of_the_items(prepare, high):
    frame = ratings(200, 40, high=high)
    frame = frame.where(np.random.default_rng(0).random(frame.shape).argsort(axis=1) < 4)
    responses = read(prepare(frame))
    assert_holds(responses, frame)
    assert len(bounds(responses)) == 1


@pytest.mark.parametrize(("frame", "value"), [(LIKERT, 3), (SLIDERS, 50), (SLIDERS, 0)])
@pytest.mark.parametrize("names", [list(LIKERT), TOPICS])
def test_a_constant_item_is_named_and_set_aside(frame, value, names):
    frame = frame.set_axis(names, axis=1)
    responses = read(frame.assign(**{names[1]: value}))
    assert_holds(responses, frame.drop(columns=names[1]))
    assert noted(responses, "same answer", names[1])


def test_reversal_is_once_and_about_the_declared_bounds():
    responses = read(LIKERT, reverse=["q2", "q[23]"], bounds=(1, 7))
    assert_holds(responses, LIKERT.assign(q2=8 - LIKERT.q2, q3=8 - LIKERT.q3))
    assert [item.reversed for item in responses.items] == [False, True, True, False, False]


def test_an_item_that_runs_the_other_way_is_left_alone():
    frame = LIKERT.assign(q4=6 - LIKERT.q4)
    assert_holds(read(frame), frame)


def test_responses_know_who_set_their_dimensions():
    frame = LIKERT.join(ratings(stem="calm", seed=1))
    readings = [read(frame, dimensions=given) for given in (None, {}, {"a": ["*"]})]
    assert [one.dimensions_given for one in readings] == [False, True, True]
    assert [{item.dimension for item in one.items} for one in readings] == [
        *({"q", "calm"}, {""}, {"a"})
    ]


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_columns_changes_nothing(seed):
    frame = with_id(LIKERT.join(ratings(items=4, high=7, stem="mood_")))
    frame = frame.assign(age=np.arange(60) % 30 + 20, total=LIKERT.sum(axis=1), sex=[1, 2] * 30)
    first, second = read(frame), read(frame.sample(frac=1, axis=1, random_state=seed))
    assert sorted(first.items, key=str) == sorted(second.items, key=str)
    order = [second.names.index(name) for name in first.names]
    np.testing.assert_array_equal(first.answers, second.answers[:, order])
    assert (first.ids, first.covariates) == (second.ids, second.covariates)


@pytest.mark.parametrize(
    ("frame", "codes"),
    [
        (LIKERT, [-99, -1, 9999]),
        (LIKERT, [8, 9, 9]),
        (LIKERT, [-1, -2, -9]),
        (LIKERT - 1, [-1, -1, 99]),
        (LIKERT - 1, [-1, -2, -3]),
        (LIKERT - 3, [-9, -99, 9]),
        (ratings(high=7), [9, 9, -7]),
        (ratings(low=0, high=10), [99, 88, -1]),
        (SLIDERS, [-99, -1, 9999, 999]),
        (SLIDERS / 100, [-1, 9, 99]),
        (SLIDERS - 50, [-99, 99, 999]),
    ],
)
@pytest.mark.parametrize("times", [1, 8])
def test_missing_codes_are_no_answers_and_stretch_no_bounds(frame, codes, times):
    responses = read(changed(frame, "q2", codes * times))
    assert_holds(responses, changed(frame, "q2", [np.nan] * len(codes) * times))
    assert bounds(responses) == {(frame.min().min(), frame.max().max())}
    assert noted(responses, "Missing", str(codes[0]))


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (0, 3),
        (0, 1),
        (-1, 1),
        (-2, 2),
        (-3, 3),
        (-4, 4),
        (-5, 5),
        (1, 9),
        (1, 10),
        (0, 10),
        (0, 20),
        (0, 100),
        (1, 100),
        (-50, 50),
        (-100, 100),
        (-10, 10),
    ],
)
@pytest.mark.parametrize("names", [list(LIKERT), TOPICS])
def test_real_answers_that_look_like_codes_are_kept(low, high, names):
    frame = ratings(200, low=low, high=high).set_axis(names, axis=1)
    responses = read(frame)
    assert_holds(responses, frame)
    assert bounds(responses) == {(low, high)}
    assert responses.kind == ("likert" if high - low <= 10 else "slider")


def test_a_two_sided_scale_without_a_middle():
    frame = ratings(high=6).replace({1: -3, 2: -2, 3: -1, 4: 1, 5: 2, 6: 3})
    assert_holds(read(frame), frame)


def test_codes_can_be_declared_and_taken_back():
    frame = changed(LIKERT, "q1", [0, 9])
    assert np.isnan(read(frame, missing=[0]).answers[:2, 0]).all()
    responses = read(frame, valid=[9])
    assert_holds(responses, frame)


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (ratings(low=12, high=87), (0, 100)),
        (ratings(low=3, high=96) / 100, (0, 1)),
        (ratings(low=1, high=149), (0, 150)),
    ],
)
def test_extremes_that_are_no_bounds_are_not_taken_for_them(frame, expected):
    responses = read(frame)
    assert bounds(responses) == {expected}
    assert noted(responses, "guess")
    assert not noted(read(frame, bounds=expected), "guess")


def test_a_continuous_scale_from_one_to_seven():
    assert bounds(read(ratings(low=10, high=70) / 10)) == {(1, 7)}


@pytest.mark.parametrize(
    ("frame", "value"), [(SLIDERS, 105), (SLIDERS, 550), (SLIDERS, -20), (LIKERT, 55), (LIKERT, 7)]
)
@pytest.mark.parametrize("names", [list(LIKERT), TOPICS])
def test_an_answer_outside_the_bounds_is_refused_with_its_place(frame, value, names):
    frame = frame.set_axis(names, axis=1)
    wrong = changed(frame, names[2], [1, value])
    with pytest.raises(InputError, match=f"{names[2]}.*outside the bounds.* {value} in row 3"):
        read(wrong)
    assert_holds(read(wrong, blank_outside=True), changed(frame, names[2], [1, np.nan]))


def test_given_bounds_are_enforced():
    with pytest.raises(InputError, match="outside the bounds 0 to 10"):
        read(SLIDERS, bounds=(0, 10))
    with pytest.raises(InputError, match="lower bound"):
        read(SLIDERS, bounds=(10, 0))
    responses = read(LIKERT, bounds=(1, 6), item_bounds={"q[12]": (0, 5)})
    assert [(item.low, item.high) for item in responses.items] == [(0, 5)] * 2 + [(1, 6)] * 3


def test_imputed_values_are_no_categories():
    responses = read(changed(LIKERT, "q1", [3.27, 11.5]))
    assert_holds(responses, changed(LIKERT, "q1", [np.nan] * 2))
    assert noted(responses, "2 cells", "imputed")


def test_a_word_among_numbers_is_refused_with_its_place():
    frame = changed(LIKERT, "q2", [1, "about 2"])
    with pytest.raises(InputError, match=r"q2.*about 2.*row 3"):
        read(frame)
    assert np.isnan(read(frame, missing=["About 2"]).answers[1, 1])


def test_ids_that_repeat_are_separate_persons():
    responses = read(LIKERT.assign(id=np.arange(60) // 2))
    assert_holds(responses, LIKERT)
    assert noted(responses, "30 rows", "own person")


def test_rows_that_sum_to_a_constant_are_noted():
    shares = np.random.default_rng(0).multinomial(100, [0.4, 0.3, 0.2, 0.1], 50)
    frame = pd.DataFrame(shares, columns=TOPICS[:4])
    responses = read(frame)
    assert_holds(responses, frame)
    assert noted(responses, "allocations")
    assert not noted(read(SLIDERS), "allocations")


@pytest.mark.parametrize("frame", [LIKERT, SLIDERS])
@pytest.mark.parametrize("names", [list(LIKERT), TOPICS])
@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_ids_timings_ages_and_scores_are_not_items(frame, names, case):
    frame = frame.set_axis(names, axis=1).rename(columns=case)
    random = np.random.default_rng(0)
    others = {
        "number": np.arange(1, 61),
        "age": random.integers(18, 80, 60),
        "gender": random.integers(1, 3, 60),
        "smoker": random.integers(0, 2, 60),
        "education": random.integers(1, 6, 60),
        "duration_sec": random.integers(20, 99, 60),
        "salary": random.integers(20_000, 90_000, 60),
        "wellbeing": frame.mean(axis=1),
        "vigour": frame.iloc[:, :3].sum(axis=1),
    }
    responses = read(pd.DataFrame(others).rename(columns=case).join(frame))
    assert_holds(responses, frame)
    assert list(responses.covariates) == [case(name) for name in ("gender", "smoker", "education")]


def test_a_near_copy_of_an_item_is_still_an_item():
    frame = changed(SLIDERS.assign(q5=SLIDERS.q4), "q5", [40, 50, 60]).set_axis(TOPICS, axis=1)
    assert_holds(read(frame), frame)


def test_topics_that_sound_like_background_are_items_among_their_like():
    frame = LIKERT.set_axis(["health", "income", "friends", "free_time", "home"], axis=1)
    assert_holds(read(frame), frame)


def test_dimensions_come_from_names_or_from_patterns():
    frame = ratings(items=3, stem="calm_").join(ratings(items=3, stem="Bold", seed=1))
    assert [item.dimension for item in read(frame).items] == ["calm"] * 3 + ["Bold"] * 3
    given = read(frame, dimensions={"odd": ["*[13]"], "even": ["*2"]})
    assert [item.dimension for item in given.items] == ["odd", "even", "odd"] * 2
    assert {item.dimension for item in read(LIKERT).items} == {""}
    with pytest.raises(InputError, match="belongs to one"):
        read(frame, dimensions={"a": ["calm*"], "b": ["*1"]})


def test_several_questionnaires_call_for_a_choice():
    sliders = ratings(low=0, high=100, stem="vas_")
    frame = LIKERT.join(sliders).assign(vas_total=sliders.sum(axis=1))
    assert re.search(r"several questionnaires: q \(5 items\) and vas.*--items", refusal(frame))
    assert_holds(read(frame, items=["vas_*"]), sliders)
    assert_holds(read(frame, kind="slider"), sliders)
    assert_holds(read(frame, kind="likert", exclude=["q5"]), LIKERT.drop(columns="q5"))


def test_either_kind_can_be_asked_for():
    assert bounds(read(LIKERT, kind="slider")) == {(1, 5)}
    assert read((LIKERT - 1) * 25, kind="likert").items[0].categories == (0, 25, 50, 75, 100)
    with pytest.raises(InputError, match="as a slider"):
        read(SLIDERS, kind="likert")


@pytest.mark.parametrize("field", ["items", "exclude", "reverse", "covariates"])
def test_a_pattern_that_finds_nothing_is_refused(field):
    with pytest.raises(InputError, match=r"No column matches “z\*”.*q1, q2"):
        read(LIKERT, **{field: ["z*"]})


def test_too_little_to_analyse():
    for file in (LIKERT[:1], LIKERT[["q1"]], LIKERT * 0 + 3):
        with pytest.raises(InputError, match="At least two"):
            read(file)


def test_a_tiny_table():
    frame = pd.DataFrame({"a": [10, 55, 90], "b": [20, 40, 100], "c": [0, 35, 70]})
    assert_holds(read(with_id(frame)), frame)


def test_covariates_lose_their_own_missing_codes():
    frame = LIKERT.assign(gender=[0, 0, *[1, 2] * 29], arm=[0, 1] * 30, site=["NA", "x", "y"] * 20)
    found = read(frame, missing=[0]).covariates
    assert [found[name][:3] for name in ("gender", "arm", "site")] == [
        (None, None, "1"),
        ("0", "1", "0"),
        (None, "x", "y"),
    ]


def test_names_that_look_like_markup_stay_as_they_are():
    frame = LIKERT.set_axis(["<b>x</b>", "=1+1", "[a](b)", "a*", "NA"], axis=1)
    responses = read(frame, reverse=["[a](b)"])
    assert responses.names == tuple(frame)
    assert [item.name for item in responses.items if item.reversed] == ["[a](b)"]


def test_a_saved_reading_gives_the_same_responses():
    reading = Reading.checked(missing=[2.0], reverse=["q1"], item_bounds={"q1": (0, 6)})
    saved = Reading.model_validate_json(reading.model_dump_json())
    first, second = read(LIKERT, **dict(reading)), round_trip(read(LIKERT, **dict(saved)))
    assert first.items == second.items
    np.testing.assert_array_equal(first.answers, second.answers)


def test_one_long_item_does_not_stretch_the_scale_of_its_neighbours():
    responses = read(LIKERT.assign(q6=ratings(low=0, high=10).q1))
    assert [(item.low, item.high) for item in responses.items] == [(1, 5)] * 5 + [(0, 10)]


def test_statements_are_items_whatever_words_they_use():
    names = ["Workload", "The class was fun", "Time was well used", "Total commitment", "Pace"]
    frame = LIKERT.set_axis(names, axis=1)
    assert_holds(read(frame), frame)


def test_several_answers_past_a_usual_bound_do_not_move_it():
    with pytest.raises(InputError, match="3 answers outside the bounds 0 to 100"):
        read(changed(SLIDERS, "q1", [150, 120, 101]))


def test_a_gap_before_the_last_category_is_pointed_out():
    assert noted(read(LIKERT.replace(5, 6)), "Nobody chose 5", "missing")


def test_a_few_slips_do_not_turn_an_item_into_a_covariate():
    frame = ratings()
    frame.loc[:2, "q3"] = [22, 34, 45]
    with pytest.raises(InputError, match=r"q3.*3 answers outside"):
        read(frame)


@pytest.mark.parametrize("high", [4, 6, 10])
def test_two_negative_codes_do_not_make_a_scale_two_sided(high):
    frame = ratings(low=0, high=high)
    frame.loc[:8, ["q1", "q2"]] = [-1, -2]
    responses = read(frame)
    assert bounds(responses) == {(0, high)}
    assert_holds(responses, frame.mask(frame < 0))


def test_the_thin_tail_of_a_two_sided_scale_is_kept():
    frame = ratings(low=0, high=5)
    frame.loc[:6, "q1"] = frame.loc[:6, "q2"] = -1
    frame.loc[:2, "q3"] = -2
    responses = read(frame)
    assert bounds(responses) == {(-5, 5)}
    assert_holds(responses, frame)
