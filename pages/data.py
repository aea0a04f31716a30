"""Was my file read correctly? Upload, check, correct and fit."""

from typing import Any

import dash
from dash import ALL, Input, Output, State, callback, clientside_callback, dcc, html

from components.analysis import manage
from components.data import editing
from components.data.choices import MAX_TABLES, PATH, Choices
from components.data.receiving import received
from components.data.tables import kept_tables
from components.data.view import content
from components.elements import go_to, notice, page
from components.upload import dropzone
from core.errors import InputError
from core.runs.kinds import KINDS
from core.tables.limits import MAX_BYTES
from core.tables.reading import Reading

_CONTROLS = ({"data-choice": ALL}, "value")
_OPTIONS = ({"request-field": ALL}, "value")
_GRID = {"data-grid": ALL}


def _state(choices: Choices) -> dict[str, Any]:
    return {"choices": choices.model_dump(mode="json"), "query": choices.query()}


def layout(**query: Any) -> html.Div:
    choices, refusals = Choices.from_query(query), []
    if isinstance(query.get("analysis"), str) and not choices.uploads:
        try:
            choices = editing.reopened(query["analysis"])
        except InputError as error:
            refusals = [notice(str(error))]
    hint = f"CSV, TSV, Excel, SPSS, Stata, SAS, R or Parquet, up to {MAX_BYTES // 10**6} MB each"
    return page(
        "Your data",
        "See how your file was read, correct anything that is wrong, and check the questionnaire.",
        dropzone(
            "data-dropped",
            "Drop other tables here" if choices.uploads else "Drop one table or several, or browse",
            hint,
            multiple=True,
            compact=bool(choices.uploads),
        ),
        html.Div(refusals, id="data-refusals", className="stack", role="alert"),
        html.Div(kept_tables(choices), id="data-tables"),
        html.Div(content(choices), id="data-content", className="stack"),
        dcc.Store(id="data-state", data=_state(choices)),
        manage.dialog(),
    )


def _entered(state: dict[str, Any], rows: list[list[dict[str, Any]]]) -> tuple[Choices, Choices]:
    """The choices as they were drawn, and with what now stands in the controls."""
    groups = [*dash.ctx.inputs_list, *dash.ctx.states_list]
    cells = [cell for group in groups if isinstance(group, list) for cell in group]
    controls, options = (
        {cell["id"][key]: cell.get("value") for cell in cells if key in cell["id"]}
        for key in ("data-choice", "request-field")
    )
    before = Choices.checked(**state["choices"])
    after = editing.edited(before, controls, options, rows[0] if rows else [])
    if after != before:
        editing.bookmark(after.replace(shown=before.shown))
    return before, after


def _show(choices: Choices) -> None:
    dash.set_props("data-content", {"children": content(choices)})
    dash.set_props("data-tables", {"children": kept_tables(choices)})
    dash.set_props("data-state", {"data": _state(choices)})


@callback(
    Output("data-refusals", "children"),
    Input("data-dropped", "data"),
    prevent_initial_call=True,
)
def _receive(dropped: dict[str, list[str]]) -> list[Any]:
    uploads, errors = received(dropped, MAX_TABLES)
    if uploads and not errors:
        go_to(editing.resumed(uploads).path())
    elif uploads:
        _show(editing.resumed(uploads))
    return [notice(error) for error in errors]


@callback(
    Output("data-content", "children"),
    Output("data-state", "data"),
    Input(*_CONTROLS),
    Input(*_OPTIONS),
    Input(_GRID, "cellValueChanged"),
    State(_GRID, "rowData"),
    State("data-state", "data"),
    running=[(Output("data-content", "className"), "stack data-busy", "stack")],
    prevent_initial_call=True,
)
def _edit(*values: Any) -> tuple[Any, Any]:
    *_, rows, state = values
    before, after = _entered(state, rows)
    if after == before:
        raise dash.exceptions.PreventUpdate
    only_options = after.replace(options=before.options, carried=before.carried) == before
    return dash.no_update if only_options else content(after), _state(after)


@callback(Input("data-undo", "n_clicks"), State("data-state", "data"), prevent_initial_call=True)
def _undo(clicks: int | None, state: dict[str, Any]) -> None:
    if clicks:
        choices = Choices.checked(**state["choices"]).with_reading(Reading())
        editing.bookmark(choices)
        _show(choices)


@callback(
    Output("data-tables", "children"),
    Input("manage-changed", "data"),
    State("data-state", "data"),
    prevent_initial_call=True,
)
def _follow_deletion(change: dict[str, Any], state: dict[str, Any]) -> Any:
    choices = Choices.checked(**state["choices"])
    if change["key"] not in choices.uploads:
        return kept_tables(choices)
    _show(choices.only(*(key for key in choices.uploads if key != change["key"])))
    return dash.no_update


@callback(
    Input("data-check", "n_clicks"),
    Input("data-fit", "n_clicks"),
    State(*_CONTROLS),
    State(*_OPTIONS),
    State(_GRID, "rowData"),
    State("data-state", "data"),
    running=[(Output(button, "loading"), True, False) for button in ("data-check", "data-fit")],
    prevent_initial_call=True,
)
def _start(checks: int | None, fits: int | None, *values: Any) -> None:
    if not (checks or fits):
        return
    *_, rows, state = values
    choices = _entered(state, rows)[1]
    checking = dash.ctx.triggered_id == "data-check"
    started, refusals = editing.start(choices, KINDS["check"] if checking else None)
    if not refusals:
        go_to(f"/results/{started[0]}" if len(started) == 1 else "/results")
        return
    if len(choices.uploads) == 1:
        raise InputError(refusals[choices.current])
    _show(choices.only(*refusals))
    dash.set_props("data-refusals", {"children": editing.batch_report(started, refusals)})


clientside_callback(
    """({query}) => window.dash_clientside.shell.remember(
        {upload: query.upload || null, choices: query.choices, analysis: null}
    )""",
    Input("data-state", "data"),
    prevent_initial_call=True,
)

dash.register_page(__name__, path=PATH, title="Your data · Scalewright", layout=layout)
