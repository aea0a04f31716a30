"""The controls of Try it, and the ways on to the other analyses. `pages/check.py` hears them."""

from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
from dash import html

from components.analysis.blocks import step_button
from components.check import form, onward, steps, tables
from components.elements import aria, card, data, icon
from components.measurement import wording
from components.numerals import number
from core.instrument.result import CheckResult

_ROW_HEIGHT = 34
_ROWS_IN_VIEW = 60
_LEFT_OUT = {
    "dropped": "Left out",
    "constant": "Left out: its answers do not differ",
    "redundant": "Left out: it repeats another item",
}


def _rows(result: CheckResult) -> list[dict[str, Any]]:
    """In the file's order, so that no row moves under the pointer."""
    rows = {
        own.item.name: {
            "use": True,
            "reverse": own.item.reversed,
            "trait": own.item.dimension,
            "loading": number(own.loading).replace("undefined", ""),
            "attention": tables.attention(own),
            "wording": own.item.label,
        }
        for own in result.items
    } | {
        own.item.name: {
            "use": False if own.reason == "dropped" else None,
            "attention": _LEFT_OUT[own.reason],
            "wording": own.item.label,
        }
        for own in result.left_out
    }
    return [{"name": name, **rows[name]} for name in result.names]


def _item_grid(result: CheckResult) -> dag.AgGrid:
    rows = _rows(result)
    letters = min(max(len(row["name"]) for row in rows), 24)
    traits = [scale.name for scale in result.scales]
    columns: list[dict[str, Any]] = [
        {"field": "use", "cellRenderer": "CheckTick", "width": 58},
        {"field": "name", "headerName": "Item", "width": 36 + 8 * max(letters, 4)},
        {"field": "reverse", "cellRenderer": "CheckTick", "width": 86},
        {
            "field": "trait",
            "cellRenderer": "CheckTrait",
            "cellRendererParams": {"traits": traits},
            "width": 160,
            "hide": len(traits) == 1,
        },
        {"field": "loading", "type": "rightAligned", "width": 88},
        {"field": "attention", "flex": 1, "minWidth": 230, "tooltipField": "attention"},
    ]
    if any(row["wording"] for row in rows):
        columns.append({"field": "wording", "flex": 1, "minWidth": 230, "tooltipField": "wording"})
    short = len(rows) <= _ROWS_IN_VIEW
    return dag.AgGrid(
        id={"check-grid": "items"},
        rowData=rows,
        columnDefs=columns,
        getRowId="params.data.name",
        defaultColDef={"cellDataType": False, "sortable": False},
        dashGridOptions={
            "rowHeight": _ROW_HEIGHT,
            "domLayout": "autoHeight" if short else "normal",
            "suppressMovableColumns": True,
        },
        style={"height": None if short else 16 * _ROW_HEIGHT},
        className="grid check-items",
    )


def _traits(result: CheckResult) -> list[html.Div]:
    return [
        html.Div(
            [
                dmc.TextInput(
                    id={"check-name": scale.key},
                    value=scale.name,
                    debounce=True,
                    inputProps={"maxLength": 80},
                    **aria(label=f"Name of {scale.name}"),
                ),
                step_button(*steps.turn(result, scale), "try"),
                html.P(
                    f"Goes with {wording.high_means(scale, result.structure)}.",
                    className="caption",
                ),
            ],
            className="check-trait",
        )
        for scale in result.traits
    ]


def try_it(result: CheckResult) -> html.Div:
    values, kinds = steps.settings(result), {own.item.kind for own in result.items}
    selects = form.selects(
        kinds,
        len(result.names),
        result.persons.covariates,
        lambda field: {"id": {"check-setting": field}, "value": values[field]},
    )
    flagged = [step_button(*own, "try") for own in steps.flagged_persons(result).items()]
    side = [
        card(*selects, html.Div(flagged), title="The analysis"),
        card(*_traits(result), title="Names and directions") if result.traits else None,
    ]
    items = card(_item_grid(result), title="The items")
    return html.Div([items, html.Div(side, className="stack")], className="check-try")


def ways_on(result: CheckResult) -> html.Div:
    change = html.Button(
        [icon("pencil"), "Try changes"], className="button", **data(evidence="try")
    )
    buttons = [
        html.Button(
            [onward.LABELS[kind], icon("arrow-right")],
            id={"check-onward": kind},
            className="button",
        )
        for kind in onward.kinds(result)
    ]
    note = html.Span("with these dimensions, reversals and items", className="caption")
    return html.Div([change, *buttons, note if buttons else None], className="row")
