"""The main path in the other browser engine that a Linux machine can run."""

import shutil

import pytest

from core.runs.examples import table_content
from tests.browser.firefox import launched
from tests.conftest import need
from tests.serving import wait_for


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    need(program, "Firefox on the PATH")
    with launched(program, tmp_path / "profile") as firefox:
        yield firefox
        assert firefox.errors == []


def test_from_an_upload_to_a_report_and_on_to_a_live_plot(server, firefox, tmp_path):
    (tmp_path / "survey.csv").write_bytes(table_content("example-check"))
    firefox.open(server.url)
    firefox.click("main a[href='/data']")
    firefox.upload(tmp_path / "survey.csv")
    firefox.click("button", "Check the questionnaire")
    firefox.find("#analysis-findings")
    assert "The 23 items measure three traits" in firefox.text("#analysis-verdict")

    firefox.click("[role=tab]", "Items")
    firefox.find(".js-plotly-plot .trace")
    firefox.find("[role=gridcell]")
    report = """async () => {
        const address = location.pathname.replace("/results/", "/download/") + "/report.html";
        return (await fetch(address)).text();
    }"""
    assert "The 23 items measure three traits" in firefox.call(report)

    firefox.open(f"{server.url}/densities")
    firefox.find(".widget .trace")
    before = wait_for(lambda: firefox.text(".widget-sentence"))
    firefox.click(".widget label", "Inflated Beta")
    wait_for(lambda: firefox.text(".widget-sentence") != before)
