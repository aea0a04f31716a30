"""What the shipped lessons say in words, beyond the numbers that they quote."""

import re
from pathlib import Path

import numpy as np
import pytest

from components.lessons.catalogue import lesson_files, load
from components.lessons.lesson import Estimate, Reach
from components.numerals import number

SHIPPED = lesson_files(Path("no such folder"))
SCENES = {
    f"{key} {number}": scene
    for key, path in SHIPPED.items()
    for number, scene in enumerate(load(path).scenes, 1)
}


def view(step, **moved):
    """After the reveal."""
    return SCENES[step].widget.view({**SCENES[step].revealed, **moved})


def after(step, **moved):
    return view(step, **moved).numbers


def before(step):
    return view(step, **SCENES[step].opening).numbers


def density(step, model):
    table = view(step).table
    rows = (table["model"] == model) & (table["what"] == "density")
    return table["answer"][rows], table["value"][rows]


def visible(scene, values, concealed=()):
    shown = scene.widget.view(values)
    parts = {"sentence": shown.sentence, "facts": " ".join(shown.facts.values())}
    return " ".join(text for part, text in parts.items() if part not in concealed)


def quotes(text, value):
    """Whether a number in the text is the value, rounded to a percent or to some decimals."""
    forms = {number(value, style) for style in (".1f", ".2f", ".3f", ".4f", ".0%", ".1%")}
    if value % 1 == 0:
        forms.add(number(value, ".0f"))
    return not forms.isdisjoint(re.findall(r"−?\d+(?:\.\d+)?%?", text))


@pytest.mark.parametrize("step", SCENES)
def test_no_estimate_is_given_away_and_every_target_can_be_watched(step):
    scene = SCENES[step]
    exercise, value = scene.step.exercise, scene.solution.value
    # The point of "spread 2" is that the mean stays.
    if isinstance(exercise, Estimate) and step != "spread 2":
        words = [scene.text, scene.question, visible(scene, scene.opening, scene.concealed)]
        assert not quotes(" ".join(words), value)
    if isinstance(exercise, Reach):
        assert quotes(visible(scene, scene.revealed, scene.concealed), value)


def test_bounds():
    assert after("bounds 2")["linear_mean"] < 1
    leaning = after("bounds 3")
    assert leaning["mean"] - leaning["q05"] > leaning["q95"] - leaning["mean"]
    assert after("bounds 4")["linear_mean"] == pytest.approx(1, abs=0.01)
    bounded = set(SCENES["bounds 4"].opening["models"]) - {"linear"}
    for answers, heights in (density("bounds 4", model) for model in bounded):
        assert 0.85 < answers[heights.argmax()] < 1


def test_spread():
    assert after("spread 1")["width_50"] < before("spread 1")["width_50"]
    answers, heights = density("spread 2", "beta_item")
    inside = (answers > 0) & (answers < 1)
    assert answers[inside][heights[inside].argmin()] == 0.5
    assert after("spread 3")["gap"] < before("spread 3")["gap"]
    assert after("spread 3")["width_50"] < before("spread 3")["width_50"]


def test_discrimination():
    assert after("discrimination 1", theta=-1)["q95"] < after("discrimination 1", theta=1)["q05"]
    assert after("discrimination 3", theta=-1)["mean"] > 0.85
    old, new = before("discrimination 4"), after("discrimination 4")
    assert [name for name in old if old[name] != new[name]] == ["samejima_mean"]


def test_scores():
    assert after("rmse 2")["linear_score"] < before("rmse 2")["linear_score"]
    assert after("rmse 4", spread=3)["linear_rmse"] == pytest.approx(after("rmse 4")["linear_rmse"])
    opened, closed = before("scoring-rule 4"), after("scoring-rule 4")
    by_the_rule = opened["linear_score"] - closed["linear_score"]
    assert by_the_rule > (closed["beta_score"] - closed["linear_score"]) / 2


def test_piles():
    assert before("piles 1")["censored_normal_piled"] < 0.005
    top = after("piles 1")
    assert top["censored_normal_piled"] == pytest.approx(top["linear_outside"])
    assert after("piles 2", gamma0=-6)["piled"] > 0.97 * after("piles 2")["piled"]


def test_scale_design():
    (optimal,) = (one for one in SCENES["scale-design 3"].widget.presets if one.label == "Optimal")
    again = after("scale-design 3", **optimal.apply(SCENES["scale-design 3"].revealed))
    assert again["omega"] == pytest.approx(before("scale-design 3")["omega"], abs=1e-3)
    assert {"sentence", "plot"} <= {*SCENES["scale-design 4"].concealed}


def test_likert_categories():
    def likeliest(numbers):
        return 1 + np.argmax([numbers[f"chance_{k}"] for k in range(1, 6)])

    assert likeliest(before("likert-categories 1")) == 3
    assert likeliest(after("likert-categories 1")) == 4
    good, weak = (when("likert-categories 2")["information"] for when in (before, after))
    assert 8 < good / weak < 9
    buried = after("likert-categories 3")
    assert buried["chance_2"] == pytest.approx(buried["chance_4"])
    assert buried["chance_2"] > buried["chance_3"]


def test_reliability():
    short, long = (when("reliability 1")["reliability"] for when in (before, after))
    assert long == pytest.approx(2 * short / (1 + short), abs=0.01)  # Spearman and Brown.
    assert after("reliability 2", items=20)["reliability"] < 0.895
    assert after("reliability 2", items=8, a=2.1)["reliability"] >= 0.895
    persons = view("reliability 3")
    misses = np.abs(persons.table["true_level"] - persons.table["t_score"])
    assert np.mean(misses < persons.numbers["margin"]) == pytest.approx(0.95, abs=0.015)
    assert after("reliability 5")["alpha"] > before("reliability 5")["alpha"] + 0.15


def test_dimensions():
    assert after("dimensions 1")["found"] == 0
    assert before("dimensions 2")["above_noise"] == after("dimensions 2")["found"] == 3
    assert after("dimensions 3")["found"] == 2
    assert after("dimensions 4")["above_noise"] == 1
    assert before("dimensions 5")["found"] == 3
    pilots = [after("dimensions 5", sample=str(sample))["found"] for sample in range(1, 21)]
    assert len(set(pilots)) > 1
    assert np.mean(pilots) < 2


def test_fairness():
    assert after("fairness 1")["answer_gap"] < -0.5
    assert [after(f"fairness {step}")["flagged"] for step in range(1, 6)] == [0, 1, 1, 1, 0]
    assert after("fairness 5")["answer_gap"] == pytest.approx(before("fairness 5")["answer_gap"])
