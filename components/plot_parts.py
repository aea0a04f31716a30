"""Traces, axes and shapes that figures of every kind are built from, as plain data."""

from collections.abc import Iterable, Sequence
from typing import Any

from components.theme import MUTED

AXIS_ROOM = {"l": 64, "r": 16, "t": 48, "b": 54}
"""Margins for a legend and two titled axes. Plotly draws a figure twice if it has to make room."""

SIGNED_COLOURS = [
    [0, "rgba(213,94,0,1)"],
    [0.5, "rgba(213,94,0,0)"],
    [0.5, "rgba(15,127,196,0)"],
    [1, "rgba(15,127,196,1)"],
]
"""For correlations. It is clear at zero, so that it suits a light and a dark page."""


def titled(text: str, **axis: Any) -> dict[str, Any]:
    """An axis with a title."""
    return {"title": {"text": text}, **axis}


def labelled(labels: Sequence[str]) -> dict[str, Any]:
    """Ticks by position, because labels may look like numbers, or be alike once shortened."""
    return {"tickvals": list(range(len(labels))), "ticktext": list(labels)}


def row_axis(labels: Sequence[str], room: float = 0.5, **axis: Any) -> dict[str, Any]:
    """A row for each label, from 0 at the top, with `room` beyond the first and the last."""
    return {**labelled(labels), "range": [len(labels) - 1 + room, -room], **axis}


def upright(x: float, dash: str = "dot", width: float = 1) -> dict[str, Any]:
    """A reference line over the whole height of a plot."""
    line = {"color": MUTED, "width": width, "dash": dash}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def around(value: float, margin: float) -> tuple[float, float, float]:
    """A symmetric interval, as `interval_dots` takes it."""
    return value, value - margin, value + margin


def interval_dots(
    estimates: Iterable[tuple[float, float, float]],
    rows: Iterable[float | str],
    marker: dict[str, Any],
    thickness: float = 2,
    **trace: Any,
) -> dict[str, Any]:
    """Each (value, low, high) as a dot on its row, with a bar in the marker's colour."""
    points = list(estimates)
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [value for value, _, _ in points],
        "y": list(rows),
        "error_x": {
            "array": [high - value for value, _, high in points],
            "arrayminus": [value - low for value, low, _ in points],
            "color": marker["color"],
            "thickness": thickness,
            "width": 0,
        },
        "marker": marker,
        **trace,
    }
