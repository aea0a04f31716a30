import numpy as np
import pytest

from core.errors import InputError
from core.tables.wording import is_no_answer, known_order
from tests.tables import AGREEMENT, assert_holds, bounds, noted, ratings, read, refusal, worded

SCALES = [
    "Strongly disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Strongly agree",
    "Strongly Disagree|Disagree|Somewhat Disagree|Undecided|Somewhat Agree|Agree|Strongly Agree",
    "Disagree strongly|Disagree a little|Neutral; no opinion|Agree a little|Agree strongly",
    "Strongly disagree|Moderately disagree|Slightly disagree|Slightly agree|Moderately agree"
    "|Strongly agree",
    "Very inaccurate|Moderately inaccurate|Neither|Moderately accurate|Very accurate",
    "Extremely unlikely|Somewhat unlikely|Neutral|Somewhat likely|Extremely likely",
    "Not at all important|Slightly important|Moderately important|Very important"
    "|Extremely important",
    "Not important|Slightly important|Moderately important|Important|Very important",
    "Unimportant|Of little importance|Moderately important|Important|Very important",
    "Not important at all|Not very important|Somewhat important|Very important",
    "Not at all|A little bit|Moderately|Quite a bit|Extremely",
    "Not at all true|Hardly true|Moderately true|Completely true",
    "Never|Seldom|Sometimes|Frequently|Always",
    "Never|Sometimes|About half the time|Most of the time|Always",
    "Not at all|Several days|More than half the days|Nearly every day",
    "Very poor|Poor|Average|Good|Very good",
    "Very difficult|Difficult|Neutral|Easy|Very easy",
    "Not difficult at all|Somewhat difficult|Very difficult|Extremely difficult",
    "None|A little|Some|A lot",
    "Never|A little|A lot",
    "Very little|Little|Somewhat|Much|Very much",
    "Not at all|Slightly|Moderately|Considerably|Extremely",
    "Not at all useful|Not very useful|Neutral|Somewhat useful|Very useful",
    "Nie|Selten|Manchmal|Oft|Immer",
]


@pytest.mark.parametrize("scale", SCALES)
def test_usual_wordings_get_their_order(scale):
    words = scale.split("|")
    frame = ratings(high=len(words))
    responses = read(worded(frame, words))
    assert_holds(responses, frame)
    assert responses.items[0].category_labels == tuple(words)


def test_a_wording_that_nobody_chose_keeps_its_code():
    frame = ratings(low=2)
    responses = read(worded(frame))
    assert_holds(responses, frame)
    assert responses.items[0].category_labels == tuple(AGREEMENT)


@pytest.mark.parametrize(
    "words", [["red", "green", "blue"], ["Very likely", "Very good"], ["Male", "Female"]]
)
def test_other_words_get_no_order(words):
    assert known_order(words) is None


@pytest.mark.parametrize(
    "scale",
    [
        "ei koskaan|joskus|usein|aina",
        "Zero|A little|A lot",
        "None|Very low|Low",
        "Slightly difficult|Moderately difficult|Very difficult",
        "Not at all satisfied|Slightly satisfied|Neutral|Very satisfied|Extremely satisfied",
        "1 week|2 weeks|1 month|3 months|1 year",
        "Never|2 times a month|1 time a week|3 times a week",
    ],
)
def test_an_uncertain_order_is_asked_for_and_never_guessed(scale):
    words = scale.split("|")
    frame = ratings(high=len(words))
    assert "--order" in refusal(worded(frame, words))
    assert_holds(read(worded(frame, words), order=[words]), frame)


def test_a_proposed_order_can_be_changed():
    frame = ratings()
    assert_holds(read(worded(frame), order=[AGREEMENT[::-1]]), 6 - frame)


@pytest.mark.parametrize("form", ["{} - {}", "{} = {}", "{}. {}", "({}) {}", "{1} ({0})", "{} {}"])
def test_numbers_with_labels_keep_their_numbers(form):
    frame = ratings(low=0, high=6)
    ends = {0: form.format(0, "Not at all"), 6: form.format(6, "Fully")}
    responses = read(frame.replace(ends))
    assert_holds(responses, frame)
    assert responses.items[0].category_labels[-1] == "Fully"


def test_a_given_order_overrules_the_numbers_in_the_wordings():
    words = ["0 times", "1 time", "2 or 3 times", "4 or more times"]
    frame = ratings(high=4)
    assert_holds(read(worded(frame, words), order=[words]), frame)


def test_words_at_the_ends_and_numbers_between():
    frame = ratings(high=7)
    assert_holds(read(frame.replace({1: AGREEMENT[0], 4: "Neutral", 7: AGREEMENT[-1]})), frame)


@pytest.mark.parametrize(
    "word", ["Don’t know", "N/A", "Prefer not to say", "Not applicable", "6 - Don't know"]
)
def test_no_answer_is_missing(word):
    frame = ratings()
    text = worded(frame)
    text.loc[:2, "q1"] = word
    responses = read(text)
    assert_holds(responses, frame.assign(q1=frame.q1.mask(frame.index < 3)))
    assert bounds(responses) == {(1, 5)}
    assert noted(responses, "Missing: 3 cells")


@pytest.mark.parametrize("word", ["None", "Never", "No", "Neutral", "Not at all"])
def test_low_answers_are_not_missing(word):
    assert not is_no_answer(word)


def test_case_and_spacing_do_not_matter():
    frame = ratings()
    text = worded(frame)
    assert_holds(read(text.assign(q1=text.q1.str.upper(), q2=text.q2 + " ")), frame)


def test_a_slip_of_the_hand_is_named():
    text = worded(ratings())
    text.loc[4, "q3"] = "Agre"
    with pytest.raises(InputError, match=r"q3.*Agre.*row 6"):
        read(text)
    assert np.isnan(read(text, missing=["Agre"]).answers[4, 2])
