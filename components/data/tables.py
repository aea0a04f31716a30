"""The visitor's kept tables, each with the way back to it and a way to delete it."""

from typing import Any

from dash import dcc, html

from components.analysis import manage
from components.data.choices import Choices
from components.elements import card, href
from components.results.listing import age
from components.web.visitor import workspace
from core.runs.uploads import Upload


def _row(upload: Upload, choices: Choices) -> html.Li:
    path = upload.address or Choices(uploads=(upload.id,)).path()
    name: Any = dcc.Link(upload.name, href=href(path))
    # Its link would not follow the corrections that are being made.
    if upload.id in choices.uploads:
        name = html.Span([html.B(upload.name), html.Span("Open", className="badge")])
    size = f"{upload.size / 1e6:,.1f} MB" if upload.size > 1e6 else f"{-(-upload.size // 1000)} kB"
    analyses = {0: "not analysed", 1: "1 analysis"}.get(upload.analyses)
    details = (size, age(upload.created), analyses or f"{upload.analyses:,} analyses")
    text = html.Div([name, html.P(" · ".join(details), className="caption")])
    return html.Li([text, manage.table_button(upload)])


def kept_tables(choices: Choices) -> html.Section | html.Details | None:
    """Folded away while a table is open."""
    if not (uploads := workspace().uploads.listed()):
        return None
    parts = [
        html.P("Each opens as you left it, and is kept until you delete it.", className="caption"),
        html.Ul([_row(upload, choices) for upload in uploads], className="analyses"),
    ]
    if not choices.uploads:
        return card(*parts, title="Your tables")
    return html.Details([html.Summary(f"Your tables ({len(uploads):,})"), card(*parts)])
