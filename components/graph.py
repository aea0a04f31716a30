"""The one frame in which every graph sits."""

from typing import Any

from dash import dcc, html

from components.elements import aria
from components.figure import CONFIG, Figure, themed


def graph(figure: Figure, description: str, *, id: Any = None, **config: Any) -> html.Div:
    """A themed graph. `description` is read out by screen readers; `config` adds to Plotly's."""
    plain = themed(figure)
    # The frame holds the height, so that the page does not jump and a style sheet can change it.
    height = plain["layout"].pop("height")
    return html.Div(
        dcc.Graph(
            figure=plain,
            config={**CONFIG, **config},  # type: ignore[arg-type]
            responsive=True,
            style={"height": "100%"},
            **({} if id is None else {"id": id}),
        ),
        className="graph with-toolbar",
        style={"--graph-height": f"{height}px"},
        role="figure",
        **aria(label=description),
    )
