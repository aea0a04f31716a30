from dataclasses import replace
from pathlib import Path

import pytest

from components.results import strips
from core.runs.analyses import Analysis
from core.runs.headline import Headline, Measures


def scored(name, way, **log_probabilities):
    scores = {
        model: Measures(mean_log_prob=value, rmse=-value / 10, correlation=0.5)
        for model, value in log_probabilities.items()
    }
    headline = Headline(persons=300, items=8, scores={way: scores})
    return Analysis(name, name, "slider", "owner", Path(), headline=headline)


ANALYSES = [
    scored("<b>a</b>", "one way", linear=-1.5, samejima=-1.2),
    scored("b", "one way", linear=-1.0),
    scored("c", "another", linear=-9.0),
]


def test_ways_of_scoring_are_never_mixed():
    figure = strips.strip_plot(ANALYSES, "one way", strips.LOG_PROBABILITY, relative=False)
    assert [trace["x"] for trace in figure["data"]] == [[-1.5, -1.0], [-1.2]]
    assert figure["data"][0]["text"][0] == "<b>&lt;b&gt;a&lt;/b&gt;</b><br>N = 300, J = 8"


@pytest.mark.parametrize(("measure", "gap"), [(0, -0.3), (1, 0.03)])
def test_differences_are_from_each_tables_own_best(measure, gap):
    figure = strips.strip_plot(ANALYSES, "one way", strips.MEASURES[measure], relative=True)
    assert figure["data"][0]["x"] == pytest.approx([gap, 0])


def test_the_visitors_own_come_first_and_are_told_from_the_examples():
    examples = [replace(scored(n, "one way", linear=-2.0), access="example") for n in "xyz"]
    assert list(strips.scorings([ANALYSES[2], *examples]).values()) == [
        "another (1 of yours)",
        "one way (examples)",
    ]
    both = [*ANALYSES, *examples]
    sentence = strips.sentence(both, "one way")
    assert "your 2 tables" in sentence and "On 3 simulated examples: Naive linear on 3." in sentence
    dots = strips.strip_plot(both, "one way", strips.LOG_PROBABILITY, relative=False)["data"][0]
    sizes = dict(zip(dots["customdata"], dots["marker"]["size"], strict=True))
    assert sizes["b"] > sizes["x"] and len(set(dots["marker"]["color"])) == 2


def test_examples_are_grey_also_for_a_model_that_the_visitor_did_not_fit():
    example = replace(scored("x", "one way", linear=-2.0, samejima=-1.0), access="example")
    figure = strips.strip_plot(
        [ANALYSES[1], example], "one way", strips.LOG_PROBABILITY, relative=False
    )
    shared, theirs = (trace["marker"]["color"] for trace in figure["data"])
    assert theirs == shared[:1] != shared[1:]
