from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import plotly.graph_objects as go
import pytest

from components.design import conjoint_document, conjoint_form, link_study_document, link_study_form
from components.design.conjoint_figures import interval_figure
from components.document import Plot, tables, unfolded
from core.design.conjoint.example import example_table
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import prepare
from core.design.link_study import analysis as link_study
from core.design.link_study.request import LinkStudyRequest
from core.errors import InputError
from core.runs.requests import Request
from tests.conjoint import result_of, table_of


def fit_document(frame, **fields):
    return conjoint_document.document(result_of(frame, **fields))


def draw_everything(document):
    """Plotly checks every property of a figure that is built as its own class."""
    blocks = [block for section in document.sections for block in unfolded(section)]
    figures = [go.Figure(block.draw()) for block in blocks if isinstance(block, Plot)]
    assert figures and all(figure.data for figure in figures)
    return {table.key: table.frame for table in tables(document, personal=False)}


def test_a_fit_leads_with_its_link_and_the_cost_of_its_labels():
    document = fit_document(example_table())
    assert document.verdict.startswith("“price” matters most")
    assert (
        "Respondents differ" in document.verdict and "cloglog link fits better" in document.verdict
    )
    frames = draw_everything(document)
    assert f"{frames['information']['Share of the optimum'][0]:.1%}" in document.verdict
    assert list(frames["cuts"]["Between"]) == ["1 | 2", "2 | 3", "3 | 4", "4 | 5"]


def test_a_small_study_is_told_that_it_cannot_choose(simulated_data):
    document = fit_document(pd.read_csv(simulated_data / "dual_logit.csv").head(4 * 80))
    assert "Attractiveness varies too little" in document.verdict
    assert "under cloglog" in document.verdict and "under logit" in document.verdict
    draw_everything(document)


def test_names_stay_text_in_plots():
    layout = interval_figure([["<b>$5$</b>"]], {}, "Utility")["layout"]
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


def test_the_proposed_form_asks_what_the_bare_command_does():
    table = table_of(example_table().assign(age=lambda f: f.respondent % 50))
    assert conjoint_form.request_from(table, conjoint_form.restored(table)) == ConjointRequest()


def test_columns_with_other_names_are_asked_for():
    table = table_of(example_table().rename(columns={"task": "Screen", "rating": "Q7"}))
    with pytest.raises(InputError, match="Choose the column for “Task”"):
        conjoint_form.request_from(table, conjoint_form.restored(table))
    values = conjoint_form.restored(table, '{"task": "Screen", "rating": "Q7"}')
    assert len(prepare(table, conjoint_form.request_from(table, values)).terms) == 5


@pytest.mark.parametrize(
    "remembered", ["", "[1]", '{"task": "gone"}', '{"attributes": 3}', '{"price": []}']
)
def test_a_senseless_address_leaves_the_proposal(remembered):
    table = table_of(example_table())
    assert conjoint_form.restored(table, remembered) == conjoint_form.restored(table)


@pytest.mark.parametrize(
    "request_",
    [
        ConjointRequest(
            respondent="",
            attributes=("brand", "price"),
            categorical=("brand",),
            rating_bounds=(1, 7),
            rating_missing=(99, "Unsure"),
            rating_order=("No", "Yes, perhaps", "Yes"),
            direction="rising",
        ),
        ConjointRequest(rating="", price="", pooled=True, rating_missing=("No, never",)),
    ],
)
def test_the_way_back_to_the_conjoint_form_restores_the_request(request_):
    table = table_of(example_table())
    query = dict(parse_qsl(urlsplit(conjoint_form.form_path("key", "Wave 2", request_)).query))
    assert (query["upload"], query["sheet"]) == ("key", "Wave 2")
    values = conjoint_form.restored(table, query["choices"])
    assert conjoint_form.request_from(table, values) == request_


def test_a_study_without_ratings_says_what_it_cannot_give():
    document = fit_document(example_table().drop(columns="rating"))
    assert "shares of choice, but not of purchase" in document.verdict
    frames = draw_everything(document)
    assert "Purchase" not in frames["shares"] and frames["shares"]["Choice"].sum() == pytest.approx(
        1
    )
    assert "cuts" not in frames and "respondents" not in frames and "part-worth-sds" in frames


def test_a_price_fitted_by_levels_has_a_demand_curve_but_no_willingness_to_pay():
    frames = draw_everything(fit_document(example_table(), categorical=("price",), pooled=True))
    assert len(frames["demand"]) == 8 and "willingness-to-pay" not in frames
    assert "demand" not in draw_everything(fit_document(example_table(), price="", pooled=True))


def test_a_price_in_thousands_shows_in_the_table_and_on_the_plot(simulated_data):
    frame = pd.read_csv(simulated_data / "faults/conjoint/price-in-thousands.csv")
    plot, _, table, _ = fit_document(frame).sections[0].blocks()
    assert f"{table.frame['Cloglog SE'].iloc[-1]:.{table.digits}f}" == "0.000014"
    figure = plot.draw()
    assert figure["layout"]["yaxis"]["ticktext"][-1] == "Price: per 10,000"
    assert figure["data"][0]["x"][-1] == pytest.approx(-2.1, abs=0.01)


def test_a_long_attribute_name_leaves_its_levels_in_view():
    labels = [("How long the manufacturer's warranty runs", level) for level in ("1 year", "never")]
    ticks = interval_figure(labels, {}, "Utility")["layout"]["yaxis"]["ticktext"]
    assert [tick.rpartition("<br>")[2] for tick in ticks] == ["1 year", "never"]


def test_link_studies_are_titled_by_their_settings():
    usual = LinkStudyRequest()
    changes = ({}, {"tasks": (500,)}, {"price_spreads": (1,)}, {"scale_use_sd": 1}, {"seed": 2})
    titles = {Request(analysis=usual.replace(**change)).title for change in changes}
    assert len(titles) == len(changes)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("price_spreads", "0,5", (0.5,)),
        ("price_spreads", "0,5; 1,25", (0.5, 1.25)),
        ("price_spreads", "0,0.75,1.5", (0, 0.75, 1.5)),
        ("price_spreads", "0, 1", (0, 1)),
        ("tasks", "1,200", (1200,)),
        ("tasks", "1.200, 12,000", (1200, 12000)),
        ("tasks", "1800,3600", (1800, 3600)),
        ("replications", "1,000", 1000),
    ],
)
def test_a_comma_within_a_number_does_not_split_it(name, typed, value):
    assert getattr(link_study_form.request_from(typed_in({}) | {name: typed}), name) == value
