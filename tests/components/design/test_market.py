import json

import flask
import pytest

from components.design import conjoint_document
from components.design.market import simulator
from components.document import at_view, tables
from components.web import visitor
from components.widgets.frame import frame
from components.widgets.routes import routes
from core.design.conjoint.example import example_table
from core.design.conjoint.request import ConjointRequest
from core.runs.outcome import run
from core.runs.requests import Request
from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.workspace import Workspace
from tests.conjoint import result_of, study_of


@pytest.fixture(scope="module")
def result():
    table = example_table().head(1800)
    return result_of(table.assign(brand=table.brand.replace("Alder", "<b>$Alder$")))


def shown(result, **values):
    widget = simulator(result).widget
    return widget.view({**widget.defaults, **values})


def test_a_stricter_idea_of_buying_moves_purchases_but_not_choices(result):
    loose, strict = (shown(result, buying=code).table for code in "25")
    assert loose["Choice"][:3] == strict["Choice"][:3]
    assert all(a > b for a, b in zip(loose["Purchase"][:3], strict["Purchase"], strict=False))


def test_a_drag_leaves_the_axes_alone_and_names_stay_text(result):
    before, after = (shown(result, A4=price) for price in (6.0, 9.0))
    assert [one["layout"] for one in before.figures] == [one["layout"] for one in after.figures]
    figures = json.dumps(json.loads(frame(simulator(result).widget, after))["figures"])
    assert "Alder" in figures and "<b>" not in figures and "$" not in figures


def test_a_product_that_was_removed_is_no_longer_set_up(result):
    view = shown(result, products=1, product="C")
    assert view.corrected == {"product": "A"} and view.facts["Would choose A"] == "100.0%"


def test_exports_follow_the_address_and_keep_respondents_private(result):
    query = {"market.products": "2", "market.B1": "3", "market.A4": "nonsense"}
    document = at_view(conjoint_document.document(result), query)
    public = {table.key: table.frame for table in tables(document, personal=False)}
    assert list(public["shares"].Product) == ["A", "B", "Nothing"]
    assert public["shares"].Attributes[1].startswith("brand: Crest") and "respondents" not in public


def test_a_falling_scale_counts_its_low_codes_as_buying():
    table = example_table().head(1800)
    usual, turned = (
        result_of(t, pooled=True) for t in (table, table.assign(rating=6 - table.rating))
    )
    assert "a rating of 2 to 1" in shown(turned).sentence
    assert shown(turned).table["Purchase"] == pytest.approx(shown(usual).table["Purchase"])


def test_only_those_who_may_see_a_result_can_move_its_market(tmp_path):
    server, settings, store = flask.Flask(__name__), Settings(home=tmp_path), Store(tmp_path)
    visitor.install(server, store, settings)
    server.register_blueprint(routes)
    request, study = Request(analysis=ConjointRequest(pooled=True)), study_of(example_table())
    owner = Workspace(store, settings, "owner")
    key = owner.submit(request, study, finished=(run(request, study), {}))

    def moved(analysis):
        return server.test_client().get(f"/widgets/market@{analysis}/view?products=1").json

    assert list(moved(key)) == ["refusal"]
    assert moved(owner.share(key))["words"]["facts"][0] == ["Would choose A", "100.0%"]
