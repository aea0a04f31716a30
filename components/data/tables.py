"""The visitor's kept tables, each with the way back to it and a way to delete it."""

from dash import dcc, html

from components.analysis import manage
from components.data.choices import Choices
from components.elements import card, href
from components.results.listing import age
from components.web.visitor import workspace
from core.runs.uploads import Upload
from core.tables.phrases import counted


def _row(upload: Upload) -> html.Li:
    path = upload.address or Choices(uploads=(upload.id,)).path()
    size = f"{upload.size / 1e6:,.1f} MB" if upload.size > 1e6 else f"{-(-upload.size // 1000)} kB"
    analyses = {0: "not analysed", 1: "1 analysis"}.get(upload.analyses)
    details = (size, age(upload.created), analyses or f"{upload.analyses:,} analyses")
    text = [
        dcc.Link(upload.name, href=href(path)),
        html.P(" · ".join(details), className="caption"),
    ]
    return html.Li([html.Div(text), manage.table_button(upload)])


def kept_tables(choices: Choices) -> html.Section | html.Details | None:
    """Folded away while a table is open."""
    if not (uploads := workspace().uploads.listed()):
        return None
    parts = [
        html.P("Each opens as you left it, and is kept until you delete it.", className="caption"),
        html.Ul([*map(_row, uploads)], className="analyses"),
    ]
    if not choices.uploads:
        return card(*parts, title="Your tables")
    return html.Details([html.Summary(f"Your {counted(len(uploads), 'table')}"), card(*parts)])
