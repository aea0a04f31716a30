"""Real Chromium against a real server. A console error or a request elsewhere fails the test."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import need
from tests.serving import Server, chromium_path

PATIENCE = 90_000
# Pages live for seconds, too short for the optimising compilers to earn back their time.
FRUGAL = ["--disable-gpu", "--js-flags=--no-turbofan --no-maglev --single-threaded-gc"]
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    path = chromium_path("chromium-headless-shell")
    need(path, "Chromium on the PATH (or set SCALEWRIGHT_CHROMIUM)")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FRUGAL)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), workers=2) as server:
        yield server


@pytest.fixture
def problems():
    """What has gone wrong in the test's pages. A test that expects an error clears it."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, server, problems):
    """Opens a page as a new visitor. Keywords go to the browser context."""
    contexts = []

    def open_page(url=server.url, **options):
        settings = {"base_url": url, "viewport": {"width": 1366, "height": 768}, **options}
        contexts.append(browser.new_context(**settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        own = (url, "data:", "blob:", "file:")
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(visit):
    return visit()
