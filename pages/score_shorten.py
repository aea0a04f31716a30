"""Which few items keep the most of an instrument's precision?"""

from typing import Any

import dash
from dash import Input, Output, State, callback, clientside_callback, dcc, html

from components.elements import go_to, link_button, page
from components.figure import themed
from components.score import shortening
from components.score.saving import SCORE, SHORTEN, save
from core.errors import InputError
from core.tables.phrases import counted

_CONTROLS = [(f"shorten-{name}", "value") for name in ("length", "cut", "pin", "bar")]


def layout(instrument: Any = "", **query: Any) -> html.Div:
    try:
        analysis, bank = shortening.bank_at(str(instrument))
    except InputError as error:
        way = html.Div(link_button("Choose an instrument", SCORE, primary=True))
        return page("Short form", str(error), way)
    return page(
        f"A short form of {analysis.name}",
        "The items that keep the most precision. Their scores are on the full form's scale.",
        *shortening.parts(bank, query),
        dcc.Store(id="shorten-instrument", data=analysis.id),
        dcc.Store(id="shorten-query"),
    )


@callback(
    Output("shorten-sentence", "children"),
    Output("shorten-plot", "figure"),
    Output("shorten-table", "children"),
    Output("shorten-query", "data"),
    *(Input(*control) for control in _CONTROLS),
    State("shorten-instrument", "data"),
    prevent_initial_call=True,
)
def _redraw(*values: Any) -> tuple[Any, ...]:
    bank = shortening.bank_at(values[-1])[1]
    try:
        choices = shortening.choices_of(*values[:-1])
        sentence, figure, table = shortening.shown(bank, choices)
    except InputError as error:
        return str(error), themed({"data": []}), [], dash.no_update
    return sentence, themed(figure), table, shortening.query_of(bank, choices)


@callback(
    Input("shorten-save", "n_clicks"),
    *(State(*control) for control in _CONTROLS),
    State("shorten-instrument", "data"),
    running=[(Output("shorten-save", "loading"), True, False)],
    prevent_initial_call=True,
)
def _save(clicks: int | None, *values: Any) -> None:
    if clicks:
        analysis, bank = shortening.bank_at(values[-1])
        choices = shortening.choices_of(*values[:-1])
        name = f"{analysis.name}, {counted(len(bank.choose(**choices)), 'item')}"
        go_to(f"/results/{save(bank.saved, name, **choices)}")


clientside_callback(
    "(query) => window.dash_clientside.shell.remember(query || {})",
    Input("shorten-query", "data"),
    prevent_initial_call=True,
)

dash.register_page(__name__, path=SHORTEN, title="Short form · Scalewright", layout=layout)
