"""A teacher and three phones, through everything that goes wrong in a lecture."""

import json
from urllib.parse import urlsplit

import pandas as pd
import requests
from playwright.sync_api import expect

from core.classroom.activity import typed
from core.classroom.sheet import Sheet
from tests.browser.accessibility import serious_violations
from tests.classes import fitted, simulated
from tests.serving import Server

STATEMENTS = "I like <b>tea</b>.\nTea calms me.\nI own a teapot."
ACTIVITY = typed("", STATEMENTS, "slider")
PHONE = {"viewport": {"width": 390, "height": 750}, "has_touch": True}


def touch(phone, value):
    line = phone.locator(".slider .line").bounding_box()
    phone.touchscreen.tap(line["x"] + line["width"] * value / 100, line["y"])
    expect(phone.locator("output")).to_have_text(str(value))


def answer(phone, *values):
    for value in values:
        touch(phone, value)
        # Past the moment in which a second press is taken for a double tap.
        phone.clock.fast_forward(500)
        phone.tap("#send")


def test_a_class_through_a_refresh_a_cut_connection_and_a_restart(visit, problems, tmp_path):
    def join():
        phone = visit(server.url, **PHONE)
        phone.clock.install()
        phone.goto("/join")
        phone.fill("#code", code.lower())
        phone.tap("button")
        expect(phone.locator("#question")).to_have_text("I like <b>tea</b>.")
        return phone

    with Server(tmp_path, workers=1) as server:
        teacher = visit(server.url)
        teacher.goto("/class")
        teacher.fill("#class-statements", STATEMENTS)
        teacher.get_by_label("Start: your own questions").dblclick()
        expect(teacher.locator("#advice")).to_contain_text("scalewright serve --host 0.0.0.0")
        code = teacher.text_content("#code")
        ann, ben = join(), join()

        expect(ann.locator(".slider .dot")).to_be_hidden()
        expect(ann.locator("#send")).to_be_disabled()
        assert serious_violations(ann) == []
        answer(ann, 100)
        touch(ann, 90)
        ann.reload()
        expect(ann.locator("#count")).to_have_text("2 of 3")
        expect(ann.locator("output")).to_have_text("90")
        ann.dblclick("#skip")
        expect(ann.locator("#count")).to_have_text("3 of 3")

        # Ben's first answer arrives but its receipt does not, and then he has no network at all.
        ben.route("**/answers", lambda route: (route.fetch(), route.abort()))
        answer(ben, 0)
        expect(ben.locator("#status")).to_contain_text("1 to send")
        ben.unroute_all(behavior="wait")
        ben.context.set_offline(True)
        answer(ben, 10, 20)
        expect(ben.locator("#status")).to_contain_text("3 to send")
        expect(teacher.locator("#joined")).to_have_text("2")
        expect(teacher.locator("#finished")).to_have_text("0")
        expect(teacher.locator("#slide")).to_be_hidden()

    expect(teacher.locator("#trouble")).to_contain_text("does not answer")
    answer(ann, 95)
    expect(ann.locator("#status")).to_contain_text("1 to send")

    with Server(tmp_path, port=urlsplit(server.url).port, workers=1):
        ben.context.set_offline(False)
        expect(ben.locator("#status")).to_have_text("✓ 3 answers received")
        expect(ann.locator("#status")).to_have_text("✓ 2 answers received")
        expect(teacher.locator("#finished")).to_have_text("2")
        teacher.dblclick("#next")
        expect(teacher.locator("#sentence")).to_have_text(
            "2 students gave 5 answers. 40% lie exactly on an end of the slider: "
            "1 at 0 and 1 at 100."
        )
        late = join()
        answer(late, 40, 50, 60)
        expect(teacher.locator("#tally")).to_have_text("3 of 3 finished")
        for title in ("The fitted models", "The items’ curves", "Does every item", "Reliability"):
            teacher.keyboard.press("PageDown")
            expect(teacher.locator("#title")).to_contain_text(title)
        expect(teacher.locator("#sentence")).to_contain_text("Too few answers to fit")

        # The rest of the hall, whose answers lie between Ben's and Ann's.
        rest = simulated(ACTIVITY, 60)[1].answers.clip(25, 85).astype(int)
        route = f"{server.url}/join/{teacher.url.rpartition('/')[2]}/answers"
        with requests.Session() as http:
            http.trust_env = False
            for seat, row in enumerate(rest.tolist()):
                message = {"seat": f"{seat:032x}", "answers": dict(enumerate(row))}
                http.post(route, json.dumps(message)).raise_for_status()
        expect(teacher.locator("#note")).to_have_text("Fitted to 63 students.")
        expect(ben.locator("#standing")).to_contain_text("higher than 0 of the 62 others")
        expect(ben.locator("#own")).to_contain_text("You: 20")
        for key, title, plots in [
            ("PageUp", "Does every item", 1),
            ("PageUp", "curves", 3),
            ("PageDown", "Does every item", 1),
            ("PageDown", "Reliability", 2),
        ]:
            teacher.keyboard.press(key)
            expect(teacher.locator("#title")).to_contain_text(title)
            expect(teacher.locator("#panels .cartesianlayer:has(.trace)")).to_have_count(plots)
        assert serious_violations(teacher) == serious_violations(ben) == []

        teacher.click("#close")
        expect(teacher.locator("#close")).to_have_text("Reopen")
        too_late = visit(server.url, **PHONE)
        too_late.goto(f"/join/{code}")
        expect(too_late.locator("#heading")).to_have_text("This class is closed.")
        with teacher.expect_download() as download:
            teacher.get_by_text("Download").click()
        table = pd.read_csv(download.value.path(), index_col="id")
        given = [[100, -1, 95], [0, 10, 20], [40, 50, 60], *rest.tolist()]
        assert table.fillna(-1).to_numpy().tolist() == given
        reliability = fitted(Sheet(ACTIVITY, table.to_numpy())).scales["slider"].reliability.value
        expect(teacher.locator("#sentence")).to_contain_text(f"reliability of {reliability:.2f}")

        teacher.get_by_text("All classes").click()
        teacher.get_by_label("Delete Our own questions").click()
        teacher.get_by_text("Delete for good").click()
        expect(ann.locator("#heading")).to_contain_text("has been deleted")
        for page in (teacher, ann, ben, late, too_late):
            page.close()
    problems[:] = [problem for problem in problems if "Failed to load resource" not in problem]


def test_a_lessons_prediction_is_put_to_the_class(page, visit, problems):
    page.goto("/lessons?lesson=bounds&step=1")
    page.get_by_text("Ask the class").click()
    expect(page.locator("#joined")).to_have_text("0")
    phone = visit(**PHONE)
    phone.goto(f"/join/{page.text_content('#code')}")
    phone.get_by_placeholder("Your estimate").fill("1,8")
    phone.get_by_label("Change the sign").tap()
    phone.tap("#send")
    expect(page.locator("#finished")).to_have_text("1")
    page.click("#next")
    expect(page.locator("#sentence")).to_have_text("The only guess so far: −1.80.")
    page.get_by_text("Show the answer").click()
    expect(page.locator("#lessons-verdict")).to_have_text("The answer: 1.10.")
    expect(page.get_by_text("Ask the class")).to_be_hidden()
    page.locator(".lesson-next").click()
    page.get_by_text("Ask the class").click()
    expect(phone.locator("#question")).to_contain_text("90th percentile")
