"""The category curves of one Likert item."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from components.likert.figures.items import category_curves
from components.likert.wording import agreeing
from components.plot_parts import titled
from components.theme import MUTED, colour
from components.widgets.controls import Choice, Slider
from components.widgets.widget import Preset, Values, View, Widget
from core.likert.curves import category_probabilities, information, score_moments
from core.tables.phrases import listed

_TRAIT = np.linspace(-4, 4, 161)
_FAR_AND_FINE = np.linspace(-16, 16, 1281)
_SHOWN = {"categories": "Categories", "mean": "Mean", "information": "Information"}


def _thresholds(values: Values) -> NDArray[np.float64]:
    """Evenly spaced about the location, except for the width of the middle category."""
    gaps = np.full(values["categories"] - 2, values["spacing"], dtype=float)
    if len(gaps):
        # Cumulative thresholds cannot cross: the category between them would have a chance below 0.
        least = 0 if values["link"] == "cumulative" else -np.inf
        gaps[(len(gaps) - 1) // 2] = max(values["middle"], least)
    thresholds = np.cumulative_sum(gaps, include_initial=True)
    return thresholds - thresholds.mean() + values["location"]


def _figure(values: Values, table: dict[str, Any], curves: NDArray[np.float64]) -> dict[str, Any]:
    count = curves.shape[1]
    figure = category_curves(_TRAIT, curves, [str(k + 1) for k in range(count)])
    if (shown := values["show"]) != "categories":
        line = {"color": colour(1), "width": 2.5}
        figure["data"] = [{"mode": "lines", "x": _TRAIT, "y": table[shown], "line": line}]
        figure["layout"]["yaxis"] = (
            titled("Mean answer", range=[0.9, count + 0.1], dtick=1)
            if shown == "mean"
            else titled("Information", range=[0, np.ceil(1.05 * table[shown].max())])
        )
    person = {"mode": "lines", "x": [values["theta"]] * 2, "y": figure["layout"]["yaxis"]["range"]}
    line = {"color": MUTED, "width": 1.5, "dash": "dot"}
    figure["data"].append({**person, "line": line, "showlegend": False, "hoverinfo": "skip"})
    figure["layout"] |= {
        "xaxis": titled("Trait θ", range=[-4, 4]),
        "showlegend": shown == "categories",
    }
    return figure


def _view(values: Values) -> View:
    item = (values["a"], _thresholds(values))
    link, theta, count = values["link"], values["theta"], values["categories"]
    curves = category_probabilities(link, _TRAIT, *item)
    chances = category_probabilities(link, theta, *item)
    mean = float(score_moments(chances)[0]) + 1
    known = float(information(link, theta, *item))
    peaks = set(category_probabilities(link, _FAR_AND_FINE, *item).argmax(axis=1).tolist())
    buried = [str(k + 1) for k in range(1, count - 1) if k not in peaks]
    tied = [str(k + 1) for k, chance in enumerate(chances) if np.isclose(chance, chances.max())]
    likeliest = (
        f"answer is {tied[0]}, with" if len(tied) == 1 else f"answers are {listed(tied)}, each with"
    )
    sentence = (
        f"At θ = {round(theta, 2):zg} the likeliest {likeliest} a chance of {chances.max():.0%}. "
        f"The mean answer is {mean:.2f}, and the information is {known:.2f}."
    )
    if buried:
        answers = "Answer" if len(buried) == 1 else "Answers"
        sentence += f" {answers} {agreeing(buried, 'is', 'are')} never the likeliest."
    table = {
        "theta": _TRAIT,
        **{f"chance_of_{k + 1}": curve for k, curve in enumerate(curves.T)},
        "mean": score_moments(curves)[0] + 1,
        "information": information(link, _TRAIT, *item),
    }
    return View(
        figures=[_figure(values, table, curves)],
        sentence=sentence.replace("-", "−"),
        numbers={
            **{f"chance_{k + 1}": float(chance) for k, chance in enumerate(chances)},
            "mean": mean,
            "information": known,
            "buried": len(buried),
        },
        table=table,
        hidden={name for name, least in (("middle", 3), ("spacing", 4)) if count < least},
    )


ORDINAL = Widget(
    key="ordinal",
    title="Likert categories",
    introduction="A curve for each answer. The cumulative link compares all answers above k with "
    "the rest, and the adjacent link compares k + 1 with k.",
    equation=r"\log\,\text{odds}_k = a\,(\theta - \tau_k)",
    controls=(
        Choice(
            "link",
            "Link",
            default="cumulative",
            options={"cumulative": "Cumulative", "adjacent": "Adjacent"},
            help="Graded response models are cumulative. Rasch and partial credit are adjacent.",
        ),
        Choice("show", "Show", default="categories", options=_SHOWN),
        Slider("a", "Discrimination", symbol="a", default=1.5, low=0.1, high=4, step=0.05),
        Slider("location", "Location", default=0.0, low=-3, high=3, step=0.1),
        Slider("middle", "Width of the middle category", default=1.2, low=-1, high=2.5, step=0.1),
        Slider("theta", "Person", symbol="θ", default=0.0, low=-4, high=4, step=0.1),
        Slider(
            "spacing", "Width of the others", default=1.2, low=0.2, high=2.5, step=0.1, more=True
        ),
        Slider("categories", "Categories", default=5, low=2, high=11, step=1, more=True),
    ),
    presets=(
        Preset("A weak item", {"a": 0.3}),
        Preset("Disordered thresholds", {"link": "adjacent", "categories": 5, "middle": -0.5}),
    ),
    view=_view,
    plots=("The chance of each answer, the mean answer or the information, along the trait",),
    page="/curves",
)

WIDGETS = (ORDINAL,)
