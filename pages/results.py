"""Every example and analysis, with strip plots across the slider tables."""

from typing import Any

import dash
import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, clientside_callback, dcc, html

from components import selects
from components.analysis import manage
from components.elements import aria, card, go_to, icon, link_button, page
from components.graph import graph
from components.results import strips
from components.results.listing import listing, matches
from components.web.visitor import workspace
from core.runs import examples
from core.runs.analyses import Analysis

_PER_PAGE = 20
_POLL_MILLISECONDS = 1500


def _everything() -> list[Analysis]:
    return [*workspace().analyses(), *examples.finished().values()]


def _state(analyses: list[Analysis]) -> str:
    """Changes when a pending analysis moves on. Empty when none is pending."""
    return " ".join(f"{one.id}:{one.state}" for one in analyses if one.pending)


def _plots(analyses: list[Analysis], scoring: str, relative: bool) -> list[Any]:
    if scoring not in strips.scorings(analyses):
        return [html.P("No slider fit that matches was scored in this way.", className="caption")]
    plots = [
        html.Div(
            [
                html.H3(measure.title),
                graph(
                    strips.strip_plot(analyses, scoring, measure, relative=relative),
                    measure.title,
                    id={"results-strip": measure.field},
                ),
            ]
        )
        for measure in strips.MEASURES
    ]
    caption = "A point is a table, and a click opens it."
    if scoring in strips.own_scorings(analyses):
        caption += " Yours are in colour, and any small grey ones are the simulated examples."
    return [
        html.P(strips.sentence(analyses, scoring), className="lead"),
        html.Div(plots, className="strips"),
        html.P(caption, className="caption"),
    ]


def _shown(search: str, analyses: list[Analysis]) -> list[Analysis]:
    return [analysis for analysis in analyses if matches(analysis, search)]


def _page_of(shown: list[Analysis], number: int) -> tuple[Any, int, int]:
    """The list, the page that it shows, and the number of pages."""
    pages = max(-(-len(shown) // _PER_PAGE), 1)
    number = min(max(number, 1), pages)
    return listing(shown[(number - 1) * _PER_PAGE : number * _PER_PAGE]), number, pages


def _recovery() -> html.P | None:
    mine = workspace()
    if not mine.local or mine.keeper:
        return None
    text = (
        "Analyses belong to the browser that made them. To see all that were made on this machine, "
        "open the link that Scalewright printed when it started, or run "
    )
    return html.P([text, html.Code("scalewright link"), "."], className="caption")


def layout(**query: Any) -> html.Div:
    analyses = _everything()
    search, relative = str(query.get("search", "")), query.get("relative") == "true"
    known = strips.scorings(analyses)
    scoring = query["scoring"] if query.get("scoring") in known else next(iter(known), "")
    shown = _shown(search, analyses)
    asked = str(query.get("page", ""))
    rows, number, pages = _page_of(shown, int(asked[:6]) if asked.isdecimal() else 1)
    options = [
        dmc.Select(
            id="results-scoring",
            data=selects.options(known),
            value=scoring,
            allowDeselect=False,
            style={"width": "min(25rem, 80vw)"},
            **aria(label="Protocol and bins"),
        ),
        dmc.Switch(id="results-relative", label="Differences from the best", checked=relative),
    ]
    finder = dmc.TextInput(
        id="results-search",
        value=search,
        placeholder="Search",
        leftSection=icon("search"),
        debounce=200,
        **aria(label="Search the results"),
    )
    cards = [
        card(
            html.Div(
                [
                    html.H2("Slider models across tables", className="card-title"),
                    html.Div(options, className="row spaced"),
                ],
                className="row apart",
            ),
            html.Div(_plots(shown, scoring, relative), id="results-plots", className="stack"),
        ),
        card(
            html.Div(
                [
                    html.H2("All analyses", className="card-title"),
                    html.Div([finder, link_button("Add tables", "/data")], className="row"),
                ],
                className="row apart",
            ),
            html.Div(rows, id="results-list"),
            dmc.Pagination(
                id="results-page",
                total=pages,
                value=number,
                withControls=False,
                hideWithOnePage=True,
            ),
            _recovery(),
        ),
    ]
    # Plots of nothing but examples must not stand above the visitor's own work.
    if not strips.own_scorings(analyses) and analyses and analyses[0].access == "owner":
        cards.reverse()
    return page(
        "Results",
        "Your own analyses and the finished examples. Nothing here is fitted again.",
        *cards,
        manage.dialog(),
        dcc.Store(id="results-state", data=_state(analyses)),
        dcc.Interval("results-poll", _POLL_MILLISECONDS, disabled=not _state(analyses)),
    )


@callback(
    Output("results-list", "children"),
    Output("results-page", "value"),
    Output("results-page", "total"),
    Input("results-search", "value"),
    Input("results-page", "value"),
    Input("results-state", "data"),
    prevent_initial_call=True,
)
def _list(search: str | None, number: int, _: str) -> tuple[Any, int, int]:
    first = dash.ctx.triggered_id == "results-search"
    return _page_of(_shown(search or "", _everything()), 1 if first else number)


@callback(
    Output("results-plots", "children"),
    Output("results-scoring", "data"),
    Input("results-search", "value"),
    Input("results-scoring", "value"),
    Input("results-relative", "checked"),
    Input("results-state", "data"),
    prevent_initial_call=True,
)
def _draw(search: str | None, scoring: str, relative: bool, _: str) -> tuple[Any, Any]:
    analyses = _everything()
    known, own = strips.scorings(analyses), strips.own_scorings(analyses)
    # A fit that ends while the page is open may be the visitor's first, or scored in another way.
    if dash.ctx.triggered_id == "results-state" and scoring not in (own or known):
        scoring = next(iter(known), "")
        dash.set_props("results-scoring", {"value": scoring})
    plots = _plots(_shown(search or "", analyses), scoring, relative)
    return plots, selects.options(known)


@callback(
    Output("results-state", "data"),
    Output("results-poll", "disabled"),
    Input("results-poll", "n_intervals"),
    Input("manage-changed", "data"),
    State("results-state", "data"),
    prevent_initial_call=True,
)
def _look_again(_: int, change: dict[str, Any] | None, before: str) -> tuple[Any, bool]:
    pending = _state(workspace().analyses())
    now = pending + (f" {change['time']}" if change else "")
    return (dash.no_update if now == before else now), not pending


@callback(Input({"results-strip": ALL}, "clickData"), prevent_initial_call=True)
def _open(clicks: list[dict[str, Any] | None]) -> None:
    for click in filter(None, clicks):
        go_to(f"/results/{click['points'][0]['customdata']}")


clientside_callback(
    """(search, scoring, relative, page) => window.dash_clientside.shell.remember(
        {search: search || null, scoring, relative: relative || null, page: page > 1 ? page : null}
    )""",
    Input("results-search", "value"),
    Input("results-scoring", "value"),
    Input("results-relative", "checked"),
    Input("results-page", "value"),
    prevent_initial_call=True,
)

dash.register_page(__name__, path="/results", title="Results · Scalewright", layout=layout)
