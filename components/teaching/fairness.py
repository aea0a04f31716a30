"""An unfair item against a real difference between two groups.

The curves are the true ones, so the numbers are those that the check nears in a large sample.
"""

from typing import Any

import numpy as np

from components.measurement.plots import trait_colour, trait_lines
from components.numerals import number
from components.plot_parts import titled
from components.teaching.questionnaire import POINTS, chances, framed
from components.theme import INK, translucent
from components.widgets.controls import Slider, Switch
from components.widgets.widget import Values, View, Widget
from core.measurement.diagnostics.effects import DENSITY, LEVELS, effects
from core.measurement.diagnostics.results import SMALL_ESSD
from core.numerics.arrays import Floats

ITEMS, DISCRIMINATION = 6, 1.7
_THETA = np.linspace(-3, 3, 61)
_GROUPS = ("Group A", "Group B")


def _expected(trait: Floats) -> Floats:
    return chances(trait, DISCRIMINATION) @ POINTS


def _hill(group: int, mean: float, sd: float) -> dict[str, Any]:
    """Where a group's persons stand, along the foot of the plot."""
    heights = np.exp(-0.5 * ((_THETA - mean) / sd) ** 2)
    return {
        "x": np.r_[_THETA[0], _THETA, _THETA[-1]],
        "y": 0.2 + 0.75 * np.r_[0, heights, 0],
        "mode": "none",
        "fill": "toself",
        "fillcolor": translucent(trait_colour(group), 0.25),
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _figure(curves: Floats, mean: float, sd: float, answers: Floats) -> dict[str, Any]:
    first, second = trait_lines(_THETA, dict(zip(_GROUPS, curves, strict=True)), {})["data"]
    # One line must show through the other where they coincide.
    first["line"]["width"], second["line"]["width"], second["line"]["dash"] = 2.5, 4.5, "dash"
    dots = {
        "name": "Group means",
        "x": [0, mean],
        "y": answers,
        "mode": "markers+text",
        "marker": {"color": INK, "size": 10},
        "text": ["A", "B"],
        "textposition": ["top left", "bottom right"],
        "hovertemplate": "Mean answer %{y:.2f}<extra></extra>",
    }
    traces = [_hill(0, 0, 1), _hill(1, mean, sd), first, second, dots]
    y_axis = titled("Expected answer", range=[0.2, 5.1], tickvals=POINTS.tolist())
    return framed(traces, titled("Trait (SDs from A’s mean)", range=[-3, 3]), y_axis)


def _sentence(numbers: dict[str, float]) -> str:
    gap = numbers["trait_gap"]
    place = f"{abs(gap):.2f} SD {'above' if gap > 0 else 'below'}"
    verdict = "flags no item"
    if numbers["flagged"]:
        verdict = f"flags this item, which shifts B’s total by {number(numbers['total_shift'])} SD"
    return (
        f"Given enough persons, the check puts B {place if round(gap, 2) else 'level with'} A on "
        f"the trait, and {verdict}."
    )


def _view(values: Values) -> View:
    mean, sd, shift, tilt = values["gap"], 1.0, values["shift"], values["tilt"]
    if values["every"]:
        # These are the very answers of a fair test in a group with another mean and SD.
        mean, sd, shift, tilt = tilt * mean + shift, tilt, 0.0, 1.0
    levels = mean + sd * LEVELS
    own = chances(np.array([LEVELS, tilt * levels + shift]), DISCRIMINATION)
    shares = DENSITY @ own
    answers, pooled = shares @ POINTS, shares.mean(axis=0)
    reference = np.tile(_expected(levels), (1, ITEMS, 1))
    theirs = reference.copy()
    theirs[0, 0] = _expected(tilt * levels + shift)
    variances = np.full(ITEMS, pooled @ (POINTS - pooled @ POINTS) ** 2)
    essd, _, total_shift = (float(one[0, 0]) for one in effects(theirs, reference, variances))
    numbers = {
        "answer_gap": float(answers[1] - answers[0]),
        "trait_gap": mean,
        "essd": essd,
        "flagged": int(essd >= SMALL_ESSD),
        "total_shift": total_shift if essd >= SMALL_ESSD else 0.0,
    }
    facts = {
        "Mean answer, B less A": number(numbers["answer_gap"]),
        "Trait, B less A": f"{number(mean)} SD",
        f"ESSD, flagged from {SMALL_ESSD}": number(essd),
    }
    curves = _expected(np.array([_THETA, tilt * _THETA + shift]))
    table = {"theta": _THETA, "group_a": curves[0], "group_b": curves[1]}
    return View([_figure(curves, mean, sd, answers)], _sentence(numbers), numbers, table, facts)


FAIRNESS = Widget(
    key="fairness",
    title="One of six items, in two groups",
    introduction="The lines are the item’s expected answers. The hills are where the groups stand.",
    controls=(
        Slider("gap", "B’s real lead", default=0.0, low=-1.5, high=1.5, step=0.05, unit=" SD"),
        Slider(
            "shift",
            "Bias in B",
            help="B answers as if its trait were this much higher.",
            default=0.0,
            low=-1,
            high=1,
            step=0.05,
            unit=" SD",
        ),
        Slider("tilt", "Slope in B", default=1.0, low=0.2, high=1.5, step=0.05, unit=" × A’s"),
        Switch("every", "Every item has this bias"),
    ),
    view=_view,
    plots=["Two groups’ expected answers to an item along the trait, and where each group stands"],
)
