"""A widget on a page."""

import secrets
from collections.abc import Collection, Mapping
from typing import Any

from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Input,
    Output,
    State,
    clientside_callback,
    dcc,
    html,
    remount,
)

from components.elements import aria, data, href, icon
from components.figure import CONFIG, themed
from components.widgets.controls import Control, Slider
from components.widgets.equation import equation
from components.widgets.frame import frame
from components.widgets.widget import Values, View, Widget
from core.errors import InputError


def action(label: Any, name: str, kind: str = "quiet", **attributes: Any) -> html.Button:
    """A button that a script handles under `name`."""
    attributes |= data(action=name)
    return html.Button(label, className=f"button {kind}", type="button", **attributes)


def _control(widget: Widget, control: Control, values: Values) -> html.Div | None:
    group = "slid" if isinstance(control, Slider) else control.held_in
    identity = {"widget": widget.key, group: control.name}
    component = control.component(identity, values[control.name])
    if component is None:
        return None
    return html.Div(component, className="control", **data(part=control.name))


def _controls(widget: Widget, values: Values, only: Collection[str] | None) -> list[Any]:
    offered = [c for c in widget.controls if only is None or c.name in only]
    folded = [c for c in offered if c.more and only is None]
    children: list[Any] = [_control(widget, c, values) for c in offered if c not in folded]
    if folded:
        inside = html.Div([_control(widget, c, values) for c in folded], className="controls")
        moved = any(values[control.name] != control.default for control in folded)
        children.append(html.Details([html.Summary("More"), inside], open=moved))
    presets = [
        action(
            preset.label,
            "preset",
            "small",
            value=str(position),
            **data(part=preset.label),
        )
        for position, preset in enumerate(widget.presets)
        if only is None or preset.label in only
    ]
    if presets:
        children.append(html.Div(presets, className="row presets"))
    return [child for child in children if child is not None]


def _plot(figure: dict[str, Any], description: str) -> html.Div:
    """The usual frame, left empty: with a dcc.Graph in each, no plot shows until all are drawn."""
    style = {"--graph-height": f"{themed(figure)['layout']['height']}px"}
    canvas = html.Div(className="widget-canvas")
    return html.Div(
        canvas, className="graph", style=style, role="figure", **aria(label=description)
    )


def _tools() -> html.Div:
    buttons = [
        action([icon("refresh"), "Reset"], "reset"),
        action([icon("link"), html.Span("Copy link")], "copy"),
        action([icon("download"), "Picture"], "picture"),
        action([icon("download"), "CSV"], "table"),
    ]
    return html.Div(buttons, className="widget-tools")


def _opening(widget: Widget, query: Mapping[str, Any], start: Values) -> tuple[Values, View]:
    values: Values = widget.read(query, widget.prefix, start)
    try:
        view = widget.view(values)
    except InputError:
        values, view = start, widget.view(start)
    return {**values, **view.corrected}, view


def panel(
    widget: Widget,
    query: Mapping[str, Any],
    *,
    start: Values | None = None,
    only: Collection[str] | None = None,
    stacked: bool = False,
    analysis: str = "",
) -> html.Section:
    """The widget at the values in the page's query. A page shows each widget at most once.

    `start` replaces defaults, `only` names the controls and presets to offer, and `stacked` puts
    them under the plot, for a narrow column. `analysis` is the id of the result that it belongs to.
    """
    start = {**widget.defaults, **(start or {})}
    values, view = _opening(widget, query, start)
    # By this the script tells the new panel from one that it replaces.
    token = secrets.token_hex(4)
    settings = {
        "token": token,
        "key": widget.key,
        "prefix": widget.prefix,
        "route": href(f"/widgets/{widget.key}" + (analysis and f"@{analysis}")),
        "start": widget.plain(start),
        "values": widget.plain(values),
        "frame": frame(widget, view).decode(),
        "config": {**CONFIG, "displayModeBar": False, "responsive": False},
    }
    plots = [_plot(*pair) for pair in zip(view.figures, widget.plots, strict=True)]
    heading: list[Any] = [html.H2(widget.title, className="card-title")]
    if widget.citation:
        heading.append(html.Cite(widget.citation))
    if widget.introduction:
        heading.append(html.P(widget.introduction, className="caption"))
    stage = [
        html.Div(plots, className="widget-plots"),
        html.Dl(className="widget-facts"),
        html.P(className="widget-sentence", role="status"),
    ]
    section = html.Section(
        [
            html.Div(heading, className="widget-heading"),
            *([equation(widget.equation)] if widget.equation else []),
            html.Div(stage, className="widget-stage"),
            html.Div(_controls(widget, values, only), className="controls widget-controls"),
            _tools(),
            dcc.Store(id={"widget": widget.key, "store": "settings"}, data=settings),
        ],
        id=f"widget-{widget.key}",
        className="card widget stacked" if stacked else "card widget",
        **aria(label=widget.title),
        **data(token=token),
    )
    return remount(section)


clientside_callback(
    ClientsideFunction("widgets", "moved"),
    # Dash runs a callback for each match only if an output has the match too.
    Output({"widget": MATCH, "store": "settings"}, "clear_data"),
    Input({"widget": MATCH, "store": "settings"}, "data"),
    Input({"widget": MATCH, "value": ALL}, "value"),
    Input({"widget": MATCH, "checked": ALL}, "checked"),
    # `assets/widgets.js` watches the sliders itself, so that a drag runs no callback.
    State({"widget": MATCH, "slid": ALL}, "value"),
)
