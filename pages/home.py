"""What this is, and where to start."""

from typing import Any

import dash
from dash import dcc, html

from components.elements import card, href, icon, link_button
from components.emblem import emblem

_DOORS = (
    (
        "school",
        "Learn",
        "Move a model's parameters and watch the answers change, or run a class from the lessons.",
        {
            "Mean curves": "/curves",
            "Densities": "/densities",
            "Lessons for the classroom": "/lessons",
            "The simulation lab": "/simulation",
        },
    ),
    (
        "chart-dots-3",
        "Analyse",
        "Drop in the file that your survey tool saved. See what it measures and which items work.",
        {
            "Upload your table": "/data",
            "Example: checking a questionnaire": "/results/example-check",
            "Example: slider answers": "/results/example-slider",
            "Example: a Likert instrument": "/results/example-likert",
            "All results": "/results",
        },
    ),
    (
        "ruler-measure",
        "Design",
        "Decide how many points a rating gets, where its labels cut and what a study must vary.",
        {
            "Design a scale": "/scale-design",
            "Example: a conjoint study": "/results/example-conjoint",
            "Example: telling the links apart": "/results/example-link-study",
        },
    ),
)


def _door(picture: str, title: str, text: str, targets: dict[str, str]) -> html.Section:
    links = [
        html.Li(dcc.Link([label, icon("arrow-right")], href=href(path)))
        for label, path in targets.items()
    ]
    return card(html.H2([icon(picture), title]), html.P(text), html.Ul(links))


def layout(**_: Any) -> html.Div:
    ways = [
        link_button("Open a finished example", "/results/example-check", primary=True),
        link_button("Upload your own table", "/data"),
    ]
    pitch = [
        html.H1("Design, analyse and teach rating scales"),
        html.P(
            "Check a questionnaire in one click. Compare models for sliders, validate Likert items "
            "and choose scale points. No programming, and answers in seconds."
        ),
        html.Div(ways, className="row"),
        html.P(
            "The examples are simulated. Your tables stay on this server, private to your browser.",
            className="caption",
        ),
    ]
    return html.Div(
        [
            html.Div([html.Div(pitch, className="stack"), emblem()], className="hero"),
            html.Div([_door(*door) for door in _DOORS], className="doors"),
        ],
        className="page",
    )


dash.register_page(__name__, path="/", title="Scalewright", layout=layout)
