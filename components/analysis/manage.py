"""The dialogs that rename, share and delete an analysis, and the one that deletes a table."""

import time
from contextlib import suppress
from secrets import token_hex
from typing import Any

import dash
import dash_mantine_components as dmc
import flask
from dash import ALL, Input, State, callback, dcc, html

from components.elements import aria, data, href, icon
from components.web.visitor import workspace
from core.runs.analyses import Analysis, NotFoundError
from core.runs.uploads import Upload

ACTIONS = {"rename": "pencil", "share": "share", "delete": "trash"}
_DELETE_TABLE = "delete-table"


def buttons(analysis: Analysis, *, labelled: bool) -> html.Div:
    """`assets/manage.js` hears their clicks, so a long list costs no callback per row."""
    return html.Div(
        [
            html.Button(
                [icon(picture), action.capitalize()] if labelled else icon(picture),
                className="button quiet",
                title=action.capitalize(),
                **data(manage=action, key=analysis.id),
                **aria(label=f"{action.capitalize()} {analysis.name}"),
            )
            for action, picture in ACTIONS.items()
        ],
        className="row manage",
    )


def table_button(upload: Upload) -> html.Button:
    return html.Button(
        icon("trash"),
        className="button quiet",
        title="Delete",
        **data(manage=_DELETE_TABLE, key=upload.id),
        **aria(label=f"Delete the table {upload.name}"),
    )


def dialog() -> html.Div:
    """Goes once on a page. The store `manage-changed` tells the page when to look again."""
    modal = dmc.Modal(id="manage-dialog", closeButtonProps=aria(label="Close"), size="lg")
    stores = [dcc.Store(id="manage-asked"), dcc.Store(id="manage-changed")]
    # Stores that outlived their page would ask the last question again on the next.
    return html.Div([modal, *stores], key=token_hex(4))


def _do(label: str, action: str, style: str = "primary") -> html.Button:
    return html.Button(label, id={"manage-do": action}, className=f"button submits {style}")


def _share(analysis: Analysis) -> list[Any]:
    what = "shows the results, but not the uploaded file or any person's id or row."
    if analysis.share is None:
        text = f"Only you can see this analysis. A link {what}"
        return [html.P(text), html.Div(_do("Create a link", "share"))]
    # The page's own origin, which a proxy may have hidden from the server.
    origin = flask.request.origin or flask.request.host_url.rstrip("/")
    address = origin + href(f"/results/{analysis.share}")
    copy = dmc.CopyButton("Copy the link", value=address, copiedChildren="Copied")
    return [
        html.P(f"Anyone who has this link and can reach this server may open it. It {what}"),
        dmc.TextInput(value=address, readOnly=True, id="manage-link", **aria(label="Link")),
        html.Div([copy, _do("Revoke the link", "revoke", "")], className="row"),
    ]


def _content(action: str, analysis: Analysis) -> list[Any]:
    if action == "share":
        return _share(analysis)
    if action == "rename":
        # Debounced, the value arrives together with Enter and never after it.
        name = dmc.TextInput(
            id={"manage-name": 0}, value=analysis.name, label="Name", debounce=True
        )
        return [name, html.Div(_do("Rename", "rename"))]
    text = (
        "This removes the results for good, and the uploaded table too unless another of your "
        "analyses uses it."
    )
    return [html.P(text), html.Div(_do("Delete for good", "delete", "danger"))]


def _table_content(upload: Upload) -> list[Any]:
    text = "This removes the table and your corrections for good."
    if upload.analyses:
        made = "the analysis" if upload.analyses == 1 else f"all {upload.analyses:,} analyses"
        text += f" It also removes {made} made from it, where its answers are kept too."
    return [html.P(text), html.Div(_do("Delete for good", _DELETE_TABLE, "danger"))]


def _show(action: str, key: str) -> None:
    if action == _DELETE_TABLE:
        upload = workspace().uploads.own(key)
        title, parts = f"Delete “{upload.name}”", _table_content(upload)
    else:
        analysis = workspace().analysis(key)
        title, parts = f"{action.capitalize()} “{analysis.name}”", _content(action, analysis)
    content = html.Div(parts, className="stack")
    dash.set_props("manage-dialog", {"opened": True, "title": title, "children": content})


@callback(Input("manage-asked", "data"), prevent_initial_call=True)
def _open(asked: dict[str, str] | None) -> None:
    if asked:
        _show(asked["action"], asked["key"])


@callback(
    Input({"manage-do": ALL}, "n_clicks"),
    Input({"manage-name": ALL}, "n_submit"),
    State({"manage-name": ALL}, "value"),
    State("manage-asked", "data"),
    prevent_initial_call=True,
)
def _act(clicks: list[int], submits: list[int], names: list[str], asked: dict[str, str]) -> None:
    if not any([*clicks, *submits]):
        return
    action = dash.ctx.triggered_id.get("manage-do", "rename")
    key, mine = asked["key"], workspace()
    if action == "rename":
        mine.rename(key, names[0])
    elif action in ("share", "revoke"):
        (mine.share if action == "share" else mine.revoke)(key)
    else:
        # It is gone already if this request comes again, because its reply was lost.
        with suppress(NotFoundError):
            (mine.uploads if action == _DELETE_TABLE else mine).delete(key)
    if action in ("share", "revoke"):
        _show("share", key)
    else:
        dash.set_props("manage-dialog", {"opened": False, "children": None})
    dash.set_props("manage-changed", {"data": {"action": action, "key": key, "time": time.time()}})
