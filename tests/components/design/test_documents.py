from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import plotly.graph_objects as go
import pytest

from components.design import conjoint_document, conjoint_form, link_study_document, link_study_form
from components.design.conjoint_figures import interval_figure
from components.document import Plot, tables, unfolded
from core.design.conjoint import analysis as conjoint
from core.design.conjoint.example import example_table
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import prepare
from core.design.link_study import analysis as link_study
from core.design.link_study.request import LinkStudyRequest
from core.errors import InputError
from core.tables.table import Table


def fit_document(frame):
    request = ConjointRequest()
    return conjoint_document.document(conjoint.analyse(prepare(Table("", frame), request), request))


def draw_everything(document):
    """Plotly checks every property of a figure that is built as its own class."""
    blocks = [block for section in document.sections for block in unfolded(section)]
    figures = [go.Figure(block.draw()) for block in blocks if isinstance(block, Plot)]
    assert figures and all(figure.data for figure in figures)
    return {table.key: table.frame for table in tables(document, personal=False)}


def test_a_fit_leads_with_its_link_and_the_cost_of_its_labels():
    document = fit_document(example_table())
    assert document.verdict.startswith("The cloglog link fits better")
    frames = draw_everything(document)
    assert f"{frames['information']['Share of the optimum'][0]:.1%}" in document.verdict
    assert list(frames["cuts"]["Between"]) == ["1 | 2", "2 | 3", "3 | 4", "4 | 5"]


def test_a_small_study_is_told_that_it_cannot_choose(simulated_data):
    document = fit_document(pd.read_csv(simulated_data / "dual_logit.csv").head(4 * 80))
    assert document.verdict.startswith("Attractiveness varies too little")
    assert "under cloglog" in document.verdict and "under logit" in document.verdict
    draw_everything(document)


def test_names_stay_text_in_plots():
    layout = interval_figure(["<b>$5$</b>"], {}, "Utility")["layout"]
    assert not set("<$") & set(layout["yaxis"]["ticktext"][0])


@pytest.mark.parametrize(("spreads", "equal"), [((0.5,), True), ((), True), ((0, 1), False)])
def test_a_link_study_shows_the_designs_that_it_ran(spreads, equal):
    request = LinkStudyRequest(
        price_spreads=spreads, equal_attractiveness=equal, tasks=(200,), replications=3
    )
    document = link_study_document.document(link_study.analyse(None, request))
    frames = draw_everything(document)
    assert len(frames["chances"]) == 2 * (len(spreads) + equal)
    assert ("equally attractive" in document.verdict) == ("equal-attractiveness" in frames) == equal


def typed_in(query):
    parts = [part for part in link_study_form.form(query)._traverse() if hasattr(part, "id")]
    return {part.id["name"]: getattr(part, part.id["link-study"]) for part in parts}


def test_a_link_study_comes_back_from_its_address():
    assert link_study_form.request_from(typed_in({"tasks": "many"})) == LinkStudyRequest()
    request = LinkStudyRequest(
        price_spreads=(0.3,), equal_attractiveness=False, logit_cuts=(-1, 1), seed=2**32 - 1
    )
    query = dict(parse_qsl(urlsplit(link_study_form.form_path(request)).query))
    assert link_study_form.request_from(typed_in(query)) == request


def test_the_proposed_columns_need_no_more_than_the_categorical_flag():
    frame = example_table().assign(age=lambda f: f.respondent % 50)
    request = conjoint_form.request_from(frame, conjoint_form.proposal(frame))
    assert request == ConjointRequest(categorical=("brand", "roast"))


def test_columns_with_other_names_are_asked_for():
    frame = example_table().rename(columns={"rating": "Q7"})
    values = conjoint_form.proposal(frame)
    with pytest.raises(InputError, match="Choose the column for “Rating”"):
        conjoint_form.request_from(frame, values)
    request = conjoint_form.request_from(
        frame, values | {"rating": "Q7", "respondent": "respondent"}
    )
    assert len(prepare(Table("", frame), request).terms) == 5


@pytest.mark.parametrize("remembered", [None, "", "[1]", '{"task": "gone"}', '{"attributes": 3}'])
def test_a_senseless_address_leaves_the_proposal(remembered):
    frame = example_table()
    assert conjoint_form.restored(frame, remembered) == conjoint_form.proposal(frame)


def test_the_way_back_to_the_conjoint_form_restores_the_request():
    frame = example_table()
    request = ConjointRequest(
        respondent="",
        attributes=("brand", "price"),
        categorical=("brand",),
        rating_bounds=(1, 7),
        rating_missing=(99, "Unsure"),
        direction="rising",
    )
    query = dict(parse_qsl(urlsplit(conjoint_form.form_path("key", "Wave 2", request)).query))
    assert (query["upload"], query["sheet"]) == ("key", "Wave 2")
    values = conjoint_form.restored(frame, query["choices"])
    assert conjoint_form.request_from(frame, values) == request
