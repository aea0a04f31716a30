"""The plots of a slider result."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from components import theme
from components.figure import Figure, plot_text
from components.measurement.plots import numbers, shares_of_persons, trait_colour, trait_lines
from components.plot_parts import around, interval_dots, titled
from components.slider.looks import COLOURS, POSITIONS
from core.numerics.estimates import Z_95, Measure
from core.slider.result import CURVE_THETA, ModelResult, SliderResult
from core.slider.scores import Way

_THETA_AXIS = titled("Trait θ", range=[-3, 3])


def _legend_below(traces: list[dict[str, Any]]) -> dict[str, Any]:
    """With the height for it: on a phone each name takes a line, and would flatten the plot."""
    names = sum(trace.get("showlegend", True) for trace in traces)
    return {
        "height": 340 + 15 * min(names, 12),
        "margin": {"t": 10},
        "legend": {"yref": "container", "y": 0, "yanchor": "bottom"},
    }


def intervals(
    models: Sequence[ModelResult], measure: Callable[[ModelResult], Measure], title: str
) -> dict[str, Any]:
    """A row per model: a point with its 95% interval."""
    traces = [
        interval_dots(
            [around(measure(model).value, measure(model).margin)],
            [model.family.label + (" †" if model.improper else "")],
            theme.marker(POSITIONS[model.model], 11),
            hovertemplate=f"%{{y}}: %{{x:.3f}} ± {measure(model).margin:.3f}<extra></extra>",
        )
        for model in models
    ]
    layout = {
        "height": 110 + 30 * len(models),
        "showlegend": False,
        "xaxis": titled(title),
        "yaxis": {"type": "category", "autorange": "reversed", "tickfont": {"color": theme.INK}},
    }
    return {"data": traces, "layout": layout}


def differences(result: SliderResult, way: Way) -> Figure:
    figure = intervals(
        result.ranked(way), lambda model: model.behind[way], "Behind the best, per answer"
    )
    figure["layout"]["xaxis"] |= {"zeroline": True, "zerolinecolor": theme.MUTED}
    return figure


def _featured(result: SliderResult) -> set[str]:
    """The lines drawn at first: the best by either score, and the two best core models."""
    ranked = result.ranked(result.finest)
    core = [model for model in ranked if not model.family.made_for]
    return {model.model for model in (result.ranked()[0], ranked[0], *core[:2])}


def _model_line(
    model: ModelResult, x: NDArray[Any], y: NDArray[Any], shown: bool = True
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": model.family.label,
        "x": numbers(x),
        "y": numbers(y),
        "line": theme.line(POSITIONS[model.model], 2),
        "visible": shown or "legendonly",
        "hovertemplate": "%{y:.3~f} at %{x:.3~f}",
    }


def histogram(result: SliderResult, index: int) -> Figure:
    """On a square-root scale, so that a pile does not flatten all the rest."""
    summary, featured = result.items[index], _featured(result)
    widths = np.diff(summary.bars, append=summary.steps + 1)
    x = summary.in_units((summary.bars + (widths - 1) / 2) / summary.steps)
    if widths.max() > 1:
        # The bounds' own bars would be hairlines, so they stand just outside at full width.
        x[[0, -1]] += np.array([-0.5, 0.5]) * widths.max() * summary.step

    def shares(values: NDArray[Any]) -> dict[str, Any]:
        return {"customdata": numbers(values), "hovertemplate": "%{customdata:.1%} at %{x:.4~g}"}

    bars = {
        "type": "bar",
        "name": "Answers",
        "x": numbers(x),
        "y": numbers(np.sqrt(summary.shares)),
        "width": 0.9 * widths.max() * summary.step,
        "marker": {"color": theme.translucent(theme.NEUTRAL, 0.55)},
        **shares(summary.shares),
    }
    lines = []
    for model in result.models:
        expected = model.curves.histograms[index, : x.size]
        lines.append(
            _model_line(model, x, np.sqrt(expected), model.model in featured) | shares(expected)
        )
    ticks = np.array([0, 0.25, 1, 2, 5, 10, 20, 30, 50, 75, 100])
    layout = {
        **_legend_below([bars, *lines]),
        "xaxis": titled(plot_text(summary.item.name), showgrid=False),
        "yaxis": titled(
            "Share of answers",
            tickvals=numbers(np.sqrt(ticks / 100)),
            ticktext=[f"{tick:g}%" for tick in ticks],
            rangemode="tozero",
        ),
    }
    return {"data": [bars, *lines], "layout": layout}


def _over_theta(traces: list[dict[str, Any]], y_axis: dict[str, Any]) -> dict[str, Any]:
    layout = {**_legend_below(traces), "xaxis": _THETA_AXIS, "yaxis": y_axis}
    return {"data": traces, "layout": layout}


def item_means(result: SliderResult, index: int) -> Figure:
    summary, featured = result.items[index], _featured(result)
    traces = [
        _model_line(m, CURVE_THETA, summary.in_units(m.curves.means[:, index]), m.model in featured)
        for m in result.models
    ]
    return _over_theta(
        traces, titled("Expected answer", range=numbers(summary.in_units(np.array([-0.05, 1.05]))))
    )


def item_information(result: SliderResult, index: int) -> Figure:
    featured = _featured(result)
    traces = [
        _model_line(m, CURVE_THETA, m.curves.information[:, index], m.model in featured)
        for m in result.models
    ]
    return _over_theta(traces, titled("Information", rangemode="tozero"))


def _item_lines(result: SliderResult, values: NDArray[Any]) -> list[dict[str, Any]]:
    return [
        {
            "type": "scatter",
            "mode": "lines",
            "name": plot_text(summary.item.name),
            "x": numbers(CURVE_THETA),
            "y": numbers(values[:, index]),
            "line": theme.line(index // len(theme.PALETTE) + 1, 2) | {"color": theme.colour(index)},
            "showlegend": len(result.items) <= 20,
            "hovertemplate": "%{y:.3~f} at %{x:.3~f}",
        }
        for index, summary in enumerate(result.items)
    ]


def model_means(result: SliderResult, model: ModelResult) -> Figure:
    y_axis = titled(
        "Expected answer, as a share of the scale", range=[-0.05, 1.05], tickformat=".0%"
    )
    return _over_theta(_item_lines(result, model.curves.means), y_axis)


def model_information(result: SliderResult, model: ModelResult) -> Figure:
    return _over_theta(
        _item_lines(result, model.curves.information), titled("Information", rangemode="tozero")
    )


def total_information(result: SliderResult) -> Figure:
    """A line for each model or, with several traits, for each trait under the scoring model."""
    y_axis = titled("Information of its items", rangemode="tozero")
    if len(result.dimensions) > 1:
        homes = np.array([one.item.dimension for one in result.items])
        information = result.scoring.curves.information
        curves = {name: information @ (homes == name) for name in result.dimensions}
        return trait_lines(CURVE_THETA, curves, y_axis)
    featured = _featured(result)
    traces = [
        _model_line(m, CURVE_THETA, m.curves.information.sum(axis=1), m.model in featured)
        for m in result.models
    ]
    return _over_theta(traces, y_axis)


def _diagonal(low: float, high: float) -> dict[str, Any]:
    line = {"color": theme.MUTED, "width": 1, "dash": "dot"}
    return {"type": "line", "x0": low, "y0": low, "x1": high, "y1": high, "line": line}


def predicted_against_actual(model: ModelResult) -> Figure:
    found, colour = model.calibration, COLOURS[model.model]
    middles = numbers((np.arange(len(found.counts)) + 0.5) / len(found.counts))
    cloud = {
        "type": "heatmap",
        "x": middles,
        "y": middles,
        "z": numbers(np.sqrt(found.counts)),
        "customdata": found.counts.tolist(),
        "colorscale": [[0, theme.translucent(colour, 0)], [1, theme.translucent(colour, 0.85)]],
        "zmin": 0,
        "showscale": False,
        "hovertemplate": "%{customdata} answers<extra></extra>",
    }
    means = {
        "type": "scatter",
        "mode": "markers",
        "x": numbers(found.predicted),
        "y": numbers(found.actual),
        "error_y": {"array": numbers(Z_95 * found.se), "width": 0, "color": theme.INK},
        "marker": {"color": theme.INK, "size": 7},
        "hovertemplate": "Predicted %{x:.0%}, actual %{y:.0%}<extra></extra>",
    }
    share = {"range": [-0.03, 1.03], "tickformat": ".0%", "showgrid": False, "showline": True}
    layout = {
        "height": 440,
        "showlegend": False,
        "shapes": [_diagonal(0, 1)],
        "xaxis": titled("Predicted, as a share of the scale", **share),
        "yaxis": titled("Actual", **share),
    }
    return {"data": [cloud, means], "layout": layout}


def _person_clouds(
    result: SliderResult, model: ModelResult, x: NDArray[Any], y: NDArray[Any]
) -> list[dict[str, Any]]:
    """At most 1,000 scores, evenly spread over x. Sorting also unties them from their rows."""
    traces, several = [], len(result.dimensions) > 1
    for index, name in enumerate(result.dimensions):
        order = np.argsort(x[:, index])[: np.isfinite(x[:, index]).sum()]
        count = min(order.size, 1000 // len(result.dimensions))
        shown = order[np.linspace(0, order.size - 1, count).astype(int)]
        colour = trait_colour(index) if several else COLOURS[model.model]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plot_text(name),
                "showlegend": several,
                "x": numbers(x[shown, index]),
                "y": numbers(y[shown, index]),
                "marker": {"color": theme.translucent(colour, 0.6), "size": 6},
                "hovertemplate": "%{x:.2f}, %{y:.2f}<extra></extra>",
            }
        )
    return traces


def score_distribution(result: SliderResult, model: ModelResult) -> Figure:
    series = dict(zip(result.dimensions, model.scores.T, strict=True))
    return shares_of_persons(series, np.linspace(-3.75, 3.75, 16), titled("Score θ"))


def score_precision(result: SliderResult, model: ModelResult) -> Figure:
    traces = _person_clouds(result, model, model.scores, model.score_sds)
    layout = {"xaxis": titled("Score θ"), "yaxis": titled("Its standard error", rangemode="tozero")}
    return {"data": traces, "layout": _legend_below(traces) | layout}


def scores_against(result: SliderResult, model: ModelResult, other: ModelResult) -> Figure:
    traces = _person_clouds(result, model, other.scores, model.scores)
    layout = {
        "shapes": [_diagonal(float(np.nanmin(other.scores)), float(np.nanmax(other.scores)))],
        "xaxis": titled(f"θ under {other.family.label}"),
        "yaxis": titled(f"θ under {model.family.label}"),
    }
    return {"data": traces, "layout": _legend_below(traces) | layout}
