import json

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.instrument.file import InstrumentFile
from core.instrument.fitting import fit
from tests.instruments import answers, parameters, saved, scored
from tests.questionnaires import draw
from tests.seeds import seeded

TABLE = parameters(8, reversed=[0, 1, 0, 0, 1, 0, 0, 0])
SAVED, ITEMS = saved(TABLE), TABLE["item"].tolist()
WORDS = ["Not at all", "A bit", "Middling", "Lots", "Utterly"]


def new(persons=40, mean=0.0, **changes):
    rng = np.random.default_rng(seeded())
    return answers(TABLE, rng.normal(mean, size=persons), rng, **changes)


def assert_same(result, frame):
    expected = scored(SAVED, frame)
    np.testing.assert_allclose([result.means, result.sds], [expected.means, expected.sds])


def test_scores_agree_with_mirt(simulated_data):
    reference = json.loads((simulated_data / "scores_reference.json").read_text())
    instrument = saved(pd.DataFrame(reference["parameters"]))
    result = scored(instrument, pd.DataFrame(reference["answers"]))
    np.testing.assert_allclose(result.means[:, 0], reference["scores"], atol=1e-3)
    np.testing.assert_allclose(result.sds[:, 0], reference["sds"], atol=1e-3)


def test_one_person_scores_the_same_alone_as_among_a_thousand():
    frame = new(1000)
    frame.loc[1, ITEMS] = 3
    among = scored(SAVED, frame)
    for row in (0, 1):
        alone = scored(SAVED, frame.iloc[[row]])
        assert alone.ids == (f"p{row}",)
        assert (alone.means[0], alone.sds[0]) == (among.means[row], among.sds[row])
        assert alone.person_fit.flagged[0] == among.person_fit.flagged[row]


def test_columns_match_in_any_order_and_case_or_by_hand():
    frame = new()
    other = frame[frame.columns[::-1]].rename(columns=str.upper).rename(columns={"Q3": "third"})
    assert scored(SAVED, other).absent == ("q3",)
    assert_same(scored(SAVED, other.assign(age=30), columns={"q3": "third"}), frame)
    with pytest.raises(InputError, match="chosen for 2 items"):
        scored(SAVED, other, columns={"q3": "Q1"})
    with pytest.raises(InputError, match="No column is named like an item"):
        scored(SAVED, frame.add_prefix("x"))


def test_a_long_file_scores_as_a_wide_one():
    frame = new()
    assert_same(scored(SAVED, frame.melt("id", var_name="item", value_name="resp")), frame)


def test_words_take_the_instruments_codes_however_few_occur():
    frame = new(1)
    worded = frame.replace(dict(enumerate(WORDS, 1)))
    items = [i.replace(category_labels=WORDS[:: -1 if i.reversed else 1]) for i in SAVED.items]
    assert_same(scored(SAVED.replace(items=items), worded), frame)
    assert_same(scored(SAVED, worded, {"order": [WORDS]}), frame)
    with pytest.raises(InputError, match=r"order|lowest"):
        scored(SAVED, worded)


def test_missing_items_widen_the_sd_and_no_answer_gives_no_score():
    frame = new(1).loc[[0, 0, 0]].reset_index(drop=True).assign(id=[*"abc"])
    frame[ITEMS] = frame[ITEMS].astype(float)
    frame.loc[1, ITEMS[:6]], frame.loc[2, ITEMS] = 99, np.nan
    result = scored(SAVED, frame)
    assert result.sds[1] > result.sds[0] and np.isnan(result.means[2]).all()
    assert result.persons == 2 and "Missing: 6 cells with “99”." in result.notes


@pytest.mark.parametrize("value", [6, 44, -12])
def test_an_answer_off_the_scale_is_named(value):
    frame = new().astype({"q4": float})
    frame.loc[2, "q4"] = value
    with pytest.raises(InputError, match=f"“q4” has 1 answer off .* first {value} in row 4"):
        scored(SAVED, frame)


def test_a_file_coded_from_0_is_named_and_its_bounds_mend_it():
    frame = new()
    lowered = frame.assign(**(frame[ITEMS] - 1))
    with pytest.raises(InputError, match="looks coded from 0"):
        scored(SAVED, lowered)
    assert_same(scored(SAVED, lowered, {"bounds": (0, 4)}), frame)


def test_a_file_that_is_reversed_already_is_named():
    frame = new()
    keyed = frame.assign(**(6 - frame[["q2", "q5"]]))
    with pytest.raises(InputError, match="reversed already in q2 and q5"):
        scored(SAVED, keyed)
    assert_same(scored(SAVED, keyed, keyed=True), frame)
    assert scored(SAVED, keyed, as_is=True).persons == 40
    turned = frame.assign(q7=6 - frame["q7"])
    with pytest.raises(InputError, match="q7 look reversed"):
        scored(SAVED, turned)
    assert_same(scored(SAVED, turned, {"reverse": ["q7"]}), frame)


def test_sliders_on_a_shorter_scale_are_named():
    responses = draw("samejima", np.eye(1), 100, np.random.default_rng(seeded())).responses
    fitted = fit(responses).instrument
    frame = pd.DataFrame(responses.answers / 100, columns=responses.names)
    with pytest.raises(InputError, match="shorter scale"):
        scored(InstrumentFile.of(fitted), frame)
    result = scored(InstrumentFile.of(fitted), frame, {"bounds": (0, 1)})
    np.testing.assert_allclose(result.means, fitted.scores(responses).means)


def test_a_high_group_is_no_misfit_but_a_changed_item_is():
    result = scored(SAVED, new(1500, mean=1.5))
    assert result.misfitting == []
    assert abs(result.group[0].value - 1.5) < 4 * result.group[0].se
    assert "q3" in scored(SAVED, new(1500, drift=0.7 * np.eye(8)[2])).misfitting
