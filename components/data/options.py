"""The options of the analysis, which each kind's form supplies."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from dash import html

from components.elements import notice
from core.errors import InputError
from core.records import Record
from core.runs.kinds import KINDS, Kind
from core.tables.responses import Responses

_EMPTY: tuple[Any, ...] = (None, "", [])


def usual_kind(responses: Responses) -> Kind:
    """The comparison of models that stands beside the check. Any answers can be read as sliders."""
    return KINDS["likert" if responses.kind == "likert" else "slider"]


def offered_kinds(responses: Responses) -> tuple[Kind, Kind]:
    return KINDS["check"], usual_kind(responses)


def _form(kind: Kind, responses: Responses) -> html.Div:
    try:
        controls = import_module(f"components.{kind.key}.form").form(responses)
    except InputError as error:
        controls = notice(str(error))
    form = html.Div(controls, className="stack")
    # The forms share the page, and some names of fields.
    for name, control in list(_fields(form)):
        control.id = {"request-field": f"{kind.key}-{name}"}
    return form


def _fields(form: html.Div) -> Iterator[tuple[str, Any]]:
    for key in form:
        if isinstance(key, dict) and "request-field" in key:
            yield key["request-field"].rpartition("-")[2], form[key]


def options_form(kind: Kind, responses: Responses, changed: Mapping[str, Any]) -> html.Div:
    form = _form(kind, responses)
    for name, control in _fields(form):
        if name in changed:
            several = isinstance(getattr(control, "value", None), list)
            control.value = [] if several and changed[name] is None else changed[name]
    return form


def values_of(form: html.Div) -> dict[str, Any]:
    values = {name: getattr(control, "value", None) for name, control in _fields(form)}
    return {name: None if value in _EMPTY else value for name, value in values.items()}


def changed_options(kind: Kind, responses: Responses, entered: Mapping[str, Any]) -> dict[str, Any]:
    defaults = values_of(_form(kind, responses))
    given = {
        key.rpartition("-")[2]: None if value in _EMPTY else value
        for key, value in entered.items()
        if key.startswith(f"{kind.key}-")
    }
    return {name: value for name, value in given.items() if value != defaults.get(name, value)}


def analysis_request(kind: Kind, responses: Responses, changed: Mapping[str, Any]) -> Record:
    values = values_of(options_form(kind, responses, changed))
    fields = {name: value for name, value in values.items() if value is not None}
    return kind.request_type.checked(**fields)
