"""A figure as a picture for print. Plotly needs a browser for that, so Matplotlib draws it.

It knows what the figures of a paper use: lines, dots, bars, heat maps and reference lines on one
pair of axes. A figure is still written once, as Plotly's plain data.
"""

import html
import io
import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Canvas

from components.figure import Figure, themed
from components.theme import GRID, INK, MUTED

WIDTH_INCHES = 6.3

_PIXELS_PER_INCH = 140
_POINTS = 8
_DASHES = {"solid": "-", "dot": ":", "dash": "--", "longdash": (0, (8, 3))}
_SYMBOLS = {"square": "s", "diamond": "D", "triangle-up": "^", "triangle-down": "v", "x": "X"}

Plain = dict[str, Any]


def _text(label: Any) -> str:
    return html.unescape(str(label).replace("<br>", "\n")).replace("$", r"\$")


def _colour(css: Any) -> Any:
    if isinstance(css, list):
        return [_colour(one) for one in css]
    if not css.startswith("rgba"):
        return css
    *channels, opacity = map(float, re.findall(r"[\d.]+", css))
    return (*(channel / 255 for channel in channels), opacity)


def _stroke(line: Plain) -> Plain:
    return {
        "color": _colour(line.get("color", INK)),
        "linestyle": _DASHES.get(line.get("dash", "solid"), "-."),
        "linewidth": 0.6 * line.get("width", 2),
    }


def _points(trace: Plain) -> list[Any]:
    return [np.array(trace[axis], float) for axis in "xy"]


def _scatter(axes: Axes, trace: Plain) -> Any:
    (x, y), marker = _points(trace), trace.get("marker", {})
    drawn: Any = None
    if bars := trace.get("error_x"):
        spans = [bars.get("arrayminus", bars["array"]), bars["array"]]
        axes.errorbar(x, y, xerr=np.abs(spans), fmt="none", ecolor=_colour(bars["color"]), lw=1)
    if "markers" in trace["mode"]:
        drawn = axes.scatter(
            x,
            y,
            s=(0.55 * np.asarray(marker.get("size", 6))) ** 2,
            color=_colour(marker["color"]),
            marker=_SYMBOLS.get(marker.get("symbol"), "o"),
            zorder=3,
        )
    if "lines" in trace["mode"]:
        (drawn,) = axes.plot(x, y, **_stroke(trace["line"]))
    return drawn


def _bar(axes: Axes, trace: Plain) -> Any:
    x, y = _points(trace)
    draw, along = (axes.barh, (y, x)) if trace.get("orientation") == "h" else (axes.bar, (x, y))
    return draw(*along, trace["width"], trace.get("base"), color=_colour(trace["marker"]["color"]))


def _heatmap(axes: Axes, trace: Plain) -> None:
    stops = [(place, _colour(css)) for place, css in trace["colorscale"]]
    colours = LinearSegmentedColormap.from_list("scale", stops)
    values = np.array(trace["z"], float)
    axes.imshow(
        values, colours, vmin=trace["zmin"], vmax=trace["zmax"], aspect="auto", origin="lower"
    )
    if trace.get("texttemplate"):
        for (row, column), label in np.ndenumerate(np.array(trace["text"])):
            axes.text(column, row, label, ha="center", va="center", size=_POINTS - 1)


_TRACES = {"scatter": _scatter, "bar": _bar, "heatmap": _heatmap}


def _reference(axes: Axes, shape: Plain) -> None:
    if shape.get("yref") == "paper":
        axes.axvline(shape["x0"], **_stroke(shape["line"]))
    else:
        axes.axhline(shape["y0"], **_stroke(shape["line"]))


def _axis(axes: Axes, name: str, given: Plain) -> None:
    axis = getattr(axes, f"{name}axis")
    axis.set_label_text(_text(given.get("title", {}).get("text", "")), size=_POINTS)
    if "tickvals" in given:
        axis.set_ticks(given["tickvals"], map(_text, given["ticktext"]))
        if name == "x" and sum(map(len, given["ticktext"])) > 80:
            axis.set_tick_params(labelrotation=90)
    if "range" in given:
        axes.set(**{f"{name}lim": given["range"]})
    elif given.get("rangemode") == "tozero":
        axes.set(**{f"{name}lim": (0, None)})
    if given.get("showgrid", True):
        axis.grid(color=GRID, linewidth=0.5)


def picture(figure: Figure) -> bytes:
    """A PNG at 300 dots an inch, as journals ask."""
    plain = themed(figure)
    layout = plain["layout"]
    height = min(layout["height"] / _PIXELS_PER_INCH, 8)
    canvas = Canvas((WIDTH_INCHES, height), layout="constrained")
    axes = canvas.add_subplot(axisbelow=True)
    named = []
    for trace in plain["data"]:
        drawn = _TRACES[trace["type"]](axes, trace)
        if "name" in trace and trace.get("showlegend", True):
            named.append((drawn, _text(trace["name"])))
    for shape in layout.get("shapes", ()):
        _reference(axes, shape)
    for name in "xy":
        _axis(axes, name, layout.get(f"{name}axis", {}))
    axes.tick_params(labelsize=_POINTS, color=MUTED)
    axes.spines[["top", "right"]].set_visible(False)
    if len(named) > 1:
        handles, labels = zip(*named, strict=True)
        canvas.legend(
            handles, labels, loc="outside upper left", ncols=5, frameon=False, fontsize=_POINTS
        )
    file = io.BytesIO()
    canvas.savefig(file, format="png", dpi=300, metadata={"Software": None})
    return file.getvalue()
