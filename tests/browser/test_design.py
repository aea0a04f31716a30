import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations


def fact(page, label):
    return page.locator(".widget-facts div", has_text=label).locator("dd")


def cuts_of(page):
    return page.locator(".cut-handle").evaluate_all("all => all.map(h => Number(h.ariaValueNow))")


def open_cuts(page, query=""):
    page.goto(f"/scale-design/cuts{query}")
    page.locator(".js-plotly-plot .trace").first.wait_for(state="attached")
    return page.locator(".cut-handle")


def centre(handle):
    handle.scroll_into_view_if_needed()
    box = handle.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_explorers_open_at_their_address(page):
    page.goto("/scale-design?target=95")
    expect(fact(page, "Logit, equal shares")).to_have_text("5 points")
    page.get_by_role("link", name="Respondents").click()
    before = int(fact(page, "Respondents needed").inner_text())
    page.get_by_role("slider", name="Target standard error").press("ArrowLeft")
    expect(page).to_have_url(re.compile("target=0.035"))
    expect(page.locator(".widget-sentence")).to_contain_text("error of 0.035")
    assert int(fact(page, "Respondents needed").inner_text()) > 1.25 * before


def test_a_dragged_cut_redraws_stops_at_its_neighbour_and_survives_a_reload(page):
    handles = open_cuts(page, "?cuts=0,1,2")
    start = fact(page, "Mean ω").inner_text()
    (x, y), tick = centre(handles.first), page.locator(".xtick text", has_text="0").first
    assert x == pytest.approx(centre(tick)[0], abs=2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - (centre(handles.nth(1))[0] - x), y, steps=4)
    expect(fact(page, "Mean ω")).not_to_have_text(start)
    assert cuts_of(page) == pytest.approx([-1, 1, 2], abs=0.02)
    page.mouse.move(x + 500, y, steps=4)
    page.mouse.up()
    expect(page.get_by_role("textbox", name="Cuts")).to_have_value("0.99, 1, 2")
    expect(page).to_have_url(re.compile("cuts=0.99"))
    page.reload()
    expect(handles.first).to_have_attribute("aria-valuenow", "0.99")


def test_a_finger_drags_a_cut_on_a_phone(visit):
    page = visit(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    x, y = centre(open_cuts(page).first)
    device = page.context.new_cdp_session(page)
    for kind, left in (("touchStart", 0), ("touchMove", 20), ("touchMove", 45), ("touchEnd", None)):
        fingers = [] if left is None else [{"x": x - left, "y": y}]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(page).to_have_url(re.compile("cuts=-"))
    expect(fact(page, "Mean ω")).not_to_have_text("0.6367")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_cuts_move_by_keyboard_typing_presets_and_pilot(page):
    handles = open_cuts(page, "?cuts=0,1,2")
    box = page.get_by_role("textbox", name="Cuts")
    handles.nth(1).press("ArrowRight")
    expect(box).to_have_value("0, 1.05, 2")
    handles.nth(1).press("End")
    expect(box).to_have_value("0, 1.99, 2")

    box.fill("3 1 -1 0")
    box.press("Enter")
    expect(box).to_have_value("-1, 0, 1, 3")
    expect(handles.last).to_have_attribute("aria-valuenow", "3")

    page.get_by_role("button", name="Optimal").click()
    expect(fact(page, "Mean ω")).to_have_text("0.8940")
    pilot = page.get_by_role("textbox", name="Shares from your pilot")
    pilot.fill("20 20 20 20 20")
    pilot.press("Enter")
    expect(fact(page, "Mean ω")).to_have_text("0.7774")
    handles.first.press("PageDown")
    expect(pilot).to_have_value("")
    expect(box).to_have_value(re.compile("^-0.45, 0.6916"))


def test_an_upload_is_refused_by_task_and_then_fitted(page, simulated_data, tmp_path):
    good, bad = simulated_data / "dual_logit.csv", tmp_path / "bad.csv"
    frame = pd.read_csv(good)
    frame.assign(chosen=frame.chosen.mask(frame.task == 12, 0)).to_csv(bad, index=False)
    page.goto("/scale-design/fit")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the template").click()
    assert {"respondent", "task", "chosen", "rating"} < set(pd.read_csv(download.value.path()))

    page.locator("input[type=file]").set_input_files(bad)
    expect(page.locator("#conjoint-check")).to_contain_text("Task 12 has no chosen alternative")
    expect(page.locator("#conjoint-fit")).to_be_disabled()
    page.locator("input[type=file]").set_input_files(good)
    expect(page.locator("#conjoint-check")).to_contain_text("1,800 tasks, 5 part-worths")
    page.get_by_label("Lowest code of the scale").fill("1")
    page.get_by_label("Highest code of the scale").fill("6")
    expect(page.locator("#conjoint-check")).to_contain_text("6-point rating")
    page.reload()
    expect(page.locator("#conjoint-check")).to_contain_text("6-point rating")

    page.locator("#conjoint-fit").click()
    expect(page.get_by_text("The logit link fits better than the cloglog")).to_be_visible()
    expect(page.locator("#table-part-worths")).to_contain_text("0.811")
    page.get_by_role("tab", name="Your scale").click()
    page.get_by_role("link", name="Move these cuts in the explorer").click()
    expect(page.locator(".widget-sentence")).to_contain_text("Your pilot's 6 categories")


def test_a_link_study_runs_as_a_job(page):
    page.goto("/scale-design/links?price_spreads=1&replications=4")
    expect(page.get_by_text("The published grid")).to_be_visible()
    tasks, run = page.get_by_label("Numbers of tasks"), page.locator("#link-study-run")
    tasks.fill("5")
    run.click()
    expect(page.locator("#link-study-refusal")).to_contain_text("100")
    tasks.fill("2000")
    run.click()
    expect(page.get_by_text("evidence picks the true link in 100%")).to_be_visible()
    expect(page.locator("#table-chances")).to_contain_text("σ = 1")
    page.get_by_role("link", name="Change the settings").click()
    expect(tasks).to_have_value("2000")


def test_the_lesson_lets_cuts_be_dragged(page):
    page.goto("/lessons?lesson=scale-design&step=2")
    page.locator(".cut-handle").first.press("PageDown")
    expect(fact(page, "Mean ω")).not_to_have_text("0.6367")
    assert cuts_of(page)[0] == 0.04


@pytest.mark.parametrize(
    ("path", "last"),
    [
        ("/cuts", ".cut-handle"),
        ("/respondents", ".trace"),
        ("/links", ".trace"),
        ("/fit?upload=example-conjoint", ".page:has(.notice-good) .ag-cell"),
    ],
)
def test_no_serious_barriers(page, path, last):
    page.goto(f"/scale-design{path}")
    page.locator(last).first.wait_for(state="attached")
    assert serious_violations(page) == []


def test_the_market_redraws_and_its_scenario_reaches_the_address_and_the_report(page):
    page.goto("/results/example-conjoint?tab=market")
    before = fact(page, "Would buy A").inner_text()
    page.locator("[data-part='A4']").get_by_role("slider").press("End")
    expect(page).to_have_url(re.compile("market.A4=12.49"))
    expect(fact(page, "Would buy A")).not_to_have_text(before)
    dear = fact(page, "Would buy A").inner_text()
    assert float(dear[:-1]) < float(before[:-1]) / 2
    page.locator("[data-part='product']").get_by_text("B", exact=True).click()
    page.locator("[data-part='B1']").get_by_text("Crest").click()
    expect(page).to_have_url(re.compile("market.B1=3"))
    sentence = page.locator(".widget-sentence").inner_text()

    page.get_by_role("tab", name="Respondents").click()
    expect(page.locator("#table-respondents")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    report = download.value.path().read_text("utf-8")
    assert sentence in report and "price: 12.49" in report and "Respondent ID" not in report
    page.get_by_role("tab", name="Market").click()
    expect(page.locator(".widget-sentence")).to_have_text(sentence)
    page.reload()
    expect(page.locator(".widget-sentence")).to_have_text(sentence)
    for key in ("importance", "willingness-to-pay"):
        expect(page.locator(f"#table-{key} .ag-cell").first).to_be_visible()
    assert serious_violations(page) == []


def test_a_plan_is_simulated_downloaded_and_fitted(page):
    page.goto("/scale-design/respondents?respondents=100")
    page.get_by_label("Attributes and levels").fill(
        "Size: small, tall (0.7)\nFee: 2, 4 (-0.5 each)"
    )
    expect(page.locator(".widget-sentence")).to_contain_text("on Size=tall")
    page.get_by_role("combobox", name="Of the part-worth").click()
    page.get_by_role("option", name="Fee").click()
    expect(page.locator(".widget-sentence")).to_contain_text("on Fee")
    page.get_by_role("slider", name="Tasks per respondent").press("ArrowLeft")
    expect(page).to_have_url(re.compile("tasks=11"))
    with page.expect_download() as download:
        page.locator("#plan-download").click()
    table = pd.read_csv(download.value.path())
    assert len(table) == 100 * 11 * 4 and set(table.Size) == {"small", "tall"}
    page.locator("#plan-fit").click()
    expect(page.locator("#analysis-verdict")).to_contain_text("Respondents differ")
    expect(page.locator("#table-part-worths")).to_contain_text("Size=tall")
    page.go_back()
    expect(page.locator(".widget-sentence")).to_contain_text("on Fee")


def test_attributes_are_proposed_once_the_columns_have_their_roles(page, simulated_data):
    page.goto("/scale-design/fit")
    file = simulated_data / "faults/conjoint/own-column-names.csv"
    page.locator("input[type=file]").set_input_files(file)
    for role, column in (("Task", "CBC_Screen"), ("Chosen", "Was picked"), ("Rating", "Q12_Buy")):
        expect(page.locator("#conjoint-check")).to_contain_text(
            column if role == "Rating" else role
        )
        page.get_by_role("combobox", name=role, exact=True).click()
        page.get_by_role("option", name=column).click()
    expect(page.locator("#conjoint-check")).to_contain_text("400 tasks, 5 part-worths")
    page.reload()
    expect(page.locator("#conjoint-check")).to_contain_text("400 tasks, 5 part-worths")
