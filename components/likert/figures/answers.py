"""The answers before any model: their shares, correlations and direction."""

from collections.abc import Sequence

import numpy as np

from components.figure import plot_text
from components.likert.figures.parts import Plain, category_colours, height, rows, ticks
from components.plot_parts import SIGNED_COLOURS, titled, upright
from components.theme import WARNING, colour
from core.likert.result import Keying, Scale
from core.tables.phrases import shortened


def response_bars(scale: Scale) -> Plain:
    """Each item's shares, spreading both ways from the middle of the scale."""
    shares = scale.counts / np.maximum(scale.counts.sum(axis=1, keepdims=True), 1)
    count = len(scale.codes)
    below_middle = shares @ np.clip(count / 2 - np.arange(count), 0, 1)
    starts = shares.cumsum(axis=1) - shares - below_middle[:, None]
    labels = scale.labels or ("",) * count
    bars = []
    for k, fill in enumerate(category_colours(count)):
        name = plot_text(shortened(f"{scale.codes[k]:g} {labels[k]}".strip(), 24))
        hover = zip(scale.items, scale.counts[:, k], shares[:, k], strict=True)
        bars.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "y": list(range(len(scale.items))),
                "x": shares[:, k].tolist(),
                "base": starts[:, k].tolist(),
                "marker": {"color": fill},
                "hoverinfo": "text",
                "hovertext": [
                    f"{plot_text(shortened(item, 70))}<br>{name}: {answers} ({share:.0%})"
                    for item, answers, share in hover
                ],
            }
        )
    marks = np.linspace(-1, 1, 9)
    axis = titled(
        "Share of the answers", tickvals=marks.tolist(), ticktext=[f"{abs(m):.0%}" for m in marks]
    )
    layout = {
        "barmode": "overlay",
        "bargap": 0.22,
        "height": height(len(scale.items)),
        "xaxis": axis,
        "yaxis": rows(scale.items),
        "shapes": [upright(0, "solid")],
    }
    return {"data": bars, "layout": layout}


def _height(items: int) -> int:
    return max(height(items), 360)


def direction_bars(keying: Keying, names: Sequence[str], order: Sequence[int]) -> Plain:
    ordered = [names[index] for index in order]
    values = keying.agreement[list(order)]
    bar = {
        "type": "bar",
        "orientation": "h",
        "x": values.tolist(),
        "y": list(range(len(ordered))),
        "marker": {"color": [WARNING if n in keying.against else colour(1) for n in ordered]},
        "hoverinfo": "text",
        "hovertext": [
            f"{plot_text(shortened(name, 70))}: {value:.2f}"
            for name, value in zip(ordered, values, strict=True)
        ],
    }
    layout = {
        "height": _height(len(ordered)),
        "bargap": 0.3,
        "xaxis": titled("Correlation with its dimension"),
        "yaxis": rows(ordered),
        "shapes": [upright(0, "solid")],
    }
    return {"data": [bar], "layout": layout}


def correlation_map(keying: Keying, names: Sequence[str], order: Sequence[int]) -> Plain:
    ordered = [names[index] for index in order]
    matrix = keying.correlations[np.ix_(order, order)].astype(float).round(2).astype(object)
    np.fill_diagonal(matrix, None)
    cells = {
        "type": "heatmap",
        "z": matrix.tolist(),
        "zmin": -0.8,
        "zmax": 0.8,
        "colorscale": SIGNED_COLOURS,
        "colorbar": {"thickness": 10, "outlinewidth": 0},
        "hoverongaps": False,
        "hovertemplate": "%{y} and %{x}: %{z}<extra></extra>",
    }
    layout = {
        "height": _height(len(ordered)),
        "xaxis": {**ticks(ordered, 14), "showgrid": False, "tickangle": -90},
        "yaxis": {**rows(ordered), **ticks(ordered, 14), "showgrid": False},
    }
    return {"data": [cells], "layout": layout}
