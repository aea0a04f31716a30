"""Other people's files, against the readings that their documentation gives."""

import numpy as np
import pytest

from core.errors import InputError
from core.tables.interpret import load
from tests.tables import bounds, noted

LONG = "exports/semicolon_decimalcomma_long.csv"
SPSS = "exports/spss_interoception.sav"
QUALTRICS = "exports/qualtrics_numeric_course_eval.csv"


@pytest.mark.parametrize(
    ("name", "items", "rows", "persons", "count", "scales"),
    [
        ("slider/lsbq.csv", [], 308, 308, 3, {(0, 10)}),
        ("slider/ai_fear_doctor.csv", [], 2000, 2000, 8, {(0, 100)}),
        ("slider/beta_simulated.csv", [], 300, 300, 10, {(0, 1)}),
        ("slider/estcrm_epia.csv", [], 1033, 1033, 5, {(0, 112)}),
        ("slider/anz0001_qol.csv", [], 292, 292, 6, {(0, 100)}),
        ("slider/illusiongame_bpd.csv", [], 453, 453, 10, {(0, 1)}),
        ("slider/trust_climate_scientists.csv", [], 452, 452, 12, {(0, 100)}),
        ("likert/teacher_beliefs.csv", [], 155, 152, 24, {(1, 5)}),
        ("likert/psych_bfi.csv", [], 2800, 2800, 25, {(1, 6)}),
        ("likert/hsq_openpsychometrics.csv", [], 1071, 1070, 32, {(1, 5)}),
        ("likert/youth_gratitude.csv", [], 1405, 1405, 25, {(1, 9), (1, 7), (1, 5)}),
        (QUALTRICS, ["cEval_*"], 26, 26, 20, {(1, 5)}),
        ("exports/googleforms_social_media.csv", [], 481, 481, 12, {(1, 5)}),
        # Five of the 834 who answered this question were unfamiliar with every character.
        ("exports/surveymonkey_starwars.csv", [], 1186, 829, 14, {(1, 5)}),
        (SPSS, ["IAS_*"], 619, 619, 21, {(1, 5)}),
        (LONG, ["valence"], 52, 52, 181, {(-3, 3)}),
        (LONG, ["arousal"], 52, 52, 181, {(1, 5)}),
        # Everyone gave 20 of the word pairs the same disgust, and 18 the same fear.
        (LONG, ["disgust"], 52, 52, 161, {(1, 7)}),
        (LONG, ["fear"], 52, 52, 163, {(1, 7)}),
        (LONG, ["impact"], 52, 52, 181, {(1, 9)}),
    ],
)
def test_the_right_reading(public_data, name, items, rows, persons, count, scales):
    responses = load(public_data / name, items=items)
    assert responses.kind == ("slider" if name.startswith("slider") else "likert")
    assert responses.answers.shape == (rows, count)
    assert (~np.isnan(responses.answers)).any(axis=1).sum() == persons
    assert bounds(responses) == scales


@pytest.mark.parametrize(
    ("name", "choices"),
    [(QUALTRICS, "cEval"), (SPSS, "IAS"), (LONG, "impact, disgust, fear, valence and arousal")],
)
def test_an_open_choice_is_named(public_data, name, choices):
    with pytest.raises(InputError, match=choices):
        load(public_data / name)


def test_what_is_noted(public_data):
    assert noted(load(public_data / "likert/hsq_openpsychometrics.csv"), "162 cells", "-1")
    assert noted(load(public_data / "likert/youth_gratitude.csv"), "175 cells")


def test_teacher_beliefs(public_data):
    responses = load(public_data / "likert/teacher_beliefs.csv")
    assert [(responses.answers == code).sum() for code in range(1, 6)] == [141, 913, 714, 1412, 419]
    assert {item.dimension for item in responses.items} == {"Bm", "Bl", "Bp"}
    assert set(responses.covariates["gender"]) == {"1", "2", None}


@pytest.mark.parametrize(
    ("name", "choices", "bounds"),
    [
        ("teacher_beliefs", {"exclude": ["Bm_?_r"]}, (1, 5)),
        ("youth_gratitude", {"items": ["gq6_[2-6]"]}, (1, 7)),
    ],
)
def test_a_real_end_that_is_blurred_raises_no_question(public_data, name, choices, bounds):
    item = load(public_data / f"likert/{name}.csv", **choices).items[0]
    assert (item.low, item.high) == bounds
