import csv
import io
import re

import docx
from playwright.sync_api import expect

from core.instrument.example import BIASED, WEAK
from core.runs.examples import table_content
from tests.browser.accessibility import serious_violations


def check(page, content):
    page.goto("/data")
    file = {"name": "survey.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Check the questionnaire").click()
    expect(page.locator("#analysis-findings")).to_be_visible()
    return page.url.replace("/results/", "/download/")


def fetched(page, address):
    response = page.request.get(address)
    assert response.ok
    return response.body()


def test_from_an_upload_to_the_evidence_and_through_changes_and_back(page):
    files = check(page, table_content("example-check"))
    verdict, trail = page.locator("#analysis-verdict"), page.locator("#analysis-trail")
    expect(verdict).to_contain_text("The 23 items measure three traits")
    box = page.locator("#analysis-findings").bounding_box()
    assert box["y"] + box["height"] < page.viewport_size["height"]
    first = verdict.inner_text()

    page.get_by_role("button", name="Fairness: see the evidence").click()
    expect(page.get_by_role("heading", name=f"{BIASED} by shift")).to_be_in_viewport()

    page.get_by_role("button", name="Try changes").click()
    page.get_by_label(f"Use {WEAK}").click()
    expect(trail).to_contain_text(re.compile(rf"Leave out {WEAK}.*Alpha of meaning \S+ → 0.8"))
    expect(verdict).to_contain_text("The 22 items")
    assert serious_violations(page) == []
    page.get_by_label("Name of strain").fill("load")
    page.keyboard.press("Enter")
    expect(verdict).to_contain_text("support, load and meaning")
    page.get_by_role("button", name=re.compile("Leave out the .* flagged")).dblclick()
    expect(trail).to_contain_text("Persons 800 →")

    page.reload()
    expect(trail).to_contain_text("Earlier steps (2)")
    scores = list(csv.DictReader(io.StringIO(fetched(page, f"{files}/scores.csv").decode())))
    assert len(scores) == 800 and "load T" in scores[0]
    paper = docx.Document(io.BytesIO(fetched(page, f"{files}/report.docx")))
    assert any(f"we left out {WEAK}" in own.text for own in paper.paragraphs)

    trail.get_by_role("button", name="Undo", exact=True).dblclick()
    expect(trail).to_contain_text("Earlier steps (1)")
    trail.get_by_text("Earlier steps").click()
    trail.get_by_role("button", name="Undo from here").click()
    expect(verdict).to_have_text(first)
    expect(trail).to_have_count(0)
