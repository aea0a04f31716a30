"""The place where files are dropped. `assets/upload.js` sends them to the upload route.

Dash's own upload would hold the file in base64 in the page and say nothing when it is too large.
"""

from secrets import token_hex
from typing import Any

from dash import dcc, html

from components.elements import href, icon
from core.tables.limits import MAX_BYTES


def dropzone(
    store_id: str, label: str, hint: str = "", *, multiple: bool = False, compact: bool = False
) -> html.Div:
    """A drop zone, with the `dcc.Store` named `store_id` that hears how it went.

    The store's data becomes {"uploads": [ids], "errors": [messages]} after each drop.
    """
    settings: dict[str, Any] = {
        "data-store": store_id,
        "data-address": href("/uploads"),
        "data-limit": str(MAX_BYTES),
        "data-multiple": "yes" if multiple else "",
        "data-label": label,
    }
    return html.Div(
        [
            html.Div(
                [
                    icon("upload"),
                    html.Strong(label),
                    html.Span(hint, className="caption"),
                    html.Span(className="caption dropzone-status", role="status"),
                ],
                className="dropzone compact" if compact else "dropzone",
                **settings,
            ),
            dcc.Store(id=store_id),
        ],
        # A store that outlived its page would tell the next one of the last drop again.
        key=token_hex(4),
    )
