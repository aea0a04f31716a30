"""The plots of a dual-response fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from components.design.style import link_colour, link_marker
from components.figure import plot_text
from components.plot_parts import interval_dots, row_axis, titled
from components.theme import INK, MUTED, NEUTRAL, colour
from core.design.conjoint.result import ConjointResult, Estimate
from core.design.links import LINKS, LinkKey
from core.tables.phrases import shortened


def interval_figure(
    labels: Sequence[str], estimates: Mapping[LinkKey, Sequence[Estimate]], axis: str
) -> dict[str, Any]:
    """A row for each label, with each link's estimate and 95% interval."""
    rows = np.arange(len(labels))
    data = [
        interval_dots(
            [(estimate.value, estimate.low, estimate.high) for estimate in own],
            (rows + 0.3 * (position - 0.5)).tolist(),
            {**link_marker(link), "size": 8},
            name=LINKS[link].name,
            text=[plot_text(label) for label in labels],
            hovertemplate="%{text}: %{x:.3f}",
        )
        for position, (link, own) in enumerate(estimates.items())
    ]
    layout = {
        "height": max(260, 110 + 40 * len(labels)),
        "xaxis": titled(axis, zeroline=True, zerolinecolor=MUTED),
        "yaxis": row_axis([plot_text(shortened(label, 24)) for label in labels], showgrid=False),
    }
    return {"data": data, "layout": layout}


def shares_figure(result: ConjointResult, link: LinkKey) -> dict[str, Any]:
    """The share of ratings that each code got, beside the share that optimal cuts would give it."""
    observed = [count / sum(result.counts) for count in result.counts]
    data = [
        {
            "type": "bar",
            "name": name,
            "x": [f"{code:g}" for code in result.codes],
            "y": list(shares),
            "texttemplate": "%{y:.0%}",
            "textposition": "outside",
            "textfont": {"color": INK, "size": 11},
            "constraintext": "none",
            "cliponaxis": False,
            "marker": {"color": fill},
            "hovertemplate": "%{x}: %{y:.1%}",
        }
        for name, shares, fill in (
            ("Your ratings", observed, link_colour(link)),
            ("At optimal cuts", result.fits[link].optimal_shares, NEUTRAL),
        )
    ]
    layout = {
        "height": 320,
        "xaxis": titled("Rating, from least to most likely to buy", type="category"),
        "yaxis": titled("Share of ratings", tickformat=".0%"),
    }
    return {"data": data, "layout": layout}


def check_figure(result: ConjointResult, link: LinkKey) -> dict[str, Any]:
    """Observed against fitted shares of ratings beyond each cut, as attractiveness grows."""
    fitted, data = result.fits[link], []
    for cut, code in enumerate(result.used_codes[:-1]):
        shade = colour(cut + len(LINKS))
        common = {
            "x": fitted.check_attractiveness.tolist(),
            "name": f"Beyond {code:g}",
            "legendgroup": str(cut),
        }
        data += [
            {"y": fitted.check_expected[:, cut].tolist(), "mode": "lines", **common}
            | {"line": {"color": shade, "width": 2}, "hovertemplate": "Fitted %{y:.1%}"},
            {"y": fitted.check_observed[:, cut].tolist(), "mode": "markers", **common}
            | {"marker": {"color": shade, "size": 8}, "hovertemplate": "Observed %{y:.1%}"}
            | {"showlegend": False},
        ]
    layout = {
        "xaxis": titled("Fitted attractiveness μ"),
        "yaxis": titled("Share of ratings", tickformat=".0%", range=[-0.02, 1.02]),
    }
    return {"data": data, "layout": layout}
