"""What a fit says of its items."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from components.figure import plot_text
from components.likert.figures.parts import (
    ROW_HEIGHT,
    Plain,
    category_colours,
    height,
    intervals,
    picked,
    rows,
)
from components.measurement.plots import TRAIT, trait_colour
from components.plot_parts import titled, upright
from components.theme import INK, MUTED, WARNING, colour, line, translucent
from core.likert.fit_record import MEAN_SQUARE_RANGE, Contrast, Estimates, Fit
from core.likert.models import MODELS, category_probabilities
from core.tables.phrases import shortened

_FARTHEST = 6.0
_HISTOGRAM_HEIGHT = 64
_PANEL_GAP = 34
_WARNED = {"color": WARNING, "symbol": "diamond", "size": 10}


def _forest(
    fit: Fit, estimates: Estimates, marked: Collection[str], mark: str, axis: Plain
) -> Plain:
    """A row per item, dimension by dimension, with the marked items set apart."""
    order = np.argsort([item.dimension for item in fit.items], kind="stable")
    items = [fit.items[index] for index in order]
    several = len(fit.dimensions) > 1
    series: list[tuple[str, Plain, list[bool]]] = [
        (
            name if several else "",
            {"color": trait_colour(position)},
            [item.dimension == position and item.name not in marked for item in items],
        )
        for position, name in enumerate(fit.dimensions)
    ]
    series.append((mark, _WARNED, [item.name in marked for item in items]))
    traces = []
    for name, marker, members in series:
        if len(own := np.flatnonzero(members)):
            labels = [items[row].name for row in own]
            traces.append(intervals(picked(estimates, order[own]), own, labels, marker, name))
    layout = {
        "height": height(len(items)),
        "xaxis": axis,
        "yaxis": rows([item.name for item in items]),
        "shapes": [upright(0)],
    }
    return {"data": traces, "layout": layout}


def discriminations(fit: Fit, weak: Collection[str]) -> Plain:
    axis = titled("Discrimination (logits per SD)", rangemode="tozero")
    return _forest(fit, fit.item_parameters.discrimination, weak, "weak", axis)


def dif_forest(fit: Fit, contrast: Contrast) -> Plain:
    reach = 1.05 * max(np.abs([[c.shifts.low, c.shifts.high] for c in fit.dif]).max(), 0.5)
    axis = titled("Shift (SDs of the trait)", range=[-reach, reach])
    flagged = [fit.items[index].name for index in np.flatnonzero(contrast.shifted)]
    return _forest(fit, contrast.shifts, flagged, "excludes 0", axis)


def slope_forest(fit: Fit, contrast: Contrast) -> Plain:
    assert contrast.slope_ratios is not None
    flagged = [fit.items[index].name for index in np.flatnonzero(contrast.tilted)]
    axis = titled("Discrimination, over the reference's")
    figure = _forest(fit, contrast.slope_ratios, flagged, "excludes 1", axis)
    figure["layout"]["shapes"] = [upright(1)]
    return figure


def mean_squares(fit: Fit) -> Plain:
    order = np.argsort([item.dimension for item in fit.items], kind="stable")
    names, row = [fit.items[index].name for index in order], np.arange(len(order))
    infit, outfit = picked(fit.item_fit.infit, order), picked(fit.item_fit.outfit, order)
    traces = [
        intervals(infit, row - 0.17, names, {"color": colour(1), "size": 7}, "Infit"),
        intervals(outfit, row + 0.17, names, {"color": colour(5), "symbol": "square"}, "Outfit"),
    ]
    flagged = fit.item_fit.flagged[order]
    shade = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    shade |= {"fillcolor": translucent(WARNING, 0.14), "line": {"width": 0}}
    layout = {
        "height": height(len(names)),
        "xaxis": titled("Mean square"),
        "yaxis": rows(names),
        "shapes": [
            upright(1, "solid"),
            *map(upright, MEAN_SQUARE_RANGE),
            *({**shade, "y0": y - 0.5, "y1": y + 0.5} for y in row[flagged].tolist()),
        ],
    }
    return {"data": traces, "layout": layout}


def _trait_range(fit: Fit) -> list[float]:
    """A weak item's thresholds can lie so far out that they would squash all the others."""
    values = fit.item_parameters.thresholds.median
    low, high = min(np.nanmin(values), -3) - 0.3, max(np.nanmax(values), 3) + 0.3
    return [float(max(low, -_FARTHEST)), float(min(high, _FARTHEST))]


def _wright_panel(fit: Fit, dimension: int, own: NDArray[np.intp]) -> list[Plain]:
    """The persons' histogram, the items' thresholds and the items' locations."""
    parameters, fill = fit.item_parameters, trait_colour(dimension)
    scores = fit.persons.dimension_means[:, dimension]
    counts, edges = np.histogram(scores[np.isfinite(scores)], np.arange(-_FARTHEST, 6.1, 0.25))
    persons = {
        "type": "bar",
        "x": (edges[:-1] + 0.125).tolist(),
        "y": counts.tolist(),
        "marker": {"color": translucent(fill, 0.55)},
        "showlegend": False,
        "hovertemplate": "%{y} persons near %{x:.1f}<extra></extra>",
    }
    values = parameters.thresholds.median[own]
    row, step = np.nonzero(np.isfinite(values))
    marks = {
        "type": "scatter",
        "mode": "text",
        "x": values[row, step].tolist(),
        # Above the line, because the middle threshold often lies where the location's dot is.
        "y": (row - 0.22).tolist(),
        "text": [str(k + 1) for k in step],
        "textfont": {"color": MUTED, "size": 11},
        "showlegend": False,
        "hovertemplate": "Threshold %{text}: %{x:.2f}<extra></extra>",
    }
    names = [fit.items[index].name for index in own]
    below = np.arange(len(own)) + 0.18
    located = intervals(picked(parameters.location, own), below, names, {"color": fill, "size": 7})
    return [persons, marks, located]


def wright_map(fit: Fit) -> Plain:
    """For each dimension, the persons above the items, on one scale."""
    dimension = np.array([item.dimension for item in fit.items])
    total = ROW_HEIGHT * len(fit.items) + len(fit.dimensions) * (_HISTOGRAM_HEIGHT + _PANEL_GAP)
    traces, headings, axes, top = [], [], {}, total
    for position, name in enumerate(fit.dimensions):
        own = np.flatnonzero(dimension == position)
        own = own[np.argsort(-fit.item_parameters.location.median[own])]
        upper, lower = ("" if position == 0 else 2 * position + 1), 2 * position + 2
        persons, *items = _wright_panel(fit, position, own)
        traces += [{**persons, "yaxis": f"y{upper}"}]
        traces += [{**trace, "yaxis": f"y{lower}"} for trace in items]
        top -= _PANEL_GAP
        middle = top - _HISTOGRAM_HEIGHT
        bottom = middle - ROW_HEIGHT * len(own)
        axes[f"yaxis{upper}"] = {"domain": [middle / total, top / total], "visible": False}
        axes[f"yaxis{lower}"] = {
            **rows([fit.items[index].name for index in own]),
            "domain": [bottom / total, middle / total],
        }
        heading = {"text": f"<b>{plot_text(shortened(name))}</b>", "font": {"color": INK}}
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top / total, "xanchor": "left"}
        headings.append({**heading, **place, "yanchor": "bottom", "showarrow": False})
        top = bottom
    axis = titled(TRAIT, range=_trait_range(fit), anchor=f"y{2 * len(fit.dimensions)}")
    layout = {"height": total + 60, "bargap": 0.08, "annotations": headings, "margin": {"t": 4}}
    return {"data": traces, "layout": {**layout, "xaxis": axis, **axes}}


def category_curves(
    trait: NDArray[np.float64], probabilities: NDArray[np.float64], names: Sequence[str]
) -> Plain:
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": trait.round(3).tolist(),
            "y": curve.round(4).tolist(),
            "line": {"color": fill, "width": 2.5},
            "hovertemplate": "%{y:.0%} at %{x:.1f}",
        }
        for name, curve, fill in zip(
            names, probabilities.T, category_colours(len(names)), strict=True
        )
    ]
    axis = titled("Chance of the answer", range=[0, 1.02], tickformat=".0%")
    return {"data": traces, "layout": {"height": 340, "xaxis": titled(TRAIT), "yaxis": axis}}


def fitted_curves(fit: Fit, index: int, names: Sequence[str]) -> Plain:
    """One item's category curves at the posterior medians, under its thresholds."""
    own = fit.item_parameters
    thresholds = picked(own.thresholds, (index, slice(len(names) - 1)))
    ends = np.clip([thresholds.median.min() - 1.5, thresholds.median.max() + 1.5], -15, 15)
    trait = np.linspace(min(ends[0], -4), max(ends[1], 4), 161)
    link, discrimination = MODELS[fit.specification.model].link, own.discrimination.median[index]
    curves = category_probabilities(link, trait, discrimination, thresholds.median)
    figure = category_curves(trait, curves, names)
    steps = np.arange(len(names) - 1)
    labels = [f"Between {low} and {high}" for low, high in pairwise(names)]
    marks = intervals(thresholds, 1.07 + 0.03 * (steps % 2), labels, {"color": MUTED, "size": 6})
    text = {
        "mode": "markers+text",
        "text": [f"τ{k + 1}" for k in steps],
        "textfont": {"color": INK},
    }
    figure["data"].append(
        {**marks, **text, "textposition": [("bottom center", "top center")[k % 2] for k in steps]}
    )
    figure["layout"]["xaxis"]["range"] = [float(trait[0]), float(trait[-1])]
    figure["layout"]["yaxis"] |= {"range": [0, 1.2], "tickvals": [0, 0.25, 0.5, 0.75, 1]}
    return figure


def information_curves(fit: Fit) -> Plain:
    trait, information = fit.curves.trait.tolist(), fit.curves.test_information
    bands, curves = [], []
    for position, name in enumerate(fit.dimensions):
        fill, middle = trait_colour(position), information.median[position]
        common = {"type": "scatter", "mode": "lines", "legendgroup": str(position)}
        bands.append(
            {
                **common,
                "x": trait + trait[::-1],
                "y": [
                    *information.low[position].tolist(),
                    *information.high[position][::-1].tolist(),
                ],
                "fill": "toself",
                "fillcolor": translucent(fill, 0.13),
                "line": {"width": 0},
                "showlegend": False,
                "hoverinfo": "skip",
            }
        )
        curves.append(
            {
                **common,
                "name": plot_text(shortened(name, 24)),
                "x": trait,
                "y": middle.tolist(),
                "customdata": (np.maximum(middle, 1e-6) ** -0.5).tolist(),
                "line": {**line(position + 1), "color": fill},
                "hovertemplate": "%{y:.1f} at %{x:.1f}: standard error %{customdata:.2f}",
            }
        )
    axes = {"xaxis": titled(TRAIT), "yaxis": titled("Information", rangemode="tozero")}
    return {"data": bands + curves, "layout": {"height": 340, **axes}}
