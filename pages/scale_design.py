"""The live explorers of scale design: how many points, and where to cut."""

from functools import partial
from typing import Any

import dash
from dash import html

from components.design import cuts, points
from components.design.frame import design_page, explanations
from components.widgets.panel import panel
from components.widgets.presenter import presenter
from components.widgets.widget import Widget
from core.design.links import LINKS

_EXPLORERS: tuple[tuple[Widget, dict[str, str]], ...] = (
    (
        points.WIDGET,
        {
            "What the rating adds": "A choice says which alternative is best, but not whether any "
            "is good. The rating tells that: the task's attractiveness, μ. Its information about μ "
            "is called ω, and a continuous report sets the ceiling.",
            "Two links": " ".join(f"Under {key}, {link.meaning}." for key, link in LINKS.items())
            + " If you do not know which holds, plan for the one that needs more points.",
            "Two placements": "Equal shares fill all categories alike. Optimal cuts "
            "maximise ω. Under logit the two nearly agree, and under cloglog they do not.",
        },
    ),
    (
        cuts.WIDGET,
        {
            "Labels are cuts": "The wording of the labels decides where respondents pass from one "
            "category to the next. The shares from a pilot therefore show where your cuts are.",
            "Why cloglog wants low cuts": "The best of several alternatives is seldom very bad, so "
            "a very low rating says a lot about the task. Fine distinctions pay at the low end, "
            "where the conventional labels have one wide category.",
            "Reading the bars": "The figures are mean ω, and the lengths are shares of each link's "
            "ceiling, 1 or ⅓. Under the other link, your scale keeps its category shares. The "
            "conventional labels always have five points.",
        },
    ),
)


def layout(widget: Widget, notes: dict[str, str], /, **query: Any) -> html.Div:
    return design_page(widget.page, presenter(query), panel(widget, query), explanations(notes))


for _widget, _notes in _EXPLORERS:
    dash.register_page(
        f"{__name__}.{_widget.key}",
        path=_widget.page,
        title=f"{_widget.title} · Scalewright",
        layout=partial(layout, _widget, _notes),
    )
