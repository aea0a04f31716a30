"""A Likert table from its upload to a changed decision."""

import pandas as pd
import pytest
import xarray
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.likert_runs import instrument
from tests.seeds import seeded


@pytest.fixture
def uploaded(page):
    """Two traits of four items, a sparse lowest category, and an item that was not reversed."""
    responses = instrument(("calm_", "drive_"), thresholds=(-3, -0.7, 0.7))
    frame = pd.DataFrame(responses.mirrored(["calm_2"]).answers, columns=responses.names)
    frame = frame.astype(int).assign(group=responses.covariates["group"])
    # The page asks for no seed, but another order of the rows gives other draws.
    content = frame.sample(frac=1, random_state=seeded()).to_csv(index_label="id")
    page.goto("/data")
    page.locator("input[type=file]").set_input_files(
        {"name": "mine.csv", "mimeType": "text/csv", "buffer": content.encode()}
    )
    expect(page.locator("#data-fit")).to_be_visible()
    return page


def finished(page, phrase):
    expect(page.locator("#analysis-verdict")).to_contain_text(phrase, timeout=600_000)
    expect(page.get_by_role("link", name="Report")).to_be_visible(timeout=600_000)


def warns(page, phrase):
    expect(page.get_by_role("alert").filter(has_text=phrase).first).to_be_visible()


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    expect(page.get_by_role("tabpanel")).to_have_accessible_name(name)


def pick(page, field, option):
    field.click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def test_the_workflow_runs_in_one_click_and_a_decision_can_be_changed_and_undone(
    uploaded, tmp_path
):
    page = uploaded
    page.locator("#data-fit").click()
    # An edit made while the fits run must outlast the end of the run.
    open_tab(page, "Items")
    pick(page, page.locator("#likert-flip").get_by_placeholder("Add an item"), "drive_3")
    finished(page, "after reversing 1 item and merging categories 1+2")
    expect(page.locator("#likert-flip")).to_contain_text("drive_3")
    warns(page, "calm_2 runs against the rest")
    open_tab(page, "Summary")
    page.get_by_role("button", name="Next: Items").click()
    expect(page.locator("#likert-flip")).to_contain_text("calm_2")
    # Half a table would count as a fault.
    expect(page.locator(".ag-cell", has_text="calm_2").first).to_be_attached()
    assert serious_violations(page) == []

    open_tab(page, "3 Discrimination")
    card = page.locator("#likert-drop")
    pick(page, card.get_by_placeholder("Add an item"), "drive_4")
    card.get_by_role("button", name="Apply").click()
    finished(page, "dropping drive_4")
    expect(page.locator(".facts")).to_contain_text("7 of 8")
    expect(card).to_contain_text("your decision")

    open_tab(page, "Summary")
    page.get_by_role("button", name="Undo: drop drive_4").click()
    finished(page, "after reversing 1 item and merging categories 1+2")

    open_tab(page, "3 Discrimination")
    expect(card).to_contain_text("as recommended")
    expect(card).not_to_contain_text("drive_4")

    open_tab(page, "Sampling")
    with page.expect_download() as started:
        page.get_by_role("link", name="Draws of the final fit").click()
    started.value.save_as(tmp_path / "draws.nc")
    with xarray.open_datatree(tmp_path / "draws.nc", engine="h5netcdf") as draws:
        assert draws["persons"].sizes["row"] == 120


def test_one_chosen_model_and_a_new_dimension(uploaded):
    page = uploaded
    page.get_by_text("Options of the analysis").click()
    page.get_by_role("radio", name="Fit one model").click()
    pick(page, page.get_by_placeholder("Left to Scalewright").first, "Rating scale (rsm)")
    page.locator("#data-fit").click()
    finished(page, "The model is rating scale with correlated traits, after reversing 1 item.")

    open_tab(page, "Scores")
    page.get_by_role("button", name="Turn drive").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("drive goes with low", timeout=600_000)
    finished(page, "The model is")
    open_tab(page, "Items")
    page.get_by_role("button", name="Add a dimension").click()
    card = page.locator("#likert-moves")
    card.get_by_label("Dimension 3", exact=True).fill("grit")
    for item in ("drive_1", "drive_2"):
        pick(page, card.get_by_placeholder("Add an item").nth(2), item)
    card.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("calm (4), grit (2) and drive (2)")
