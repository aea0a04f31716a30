"""The choices about an uploaded dual-response table, as a form."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
import pandas as pd
from dash import html

from components.selects import options
from core.design.conjoint.columns import OPTIONAL_ROLES, ROLES, Roles, guess_role, looks_categorical
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import default_attributes
from core.errors import InputError
from core.tables.reading import as_text

PATH = "/scale-design/fit"

_ROLE_LABELS = {
    "task": "Task",
    "alternative": "Alternative",
    "chosen": "Chosen (1 or 0)",
    "rating": "Rating",
    "respondent": "Respondent",
}
_DIRECTIONS = {"rising": "More likely to buy", "falling": "Less likely to buy"}
_TYPED = {
    "lowest": ("Lowest code of the scale", "From the table"),
    "highest": ("Highest code of the scale", "From the table"),
    "missing": ("Codes that are no rating", "Such as 99, Don't know"),
}


def looks_like_study(names: list[str]) -> bool:
    """Whether every column that a study needs is there under one of its usual names."""
    return all(guess_role(role, names) for role in ROLES if role not in OPTIONAL_ROLES)


def form_path(upload: str, sheet: str | None = None, request: ConjointRequest | None = None) -> str:
    """The form for an upload, filled in with the choices of an earlier request if there is one."""
    choices = _remembered(request) if request else {}
    query = {"upload": upload, "sheet": sheet, "choices": choices and json.dumps(choices)}
    return f"{PATH}?{urlencode({name: value for name, value in query.items() if value})}"


def _remembered(request: ConjointRequest) -> dict[str, Any]:
    fields = request.model_dump(exclude_defaults=True, exclude={"seed"})
    fields |= {role: None for role in ROLES if fields.get(role) == ""}
    if bounds := fields.pop("rating_bounds", None):
        fields["lowest"], fields["highest"] = map(as_text, bounds)
    if codes := fields.pop("rating_missing", None):
        fields["missing"] = ", ".join(map(as_text, codes))
    return fields


def proposal(frame: pd.DataFrame) -> dict[str, Any]:
    """The value of every field of the form, as the table suggests it."""
    names = list(frame.columns)
    roles = Roles(*(guess_role(role, names) for role in ROLES))
    attributes = [name for name in names if name not in roles]
    if roles.task:
        with suppress(InputError):
            attributes = default_attributes(frame, roles)
    return {
        **{role: name or None for role, name in roles._asdict().items()},
        "attributes": attributes,
        "categorical": [name for name in attributes if looks_categorical(frame[name])],
        "direction": None,
        **dict.fromkeys(_TYPED, ""),
    }


def restored(frame: pd.DataFrame, remembered: Any) -> dict[str, Any]:
    """The proposal, with those choices from the address that make sense for this table."""
    values, names = proposal(frame), list(frame.columns)
    with suppress(ValueError, TypeError, AttributeError):
        for field, value in json.loads(remembered).items():
            if field in ROLES and value in (None, *names):
                values[field] = value
            elif field in ("attributes", "categorical"):
                values[field] = [name for name in names if name in value]
            elif field in _TYPED or (field == "direction" and value in _DIRECTIONS):
                values[field] = str(value)
    return values


def form(frame: pd.DataFrame, values: Mapping[str, Any]) -> html.Div:
    """Each control has the id {"conjoint": its field}."""
    names = list(frame.columns)

    def field(name: str) -> dict[str, Any]:
        return {"id": {"conjoint": name}, "value": values[name]}

    roles = [
        dmc.Select(
            label=label,
            data=names,
            placeholder="None" if role in OPTIONAL_ROLES else "Choose a column",
            clearable=role in OPTIONAL_ROLES,
            allowDeselect=False,
            **field(role),
        )
        for role, label in _ROLE_LABELS.items()
    ]
    attributes = [
        dmc.MultiSelect(label=label, description=help, data=names, **field(name))
        for name, label, help in (
            ("attributes", "Attributes", "Each gets a part-worth."),
            ("categorical", "Categorical attributes", "Each level gets its own part-worth."),
        )
    ]
    scale = [
        dmc.Select(
            label="A higher code means",
            data=options(_DIRECTIONS),
            placeholder="From the answers",
            clearable=True,
            **field("direction"),
        ),
        *(
            dmc.TextInput(label=label, placeholder=hint, debounce=400, **field(name))
            for name, (label, hint) in _TYPED.items()
        ),
    ]
    rows = [html.Div(row, className="design-fields") for row in (roles, attributes, scale)]
    return html.Div(rows, className="stack")


def request_from(frame: pd.DataFrame, values: Mapping[str, Any]) -> ConjointRequest:
    """Only what differs from the defaults is set, so that the result's command stays short."""
    for role in ROLES:
        if role not in OPTIONAL_ROLES and not values[role]:
            raise InputError(f"Choose the column for “{_ROLE_LABELS[role]}”.")
    names = list(frame.columns)
    roles = Roles(*(values[role] or "" for role in ROLES))
    attributes = [name for name in names if name in values["attributes"] and name not in roles]
    bounds = tuple(values[end].strip() for end in ("lowest", "highest"))
    if any(bounds) and not all(bounds):
        raise InputError("Give both the lowest and the highest code of the scale, or neither.")
    return ConjointRequest.checked(
        **{role: name for role, name in roles._asdict().items() if name != guess_role(role, names)},
        attributes=None if attributes == default_attributes(frame, roles) else attributes,
        categorical=[name for name in attributes if name in values["categorical"]],
        direction=values["direction"],
        rating_bounds=bounds if any(bounds) else None,
        rating_missing=[code.strip() for code in values["missing"].split(",") if code.strip()],
    )
