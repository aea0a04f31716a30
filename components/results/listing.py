"""The list of analyses, and its search."""

import time
from collections.abc import Sequence

from dash import dcc, html

from components.analysis import manage
from components.elements import href
from core.runs.analyses import Analysis
from core.tables.phrases import counted

_STATES = {"queued": "Waiting", "running": "Running", "failed": "Failed", "cancelled": "Cancelled"}
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def age(created: float) -> str:
    """The server does not know the visitor's time zone, so it says how long ago."""
    elapsed = time.time() - created
    for unit, seconds in _UNITS:
        if count := int(elapsed // seconds):
            return f"{counted(count, unit)} ago"
    return "just now"


def _badges(analysis: Analysis) -> list[str]:
    marks = (
        "Example" if analysis.access == "example" else "",
        _STATES.get(analysis.state, ""),
        "Shared" if analysis.share else "",
    )
    return [mark for mark in marks if mark]


def matches(analysis: Analysis, search: str) -> bool:
    known = [analysis.name, analysis.file_name, analysis.kind_label, *_badges(analysis)]
    text = " ".join(known).casefold()
    return all(word in text for word in search.casefold().split())


def _row(analysis: Analysis) -> html.Li:
    headline = analysis.headline
    details = (
        analysis.kind_label,
        f"{counted(headline.persons, 'person')} × {headline.items} items"
        if headline.persons
        else "",
        age(analysis.created) if analysis.created else "",
    )
    name = dcc.Link(analysis.name, href=href(f"/results/{analysis.id}"))
    badges = [html.Span(mark, className=f"badge {mark.lower()}") for mark in _badges(analysis)]
    text = [name, *badges, html.P(" · ".join(filter(None, details)), className="caption")]
    buttons = manage.buttons(analysis, labelled=False) if analysis.access == "owner" else None
    return html.Li([html.Div(text), buttons])


def listing(analyses: Sequence[Analysis]) -> html.Ul | html.P:
    if not analyses:
        return html.P("Nothing matches. Clear the search to see every result.", className="caption")
    return html.Ul([_row(analysis) for analysis in analyses], className="analyses")
