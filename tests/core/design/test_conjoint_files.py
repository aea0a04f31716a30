"""Studies as people lay them out and word them."""

import numpy as np
import pandas as pd
import pytest

from components.design import conjoint_form
from core.design.conjoint.analysis import analyse
from core.design.conjoint.example import example_table
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import prepare
from core.errors import InputError
from core.tables.read import read_table
from core.tables.reading import Reading
from tests.conjoint import study_of

KEYS, ATTRIBUTES = ["respondent", "task"], ["brand", "roast", "organic", "price"]


@pytest.fixture
def on_the_page(simulated_data):
    """The study of a file as the page's form proposes it, which must be the command's too."""

    def read(name, choices=None, **fields):
        content = (simulated_data / "faults/conjoint" / name).read_bytes()
        table = read_table(content, name, Reading())
        request = conjoint_form.request_from(table, conjoint_form.restored(table, choices))
        assert request == ConjointRequest(**fields)
        return prepare(table, request)

    return read


def cloglog(study):
    return analyse(study, ConjointRequest()).fits["cloglog"]


def test_scale_use_no_longer_passes_for_the_logit_link(on_the_page):
    result = analyse(on_the_page("scale-use-differs.csv"), ConjointRequest())
    assert result.comparison.decided and result.comparison.leader == "cloglog"
    estimates = (*result.best.part_worths, result.best.scale_use)
    for estimate, truth in zip(estimates, (0.8, -0.5, -0.9, 1.5), strict=True):
        assert abs(estimate.value - truth) < 3 * estimate.standard_error


def test_a_mistyped_price_is_named(on_the_page):
    with pytest.raises(InputError, match=r"“8.9o” in attribute “Price”, in row 33"):
        on_the_page("mistyped-price.csv")


def test_prices_with_a_thousands_separator_are_numbers(on_the_page):
    assert set(on_the_page("thousands-separator.csv").attributes[-1]) == {
        998,
        1398,
        1798,
        2198,
        2598,
    }


@pytest.mark.parametrize("named", [None, "6", "Don't know", "6 - Don't know"])
def test_dont_know_is_no_rating(on_the_page, named):
    fields = {"choices": f'{{"missing": "{named}"}}', "rating_missing": (named,)} if named else {}
    study = on_the_page("dont-know-rating.csv", **fields)
    assert study.codes == (1, 2, 3, 4, 5) and (study.ratings < 0).sum() == 22


def test_worded_ratings_are_put_in_order(on_the_page):
    study = on_the_page("text-rating.csv")
    assert np.bincount(study.ratings).tolist() == [7, 33, 47, 52, 71]
    assert study.labels[5] == "Definitely would buy"


def test_facts_about_respondents_get_no_part_worths(on_the_page):
    roles = {"task": "CBC_Screen", "chosen": "Was picked", "rating": "Q12_Buy"}
    study = on_the_page("own-column-names.csv", str(roles).replace("'", '"'), **roles)
    assert {term.column for term in study.terms} == {"Brand", "Warranty", "Price"}


def test_a_row_number_is_no_respondent(on_the_page):
    study = on_the_page("row-number-called-id.csv")
    assert len(study.respondent_ids) == 40 and len(cloglog(study).part_worths) == 5


def test_a_profile_number_gets_no_part_worth(on_the_page):
    *others, price = cloglog(on_the_page("profile-id.csv")).part_worths
    assert (len(others), round(price.value, 3), round(price.standard_error, 3)) == (
        4,
        -0.119,
        0.011,
    )


@pytest.fixture(scope="module")
def frame():
    return example_table().head(900)


def essence(study):
    arrays = (study.attributes, study.sizes, study.chosen, study.ratings)
    return study.terms, [array.tolist() for array in arrays]


def concept(frame):
    return (
        (frame.alternative * frame.chosen).groupby([frame.respondent, frame.task]).transform("max")
    )


def side_by_side(frame, name, columns=ATTRIBUTES):
    wide = frame.pivot(index=[*KEYS, "rating"], columns="alternative", values=columns)
    wide.columns = [name.format(stem, number, "_ABC"[number]) for stem, number in wide.columns]
    return wide.reset_index()


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f.assign(chosen=concept(f)),
        lambda f: f.assign(chosen=concept(f)).drop(columns="alternative"),
        lambda f: f.assign(chosen=concept(f).where(f.alternative == 1)),
        lambda f: f.assign(chosen=concept(f) - 1, alternative=f.alternative - 1),
        lambda f: f.assign(chosen=concept(f), alternative=f.index),
        lambda f: f.assign(chosen="Concept " + concept(f).astype(str)),
        lambda f: f.assign(price="$" + f.price.astype(str)),
        lambda f: f.assign(brand_id=f.index // 3),
        lambda f: f.assign(
            rating=f.rating.map(
                dict(
                    enumerate(["Very unlikely", "Unlikely", "Neutral", "Likely", "Very likely"], 1)
                )
            )
        ),
    ],
)
def test_other_ways_of_writing_a_study_give_the_same(frame, change):
    assert essence(study_of(change(frame))) == essence(study_of(frame))


@pytest.mark.parametrize("name", ["{0}_{1}", "{0}{1}", "{0}.{2}", "alt{1}_{0}", "Concept {2}: {0}"])
def test_a_row_per_task_gives_the_same(frame, name):
    wide = side_by_side(frame, name).assign(choice=concept(frame)[::3].to_numpy())
    wide = wide.assign(Q1=wide.respondent % 2, Q2=wide.respondent % 3)
    expected = essence(study_of(frame))
    assert essence(study_of(wide)) == essence(study_of(wide.drop(columns="task"))) == expected
    assert essence(study_of(side_by_side(frame, name, [*ATTRIBUTES, "chosen"]))) == expected


def test_a_row_per_task_may_leave_an_alternative_empty(frame):
    fewer = frame[(frame.chosen == 1) | (frame.alternative < 3) | (frame.task > 4)]
    wide = side_by_side(fewer, "{0}_{1}").assign(choice=concept(frame)[::3].to_numpy())
    assert essence(study_of(wide)) == essence(study_of(fewer))


@pytest.mark.parametrize(
    ("number", "message"),
    [
        (4, "^Task 2 of respondent 1 has no chosen"),
        (pd.Series([1, 2] * 450), "more than one choice"),
    ],
)
def test_a_concept_that_was_not_shown_is_refused(frame, number, message):
    with pytest.raises(InputError, match=message):
        study_of(frame.assign(chosen=concept(frame).mask(frame.index // 3 == 1, number)))


def test_yes_and_no_and_words_in_a_given_order_are_ratings(frame):
    expected = essence(study_of(frame.assign(rating=(frame.rating > 3) * 1)))
    assert (
        essence(study_of(frame.assign(rating=np.where(frame.rating > 3, "Yes", "No")))) == expected
    )
    own = frame.assign(rating=np.where(frame.rating > 3, "Deal", "Pass"))
    assert essence(study_of(own, rating_order=("Pass", "Deal"))) == expected
    with pytest.raises(InputError, match="has no known place on the scale"):
        study_of(own)


def test_a_study_needs_no_rating(frame):
    unrated = frame.drop(columns="rating").assign(age=frame.respondent % 7, screen=frame.task)
    assert essence(study_of(unrated)) == essence(study_of(frame, rating=""))
    assert study_of(unrated).codes == ()
