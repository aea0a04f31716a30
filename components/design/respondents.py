"""How many respondents? Standard errors and sample sizes by length and placement of the scale."""

from typing import Any

from components.design.bars import Series, bars_figure
from components.design.controls import LINK
from components.design.style import link_colour, placement_trace
from components.plot_parts import AXIS_ROOM, titled
from components.theme import INK, MUTED, NEUTRAL
from components.widgets.controls import Choice, Slider
from components.widgets.widget import Values, View, Widget
from core.design.placement import CONVENTIONAL_SHARES, PLACEMENT_NAMES, PlacementKey
from core.design.precision import Plan, Precision, plan
from core.design.simulate import ALTERNATIVES, PART_WORTHS

_PLACEMENTS: tuple[PlacementKey, ...] = ("optimal", "equal_shares", "conventional")
_NO_RATING = "No rating"


def _tasks_each(values: Values) -> float:
    """How many independent tasks one respondent is worth."""
    return values["tasks"] / values["design_effect"]


def _needed(precision: Precision, values: Values) -> int:
    return precision.respondents(values["part_worth"], values["target"], _tasks_each(values))


def _errors(precision: Precision, values: Values) -> dict[str, float]:
    tasks = values["respondents"] * _tasks_each(values)
    return {name: precision.standard_error(name, tasks) for name in PART_WORTHS}


def _sample_figure(planned: Plan, points: int, own: Precision, values: Values) -> dict[str, Any]:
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


def _error_figure(planned: Plan, own: Precision, values: Values) -> dict[str, Any]:
    rated, unrated = (list(_errors(one, values).values()) for one in (own, planned.choice_only))
    series = [
        Series("Your scale", link_colour(values["link"]), rated, rated),
        Series(_NO_RATING, NEUTRAL, unrated, unrated),
    ]
    title = f"Standard error with {values['respondents']:,} respondents"
    return bars_figure(list(PART_WORTHS), series, titled(title, range=[0, 1.02 * max(unrated)]))


def _sentence(planned: Plan, points: int, own: Precision, values: Values) -> str:
    name, best = values["part_worth"], planned.scales["optimal"][points]
    sentence = (
        f"A standard error of {values['target']:.3f} on {name} takes {_needed(own, values):,} "
        f"respondents with this scale, and {_needed(planned.choice_only, values):,} with no rating."
    )
    if own is best:
        return sentence
    return sentence + (
        f" Optimal cuts would raise ω by {best.omega / own.omega - 1:z.0%} and save "
        f"{1 - best.variances[name] / own.variances[name]:z.0%} of the respondents. "
        "The two differ because ω measures the rating alone, at known cuts, while a study also "
        "learns from the choices and has to fit its cuts."
    )


def view(values: Values) -> View:
    planned = plan(values["link"], values["price_spread"], values["alternatives"])
    conventional = values["placement"] == "conventional"
    points = len(CONVENTIONAL_SHARES) if conventional else values["points"]
    own, best = planned.scales[values["placement"]][points], planned.scales["optimal"][points]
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
            "saving": 1 - best.variances[name] / own.variances[name],
        },
        table={
            "placement": [label for label, *_ in rows],
            "points": [length for _, length, _ in rows],
            "mean omega": [precision.omega for *_, precision in rows],
            "respondents needed": [_needed(precision, values) for *_, precision in rows],
            **{f"standard error of {term}": [row[term] for row in errors] for term in PART_WORTHS},
        },
        facts={
            "Respondents needed": f"{_needed(own, values):,}",
            f"SE of {name} with {values['respondents']:,}": f"{error:.4f}",
            "Mean ω": f"{own.omega:.3f}",
        },
        hidden=["points"] if conventional else [],
    )


WIDGET = Widget(
    key="scale-respondents",
    title="How many respondents?",
    introduction="For tasks with two three-level attributes, a and b, and a price.",
    controls=(
        Slider("target", "Target standard error", default=0.04, low=0.01, high=0.15, step=0.005),
        Choice(
            "part_worth", "Of the part-worth", default="price", options={n: n for n in PART_WORTHS}
        ),
        LINK,
        Choice(
            "placement",
            "Cuts",
            default="equal_shares",
            options={key: PLACEMENT_NAMES[key] for key in _PLACEMENTS},
        ),
        Slider("points", "Points on the scale", symbol="W", default=5, low=2, high=11, step=1),
        Slider("tasks", "Tasks per respondent", default=12, low=1, high=30, step=1),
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
            help="The SD of a shift that is added to all prices of a task.",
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
            help="How much differences between respondents inflate a variance. 1 assumes none.",
            more=True,
        ),
    ),
    view=view,
    plots=(
        "The respondents needed against the number of points, for each placement",
        "The standard error of each part-worth, with the rating and without it",
    ),
    page="/scale-design/respondents",
    alone=True,
)
