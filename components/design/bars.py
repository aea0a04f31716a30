"""Grouped bars for live plots, drawn as filled outlines.

Plotly redraws its own bars about four times more slowly, which a drag cannot afford.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from components.theme import INK


class Series(NamedTuple):
    name: str
    colour: str
    lengths: Sequence[float]
    values: Sequence[float]
    """What is printed at the end of each bar. NaN leaves the bar out."""
    intervals: tuple[Sequence[float], Sequence[float]] | None = None


def bars_figure(
    labels: Sequence[str],
    series: Sequence[Series],
    axis: dict[str, Any],
    style: str = ".4f",
    group: float = 0.8,
) -> dict[str, Any]:
    """A row for each label. `axis` is the horizontal one, and must give its range.

    `group` is the share of a row that its bars fill.
    """
    thickness = group / len(series)
    offsets = thickness * (np.arange(len(series)) + 0.5) - group / 2
    middles = np.add.outer(offsets, np.arange(len(labels)))
    bars = [
        {
            "name": one.name,
            "x": np.outer(np.nan_to_num(one.lengths), [0.0, 1, 1, 0]).ravel(),
            "y": np.add.outer(middle, np.array([-1, -1, 1, 1]) * thickness / 2).ravel(),
            "mode": "none",
            "fill": "toself",
            "fillcolor": one.colour,
        }
        for one, middle in zip(series, middles, strict=True)
    ]
    bars += [
        {
            "x": np.column_stack([*one.intervals, middle * np.nan]).ravel(),
            "y": middle.repeat(3),
            "mode": "lines",
            "line": {"color": INK, "width": 1.5},
            "showlegend": False,
        }
        for one, middle in zip(series, middles, strict=True)
        if one.intervals
    ]
    ends = np.concatenate([one.intervals[1] if one.intervals else one.lengths for one in series])
    values = {
        "x": ends + 0.006 * axis["range"][1],
        "y": middles.ravel(),
        "text": [format(value, style) for one in series for value in one.values],
        "mode": "text",
        "textposition": "middle right",
        "textfont": {"color": INK, "size": 12},
        "cliponaxis": False,
        "showlegend": False,
    }
    fixed = {"automargin": False, "fixedrange": True}
    longest_word = max(len(word) for label in labels for word in label.split(" "))
    layout = {
        "height": 290,
        "margin": {"l": 14 + 6.5 * longest_word, "r": 48, "t": 30, "b": 46, "autoexpand": False},
        "hovermode": False,
        "legend": {"traceorder": "normal"},
        "xaxis": {**axis, **fixed, "tickangle": 0},
        "yaxis": {
            "range": [len(labels) - 0.5, -0.5],
            "tickvals": list(range(len(labels))),
            "ticktext": [label.replace(" ", "<br>") for label in labels],
            "tickfont": {"size": 12},
            "ticklabelstandoff": 6,
            "showgrid": False,
            **fixed,
        },
    }
    return {"data": [*bars, values], "layout": layout}
