import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.accessibility import serious_violations
from tests.browser.navigating import go
from tests.visitor import Visitor


def test_the_navigation_works_by_keyboard_and_fits_a_phone(page):
    page.goto("/")
    expect(page.locator(".hero .lead")).to_contain_text("reliability")
    navigation = page.get_by_role("navigation", name="Main")
    expect(navigation.locator(".task")).to_have_text(["Learn", "Analyse", "Score", "Design"])
    opened, analyse = navigation.locator("[open]"), navigation.get_by_text("Analyse", exact=True)
    for keys in (["Tab", "Escape"], ["Tab"] * 3):
        analyse.press("Enter")
        expect(opened).to_have_count(1)
        for key in keys:
            page.keyboard.press(key)
        expect(opened).to_have_count(0)
    analyse.press("Enter")
    assert serious_violations(page) == []
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Your data")).to_be_visible()
    expect(opened).to_have_count(0)

    page.set_viewport_size({"width": 340, "height": 700})
    assert page.locator(".top").evaluate("top => top.scrollWidth <= top.clientWidth")
    go(page, "Design", "Cuts")
    expect(page).to_have_url(re.compile("/scale-design/cuts"))
    expect(navigation.locator("a[data-active]")).to_have_text(re.compile("^Cuts"))


def expect_a_clear_toolbar(plot):
    plot.hover()
    expect(plot.locator(".modebar-group").first).to_have_css("opacity", "1")
    bar, drawing = (plot.locator(part).first.bounding_box() for part in (".modebar", ".main-svg"))
    assert bar["y"] + bar["height"] <= drawing["y"] + 0.5
    # A picture has ink and gaps. A solid block, or none, has pixels of one shade.
    picture = Image.open(io.BytesIO(plot.locator(".modebar-btn svg").nth(1).screenshot()))
    shades = np.asarray(picture.convert("L"), dtype=float)
    assert np.ptp(np.percentile(shades, [20, 85])) > 60


def test_a_plots_toolbar_has_pictures_and_covers_nothing(page):
    page.goto("/results/example-slider")
    plot = page.locator(".js-plotly-plot").first
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", scheme)
        expect_a_clear_toolbar(plot)
    with page.expect_download():
        plot.locator(".modebar-btn").first.click()

    report = page.request.get("/download/example-conjoint/report.html").text()
    page.goto("about:blank")
    page.emulate_media(color_scheme="light")
    page.set_content(report)
    expect_a_clear_toolbar(plot)


def test_every_link_of_the_home_page_leads_to_a_page(page, server):
    page.goto("/")
    expect(page.locator(".doors")).to_be_visible()
    visitor = Visitor(server.url)
    missing = visitor.open("/nowhere")
    for path in page.locator(".doors a").evaluate_all("links => links.map(a => a.pathname)"):
        opened = visitor.open(path)
        assert opened != missing and "No such analysis" not in opened
