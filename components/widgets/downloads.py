"""What leaves with a widget's table and picture, so that both say where the controls stood."""

import textwrap
from collections.abc import Iterator
from typing import Any

from components.widgets.controls import Control
from components.widgets.widget import Values, View, Widget

_LINE = 115


def _in_use(widget: Widget, values: Values, view: View) -> Iterator[tuple[Control, Any]]:
    for control in widget.controls:
        value = view.corrected.get(control.name, values[control.name])
        if control.name not in view.hidden and control.write(value):
            yield control, value


def columns(widget: Widget, values: Values) -> dict[str, Any]:
    """The view's table, and a column `set_<name>` for each control, unless the view has its own."""
    view = widget.view(values)
    table = dict(view.table)
    for control, value in _in_use(widget, values, view):
        is_number = type(value) in (int, float)
        table.setdefault(f"set_{control.name}", value if is_number else control.write(value))
    return table


def caption(widget: Widget, values: Values) -> list[str]:
    """In lines that fit under a picture."""
    settings = _in_use(widget, values, widget.view(values))
    said = "; ".join(f"{control.label}: {control.shown(value)}" for control, value in settings)
    return [widget.title, *textwrap.wrap(said, _LINE)]
