"""Guided lessons, for a class or a lone reader."""

from contextlib import suppress
from typing import Any

import dash
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, html

from components.elements import notice
from components.lessons.catalogue import lesson_files, load
from components.lessons.exercises import Verdict, mark
from components.lessons.overview import overview
from components.lessons.player import ATTEMPT, MARKED, VERDICT, player, verdict_line
from components.web.visitor import workspace
from core.errors import InputError


def layout(**query: Any) -> html.Div:
    home, key = workspace().settings.home, str(query.get("lesson", ""))
    if path := lesson_files(home).get(key):
        # The list of lessons opens with what is wrong with a file.
        with suppress(InputError):
            return player(key, load(path), query)
    missing = [notice("There is no lesson of that name. These are all of them.", "info")]
    return overview(home, *(missing if key and not path else []))


@callback(
    Output(VERDICT, "children"),
    Output(MARKED, "data"),
    Input(ATTEMPT, "data"),
    prevent_initial_call=True,
)
def check(attempt: dict[str, Any] | None) -> tuple[html.P | None, dict[str, Any] | None]:
    """The verdict, and the attempt again unless it could not be read."""
    if attempt is None:
        return None, None
    path = lesson_files(workspace().settings.home).get(attempt["lesson"])
    scenes = load(path).scenes[attempt["step"] - 1 :] if path else ()
    if not scenes:
        raise InputError("This lesson has changed since the page was opened. Reload the page.")
    scene = scenes[0]
    if scene.step.exercise is None or scene.solution is None:
        return None, None
    try:
        present = scene.widget.view(scene.widget.read(attempt["values"])).numbers
        verdict = mark(scene.step.exercise, scene.solution, attempt["guess"], present)
    except InputError as error:
        return verdict_line(Verdict(str(error), None)), None
    return verdict_line(verdict), attempt


clientside_callback(
    ClientsideFunction("lessons", "marked"), Input(MARKED, "data"), prevent_initial_call=True
)

dash.register_page(__name__, path="/lessons", title="Lessons · Scalewright", layout=layout)
