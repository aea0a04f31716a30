"""Whether fits predict well and have converged."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from components.figure import plot_text
from components.likert.figures.parts import Plain, ticks
from components.plot_parts import around, interval_dots, row_axis, titled, upright
from components.theme import INK, MUTED, colour, marker, translucent
from core.likert.comparison import Comparison
from core.likert.fit_record import Estimates, Traces
from core.likert.models import MODELS, STRUCTURES
from core.numerics.estimates import Z_95
from core.tables.phrases import shortened

MOST_TRACES = 16


def loo_differences(comparison: Comparison) -> Plain:
    traces, labels = [], []
    for place, row in enumerate(comparison.rows):
        model, structure = MODELS[row.specification.model], row.specification.structure
        look = marker(list(MODELS).index(model.key), 11)
        if row.warnings:
            look["symbol"] += "-open"
        warned = " (unreliable)" if row.warnings else ""
        lines = [*model.label.split(", "), STRUCTURES[structure].label.lower() + warned]
        labels.append("<br>".join(lines))
        traces.append(
            interval_dots(
                [around(row.difference, Z_95 * row.difference_se)],
                [place],
                look,
                hoverinfo="text",
                hovertext=f"{row.difference:.1f} (SE {row.difference_se:.1f}){warned}",
            )
        )
    layout = {
        "height": (30 + 16 * max(label.count("<br>") for label in labels)) * len(labels) + 80,
        "showlegend": False,
        "margin": {"t": 10},
        "xaxis": titled("elpd, less the best"),
        "yaxis": row_axis(labels),
        "shapes": [upright(0)],
    }
    return {"data": traces, "layout": layout}


def predictive_bars(
    names: Sequence[str], observed: NDArray[np.int64], replicated: Estimates
) -> Plain:
    x, middle = list(range(len(names))), replicated.median
    bars = {
        "type": "bar",
        "name": "Observed",
        "x": x,
        "y": observed.tolist(),
        "marker": {"color": translucent(colour(1), 0.5)},
        "hovertemplate": "%{y}",
    }
    points = {
        "type": "scatter",
        "mode": "markers",
        "name": "Replicated",
        "x": x,
        "y": middle.tolist(),
        "marker": {"color": INK, "size": 7},
        "error_y": {
            "array": (replicated.high - middle).tolist(),
            "arrayminus": (middle - replicated.low).tolist(),
            "color": INK,
            "thickness": 1.5,
            "width": 4,
        },
        "hovertemplate": "%{y:.0f}",
    }
    axes = {"xaxis": titled("Category", **ticks(names)), "yaxis": titled("Answers")}
    return {"data": [bars, points], "layout": {"height": 340, **axes}}


def trace_pages(traces: Traces) -> list[range]:
    count = len(traces.names)
    return [range(i, min(i + MOST_TRACES, count)) for i in range(0, count, MOST_TRACES)]


def trace_plots(traces: Traces, shown: range) -> Plain:
    lines, headings = [], []
    axes: Plain = {}
    for panel, index in enumerate(shown):
        own = "" if panel == 0 else panel + 1
        lines += [
            {
                "type": "scatter",
                "mode": "lines",
                "x": traces.draw.tolist(),
                "y": chain.astype(float).round(3).tolist(),
                "xaxis": f"x{own}",
                "yaxis": f"y{own}",
                "line": {"color": colour(2 * number + 1), "width": 1},
                "opacity": 0.8,
                "hoverinfo": "skip",
            }
            for number, chain in enumerate(traces.values[index])
        ]
        axes[f"xaxis{own}"] = {"showgrid": False, "showticklabels": panel >= len(shown) - 2}
        axes[f"yaxis{own}"] = {"nticks": 4}
        text = {"text": plot_text(shortened(traces.names[index])), "font": {"color": MUTED}}
        place = {"xref": f"x{own} domain", "yref": f"y{own} domain", "x": 0, "y": 1}
        headings.append(
            {**text, **place, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
        )
    rows = math.ceil(len(shown) / 2)
    grid = {"rows": rows, "columns": 2, "pattern": "independent", "xgap": 0.12, "ygap": 0.3}
    layout = {"height": 125 * rows + 50, "showlegend": False, "grid": grid, "annotations": headings}
    return {"data": lines, "layout": {**layout, **axes}}
