"""The steps that were taken on a result's page: what each changed, and the way back."""

from collections.abc import Mapping, Sequence

from dash import html

from components.elements import aria
from core.runs.requests import Step

_MOST_SHOWN = 8


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> list[tuple[str, str]]:
    """The label of each figure that has moved or is new, with such as "0.81 → 0.84"."""
    return [
        (label, f"{before[label]} → {value}" if label in before else value)
        for label, value in after.items()
        if before.get(label) != value
    ]


def _step(step: Step, after: Mapping[str, str], kept: int, undo: str) -> html.Div:
    moved = differences(step.figures, after) if step.figures else []
    parts = [html.Span([f"{label} ", html.B(text)]) for label, text in moved[:_MOST_SHOWN]]
    if len(moved) > _MOST_SHOWN:
        parts.append(html.Span(f"and {len(moved) - _MOST_SHOWN} more"))
    if step.figures and after and not moved:
        parts.append(html.Span("The main figures stay as they were."))
    return html.Div(
        [
            html.Div([html.Strong(step.label), *parts], className="moved"),
            html.Button(undo, id={"analysis-undo": kept}, className="button"),
        ],
        className="step",
    )


def trail(steps: Sequence[Step], now: Mapping[str, str]) -> html.Section:
    """`now` holds the present figures, and is empty while there is no result."""
    *earlier, last = steps
    rows = [
        _step(step, steps[place + 1].figures, place, "Undo from here")
        for place, step in enumerate(earlier)
    ]
    more = html.Details([html.Summary(f"Earlier steps ({len(rows)})"), *reversed(rows)])
    return html.Section(
        [_step(last, now, len(earlier), "Undo"), more if rows else None],
        id="analysis-trail",
        className="card trail",
        **aria(label="What changed", live="polite"),
    )
