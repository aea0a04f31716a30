"""What a widget asks of the server.

A move is a plain GET and no Dash callback. Dash sends a request for every step of a drag and drops
each reply that a later step has overtaken, so a busy server would get more work and draw less.
`assets/widgets.js` keeps one request in flight and then asks for the latest values.
"""

import flask
from flask.typing import ResponseReturnValue

from components.analysis.view import export_for
from components.document import Live
from components.web.visitor import workspace
from components.widgets import downloads
from components.widgets.frame import frame
from components.widgets.registry import widgets
from components.widgets.room import invitation
from components.widgets.widget import Values, Widget
from core.errors import InputError

routes = flask.Blueprint("widgets", __name__, url_prefix="/widgets")


def _widget(name: str) -> Widget:
    """A registered widget, or as KEY@ID one of an analysis that this visitor may see."""
    key, _, analysis = name.partition("@")
    if not analysis:
        return widgets().get(key) or flask.abort(404)
    export = export_for(workspace().analysis(analysis)) or flask.abort(404)
    sections = (section for section in export.document.sections if section.key == key)
    live = (block for section in sections for block in section.blocks() if isinstance(block, Live))
    return next((block.widget for block in live), None) or flask.abort(404)


def _asked(key: str) -> tuple[Widget, Values]:
    widget = _widget(key)
    query = flask.request.args
    values = widget.defaults
    for control in widget.controls:
        if control.name in query:
            values[control.name] = control.checked(query[control.name])
    return widget, values


@routes.get("/<key>/view")
def view(key: str) -> flask.Response:
    widget, values = _asked(key)
    return flask.Response(frame(widget, widget.view(values)), mimetype="application/json")


@routes.get("/<key>/presets/<int:position>")
def preset(key: str, position: int) -> ResponseReturnValue:
    widget = _widget(key)
    if position >= len(widget.presets):
        flask.abort(404)
    # A preset is the way out of a mistyped value, so it must not trip over one.
    return {"values": widget.plain(widget.presets[position].apply(widget.read(flask.request.args)))}


@routes.get("/<key>/table.csv")
def table(key: str) -> flask.Response:
    import pandas as pd

    from components.reports.spreadsheet import csv_bytes

    widget, values = _asked(key)
    content = csv_bytes(pd.DataFrame(downloads.columns(widget, values)))
    attachment = {"Content-Disposition": f"attachment; filename={widget.key}.csv"}
    return flask.Response(content, mimetype="text/csv", headers=attachment)


@routes.get("/<key>/caption")
def caption(key: str) -> ResponseReturnValue:
    return {"lines": downloads.caption(*_asked(key))}


@routes.get("/room")
def room() -> ResponseReturnValue:
    try:
        return invitation(flask.request.args["address"])
    except ValueError:
        raise InputError("This address does not fit into a QR code.") from None


@routes.errorhandler(InputError)
def refuse(error: InputError) -> ResponseReturnValue:
    # An ordinary reply: a half-typed value is no failure for the browser's console to report.
    return {"refusal": str(error)}
