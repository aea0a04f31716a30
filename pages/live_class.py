"""What do our own answers look like, and which model fits them?"""

from contextlib import suppress
from typing import Any

import dash
import dash_mantine_components as dmc
from dash import Input, State, callback, clientside_callback, dcc, html

from components.classroom.overview import OWN, activities, confirmation, listing
from components.classroom.teacher_routes import classes
from components.elements import aria, href, page
from core.classroom.activity import ready, typed
from core.runs.analyses import NotFoundError


def layout(**query: Any) -> html.Div:
    return page(
        "Live class",
        "Students answer on their phones, with no account and no name, and watch their own "
        "answers being fitted.",
        *activities(),
        html.Div(listing(classes().listed()), id="class-list"),
        dmc.Modal(id="class-dialog", closeButtonProps=aria(label="Close")),
        dcc.Store(id="class-asked"),
        dcc.Store(id="class-opened"),
    )


@callback(
    Input("class-asked", "data"),
    State("class-title", "value"),
    State("class-statements", "value"),
    State("class-form", "value"),
    State("class-size", "value"),
    prevent_initial_call=True,
)
def _act(asked: dict[str, str], title: str, statements: str, form: Any, size: str) -> None:
    action, key, mine = asked["action"], asked["key"], classes()
    if action in ("start", "rehearse"):
        activity = typed(title or "", statements or "", form) if key == OWN else ready()[key]
        opened = mine.start(activity) if action == "start" else mine.rehearse(activity, int(size))
        dash.set_props("class-opened", {"data": href(f"/class/{opened}")})
    elif action == "delete":
        live = mine.get(key)
        heading = f"Delete “{live.activity.title}”"
        dash.set_props(
            "class-dialog", {"opened": True, "title": heading, "children": confirmation(live)}
        )
    else:
        dash.set_props("class-dialog", {"opened": False})
        # It is gone already if this request comes again, because its reply was lost.
        with suppress(NotFoundError):
            mine.delete(key)
        dash.set_props("class-list", {"children": listing(mine.listed())})


clientside_callback(
    "(address) => { if (address) window.location.assign(address); }",
    Input("class-opened", "data"),
    prevent_initial_call=True,
)

dash.register_page(__name__, path="/class", title="Live class · Scalewright", layout=layout)
