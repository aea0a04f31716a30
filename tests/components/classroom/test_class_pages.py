"""The teacher's and the phones' routes on a bare Flask app, and what the projector says."""

import io
import json
import re
from urllib.parse import parse_qsl, urlsplit

import dash
import flask
import numpy as np
import pandas as pd
import pytest

from components.classroom import phone, projector, student_routes, teacher_routes
from components.classroom.allowance import Allowance
from components.data.choices import Choices
from components.web import guards, visitor
from core.classroom.activity import ready, typed
from core.classroom.sheet import Sheet
from core.runs.classes import Classes
from core.runs.live_class import LatestFit
from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.workspace import Workspace
from core.tables.interpret import interpret
from core.tables.read import read_table
from tests.classes import fitted, run_queued, simulated

PILES, HALVES, BAD_ITEM = (ready()[key] for key in ("piles", "halves", "bad-item"))
MARKUP = '=1+1 </script><img src=x> "{{ 7 * 7 }}", *'


class Room:
    """Under a path prefix, so that every address is tested for it."""

    def __init__(self, home):
        settings, self.store = Settings(home=home, prefix="/scales/"), Store(home)
        self.server = flask.Flask(__name__)
        guards.install(self.server, settings)
        visitor.install(self.server, self.store, settings)
        for module in (student_routes, teacher_routes):
            self.server.register_blueprint(module.routes)
        self.teacher = self.server.test_client()
        with self.teacher.session_transaction("/scales/") as session:
            session["visitor"] = "teacher"
        self.workspace = Workspace(self.store, settings, "teacher")
        self.classes = Classes(self.workspace)

    def open(self, key):
        self.live, self.route = self.classes.get(key), f"/scales/class/{key}"

    def start(self, activity):
        self.open(self.classes.start(activity))

    def show(self, step):
        assert self.teacher.post(f"{self.route}/step/{step}").status_code == 200
        return self.teacher.get(f"{self.route}/view").json

    def phone(self):
        client = self.server.test_client()
        page = client.get(f"/scales/join/{self.live.code.lower()}").text
        start = json.loads(re.search(r"START = (.*);", page)[1])

        def send(*answers):
            message = {"seat": start["seat"], "answers": dict(enumerate(answers))}
            return client.post(start["route"], json=message)

        return send

    def fill(self, students):
        answers = simulated(self.live.activity, students)[1].answers
        phones = [self.phone() for _ in answers]
        for send, row in zip(phones, answers.astype(int).tolist(), strict=True):
            assert send(*row).status_code == 200
        return phones, answers


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.setattr(dash, "get_relative_path", lambda path: f"/scales{path}")
    return Room(tmp_path)


def test_nothing_shows_before_the_reveal(room):
    room.start(PILES)
    phones, answers = room.fill(13)
    counts = {"step": 0, "closed": False, "joined": 13, "finished": 13, "answers": 78}
    assert room.show(0) == counts | {"version": room.show(0)["version"]}
    assert room.teacher.get(f"{room.route}/answers.csv").status_code == 409
    assert room.teacher.post(f"{room.route}/check").status_code == 409
    own = {str(place): answer for place, answer in enumerate(answers[3])}
    assert phones[3]().json == {"closed": False, "moved": False, "form": "slider", "answers": own}


def test_only_the_teacher_has_the_class(room):
    room.start(PILES)
    room.fill(2), room.show(1)
    student = room.server.test_client()
    for path in ("", "/view", "/answers.csv", "/invitation?origin=http://scales.example"):
        assert room.teacher.get(room.route + path).status_code == 200
        assert student.get(room.route + path).status_code == 404
    for path in ("/step/2", "/close", "/reopen", "/check"):
        assert student.post(room.route + path).status_code == 404
    assert (room.classes.get(room.live.id).step, room.classes.get(room.live.id).closed) == (1, 0)


def test_the_invitation_leads_to_the_class(room):
    room.start(PILES)
    reply = room.teacher.get(f"{room.route}/invitation?origin=https://scales.example").json
    assert reply["address"] == f"https://scales.example/scales/join/{room.live.code}"


def test_a_student_is_told_their_own_place_and_nobody_elses(room):
    room.start(PILES)
    phones, answers = room.fill(40)
    room.show(1)
    assert phones[0]().json["means"] == answers.mean(axis=0).round().tolist()
    assert "standing" not in phones[0]().json
    assert room.show(6)["sentence"] == "Fitting the models…"
    run_queued(room.store)
    assert room.show(6)["note"] == "Fitted to 40 students."
    scores = fitted(Sheet(PILES, answers)).scales["slider"].scores
    for send, score in zip(phones, scores, strict=True):
        reply = send().json
        assert reply.keys() == {"closed", "moved", "form", "answers", "means", "standing"}
        assert f"higher than {np.sum(scores < score)} of the 39" in reply["standing"]["text"]
    # A latecomer answers before seeing anything, and is no row of the last fit.
    late = room.phone()
    assert "means" not in late(5).json
    phone._sheet.cache_clear()
    assert late(*[5] * 6).json["standing"] == {"text": "Working out your score…"}


def test_a_few_students_cannot_work_out_each_others_answers(room):
    room.start(PILES)
    phones, _ = room.fill(4)
    assert room.show(6)["sentence"].startswith("Too few answers to fit: that takes 12")
    assert phones[0]().json["means"] == [None] * 6
    assert room.store.query("SELECT id FROM jobs") == []


def test_requests_have_limits(room, monkeypatch):
    monkeypatch.setattr(student_routes, "wrong_codes", Allowance(2))
    monkeypatch.setattr(student_routes, "requests_of_a_phone", Allowance(4))
    room.start(PILES)
    eager, calm, stranger = room.phone(), room.phone(), room.server.test_client()
    codes = ("AAAAAA", "AAAAAB", room.live.code)
    assert [stranger.get(f"/join/{code}").status_code for code in codes] == [404, 404, 429]
    assert [eager().status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert [calm(answer).status_code for answer in ("7", True, 1.5, 7)] == [409, 409, 409, 200]
    assert calm("7" * 3000).status_code == 413


def test_questions_stay_text(room):
    room.start(typed(MARKUP, f"{MARKUP}\nb", "slider"))
    room.fill(2), room.show(1)
    for path in (room.route, f"/scales/join/{room.live.code}", f"/scales/join?code={MARKUP}"):
        assert "<img src=x" not in room.teacher.get(path).text
    table = pd.read_csv(io.BytesIO(room.teacher.get(f"{room.route}/answers.csv").data))
    assert list(table) == ["id", f"1. {MARKUP}", "2. b"]


@pytest.mark.parametrize(
    "activity", [*ready().values(), typed("", f"{MARKUP}\nb\nb", "likert")], ids=lambda a: a.title
)
def test_the_table_is_read_as_it_was_asked_and_says_that_it_is_simulated(room, activity):
    room.open(room.classes.rehearse(activity, 24, seed=1))
    address = urlsplit(room.teacher.post(f"{room.route}/check").location)
    choices = Choices.from_query(dict(parse_qsl(address.query)))
    name, reading = (
        room.workspace.uploads.get(choices.current).name,
        choices.reading(choices.current),
    )
    table = read_table(room.workspace.uploads.content(choices.current), name, reading)
    read, asked = interpret(table, reading), room.live.sheet().responses
    assert address.path == "/scales/data"
    assert name.startswith("simulated-") and read.ids[0] == "simulated-1"
    assert [(i.kind, i.low, i.high) for i in read.items] == [
        (i.kind, i.low, i.high) for i in asked.items
    ]
    np.testing.assert_array_equal(read.answers, asked.answers)
    assert "Rehearsal: simulated students" in room.teacher.get(room.route).text


def predict(room, step):
    asked = room.teacher.post(f"/scales/class/predictions?lesson=bounds&step={step}")
    room.open(asked.location.rpartition("/")[2])


def test_a_prediction_reads_guesses_as_the_lesson_does_and_hands_on_its_code(room):
    predict(room, 2)
    phones, code = [room.phone() for _ in range(4)], room.live.code
    assert "Type one number" in phones[0]("lots").json["refusal"]
    for send, guess in zip(phones, ("0,22", "22", "30 %", "900000"), strict=True):
        reply = send(guess).json
    assert "solution" not in reply and phones[0]().json["said"] == "22%"
    view = room.show(1)
    assert view["sentence"].startswith("The median of our 4 guesses is 26%")
    ((title, figure),) = view["panels"]
    assert (title, sum(figure["data"][0]["y"])) == ("Not shown: 1 far off", 3)
    predict(room, 1)
    assert room.live.code == code and phones[0]().json["moved"]
    assert room.phone()("−1.8").json["answers"] == {"0": -1.8}


def test_a_predicted_option_is_counted_and_leaves_in_words(room):
    predict(room, 2)
    options = ("It rises", "It <falls>")
    room.start(room.live.activity.replace(format="choice", labels=options, estimate={}))
    assert [room.phone()(option).status_code for option in (2, 2, 1, 3)] == [200, 200, 200, 409]
    view = room.show(1)
    assert view["sentence"] == "Most chosen: “It <falls>”, by 2 of 3."
    figure = view["panels"][0][1]
    assert figure["data"][0]["y"] == [1, 2]
    assert figure["layout"]["xaxis"]["ticktext"] == ["It rises", "It &lt;falls&gt;"]
    table = pd.read_csv(io.BytesIO(room.teacher.get(f"{room.route}/answers.csv").data))
    assert table["guess"].tolist() == [options[1], options[1], options[0]]


def slides(sheet):
    fit = LatestFit("key", fitted(sheet))
    shown = {step.show: projector.slide(step.show, sheet, fit) for step in sheet.activity.step}
    json.dumps([slide.picture.panels for slide in shown.values()], allow_nan=False)
    return {show: slide.sentence for show, slide in shown.items()}


def test_large_classes_get_the_true_verdicts():
    assert slides(simulated(BAD_ITEM, 400)[1])["items"].startswith("Number 5 does not belong")
    said = slides(simulated(PILES, 400)[1])
    assert said["heaps"].startswith("We heap") and said["heap_models"].startswith("Heaped is best")
    assert re.search("keep 8[4-9]%", slides(simulated(HALVES, 400)[1])["loss"])
    assert "too few to say which" in slides(simulated(PILES, 12)[1])["heap_models"]
    assert "12 students in each half" in slides(simulated(HALVES, 23)[1])["loss"]


@pytest.mark.parametrize("activity", ready().values(), ids=lambda activity: activity.title)
@pytest.mark.parametrize("habit", ["alike", "ends", "straight", "noise", "gaps", "silent"])
def test_an_unruly_class_gets_sentences_and_no_undefined_number(activity, habit):
    rng, answers = np.random.default_rng(0), simulated(activity, 26)[1].answers
    sliding = np.array([[activity.form_of(student) == "slider"] for student in range(26)])
    high = rng.random(answers.shape) < 0.5
    answers = {
        "alike": np.full(answers.shape, 3.0),
        "ends": np.where(sliding, 100.0 * high, 1.0 + 4 * high),
        "straight": np.repeat(answers[:, :1], answers.shape[1], axis=1),
        "noise": np.where(sliding, rng.integers(101, size=high.shape), 1.0 + 4 * high),
        "gaps": np.where(np.arange(answers.shape[1]) == 1, np.nan, answers),
        "silent": np.full(answers.shape, np.nan),
    }[habit]
    said = slides(Sheet(activity, answers))
    assert not re.search(r"nan|undefined|inf\b", " ".join(said.values()))
    last = said[activity.step[-1].show]
    expected = {"alike": "nothing to fit", "noise": "common trait", "silent": "Nobody"}
    assert expected.get(habit, "") in last
