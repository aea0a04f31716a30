"""What a fit says of its items."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from components.likert.figures.parts import (
    Plain,
    category_colours,
    height,
    intervals,
    picked,
    rows,
)
from components.measurement import plots
from components.measurement.plots import TRAIT, trait_colour
from components.plot_parts import titled, upright
from components.theme import INK, MUTED, WARNING, colour, translucent
from core.likert.curves import category_probabilities
from core.likert.fit_record import MEAN_SQUARE_RANGE, Contrast, Estimates, Fit
from core.likert.models import MODELS

_EDGES = np.arange(-4.125, 4.2, 0.25)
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


def wright_map(fit: Fit) -> Plain:
    dimension, parameters = np.array([item.dimension for item in fit.items]), fit.item_parameters
    panels = []
    for position, name in enumerate(fit.dimensions):
        own, scores = (
            np.flatnonzero(dimension == position),
            fit.persons.dimension_means[:, position],
        )
        counts = np.histogram(scores[np.isfinite(scores)].clip(-4, 4), _EDGES)[0]
        located = picked(parameters.location, own)
        panels.append(
            plots.WrightPanel(
                name=name,
                theta=_EDGES[:-1] + 0.125,
                shares=counts / counts.sum(),
                items=[fit.items[index].name for index in own],
                locations=located.median.tolist(),
                thresholds=[row[np.isfinite(row)] for row in parameters.thresholds.median[own]],
                intervals=np.array([located.low, located.high]),
            )
        )
    return plots.wright_map(panels)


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
    trait, information = fit.curves.trait, fit.curves.test_information
    medians = dict(zip(fit.dimensions, information.median, strict=True))
    figure = plots.trait_lines(trait, medians, titled("Information", rangemode="tozero"))
    bands = [
        {
            "type": "scatter",
            "mode": "none",
            "x": np.r_[trait, trait[::-1]].tolist(),
            "y": np.r_[low, high[::-1]].tolist(),
            "fill": "toself",
            "fillcolor": translucent(trait_colour(position), 0.13),
            "showlegend": False,
            "hoverinfo": "skip",
        }
        for position, (low, high) in enumerate(zip(information.low, information.high, strict=True))
    ]
    return figure | {"data": bands + figure["data"]}
