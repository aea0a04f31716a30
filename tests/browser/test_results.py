"""The results browser, and what an owner can do with an analysis."""

import json
import re
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.runs.examples import EXAMPLES, table_content
from tests.browser.navigating import go
from tests.serving import COMMAND, Server


def fit(page, name="mine.csv", content=None):
    page.goto("data")
    buffer = content or table_content("example-slider")
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": buffer}
    )
    page.locator("#data-fit").click()
    expect(page.get_by_role("link", name="Report")).to_be_visible()
    return page.url.split("?")[0]


def download(page, link, folder):
    with page.expect_download() as started:
        link.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_a_newcomer_opens_an_example_in_one_click(page):
    page.goto("/")
    page.get_by_role("link", name="Open a finished example").click()
    expect(page.locator("#analysis-verdict")).to_contain_text(re.compile(r"\d"))
    expect(page.locator(".js-plotly-plot").first).to_be_visible()


@pytest.mark.parametrize(
    "example", ["check", "slider", "likert", "conjoint", "link-study", "grid-standard"]
)
def test_every_tab_of_an_example_opens_and_is_kept_in_the_address(page, example):
    page.goto(f"/results/example-{example}")
    tabs = page.get_by_role("tab")
    expect(tabs.first).to_be_visible()
    for tab in tabs.all()[1:]:
        tab.click()
        expect(page.get_by_role("tabpanel")).to_have_accessible_name(tab.inner_text())
        page.wait_for_load_state("networkidle")
    page.reload()
    expect(page.get_by_text("Seed and versions")).to_be_visible()
    expect(page.get_by_role("alert").filter(has_text="fault in Scalewright")).to_have_count(0)


def test_the_first_visit_is_full_and_a_point_opens_its_analysis(page):
    page.goto("/results")
    expect(page.locator(".analyses li")).to_have_count(len(EXAMPLES))
    plot = page.locator(".js-plotly-plot").first
    expect(plot.locator(".point").nth(30)).to_be_attached()
    page.get_by_role("switch", name="Differences from the best").click()
    expect(plot).to_contain_text("Less the table's best")
    page.reload()
    expect(plot).to_contain_text("Less the table's best")
    assert plot.evaluate("plot => Math.max(...plot.data.flatMap(trace => trace.x))") == 0
    plot.locator(".point").first.hover(force=True)
    expect(plot.locator(".hovertext")).to_contain_text(re.compile(r"N = [\d,]+, J = \d+"))
    plot.locator(".point").first.click(force=True)
    expect(page.locator("#analysis-verdict")).to_be_visible()


def test_rename_search_and_delete(page):
    address = fit(page)
    page.goto("/results")
    page.get_by_role("button", name="Rename mine.csv").click()
    page.get_by_role("textbox", name="Name").fill("<b>Pilot</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="<b>Pilot</b>")).to_be_visible()
    page.get_by_label("Search the results").fill("pilot")
    expect(page.locator(".analyses li")).to_have_count(1)
    page.get_by_role("button", name="Delete <b>Pilot</b>").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.goto(address)
    expect(page.get_by_role("heading", name="No such analysis")).to_be_visible()


def test_others_see_results_only_through_a_link_and_only_until_it_is_revoked(visit):
    owner, guest = visit(), visit()
    address = fit(owner)
    guest.goto(address)
    expect(guest.get_by_role("heading", name="No such analysis")).to_be_visible()
    files = address.replace("/results/", "/download/")
    assert guest.request.get(f"{files}/report.html").status == 404

    owner.get_by_role("button", name="Share mine.csv").click()
    owner.get_by_role("button", name="Create a link").click()
    link = owner.locator("#manage-link").input_value()
    guest.goto(link)
    expect(guest.locator("#analysis-verdict")).to_have_text(
        owner.locator("#analysis-verdict").inner_text()
    )
    guest.get_by_role("tab", name="Person scores").click()
    expect(
        guest.locator(".card", has_text="How the scores are spread").locator(".bars")
    ).to_be_attached()
    expect(guest.get_by_text("Scores and their uncertainty")).to_have_count(0)
    shared = link.replace("/results/", "/download/")
    assert owner.request.get(f"{files}/person-scores-linear.csv").status == 200
    for name, status in (
        ("report.html", 200),
        ("person-scores-linear.csv", 404),
        ("request.json", 404),
    ):
        assert guest.request.get(f"{shared}/{name}").status == status

    owner.get_by_role("button", name="Revoke the link").click()
    expect(owner.get_by_role("button", name="Create a link")).to_be_visible()
    guest.reload()
    expect(guest.get_by_role("heading", name="No such analysis")).to_be_visible()
    assert guest.request.get(f"{shared}/report.html").status == 404


def test_the_report_works_offline_and_the_request_reruns_to_the_same_numbers(visit, tmp_path):
    page = visit()
    header, rest = table_content("example-slider").split(b"\n", 1)
    names = [*header.split(b",")[:-3], b"<b>x</b>", b"=1+1", b"[a](b)</script>"]
    (tmp_path / "mine.csv").write_bytes(b",".join(names) + b"\n" + rest)
    fit(page, content=(tmp_path / "mine.csv").read_bytes())
    report, workbook, request = (
        download(page, page.get_by_role("link", name=name), tmp_path)
        for name in ("Report", "Workbook", "Request")
    )

    reader = visit(offline=True)
    reader.goto(report.as_uri())
    expect(reader.locator(".verdict")).to_have_text(page.locator("#analysis-verdict").inner_text())
    expect(reader.locator(".js-plotly-plot")).to_have_count(reader.locator("figure").count())
    for name in names[-3:]:
        expect(reader.locator("td").get_by_text(name.decode(), exact=True).first).to_be_visible()
        expect(reader.locator("svg").get_by_text(name.decode(), exact=True).first).to_be_attached()

    rerun = [*COMMAND, "run", request, tmp_path / "mine.csv", "--json", "--out", tmp_path / "out"]
    assert "linear" in json.loads(subprocess.check_output(rerun))["models"]
    from_page, from_terminal = (
        pd.read_excel(path, sheet_name=None, engine="calamine")
        for path in (workbook, tmp_path / "out" / "tables.xlsx")
    )
    assert len(from_page) > 3
    for name, sheet in from_page.items():
        pd.testing.assert_frame_equal(sheet, from_terminal[name])


def test_a_result_under_a_prefix_survives_a_restart_and_a_lost_cookie(visit, tmp_path):
    with Server(tmp_path, prefix="/tools/scales", workers=1) as server:
        page = visit(f"{server.url}/")
        address = fit(page)
        verdict = page.locator("#analysis-verdict").inner_text()
        page.goto("about:blank")
    port = re.search(r":(\d+)/", address)[1]
    with Server(tmp_path, port, prefix="/tools/scales", workers=1) as server:
        page.goto(address)
        expect(page.locator("#analysis-verdict")).to_have_text(verdict)
        titles = {"Learn": "Mean curves", "Design": "Points", "Analyse": "Results"}
        for task, title in titles.items():
            go(page, task, title)
            expect(page).to_have_title(re.compile(title, re.IGNORECASE))
            expect(page.locator(".js-plotly-plot").first).to_be_visible()
        page.context.clear_cookies()
        page.goto(server.keeper_link)
        page.get_by_role("link", name="mine.csv").click()
        expect(page.locator("#analysis-verdict")).to_have_text(verdict)
        page.goto("about:blank")


def test_a_phone_is_told_of_the_columns_that_are_out_of_view(page):
    hint = "title => getComputedStyle(title, '::after').content.includes('Scroll sideways')"
    page.goto("/results/example-slider?tab=comparison")
    title = page.get_by_role("heading", name="Scores over 6 bins")
    expect(page.locator("#table-comparison-binned")).to_contain_text("Standing")
    page.wait_for_function(f"title => !({hint})(title)", arg=title.element_handle())
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(hint, arg=title.element_handle())


@pytest.mark.parametrize("example", ["check", "slider", "grid-standard", "distortions"])
def test_a_printed_report_keeps_its_plots_within_the_page(page, example):
    report = page.request.get(f"/download/example-{example}/report.html").text()
    page.set_content(report)
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator("figure").count())
    # As in printing, the page gets as narrow as A4 and the plots are not drawn again.
    page.add_style_tag(content="@media print { body { width: 182mm } }")
    page.emulate_media(media="print")
    spare = page.locator("figure").evaluate_all(
        """figures => figures.map(figure => figure.getBoundingClientRect().right
            - figure.querySelector('.main-svg').getBoundingClientRect().right)"""
    )
    assert min(spare) > -1 and max(spare) < 15
