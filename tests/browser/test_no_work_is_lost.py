"""Corrections, options and warnings outlast Back, quick clicks and shared links."""

import json
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.navigating import go
from tests.browser.test_data import LIKERT, SLIDERS, cell, download, drop, fit, notes, says
from tests.tables import content_of

SMALL = SLIDERS.iloc[:, :3]


def choose(page, label, option):
    page.get_by_label(label, exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name=option).click()


def test_corrections_outlast_back_the_menu_and_other_files(page):
    page.goto("/results")
    page.get_by_role("link", name="Add tables").click()
    expect(page.get_by_text("What can be read")).to_be_visible()
    drop(page, pilot=LIKERT)
    page.get_by_label("Reverse q2").check()
    page.wait_for_url("**choices=**")
    page.go_back()
    expect(page.get_by_text("What can be read")).to_be_visible()
    page.go_back()
    expect(page.locator("#results-list")).to_be_visible()

    page.get_by_role("link", name="Add tables").click()
    page.get_by_role("link", name="pilot.csv").click()
    notes(page, "Reversed: 1 item (q2)")
    go(page, "Analyse", "Your data")
    expect(page.get_by_text("What can be read")).to_be_visible()
    page.go_back()
    notes(page, "Reversed: 1 item (q2)")
    drop(page, letter="name,town\nAda,Leeds\nBo,York\nCy,Hull\n")
    says(page, "No ratings were found")
    page.go_back()
    notes(page, "Reversed: 1 item (q2)")
    drop(page, typo=LIKERT.assign(q1=[55, *LIKERT.q1[1:]]))
    says(page, "outside the bounds")
    page.get_by_text("Your tables (3)").click()
    page.get_by_role("link", name="pilot.csv").click()
    notes(page, "Reversed: 1 item (q2)")


def test_a_quick_double_click_fits_once_with_all_changes_and_they_come_back(page):
    drop(page, pilot=SMALL)
    page.get_by_text("Options of the analysis").click()
    choose(page, "Score that decides", "Its bin, of 10")
    choose(page, "Models", "Naive linear")
    cell(page, "q3", "high").click()
    page.keyboard.type("120")
    page.locator("#data-fit").dblclick()
    expect(page.locator("#analysis-verdict")).to_be_visible()
    key = re.search(r"/results/(\w+)", page.url)[1]
    request = json.loads(download(page, key, "request.json"))
    assert request["reading"]["item_bounds"] == {"q3": [0, 120]}
    assert (request["analysis"]["bins"], request["analysis"]["models"]) == (10, ["linear"])

    page.get_by_role("link", name="Open the table").click()
    bins = page.get_by_label("Score that decides").and_(page.locator("input"))
    expect(bins).to_be_visible()
    expect(bins).to_have_value("Its bin, of 10")
    assert fit(page) == key

    page.goto("/results")
    expect(page.locator("#results-list").get_by_text("pilot.csv")).to_have_count(1)
    expect(page.locator("#results-plots .lead")).to_contain_text("your 1 table: Naive linear on 1")
    expect(page.locator("#results-scoring")).to_have_value(
        "Standard protocol, 10 bins (1 of yours)"
    )


def test_the_last_keystroke_of_a_debounced_field_counts(page):
    page.goto("/scale-design/fit?upload=example-conjoint")
    expect(page.locator("#conjoint-fit")).to_be_enabled()
    page.get_by_label("Lowest code").fill("1")
    page.locator("#conjoint-fit").click()
    expect(page.locator("#conjoint-check")).to_contain_text("Give both the lowest and the highest")
    expect(page.locator("#conjoint-fit")).not_to_have_attribute("aria-busy", "true")
    assert "/scale-design/fit" in page.url


def test_every_kept_table_is_listed_and_nothing_else_is_kept(page, server):
    def stored():
        return {path.name for path in (server.home / "uploads").iterdir()}

    before = stored()
    seven = SLIDERS[:7].assign(q1=[0, 100, 20, 30, 50, 60, 70])
    drop(page, few=seven)
    says(page, "needs at least 12 persons with answers, and has 7")
    expect(page.locator("#data-fit")).to_be_disabled()
    expect(page.locator("#data-check")).to_be_disabled()
    drop(page, picture=b"\x89PNG\r\n\x1a\n\0")
    expect(page.locator("#data-refusals")).to_contain_text("a picture")
    page.request.post("/uploads?name=twice.csv", data=content_of(SMALL))
    assert not page.request.post("/uploads?name=cut.csv&size=99", data="q1,q2\n1,").ok
    drop(page, twice=SMALL)
    says(page, "60 persons")
    page.goto("/score")
    few = {"name": "few.csv", "mimeType": "text/csv", "buffer": content_of(seven)}
    page.locator("input[type=file]").set_input_files(few)
    expect(page.locator("#score-refusals")).to_contain_text("not an instrument")
    page.go_back()
    assert len(stored() - before) == 2

    page.locator("#data-fit").click()
    page.get_by_role("button", name="Delete twice.csv").click()
    page.get_by_role("button", name="Delete for good").click()
    page.get_by_role("link", name="Add tables").click()
    expect(page.locator("#data-tables li")).to_have_count(1)
    page.get_by_role("button", name="Delete the table few.csv").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator("#data-tables li")).to_have_count(0)
    assert stored() <= before


def test_a_warning_of_the_reading_reaches_the_verdict_and_a_shared_link(visit):
    owner, guest, warning = visit(), visit(), "add up to the same total"
    cuts = np.sort(SMALL.to_numpy())
    shares = np.vstack([np.diff(cuts, prepend=0, append=100), 100 * np.eye(4, dtype=int)])
    drop(owner, budget=pd.DataFrame(shares, columns=["q1", "q2", "q3", "q4"]))
    says(owner, warning)
    fit(owner)
    expect(owner.locator("#analysis-body")).to_contain_text(warning)
    owner.get_by_role("button", name="Share budget.csv").click()
    owner.get_by_role("button", name="Create a link").click()
    link = owner.locator("#manage-link").input_value()
    guest.goto(link)
    expect(guest.locator("#analysis-body")).to_contain_text(warning)
    assert warning.encode() in download(guest, link.rpartition("/")[2], "report.html")
