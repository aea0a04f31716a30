"""The figures of a simulation study."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from components import theme
from components.lab.wording import marked, name, stated, with_margin
from components.numerals import number
from components.plot_parts import interval_dots, row_axis, titled, upright
from components.slider.looks import COLOURS, POSITIONS
from core.slider.families.registry import FAMILIES
from core.slider.lab.monte_carlo import Average
from core.slider.lab.result import Findings, Performance
from core.slider.lab.tables import Simulated

Figure = dict[str, Any]

_GUIDE = {"color": theme.MUTED, "width": 1.2, "dash": "dot"}
_MOST_BARS = 100
_MOST_DOTS = 400


def _marker(model: str, size: float = 9) -> dict[str, Any]:
    return theme.marker(POSITIONS[model], size)


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    font = {"color": theme.INK, "size": 12}
    return row_axis(labels, tickfont=font, showgrid=False, ticks="", ticklabelstandoff=6)


def _condition_labels(findings: Sequence[Findings]) -> list[str]:
    """Without what all the conditions have in common, and in lines short enough for a phone."""
    conditions = [one.condition for one in findings]
    parts = [(name(one.generator), one.size, one.distortion) for one in conditions]
    varies = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
    if not any(varies):
        varies = [not parts[0][2], False, True]
    labels = ("<br>".join(filter(None, compress(row, varies))) or "Clean" for row in parts)
    return [label.replace(" and ", " and<br>") for label in labels]


def _row_height(labels: Sequence[str]) -> int:
    return max(30, 2 + 15 * max(label.count("<br>") + 1 for label in labels))


def _dots(model: str, points: Mapping[float, Average], style: str) -> dict[str, Any]:
    """Averages with their intervals, by their height in the figure."""
    averages = points.values()
    return interval_dots(
        [(one.value, one.low, one.high) for one in averages],
        points,
        _marker(model),
        name=name(model),
        text=[stated(one, style) for one in averages],
        hovertemplate="%{fullData.name}: %{text}<extra></extra>",
    )


def _dot_layout(
    labels: Sequence[str], title: str, guide: float | None, style: str, row_height: int = 30
) -> dict[str, Any]:
    return {
        "height": max(170, 90 + row_height * len(labels)),
        "showlegend": False,
        "margin": {"t": 10},
        "xaxis": titled(
            title, nticks=5, tickfont={"size": 11}, tickformat="~%" * style.endswith("%")
        ),
        "yaxis": _rows(labels),
        "shapes": [] if guide is None else [upright(guide, width=1.2)],
    }


def model_dots(
    findings: Findings,
    read: Callable[[Performance], Average],
    title: str,
    guide: float | None = None,
) -> Figure:
    """A row per model in one condition, with the true one marked."""
    true = findings.condition.generator
    labels = [
        f"<b>{marked(key, true)}</b>" if key == true else name(key) for key in findings.models
    ]
    data = [
        _dots(key, {row: read(one)}, ".3f")
        for row, (key, one) in enumerate(findings.models.items())
        if one.log_prob.exists
    ]
    return {"data": data, "layout": _dot_layout(labels, title, guide, ".3f")}


def true_model_dots(
    findings: Sequence[Findings],
    read: Callable[[Performance], Average],
    title: str,
    guide: float | None = None,
    style: str = ".3f",
) -> Figure:
    """A row per condition, for the model that generated it."""
    points: dict[str, dict[float, Average]] = {}
    for row, one in enumerate(findings):
        if one.true:
            points.setdefault(one.reference, {})[row] = read(one.true)
    labels = _condition_labels(findings)
    data = [_dots(model, own, style) for model, own in points.items()]
    return {"data": data, "layout": _dot_layout(labels, title, guide, style, _row_height(labels))}


def cost_dots(findings: Sequence[Findings], field: str, title: str) -> Figure:
    """A band per distorted condition, with one field of each model's `Cost`."""
    models = list(findings[0].models)
    data = []
    for place, model in enumerate(models):
        shift = 0.8 * ((place + 0.5) / len(models) - 0.5)
        costs = {row + shift: one.models[model].cost for row, one in enumerate(findings)}
        data.append(_dots(model, {y: getattr(c, field) for y, c in costs.items() if c}, ".3f"))
    labels = _condition_labels(findings)
    layout = _dot_layout(labels, title, 0, ".3f", row_height=36 + 13 * len(models))
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": theme.GRID}}
    layout["shapes"] += [{**across, "y0": y - 0.5, "y1": y - 0.5} for y in range(1, len(labels))]
    layout |= {"showlegend": True, "margin": {}, "height": layout["height"] + 60}
    return {"data": data, "layout": layout}


def _cell_text(findings: Findings, model: str) -> str:
    one = findings.models[model]
    if not one.lead.exists:
        return "failed"
    if model == findings.reference:
        return f"<b>{'true' if findings.true else 'best'}: {number(one.log_prob.value, '.3f')}</b>"
    return "+" * (round(one.lead.value, 3) > 0) + with_margin(one.lead)


def cross_fit(findings: Sequence[Findings]) -> Figure:
    """Conditions by fitted models. Only a difference beyond Monte Carlo error is coloured."""
    models = list(findings[0].models)
    leads = [[one.models[model].lead for model in models] for one in findings]
    sure = np.nan_to_num([[0 if a.low <= 0 <= a.high else a.value for a in row] for row in leads])
    # The root keeps small differences in sight beside a model that is far behind.
    shades = np.sign(sure) * np.sqrt(np.abs(sure) / max(np.abs(sure).max(), 0.1))
    cells = {
        "type": "heatmap",
        "z": shades,
        "zmin": -1,
        "zmax": 1,
        "colorscale": [
            [0, theme.translucent(theme.WARNING, 0.55)],
            [0.5, theme.translucent(theme.WARNING, 0)],
            [0.5, theme.translucent(theme.ACCENT, 0)],
            [1, theme.translucent(theme.ACCENT, 0.55)],
        ],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "text": [[_cell_text(one, model) for model in models] for one in findings],
        "texttemplate": "%{text}",
        "textfont": {"color": theme.INK, "size": 12 if len(models) <= 6 else 11},
        "hovertext": [
            [f"{name(key)}: {stated(model.log_prob)}" for key, model in one.models.items()]
            for one in findings
        ],
        "hovertemplate": "%{hovertext}<extra></extra>",
    }
    frames = [
        {"type": "rect", "x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.44, "y1": y + 0.44}
        | {"line": {"color": theme.INK, "width": 1.2}}
        for y, one in enumerate(findings)
        if one.true
        for x in [models.index(one.reference)]
    ]
    labels = _condition_labels(findings)
    layout = {
        "height": 60 + _row_height(labels) * len(findings),
        "xaxis": _rows([name(model).replace(" ", "<br>", len(models) > 6) for model in models])
        | {"range": [-0.5, len(models) - 0.5], "side": "top", "tickangle": 0, "showline": False},
        "yaxis": _rows(labels) | {"showline": False},
        "shapes": frames,
    }
    return {"data": [cells], "layout": layout}


def cross_fit_width(findings: Sequence[Findings]) -> int:
    """The pixels that the labels and the text of the cells need."""
    lines = [line for label in _condition_labels(findings) for line in label.split("<br>")]
    return 30 + round(6.2 * max(map(len, lines))) + 102 * len(findings[0].models)


def truth_and_estimates(findings: Findings, parameter: str) -> Figure:
    truth, estimate = findings.pairs[parameter]
    ends = [truth.min(), truth.max()]
    identity = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "line": _GUIDE}
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": truth,
        "y": estimate,
        "marker": _marker(findings.condition.generator, 7) | {"opacity": 0.6},
        "hovertemplate": "true %{x:.2f}, estimated %{y:.2f}<extra></extra>",
    }
    layout = _plain_layout(titled("True"), titled("Estimated"), 300)
    return {"data": [identity | {"hoverinfo": "skip"}, points], "layout": layout}


def _plain_layout(xaxis: dict[str, Any], yaxis: dict[str, Any], height: int) -> dict[str, Any]:
    return {
        "height": height,
        "showlegend": False,
        "margin": {"t": 10},
        "xaxis": xaxis,
        "yaxis": yaxis,
    }


def answer_shares(table: Simulated, model: str) -> Figure:
    """All the answers of one table."""
    bars = min(int(table.answers.steps[0]), _MOST_BARS)
    counts = np.bincount(np.rint(table.answers.x * bars).astype(int).ravel(), minlength=bars + 1)
    trace = {
        "type": "bar",
        "x": np.linspace(0, 100, bars + 1),
        "y": counts / counts.sum(),
        "marker": {"color": COLOURS[model], "line": {"width": 0}},
        "hovertemplate": "%{x:.0f}: %{y:.1%}<extra></extra>",
    }
    across = titled("Answer, from 0 to 100", dtick=25)
    layout = _plain_layout(across, titled("Share", tickformat="~%"), 220)
    return {"data": [trace], "layout": layout | {"bargap": 0.08}}


def answers_by_trait(table: Simulated, model: str) -> Figure:
    """The middle item's answers around the mean curve that generated them."""
    item, theta = len(table.answers.names) // 2, np.linspace(-3, 3, 41)
    means = FAMILIES[model].at(theta[:, None], table.items).mean()[:, item]
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": table.theta[:_MOST_DOTS],
        "y": 100 * table.answers.x[:_MOST_DOTS, item],
        "marker": {"color": COLOURS[model], "size": 5, "opacity": 0.55},
        "hoverinfo": "skip",
    }
    curve = {
        "type": "scatter",
        "mode": "lines",
        "x": theta,
        "y": 100 * means,
        "line": {"color": theme.INK, "width": 2},
        "hovertemplate": "true mean %{y:.0f} at θ = %{x:.1f}<extra></extra>",
    }
    upward = titled(f"Item {item + 1}", range=[-4, 104], dtick=25)
    layout = _plain_layout(titled("True trait θ", range=[-3.2, 3.2]), upward, 220)
    return {"data": [points, curve], "layout": layout}
