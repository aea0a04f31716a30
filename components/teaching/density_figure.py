"""Densities overlaid, with a row under the axis for each model's mean and sample.

Heights are in steps between grid lines, and the axis's labels are a trace. So when a peak calls for
a larger step, only points move, which Plotly redraws in half the time that a new axis takes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from components.numerals import number
from components.plot_parts import AXIS_ROOM
from components.slider.looks import COLOURS, POSITIONS
from components.teaching.models import bounds
from components.theme import INK, MUTED, line, marker, translucent
from core.numerics.arrays import Floats
from core.slider.families.family import Family

_REACH = 0.4
_NEAR_A_BOUND = np.array([1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 2e-3, 3.5e-3])
ANSWERS = np.unique(np.r_[np.arange(-80, 281) / 200, _NEAR_A_BOUND, 1 - _NEAR_A_BOUND])
_INSIDE = (ANSWERS > 0) & (ANSWERS < 1)
# A density may be infinite at a bound, so only what lies well inside sets the axis. The axis
# has few steps to choose from, so that it stands still during most of a drag.
_WELL_INSIDE = (ANSWERS >= 0.05) & (ANSWERS <= 0.95)
_STEPS = (1, 1.5, 3, 5, 10, 30)
_TICKS = np.arange(4.0)
_TOP = 3.2
_ROW = 0.055 * _TOP
_BEYOND, _CAPTION = (-_REACH / 2, 1 + _REACH / 2), 2.5
# An empty label that comes and goes would cost a full redraw each time.
_BLANK = "\N{NO-BREAK SPACE}"
_LABEL, _LEAST_LABELLED = 0.09 * _TOP, 0.005


@dataclass(frozen=True)
class Answers:
    """How one model spreads one person's answers."""

    family: Family
    density: Floats
    """At `ANSWERS`."""
    mean: float
    outside: float
    positions: Floats
    masses: Floats
    sample: Floats


def _curve(answers: Answers, step: float) -> dict[str, Any]:
    drawn = slice(None) if answers.outside > 0 else _INSIDE
    return {"x": ANSWERS[drawn], "y": answers.density[drawn] / step, "mode": "lines"}


def _stems(answers: Answers, shift: float = 0) -> dict[str, Any]:
    """A point mass has no density. Its stem rises to its probability, with 100% at the top."""
    return {
        "x": np.repeat(answers.positions + shift, 3),
        "y": np.outer(answers.masses, [np.nan, 0, _TOP]).ravel(),
        "mode": "lines",
        "line": {"color": COLOURS[answers.family.key], "width": 3},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _ghost(answers: Answers, step: float, first: bool) -> dict[str, Any]:
    curve, stems = _curve(answers, step), _stems(answers)
    return {
        "mode": "lines",
        **{axis: np.concatenate([curve[axis], stems[axis]]) for axis in "xy"},
        "name": "Pinned",
        "showlegend": first,
        "legendrank": 2000,
        "line": {"color": translucent(COLOURS[answers.family.key], 0.3), "width": 5},
        "hoverinfo": "skip",
    }


def _density(answers: Answers, step: float) -> dict[str, Any]:
    key, curve = answers.family.key, _curve(answers, step)
    return {
        **curve,
        "customdata": curve["y"] * step,
        "name": answers.family.label,
        "line": line(POSITIONS[key]),
        "fill": "tozeroy",
        "fillcolor": translucent(COLOURS[key], 0.05),
        "hovertemplate": "Density %{customdata:.2f} at %{x:.3f}",
    }


def _heads(answers: Answers, shift: float) -> dict[str, Any]:
    key = answers.family.key
    return {
        "name": answers.family.label,
        "x": answers.positions + shift,
        "y": answers.masses * _TOP,
        "mode": "markers",
        "marker": marker(POSITIONS[key], 10),
        "customdata": np.c_[answers.positions, answers.masses],
        "hovertemplate": "%{customdata[1]:.1%} answer exactly %{customdata[0]}",
        "showlegend": False,
    }


def _shares(piled: Sequence[Answers]) -> Iterator[dict[str, Any]]:
    """The stems' labels, in their colours. Those at one place are moved apart, in their order."""
    heights = [answers.masses * _TOP for answers in piled]
    stacks = defaultdict(list)
    for answers, own in zip(piled, heights, strict=True):
        for place in np.flatnonzero(answers.masses > _LEAST_LABELLED):
            stacks[answers.positions[place]].append((own, place))
    for stack in stacks.values():
        floor = _LABEL / 2
        for rank, (own, place) in enumerate(sorted(stack, key=lambda label: label[0][label[1]])):
            own[place] = min(max(own[place], floor), _TOP - _LABEL * (len(stack) - rank - 0.5))
            floor = own[place] + _LABEL
    for answers, own in zip(piled, heights, strict=True):
        sides = [-1 if x == 0 else 1 for x in answers.positions]
        yield {
            "name": "Share",
            "x": answers.positions + 0.03 * np.array(sides),
            "y": own,
            "mode": "text",
            "text": [f"{mass:.0%}" if mass > _LEAST_LABELLED else "" for mass in answers.masses],
            "textposition": ["middle left" if side < 0 else "middle right" for side in sides],
            "textfont": {"color": COLOURS[answers.family.key], "weight": 650},
            "hoverinfo": "skip",
            "showlegend": False,
        }


def _is_clear(x: float, shares: Sequence[dict[str, Any]]) -> bool:
    """Whether the label of no tall stem stands where the caption beyond a bound would."""
    return not any(
        ((abs(own["x"] - x) < _REACH / 2) & (abs(own["y"] - _CAPTION) < _LABEL)).any()
        for own in shares
    )


def _sample(answers: Answers, row: float) -> dict[str, Any]:
    jitter = np.linspace(-0.3, 0.3, len(answers.sample)) * _ROW
    return {
        "name": answers.family.label,
        "x": answers.sample,
        "y": row + jitter,
        "mode": "markers",
        "marker": {"color": translucent(COLOURS[answers.family.key], 0.5), "size": 5},
        "hovertemplate": "A drawn answer: %{x:.2f}",
        "showlegend": False,
    }


def _means(shown: Sequence[Answers], rows: Floats) -> dict[str, Any]:
    """A mean beyond the axis waits at its edge, with its value written out."""
    means = np.array([answers.mean for answers in shown])
    placed = np.clip(means, 0.02 - _REACH, 0.98 + _REACH)
    looks = [marker(POSITIONS[answers.family.key]) for answers in shown]
    return {
        "name": "Mean",
        "x": placed,
        "y": rows,
        "mode": "markers+text",
        "marker": {
            "color": [look["color"] for look in looks],
            "symbol": [look["symbol"] for look in looks],
            "size": 11,
            "line": {"width": 1, "color": INK},
        },
        "text": [
            f"{number(mean)} →" if mean > x else f"← {number(mean)}" if mean < x else _BLANK
            for mean, x in zip(means, placed, strict=True)
        ],
        "textposition": ["middle left" if mean > 0.5 else "middle right" for mean in means],
        "hovertext": [f"{answers.family.label}: mean {number(answers.mean)}" for answers in shown],
        "hoverinfo": "text",
        "showlegend": False,
    }


def _labels(step: float) -> dict[str, Any]:
    return {
        "name": "Axis",
        "x": np.full(len(_TICKS), -_REACH),
        "y": _TICKS,
        "text": [f"{tick:g} " for tick in step * _TICKS],
        "mode": "text",
        "textposition": "middle left",
        "textfont": {"color": MUTED},
        "cliponaxis": False,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def density_figure(shown: Sequence[Answers], pinned: Sequence[Answers]) -> dict[str, Any]:
    peak = max((answers.density[_WELL_INSIDE].max() for answers in [*shown, *pinned]), default=0)
    step = next((step for step in _STEPS if step * _TOP > 1.03 * peak), _STEPS[-1])
    rows = -_ROW * (np.arange(len(shown)) + 0.9)
    piled = [answers for answers in shown if len(answers.masses)]
    shifts = 0.008 * (np.arange(len(piled)) - (len(piled) - 1) / 2)
    shares = list(_shares(piled))
    traces = [
        *(_ghost(answers, step, answers is pinned[0]) for answers in pinned),
        *(_density(answers, step) for answers in shown),
        *map(_stems, piled, shifts),
        *map(_heads, piled, shifts),
        *shares,
        *(_sample(a, row) for a, row in zip(shown, rows, strict=True) if len(a.sample)),
        _means(shown, rows),
        _labels(step),
    ]
    layout = {
        "height": 420,
        "showlegend": True,
        "legend": {"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"},
        "margin": AXIS_ROOM,
        "xaxis": {
            "title": {"text": "Answer, from 0 (lowest) to 1 (highest)"},
            "range": [-_REACH, 1 + _REACH],
            "tickvals": [-0.25, 0, 0.25, 0.5, 0.75, 1, 1.25],
            "showgrid": False,
            "fixedrange": True,
        },
        "yaxis": {
            "title": {"text": "Density"},
            "range": [-_ROW * (len(shown) + 0.7), _TOP],
            "tickvals": _TICKS.tolist(),
            # Blanks as wide as digits keep the title clear of the labels.
            "ticktext": ["\N{FIGURE SPACE}" * 3] * len(_TICKS),
            "zeroline": True,
            "zerolinecolor": MUTED,
            "fixedrange": True,
        },
        "shapes": bounds("x", _REACH),
        "annotations": [
            {"text": text, "x": x, "y": y, "showarrow": False, "font": {"color": MUTED}}
            for text, x, y in (
                *(("impossible", x, _CAPTION) for x in _BEYOND if _is_clear(x, shares)),
                ("means", -_REACH / 2, -_ROW * (len(shown) + 0.8) / 2),
            )
        ],
    }
    return {"data": traces, "layout": layout}
