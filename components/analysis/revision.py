"""Changing the request of the analysis whose page is open, and taking a change back."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import dash

from components.documents import document_of
from components.elements import go_to
from components.web.visitor import workspace
from core.runs.analyses import Analysis

POLL_MILLISECONDS = 250

_EAGER_MILLISECONDS = 60
_PATIENCE_SECONDS = 3
_HELD = "held"


def version(analysis: Analysis) -> list[Any]:
    """Changes whenever the body must be drawn again."""
    state = "pending" if analysis.pending else analysis.state
    return [analysis.folder.name, state, analysis.partials]


def _show(key: str, revised: str, tab: str | None, in_place: Callable[[], None]) -> None:
    """A changed example is a copy, with an address of its own."""
    if revised == key:
        in_place()
    else:
        go_to(f"/results/{revised}" + (f"?tab={tab}" if tab else ""))


def revise(key: str, *, tab: str | None = None, **changes: Any) -> None:
    """From inside a callback, run the analysis again with these fields changed, and show that."""
    _show(key, workspace().revise(key, **changes), tab, refresh)


def refresh() -> None:
    """From inside a callback, have the open page look at its analysis anew."""
    dash.set_props("analysis-poll", {"disabled": False})
    dash.set_props("analysis-shown", {"data": None})


def _hold() -> None:
    """A refit is usually over in a moment, so the result stays where it is until then."""
    dash.set_props("analysis-poll", {"disabled": False, "interval": _EAGER_MILLISECONDS})
    dash.set_props("analysis-shown", {"data": [_HELD, time.time()]})
    dash.set_props("analysis-body", {"className": "stack held"})


def still_held(analysis: Analysis, shown: list[Any] | None) -> bool:
    if not shown or shown[0] != _HELD:
        return False
    return analysis.pending and time.time() - shown[1] < _PATIENCE_SECONDS


def release() -> None:
    """From inside a callback that draws the body anew."""
    dash.set_props("analysis-poll", {"interval": POLL_MILLISECONDS})
    dash.set_props("analysis-body", {"className": "stack"})


def touched() -> Any:
    """The id of the control that was used. Dash also calls back when controls merely appear."""
    return dash.ctx.triggered_id if any(event["value"] for event in dash.ctx.triggered) else None


def in_view(key: str, shown: list[Any] | None) -> Analysis | None:
    """The analysis, unless its request has changed since it was drawn, as by a first click."""
    analysis = workspace().analysis(key)
    if shown and shown[0] == analysis.folder.name:
        return analysis
    _hold()
    return None


def step(analysis: Analysis, label: str, changes: Mapping[str, Any], tab: str | None) -> None:
    """As `revise`, but the page then shows what has changed, and offers to undo it."""
    outcome = analysis.outcome()
    figures = document_of(outcome, "").figures if outcome else {}
    _show(analysis.id, workspace().step(analysis.id, label, figures, changes), tab, _hold)


def undo(analysis: Analysis, kept: int) -> None:
    workspace().undo(analysis.id, kept)
    _hold()
