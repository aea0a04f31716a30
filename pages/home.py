"""Is my questionnaire any good, and what are the scores? And where to start for anything else."""

from functools import cache
from typing import Any

import dash
from dash import dcc, html

from components.documents import document_of
from components.elements import card, href, icon, link_button
from components.navigation import TASKS, Place, Task
from core.runs import examples

_EXAMPLE = "example-check"
_TOPICS = ("Items", "Precision", "Fairness")
_MORE_EXAMPLES = {
    "Analyse": (
        Place("Example: sliders", "/results/example-slider", "Which model fits the answers"),
        Place("Example: Likert items", "/results/example-likert", "The Bayesian workflow"),
    ),
    "Score": (Place("Example: scores", f"/results/{_EXAMPLE}?tab=scores", "From the example"),),
}


@cache
def _answer() -> html.Section:
    """Some of what the finished example says, in its own words."""
    example = examples.finished()[_EXAMPLE]
    outcome = example.outcome()
    assert outcome
    document = document_of(outcome, "")
    findings = [
        html.Div([html.Dt(finding.topic), html.Dd(finding.text)])
        for finding in document.findings
        if finding.topic in _TOPICS
    ]
    return card(
        html.H2(f"Example · {example.name}", className="caption"),
        html.P(document.verdict, className="lead"),
        html.Dl(findings),
    )


def _door(task: Task) -> html.Section:
    links = [
        html.Li(dcc.Link([html.B(place.label), html.Small(place.purpose)], href=href(place.path)))
        for place in (*task.places, *_MORE_EXAMPLES.get(task.label, ()))
    ]
    return card(html.H2([icon(task.icon), task.label]), html.P(task.question), html.Ul(links))


def layout(**_: Any) -> html.Div:
    ways = [
        link_button("Check my questionnaire", "/data", primary=True),
        link_button("Open a finished example", f"/results/{_EXAMPLE}"),
    ]
    question = [
        html.H1("Is my questionnaire any good, and what are the scores?"),
        html.P(
            "Drop in the file that your survey tool saved. See what it measures, which items "
            "work and what each person scores, for Likert, yes-or-no and slider answers."
        ),
        html.Div(ways, className="row"),
        html.P("Your tables stay on this server, private to your browser.", className="caption"),
    ]
    return html.Div(
        [
            html.Div([html.Div(question, className="stack"), _answer()], className="hero"),
            html.Div([_door(task) for task in TASKS], className="doors"),
        ],
        className="page",
    )


dash.register_page(__name__, path="/", title="Scalewright", layout=layout)
