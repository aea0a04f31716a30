"""Finding dimensions: the check's own search, on simulated answers whose traits are known."""

from functools import lru_cache
from typing import Any

import numpy as np

from components.measurement.plots import scree_plot
from components.measurement.wording import spelt
from components.numerals import number
from components.plot_parts import titled
from components.teaching.questionnaire import framed
from components.theme import MUTED
from components.widgets.controls import Memory, Slider
from components.widgets.widget import Preset, Values, View, Widget
from core.measurement.classical import SumScore
from core.measurement.finding import find_structure
from core.measurement.structure import Scree
from core.numerics.arrays import Floats
from core.tables.responses import Item, Responses

_ITEMS = [Item(name=f"q{place}", low=0, high=100) for place in range(1, 13)]
_MOST_PERSONS, _MOST_TRAITS = 600, 4


@lru_cache(maxsize=16)
def _luck(sample: int) -> Floats:
    """The same at every move, so that only the sliders change the picture."""
    return np.random.default_rng(sample).standard_normal(
        (_MOST_PERSONS, 1 + _MOST_TRAITS + len(_ITEMS))
    )


def responses(values: Values) -> Responses:
    """The table that the widget describes: sliders, of which each trait has as many."""
    luck = _luck(int(values["sample"] or 0))[: values["persons"]]
    common, own, noise = np.split(luck, [1, 1 + _MOST_TRAITS], axis=1)
    shared, loading = values["correlation"], values["loading"]
    traits = np.sqrt(shared) * common + np.sqrt(1 - shared) * own
    homes = np.arange(len(_ITEMS)) * values["traits"] // len(_ITEMS)
    answers = 50 + 15 * (loading * traits[:, homes] + np.sqrt(1 - loading**2) * noise)
    return Responses(items=_ITEMS, ids=("",) * len(luck), answers=answers.round().clip(0, 100))


def _figure(scree: Scree) -> dict[str, Any]:
    """The check's scree plot, on an axis that stands still during most of a drag."""
    top = next(top for top in (3, 6, 12) if scree.eigenvalues[0] < 0.97 * top)
    plot, ends = scree_plot(scree), [0.5, len(_ITEMS) + 0.5]
    one = {"x": ends, "y": [1, 1], "mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    traces = [*plot["data"], {**one, "line": {"color": MUTED, "width": 1, "dash": "dot"}}]
    x_axis = {**plot["layout"]["xaxis"], "range": ends}
    return framed(traces, x_axis, titled("Eigenvalue", range=[0, top]))


def _view(values: Values) -> View:
    table = responses(values)
    structure = find_structure(table)
    (scree,) = structure.screes
    found = [own for name, own in structure.dimensions.items() if name not in structure.no_trait]
    above = int((scree.eigenvalues > scree.parallel).cumprod().sum())
    numbers = {
        "found": len(found),
        "above_noise": above,
        "above_one": int((scree.eigenvalues > 1).sum()),
        "alpha": SumScore.of(table.answers).alpha.value,
        **{f"eigenvalue_{k}": float(value) for k, value in enumerate(scree.eigenvalues[:4], 1)},
    }
    truth = spelt(values["traits"], "trait") if values["loading"] else "no trait"
    sentence = (
        f"The answers of {values['persons']} persons were simulated from {truth}. The check finds "
        f"{spelt(len(found), 'dimension') if found else 'no common trait'}."
    )
    facts = {
        "Eigenvalues above 1": str(numbers["above_one"]),
        "Above chance": str(above),
        "Dimensions found": str(len(found)),
        "Alpha of all items": number(numbers["alpha"]),
    }
    columns = {
        "component": np.arange(1, len(scree.eigenvalues) + 1),
        "eigenvalue": scree.eigenvalues,
        "unrelated_items": scree.parallel,
    }
    hidden = ["correlation"] if values["traits"] == 1 else []
    return View([_figure(scree)], sentence, numbers, columns, facts, hidden)


def _another(values: Values) -> Values:
    return {"sample": str(int(values["sample"] or 0) % 9999 + 1)}


DIMENSIONS = Widget(
    key="dimensions",
    title="Twelve sliders",
    introduction="The answers are simulated, and searched for dimensions as the check would.",
    controls=(
        Slider("correlation", "The traits correlate", default=0.3, low=0, high=0.95, step=0.05),
        Slider(
            "loading",
            "Loading",
            help="Each item’s correlation with its own trait.",
            default=0.7,
            low=0,
            high=0.9,
            step=0.05,
        ),
        Slider("persons", "Persons", default=300, low=40, high=_MOST_PERSONS, step=10),
        Slider("traits", "True traits", default=3, low=1, high=_MOST_TRAITS, step=1),
        Memory("sample", "The sample’s seed", pattern=r"[0-9]{1,4}"),
    ),
    presets=(Preset("Draw other persons", _another),),
    view=_view,
    plots=["The eigenvalues of the items’ correlations, and those that unrelated items reach"],
)
