"""The simulation lab: set a truth, look at its answers, and start a study of it."""

from typing import Any

import dash
from dash import ALL, Input, Output, State, callback, clientside_callback, dcc, html

from components.elements import card, go_to, href, notice, page
from components.lab import picker
from components.lab.form import PATH, changed_settings, form, path_of, query_of, request_from
from components.lab.wording import name
from components.web.visitor import workspace
from core.errors import InputError
from core.runs import examples
from core.runs.requests import Request
from core.slider.lab.request import LabRequest
from core.tables.phrases import counted, listed

_STARTS = {
    "One generator": {},
    "Piles and heaps": {"preset": "distortions"},
    "The published illustration": {"preset": "illustration", "protocol": "published"},
    "The published 18 conditions": {"preset": "grid", "protocol": "published"},
}
_HELD_IN = ("value", "checked")


def _finished() -> html.Section | None:
    links = [
        html.Li(dcc.Link(example.name, href=href(f"/results/{key}")))
        for key, example in examples.finished().items()
        if example.kind == "simulation"
    ]
    return (
        card(html.Ul(links, className="lab-examples"), title="Finished studies") if links else None
    )


def layout(**query: Any) -> html.Div:
    # A full load, because Dash does not know of what the form has written into the address.
    starts = [
        html.A(label, href=href(path_of(LabRequest.checked(**fields))), className="button")
        for label, fields in _STARTS.items()
    ]
    run = html.Button("Run the study", id="simulation-run", className="button primary submits")
    plan = html.Div(id="simulation-plan", role="status")
    settings = card(*form(query), html.Div([plan, run], className="lab-run"))
    beside = html.Div([picker.table_card(None), _finished()], className="stack")
    return page(
        "Simulation lab",
        "Make answers with a known truth. Which model finds it, and what do piles and heaps cost?",
        html.Div(
            [html.Span("Start from", className="caption"), *starts], className="row lab-starts"
        ),
        html.Div([settings, beside], className="lab"),
        dcc.Store(id="simulation-address"),
    )


def _typed(groups: list[Any]) -> LabRequest:
    fields = [field for group in groups[: len(_HELD_IN)] for field in group]
    return request_from({field["id"]["name"]: field.get("value", "") for field in fields})


def _plan(request: LabRequest) -> str:
    return (
        f"{counted(len(request.conditions), 'condition')} × "
        f"{counted(request.replications, 'replication')} × "
        f"{counted(len(request.fitted_models), 'model')}: {counted(request.fits, 'fit')}."
    )


@callback(
    Output("simulation-plan", "children"),
    Output("simulation-study", "data"),
    Output("simulation-condition", "data"),
    Output("simulation-condition", "value"),
    Output("simulation-address", "data"),
    *(Input({"simulation": held_in, "name": ALL}, held_in) for held_in in _HELD_IN),
    State("simulation-condition", "data"),
    State("simulation-condition", "value"),
)
def _follow_form(*values: Any) -> tuple[Any, ...]:
    try:
        request = _typed(dash.ctx.inputs_list)
    except InputError as error:
        return notice(str(error)), None, *[dash.no_update] * 3
    before, shown = values[len(_HELD_IN) :]
    options = picker.condition_options(request)
    # A condition that has just been added is the one that the user wants to see.
    if len(options) > len(before):
        known = {option["label"].partition(" ")[2] for option in before}
        shown = [o["value"] for o in options if o["label"].partition(" ")[2] not in known][-1]
    shown = str(min(int(shown), len(options)))
    return _plan(request), changed_settings(request), options, shown, query_of(request)


clientside_callback(
    dash.ClientsideFunction("shell", "remember"),
    Input("simulation-address", "data"),
    prevent_initial_call=True,
)


def _title(request: LabRequest) -> str:
    conditions = request.conditions
    if len(conditions) == 1:
        return f"Simulation: {conditions[0].label}"
    return f"Simulation: {listed(map(name, request.generators), 2)}, {len(conditions)} conditions"


@callback(
    Input("simulation-run", "n_clicks"),
    *(State({"simulation": held_in, "name": ALL}, held_in) for held_in in _HELD_IN),
    running=[(Output("simulation-run", "disabled"), True, False)],
    prevent_initial_call=True,
)
def _run(clicks: int | None, *_: Any) -> None:
    if clicks:
        request = _typed(dash.ctx.states_list)
        go_to(f"/results/{workspace().submit(Request(analysis=request), name=_title(request))}")


dash.register_page(__name__, path=PATH, title="Simulation lab · Scalewright", layout=layout)
