import csv
import io
import re

import docx
from playwright.sync_api import expect

from core.instrument.example import BIASED, WEAK
from core.runs.examples import table_content
from tests.browser.accessibility import serious_violations
from tests.seeds import seeded
from tests.tables import content_of, ratings


def check(page, content):
    page.goto("/data")
    file = {"name": "survey.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Check the questionnaire").click()
    expect(page.locator("#analysis-findings")).to_be_visible()
    return page.url.partition("?")[0].replace("/results/", "/download/")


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


def test_the_direction_is_asked_and_a_refused_step_is_no_dead_end(page):
    table = ratings(200, 6, seed=seeded())
    table[["q4", "q5", "q6"]] = 6 - table[["q4", "q5", "q6"]]
    check(page, content_of(table))
    findings = page.locator("#analysis-findings")
    expect(findings).to_contain_text("Scored in reverse: q4, q5 and q6.")
    page.locator(".sides > div", has_text="q4").get_by_role("button").click()
    expect(findings).to_contain_text("Scored in reverse: q1, q2 and q3.")
    expect(page.get_by_text("Which end")).to_have_count(0)

    check(page, content_of(ratings(200, 2, seed=seeded())))
    page.get_by_role("tab", name="Try it").click()
    page.get_by_label("Use q1").click()
    expect(page.get_by_text("needs at least 2 items")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Use q1")).to_be_checked()


def test_a_changed_example_is_a_copy_that_is_shared_without_persons(visit):
    owner, guest = visit(), visit(viewport={"width": 390, "height": 800})
    owner.goto("/results/example-check?tab=try")
    owner.get_by_label("Trait of strain_1").select_option("meaning")
    expect(owner.locator("#analysis-trail")).to_contain_text("Move strain_1 to meaning")
    owner.get_by_label("Number of dimensions").and_(owner.locator("input")).click()
    owner.get_by_role("option", name="Two traits").click()
    expect(owner.locator("#analysis-trail")).to_contain_text("Traits 3 → 2")
    owner.go_back()
    expect(owner.get_by_label("Trait of strain_1")).to_have_value("strain")
    owner.go_forward()
    owner.get_by_role("button", name=re.compile("^Share")).click()
    owner.get_by_role("button", name="Create a link").click()

    guest.goto(owner.locator("#manage-link").input_value() + "?tab=scores")
    expect(guest.get_by_text("a shared link shows no single person")).to_be_visible()
    assert "S008" not in guest.content()
    for absent in (guest.get_by_role("tab", name="Try it"), guest.locator("#analysis-trail")):
        expect(absent).to_have_count(0)
    assert guest.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_result_leads_on_to_the_slider_models_without_the_dropped_item(page):
    check(page, content_of(ratings(150, 5, low=0, high=100, seed=seeded())))
    page.get_by_role("tab", name="Try it").click()
    page.get_by_label("Use q5").click()
    expect(page.locator("#analysis-verdict")).to_contain_text("The 4 items")
    page.get_by_role("button", name="Compare slider models").dblclick()
    expect(page.get_by_role("tab", name="Comparison")).to_be_visible()
    expect(page.locator("#analysis-verdict")).to_contain_text("4 items")
    page.goto("/results")
    expect(page.locator(".analyses li", has_text="survey.csv")).to_have_count(2)
