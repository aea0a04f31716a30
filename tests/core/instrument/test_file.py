import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.instrument.file import InstrumentFile
from core.instrument.fitting import fit
from core.instrument.importing import read_instrument
from core.instrument.keeping import instrument_of
from core.instrument.saved.analysis import tabulate
from core.instrument.saved.request import InstrumentRequest
from core.runs import examples
from tests.folders import ROOT
from tests.instruments import parameters, saved, scored
from tests.questionnaires import EVERY_MODEL, alike, draw, options
from tests.seeds import seeded

STORED = ROOT / "tests/data/instrument-1.json"


def typed(responses):
    frame = pd.DataFrame(responses.answers, columns=responses.names)
    return frame.assign(id=responses.ids)


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_a_saved_instrument_gives_the_scores_of_its_fit(model):
    models = [model, "grm" if "sliders" in options(model) else "samejima"]
    rng = np.random.default_rng(seeded())
    responses = draw(models, alike(2, 0.5), 150, rng, items=3, missing=0.1).responses
    responses = responses.mirrored(["a_2", "b_1"]).replace(items=responses.items)
    fitted = fit(responses.mirrored(["a_2", "b_1"]), **options(*models)).instrument
    again = read_instrument(InstrumentFile.of(fitted).to_json(), "instrument.json")

    result, expected = scored(again, typed(responses)), fitted.scores(responses)
    np.testing.assert_allclose([result.means, result.sds], expected, atol=1e-9)
    # Leaving items out of the instrument is the same as leaving them unanswered.
    kept = ["a_1", "a_3", "b_2"]
    rest = fitted.scores(responses.without({*responses.names} - {*kept}))
    np.testing.assert_allclose(again.instrument().subset(kept).scores(responses), rest, atol=1e-9)
    for table in result.sums:
        assert np.isfinite([table.means, table.sds]).all()


def test_a_slider_result_scores_its_own_table_as_it_did():
    example = examples.EXAMPLES["example-slider"]
    result = examples.finished()[example.id].outcome().result
    scores = instrument_of(result).instrument().scores(example.data())
    np.testing.assert_allclose(scores.means, result.scoring.scores, atol=1e-3)


def test_a_bayesian_result_scores_its_own_table_nearly_as_its_posterior_did():
    example = examples.EXAMPLES["example-likert"]
    result = examples.finished()[example.id].outcome().result
    instrument = instrument_of(result).instrument()
    gaps = instrument.scores(example.data()).means - result.final.persons.dimension_means
    assert np.sqrt(np.nanmean(gaps**2)) < 0.06
    assert {item.name for item in instrument.items if item.reversed} == set(result.taken.flip)


def test_merged_categories_score_alike():
    fields = json.loads(saved(parameters(4, points=3)).to_json())
    for item in fields["items"]:
        merges = [{"codes": [1, 2, 3], "shares": [0.1, 0.2, 0.7]}]
        item |= {"high": 5, "categories": [1, 2, 3, 4, 5], "levels": [2, 4, 5], "merges": merges}
    frame = pd.DataFrame({f"q{k}": [1, 2, 3, 4] for k in range(1, 5)})
    result = scored(InstrumentFile(**fields), frame)
    assert len(set(result.means[:3, 0])) == 1 and result.means[3, 0] > result.means[2, 0]
    assert result.sums[0].sums.tolist() == list(range(4, 21))


def test_version_1_always_opens_and_scores_the_same():
    recorded = pd.read_csv(STORED.with_suffix(".scores.csv"))
    result = scored(read_instrument(STORED.read_bytes(), STORED.name), recorded)
    expected = recorded[[f"{name} score" for name in result.dimensions]]
    np.testing.assert_allclose(result.means, expected, atol=1e-3)


def changed(change):
    fields = json.loads(STORED.read_bytes())
    change(fields)
    return json.dumps(fields).encode()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: STORED.read_bytes()[:900], "damaged"),
        (lambda: b"", "damaged"),
        (lambda: b"[" * 100_000, "damaged"),
        (lambda: b'{"analysis": {"kind": "slider"}}', "not an instrument"),
        (lambda: changed(lambda f: f.update(version=2, more=1)), "newer Scalewright"),
        (lambda: changed(lambda f: f.pop("grid")), "damaged: at “grid”"),
        (lambda: changed(lambda f: f.pop("cuts")), "cuts of"),
        (lambda: changed(lambda f: f["items"][0]["parameters"].pop()), "number of parameters"),
        (lambda: changed(lambda f: f["items"][0].update(model="other")), "unknown model"),
        (lambda: changed(lambda f: f["items"][0].update(name="a_2")), "same name"),
        (lambda: changed(lambda f: f["correlations"][0].reverse()), "correlations"),
    ],
)
def test_a_bad_file_is_refused(content, words):
    with pytest.raises(InputError, match=words):
        read_instrument(content(), "instrument.json")


@given(st.data())
def test_any_one_damaged_value_is_refused_or_harmless(data):
    def damage(fields):
        holder = fields
        while True:
            key = data.draw(
                st.sampled_from([*holder] if isinstance(holder, dict) else range(len(holder)))
            )
            if not (isinstance(holder[key], dict | list) and holder[key]):
                break
            holder = holder[key]
        holder[key] = data.draw(st.sampled_from([None, -1, 0, 1e300, float("nan"), "x", [], [1]]))

    with suppress(InputError):
        opened = read_instrument(changed(damage), "instrument.json")
        assert np.isfinite(
            tabulate(InstrumentRequest(instrument=opened)).precision.reliability
        ).all()


def test_published_parameters_may_differ_in_length_and_be_keyed():
    table = parameters(3, reversed=["no", "yes", ""], dimension=["x", "x", "y"], low=0)
    table.loc[2, ["b3", "b4"]] = np.nan
    items = saved(table.rename(columns=str.upper)).items
    assert [(i.high, i.reversed, i.dimension) for i in items] == [
        (4, False, "x"),
        (4, True, "x"),
        (2, False, "y"),
    ]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"b2": [5, 0, 0]}, "“q1” has thresholds that are out of order"),
        ({"b2": [None, 0, 0]}, "threshold of “q1” is missing"),
        ({"a": [1, -1, 1]}, "slope of “q2”"),
        ({"a": [1, "steep", 1]}, "holds text"),
        ({"c": 0.2}, "guessing"),
        ({"item_model": "NR"}, "not graded"),
        ({"a": None}, "not an instrument"),
    ],
)
def test_bad_parameters_are_refused(columns, words):
    with pytest.raises(InputError, match=words):
        saved(parameters(3, **columns))
