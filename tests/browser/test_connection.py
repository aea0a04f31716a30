import pytest
from playwright.sync_api import expect

from tests.browser.test_data import drop
from tests.browser.test_widgets import expect_view, opened, thumb
from tests.tables import ratings

CALLBACKS = "**/_dash-update-component*"
FAULTS = {
    "refused": lambda route: route.abort("connectionrefused"),
    "proxy": lambda route: route.fulfill(status=502, body="Bad Gateway"),
    "reply lost": lambda route: (route.fetch(), route.abort("connectionreset")),
}


@pytest.fixture(autouse=True)
def failed_requests_are_expected(problems):
    yield
    problems[:] = [text for text in problems if not text.startswith("Failed to load resource")]


def while_away(page, act, fault="refused", requests="**/*"):
    """Do something while requests fail, see the message, and bring the server back."""
    for pattern in {requests, "**/healthz"}:
        page.route(pattern, FAULTS[fault])
    act()
    expect(page.locator(".connection")).to_contain_text("The server does not answer")
    page.unroute_all(behavior="wait")
    expect(page.locator(".connection")).to_have_count(0)


def test_a_drop_a_fit_and_its_progress_wait_for_the_server_and_happen_once(page):
    page.goto("/data")
    expect(page.locator("input[type=file]")).to_be_attached()
    # So large that the fit still runs when the server goes away for the third time.
    while_away(page, lambda: drop(page, survey=ratings(persons=1000, items=15)))
    expect(page.get_by_label("Role of", exact=False).first).to_be_visible()

    while_away(page, page.locator("#data-fit").click, "reply lost")
    expect(page.locator("#analysis-progress")).to_be_visible()
    while_away(page, lambda: None)
    with page.expect_response(lambda reply: "analysis-tick" in (reply.request.post_data or "")):
        pass
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#analysis-progress")).to_have_count(0)

    page.goto("/results")
    expect(page.get_by_role("button", name="Delete survey.csv")).to_have_count(1)
    page.get_by_role("button", name="Delete survey.csv").click()
    confirm = page.get_by_role("button", name="Delete for good")
    expect(confirm).to_be_visible()
    while_away(page, confirm.click, "reply lost")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("#results-list")).not_to_contain_text("survey.csv")


def test_a_class_is_deleted_although_the_reply_is_lost(page):
    page.goto("/class")
    page.get_by_label("Start: Find the bad item").click()
    page.get_by_text("All classes").click()
    page.get_by_label("Delete Find the bad item").click()
    confirm = page.get_by_text("Delete for good")
    expect(confirm).to_be_visible()
    while_away(page, confirm.click, "reply lost")
    expect(page.get_by_label("Delete Find the bad item")).to_have_count(0)


def test_links_scripts_and_widgets_wait_for_the_server(page):
    opened(page, "/lessons?lesson=scoring-rule&step=2&shown=1")
    before = page.inner_text(".story h2")
    while_away(page, page.get_by_role("link", name="Next").click)
    expect(page.locator(".story h2")).not_to_have_text(before)

    opened(page, "/densities")
    while_away(page, lambda: thumb(page, "percentile").press("End"), "proxy")
    expect_view(page, percentile=99)

    page.goto("/")
    example = page.locator("a[href$='example-check']").first
    page.evaluate("window.kept = true")
    while_away(page, example.click, requests="**/async-*")
    expect(page.locator(".graph .main-svg, .grid .ag-cell").first).to_be_visible()
    with page.expect_download():
        while_away(page, page.locator("a[href$='request.json']").first.click)
    assert page.evaluate("window.kept")


def test_a_page_that_arrived_in_part_loads_again(page, problems):
    while_away(page, lambda: page.goto("/"), requests="**/dash_renderer*")
    expect(page.locator(".hero")).to_be_visible()
    problems.clear()


def test_a_request_that_always_fails_is_given_up(page, problems):
    opened(page, "/densities")
    page.clock.install()
    tries = []
    page.route(CALLBACKS, lambda route: (tries.append(1), route.abort()))
    page.get_by_role("link", name="Scalewright").click()
    reload = page.get_by_role("button", name="Reload the page")
    while not reload.is_visible():
        assert len(tries) <= 5
        page.clock.fast_forward(1000)
    page.unroute_all(behavior="wait")
    reload.click()
    expect(page.locator(".hero")).to_be_visible()
    problems.clear()
