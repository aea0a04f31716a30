"""What all figures share, on a page or in a report. Nothing here needs Dash."""

import html
from typing import Any, TypeAlias

import plotly.graph_objects as go
import plotly.io as pio

from components.theme import TEMPLATE

# Plotly would copy its own large template into every figure; `themed` adds ours.
pio.templates.default = None

Figure: TypeAlias = go.Figure | dict[str, Any]
"""A plain {"data": [...], "layout": {...}} is much quicker to build than a validated figure."""

DEFAULT_HEIGHT = 380

CONFIG: dict[str, Any] = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"filename": "scalewright", "scale": 2},
    "responsive": True,
}


def themed(figure: Figure) -> dict[str, Any]:
    """The figure as plain data, with the shared template and a height."""
    plain = figure if isinstance(figure, dict) else figure.to_dict()
    layout = {"height": DEFAULT_HEIGHT, **plain.get("layout", {}), "template": TEMPLATE}
    return {"data": plain.get("data", []), "layout": layout}


def plot_text(text: str) -> str:
    """A user's text made safe for Plotly, which reads HTML, `%{...}` and `$...$` in labels."""
    return html.escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")
