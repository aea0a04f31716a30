"""Small pieces that many pages are made of."""

import json
from typing import Any
from urllib.parse import urlencode

import dash
import dash_mantine_components as dmc
from dash import dcc, html

_TONES = {
    "info": ("indigo", "info-circle"),
    "good": ("teal", "check"),
    "warning": ("orange", "alert-triangle"),
    "error": ("red", "alert-triangle"),
}


def href(path: str, **query: Any) -> str:
    """The address of a path within the app, under whatever prefix it is served."""
    return dash.get_relative_path(path) + (f"?{urlencode(query, doseq=True)}" if query else "")


def aria(**attributes: str) -> dict[str, Any]:
    """Accessibility attributes as keywords for a component: `**aria(label="Close")`."""
    return {f"aria-{name}": value for name, value in attributes.items()}


def data(**values: Any) -> dict[str, Any]:
    """Keywords that give an element's `dataset` these values, as JSON unless they are text."""
    return {
        f"data-{name}": value if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
    }


def icon(name: str) -> html.Span:
    """A picture from `assets/icons`, in the colour and size of the text around it."""
    image = f"url({dash.get_asset_url(f'icons/{name}.svg')})"
    return html.Span(className="icon", style={"maskImage": image}, **aria(hidden="true"))


def page(title: str, introduction: str, *children: Any) -> html.Div:
    """A page with its heading and the question that it answers."""
    heading = html.Div([html.H1(title), html.P(introduction)], className="page-heading")
    return html.Div([heading, *children], className="page")


def card(*children: Any, title: str = "") -> html.Section:
    heading = [html.H2(title, className="card-title")] if title else []
    return html.Section([*heading, *children], className="card")


def notice(text: str, tone: str = "error") -> dmc.Alert:
    """A message in plain text. The tones are info, good, warning and error."""
    colour, picture = _TONES[tone]
    return dmc.Alert(text, color=colour, icon=icon(picture), className=f"notice notice-{tone}")


def link_button(label: str, path: str, *, primary: bool = False) -> dcc.Link:
    """A link to a path within the app that looks like a button."""
    return dcc.Link(label, href=href(path), className="button primary" if primary else "button")


def download_link(label: str, path: str) -> html.A:
    return html.A([icon("download"), label], href=href(path), className="button quiet")


def go_to(path: str) -> None:
    """From inside a callback, take the browser to a path within the app."""
    dash.set_props("navigate", {"data": href(path)})
