"""The callbacks of the decision cards on a Likert result. It has no route of its own."""

from typing import Any

import dash
from dash import ALL, Input, Output, Patch, State, callback, clientside_callback

from components.analysis.revision import revise
from components.likert import controls
from components.likert.panels import Inputs, dimension_row
from components.web.visitor import workspace
from core.likert.result import LikertResult


def _result(key: str) -> LikertResult:
    outcome = workspace().analysis(key).outcome()
    # Between a change and its first findings, the cards on the page are out of date.
    if outcome is None or not isinstance(outcome.result, LikertResult):
        raise dash.exceptions.PreventUpdate
    return outcome.result


@callback(
    Input({"likert-action": ALL, "panel": ALL}, "n_clicks"),
    State({"likert-panel": ALL, "name": ALL}, "value"),
    State("analysis-id", "data"),
    State("analysis-tabs", "value", allow_optional=True),
    prevent_initial_call=True,
)
def _decide(_: list[int], __: list[Any], key: str, tab: str | None) -> None:
    if not any(event["value"] for event in dash.ctx.triggered):
        return
    button = dash.ctx.triggered_id
    values = {
        state["id"]["name"]: state.get("value")
        for state in dash.ctx.states_list[0]
        if state["id"]["likert-panel"] == button["panel"]
    }
    changes = controls.changes(_result(key), button["likert-action"], button["panel"], values)
    revise(key, tab=tab, **changes)


@callback(
    Output("likert-dimensions", "children"),
    Input("likert-add-dimension", "n_clicks"),
    State({"likert-panel": "moves", "name": ALL}, "id"),
    State("analysis-id", "data"),
    prevent_initial_call=True,
)
def _add_dimension(_: int, inputs: list[Any], key: str) -> Patch:
    rows = Patch()
    rows.append(dimension_row(Inputs(_result(key), "moves"), len(inputs) // 2))
    return rows


clientside_callback(
    """(clicks) => {
        if (!clicks.some(Boolean)) return;
        const tab = window.dash_clientside.callback_context.triggered_id["likert-tab"];
        window.dash_clientside.set_props("analysis-tabs", {value: tab});
        document.getElementById("analysis-tabs").scrollIntoView();
    }""",
    Input({"likert-tab": ALL}, "n_clicks"),
    prevent_initial_call=True,
)

# Otherwise an edit that was applied would come back with the request that it was made under.
clientside_callback(
    """(times) => {
        if (!times.some((time) => time > 0)) return;
        for (const key of Object.keys(sessionStorage)) {
            if (key.includes("likert-panel")) sessionStorage.removeItem(key);
        }
    }""",
    # Dash names a callback without outputs by its inputs, so these must differ from `_decide`'s.
    Input({"likert-action": ALL, "panel": ALL}, "n_clicks_timestamp"),
    prevent_initial_call=True,
)
