"""Reliability and test length, on simulated persons who are scored with the true parameters."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtri

from components.measurement.plots import curve
from components.measurement.wording import use
from components.numerals import number
from components.plot_parts import titled
from components.teaching.questionnaire import POINTS, chances, framed
from components.theme import INK, MUTED, colour, line, translucent
from components.widgets.controls import Choice, Slider, Switch
from components.widgets.widget import Values, View, Widget
from core.measurement.classical import SumScore
from core.measurement.model import Scores
from core.measurement.precision import GROUPS, INDIVIDUALS, reliability
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95

_PERSONS, _MOST_ITEMS = 2000, 30
_LENGTHS = (1, 2, 3, 4, 6, 8, 11, 15, 21)
_TRAITS = ndtri((np.arange(_PERSONS) + 0.5) / _PERSONS)
_NODES = np.linspace(-4.5, 4.5, 46)
_DRAWN = slice(5, None, 10)


@cache
def _luck() -> Floats:
    """The same at every move, so that only the sliders change the picture."""
    return np.random.default_rng(0).random((_MOST_ITEMS, _PERSONS))


@dataclass(frozen=True)
class _Study:
    answers: Floats
    """(items, persons)."""
    logs: Floats
    """(points, nodes)."""

    def scores(self, items: int) -> Scores:
        """From the first items. They are alike, so only the count of each answer matters."""
        counts = (self.answers[:items] == POINTS[:, None, None]).sum(axis=1)
        # Persons with the same counts have the same posterior.
        keys = (_MOST_ITEMS + 1) ** np.arange(POINTS.size) @ counts
        _, first, persons = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.exp(counts.T[first] @ self.logs - _NODES**2 / 2)
        mass, total, squares = (weights @ np.vander(_NODES, 3, increasing=True))[persons].T
        return Scores(total / mass, np.sqrt(squares / mass - (total / mass) ** 2))


@lru_cache(maxsize=16)
def _study(discrimination: float, spread: float) -> tuple[_Study, list[float]]:
    """With the reliability at `_LENGTHS`. As in the check, the unit is the group's own SD."""
    below = chances(spread * _TRAITS, discrimination).cumsum(axis=1).T[:-1, None]
    answers = 1 + (_luck() > below).sum(axis=0, dtype=np.int8)
    study = _Study(answers, np.log(chances(spread * _NODES, discrimination).T))
    return study, [float(reliability(*study.scores(items))) for items in _LENGTHS]


def answers(values: Values) -> Floats:
    """(persons, items): the table that the widget describes."""
    study, _ = _study(values["a"], values["spread"])
    return np.repeat(study.answers[: values["items"]].T, 1 + values["twice"], axis=1).astype(float)


def _by_length(by_length: dict[int, float], items: int) -> dict[str, Any]:
    purposes = {GROUPS: "to compare groups", INDIVIDUALS: "to judge a person"}
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    dotted = {"mode": "lines", "line": {"color": MUTED, "width": 1, "dash": "dot"}, **quiet}
    marks = [{"x": [0, _MOST_ITEMS + 0.5], "y": [level] * 2, **dotted} for level in purposes]
    labels = {
        "x": [_MOST_ITEMS] * len(purposes),
        "y": [level - 0.05 for level in purposes],
        "mode": "text",
        "text": list(purposes.values()),
        "textposition": "middle left",
        "textfont": {"color": MUTED},
        **quiet,
    }
    here = {"x": [items], "y": [by_length[items]], "mode": "markers", "name": "This test"}
    traces = [
        *marks,
        labels,
        curve("Shorter tests", list(by_length), list(by_length.values()), line(1, 3)),
        {**here, "marker": {"color": INK, "size": 11}, "hoverinfo": "skip"},
    ]
    x_axis = titled("Different items", range=[0, _MOST_ITEMS + 0.5])
    return framed(traces, x_axis, titled("Reliability of the scores", range=[-0.03, 1]))


def _by_person(scores: Floats, margin: float) -> dict[str, Any]:
    ends = np.array([15.0, 85])
    band = {
        "name": "Margin of error",
        "x": np.r_[ends, ends[::-1]],
        "y": np.r_[ends - margin, ends[::-1] + margin],
        "mode": "none",
        "fill": "toself",
        "fillcolor": translucent(colour(1), 0.14),
        "hoverinfo": "skip",
    }
    dots = {
        "name": "A person",
        "x": 50 + 10 * scores[_DRAWN],
        "y": 50 + 10 * _TRAITS[_DRAWN],
        "mode": "markers",
        "marker": {"color": translucent(colour(1), 0.7), "size": 5},
        "hovertemplate": "Scores %{x:.0f}, and is truly %{y:.0f}<extra></extra>",
    }
    axes = (titled(title, range=[17, 83], dtick=10) for title in ("T-score", "True level, as T"))
    return framed([dots, band], *axes)


def _view(values: Values) -> View:
    study, reliabilities = _study(values["a"], values["spread"])
    items = values["items"]
    scores, sums = study.scores(items), SumScore.of(answers(values))
    reliable, error = float(reliability(*scores)), float(np.sqrt(np.mean(scores.sds**2)))
    # The curve ends at the present length, so that what more items would bring can be guessed.
    shorter = zip(_LENGTHS, reliabilities, strict=True)
    by_length = {length: value for length, value in shorter if length < items} | {items: reliable}
    numbers = {"items": items, "reliability": reliable, "error": error, "margin": 10 * Z_95 * error}
    numbers["alpha"] = sums.alpha.value
    facts = {
        "Reliability": number(reliable),
        "Alpha, with the copies" if values["twice"] else "Alpha": number(numbers["alpha"]),
        "Margin of a T-score": f"± {numbers['margin']:.1f}",
    }
    sentence = f"{items} items give scores with a reliability of {reliable:.2f}: {use(reliable)}."
    if values["twice"]:
        sentence += " The check counts an item and its copy once."
    table: dict[str, Any] = {"items": list(by_length), "reliability": list(by_length.values())}
    if values["show"] == "length":
        return View([_by_length(by_length, items)], sentence, numbers, table, facts)
    table = {"true_level": 50 + 10 * _TRAITS, "t_score": 50 + 10 * scores.means}
    return View([_by_person(scores.means, numbers["margin"])], sentence, numbers, table, facts)


RELIABILITY = Widget(
    key="reliability",
    title="A test of five-point items",
    introduction=f"{_PERSONS:,} simulated persons answer items that are all equally good.",
    controls=(
        Slider("items", "Items", default=4, low=2, high=_MOST_ITEMS, step=1),
        Slider("a", "Discrimination", symbol="a", default=1.2, low=0.5, high=2.5, step=0.05),
        Slider(
            "spread",
            "The group’s spread",
            help="The SD of the trait in this group, where that of everybody is 1.",
            default=1.0,
            low=0.4,
            high=1.3,
            step=0.05,
            unit=" SD",
        ),
        Switch("twice", "Ask every item twice"),
        Choice(
            "show", "Show", default="length", options={"length": "Length", "persons": "Persons"}
        ),
    ),
    view=_view,
    plots=["The reliability by the number of items, or persons’ true levels against their scores"],
)
