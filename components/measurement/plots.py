"""Figures of traits and items, from plain numbers. Each has one pair of axes, so that it prints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from components.figure import plot_text
from components.numerals import number
from components.plot_parts import SIGNED_COLOURS, labelled, row_axis, titled
from components.theme import INK, MUTED, colour, line, translucent
from core.measurement.structure import Scree
from core.numerics.arrays import Floats
from core.tables.phrases import shortened

Plain = dict[str, Any]

TRAIT = "Trait (SDs from the mean)"

_ROW_HEIGHT = 20
_HISTOGRAM_ROWS = 3
_MOST_EIGENVALUES = 15


def trait_colour(position: int) -> str:
    """The palette's first colour is kept for warnings, and its third is close to the second."""
    return colour((1, 3, 6, 5, 4, 2, 7, 8, 9)[position % 9])


def label(name: str, length: int = 24) -> str:
    return plot_text(shortened(name, length))


def numbers(values: ArrayLike) -> list[Any]:
    """With None for NaN, which Plotly leaves out."""
    rounded = np.round(np.asarray(values, float), 5)
    return np.ma.masked_invalid(rounded).tolist()


def rows_height(count: int) -> int:
    return max(_ROW_HEIGHT * count + 110, 220)


def curve(name: str, x: ArrayLike, y: ArrayLike, stroke: Plain) -> Plain:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": label(name, 40),
        "x": numbers(x),
        "y": numbers(y),
        "line": stroke,
        "hovertemplate": "%{y:.2f} at %{x:.2~f}",
    }


def trait_lines(theta: Floats, curves: Mapping[str, Floats], y_axis: Plain) -> Plain:
    """A named line for each trait or group."""
    traces = [
        curve(name, theta, values, line(place + 1, 2) | {"color": trait_colour(place)})
        for place, (name, values) in enumerate(curves.items())
    ]
    layout = {"height": 340, "xaxis": titled(TRAIT, range=[-3, 3]), "yaxis": y_axis}
    return {"data": traces, "layout": layout}


def shares_of_persons(series: Mapping[str, Floats], edges: Floats, x_axis: Plain) -> Plain:
    """A histogram of each series. The outer bars take what lies beyond, so no extreme shows."""
    data, width = [], float(0.9 * (edges[1] - edges[0]) / len(series))
    for place, (name, values) in enumerate(series.items()):
        if (known := values[np.isfinite(values)].clip(edges[0], edges[-1])).size:
            shares = 100 * np.histogram(known, edges)[0] / known.size
            bars: Plain = {
                "type": "bar",
                "x": numbers((edges[:-1] + edges[1:]) / 2),
                "y": numbers(shares),
            }
            bars |= {"hovertemplate": "%{y:.1f}% near %{x}", "name": label(name), "width": width}
            data.append({**bars, "marker": {"color": trait_colour(place)}})
    layout = {"xaxis": x_axis, "yaxis": titled("Persons (%)"), "bargap": 0.1, "height": 320}
    return {"data": data, "layout": layout}


def scree_plot(scree: Scree) -> Plain:
    shown = slice(_MOST_EIGENVALUES)
    places = np.arange(1, len(scree.eigenvalues) + 1)[shown]
    found = curve("The answers", places, scree.eigenvalues[shown], line(1, 2))
    found |= {"mode": "lines+markers", "marker": {"color": colour(1), "size": 8}}
    chance = {"color": MUTED, "dash": "dash", "width": 2}
    layout = {
        "height": 320,
        "xaxis": titled("Component", tickvals=places.tolist(), ticktext=list(map(str, places))),
        "yaxis": titled("Eigenvalue", rangemode="tozero"),
    }
    return {
        "data": [found, curve("Unrelated items", places, scree.parallel[shown], chance)],
        "layout": layout,
    }


def triangle_map(names: Sequence[str], values: Floats, limit: float, height: int) -> Plain:
    """The pairs below the diagonal of a matrix of correlations. `limit` gets the full colour."""
    below = np.where(np.tri(len(names), k=-1), values, np.nan)[1:, :-1]
    labels = [label(name, 18) for name in names]
    cells = {
        "type": "heatmap",
        "z": numbers(below),
        "text": [["" if np.isnan(one) else number(one) for one in row] for row in below],
        "texttemplate": "%{text}" if len(names) <= 10 else "",
        "textfont": {"color": INK},
        "zmin": -limit,
        "zmax": limit,
        "colorscale": SIGNED_COLOURS,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "hovertemplate": "%{y} and %{x}: %{text}<extra></extra>",
    }
    layout = {
        "height": height,
        "xaxis": {
            **labelled(labels[:-1]),
            "showgrid": False,
            "tickangle": -35,
            "ticklabeloverflow": "allow",
        },
        "yaxis": row_axis(labels[1:], showgrid=False),
    }
    return {"data": [cells], "layout": layout}


@dataclass(frozen=True)
class WrightPanel:
    """One trait of a Wright map."""

    name: str
    theta: Floats
    """Evenly spaced."""
    shares: Floats
    """Of the persons whose score is nearest to each `theta`."""
    items: Sequence[str]
    locations: Sequence[float]
    thresholds: Sequence[Sequence[float]]
    intervals: Floats | None = None
    """(2, items): the ends of the locations' intervals."""


def _wright_traces(panel: WrightPanel, rows: Floats, fill: str) -> Iterator[Plain]:
    yield {
        "type": "bar",
        "x": numbers(panel.theta),
        "y": numbers(-(_HISTOGRAM_ROWS - 0.7) * panel.shares / panel.shares.max()),
        "base": float(rows.min() - 0.7),
        "width": float(0.9 * (panel.theta[1] - panel.theta[0])),
        "customdata": numbers(panel.shares),
        "marker": {"color": translucent(fill, 0.55)},
        "hovertemplate": "%{customdata:.1%} of the persons near %{x:.1f}<extra></extra>",
    }
    marks = {
        "Threshold": (
            np.concatenate(panel.thresholds),
            np.repeat(rows, [len(own) for own in panel.thresholds]),
            {"color": translucent(MUTED, 0.7), "size": 6, "symbol": "diamond"},
        ),
        "Location": (np.array(panel.locations), rows, {"color": fill, "size": 10}),
    }
    for name, (x, y, marker) in marks.items():
        dots: Plain = {"type": "scatter", "mode": "markers", "x": numbers(x), "y": numbers(y)}
        if name == "Location" and panel.intervals is not None:
            below, above = map(numbers, np.abs(panel.intervals - x))
            dots["error_x"] = {"array": above, "arrayminus": below, "color": fill, "width": 0}
        yield {**dots, "marker": marker, "hovertemplate": f"{name}: %{{x:.2f}}<extra></extra>"}


def wright_map(panels: Sequence[WrightPanel]) -> Plain:
    """For each trait, the persons above the items, the hardest item first."""
    traces: list[Plain] = []
    ticks: dict[float, str] = {}
    top = 0
    for place, panel in enumerate(panels):
        rows = top + _HISTOGRAM_ROWS + np.argsort(np.argsort(-np.array(panel.locations)))
        traces += _wright_traces(panel, rows, trait_colour(place))
        ticks[top + _HISTOGRAM_ROWS / 2] = f"Persons: {label(panel.name, 18)}"
        ticks |= dict(zip(rows.tolist(), map(label, panel.items), strict=True))
        top += _HISTOGRAM_ROWS + len(panel.items)
    rows_axis = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "showgrid": False}
    layout = {
        "height": rows_height(top) - 40,
        "showlegend": False,
        "barmode": "overlay",
        "xaxis": titled(TRAIT, range=[-4.2, 4.2]),
        "yaxis": {**rows_axis, "range": [top, -0.5]},
    }
    return {"data": traces, "layout": layout}
