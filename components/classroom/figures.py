"""The projector's plots. Most steps have a small one for each question, and one key for all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import wrap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from components import theme
from components.figure import plot_text
from components.measurement.plots import Plain, curve, numbers
from components.numerals import number
from components.plot_parts import interval_dots, labelled, row_axis, titled, upright
from components.slider.looks import POSITIONS
from core.classroom.activity import POINTS, SLIDER_STEPS, Activity, Form
from core.classroom.evidence import ROUND
from core.classroom.result import ClassResult, Overlay, Scale
from core.classroom.sheet import Sheet
from core.measurement.dimensions import SALIENT
from core.measurement.precision import GROUPS, INDIVIDUALS
from core.numerics.arrays import Floats
from core.numerics.estimates import Interval
from core.slider.result import CURVE_THETA

BARS = theme.translucent(theme.ACCENT, 0.75)
_QUIET = theme.translucent(theme.NEUTRAL, 0.55)
_ENDS = theme.colour(5)
_STRETCH = 9
_STARTS = np.r_[0, np.arange(1, SLIDER_STEPS, _STRETCH), SLIDER_STEPS]
"""The first value of each bar of a slider: one for each end, and eleven alike between them."""
_MIDDLES = np.r_[-_STRETCH / 2, _STARTS[1:-1] + _STRETCH // 2, SLIDER_STEPS + _STRETCH / 2]
_SLIDER_AXIS = {"tickvals": [_MIDDLES[0], 50, _MIDDLES[-1]], "ticktext": ["0", "50", "100"]}
_STANDINGS = {
    "good": ("Belongs", theme.colour(3)),
    "unclear": ("Cannot tell", theme.NEUTRAL),
    "bad": ("Does not belong", theme.WARNING),
}


@dataclass(frozen=True)
class Picture:
    panels: list[tuple[str, Plain]]
    """Each with its title."""
    key: dict[str, str] = field(default_factory=dict)
    """The colour of each thing that needs naming. A remark has none."""


def bars(x: ArrayLike, y: ArrayLike, width: float, colour: Any) -> Plain:
    trace = {"type": "bar", "x": numbers(x), "y": numbers(y), "marker": {"color": colour}}
    return trace | {"width": width}


def counted_bars(traces: list[Plain], x_axis: Plain, **y_axis: Any) -> Plain:
    tallest = max(max(trace["y"]) for trace in traces)
    whole = {"dtick": 1} if tallest < 4 else {"nticks": 5}
    y_axis = {"range": [0, max(1.08 * tallest, 1)], **whole, **y_axis}
    layout = {"barmode": "overlay", "xaxis": {"showgrid": False, **x_axis}, "yaxis": y_axis}
    return {"data": traces, "layout": layout}


def _counts(answers: Floats, form: Form) -> Floats:
    """Of each value of a slider, or each point."""
    given = answers[np.isfinite(answers)].astype(int)
    if form == "slider":
        return np.bincount(given, minlength=SLIDER_STEPS + 1)
    return np.bincount(given - 1, minlength=POINTS)


def _title(activity: Activity, place: int) -> str:
    return f"{place + 1}. {activity.question[place].text}"


def _stroke(overlay: Overlay) -> Plain:
    return theme.line(POSITIONS.get(overlay.model, 0), 3)


def _key(overlays: Sequence[Overlay]) -> dict[str, str]:
    return {overlay.label: _stroke(overlay)["color"] for overlay in overlays}


def _points(activity: Activity) -> dict[str, str]:
    return {f"1 is {activity.labels[0]}, and {POINTS} is {activity.labels[-1]}": ""}


def histograms(sheet: Sheet, scale: Scale | None = None) -> Picture:
    """With a `scale`, its models lie over them."""
    activity, form = sheet.activity, sheet.activity.forms[0]
    if activity.format == "halves":
        return _halves(sheet)
    overlays = scale.overlays if scale else ()
    rows = {item.question: row for row, item in enumerate(scale.items)} if scale else {}
    sliding, panels = form == "slider", []
    x, starts = (_MIDDLES, _STARTS) if sliding else (np.arange(1, POINTS + 1), np.arange(POINTS))
    colours = [_ENDS, *[BARS] * (x.size - 2), _ENDS] if sliding else BARS
    for place, answers in enumerate(sheet.answers.T):
        counts = np.add.reduceat(_counts(answers, form), starts)
        traces = [bars(x, counts, 0.9 * (x[2] - x[1]), _QUIET if overlays else colours)]
        for overlay in overlays if place in rows else ():
            expected = counts.sum() * np.add.reduceat(overlay.shares[rows[place]], starts)
            line = curve(overlay.label, x, expected, _stroke(overlay))
            traces.append(line if sliding else line | {"mode": "markers", "marker": _dot(0)})
        axis = _SLIDER_AXIS if sliding else {"dtick": 1}
        panels.append((_title(activity, place), counted_bars(traces, axis | {"tickangle": 0})))
    if overlays:
        key = {"Our answers": _QUIET, **_key(overlays)}
        return Picture(panels, key if sliding else key | _points(activity))
    ends = f"Exactly 0 ({activity.labels[0]}) or 100 ({activity.labels[-1]})"
    return Picture(panels, {ends: _ENDS, "In between": BARS} if sliding else _points(activity))


def _dot(position: int) -> Plain:
    return {"color": theme.colour(position), "size": 13}


def _halves(sheet: Sheet) -> Picture:
    """Each half's bars have the same area, so the two shapes can be compared."""
    panels, fifth = [], SLIDER_STEPS / POINTS
    middles = (np.arange(POINTS) + 0.5) * fifth
    axis = {"tickvals": numbers(middles), "ticktext": list(range(1, POINTS + 1))}
    columns = zip(sheet.of("slider").T, sheet.of("likert").T, strict=True)
    for place, (sliders, points) in enumerate(columns):
        coarse = _counts(points, "likert")
        fine, edges = np.histogram(sliders[np.isfinite(sliders)], 2 * POINTS, (0, SLIDER_STEPS))
        traces = [
            bars(middles, coarse / max(coarse.sum(), 1), 0.96 * fifth, _QUIET),
            bars(edges[:-1] + fifth / 4, 2 * fine / max(fine.sum(), 1), 0.27 * fifth, BARS),
        ]
        figure = counted_bars(traces, axis | {"tickangle": 0}, visible=False, range=None)
        panels.append((_title(sheet.activity, place), figure))
    return Picture(
        panels, {"Five points": _QUIET, "Slider, in tenths": BARS, **_points(sheet.activity)}
    )


def heaps(sheet: Sheet, scale: Scale | None = None) -> Picture:
    """All questions together, with a bar for each value."""
    values, overlays = np.arange(SLIDER_STEPS + 1), scale.overlays if scale else ()
    answers = sheet.answers[:, [item.question for item in scale.items]] if scale else sheet.answers
    colours = [_ENDS, *np.where(values[1:-1] % ROUND, _QUIET, BARS).tolist(), _ENDS]
    traces = [bars(values, _counts(answers, "slider"), 0.8, _QUIET if overlays else colours)]
    for overlay in overlays:
        expected = np.isfinite(answers).sum(axis=0) @ overlay.shares
        traces.append(curve(overlay.label, values, expected, _stroke(overlay) | {"width": 2}))
    figure = counted_bars(traces, {"dtick": 10, "range": [-1, 101]}, **titled("Answers"))
    key = {"An end": _ENDS, "A multiple of 5": BARS, "Any other value": _QUIET}
    return Picture([("", figure)], {"Our answers": _QUIET, **_key(overlays)} if overlays else key)


def _trait_axis(activity: Activity) -> Plain:
    low, high = map(plot_text, activity.trait)
    return {"tickvals": [-2, 0, 2], "ticktext": [low, "", high], "tickangle": 0, "range": [-3, 3]}


def curves(activity: Activity, scale: Scale) -> Picture:
    low, high = (0, SLIDER_STEPS) if activity.format == "slider" else (1, POINTS)
    room = 0.04 * (high - low)
    y_axis = {"range": [low - room, high + room], "tickvals": [low, (low + high) / 2, high]}
    layout = {"xaxis": _trait_axis(activity), "yaxis": y_axis}
    stroke = {"color": theme.ACCENT, "width": 4}
    panels = [
        (
            _title(activity, item.question),
            {"data": [curve("", CURVE_THETA, item.expected, stroke)], "layout": layout},
        )
        for item in scale.items
    ]
    return Picture(panels, {"The expected answer at each level of the trait": theme.ACCENT})


def _intervals(rows: Sequence[tuple[str, Interval, str]], x_axis: Plain, *marks: float) -> Plain:
    """Each row has its label, its estimate and its colour."""
    traces = [
        interval_dots([(own.value, own.low, own.high)], [row], {"color": colour, "size": 20}, 5)
        for row, (_, own, colour) in enumerate(rows)
    ]
    for trace in traces if len(rows) <= 2 else ():
        trace.update(mode="markers+text", text=[number(*trace["x"])], textposition="top center")
    labels = [
        "<br>".join(map(plot_text, wrap(label, 60, max_lines=1 + (len(rows) < 9), placeholder="…")))
        + " "
        for label, _, _ in rows
    ]
    layout = {
        "xaxis": x_axis,
        "yaxis": row_axis(labels, 0.7, tickfont={"color": theme.INK}),
        "shapes": [upright(mark, "dash", 2) for mark in marks],
    }
    return {"data": traces, "layout": layout}


def items(activity: Activity, scale: Scale) -> Picture:
    rows = [
        (_title(activity, item.question), item.item_rest, _STANDINGS[item.standing][1])
        for item in scale.items
    ]
    left = min(-0.05, *(item.item_rest.low - 0.05 for item in scale.items))
    title = f"Correlation with the sum of the other items. Below {SALIENT} is weak"
    figure = _intervals(rows, titled(title, range=[left, 1]), SALIENT)
    return Picture([("", figure)], dict(_STANDINGS.values()))


def _reliability_axis(*estimates: Interval) -> Plain:
    return {"range": [max(min(0.5, *(own.low - 0.05 for own in estimates)), -0.5), 1]}


def reliability(activity: Activity, scale: Scale) -> Picture:
    rows = [
        ("Scores", scale.reliability, theme.ACCENT),
        ("Plain sum (alpha)", scale.alpha, theme.NEUTRAL),
    ]
    axis = _reliability_axis(scale.reliability, scale.alpha)
    scores = scale.scores[np.isfinite(scale.scores)].clip(-3, 3)
    counts, edges = np.histogram(scores, 12, (-3, 3))
    spread = [bars(edges[:-1] + 0.25, counts, 0.45, BARS)]
    return Picture(
        [
            (
                f"Reliability: {GROUPS} serves for groups, {INDIVIDUALS} for individuals",
                _intervals(rows, axis, GROUPS, INDIVIDUALS),
            ),
            ("Our scores", counted_bars(spread, _trait_axis(activity), **titled("Students"))),
        ]
    )


def loss(result: ClassResult, kept: Interval) -> Picture:
    slider, points = result.scales["slider"].alpha, result.scales["likert"].alpha
    error = {"array": [kept.high - kept.value], "arrayminus": [kept.value - kept.low]}
    whole, cut = (
        bars([place], [share], 0.6, colour)
        | {"text": [f"{share:.0%}"], "insidetextanchor": "middle", "textfont": {"color": theme.INK}}
        for place, (share, colour) in enumerate([(1.0, BARS), (kept.value, _QUIET)])
    )
    cut["error_y"] = error | {"color": theme.INK}
    within = counted_bars(
        [whole, cut], labelled(["Slider", "Cut into fifths"]), tickformat=".0%", dtick=0.25
    )
    halves = [("Slider", slider, theme.ACCENT), ("Five points", points, theme.NEUTRAL)]
    return Picture(
        [
            ("The same answers: the information that is kept", within),
            ("Different students: alpha", _intervals(halves, _reliability_axis(slider, points))),
        ]
    )
