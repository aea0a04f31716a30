import re
from pathlib import Path

import pytest
from scipy import stats

from components.lessons.catalogue import lesson_files, load
from components.lessons.exercises import mark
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
        ('"Tails"', '"Tails', r"not valid TOML.*line 2"),
        ('title = "Tails"', "", "“title” is missing"),
        ("widget =", "widgit =", "Step 1: “widgit” is not part of the format"),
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
        ('"estimate"', '"essay"', "“exercise” is wrong.*'estimate'"),
        ("0.05", "0", "“tolerance” is wrong"),
        ("0.05", "inf", "“tolerance” is wrong"),
        ('"estimate"', '"reach"\ntarget = 0.1', "reveal must be a solution"),
    ],
)
def test_a_fault_is_named(write, right, wrong, message):
    with pytest.raises(InputError, match=f"tails.toml cannot be used. .*{message}"):
        write(LESSON.replace(right, wrong))


def test_another_encoding_is_named(write):
    with pytest.raises(InputError, match="UTF-8"):
        write(LESSON, "utf-16")
