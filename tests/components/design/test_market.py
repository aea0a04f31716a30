import json

import pytest

from components.design import conjoint_document
from components.design.market import simulator
from components.document import at_view, tables
from components.widgets.frame import frame
from core.design.conjoint.example import example_table
from tests.conjoint import result_of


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
    query = {"market.products": "2", "market.B1": "Crest", "market.A4": "nonsense"}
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
