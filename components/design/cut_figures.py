"""The plots of the cut explorer."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from components.design.bars import Series, bars_figure
from components.design.style import link_colour
from components.plot_parts import titled
from components.theme import INK, MUTED, translucent
from core.design.information import latent_density, omega
from core.design.links import LINKS, Floats, LinkKey
from core.design.scales import Scale, Scenario

# Fixed, so that `assets/design.js` can lay its handles over the plot without measuring it.
MARGIN = {"l": 54, "r": 12, "t": 34, "b": 70}
DENSITY_FROM = 0.42
"""The density fills the plot from this fraction of its height upwards."""
_TAILS = np.array([0.015, 0.985])


def axis_range(scenario: Scenario, cuts: Floats) -> tuple[float, float]:
    """Nearly all of the latent values, and every cut."""
    low, high = scenario.mean + LINKS[scenario.link].quantile(_TAILS)
    reach = 0.3 + 1.6 * scenario.spread
    return float(min(low - reach, cuts[0] - 0.05)), float(max(high + reach, cuts[-1] + 0.05))


def _bands(at: Floats, density: Floats, ends: Floats, colour: str) -> list[dict[str, Any]]:
    """Two traces of alternating shade, which redraw faster than one for each category."""
    traces = []
    for first, opacity in enumerate((0.22, 0.48)):
        x, y = [], []
        for low, high in zip(ends[first::2], ends[first + 1 :: 2], strict=False):
            inside = (low <= at) & (at <= high)
            x += [[low], at[inside], [high]]
            y += [[0.0], density[inside], [0.0]]
        outline = {"x": np.concatenate(x), "y": np.concatenate(y)}
        fill = {"fill": "toself", "fillcolor": translucent(colour, opacity)}
        traces.append({"mode": "none", **outline, **fill})
    return traces


def density_figure(scenario: Scenario, own: Scale, optimal: Scale) -> dict[str, Any]:
    """The latent density cut into categories, above ω(μ) on the same axis."""
    link, colour = LINKS[scenario.link], link_colour(scenario.link)
    low, high = axis_range(scenario, own.cuts)
    grid = np.linspace(low, high, 110)
    at = np.union1d(grid, own.cuts)
    density = latent_density(link, at, scenario.tasks)
    # With the peak at 1 the axes stay as they are during a drag, which makes redrawing quicker.
    density /= density.max()
    ends = np.concatenate([[low], own.cuts, [high]])
    rows = np.arange(len(own.shares)) % 2
    shares = {
        "mode": "text",
        "x": (ends[:-1] + ends[1:]) / 2,
        # Neighbours stand on different rows, so that narrow categories stay readable.
        "y": 1.09 + 0.12 * rows,
        "text": [f"{share:.0%}" for share in own.shares],
        "textfont": {"color": INK},
        # An end category with almost no share is narrower than its label.
        "cliponaxis": False,
    }
    reach = max(2 * scenario.spread, 0.03)
    most_tasks = {
        "x": [scenario.mean - reach, scenario.mean + reach],
        "y": [link.ceiling] * 2,
        "mode": "none",
        "fill": "tozeroy",
        "fillcolor": translucent(MUTED, 0.16),
        "name": "Tasks",
    }
    curves = [
        {"x": grid, "y": omega(link, scale.cuts, grid), "mode": "lines", "line": line, "name": name}
        for name, scale, line in (
            ("Optimal", optimal, {"color": MUTED, "dash": "dash", "width": 1.6}),
            ("Yours", own, {"color": colour, "width": 2.5}),
        )
    ]
    upper = [*_bands(at, density, ends, colour), shares]
    fixed = {"automargin": False, "fixedrange": True}
    layout = {
        "height": 400,
        "margin": {**MARGIN, "autoexpand": False},
        "hovermode": False,
        "legend": {"xref": "container", "yref": "container", "x": 0.5, "xanchor": "center", "y": 0}
        | {"font": {"size": 11}},
        "xaxis": titled("Latent value, and attractiveness μ", range=[low, high])
        | {**fixed, "showgrid": False},
        "yaxis": titled("ω(μ)", range=[0, link.ceiling], domain=[0, DENSITY_FROM - 0.05], **fixed)
        | {"nticks": 4},
        "yaxis2": titled("Ratings", range=[0, 1.3], domain=[DENSITY_FROM, 1])
        | {**fixed, "showticklabels": False, "showgrid": False},
    }
    data = [most_tasks, *curves, *({**t, "yaxis": "y2", "showlegend": False} for t in upper)]
    return {"data": data, "layout": layout}


def placements_figure(omegas: Mapping[LinkKey, Mapping[str, float]]) -> dict[str, Any]:
    """Each placement's mean ω under each link, on the common scale of the link's ceiling."""
    series = [
        Series(
            LINKS[key].name,
            link_colour(key),
            [value / LINKS[key].ceiling for value in by_label.values()],
            list(by_label.values()),
        )
        for key, by_label in omegas.items()
    ]
    axis = titled("Share of the link's ceiling", tickformat=".0%", range=[0, 1.01], dtick=0.25)
    return bars_figure(list(next(iter(omegas.values()))), series, axis)
