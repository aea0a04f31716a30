"""What must hold for every registered widget, through the routes that the browser uses."""

import base64
import io
import re

import flask
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.widgets.controls import Slider
from components.widgets.equation import mathml
from components.widgets.registry import widgets
from components.widgets.routes import routes

every_widget = pytest.mark.parametrize("widget", widgets().values(), ids=widgets())


@pytest.fixture(scope="module")
def client():
    server = flask.Flask(__name__)
    server.testing = True
    server.register_blueprint(routes)
    return server.test_client()


@every_widget
def test_the_default_view_is_whole(widget, client):
    view = widget.view(widget.defaults)
    assert len(view.figures) == len(widget.plots)
    for figure in view.figures:
        go.Figure(figure)  # Refuses what Plotly does not know.
    assert np.isfinite(list(view.numbers.values())).all()
    assert client.get(f"/widgets/{widget.key}/view").json["words"]["sentence"] == view.sentence
    table = pd.read_csv(io.BytesIO(client.get(f"/widgets/{widget.key}/table.csv").data))
    assert list(table)[: len(view.table)] == list(view.table)
    assert len(table) > 1


@every_widget
def test_each_slider_can_go_to_its_limits(widget, client):
    for slider in (control for control in widget.controls if isinstance(control, Slider)):
        for value in (slider.low, slider.high, *(slider.limits or ())):
            query = {slider.name: value}
            reply = client.get(f"/widgets/{widget.key}/view", query_string=query).json
            assert not re.search(r"\b(nan|inf)\b", reply["words"]["sentence"]), query


@every_widget
def test_presets_give_values_that_survive_the_address(widget, client):
    for position, preset in enumerate(widget.presets):
        values = {**widget.defaults, **preset.apply(widget.defaults)}
        again = widget.read(widget.query(values, widget.prefix), widget.prefix)
        assert widget.query(again) == widget.query(values)
        reply = client.get(f"/widgets/{widget.key}/presets/{position}").json
        assert reply["values"].keys() == preset.apply(widget.defaults).keys()


@every_widget
@pytest.mark.parametrize(
    "nonsense", ["nan", "-inf", "1e999", "<b>x</b>", "1,2,x", ["1", "2"], None]
)
def test_nonsense_in_an_address_gives_the_defaults(widget, nonsense):
    values = widget.read(dict.fromkeys(widget.defaults, nonsense))
    # Where options follow another control, only the view can tell nonsense, and it corrects it.
    kept = {name for name, value in values.items() if value != widget.defaults[name]}
    assert not kept or kept <= widget.view(values).corrected.keys()


@given(st.dictionaries(st.sampled_from(list(widgets()["densities"].defaults)), st.text()))
def test_any_address_gives_a_view(query):
    widget = widgets()["densities"]
    assert widget.view(widget.read(query)).sentence


def test_arrays_arrive_exactly(client):
    widget = widgets()["samejima"]
    sent = client.get("/widgets/samejima/view?b=0.7").json["figures"][0]["data"][2]["y"]
    expected = widget.view({**widget.defaults, "b": 0.7}).table["mean"]
    np.testing.assert_array_equal(np.frombuffer(base64.b64decode(sent["bdata"])), expected)


def test_downloads_say_where_the_controls_stood(client):
    table = pd.read_csv(io.BytesIO(client.get("/widgets/samejima/table.csv?b=-0.7").data))
    assert table[["set_b", "set_a"]].drop_duplicates().to_numpy().tolist() == [[-0.7, 1]]
    title, settings = client.get("/widgets/samejima/caption?b=-0.7").json["lines"][:2]
    assert title == "Samejima CRM"
    assert "Difficulty: −0.7; Discrimination: 1;" in settings


def test_the_table_holds_pinned_curves_with_their_own_settings(client):
    query = {"models": "linear", "a": 0.3, "b": 1, "pinned": "percentile=50&models=beta_item&b=-1"}
    reply = client.get("/widgets/densities/table.csv", query_string=query)
    means = pd.read_csv(io.BytesIO(reply.data)).set_index("what").loc[["mean", "pinned_mean"]]
    assert means["model"].tolist() == ["linear", "beta_item"]
    assert means["answer"].tolist() == pytest.approx([0.2, 1 / (1 + np.exp(-1))])
    assert means["set_b"].tolist() == [1, -1]
    assert means["set_tau"].isna().tolist() == [True, False]


def test_a_mistyped_value_is_refused_in_words(client):
    refusal = client.get("/widgets/densities/view?percentile=100").json["refusal"]
    assert refusal == "Person’s percentile cannot be “100”: it must be between 1 and 99."


def test_what_does_not_exist_is_not_found(client):
    assert client.get("/widgets/none/view").status_code == 404
    assert client.get("/widgets/densities/presets/99").status_code == 404


@every_widget
def test_equations_are_wholly_typeset(widget):
    if widget.equation:
        assert not re.search(r"\\|linebreak|0007E", mathml(widget.equation))
