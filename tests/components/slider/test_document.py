import json

import numpy as np
import pytest

from components.document import Links, Plot, tables, unfolded
from components.figure import themed
from components.numerals import number
from components.slider import figures, wording
from components.slider.document import document
from core.numerics.estimates import Measure
from core.runs.examples import EXAMPLES
from core.slider.analysis import analyse
from core.slider.request import SliderRequest

MARKUP = "<b>%{x}</b>"


@pytest.fixture(scope="module")
def responses():
    example = EXAMPLES["example-slider"].data()
    items = (example.items[0].replace(name=MARKUP), *example.items[1:4])
    return example.replace(items=items, answers=example.answers[:, :4])


@pytest.fixture(scope="module")
def result(responses):
    return analyse(responses, SliderRequest())


def blocks(result, kind):
    sections = document(result).sections
    return [b for s in sections for b in unfolded(s, everything=True) if isinstance(b, kind)]


@pytest.mark.parametrize(
    "fields", [{}, {"protocol": "published"}, {"models": ["heaped"], "bins": "native"}]
)
def test_every_plot_draws_and_keeps_names_as_text(responses, fields):
    for plot in blocks(analyse(responses, SliderRequest(**fields)), Plot):
        figure = themed(plot.draw())
        assert figure["data"]
        assert MARKUP not in json.dumps(figure)


def test_the_verdict_holds_the_best_score_and_names_the_ties(result):
    verdict, best = document(result).verdict, result.ranked()[0]
    assert number(best.log_probability["binned"].value, ".3f") in verdict
    assert all(model.family.label in verdict for model in result.tied())


@pytest.mark.parametrize(
    ("se", "words"), [(0.01, "predicts hidden answers best"), (1.0, "models tie")]
)
def test_a_difference_within_its_error_is_a_tie(result, se, words):
    best, *_, worst = result.ranked()
    behind = {"binned": Measure(value=-0.1, se=se)}
    pair = result.replace(models=(best, worst.replace(behind=behind)))
    assert words in wording.ranking_sentence(pair, "binned")


def test_tables_hold_the_estimates_and_only_person_scores_are_personal(result, responses):
    found = {t.key: t for t in tables(document(result), personal=True, everything=True)}
    heaped = result.models[-1]
    assert (
        found["parameters-heaped"].frame["SE b"].tolist()
        == heaped.estimates["difficulty"].se.tolist()
    )
    persons = found["person-scores-heaped"].frame
    assert tuple(persons["id"]) == responses.ids
    assert persons["Score θ"].to_numpy() == pytest.approx(heaped.theta, abs=1e-5)
    assert all(table.personal == key.startswith("person-scores") for key, table in found.items())


def test_the_histogram_shows_the_answers(result, responses):
    bars = figures.histogram(result, 1)["data"][0]
    answers = responses.answers[:, 1]
    share = np.mean(answers[~np.isnan(answers)] == 50)
    assert bars["customdata"][bars["x"].index(50)] == pytest.approx(share, abs=1e-5)


def test_each_item_links_to_both_widgets_under_each_model(result):
    links = blocks(result, Links)
    assert len(links) == 2 * len(result.items)
    assert all(len(block.targets) == len(result.models) for block in links)
    assert {path.split("?")[0] for block in links for path in block.targets.values()} == {
        "/curves",
        "/densities",
    }
