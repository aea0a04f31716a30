import io
import json
import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from components.data.choices import Choices
from components.reports.exports import Export
from core.runs.outcome import run
from core.runs.requests import Request
from core.slider.request import SliderRequest
from core.tables.limits import MAX_BYTES
from core.work import Work
from tests.tables import content_of, melted, ratings, read, rows_of, with_id, worded, workbook

SLIDERS = ratings(low=0, high=100)
LIKERT = ratings()


def drop(page, **files):
    if "/data" not in page.url:
        page.goto("/data")
    page.locator("input[type=file]").set_input_files(
        [
            {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": content_of(file)}
            for name, file in files.items()
        ]
    )


def says(page, text):
    expect(page.locator("#data-status")).to_contain_text(text)


def notes(page, text):
    expect(page.locator("#data-notes")).to_contain_text(text)


def cell(page, name, field):
    row = page.locator(".data-columns [role=row]", has=page.get_by_text(name, exact=True))
    return row.locator(f'[col-id="{field}"]')


def set_role(page, name, role):
    page.get_by_label(f"Role of {name}").select_option(role)


def enter(page, label, text):
    field = page.get_by_label(label, exact=True).and_(page.locator("input"))
    field.fill(text)
    field.press("Enter")


def saved_reading(url):
    choices = Choices.from_query(dict(parse_qsl(urlsplit(url).query)))
    return choices.reading(choices.current).model_dump(exclude_defaults=True)


def fit(page):
    """Start the analysis, and wait for its result. Returns its id."""
    page.locator("#data-fit").click()
    expect(page.locator("#analysis-verdict")).to_be_visible()
    return re.search(r"/results/([^/?]+)", page.url)[1]


def download(page, key, name):
    response = page.request.get(f"/download/{key}/{name}")
    assert response.ok
    return response.body()


def test_a_wide_export_is_narrowed_with_one_click(page):
    export = LIKERT.join(ratings(items=3, low=0, high=100, stem="vas_"))
    drop(page, export=export)
    says(page, "several questionnaires")
    expect(page.locator("#data-fit")).to_be_disabled()
    page.get_by_text("vas (3)").click()
    says(page, "60 persons gave 180 answers to 3 slider items, on a scale from 0 to 100.")
    expect(page.locator("#data-fit")).to_be_enabled()


def test_a_question_shows_the_answers_and_takes_one_click(page):
    drop(page, answers=ratings(low=110, high=690) / 100)
    says(page, "The answers run from 1.1 to 6.9")
    expect(page.locator("#data-fit")).to_be_disabled()
    expect(page.locator("#data-histogram .data-bracket").first).to_have_text("17")
    expect(cell(page, "q1", "reason")).to_have_text("named like the other items")
    page.get_by_text("1 to 7", exact=True).click()
    says(page, "5 slider items, on a scale from 1 to 7.")
    expect(page.locator("#data-fit")).to_be_enabled()


def test_corrections_in_the_grid_survive_a_reload(page):
    drop(page, answers=with_id(LIKERT).assign(group=["a", "b"] * 30))
    says(page, "300 answers to 5 Likert items")
    counts = ", ".join(map(str, LIKERT.q1.value_counts().sort_index()))
    expect(cell(page, "q1", "bars").get_by_role("img")).to_have_accessible_name(
        f"Counts from 1 to 5: {counts}"
    )
    set_role(page, "q5", "Not used")
    says(page, "240 answers to 4 Likert items")
    page.get_by_label("Reverse q2").check()
    notes(page, "Reversed: 1 item (q2)")
    cell(page, "q3", "high").click()
    page.keyboard.type("7\n")
    notes(page, "1 to 7 for q3")
    cell(page, "q1", "dimension").click()
    page.keyboard.type("calm\n")
    enter(page, "Codes for no answer", "1")
    notes(page, f"Missing: {(LIKERT.iloc[:, :4] == 1).sum().sum()} cells")
    before = page.locator("#data-status").inner_text()

    page.wait_for_url(lambda url: "missing" in saved_reading(url))
    page.reload()
    says(page, before)
    expect(cell(page, "q2", "reversed").get_by_role("checkbox")).to_be_checked()
    expect(cell(page, "q1", "dimension")).to_have_text("calm")
    set_role(page, "q5", "Item")
    says(page, "5 Likert items")
    page.get_by_text("Undo my changes").click()
    says(page, "300 answers to 5 Likert items, on a scale from 1 to 5")


def test_bad_input_is_named_and_the_choices_stay(page, problems, tmp_path):
    drop(page, answers=LIKERT.assign(q1=[55, *LIKERT.q1[1:]]))
    says(page, "“q1” has 1 answer outside the bounds 1 to 5, first 55 in row 2")
    expect(page.locator("#data-fit")).to_be_disabled()
    page.get_by_label("Reverse q2").check()
    enter(page, "Codes for no answer", "55")
    says(page, "299 answers")
    enter(page, "Highest possible answer", "4")
    says(page, "outside the bounds 1 to 4")
    enter(page, "Highest possible answer", "6")
    says(page, "from 1 to 6")

    refusals = page.locator("#data-refusals")
    for content, cause in [(b"", "The file is empty"), (b"\x89PNG\r\n\x1a\n\0", "a picture")]:
        drop(page, other=content)
        expect(refusals).to_contain_text(cause)
    with (tmp_path / "large.csv").open("wb") as large:
        large.truncate(MAX_BYTES + 1)
    page.locator("input[type=file]").set_input_files(tmp_path / "large.csv")
    expect(refusals).to_contain_text("larger than the limit of 100 MB")
    problems[:] = [problem for problem in problems if "status of 400" not in problem]
    says(page, "299 answers to 5 Likert items, on a scale from 1 to 6")
    notes(page, "Reversed: 1 item (q2)")

    drop(page, towns="name,town\nAda,Leeds\nBo,York\nCy,Hull\n")
    says(page, "No ratings were found in the columns")


def test_a_sheet_and_a_wave_are_chosen_on_the_page(page):
    waves = pd.concat([melted(LIKERT).assign(wave=1), melted(LIKERT[:40]).assign(wave=2)])
    drop(page, book=workbook(Waves=rows_of(waves), Pilot=rows_of(LIKERT[:20])))
    says(page, "Choose one wave from 1 and 2")
    page.get_by_label("Wave", exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name="2", exact=True).click()
    says(page, "40 persons gave 200 answers")
    page.get_by_label("Sheet", exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name="Pilot").click()
    says(page, "20 persons gave 100 answers")


def test_an_unknown_order_is_picked_in_turn(page):
    words = ["ei koskaan", "joskus", "usein"]
    drop(page, answers=worded(ratings(high=3), words))
    says(page, "The order of the answers")
    page.get_by_label("Answers from lowest to highest").and_(page.locator("input")).click()
    for word in words:
        page.get_by_role("option", name=word).click()
    notes(page, "1 = ei koskaan, 2 = joskus, 3 = usein")


def test_another_browser_cannot_open_an_upload(visit):
    owner, stranger = visit(), visit()
    drop(owner, answers=LIKERT)
    says(owner, "60 persons")
    stranger.goto(owner.url)
    expect(stranger.get_by_text("This table is not here")).to_be_visible()


def test_the_empty_page_offers_an_example(page):
    page.goto("/data")
    page.get_by_text("Try the Likert example").click()
    says(page, "Likert items")


def test_from_upload_to_checked_numbers(page):
    """The page must give the numbers of the Python call, with scores in the file's order."""
    frame = SLIDERS.astype(float).assign(id=[f"p{90 - row}" for row in range(60)])
    frame.loc[3, list(SLIDERS)] = np.nan
    content = (frame.set_index("id") / 10).to_csv(sep=";", decimal=",", na_rep="-99")
    drop(page, answers=f"Spring survey\n\n{content}")
    says(page, "59 persons gave 295 answers to 5 slider items, on a scale from 0 to 10.")
    page.get_by_text("Options of the analysis").click()
    page.get_by_label("Models", exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name="Naive linear").click()
    page.wait_for_url("**choices=**")
    page.reload()
    key = fit(page)

    assert json.loads(download(page, key, "request.json"))["analysis"]["models"] == ["linear"]
    scores = pd.read_csv(io.BytesIO(download(page, key, "person-scores-linear.csv")))
    assert scores["id"].tolist() == frame["id"].tolist()
    assert scores.iloc[:, 1].isna().tolist() == [row == 3 for row in range(60)]
    assert scores.iloc[:, 1].corr(SLIDERS.sum(axis=1)) > 0.97
    request = Request(analysis=SliderRequest(models=("linear",)))
    expected = Export(run(request, read(frame), Work()), "", "").file("comparison-binned.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv(io.BytesIO(download(page, key, "comparison-binned.csv"))),
        pd.read_csv(io.BytesIO(expected)),
        atol=1e-4,
    )


def test_names_that_look_like_markup_stay_text(page):
    names = ["<b>x</b>", "=1+1", "[a](b)"]
    drop(page, answers=SLIDERS.iloc[:, :3].set_axis(names, axis=1))
    says(page, "3 slider items")
    page.get_by_label("Reverse <b>x</b>").check()
    notes(page, "Reversed: 1 item (<b>x</b>)")
    cell(page, names[0], "reversed").get_by_role("checkbox").uncheck()
    notes(page, "Nothing was recoded")
    for name in names:
        expect(cell(page, name, "name")).to_have_text(name)
        expect(page.locator("#data-preview")).to_contain_text(name)
    key = fit(page)
    page.get_by_role("tab", name="Items").click()
    expect(page.locator(".main-svg text", has_text=names[0]).first).to_be_attached()
    page.get_by_label("Item", exact=True).and_(page.locator("input")).click()
    page.get_by_role("option", name=names[2]).click()
    expect(page.locator(".main-svg text", has_text=names[2]).first).to_be_attached()
    assert page.locator("main b, main a[href='b']").count() == 0

    book = CalamineWorkbook.from_filelike(io.BytesIO(download(page, key, "tables.xlsx")))
    cells = book.get_sheet_by_name("items", load_merged_cells=False).to_python()
    assert [row[0] for row in cells[1:]] == names
    saved = pd.read_csv(io.BytesIO(download(page, key, "items.csv")))
    assert saved.iloc[:, 0].tolist() == ["<b>x</b>", "'=1+1", "[a](b)"]


def test_a_batch_starts_what_is_ready_and_keeps_the_rest(page):
    small = SLIDERS.iloc[:, :3]
    drop(page, first=small, second=small / 10, third=small.assign(q1=[150, *small.q1[1:]]))
    expect(page.locator("#data-fit")).to_have_text("Compare models on 2 tables")
    page.get_by_role("radio", name="second.csv").check()
    says(page, "from 0 to 10.")
    page.locator("#data-fit").click()
    expect(page.locator("#data-refusals")).to_contain_text("Started: 2 tables")
    says(page, "outside the bounds")
    enter(page, "Codes for no answer", "150")
    says(page, "179 answers")
    fit(page)
    page.goto("/results")
    for name in ("first", "second", "third"):
        expect(page.locator("#results-list")).to_contain_text(f"{name}.csv")


def test_a_conjoint_study_is_sent_on_to_its_own_page(page):
    page.goto("/data?upload=example-conjoint")
    page.get_by_role("link", name="Fit it as a conjoint study").click()
    expect(page.locator("#conjoint-check")).to_contain_text("3,000 tasks")


def test_a_result_leads_back_to_its_table_with_the_corrections(page):
    drop(page, pilot=with_id(SLIDERS))
    says(page, "from 0 to 100")
    page.get_by_label("Highest possible answer").fill("120")
    page.keyboard.press("Enter")
    says(page, "from 0 to 120")
    page.locator("#data-fit").click()
    page.get_by_role("link", name="Open the table").click()
    says(page, "from 0 to 120")
