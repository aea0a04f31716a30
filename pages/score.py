"""What do new respondents score on an instrument that was saved?"""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import dash
from dash import ALL, Input, Output, State, callback, clientside_callback, dcc, html

from components.data.receiving import received
from components.elements import go_to, notice, page
from components.reports.exports import file_stem
from components.score import form
from components.score.choices import ScoreChoices
from components.score.saving import SCORE, save
from components.web.visitor import workspace
from core.errors import InputError
from core.instrument.importing import read_instrument
from core.runs.analyses import NotFoundError

_VALUES = ({"score-choice": ALL}, "value")
_CHECKS = ({"score-check": ALL}, "checked")
_COLUMNS = ({"score-column": ALL}, "value")
_ANSWERS = ({"score-answer": ALL}, "value")


def _state(choices: ScoreChoices, named: Mapping[str, str]) -> dict[str, Any]:
    return {"choices": choices.model_dump(mode="json"), "query": choices.query(), "named": named}


def layout(**query: Any) -> html.Div:
    choices = ScoreChoices.from_query(query)
    # Scoring removes the later file, and Back returns to the address that names it.
    if choices.later:
        try:
            workspace().uploads.get(choices.later)
        except NotFoundError:
            choices = choices.replace(later="")
    parts, named = form.content(choices)
    return page(
        "Score",
        "Score new respondents on an instrument, and measure how they change.",
        html.Div(parts, id="score-content", className="stack", key=choices.path()),
        dcc.Store(id="score-state", data=_state(choices, named)),
    )


def _by_name(*keys: str) -> dict[str, Any]:
    groups = [g for g in (*dash.ctx.inputs_list, *dash.ctx.states_list) if isinstance(g, list)]
    cells = [cell for group in groups for cell in group]
    return {c["id"][key]: c.get("value") for c in cells for key in keys if key in c["id"]}


def _entered(state: dict[str, Any]) -> ScoreChoices:
    values = _by_name("score-choice", "score-check")
    return form.entered(
        ScoreChoices.checked(**state["choices"]), values, _by_name("score-column"), state["named"]
    )


@callback(
    Input("score-instrument", "value"), State("score-state", "data"), prevent_initial_call=True
)
def _choose_instrument(key: str | None, state: dict[str, Any]) -> None:
    if key and key != state["choices"]["instrument"]:
        go_to(ScoreChoices(instrument=key, upload=state["choices"]["upload"]).path())


@callback(
    Output("score-refusals", "children"),
    Input("score-import", "data"),
    Input("score-dropped", "data", allow_optional=True),
    Input("score-later", "data", allow_optional=True),
    State("score-state", "data"),
    prevent_initial_call=True,
)
def _receive(*values: Any) -> list[Any]:
    choices, mine = ScoreChoices.checked(**values[-1]["choices"]), workspace()
    dropped = dash.ctx.triggered[0]["value"] or {"uploads": [], "errors": []}
    if dash.ctx.triggered_id == "score-import":
        return [notice(message) for message in _imported(dropped)]
    uploads, errors = received(dropped)
    for upload in uploads:
        if dash.ctx.triggered_id == "score-later":
            choices = choices.with_later(mine.uploads.get(upload))
        else:
            choices = _resumed(choices.instrument, upload)
        mine.uploads.bookmark(choices.upload, choices.path())
        go_to(choices.path())
    return [notice(message) for message in errors]


def _resumed(instrument: str, upload: str) -> ScoreChoices:
    """A table that is dropped again keeps the match that it had to this instrument."""
    address = workspace().uploads.bookmarked(upload, SCORE)
    left = ScoreChoices.from_query(dict(parse_qsl(urlsplit(address).query)))
    same = left.instrument == instrument
    return left if same else ScoreChoices(instrument=instrument, upload=upload)


def _imported(dropped: dict[str, list[str]]) -> list[str]:
    """Goes to the instrument, or gives the refusals."""
    uploads = workspace().uploads
    for upload in dropped["uploads"][:1]:
        name, content = uploads.get(upload).name, uploads.content(upload)
        uploads.discard(upload)
        try:
            go_to(f"/results/{save(read_instrument(content, name), file_stem(name))}")
        except InputError as error:
            return [str(error)]
    return dropped["errors"]


@callback(
    Input(*_VALUES),
    Input(*_CHECKS),
    Input(*_COLUMNS),
    State("score-state", "data"),
    prevent_initial_call=True,
)
def _edit(*values: Any) -> None:
    state = values[-1]
    if not values[0]:
        return
    before, named = ScoreChoices.checked(**state["choices"]), state["named"]
    try:
        choices = _entered(state)
    except InputError as error:
        said, refused, choices = notice(str(error)), True, before
    else:
        if choices != before:
            workspace().uploads.bookmark(choices.upload, choices.path())
        if form.layout_of(choices) != form.layout_of(before):
            parts, named = form.content(choices)
            dash.set_props("score-content", {"children": parts})
            dash.set_props("score-state", {"data": _state(choices, named)})
            return
        said, refused = form.standing(choices)
    dash.set_props("score-standing", {"children": said})
    dash.set_props("score-go", {"disabled": refused})
    dash.set_props("score-state", {"data": _state(choices, named)})


@callback(
    Input("score-go", "n_clicks"),
    State(*_VALUES),
    State(*_CHECKS),
    State(*_COLUMNS),
    State("score-state", "data"),
    running=[(Output("score-go", "loading"), True, False)],
    prevent_initial_call=True,
)
def _score_file(clicks: int | None, *values: Any) -> None:
    if clicks:
        choices, mine = _entered(values[-1]), workspace()
        key = mine.submit(*form.prepared(choices), upload=choices.upload)
        if choices.later:
            # Its answers are in the analysis, and would outlive that being deleted.
            mine.uploads.discard(choices.later)
            mine.uploads.bookmark(choices.upload, choices.replace(later="").path())
        go_to(f"/results/{key}")


@callback(
    Input("score-typed", "n_clicks"),
    State(*_ANSWERS),
    State("score-person", "value"),
    State("score-state", "data"),
    running=[(Output("score-typed", "loading"), True, False)],
    prevent_initial_call=True,
)
def _score_person(clicks: int | None, _: Any, person: str | None, state: dict[str, Any]) -> None:
    if clicks:
        key, person = state["choices"]["instrument"], (person or "").strip()
        prepared = form.prepared_person(key, _by_name("score-answer"), person)
        name = f"{person or 'One person'} on {workspace().analysis(key).name}"
        go_to(f"/results/{workspace().submit(*prepared, name=name)}")


clientside_callback(
    "({query}) => window.dash_clientside.shell.remember(query)",
    Input("score-state", "data"),
    prevent_initial_call=True,
)

dash.register_page(__name__, path=SCORE, title="Score · Scalewright", layout=layout)
