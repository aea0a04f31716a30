import json

import numpy as np
import plotly.graph_objects as go
import pytest
from plotly.utils import PlotlyJSONEncoder

from components.document import Choice, Controls, Notice, Plot, Table, Text, tables, unfolded
from components.likert.document import document
from components.likert.figures import answers, items
from core.likert.simulation import TrueItem, simulate
from tests.likert_runs import example_responses, example_run, instrument, quick, unconverged

pytestmark = pytest.mark.slow


def blocks(result, key=None, everything=False):
    for section in document(result).sections:
        if key in (None, section.key):
            yield from unfolded(section, everything=everything)


def words(result, key):
    return " ".join(b.text for b in blocks(result, key) if isinstance(b, Text | Notice))


def draw_all(result, everything=False):
    """Every plot as JSON, after building every control too."""
    found = list(blocks(result, everything=everything))
    for block in found:
        if isinstance(block, Controls):
            json.dumps(block.build(), cls=PlotlyJSONEncoder)
    return [json.dumps(block.draw()) for block in found if isinstance(block, Plot)]


@pytest.fixture(autouse=True)
def no_app(monkeypatch):
    monkeypatch.setattr("dash.get_asset_url", lambda path: path)


@pytest.fixture
def result():
    return example_run()[0]


def test_the_verdict_names_the_model_and_the_three_flaws(result):
    verdict = document(result).verdict
    for phrase in ("recommended model is graded", "1+2", "dropping drive_5", "calm_2 shows DIF"):
        assert phrase in verdict
    assert document(result).warnings == []


def test_the_verdict_opens_with_what_is_measured_and_how_reliably(result):
    assert document(result).verdict.startswith("The 12 items measure three traits: calm, drive")
    assert "enough to compare groups" in document(result).verdict
    assert document(example_run()[1][1]).verdict.startswith("Provisional, from a quick fit. The 13")


def test_a_flag_that_barely_excludes_zero_is_called_borderline(result):
    (contrast,) = result.dif.dif
    low = np.where(contrast.shifted, 0.1 * contrast.shifts.sd, contrast.shifts.low)
    barely = contrast.replace(shifts=contrast.shifts.replace(low=low))
    verdict = document(result.replace(dif=result.dif.replace(dif=[barely]))).verdict
    assert "DIF by group is borderline for calm_2" in verdict and "shows DIF" not in verdict


def test_the_methods_name_dimensions_and_models_and_each_reference_is_whole(result):
    own = document(result)
    for phrase in ("calm (calm_1, calm_2", "generalised partial credit", "after Muraki (1990)"):
        assert phrase in own.methods
    (muraki,) = [entry for entry in own.citations if entry.startswith("Muraki, E. (1992)")]
    assert "generalized partial credit model" in muraki and "Measurement, 16" in muraki


def test_every_figure_is_valid_for_plotly(result):
    for figure in dict.fromkeys(draw_all(result, everything=True)):
        go.Figure(json.loads(figure))


def test_every_partial_result_can_be_shown():
    for partial in example_run()[1]:
        assert draw_all(partial)


@pytest.mark.parametrize(
    "key", ["items", "categories", "dimensionality", "discrimination", "link", "final", "dif"]
)
def test_each_step_asks_shows_recommends_and_lets_the_user_decide(result, key):
    own = list(blocks(result, key))
    assert own[0].text.endswith("?") and own[1].lead
    assert {Plot, Table, Controls} <= {type(block) for block in own}
    assert "Recommended: " in words(result, key)


def test_an_unconverged_fit_is_flagged_on_each_of_its_plots_and_tables(result):
    result = result.replace(final=unconverged(result.final), dif=unconverged(result.dif))
    assert len(document(result).warnings) == 2
    for key in ("final", "scores", "dif"):
        own = [b for b in blocks(result, key) if isinstance(b, Plot | Table)]
        assert own and all("unreliable" in block.title for block in own)
        assert all(
            "R-hat is 1.8" in b.frame["Warning"].iloc[0] for b in own if isinstance(b, Table)
        )
    assert "none of its scores is recommended" in words(result, "scores")


def test_scores_keep_the_order_of_the_file_and_are_the_only_personal_table(result):
    everything = {table.key: table for table in tables(document(result), personal=True)}
    assert [key for key, table in everything.items() if table.personal] == ["scores"]
    frame, responses = everything["scores"].frame, example_responses()
    assert tuple(frame["id"]) == responses.ids
    calm = np.nanmean(responses.answers[:, :4], axis=1)
    assert np.corrcoef(frame["calm score"], calm)[0, 1] > 0.9


def test_an_item_against_its_dimension_is_told_under_the_verdict():
    responses = instrument()
    responses = responses.replace(answers=responses.mirrored(["a2"]).answers)
    result = quick(responses, model="rsm", flip=[])
    warning = document(result).warnings[-1]
    assert warning.startswith("a2 runs against the rest of its dimension (r = −0.")
    assert "left as scored" in warning


def test_mixed_scales_an_unused_category_and_markup_in_names():
    shapes = {"<b>$x$</b>": (0,), "2": (-1, 1), "10": (-1, 1), "long " * 40: (-30, -1, 0, 1)}
    true = [
        TrueItem(name=name, thresholds=own, discrimination=2, dimension="<i>")
        for name, own in shapes.items()
    ]
    responses = simulate(true, 80, seed=1)[0]
    result = quick(responses, workflow=True, candidates=["grm"], merge=[{"codes": [4, 5]}])
    figures = "".join(draw_all(result, everything=True))
    assert "<b>$x$" not in figures and "<i>" not in figures and "&lt;b&gt;" in figures
    assert "Nobody chose 1 of the scale 1 to 5" in words(result, "categories")
    thresholds = next(t for t in tables(document(result), personal=False) if t.key == "thresholds")
    assert thresholds.frame["Between"].tolist()[-2:] == ["2 and 3", "3 and 4+5"]


def test_response_bars_span_all_answers_and_centre_on_the_middle_category(result):
    bars = answers.response_bars(result.scales[0])["data"]
    assert np.sum([bar["x"] for bar in bars], axis=0) == pytest.approx(1)
    assert np.add(bars[2]["base"], np.divide(bars[2]["x"], 2)) == pytest.approx(0)


def test_the_wright_map_has_every_person_and_item_in_its_own_panel(result):
    fit, figure = result.final, items.wright_map(result.final)
    axis = figure["layout"]["yaxis"]
    names = dict(zip(axis["tickvals"], axis["ticktext"], strict=True))
    locations = dict(
        zip((i.name for i in fit.items), fit.item_parameters.location.median, strict=True)
    )
    for position, name in enumerate(fit.dimensions):
        persons, _, located = figure["data"][3 * position : 3 * position + 3]
        labels = [names[row] for row in located["y"]]
        assert sum(persons["customdata"]) == pytest.approx(1, abs=1e-3)
        assert sorted(labels) == [item for item in locations if item.startswith(name)]
        assert located["x"] == pytest.approx([locations[label] for label in labels], abs=1e-5)
        assert min(located["error_x"]["array"]) > 0


def test_traces_are_drawn_only_on_request(result):
    (section,) = [own for own in document(result).sections if own.key == "sampling"]
    (choice,) = [block for block in section.blocks() if isinstance(block, Choice)]
    none, first, *_ = choice.options
    assert list(choice.blocks(none)) == [] and isinstance(next(choice.blocks(first)), Plot)
