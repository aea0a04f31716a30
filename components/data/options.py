"""The options of the analysis, which each kind's form supplies."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import dash_mantine_components as dmc
from dash import html

from components.elements import notice
from components.selects import options
from core.errors import InputError
from core.records import Record
from core.runs.kinds import KINDS, Kind
from core.tables.phrases import shortened
from core.tables.responses import Responses

_EMPTY: tuple[Any, ...] = (None, "", [])
_CARRIED = "carried"


def usual_kind(responses: Responses) -> Kind:
    """The comparison of models that stands beside the check. Any answers can be read as sliders."""
    return KINDS["likert" if responses.kind == "likert" else "slider"]


def offered_kinds(responses: Responses) -> tuple[Kind, Kind]:
    return KINDS["check"], usual_kind(responses)


def refusals(responses: Responses) -> dict[str, str]:
    """What can be known before an analysis starts: by kind, why it would refuse the answers."""
    found = {}
    for kind in offered_kinds(responses):
        try:
            kind.vet(responses, kind.request_type())
        except InputError as error:
            found[kind.key] = str(error)
    return found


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


def _entered(kind: Kind, entered: Mapping[str, Any]) -> dict[str, Any]:
    own = {key: value for key, value in entered.items() if key.startswith(f"{kind.key}-")}
    return {key.rpartition("-")[2]: None if v in _EMPTY else v for key, v in own.items()}


def changed_options(kind: Kind, responses: Responses, entered: Mapping[str, Any]) -> dict[str, Any]:
    defaults, given = values_of(_form(kind, responses)), _entered(kind, entered)
    return {name: value for name, value in given.items() if value != defaults.get(name, value)}


def _in_words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_in_words(own)}" for name, own in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(_in_words, value)) or "none"
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def carried_control(kind: Kind, carried: Mapping[str, Any]) -> dmc.MultiSelect | None:
    if not carried:
        return None
    labels = {
        name: shortened(f"{name.replace('_', ' ').capitalize()}: {_in_words(value)}", 60)
        for name, value in carried.items()
    }
    return dmc.MultiSelect(
        id={"request-field": f"{kind.key}-{_CARRIED}"},
        label="Also as in the analysis",
        description="Choices that were made on its page or elsewhere. Remove any to start afresh.",
        data=options(labels),
        value=list(carried),
        mt="xs",
    )


def still_carried(
    kind: Kind, carried: Mapping[str, Any], entered: Mapping[str, Any]
) -> dict[str, Any]:
    names = _entered(kind, entered).get(_CARRIED, carried) or ()
    return {name: value for name, value in carried.items() if name in names}


def _as_shown(control: Any, value: Any) -> Any:
    """A request's value as the control holds it, or None if the control does not offer it."""
    text = str(value).lower() if isinstance(value, bool | int) else value
    if isinstance(control, dmc.RadioGroup):
        return text
    offered = [entry["value"] if isinstance(entry, dict) else entry for entry in control.data]
    chosen = text if isinstance(text, list) else [text]
    return text if chosen and all(each in offered for each in chosen) else None


def options_of(
    kind: Kind, responses: Responses, request: Record
) -> tuple[dict[str, Any], dict[str, Any]]:
    """What makes this request again: the form's changed values, and the fields to carry."""
    form, fields = _form(kind, responses), request.model_dump(mode="json")
    defaults, changed = values_of(form), {}
    carried = request.model_dump(mode="json", exclude_defaults=True)
    for name, control in _fields(form):
        if (shown := _as_shown(control, fields[name])) is not None:
            carried.pop(name, None)
            if shown != defaults[name]:
                changed[name] = shown
    return changed, carried


def analysis_request(
    kind: Kind, responses: Responses, changed: Mapping[str, Any], carried: Mapping[str, Any]
) -> Record:
    defaults = values_of(_form(kind, responses))
    own = {name: value for name, value in changed.items() if name in defaults}
    values = {**defaults, **carried, **own}
    return kind.request_type.checked(**{n: v for n, v in values.items() if v is not None})
