import re

from playwright.sync_api import expect

from components.numerals import number
from components.slider.wording import verdict
from core.slider.analysis import analyse
from core.slider.request import SliderRequest
from core.tables.interpret import load


def test_from_an_upload_to_checked_numbers_and_on_to_a_widget(page, public_data):
    file = public_data / "slider/lsbq.csv"
    expected = analyse(load(file), SliderRequest(bins="native"))
    page.goto("/data")
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text("Options of the analysis").click()
    page.get_by_label("Score that decides").and_(page.locator("input")).click()
    page.get_by_role("option", name="Its recorded value").click()
    page.locator("#data-fit").click()

    expect(page.locator("#analysis-verdict")).to_contain_text(verdict(expected))
    expect(page.get_by_text("the noise of 17.1.W rests on its floor").first).to_be_visible()
    page.reload()
    expect(page.locator("#analysis-verdict")).to_contain_text("Heaped predicts hidden answers best")

    page.get_by_role("tab", name="Parameters").click()
    difficulty = expected.scoring.estimates["difficulty"].value[0]
    digits = number(abs(difficulty), ".3f")
    expect(page.get_by_role("gridcell", name=re.compile(f"{digits}$")).first).to_be_visible()

    page.get_by_role("tab", name="Items").click()
    page.get_by_role("link", name="Samejima CRM", exact=True).first.click()
    expect(page).to_have_url(re.compile(r"/curves\?"))
    expect(page.locator(".js-plotly-plot").first).to_be_visible()


def test_six_traits_are_shown_and_one_can_be_turned(page, public_data):
    page.goto("/data")
    page.locator("input[type=file]").set_input_files(public_data / "instrument/ipip6_sliders.csv")
    page.locator("#data-fit").click()
    expect(page.locator("#analysis-verdict")).to_contain_text("The 24 items measure six traits")
    expect(page.get_by_text("Neuroticism are related most closely, at −0.4")).to_be_visible()

    page.get_by_role("button", name="Turn Neuroticism").dblclick()
    expect(page.get_by_text("Neuroticism are related most closely, at 0.4")).to_be_visible()
    expect(page.get_by_text("Neuroticism goes with low answers")).to_be_visible()
    expect(page.get_by_role("button", name="Turn Neuroticism back")).to_be_visible()

    page.get_by_role("tab", name="Person scores").click()
    # A grid far below the window is not drawn yet.
    page.locator("[id^=table-person-scores]").scroll_into_view_if_needed()
    expect(page.get_by_role("columnheader", name="Agreeableness score")).to_be_visible()
