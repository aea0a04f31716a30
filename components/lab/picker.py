"""The card that picks one table of a study, shows its answers and takes it to `/data`."""

import io
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html

from components.elements import card, download_link, go_to, notice
from components.graph import graph
from components.lab import figures
from components.lab.download import TABLE_PATH, table_file
from components.lab.form import changed_settings, path_of, request_from
from components.lab.wording import name
from components.web.visitor import workspace
from core.errors import InputError
from core.slider.lab.generators import described
from core.slider.lab.request import LabRequest


def condition_options(request: LabRequest) -> list[Any]:
    return [
        {"value": str(number), "label": f"{number}. {condition.label}"}
        for number, condition in enumerate(request.conditions, 1)
    ]


def table_card(request: LabRequest | None) -> html.Section:
    """A page that changes the study sets `simulation-study` and `simulation-condition`."""
    condition = dmc.Select(
        id="simulation-condition",
        label="Condition",
        data=condition_options(request) if request else [],
        value="1",
        allowDeselect=False,
    )
    replication = dmc.NumberInput(
        id="simulation-replication",
        label="Replication",
        value=1,
        min=1,
        allowDecimal=False,
        debounce=300,
    )
    return card(
        html.Div([condition, replication], className="lab-picker"),
        html.Div(id="simulation-preview", className="lab-preview"),
        dcc.Store(id="simulation-study", data=changed_settings(request) if request else None),
        title="A simulated table",
    )


def _chosen(study: dict[str, str], condition: str, replication: Any) -> tuple[LabRequest, int, int]:
    return request_from(study), int(condition or 1), int(replication or 1)


@callback(
    Output("simulation-preview", "children"),
    Input("simulation-study", "data"),
    Input("simulation-condition", "value"),
    Input("simulation-replication", "value"),
)
def _preview(study: dict[str, str] | None, *choice: Any) -> Any:
    if study is None:
        return html.P(
            "The answers appear here once the settings are in order.", className="caption"
        )
    try:
        request, condition, replication = _chosen(study, *choice)
        table = request.table(condition, replication)
    except InputError as error:
        return notice(str(error), "warning")
    model, x = request.condition(condition).generator, table.answers.x
    plots = [
        graph(figures.answer_shares(table, model), "The share of answers at each value"),
        graph(figures.answers_by_trait(table, model), "One item's answers against the true trait"),
    ]
    address = path_of(request, TABLE_PATH, condition=condition, replication=replication)
    ways = [
        download_link("Download this table", address),
        html.Button("Open it as my data", id="simulation-open", className="button quiet submits"),
    ]
    return [
        html.P(
            f"{name(model)} with {described(model)}. Of {x.size:,} answers, "
            f"{((x == 0) | (x == 1)).mean():.1%} are on a bound. The line is the true mean.",
            className="caption",
        ),
        html.Div(plots, className="lab-plots"),
        html.Div(ways, className="row"),
    ]


@callback(
    Input("simulation-open", "n_clicks"),
    State("simulation-study", "data"),
    State("simulation-condition", "value"),
    State("simulation-replication", "value"),
    prevent_initial_call=True,
)
def _open_as_data(clicks: int | None, study: dict[str, str], *choice: Any) -> None:
    if clicks:
        file_name, content = table_file(*_chosen(study, *choice))
        go_to(f"/data?upload={workspace().uploads.add(file_name, io.BytesIO(content)).id}")
