"""The widgets that teach the check must give what the check itself reports."""

import subprocess
import sys

import numpy as np
import pytest

from components.teaching import dimensions, fairness, reliability
from components.teaching.questionnaire import chances
from components.widgets.registry import widgets
from core.instrument.analysis import analyse
from core.instrument.request import CheckRequest
from core.measurement.diagnostics.groups import dif
from core.tables.responses import Item, Responses
from tests.folders import ROOT
from tests.seeds import seeded
from tests.studies import evidence_of


def shown(key, **changes):
    values = widgets()[key].defaults | changes
    return values, widgets()[key].view(values).numbers


def five_points(answers):
    scale = {"low": 1, "high": 5, "categories": range(1, 6), "dimension": "trait"}
    items = [Item(name=f"q{place}", **scale) for place in range(answers.shape[1])]
    return Responses(items=items, ids=("",) * len(answers), answers=answers)


@pytest.mark.parametrize("changes", [{"items": 8}, {"items": 8, "spread": 0.5}, {"twice": True}])
def test_reliability(changes):
    values, numbers = shown("reliability", **changes)
    (scale,) = analyse(five_points(reliability.answers(values)), CheckRequest()).scales
    assert len(scale.items) == values["items"]
    # The widget scores with the true parameters, which the check must estimate.
    interval = scale.reliability_interval
    assert interval.low < numbers["reliability"] < interval.high
    assert scale.error_interval.low < numbers["error"] < scale.error_interval.high
    assert shown("reliability", **changes | {"twice": False})[1]["alpha"] == pytest.approx(
        scale.alpha.value
    )


def test_dimensions():
    values, numbers = shown("dimensions", correlation=0.5)
    result = analyse(dimensions.responses(values), CheckRequest(sliders="censored_normal"))
    assert len(result.scales) == numbers["found"] == 3
    assert result.structure.screes[0].eigenvalues[1] == pytest.approx(numbers["eigenvalue_2"])


@pytest.mark.parametrize(
    "changes",
    [{"gap": -0.8}, {"gap": 0.6, "shift": -0.6}, {"tilt": 0.4}, {"shift": -0.6, "every": True}],
    ids=str,
)
def test_fairness(changes):
    values, numbers = shown("fairness", **changes)
    rng, size = np.random.default_rng(seeded()), 10_000
    levels = np.repeat(rng.normal([0, values["gap"]], size=(size, 2)).T.reshape(-1, 1), 6, axis=1)
    biased = np.s_[size:, : fairness.ITEMS if values["every"] else 1]
    levels[biased] = values["tilt"] * levels[biased] + values["shift"]
    below = chances(levels, fairness.DISCRIMINATION).cumsum(axis=2)[..., :-1]
    answers = 1.0 + (rng.random((*levels.shape, 1)) > below).sum(axis=2)

    found = dif(evidence_of(five_points(answers), "grm"), ["a"] * size + ["b"] * size)
    assert found.flagged.tolist() == [numbers["flagged"]] + [False] * 5
    # About four standard errors.
    assert found.means.value[1, 0] == pytest.approx(numbers["trait_gap"], abs=0.07)
    assert found.essd[1, 0] == pytest.approx(numbers["essd"], abs=0.08)
    assert found.total_shift[1, 0] == pytest.approx(numbers["total_shift"], abs=0.015)
    gap = answers[size:, 0].mean() - answers[:size, 0].mean()
    assert gap == pytest.approx(numbers["answer_gap"], abs=0.07)


@pytest.mark.slow
def test_no_lesson_loads_the_kernels():
    code = (
        "import pathlib, sys; from components.lessons.catalogue import lesson_files, load; "
        "[load(path) for path in lesson_files(pathlib.Path('none')).values()]; "
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"False"
