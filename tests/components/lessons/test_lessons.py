import re
from pathlib import Path

import pytest
from scipy import stats

from components.lessons.catalogue import lesson_files, load, passed_over
from components.lessons.exercises import Solution, mark, read_estimate
from components.lessons.lesson import Estimate, Reach
from core.errors import InputError
from tests.folders import ROOT

SHIPPED = lesson_files(Path("no such folder"))

LESSON = """
title = "Tails"
summary = "How much is impossible?"

[[step]]
title = "At the top"
text = "The mean is {mean}."
widget = "linear"
set = { a = 0.3, theta = 0 }
reveal = { theta = 2 }
explanation = "From {before.outside:.1%} to {outside:.0%}."

[step.exercise]
kind = "estimate"
question = "How many?"
number = "outside"
percent = true
tolerance = 0.05
"""


@pytest.fixture
def write(tmp_path):
    def course(text, encoding="utf-8"):
        (tmp_path / "tails.toml").write_text(text, encoding=encoding)
        return load(tmp_path / "tails.toml")

    return course


def verdict(scene, guess, **moved):
    present = scene.widget.view({**scene.opening, **moved}).numbers
    return mark(scene.step.exercise, scene.solution, guess, present)


@pytest.mark.parametrize("key", SHIPPED)
def test_shipped_lessons_are_whole(key):
    scenes = load(SHIPPED[key]).scenes
    assert any(scene.solution for scene in scenes)
    for scene in scenes:
        assert not re.search(r"[{}]|\bnan\b", scene.text + scene.question + scene.explanation)
        if scene.step.exercise and scene.step.exercise.kind == "reach":
            assert verdict(scene, "").right is False
            assert verdict(scene, "", **scene.revealed).right


@pytest.mark.parametrize(
    ("key", "answers"),
    [
        ("bounds", ["1.10", "22%", "It falls", "49%"]),
        ("spread", ["It stays the same", "0.50", "It falls", "It falls"]),
        ("discrimination", ["0.79", "It stays the same", "It falls", "Samejima"]),
        ("rmse", ["About the same", "It stays the same", "It falls", "0.248"]),
        ("scoring-rule", ["Beta IRT", "Naive linear", "Beta IRT", "−1.81"]),
        ("piles", ["48%", "It rises", "41%"]),
        ("scale-design", ["5", "100%", "It falls", "186"]),
        ("likert-categories", ["42%", "0.08", "22%", "0.68"]),
        ("reliability", ["0.77", "0.90", "10.4", "It falls", "It stays the same"]),
        ("dimensions", ["6", "It falls", "0.85", "1", "It falls"]),
        ("fairness", ["It stays the same", "−0.10", "0.00", "It stays the same", "It falls"]),
    ],
)
def test_the_models_still_do_what_the_explanations_say(key, answers):
    assert [scene.solution.answer for scene in load(SHIPPED[key]).scenes] == answers


def test_the_guides_example_is_a_lesson(write):
    guide = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```toml\n(.*?)```", guide, re.DOTALL)
    assert all(scene.solution for scene in write(example).scenes)


def test_quotations_and_answers_come_from_the_model(write):
    (scene,) = write(LESSON, "utf-8-sig").scenes
    truth = stats.norm.sf(1, 1.1, 0.15)
    assert scene.text == "The mean is 0.50."
    assert scene.explanation == f"From {2 * stats.norm.sf(0.5 / 0.15):.1%} to {truth:.0%}."
    assert verdict(scene, str(100 * truth + 4.9)).right
    assert verdict(scene, str(100 * truth - 5.1)).right is False
    assert verdict(scene, None).text == "The answer: 75%."


def test_choices_are_marked():
    scene = load(SHIPPED["spread"]).scenes[0]
    assert [verdict(scene, option).right for option in scene.solution.options] == [
        False,
        True,
        False,
    ]


def test_an_edit_shows_at_once(write):
    write(LESSON)
    assert write(LESSON.replace("Tails", "Heads")).lesson.title == "Heads"


def test_a_teachers_file_stands_beside_a_shipped_one_of_its_name(tmp_path):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons" / "bounds.toml").write_text(LESSON)
    assert lesson_files(tmp_path).keys() == {*SHIPPED, "own-bounds"}


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"Tails"', '"Tails', 'Line 2 cannot be read: title = "Tails'),
        ('"Tails"', "“Tails”", "Line 2 .*straight quotation marks"),
        ("0.05", "0,05", "Line 18 .*decimal point"),
        ("theta = 2 }", "theta = 2 }\nreveal = {}", "Line 11 .*given twice"),
        ("[[step]]", "[step]", r"Each step must start with the line \[\[step\]\]"),
        ("0.05", '"small"', "Step 1: “tolerance” must be a number"),
        ('"Tails"', "3", "“title” must be text in quotation marks"),
        ("{mean}", "{widht-90}", "no number “widht-90”"),
        ("{mean}", "{mean;.2f}", "no number “mean;.2f”"),
        ("reveal =", 'conceal = ["all"]\nreveal =', "can hold only sentence, facts or plot"),
        ("{mean}", "{mean", "lacks its closing brace"),
        ('title = "Tails"', "", "“title” is missing"),
        (
            "widget =",
            "widgit =",
            "Step 1: “widgit” is not part of the format. Did you mean “widget”",
        ),
        ('"linear"', '"lineal"', "Step 1: There is no widget “lineal”. Choose from: linear, "),
        ("a = 0.3", "slope = 0.3", "no control “slope”. Choose from: b, a, "),
        ("theta = 2", "theta = 9", "cannot be “9”: it must be between -3 and 3"),
        ("theta = 2", "theta = { far = 2 }", "only numbers will do"),
        ("reveal =", 'controls = ["z"]\nreveal =', "no control or button “z”"),
        ("reveal =", 'press = ["Go"]\nreveal =', "no button “Go”"),
        ("{mean}", "{average}", "no number “average”. Choose from: mean, "),
        ("{mean}", "{mean:999999999}", "no known format"),
        ('"outside"', '"beyond"', "no number “beyond”"),
        ('kind = "estimate"', "", "“exercise” needs a kind"),
        ('"estimate"', '"essay"', "“kind” must be one of estimate, direction, "),
        ("0.05", "0", "“tolerance” must be more than 0"),
        ("0.05", "inf", "“tolerance” must be a number"),
        ('"estimate"', '"reach"\ntarget = 0.1', "reveal must be a solution"),
    ],
)
def test_a_fault_is_named(write, right, wrong, message):
    with pytest.raises(InputError, match=f"tails.toml cannot be used. .*{message}"):
        write(LESSON.replace(right, wrong))


def test_another_encoding_is_named(write):
    with pytest.raises(InputError, match="UTF-8"):
        write(LESSON, "utf-16")


def estimate(tolerance=0.05, percent=False):
    return Estimate(kind="estimate", question="", number="", tolerance=tolerance, percent=percent)


@pytest.mark.parametrize(
    ("exercise", "value", "texts"),
    [
        (estimate(), -1.8, ["−1.8", "-1.8", "–1,8", " - 1.80 ", "－１.８"]),
        (estimate(), 0.5, [".5", ",5", "+0,500", "50%"]),
        (estimate(percent=True), 0.22, ["22", "22 %", "0.22", ",22", "22,0"]),
        (estimate(percent=True), 0.01, ["1", "1.0%", "0.01"]),
        (estimate(0.001, percent=True), 0.005, ["0.5", "0.5%"]),
        (estimate(12), 1200, ["1200", "1,200", "1.200", "1 200"]),
    ],
)
def test_a_typed_number_is_read_as_it_is_meant(exercise, value, texts):
    for text in texts:
        assert read_estimate(exercise, text) == pytest.approx(value), text


@pytest.mark.parametrize("text", ["", "−", "half", "nan", "inf", "1e99", "1,2,3", "2-3", "1.2.3"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="Type one number"):
        read_estimate(estimate(), text)


@pytest.mark.parametrize("truth", [0.5, 0.496, 0.504])
def test_both_limits_of_the_written_answer_count(truth):
    solution = Solution("0.50", value=truth)
    marks = [mark(estimate(), solution, text, {}).right for text in (".44", ".45", ".55", ".56")]
    assert marks == [False, True, True, False]


def test_a_target_is_named_as_it_is_marked():
    def said(value, **more):
        exercise = Reach(kind="reach", question="", number="x", percent=True, **more)
        return mark(exercise, Solution(""), "", {"x": value}).text

    assert (
        said(0.3, target=0.5, tolerance=0.05) == "Not yet: you are at 30%, aiming for 45% to 55%."
    )
    assert said(0.55, target=0.5, tolerance=0.05) == "You have it: 55%."
    assert said(0.946, target=0.95) == "Not yet: you are at 94.6%, aiming for at least 95%."
    assert said(0.99, target=0.95) == "You have it: 99%."


def test_a_loosely_typed_name_is_quoted_and_other_braces_stay(write):
    text = "{width-90} { Mean } {width 90: .1f} {1, 2, 3} {x | x > 0} {the mean} {"
    course = write(LESSON.replace("The mean is {mean}.", text).replace("At the top", "At {mean}"))
    assert course.scenes[0].text == "0.49 0.50 0.5 {1, 2, 3} {x | x > 0} {the mean} {"
    assert course.scenes[0].step.title == "At 0.50"


def test_every_file_in_the_folder_is_read_or_named(tmp_path):
    (tmp_path / "lessons").mkdir()
    for name in ("a.toml.txt", "b.TOML", "c.toml", "c.toml.txt", "d.docx", ".DS_Store", "c.toml~"):
        (tmp_path / "lessons" / name).write_text(LESSON)
    own = {key: path.name for key, path in lesson_files(tmp_path).items() if key not in SHIPPED}
    assert own == {"own-a": "a.toml.txt", "own-b": "b.TOML", "own-c": "c.toml"}
    assert [message.split()[2] for message in passed_over(tmp_path)] == ["c.toml.txt", "d.docx"]
