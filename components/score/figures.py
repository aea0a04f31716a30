"""Figures of instruments, scores and change. Traits are drawn as T-scores."""

from collections.abc import Sequence

import numpy as np

from components.measurement.plots import Plain, curve, label, shares_of_persons, trait_colour
from components.plot_parts import AXIS_ROOM, around, interval_dots, row_axis, titled, upright
from components.theme import MUTED, NEUTRAL, WARNING, colour, line, marker, translucent
from core.instrument.change import Drift, Retest
from core.instrument.scale import T_MEAN, T_SD, t_score
from core.instrument.shortening import THETA
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95

_T_AXIS = titled("T-score", range=[15, 85])
_BINS = 40


def information(
    dimensions: Sequence[str], own: Floats, full: Floats | None = None, cut: float | None = None
) -> Plain:
    """Each dimension's along the trait. That of the `full` form is dotted."""
    data, at = [], t_score(THETA).round(1).tolist()
    for place, name in enumerate(dimensions):
        shared = {"mode": "lines", "x": at, "legendgroup": str(place)}
        stroke = {"color": trait_colour(place), "width": 2.5}
        data.append(
            {**shared, "y": own[place].round(2).tolist(), "name": label(name), "line": stroke}
        )
        if full is not None:
            dotted = {**stroke, "dash": "dot", "width": 1.5}
            whole = {"name": "All items", "showlegend": False, "line": dotted}
            data.append({**shared, "y": full[place].round(2).tolist(), **whole})
    layout = {
        "xaxis": _T_AXIS,
        "yaxis": titled("Information", rangemode="tozero"),
        "shapes": [] if cut is None else [upright(cut, "dash", 1.5)],
        "margin": AXIS_ROOM,
        "showlegend": len(dimensions) > 1,
    }
    return {"data": data, "layout": layout}


def profile(dimensions: Sequence[str], series: dict[str, tuple[Floats, Floats]]) -> Plain:
    """Scores with their 95% intervals. `series` has the means and SDs under each name."""
    data = []
    for place, (name, (means, sds)) in enumerate(series.items()):
        rows = np.flatnonzero(np.isfinite(means))
        points = [around(float(t_score(means[r])), float(Z_95 * T_SD * sds[r])) for r in rows]
        offset = 0.5 * (place - (len(series) - 1) / 2) / len(series)
        dots = interval_dots(
            points, (rows + offset).tolist(), marker(place + 1, 11) | {"color": trait_colour(place)}
        )
        data.append({**dots, "name": label(name), "hovertemplate": "T = %{x:.1f}<extra></extra>"})
    usual = {"type": "rect", "x0": T_MEAN - T_SD, "x1": T_MEAN + T_SD, "y0": 0, "y1": 1}
    usual |= {"yref": "paper", "layer": "below", "line": {"width": 0}}
    reach = max(np.nanmax(np.abs(m) + Z_95 * s, initial=3) for m, s in series.values()) + 0.2
    layout = {
        "xaxis": titled("T-score", range=t_score(np.array([-reach, reach])).tolist()),
        "yaxis": row_axis([label(name) for name in dimensions]),
        "shapes": [{**usual, "fillcolor": translucent(NEUTRAL, 0.15)}, upright(T_MEAN)],
        "showlegend": len(series) > 1,
        "height": 130 + (30 + 14 * len(series)) * len(dimensions),
    }
    return {"data": data, "layout": layout}


def distribution(series: dict[str, Floats]) -> Plain:
    """Of each series of scores, beside that of the trait in the norm group."""
    scores = {name: t_score(means) for name, means in series.items()}
    figure = shares_of_persons(scores, np.arange(0, 100.1, 2.5), _T_AXIS)
    normal = 100 * 2.5 / T_SD * np.exp(-(THETA**2) / 2) / np.sqrt(2 * np.pi)
    norm = {"mode": "lines", "x": t_score(THETA).tolist(), "y": normal.tolist()}
    figure["data"].append({**norm, "name": "Norm group", "line": {"color": MUTED, "dash": "dot"}})
    return figure


def differences(means: Floats, retest: Retest) -> Plain:
    """From (2, persons) scores: how the changes are spread, and their limits of agreement."""
    low, high = T_SD * np.array(retest.limits)
    reach = max((high - low) * 0.75, 1.0)
    edges = T_SD * retest.bias + np.linspace(-reach, reach, 16)
    changes = {"Persons": T_SD * (means[1] - means[0])}
    figure = shares_of_persons(changes, edges.round(2), titled("Later − earlier"))
    figure["layout"]["shapes"] = [upright(float(end), "dash", 1.5) for end in (low, high)]
    return figure


def bland_altman(means: Floats, retest: Retest) -> Plain:
    """From (2, persons) scores. Persons who lie close together share a dot."""
    scores = t_score(means[:, np.isfinite(means).all(axis=0)])
    counts, across, up = np.histogram2d(scores.mean(axis=0), scores[1] - scores[0], _BINS)
    x, y = np.nonzero(counts)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": (across[x] + across[x + 1]).round(2) / 2,
        "y": (up[y] + up[y + 1]).round(2) / 2,
        "text": counts[x, y].astype(int).tolist(),
        "hovertemplate": "Persons: %{text}<extra></extra>",
        "showlegend": False,
        "marker": {
            "color": translucent(colour(1), 0.6),
            "size": (5 + 11 * np.sqrt((counts[x, y] - 1) / counts.max())).tolist(),
        },
    }
    ends, (low, high) = [float(across[0]), float(across[-1])], T_SD * np.array(retest.limits)
    rules = {
        "Mean difference": (ends, [T_SD * retest.bias] * 2, "solid"),
        "95% limits": ([*ends, np.nan, *ends], [low, low, np.nan, high, high], "dash"),
    }
    data = [
        curve(name, x, y, {**line(0, 1.5), "dash": dash}) for name, (x, y, dash) in rules.items()
    ]
    layout = {"xaxis": titled("Mean of the two T-scores"), "yaxis": titled("Later − earlier")}
    return {"data": [dots, *data], "layout": layout}


def drift(items: Sequence[Drift]) -> Plain:
    data = []
    for flagged, tint in ((False, colour(1)), (True, WARNING)):
        rows = [row for row, own in enumerate(items) if own.flagged == flagged]
        points = [around(items[row].shift, Z_95 * items[row].se) for row in rows]
        data.append(interval_dots(points, rows, {"color": tint, "size": 8}, hoverinfo="x"))
    layout = {
        "xaxis": titled("Shift, in SDs of the trait"),
        "yaxis": row_axis([label(own.item) for own in items]),
        "shapes": [upright(0)],
        "showlegend": False,
        "height": max(380, 100 + 18 * len(items)),
    }
    return {"data": data, "layout": layout}
