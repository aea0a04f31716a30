import csv
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from components.teaching.links import item_paths
from components.widgets.registry import widgets
from core.slider.families.registry import MUELLER
from tests.browser.accessibility import serious_violations
from tests.browser.navigating import go

DENSITIES = widgets()["densities"]


def opened(page, path):
    page.goto(path)
    expect(page.locator(".widget .trace").first).to_be_attached()
    expect(page.locator(".widget-sentence").last).not_to_be_empty()
    return page


def thumb(scope, name):
    return scope.locator(f"[data-part='{name}']").get_by_role("slider")


def expect_view(scope, widget=DENSITIES, **values):
    sentence = widget.view({**widget.defaults, **values}).sentence
    expect(scope.locator(".widget-sentence")).to_have_text(sentence)


def query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def drawing(page):
    """Every line, fill and marker as it stands on the screen."""
    page.wait_for_function("!document.querySelector('.js-plotly-plot')._transitioning")
    return page.locator(".trace path, .trace text").evaluate_all(
        "all => all.map(e => [e.getAttribute('d'), e.getAttribute('transform'), e.textContent])"
    )


def test_keys_move_a_slider_and_the_link_restores_the_view(visit):
    page = opened(visit(permissions=["clipboard-read", "clipboard-write"]), "/densities")
    page.get_by_text("Inflated Beta", exact=True).first.click()
    page.get_by_role("button", name="Pin these curves").click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    page.get_by_role("button", name="Draw a sample").click()
    for _ in range(3):
        thumb(page, "percentile").press("ArrowRight")
    expect(page.locator(".widget-sentence")).to_contain_text(re.compile("percentile 53.*The dots"))
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()

    other = opened(visit(), page.evaluate("navigator.clipboard.readText()"))
    expect(thumb(other, "percentile")).to_have_attribute("aria-valuenow", "53")
    expect(other.locator(".widget-sentence")).to_have_text(page.inner_text(".widget-sentence"))
    expect(other.locator(".legendtext", has_text="Pinned")).to_be_visible()

    page.get_by_role("button", name="Reset").click()
    expect_view(page)
    expect(thumb(page, "percentile")).to_have_attribute("aria-valuenow", "50")
    expect(page).to_have_url(re.compile(r"/densities$"))


def test_a_drag_redraws_on_the_way_and_ends_on_its_last_value_over_a_slow_link(page):
    opened(page, "/densities?a=0.3&sample=1")
    held = []
    page.route("**/widgets/densities/view*", lambda route: held.append(route))
    box = thumb(page, "percentile").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    for position in (x + 30, x + 60, x + 90):
        before = thumb(page, "percentile").get_attribute("aria-valuenow")
        page.mouse.move(position, y)
        expect(thumb(page, "percentile")).not_to_have_attribute("aria-valuenow", before)
    page.wait_for_timeout(300)
    assert len(held) == 1

    first = int(dict(parse_qsl(urlsplit(held[0].request.url).query))["percentile"])
    with page.expect_request("**/widgets/densities/view*"):
        held.pop().continue_()
    expect_view(page, a=0.3, sample="1", percentile=first)

    page.mouse.move(x + 400, y)
    page.mouse.up()
    held.pop().continue_()
    page.unroute("**/widgets/densities/view*")
    expect_view(page, a=0.3, sample="1", percentile=99)
    expect(page).to_have_url(re.compile("percentile=99"))


@pytest.mark.parametrize(
    ("path", "name", "end"),
    [
        ("/densities?sample=1&b=-0.9&models=samejima,inflated_beta", "b", "-1.25"),
        ("/densities?models=censored_normal&a=0.3&b=-0.15", "b", "-0.5"),
        ("/curves?only=heaped&heaped.b=-0.65", "b", "-1"),
        ("/lessons?lesson=scoring-rule&step=2&shown=1&scoring.piles=12", "piles", "5"),
    ],
)
def test_moved_points_stand_where_a_fresh_page_draws_them(page, path, name, end):
    opened(page, path)
    for _ in range(7):
        before = page.inner_text(".widget-sentence")
        thumb(page, name).press("ArrowLeft")
        expect(page.locator(".widget-sentence")).not_to_have_text(before)
    expect(page).to_have_url(re.compile(rf"{name}={end}(&|$)"))
    moved = drawing(page)
    assert moved == drawing(opened(page, page.url))


def test_nonsense_in_the_address_gives_the_defaults(page):
    nonsense = "percentile=400&b=nan&a=<i>&tau=1&tau=2&models=none&pinned=x&sample=-1&present=x"
    expect_view(opened(page, f"/densities?{nonsense}"))
    opened(page, "/curves?only=none&linear.b=1e99&beta_item.tau=")
    expect_view(page.locator("#widget-linear"), widgets()["linear"])


def test_each_curve_widget_has_its_own_sliders_and_equation(page):
    opened(page, "/curves?mueller.lambda=-1")
    for key in ("linear", "beta_item", "samejima", "mueller"):
        expect(page.locator(f"#widget-{key} math")).to_be_visible()
    beta = page.locator("#widget-beta_item")
    thumb(beta, "tau").press("End")
    expect_view(beta, widgets()["beta_item"], tau=4)
    expect(page).to_have_url(re.compile("beta_item.tau"))
    assert query(page) == {"mueller.lambda": "-1", "beta_item.tau": "4"}

    page.get_by_role("link", name="Beta IRT", exact=True).click()
    expect(page.locator(".widget")).to_have_count(1)
    expect_view(page, widgets()["beta_item"], tau=4)
    assert query(page) == {"only": "beta_item", "mueller.lambda": "-1", "beta_item.tau": "4"}

    page.get_by_role("link", name="Heaped").click()
    expect(page.locator(".widget")).to_have_count(1)
    expect(page.locator(".legendtext", has_text="Point mass")).to_be_visible()


def test_a_link_to_the_open_page_and_back_change_the_view(page):
    opened(page, "/densities")
    thumb(page, "percentile").press("End")
    expect(page).to_have_url(re.compile("percentile=99"))
    go(page, "Learn", "Densities")
    expect_view(page)
    page.go_back()
    expect_view(page, percentile=99)


def test_a_fitted_item_beyond_the_sliders_keeps_its_values(page):
    estimates = {"b": -0.4123, "lambda": 13.37, "trait_sd": 9.2}
    opened(page, item_paths(MUELLER, estimates)["Mean curve"])
    expect(thumb(page, "lambda")).to_have_attribute("aria-valuenow", "13.37")
    thumb(page, "theta").press("Home")
    expect_view(page, widgets()["mueller"], theta=-3, **estimates)


def test_downloads_hold_the_present_view(page):
    opened(page, "/densities?models=linear&a=0.3")
    thumb(page, "b").press("Home")
    expect_view(page, models=("linear",), a=0.3, b=-2)
    with page.expect_download() as table:
        page.get_by_role("button", name="CSV").click()
    rows = csv.DictReader(table.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert [float(row["answer"]) for row in rows if row["what"] == "mean"] == [pytest.approx(1.1)]
    with page.expect_download() as picture:
        page.get_by_role("button", name="Picture").click()
    assert picture.value.suggested_filename == "densities.png"
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("path", "scheme", "width"),
    [
        ("/curves", "light", 390),
        ("/curves", "dark", 1920),
        ("/densities?sample=1&sigma_logit=2", "light", 1366),
        ("/densities?models=heaped", "dark", 390),
        ("/lessons?lesson=scoring-rule&step=2&shown=1", "dark", 1366),
        ("/lessons?lesson=bounds&present=1", "light", 1366),
    ],
)
def test_pages_are_accessible_and_fit_the_screen(visit, path, scheme, width):
    page = opened(visit(color_scheme=scheme, viewport={"width": width, "height": 800}), path)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_plot_follows_the_size_of_the_window(page):
    opened(page, "/densities")
    page.set_viewport_size({"width": 700, "height": 800})
    page.wait_for_function(
        "Math.abs(document.querySelector('.main-svg').clientWidth"
        " - document.querySelector('.graph').clientWidth) <= 1"
    )
