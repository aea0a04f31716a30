import re

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from tests.tables import (
    assert_holds,
    bounds,
    findings,
    melted,
    noted,
    ratings,
    read,
    refusal,
    worded,
)

FIRST, SECOND = ratings(low=0, high=100), ratings(low=0, high=100, seed=1)


def twice(column, levels=(1, 2)):
    frames = zip((FIRST, SECOND), levels, strict=True)
    return pd.concat([melted(frame).assign(**{column: level}) for frame, level in frames])


def test_the_warehouse_standard():
    long = melted(FIRST)
    long = long.assign(cov_sex=long.id % 2, itemcov_form="a", rt=np.arange(300) / 7, date=1.7e9)
    found = findings(long)
    assert found.long is not None
    assert_holds(found.responses, FIRST)
    assert found.responses.ids[:2] == ("101", "102")
    assert found.responses.covariates == {"cov_sex": ("1", "0") * 30}


@pytest.mark.parametrize(
    "names",
    [
        ["ID", "ITEM", "RESP"],
        ["participant", "question", "answer"],
        ["Subject ID", "variable", "value"],
        ["who", "adjective", "mark"],
    ],
)
@pytest.mark.parametrize("backwards", [False, True])
def test_other_names_for_the_three_columns(names, backwards):
    long = melted(FIRST).set_axis(names, axis=1)
    assert_holds(read(long[names[::-1]] if backwards else long), FIRST)


def test_text_answers_and_items_named_by_numbers_or_like_blanks():
    frame = ratings().set_axis(["1", "2", "3", "PA", "NA"], axis=1)
    assert_holds(read(melted(worded(frame))), frame)


@pytest.mark.parametrize(("column", "levels"), [("wave", (1, 2)), ("rater", ("mother", "teacher"))])
def test_repeats_call_for_a_choice_and_are_never_averaged(column, levels):
    long = twice(column, levels)
    assert re.search(f"300 repeats.*--where {column}={levels[0]}", refusal(long))
    responses = read(long, where={column: levels[1]})
    assert_holds(responses, SECOND)
    assert noted(responses, "300 rows")
    with pytest.raises(InputError, match="No row has “9”"):
        read(long, where={column: 9})


def test_repeats_that_nothing_tells_apart():
    long = twice("wave").drop(columns="wave")
    assert "--repeats" in refusal(long)
    assert_holds(read(long, repeats="first"), FIRST)
    assert_holds(read(long, repeats="last"), SECOND)


def test_several_rating_columns_call_for_a_choice():
    likert = ratings(low=-3, high=3)
    long = melted(FIRST).rename(columns={"resp": "arousal"}).assign(valence=melted(likert).resp)
    with pytest.raises(InputError, match="arousal and valence"):
        read(long)
    assert_holds(read(long, answer_column="arousal"), FIRST)
    assert_holds(read(long, items=["valence"]), likert)
    assert_holds(read(long, items=["valence", "q[12]"]), likert[["q1", "q2"]])


def test_a_sparse_file_keeps_every_answer_on_one_scale():
    frame = ratings(100, 30, 0, 100).rename(columns=lambda name: f"{name} of a word")
    long = melted(frame).sample(frac=0.1, random_state=0)
    responses = read(long)
    assert bounds(responses) == {(0, 100)}
    for person, item, answer in long.to_numpy():
        assert responses.answers[responses.ids.index(str(person)), responses.names.index(item)] == (
            answer
        )


def test_a_wide_file_with_waves_stays_wide():
    frames = [FIRST.assign(id=range(60), visit=f"T{wave}") for wave in range(4)]
    wide = pd.concat(frames).set_axis([*"abcde", "id", "visit"], axis=1)
    assert read(wide).answers.shape == (240, 5)
    assert read(wide, where={"visit": "T2"}).answers.shape == (60, 5)


def test_rows_without_a_person_are_counted():
    long = melted(FIRST).astype(object)
    long.loc[299, "id"] = None
    assert noted(read(long), "1 row without a person")


def test_a_covariate_may_be_empty_in_some_rows_of_a_person():
    long = melted(FIRST).assign(sex=lambda frame: np.where(frame.id % 2, "m", "f"))
    long.loc[(long.index == 0) | (long.id == 102), "sex"] = None
    assert read(long).covariates["sex"][:4] == ("m", None, "m", "f")


def test_a_glob_keeps_the_rows_of_every_value_that_it_matches():
    frame = FIRST.assign(site=["A1", "A2", "B1"] * 20)
    assert_holds(read(frame, where={"site": "A*"}), FIRST[frame.site != "B1"])
