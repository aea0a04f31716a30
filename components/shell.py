"""What surrounds every page: the navigation and the colour scheme."""

import logging

import dash
import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, clientside_callback, dcc, html

from components.elements import aria, href, icon
from components.navigation import navigation
from components.theme import MANTINE
from core.errors import InputError


def shell() -> dmc.MantineProvider:
    brand = dcc.Link(
        [html.Img(src=dash.get_asset_url("favicon.svg"), alt=""), html.Span("Scalewright")],
        href=href("/"),
        className="brand",
    )
    toggle = dmc.ColorSchemeToggle(
        lightIcon=icon("sun"),
        darkIcon=icon("moon"),
        color="gray",
        size="lg",
        **aria(label="Switch between light and dark"),
    )
    return dmc.MantineProvider(
        [
            html.A("Skip to the content", href="#content", className="skip"),
            html.Header([brand, navigation(), toggle], className="top"),
            html.Main(dash.page_container, id="content"),
            dcc.Store(id="navigate"),
            dmc.NotificationContainer(id="notifications", position="top-right"),
        ],
        theme=MANTINE,
        defaultColorScheme="auto",
    )


def show_failure(error: Exception) -> None:
    """What a callback that raises comes to: a message on the page, and nothing else changed."""
    message = str(error)
    if not isinstance(error, InputError):
        logging.getLogger(__name__).exception("A callback failed")
        message = "That did not work because of a fault in Scalewright. Nothing was lost."
    notification = {
        "action": "show",
        "id": message,
        "message": message,
        "color": "red",
        "autoClose": 12_000,
        "closeButtonProps": aria(label="Close"),
    }
    dash.set_props("notifications", {"sendNotifications": [notification]})


clientside_callback(
    ClientsideFunction("shell", "navigate"), Input("navigate", "data"), prevent_initial_call=True
)
