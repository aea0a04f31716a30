"""How many respondents? Standard errors and sample sizes by length and placement of the scale."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc

from components.design.bars import Series, bars_figure
from components.design.controls import LINK
from components.design.style import link_colour, placement_trace
from components.figure import plot_text
from components.plot_parts import AXIS_ROOM, titled
from components.theme import INK, MUTED, NEUTRAL
from components.widgets.controls import Choice, Control, Identity, Slider
from components.widgets.widget import Preset, Values, View, Widget
from core.design.conjoint.request import ConjointRequest
from core.design.links import LINKS
from core.design.placement import CONVENTIONAL_SHARES, PLACEMENT_NAMES, PlacementKey
from core.design.plan import SOURCE_ATTRIBUTES, Plan, read_attributes, simulated_study
from core.design.precision import Outlook, Precision, outlook
from core.design.simulate import ALTERNATIVES
from core.errors import InputError
from core.tables.phrases import shortened

if TYPE_CHECKING:
    import pandas as pd

_PLACEMENTS: tuple[PlacementKey, ...] = ("optimal", "equal_shares", "conventional")
_NO_RATING = "No rating"
_MOST_BARS = 7
_LONGEST_TEXT = 1500
"""With the other values, the attributes must fit into an address."""
_COFFEE = """\
Brand: Alder, Brook (0.6), Crest (-0.4)
Roast: dark, medium (0.5)
Price: 5, 7, 9, 11 (-0.3 per unit)"""


@dataclass(frozen=True, kw_only=True)
class _Attributes(Control):
    def read(self, text: str) -> str:
        if len(text) > _LONGEST_TEXT:
            raise InputError(f"Shorten the attributes to {_LONGEST_TEXT:,} characters.")
        read_attributes(text)
        return text

    def checked(self, text: str) -> str:
        """Its refusals already name the line."""
        return self.read(text)

    def component(self, identity: Identity, value: str) -> dmc.Textarea:
        return dmc.Textarea(
            id=identity,
            value=value,
            label=self.label,
            description=self.help,
            autosize=True,
            minRows=3,
            debounce=500,
            spellCheck=False,
        )


@dataclass(frozen=True, kw_only=True)
class _PartWorth(Control):
    """Its options follow the attributes: the view names them, and `assets/design.js` sets them."""

    def read(self, text: str) -> str:
        return text

    def component(self, identity: Identity, value: str) -> dmc.Select:
        return dmc.Select(
            id=identity, value=value, data=[value], label=self.label, allowDeselect=False
        )


def _plan(values: Values) -> Plan:
    numbers = {name: values[name] for name in Plan._fields if name != "attributes"}
    return Plan(read_attributes(values["attributes"]), **numbers)


def _points(values: Values) -> int:
    return len(CONVENTIONAL_SHARES) if values["placement"] == "conventional" else values["points"]


def study(values: Values, seed: int) -> tuple["pd.DataFrame", ConjointRequest]:
    """A simulated study of the plan, and the request that fits it."""
    plan, link = _plan(values), values["link"]
    cuts = outlook(link, plan).scales[values["placement"]][_points(values)].cuts
    return simulated_study(plan, LINKS[link], cuts, values["respondents"], values["tasks"], seed)


def _needed(precision: Precision, values: Values) -> int:
    target = values["target"] / values["design_effect"] ** 0.5
    return precision.respondents(values["part_worth"], target, values["tasks"])


def _errors(precision: Precision, values: Values) -> dict[str, float]:
    size = values["respondents"] / values["design_effect"], values["tasks"]
    return {name: precision.standard_error(name, *size) for name in precision.within}


def _saving(own: Precision, best: Precision, values: Values) -> float:
    asked = values["part_worth"], values["tasks"]
    return 1 - best.variance(*asked) / own.variance(*asked)


def _sample_figure(planned: Outlook, points: int, own: Precision, values: Values) -> dict[str, Any]:
    hover = {"hovertemplate": "%{x} points: %{y:,} respondents"}
    traces = [
        {
            **placement_trace(values["link"], key),
            "name": PLACEMENT_NAMES[key],
            "x": list(by_points),
            "y": [_needed(precision, values) for precision in by_points.values()],
            **hover,
        }
        for key, by_points in planned.scales.items()
    ]
    lengths, unrated = list(planned.scales["optimal"]), _needed(planned.choice_only, values)
    without = {
        "x": lengths,
        "y": [unrated] * len(lengths),
        "mode": "lines",
        "name": _NO_RATING,
        "line": {"color": MUTED, "dash": "dot"},
        "hovertemplate": "%{y:,} respondents",
    }
    ring = {
        "x": [points],
        "y": [_needed(own, values)],
        "mode": "markers",
        "name": "Your scale",
        "marker": {"symbol": "circle-open", "size": 20, "color": INK},
        **hover,
    }
    fewest = _needed(planned.scales["optimal"][lengths[-1]], values)
    room = 0.1 * (unrated - fewest) + 1
    layout = {
        "height": 320,
        "margin": AXIS_ROOM,
        "xaxis": titled(
            "Points on the scale, W", dtick=1, tickangle=0, range=[1.6, lengths[-1] + 0.4]
        ),
        "yaxis": titled("Respondents needed", range=[max(fewest - room, 0), unrated + room]),
    }
    return {"data": [*traces, without, ring], "layout": layout}


def _error_figure(planned: Outlook, own: Precision, values: Values) -> dict[str, Any]:
    errors = [_errors(one, values) for one in (own, planned.choice_only)]
    worst = sorted(errors[0], key=lambda name: (name != values["part_worth"], -errors[0][name]))
    names = [name for name in errors[0] if name in worst[:_MOST_BARS]]
    rated, unrated = ([one[name] for name in names] for one in errors)
    series = [
        Series("Your scale", link_colour(values["link"]), rated, rated),
        Series(_NO_RATING, NEUTRAL, unrated, unrated),
    ]
    title = f"Standard error with {values['respondents']:,} respondents"
    if len(names) < len(worst):
        title += ": the largest"
    # The bars break a label at its spaces, which is wanted only between attribute and level.
    parts = (name.replace(" per ", "=per ").split("=", 1) for name in names)
    labels = [
        " ".join(plot_text(shortened(part, 16)).replace(" ", "\N{NO-BREAK SPACE}") for part in own)
        for own in parts
    ]
    return bars_figure(labels, series, titled(title, range=[0, 1.02 * max(unrated)]))


def _sentence(planned: Outlook, points: int, own: Precision, values: Values) -> str:
    name, best = values["part_worth"], planned.scales["optimal"][points]
    sentence = (
        f"A standard error of {values['target']:.3f} on {name} takes {_needed(own, values):,} "
        f"respondents with this scale, and {_needed(planned.choice_only, values):,} with no rating."
    )
    if own is best:
        return sentence
    return sentence + (
        f" Optimal cuts would raise ω by {best.omega / own.omega - 1:z.0%} and save "
        f"{_saving(own, best, values):z.0%} of the respondents. "
        "The two differ because ω measures the rating alone, at known cuts, while a study also "
        "learns from the choices and has to fit its cuts."
    )


def view(values: Values) -> View:
    plan, points = _plan(values), _points(values)
    planned = outlook(values["link"], plan)
    own, best = planned.scales[values["placement"]][points], planned.scales["optimal"][points]
    corrected = {}
    if values["part_worth"] not in own.within:
        corrected["part_worth"] = max(own.within, key=lambda n: own.variance(n, values["tasks"]))
    values = {**values, **corrected}
    name = values["part_worth"]
    rows = [(_NO_RATING, 0, planned.choice_only)] + [
        (PLACEMENT_NAMES[key], length, precision)
        for key, by_points in planned.scales.items()
        for length, precision in by_points.items()
    ]
    errors = [_errors(precision, values) for *_, precision in rows]
    error = _errors(own, values)[name]
    return View(
        figures=[_sample_figure(planned, points, own, values), _error_figure(planned, own, values)],
        sentence=_sentence(planned, points, own, values),
        numbers={
            "needed": _needed(own, values),
            "needed_without_rating": _needed(planned.choice_only, values),
            "standard_error": error,
            "omega": own.omega,
            "omega_gain": best.omega / own.omega - 1,
            "saving": _saving(own, best, values),
        },
        table={
            "placement": [label for label, *_ in rows],
            "points": [length for _, length, _ in rows],
            "mean omega": [precision.omega for *_, precision in rows],
            "respondents needed": [_needed(precision, values) for *_, precision in rows],
            **{f"standard error of {term}": [row[term] for row in errors] for term in own.within},
        },
        facts={
            "Respondents needed": f"{_needed(own, values):,}",
            f"SE of {name} with {values['respondents']:,}": f"{error:.4f}",
            "Mean ω": f"{own.omega:.3f}",
        },
        hidden=["points"] * (values["placement"] == "conventional")
        + ["price_spread"] * (plan.price is None),
        corrected=corrected,
        extra={"part_worths": list(own.within)},
    )


WIDGET = Widget(
    key="scale-respondents",
    title="How many respondents?",
    introduction="Enter your own attributes, and how much you expect respondents to differ.",
    controls=(
        _Attributes(
            "attributes",
            "Attributes and levels",
            default=SOURCE_ATTRIBUTES,
            help="A line each, as in “Size: small, large (0.5)”. Brackets hold part-worths.",
        ),
        Slider("tasks", "Tasks per respondent", default=12, low=1, high=30, step=1),
        Slider(
            "scale_use_sd",
            "SD of scale use",
            default=1.0,
            low=0.0,
            high=2.0,
            step=0.25,
            help="How far respondents differ in their ratings of the same average product.",
        ),
        Slider(
            "part_worth_sd",
            "SD of part-worths",
            default=0.3,
            low=0.0,
            high=1.0,
            step=0.05,
            help="How far they differ in what a level, or half a numeric range, is worth to them.",
        ),
        Slider("target", "Target standard error", default=0.04, low=0.01, high=0.15, step=0.005),
        _PartWorth("part_worth", "Of the part-worth", default="price"),
        LINK,
        Choice(
            "placement",
            "Cuts",
            default="equal_shares",
            options={key: PLACEMENT_NAMES[key] for key in _PLACEMENTS},
        ),
        Slider("points", "Points on the scale", symbol="W", default=5, low=2, high=11, step=1),
        Slider(
            "respondents",
            "Respondents you plan",
            default=300,
            low=50,
            high=2000,
            step=10,
            limits=(1, 1_000_000),
        ),
        Slider(
            "price_spread",
            "Price shift between tasks",
            symbol="σ",
            default=0.0,
            low=0.0,
            high=2.0,
            step=0.25,
            help="The SD of a shift on all prices of a task, in halves of their range.",
            more=True,
        ),
        Slider(
            "alternatives",
            "Alternatives per task",
            symbol="J",
            default=ALTERNATIVES,
            low=2,
            high=8,
            step=1,
            more=True,
        ),
        Slider(
            "design_effect",
            "Design effect",
            default=1.0,
            low=1.0,
            high=4.0,
            step=0.1,
            help="How much weighting or sampling in clusters inflates a variance.",
            more=True,
        ),
    ),
    view=view,
    presets=(Preset("An example with names", {"attributes": _COFFEE}),),
    plots=(
        "The respondents needed against the number of points, for each placement",
        "The standard error of each part-worth, with the rating and without it",
    ),
    page="/scale-design/respondents",
    alone=True,
)
