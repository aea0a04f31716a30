"""Histograms of answers as they stand in the file. They are plain elements, which draw at once."""

import numpy as np
from dash import html

from components.elements import aria
from core.tables.questions import Question
from core.tables.scales import Counts, Values


def histogram(
    values: Values, counts: Counts, bounds: tuple[float, float], bins: int = 20
) -> list[int]:
    """The counts from one bound to the other: for each whole number if they are few."""
    if _in_steps(values, counts, bounds):
        return [int(counts[values == step].sum()) for step in np.arange(bounds[0], bounds[1] + 1)]
    return np.histogram(values, bins, bounds, weights=counts)[0].astype(int).tolist()


def _in_steps(values: Values, counts: Counts, bounds: tuple[float, float]) -> bool:
    span = bounds[1] - bounds[0]
    return span <= 20 and span % 1 == 0 and counts[values % 1 == 0].sum() >= 0.8 * counts.sum()


def answers_plot(question: Question) -> html.Div | None:
    """The answers in question, over a bracket for each pair of bounds that they could have."""
    if (pool := question.pool) is None:
        return None
    low, high = min(ends[0] for ends in question.bounds), max(ends[1] for ends in question.bounds)
    bars = histogram(pool.values, pool.counts, (low, high), 50)
    # A whole number's bar reaches half a step to either side of it.
    half = 0.5 * _in_steps(pool.values, pool.counts, (low, high))
    percent, tallest = 100 / (high - low + 2 * half), max(*bars, 1)
    brackets = [
        html.Div(
            [html.Span(f"{start:g}"), html.Span(f"{end:g}")],
            style={
                "marginLeft": f"{(start - low) * percent}%",
                "width": f"{(end - start + 2 * half) * percent}%",
            },
            className="data-bracket",
        )
        for start, end in question.bounds
    ]
    heights = [f"{2 + 98 * count / tallest}%" if count else 0 for count in bars]
    columns = [
        html.I(title=str(n), style={"height": h}) for n, h in zip(bars, heights, strict=True)
    ]
    return html.Div(
        [html.Div(columns, className="data-bars"), *brackets],
        id="data-histogram",
        role="img",
        **aria(label=f"Counts from {low:g} to {high:g}: {', '.join(map(str, bars))}"),
    )
