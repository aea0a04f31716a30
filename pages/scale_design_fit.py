"""Fit my study: upload a dual-response table, confirm its columns, and fit it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import dash
import dash_mantine_components as dmc
from dash import (
    ALL,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    dcc,
    html,
)

from components.data.receiving import received
from components.design import conjoint_form
from components.design.conjoint_form import ATTRIBUTE_FIELDS, PATH, form_path
from components.design.frame import design_page, explanations
from components.elements import card, go_to, icon, link_button, notice
from components.grid import grid
from components.reports.spreadsheet import csv_bytes
from components.upload import dropzone
from components.web.visitor import workspace
from core.design.conjoint.columns import ROLES
from core.design.conjoint.example import template_table
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import Study, prepare
from core.errors import InputError
from core.runs.requests import Request
from core.tables.phrases import counted
from core.tables.reading import Reading

if TYPE_CHECKING:
    from core.tables.table import Table

_FIELDS = ({"conjoint": ALL}, "value")
_PREVIEW_ROWS = 6
_NOTES = {
    "The table": "One row for each task and alternative, with the attributes in columns. The "
    "column chosen is 1 on one row of each task, or holds the number of the chosen alternative. A "
    "row per task will do too, with columns such as price_1 and price_2.",
    "Respondents": "With a respondent column, each gets their own part-worths and use of the "
    "scale, if they differ. Task numbers may repeat between respondents.",
    "What you get": "Part-worths, a market to try products in, and willingness to pay. With "
    "ratings, also how many would buy, which link fits better, and what your labels lose.",
}


def _read(source: Mapping[str, Any]) -> tuple["Table", Reading]:
    from core.tables.read import read_table

    own, reading = workspace(), Reading(sheet=source["sheet"])
    name = own.uploads.get(source["upload"]).name
    return read_table(own.uploads.content(source["upload"]), name, reading), reading


def _start() -> list[Any]:
    template = html.Button(
        [icon("download"), "Download the template"], id="conjoint-template", className="button"
    )
    ways = [
        link_button("Try a simulated study", form_path("example-conjoint")),
        link_button("Open its finished result", "/results/example-conjoint"),
        template,
        dcc.Download(id="conjoint-download"),
    ]
    return [
        dropzone("conjoint-upload", "Drop your study here", "CSV, Excel, SPSS, Stata or Parquet"),
        html.Div(id="conjoint-upload-refusal", role="alert"),
        card(
            grid(template_table().head(_PREVIEW_ROWS), digits=2),
            html.Div(ways, className="row"),
            title="What the table looks like",
        ),
        explanations(_NOTES),
    ]


def _confirm(source: dict[str, Any], choices: Any) -> list[Any]:
    table, _ = _read(source)
    other_sheets = [
        link_button(f"Read the sheet {sheet}", form_path(source["upload"], sheet))
        for sheet in table.sheets
        if sheet != table.sheet
    ]
    return [
        card(
            conjoint_form.form(table, conjoint_form.restored(table, choices)),
            html.Div(id="conjoint-check", role="status"),
            html.Div(
                dmc.Button("Fit the study", id="conjoint-fit", className="submits", disabled=True)
            ),
            title=f"The columns of {table.name}",
        ),
        card(
            grid(table.frame.head(_PREVIEW_ROWS).convert_dtypes()),
            html.Div(other_sheets, className="row") if other_sheets else None,
            title=f"How its {counted(len(table.frame), 'row')} begin",
        ),
        dropzone("conjoint-upload", "Use another file", compact=True),
        html.Div(id="conjoint-upload-refusal", role="alert"),
        dcc.Store(id="conjoint-source", data=source),
    ]


def layout(upload: Any = None, sheet: Any = None, choices: Any = None, **_: Any) -> html.Div:
    if not isinstance(upload, str):
        return design_page(PATH, *_start())
    source = {"upload": upload, "sheet": sheet if isinstance(sheet, str) else None}
    try:
        return design_page(PATH, *_confirm(source, choices))
    except InputError as error:
        return design_page(PATH, notice(str(error)), *_start())


def _prepared(
    values: Sequence[Any], ids: Sequence[Mapping[str, str]], source: Mapping[str, Any]
) -> tuple[Request, Study]:
    table, reading = _read(source)
    chosen = {identity["conjoint"]: value for identity, value in zip(ids, values, strict=True)}
    analysis = conjoint_form.request_from(table, chosen)
    return Request(analysis=analysis, reading=reading), prepare(table, analysis)


@callback(
    Output("conjoint-upload-refusal", "children"),
    Input("conjoint-upload", "data"),
    prevent_initial_call=True,
)
def receive(dropped: Mapping[str, list[str]] | None) -> list[dmc.Alert]:
    uploads, errors = received(dropped) if dropped else ((), [])
    for upload in uploads:
        path = workspace().uploads.bookmarked(upload, PATH) or form_path(upload)
        workspace().uploads.bookmark(upload, path)
        go_to(path)
    return [notice(message) for message in errors]


@callback(
    Output("conjoint-download", "data"),
    Input("conjoint-template", "n_clicks"),
    prevent_initial_call=True,
)
def send_template(_: int) -> Any:
    return dcc.send_bytes(csv_bytes(template_table()), "conjoint-template.csv")


@callback(
    *(Output({"conjoint": name}, held) for held in ("data", "value") for name in ATTRIBUTE_FIELDS),
    *(Input({"conjoint": role}, "value") for role in ROLES),
    State("conjoint-source", "data"),
    prevent_initial_call=True,
)
def propose_attributes(*form: Any) -> list[Any]:
    roles = dict(zip(ROLES, form, strict=False))
    free, proposed = conjoint_form.attribute_proposal(_read(form[-1])[0], roles)
    return [free] * len(proposed) + [*proposed.values()]


@callback(
    Output("conjoint-check", "children"),
    Output("conjoint-fit", "disabled"),
    Input(*_FIELDS),
    State({"conjoint": ALL}, "id"),
    State("conjoint-source", "data"),
)
def check(*form: Any) -> tuple[dmc.Alert, bool]:
    try:
        request, study = _prepared(*form)
    except InputError as error:
        return notice(str(error)), True
    upload, sheet = form[-1]["upload"], request.reading.sheet
    assert isinstance(request.analysis, ConjointRequest)
    workspace().uploads.bookmark(upload, form_path(upload, sheet, request.analysis))
    rating = "no rating"
    if codes := study.codes:
        rating = f"a {len(codes)}-point rating from {codes[0]:g} to {codes[-1]:g}"
    sizes = f"{counted(len(study.sizes), 'task')}, {counted(len(study.terms), 'part-worth')}"
    summary = f"{sizes} and {rating}."
    return notice(" ".join([summary, *study.notes]), "good"), False


@callback(
    Input("conjoint-fit", "n_clicks"),
    State(*_FIELDS),
    State({"conjoint": ALL}, "id"),
    State("conjoint-source", "data"),
    running=[(Output("conjoint-fit", "loading"), True, False)],
    prevent_initial_call=True,
)
def fit(_: int, values: list[Any], ids: list[dict[str, str]], source: dict[str, Any]) -> None:
    request, study = _prepared(values, ids, source)
    go_to(f"/results/{workspace().submit(request, data=study, upload=source['upload'])}")


clientside_callback(
    ClientsideFunction("design", "rememberColumns"), Input(*_FIELDS), prevent_initial_call=True
)

dash.register_page(__name__, path=PATH, title="Fit my study · Scalewright", layout=layout)
