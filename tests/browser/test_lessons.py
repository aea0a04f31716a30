import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from components.lessons.catalogue import lesson_files, load
from tests.browser.accessibility import serious_violations


def at_step(page, title):
    expect(page.locator(".story h2")).to_have_text(title)
    expect(page.locator(".widget-sentence")).not_to_be_empty()


def test_a_student_predicts_sees_and_reads_why(page):
    page.goto("/lessons")
    page.get_by_role("link", name="Why bounds matter", exact=True).click()
    at_step(page, "A line through the answers")
    expect(page.locator(".explanation")).to_be_hidden()
    box = page.get_by_label("Your estimate")
    box.fill("much")
    box.press("Enter")
    expect(page.locator(".feedback")).to_contain_text("Type one number")
    expect(page.locator(".explanation")).to_be_hidden()
    box.fill("1,12")
    for signed in ("−1,12", "1,12"):
        page.get_by_title("Change the sign").click()
        expect(box).to_have_value(signed)
    page.keyboard.press("Enter")
    expect(page.locator(".feedback")).to_have_text("1.12 is close enough. The answer: 1.10.")
    expect(page.locator(".explanation")).to_be_visible()
    expect(page.locator(".widget-sentence")).to_contain_text("θ = 2.0 the mean answer is 1.10")

    page.reload()
    expect(page.locator(".explanation")).to_be_visible()
    expect(page.locator(".widget-sentence")).to_contain_text("θ = 2.0 the mean answer is 1.10")

    page.get_by_role("link", name="3", exact=True).click()
    at_step(page, "A model that knows the ends")
    page.get_by_role("button", name="It rises").click()
    expect(page.locator(".feedback")).to_have_text("Not quite. The answer: It falls.")

    page.get_by_role("link", name="Next").click()
    at_step(page, "Your turn")
    page.get_by_role("button", name="Check my settings").click()
    expect(page.locator(".feedback")).to_contain_text("Not yet")
    slider = page.locator("[data-part=percentile]").get_by_role("slider")
    for key in ("End", *["ArrowLeft"] * 4):
        slider.press(key)
    expect(page.locator(".widget-sentence")).to_contain_text("percentile 95")
    page.get_by_role("button", name="Check my settings").click()
    expect(page.locator(".feedback")).to_have_text("You have it: 48%.")
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".feedback")).to_be_hidden()


def test_a_clicker_steps_through_a_lesson(page):
    page.goto("/lessons?lesson=scoring-rule")
    at_step(page, "Closed end bins")
    expect(page.locator(".widget-sentence")).to_be_hidden()
    size = "parseFloat(getComputedStyle(document.querySelector('.story p')).fontSize)"
    usual = page.evaluate(size)
    page.get_by_role("button", name="Present").click()
    expect(page.get_by_role("navigation", name="Main")).to_be_hidden()
    assert page.evaluate(size) > 1.25 * usual

    page.keyboard.press("PageDown")
    expect(page.locator(".widget-sentence")).to_be_visible()
    page.keyboard.press("ArrowRight")
    at_step(page, "Open end bins")
    expect(page.get_by_role("navigation", name="Main")).to_be_hidden()
    expect(page.locator(".widget-sentence")).to_contain_text("Beta IRT wins")

    page.locator("[data-part=piles]").get_by_role("slider").press("PageDown")
    expect(page.locator(".widget-sentence")).to_contain_text("Naive linear wins")
    page.keyboard.press("PageUp")
    expect(page.locator(".widget-sentence")).to_contain_text("Beta IRT wins")
    expect(page.locator(".explanation")).to_be_hidden()
    page.keyboard.press("PageUp")
    at_step(page, "Closed end bins")
    expect(page.locator(".explanation")).to_be_visible()

    page.keyboard.press("q")
    expect(page.get_by_role("dialog")).to_contain_text("scalewright serve --host 0.0.0.0")
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()
    expect(page).not_to_have_url(re.compile("present"))


def test_a_lesson_carries_on_after_a_cut_connection(page, problems):
    def while_cut(act):
        page.context.set_offline(True)
        act()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        page.context.set_offline(False)

    page.goto("/lessons?lesson=spread&present=1")
    at_step(page, "Turning up the precision")
    while_cut(page.get_by_role("button", name="It falls").click)
    expect(page.locator(".feedback")).to_contain_text("Not quite")
    expect(page.locator(".widget-sentence")).to_contain_text("between 0.66 and 0.81")

    # A teacher whose clicker seems dead presses it again.
    while_cut(lambda: [page.keyboard.press("PageDown") for _ in range(3)])
    at_step(page, "Turning it down")
    expect(page.locator(".explanation")).to_be_hidden()
    while_cut(page.get_by_role("button", name="Draw a sample").click)
    expect(page).to_have_url(re.compile("sample=2"))
    page.keyboard.press("PageDown")
    expect(page.locator(".feedback")).to_have_text("The answer: 0.50.")
    page.get_by_role("link", name="Next").click()
    at_step(page, "A pull to the middle")
    assert all("ERR_INTERNET_DISCONNECTED" in problem for problem in problems)
    problems.clear()


@pytest.mark.parametrize(("name", "path"), lesson_files(Path("nowhere")).items())
def test_every_step_fits_a_small_projector(visit, name, path):
    page = visit(reduced_motion="reduce")
    page.goto(f"/lessons?lesson={name}&present=1")
    heights = []
    for step in load(path).lesson.step:
        at_step(page, step.title)
        for shown in ("false", "true"):
            expect(page.locator(".lesson")).to_have_attribute("data-shown", shown)
            page.wait_for_function(
                "dash_clientside.widgets.all().every(w => !w.gliding && !w.busy)"
            )
            heights.append(page.evaluate("document.documentElement.scrollHeight"))
            page.keyboard.press("PageDown")
    assert set(heights) == {page.viewport_size["height"]}, heights


def test_a_teachers_lessons_appear_and_a_faulty_one_breaks_nothing(page, server):
    folder = server.home / "lessons"
    folder.mkdir(exist_ok=True)
    lesson = 'title="Mine"\nsummary="-"\n[[step]]\ntitle="One"\ntext="<b>{mean}</b>"\nwidget="%s"'
    (folder / "mine.toml").write_text(lesson % "mueller")
    (folder / "faulty.toml").write_text(lesson % "muller")

    page.goto("/lessons?lesson=own-faulty")
    expect(page.locator(".notice")).to_contain_text("faulty.toml cannot be used. Step 1: There is")
    assert serious_violations(page) == []
    page.get_by_role("link", name="Mine", exact=True).click()
    expect(page.locator(".lesson-text")).to_have_text(re.compile(r"<b>0\.\d\d</b>"))

    page.goto("/lessons?lesson=../x&step=-1")
    expect(page.get_by_text("There is no lesson of that name")).to_be_visible()
    page.goto("/lessons?lesson=bounds&step=99&shown=x")
    at_step(page, "A line through the answers")


def test_the_code_carries_the_present_view_to_the_room(page):
    asked = []

    def as_if_shared(route):
        """The page is on loopback, so put a shared server's name into its question."""
        asked.append(dict(parse_qsl(urlsplit(route.request.url).query))["address"])
        route.continue_(
            url=re.sub(r"(address=http%3A%2F%2F)[^%]+", r"\1a.example", route.request.url)
        )

    page.route("**/widgets/room*", as_if_shared)
    page.goto("/lessons?lesson=bounds&step=2&present=1")
    at_step(page, "Trouble starts early")
    page.locator("[data-part=percentile]").get_by_role("slider").press("End")
    expect(page.locator(".widget-sentence")).to_contain_text("percentile 99")
    page.get_by_role("button", name="QR code").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    assert urlsplit(asked[0]).query == "lesson=bounds&step=2&percentile=99"
