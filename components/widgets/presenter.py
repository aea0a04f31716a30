"""Presenter mode: large type, no navigation, and a code that brings the room along."""

from collections.abc import Mapping
from typing import Any

from dash import html, remount

from components.elements import aria, data, href, icon
from components.widgets.panel import action


def presenter(query: Mapping[str, Any]) -> html.Div:
    """The buttons of the mode, which `assets/widgets_presenter.js` works. A child of `page`."""
    state = data(presenting=query.get("present") == "1", route=href("/widgets/room"))
    dialog = html.Dialog(
        [
            html.H2("Open this view on your own device"),
            html.Div(className="invitation"),
            action("Close", "uninvite", ""),
        ],
        className="room",
        **aria(label="Invite the room"),
    )
    buttons = [
        action([icon("school"), "Present"], "present", "offstage"),
        action([icon("share"), "QR code"], "invite", "quiet onstage", title="Key: Q"),
        action("Full screen", "fill", "quiet onstage", title="Key: F"),
        action([icon("x"), "Leave"], "leave", "quiet onstage", title="Key: Escape"),
    ]
    return remount(html.Div([*buttons, dialog], className="presenter", **state))
