"""A model's mean answer along the trait, with bands for the middle 50% and 90% of answers."""

from functools import partial
from typing import Any

import numpy as np

from components.numerals import number
from components.plot_parts import AXIS_ROOM
from components.slider.looks import COLOURS, POSITIONS
from components.teaching.models import bounds, share, slider
from components.theme import INK, MUTED, line, translucent
from components.widgets.controls import Slider, Switch
from components.widgets.widget import Values, View, Widget
from core.numerics.arrays import Floats
from core.slider.families.family import Family

TRAIT = np.arange(-30, 31) / 10
_LEVELS = {"q05": 0.05, "q25": 0.25, "q75": 0.75, "q95": 0.95}
_PROBABILITIES = np.array(list(_LEVELS.values()))[:, None]
_REACH = 0.25
_THERE_AND_BACK = np.r_[TRAIT, TRAIT[::-1]]

_PERSON = Slider(
    "theta",
    "Person’s trait",
    symbol="θ",
    help="The person whom the sentence describes, in SDs from the average.",
    default=0.5,
    low=-3,
    high=3,
    step=0.1,
    more=True,
)

_PAIR = Switch("pair", "Compare θ = −1 with θ = 1", more=True)

_LAYOUT = {
    "height": 275,
    "margin": AXIS_ROOM,
    "xaxis": {"title": {"text": "Trait θ"}, "range": [-3, 3], "dtick": 1, "fixedrange": True},
    "yaxis": {
        "title": {"text": "Answer"},
        "range": [-_REACH, 1 + _REACH],
        "tickvals": [0, 0.25, 0.5, 0.75, 1],
        "fixedrange": True,
    },
    "legend": {"itemclick": False, "itemdoubleclick": False, "traceorder": "reversed"},
    "shapes": bounds("y", _REACH),
    "annotations": [
        {
            "text": "impossible",
            "x": x,
            "xanchor": anchor,
            "y": y,
            "showarrow": False,
            "font": {"color": MUTED},
        }
        for x, anchor, y in ((-2.95, "left", 1 + _REACH / 2), (2.95, "right", -_REACH / 2))
    ],
}


def _band(name: str, low: Floats, high: Floats, colour: str) -> dict[str, Any]:
    return {
        "name": name,
        "x": _THERE_AND_BACK,
        "y": np.concatenate([low, high[::-1]]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour,
        "hoverinfo": "skip",
    }


def _point_masses(positions: Floats, masses: Floats, colour: str) -> dict[str, Any]:
    """A disc at every half SD of the trait, whose area is the chance of that very answer."""
    some = slice(5, -1, 5)
    return {
        "name": "Point mass",
        "x": np.repeat(TRAIT[some], len(positions)),
        "y": np.tile(positions, len(TRAIT[some])),
        "customdata": masses[some].ravel(),
        "mode": "markers",
        "marker": {"size": 24 * np.sqrt(masses[some].ravel()), "color": colour, "opacity": 0.8},
        "hovertemplate": "At θ = %{x}, %{customdata:.1%} answer exactly %{y}<extra></extra>",
    }


def _sentence(theta: float, numbers: dict[str, float]) -> str:
    text = (
        f"At θ = {number(theta, '.1f')} the mean answer is {number(numbers['mean'])}. "
        f"Half of the answers lie between {number(numbers['q25'])} and {number(numbers['q75'])}, "
        f"and 90% between {number(numbers['q05'])} and {number(numbers['q95'])}."
    )
    if numbers["outside"] > 0:
        text += f" Of these people’s answers, {share(numbers['outside'])} are impossible."
    if numbers["piled"] > 0:
        text += f" Point masses hold {share(numbers['piled'])}."
    return text


def _view(family: Family, values: Values) -> View:
    sliders = {parameter.name: values[parameter.name] for parameter in family.parameters}
    # The marked person rides along as the last element.
    answers = family.distribution(np.append(TRAIT, values["theta"]), **sliders)
    means, quantiles = answers.mean(), answers.quantile(_PROBABILITIES)
    positions, masses = answers.atoms()
    columns = {"mean": means, **dict(zip(_LEVELS, quantiles, strict=True))}
    columns |= {"outside": answers.outside(), "piled": masses.sum(axis=-1)}
    numbers = {name: float(column[-1]) for name, column in columns.items()}
    numbers["width_50"] = numbers["q75"] - numbers["q25"]
    numbers["width_90"] = numbers["q95"] - numbers["q05"]
    lower, upper = np.interp([-1, 1], TRAIT, means[:-1]).tolist()
    numbers["gap"] = upper - lower
    table = {"theta": TRAIT, **{name: column[:-1] for name, column in columns.items()}}

    colour = COLOURS[family.key]
    traces = [
        _band("90%", table["q05"], table["q95"], translucent(colour, 0.16)),
        _band("Middle 50%", table["q25"], table["q75"], translucent(colour, 0.28)),
        {
            "name": "Mean",
            "x": TRAIT,
            "y": table["mean"],
            "mode": "lines",
            "line": line(POSITIONS[family.key], 3),
            "hovertemplate": "At θ = %{x:.1f} the mean is %{y:.2f}<extra></extra>",
        },
        *([_point_masses(positions, masses[:-1], colour)] if len(positions) else []),
        {
            "x": [-1, 1] if values["pair"] else [values["theta"]],
            "y": [lower, upper] if values["pair"] else [numbers["mean"]],
            "mode": "markers",
            "marker": {"color": INK, "size": 9},
            "showlegend": False,
            "hoverinfo": "skip",
        },
    ]
    figure = {"data": traces, "layout": _LAYOUT}
    if values["pair"]:
        sentence = (
            f"The mean answer is {number(lower)} at θ = −1 and {number(upper)} at θ = 1: "
            f"a gap of {number(upper - lower)}."
        )
        return View([figure], sentence, numbers, table, hidden=["theta"])
    return View([figure], _sentence(values["theta"], numbers), numbers, table)


def curve_widget(family: Family) -> Widget:
    return Widget(
        key=family.key,
        title=family.label,
        introduction=family.summary,
        citation=family.citation,
        equation=family.equation,
        controls=(*map(slider, family.parameters), _PERSON, _PAIR),
        view=partial(_view, family),
        plots=[f"The mean answer and the spread of answers along the trait: {family.label}"],
        page="/curves",
        optional=bool(family.made_for),
    )
