"""How many respondents? The planner, and a simulated study of the plan to download or to fit."""

import io
import secrets
from typing import Any

import dash
import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, dcc, html

from components.design.frame import design_page, explanations
from components.design.respondents import WIDGET, study
from components.elements import card, go_to, notice
from components.reports.spreadsheet import csv_bytes
from components.web.visitor import workspace
from components.widgets.controls import as_text
from components.widgets.panel import panel
from components.widgets.presenter import presenter
from core.errors import InputError
from core.runs.requests import Request

_FILE = "planned-study.csv"
_NOTES = {
    "Where the numbers come from": "The Fisher information of choices and ratings is summed over "
    "random tasks and inverted, with the cuts among the unknowns. The spread of a part-worth "
    "over respondents is added to its variance.",
    "ω is not precision": "The choices inform the part-worths whatever the scale, so a large gain "
    "in ω saves a smaller share of the respondents.",
    "Tasks or respondents?": "More tasks pin down each respondent, but only more respondents pin "
    "down the mean of people who differ. The fit of a pilot gives both SDs.",
}


def layout(**query: Any) -> html.Div:
    buttons = [
        dmc.Button("Simulate and fit it", id="plan-fit", className="submits"),
        dmc.Button(
            "Download a simulated study", id="plan-download", className="submits", variant="default"
        ),
    ]
    rehearsal = card(
        html.P("See the result that this plan would give, before anyone has answered."),
        html.Div(buttons, className="row"),
        html.Div(id="plan-refusal", role="alert"),
        dcc.Download(id="plan-file"),
        # Both buttons give the same study, until the page is loaded again.
        dcc.Store(id="plan-seed", data=secrets.randbelow(2**31)),
        title="Try the plan",
    )
    shown = presenter(query), panel(WIDGET, query), rehearsal, explanations(_NOTES)
    return design_page(WIDGET.page, *shown)


@callback(
    Output("plan-refusal", "children"),
    Output("plan-file", "data"),
    Input("plan-fit", "n_clicks"),
    Input("plan-download", "n_clicks"),
    *(State({"widget": WIDGET.key, group: ALL}, "value") for group in ("slid", "value")),
    State("plan-seed", "data"),
    running=[(Output(button, "loading"), True, False) for button in ("plan-fit", "plan-download")],
    prevent_initial_call=True,
)
def simulate(*arguments: Any) -> tuple[dmc.Alert | None, Any]:
    states = (state for group in dash.ctx.states_list[:2] for state in group)
    typed = {s["id"].get("slid") or s["id"]["value"]: as_text(s.get("value")) for s in states}
    try:
        values = {control.name: control.checked(typed[control.name]) for control in WIDGET.controls}
        table, analysis = study(values, arguments[-1])
        content = csv_bytes(table)
        if dash.ctx.triggered_id == "plan-download":
            return None, dcc.send_bytes(content, _FILE)
        request, own = Request(analysis=analysis), workspace()
        data, upload = request.prepare(content, _FILE), own.uploads.add(_FILE, io.BytesIO(content))
        name = f"Simulated study: {values['respondents']:,} respondents × {values['tasks']} tasks"
        go_to(f"/results/{own.submit(request, data=data, upload=upload.id, name=name)}")
    except InputError as error:
        return notice(str(error)), dash.no_update
    return None, dash.no_update


dash.register_page(__name__, path=WIDGET.page, title=f"{WIDGET.title} · Scalewright", layout=layout)
