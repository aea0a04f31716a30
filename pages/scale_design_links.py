"""What must the design vary? The form of the link study, beside the published grid."""

from typing import Any

import dash
import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Input, Output, State, callback, clientside_callback, html

from components.design.frame import design_page, explanations
from components.design.link_study_document import chance_figure, verdict
from components.design.link_study_form import PATH, form, request_from
from components.elements import card, go_to, link_button, notice
from components.graph import graph
from components.web.visitor import workspace
from core.design.link_study.result import LinkStudyResult
from core.errors import InputError
from core.runs import examples
from core.runs.requests import Request

_EXAMPLE = "example-link-study"
_FIELDS = [({"link-study": held_in, "name": ALL}, held_in) for held_in in ("value", "checked")]
_NOTES = {
    "Why the link matters": "The two links want different cuts and give different part-worths. "
    "They differ only in how ratings shift from poor tasks to good ones, so a design needs both.",
    "What to vary": "Drawing attributes at random already makes some tasks better than others. "
    "A shift with SD σ on all prices of a task widens that spread.",
    "The design to avoid": "If every task is equally attractive, both links fit the ratings "
    "alike. Evidence then leans to the same link whatever the truth, and more tasks do not help.",
}


def _published() -> html.Section | None:
    example = examples.finished().get(_EXAMPLE)
    outcome = example.outcome() if example else None
    if not (outcome and isinstance(outcome.result, LinkStudyResult)):
        return None
    return card(
        html.P(verdict(outcome.result)),
        graph(chance_figure(outcome.result), "The chance that evidence picks the true link"),
        html.Div(link_button("Open the whole result", f"/results/{_EXAMPLE}")),
        title="What must the design vary? The published grid",
    )


def layout(**query: Any) -> html.Div:
    settings = card(
        html.P("Simulates under each link, then fits both.", className="caption"),
        form(query),
        html.Div(id="link-study-refusal", role="alert"),
        dmc.Button("Run the study", id="link-study-run", className="submits"),
        title="Try your own design",
    )
    both = html.Div([_published(), settings], className="design-split")
    return design_page(PATH, both, explanations(_NOTES))


@callback(
    Output("link-study-refusal", "children"),
    Input("link-study-run", "n_clicks"),
    *(State(*field) for field in _FIELDS),
    running=[(Output("link-study-run", "loading"), True, False)],
    prevent_initial_call=True,
)
def run(*_: Any) -> dmc.Alert | None:
    typed = {s["id"]["name"]: s.get("value") for kind in dash.ctx.states_list for s in kind}
    try:
        go_to(f"/results/{workspace().submit(Request(analysis=request_from(typed)))}")
    except InputError as error:
        return notice(str(error))
    return None


clientside_callback(
    ClientsideFunction("design", "rememberStudy"),
    *(Input(*field) for field in _FIELDS),
    prevent_initial_call=True,
)

dash.register_page(
    __name__, path=PATH, title="What must the design vary? · Scalewright", layout=layout
)
