"""One analysis: its place in the queue, its progress, and its result."""

import json
from typing import Any

import dash
from dash import ALL, MATCH, Input, Output, State, callback, clientside_callback, dcc, html

from components.analysis import manage, revision, view
from components.analysis.blocks import Renderer, chosen
from components.analysis.revision import POLL_MILLISECONDS, refresh, version
from components.document import Choice, Section
from components.elements import go_to, link_button, page
from components.web.visitor import workspace
from core.runs.analyses import Analysis, NotFoundError

_ACCESS = {"example": " · an example, from simulated answers", "shared": " · shared with you"}


def layout(key: str = "", **query: Any) -> html.Div:
    mine = workspace()
    try:
        analysis = mine.analysis(str(key))
    except NotFoundError as error:
        way = html.Div(link_button("See all results", "/results", primary=True))
        return page("No such analysis", str(error), way)
    choices = {name: value for name, value in query.items() if isinstance(value, str)}
    heading = html.Div(
        [
            html.H1(analysis.name, id="analysis-name"),
            html.P(analysis.kind_label + _ACCESS.get(analysis.access, "")),
        ],
        className="page-heading",
    )
    own = manage.buttons(analysis, labelled=True) if analysis.access == "owner" else None
    actions = html.Div([own, view.table_link(mine, analysis)], className="row")
    return html.Div(
        [
            html.Div([heading, actions], className="row apart"),
            html.Div(view.body(mine, analysis, choices), id="analysis-body", className="stack"),
            manage.dialog(),
            dcc.Store(id="analysis-id", data=analysis.id),
            dcc.Store(id="analysis-view", data=choices),
            dcc.Store(id="analysis-shown", data=version(analysis)),
            dcc.Interval("analysis-poll", POLL_MILLISECONDS, disabled=not analysis.pending),
            dcc.Store(id="analysis-tick"),
        ],
        className="page",
        key=analysis.id,
    )


# Dash drops an answer when the next request has gone out, so a slow one could be dropped for ever.
# `assets/analysis.js` lets a tick through only when the last one has been answered.
clientside_callback(
    dash.ClientsideFunction("analysis", "tick"),
    Output("analysis-tick", "data"),
    Input("analysis-poll", "n_intervals"),
    prevent_initial_call=True,
)


@callback(
    Output("analysis-body", "children"),
    Output("analysis-shown", "data"),
    Output("analysis-poll", "disabled"),
    Input("analysis-tick", "data"),
    State("analysis-id", "data"),
    State("analysis-shown", "data"),
    State("analysis-view", "data"),
    prevent_initial_call=True,
)
def _poll(_: int, key: str, shown: list[Any] | None, choices: dict[str, str]) -> tuple[Any, ...]:
    mine = workspace()
    try:
        analysis = mine.analysis(key)
    except NotFoundError as error:
        return html.P(str(error)), None, True
    if revision.still_held(analysis, shown):
        return dash.no_update, dash.no_update, False
    if version(analysis) != shown:
        revision.release()
        return view.body(mine, analysis, choices), version(analysis), not analysis.pending
    if analysis.pending:
        now = view.standing(mine, analysis)
        dash.set_props("analysis-progress-text", {"children": now["text"]})
        dash.set_props("analysis-progress", {"value": now["percent"]})
    return dash.no_update, dash.no_update, not analysis.pending


clientside_callback(
    dash.ClientsideFunction("analysis", "remember"),
    Output("analysis-view", "data"),
    Input("analysis-tabs", "value", allow_optional=True),
    Input({"type": "analysis-choice", "key": ALL}, "value"),
    State("analysis-view", "data"),
    prevent_initial_call=True,
)


def _section(key: str, tab: str, shown: list[Any] | None) -> tuple[Analysis, Section] | None:
    analysis = workspace().analysis(key)
    export = view.export_for(analysis) if version(analysis) == shown else None
    if export is None:
        # It has changed since the verdict above was drawn, so the whole page must follow.
        refresh()
        return None
    return analysis, view.open_section(export.document, tab)


@callback(
    Output("analysis-section", "children"),
    Input("analysis-tabs", "value"),
    State("analysis-id", "data"),
    State("analysis-view", "data"),
    State("analysis-shown", "data"),
    prevent_initial_call=True,
)
def _open_tab(tab: str, key: str, choices: dict[str, str], shown: list[Any] | None) -> Any:
    found = _section(key, tab, shown)
    return view.panel(*found, choices) if found else dash.no_update


@callback(
    Output({"type": "analysis-chosen", "key": MATCH}, "children"),
    Input({"type": "analysis-choice", "key": MATCH}, "value"),
    State("analysis-id", "data"),
    State("analysis-tabs", "value"),
    State("analysis-shown", "data"),
    prevent_initial_call=True,
)
def _choose(value: str, key: str, tab: str, shown: list[Any] | None) -> Any:
    if not (found := _section(key, tab, shown)):
        return dash.no_update
    analysis, section = found
    for block in section.blocks():
        if isinstance(block, Choice) and block.key == dash.ctx.triggered_id["key"]:
            return Renderer(analysis, {}).render(block.blocks(chosen(block, value)))
    return dash.no_update


@callback(
    Input({"analysis-action": ALL}, "n_clicks"),
    State("analysis-id", "data"),
    prevent_initial_call=True,
)
def _cancel_or_resume(clicks: list[int], key: str) -> None:
    if any(clicks):
        mine = workspace()
        (mine.cancel if dash.ctx.triggered_id["analysis-action"] == "cancel" else mine.resume)(key)
        refresh()


@callback(
    Input({"analysis-revise": ALL}, "n_clicks"),
    State("analysis-id", "data"),
    State("analysis-shown", "data"),
    State("analysis-tabs", "value", allow_optional=True),
    prevent_initial_call=True,
)
def _step(_: list[int], key: str, shown: list[Any] | None, tab: str | None) -> None:
    if (button := revision.touched()) and (analysis := revision.in_view(key, shown)):
        label, changes, _ = json.loads(button["analysis-revise"])
        revision.step(analysis, label, changes, tab)


@callback(
    Input({"analysis-undo": ALL}, "n_clicks"),
    State("analysis-id", "data"),
    State("analysis-shown", "data"),
    prevent_initial_call=True,
)
def _undo(_: list[int], key: str, shown: list[Any] | None) -> None:
    if (button := revision.touched()) and (analysis := revision.in_view(key, shown)):
        revision.undo(analysis, button["analysis-undo"])


@callback(
    Output("analysis-name", "children"),
    Input("manage-changed", "data"),
    State("analysis-id", "data"),
    prevent_initial_call=True,
)
def _follow_change(change: dict[str, Any], key: str) -> Any:
    if change["action"] == "delete":
        go_to("/results")
        return dash.no_update
    return workspace().analysis(key).name


dash.register_page(
    __name__, path_template="/results/<key>", title="Analysis · Scalewright", layout=layout
)
