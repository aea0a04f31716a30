"""The plots of a dual-response fit."""

from collections.abc import Mapping, Sequence
from math import log10
from typing import Any

import numpy as np

from components.design.style import link_colour, link_marker
from components.figure import plot_text
from components.plot_parts import interval_dots, row_axis, titled
from components.theme import ACCENT, INK, MUTED, NEUTRAL, colour
from core.design.conjoint.attributes import Term
from core.design.conjoint.result import ConjointResult, Estimate
from core.design.links import LINKS, LinkKey
from core.tables.phrases import shortened

Estimates = Mapping[LinkKey | None, Sequence[Estimate]]
"""By link, or under None where there is only one set."""
_LABEL_LENGTH = 24


def term_label(term: Term) -> tuple[str, ...]:
    return (term.name,) if term.level is None else (term.column, term.level)


def _tick(parts: Sequence[str]) -> str:
    """An attribute and its level get a line each if one line would cut the level off."""
    fits = len(": ".join(parts)) <= _LABEL_LENGTH
    lines = (plot_text(shortened(part, _LABEL_LENGTH)) for part in parts)
    return (": " if fits else "<br>").join(lines)


def interval_figure(
    labels: Sequence[Sequence[str]], estimates: Estimates, axis: str, *, shares: bool = False
) -> dict[str, Any]:
    """A row for each label, given in parts, with each link's estimate and 95% interval."""
    rows = np.arange(len(labels))
    data = [
        interval_dots(
            [(estimate.value, estimate.low, estimate.high) for estimate in own],
            (rows + 0.3 * (position - (len(estimates) - 1) / 2)).tolist(),
            {**(link_marker(link) if link else {"color": ACCENT}), "size": 8},
            name=LINKS[link].name if link else "",
            text=[plot_text(": ".join(parts)) for parts in labels],
            hovertemplate="%{text}: %{x:.1%}" if shares else "%{text}: %{x:.3r}",
        )
        for position, (link, own) in enumerate(estimates.items())
    ]
    scale = {"tickformat": ".0%"} if shares else {}
    layout = {
        "height": max(260, 110 + 40 * len(labels)),
        "showlegend": len(estimates) > 1,
        "xaxis": titled(axis, zeroline=True, zerolinecolor=MUTED, rangemode="tozero", **scale),
        "yaxis": row_axis([*map(_tick, labels)], showgrid=False, ticklabelstandoff=6),
    }
    return {"data": data, "layout": layout}


def part_worth_figure(result: ConjointResult, estimates: Estimates, axis: str) -> dict[str, Any]:
    """A numeric attribute counts per power of ten where one unit would be lost beside the rest."""
    labels, units = [], []
    for term, mean in zip(result.terms, result.best.part_worths, strict=True):
        size = max(abs(mean.low), abs(mean.high))
        unit = 1.0 if term.level is not None or 0.05 < size < 10 else 10.0 ** -round(log10(size))
        labels.append(term_label(term) if unit == 1 else (term.name, f"per {unit:,.12g}"))
        units.append(unit)
    scaled = {
        link: [
            Estimate(**{field: unit * value for field, value in estimate})
            for estimate, unit in zip(own, units, strict=True)
        ]
        for link, own in estimates.items()
    }
    return interval_figure(labels, scaled, axis)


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
