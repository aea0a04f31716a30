"""What the pages of scale design share: the heading, and the steps of the job."""

from collections.abc import Mapping
from typing import Any

from dash import dcc, html

from components.elements import aria, card, href, page
from components.navigation import DESIGN


def design_page(path: str, *children: Any) -> html.Div:
    steps = [
        html.Li(
            dcc.Link(step.label, href=href(step.path)),
            **aria(current=str(step.path == path).lower()),
        )
        for step in DESIGN.places
    ]
    return page(
        "Scale design",
        "Respondents pick an alternative, then rate their chance of buying it. Plan that rating.",
        html.Nav(html.Ol(steps), className="design-steps", **aria(label="Steps of scale design")),
        *children,
    )


def explanations(entries: Mapping[str, str]) -> html.Div:
    """A row of short cards, from {heading: text}."""
    cards = [card(html.P(text), title=heading) for heading, text in entries.items()]
    return html.Div(cards, className="design-explanations")
