"""What the Likert figures share: named rows, intervals and colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from components.figure import plot_text
from components.plot_parts import interval_dots, labelled, row_axis
from core.likert.fit_record import Estimates
from core.tables.phrases import shortened

Plain = dict[str, Any]

ROW_HEIGHT = 22

_DIVERGING = np.array(
    [(190, 70, 0), (235, 160, 70), (154, 163, 175), (86, 180, 233), (15, 105, 180)]
)


def category_colours(count: int) -> list[str]:
    """From orange for the lowest category, through grey, to blue."""
    stops, places = np.linspace(0, 1, len(_DIVERGING)), np.linspace(0, 1, count)
    channels = np.column_stack([np.interp(places, stops, channel) for channel in _DIVERGING.T])
    return ["#" + bytes(row.round().astype(int).tolist()).hex() for row in channels]


def _labels(names: Sequence[str], length: int = 28) -> list[str]:
    return [plot_text(shortened(name, length)) for name in names]


def ticks(names: Sequence[str], length: int = 28) -> Plain:
    return labelled(_labels(names, length))


def rows(names: Sequence[str]) -> Plain:
    return row_axis(_labels(names), room=0.6, fixedrange=True, ticklabelstandoff=4)


def height(count: int) -> int:
    return max(ROW_HEIGHT * count + 95, 190)


def picked(estimates: Estimates, index: Any) -> Estimates:
    return Estimates(**{name: values[index] for name, values in estimates})


def intervals(
    estimates: Estimates, y: ArrayLike, names: Sequence[str], marker: Plain, name: str = ""
) -> Plain:
    """Medians with their intervals, each on its row."""
    points = np.column_stack([estimates.median, estimates.low, estimates.high]).tolist()
    return interval_dots(
        points,
        np.asarray(y).tolist(),
        {"size": 8, **marker},
        thickness=1.5,
        name=plot_text(name),
        showlegend=bool(name),
        hoverinfo="text",
        hovertext=[
            f"{plot_text(shortened(label, 70))}: {value:.2f} [{low:.2f}, {high:.2f}]"
            for label, (value, low, high) in zip(names, points, strict=True)
        ],
    )
