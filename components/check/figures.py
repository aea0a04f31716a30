"""The plots of a check, for the page and for the paper."""

from functools import partial

import numpy as np

from components.check.tables import by_trait
from components.document import Plot
from components.measurement import plots
from components.measurement.plots import Plain, label, numbers
from components.plot_parts import labelled, row_axis, titled, upright
from components.theme import INK, colour, line
from core.instrument.result import CheckedItem, CheckResult
from core.measurement.diagnostics.results import ItemFit, PairFit
from core.numerics.estimates import Z_95
from core.tables.reading import as_text

_WEAK = 0.3


def _loading_bars(result: CheckResult) -> Plain:
    ordered = [own for _, own in by_trait(result) if np.isfinite(own.loading)]
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(scale.name),
            "showlegend": len(result.traits) > 1,
            "x": numbers([ordered[row].loading for row in rows]),
            "y": rows,
            "width": 0.7,
            "marker": {"color": plots.trait_colour(place)},
            "hovertemplate": "%{y}: %{x:.2f}",
        }
        for place, scale in enumerate(result.traits)
        for rows in [[r for r, own in enumerate(ordered) if own.item.dimension == scale.name]]
    ]
    layout = {
        "height": plots.rows_height(len(ordered)),
        "barmode": "overlay",
        "shapes": [upright(_WEAK)],
        "xaxis": titled("Loading", range=[min(0, *(1.1 * own.loading for own in ordered)), 1]),
        "yaxis": row_axis(
            [label(own.item.name) for own in ordered], showgrid=False, ticklabelstandoff=4
        ),
    }
    return {"data": bars, "layout": layout}


def loadings(result: CheckResult) -> Plot:
    caption = f"An item that loads under {_WEAK} says little about its trait."
    return Plot("How closely each item follows its trait", partial(_loading_bars, result), caption)


def _answer_bars(own: CheckedItem) -> Plain:
    item, count = own.item, len(own.counts)
    x_axis = titled("Answer, as scored", showgrid=False)
    if item.kind == "likert":
        x, width = np.arange(count, dtype=float), 1.0
        names = item.category_labels or [as_text(code) for code in item.categories]
        x_axis |= labelled([label(name, 18) for name in names])
    else:
        width = (item.high - item.low) / count
        x = item.low + width * (np.arange(count) + 0.5)
    bars = {
        "type": "bar",
        "x": numbers(x),
        "y": own.counts.tolist(),
        "width": 0.85 * width,
        "marker": {"color": colour(1)},
        "hovertemplate": "%{y} answers<extra></extra>",
    }
    return {"data": [bars], "layout": {"height": 320, "xaxis": x_axis, "yaxis": titled("Persons")}}


def answers(own: CheckedItem) -> Plot:
    return Plot("Answers", partial(_answer_bars, own), half=True)


def _fit_curves(own: CheckedItem, fit: ItemFit, index: int) -> Plain:
    low, span = own.item.low, own.item.high - own.item.low
    theta = fit.theta[index]
    observed = plots.curve("Observed", theta, low + span * fit.observed.value[index], {}) | {
        "mode": "markers",
        "marker": {"color": INK, "size": 7},
        "error_y": {
            "array": numbers(Z_95 * span * fit.observed.se[index]),
            "color": INK,
            "width": 0,
        },
    }
    expected = plots.curve("Expected", theta, low + span * fit.expected[index], line(1, 2))
    y_axis = titled("Mean answer, as scored", range=[low, own.item.high])
    layout = {"height": 320, "xaxis": titled(plots.TRAIT), "yaxis": y_axis}
    return {"data": [expected, observed], "layout": layout}


def observed_and_expected(own: CheckedItem, fit: ItemFit, index: int) -> Plot:
    caption = "Persons are grouped by their other answers. The bars are 95% intervals."
    return Plot("Observed and expected", partial(_fit_curves, own, fit, index), caption, half=True)


def residuals(result: CheckResult, fit: PairFit) -> Plot:
    order = [index for index, _ in by_trait(result) if index < len(fit.excess)]
    names = [result.items[index].item.name for index in order]
    height = int(np.clip(plots.rows_height(len(names)), 320, 1100))
    return Plot(
        "What pairs of items share beyond the traits",
        partial(plots.triangle_map, names, fit.excess[np.ix_(order, order)], 0.5, height),
        "Residual correlations, less what the model leads one to expect. Blue pairs agree more "
        "than the traits explain, and orange pairs less.",
        min_width=min(18 * len(names), 1000),
    )


def information(result: CheckResult, *, half: bool = False) -> Plot:
    curves = {scale.name: scale.information for scale in result.traits}
    y_axis = titled("Information", rangemode="tozero")
    return Plot(
        "Information along the trait",
        partial(plots.trait_lines, result.theta, curves, y_axis),
        "Where the line is high, the items tell persons apart well. A score's standard error is "
        "about 1 / √(1 + information).",
        half=half,
    )


def wright_map(result: CheckResult) -> Plot:
    panels = [
        plots.WrightPanel(
            scale.name,
            result.theta,
            scale.distribution,
            [one.item.name for one in own],
            [one.location for one in own],
            [one.thresholds for one in own],
        )
        for scale in result.traits
        for own in [[one for one in result.items if one.item.dimension == scale.name]]
    ]
    return Plot(
        "Wright map of persons and items",
        partial(plots.wright_map, panels),
        "Bars show the persons' scores, dots the items' locations and diamonds their thresholds. "
        "Items measure best near their thresholds. What lies beyond 4 SDs is not shown.",
    )
