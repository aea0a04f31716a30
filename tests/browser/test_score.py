import re

import numpy as np
from playwright.sync_api import expect

from components.score.document import verdict
from tests.browser.accessibility import serious_violations
from tests.instruments import answers, parameters, saved, scored
from tests.seeds import seeded

TABLE = parameters(6, reversed=[0, 1, 0, 0, 0, 0])


def drop(page, label, name, frame):
    file = {"name": name, "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    page.locator(".dropzone", has_text=label).locator("input").set_input_files(file)


def test_import_shorten_match_and_measure_change(page):
    rng = np.random.default_rng(seeded())
    theta = rng.normal(size=60)
    first = answers(TABLE, theta, rng).rename(columns={"q1": "Q1", "q3": "third"})
    later = answers(TABLE, theta + 1, rng).rename(columns={"q3": "third"})
    page.goto("/score")
    drop(page, "Or import one", "bank.csv", TABLE)
    expect(page.locator("#analysis-verdict")).to_contain_text("This instrument has 6 items")
    instrument = page.url

    page.get_by_role("link", name="Shorten it").click()
    page.get_by_role("slider").press("ArrowLeft")
    expect(page.locator("#shorten-sentence")).to_contain_text("With 2 of the 6 items")
    expect(page).to_have_url(re.compile("length=2"))
    page.reload()
    sentence = page.locator("#shorten-sentence").inner_text()
    assert sentence.startswith("With 2 of") and serious_violations(page) == []
    page.locator("#shorten-save").click()
    expect(page.locator("#analysis-verdict")).to_have_text(sentence)

    page.goto(instrument)
    page.get_by_role("link", name="Score answers").click()
    drop(page, "Drop a file of answers", "first.csv", first)
    expect(page.locator("#score-standing")).to_contain_text("There is none to q3.")
    page.get_by_placeholder("No column").nth(2).click()
    page.get_by_role("option", name="third").click()
    expect(page.locator("#score-standing")).to_contain_text("6 of the 6 items")
    page.locator("#score-go").click()
    expected = verdict(scored(saved(TABLE), first, columns={"q3": "third"}))
    expect(page.locator("#analysis-verdict")).to_have_text(expected)
    scores = page.url
    page.goto(instrument)
    page.get_by_role("link", name="Score answers").click()
    drop(page, "Drop a file of answers", "first.csv", first)
    expect(page.locator("#score-standing")).to_contain_text("6 of the 6 items")

    page.goto(scores)
    page.get_by_role("link", name="Open the table").click()
    expect(page.locator("#score-standing")).to_contain_text("6 of the 6 items")
    assert serious_violations(page) == []
    drop(page, "drop the later one", "later.csv", later)
    expect(page.locator("#score-standing")).to_contain_text("120 rows")
    page.locator("#score-go").click()
    expect(page.locator("#analysis-verdict")).to_contain_text("the mean of Trait changed by +")

    page.go_back()
    expect(page.get_by_text("The later file, later.csv, was not kept")).to_be_visible()
    expect(page.locator("#score-standing")).to_contain_text("60 rows with answers to 6 of")


def test_save_a_fit_and_type_in_one_person_whom_no_link_shows(page, visit):
    page.goto("/results/example-likert")
    page.get_by_role("button", name="Save the instrument").click()
    page.get_by_role("link", name="Score answers").click()
    page.locator("#score-person").fill("Case 7")
    for group in range(3):
        page.get_by_role("radiogroup").nth(group).get_by_role("radio").last.check()
    assert serious_violations(page) == []
    page.locator("#score-typed").click()
    expect(page.locator("#analysis-verdict")).to_contain_text("T-score")
    expect(page.get_by_role("heading", name="Profile", exact=True)).to_be_visible()

    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Create a link").click()
    other = visit()
    other.goto(page.locator("#manage-link").input_value())
    expect(other.locator("#analysis-verdict")).to_contain_text("a shared link shows none")
    assert "Case 7" in page.inner_text("h1") and "Case 7" not in other.content()
