"""The choices about an uploaded dual-response table, as a form."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import html

from components.selects import options
from core.design.conjoint.columns import NEEDED_ROLES, ROLES, find_roles, named_like
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.rows import lay_out
from core.design.conjoint.selection import default_attributes, looks_categorical, price_among
from core.errors import InputError
from core.tables.reading import as_text

if TYPE_CHECKING:
    from core.tables.table import Table

PATH = "/scale-design/fit"
ATTRIBUTE_FIELDS = ("attributes", "categorical", "price")
"""They are proposed afresh when a column gets another role."""
_NO_RATING = " none "
"""No column has this name, since the reader strips spaces."""

_ROLE_LABELS = {
    "task": "Task",
    "alternative": "Alternative",
    "chosen": "Chosen",
    "rating": "Rating",
    "respondent": "Respondent",
}
_DIRECTIONS = {"rising": "More likely to buy", "falling": "Less likely to buy"}
_TYPED = {
    "lowest": ("Lowest code of the scale", "From the table"),
    "highest": ("Highest code of the scale", "From the table"),
    "missing": ("Codes that are no rating", "Such as 99, Don't know"),
    "order": ("Worded ratings, lowest first", "Such as No; Perhaps; Yes"),
}


def looks_like_study(names: list[str]) -> bool:
    """Whether a task, a choice and a rating or alternative are there under their usual names."""
    found = {role for role in ROLES if named_like(role, names)}
    return found >= {*NEEDED_ROLES} and bool(found & {"rating", "alternative"})


def form_path(upload: str, sheet: str | None = None, request: ConjointRequest | None = None) -> str:
    """The form for an upload, filled in with the choices of an earlier request if there is one."""
    choices = _remembered(request) if request else {}
    query = {"upload": upload, "sheet": sheet, "choices": choices and json.dumps(choices)}
    return f"{PATH}?{urlencode({name: value for name, value in query.items() if value})}"


def _remembered(request: ConjointRequest) -> dict[str, Any]:
    fields = request.model_dump(exclude_defaults=True, exclude={"seed", "products", "buying"})
    fields |= {name: None for name in (*ROLES, "price") if fields.get(name) == ""}
    if fields.pop("pooled", False):
        fields["respondents"] = "one"
    if request.rating == "":
        fields["rating"] = _NO_RATING
    if bounds := fields.pop("rating_bounds", None):
        fields["lowest"], fields["highest"] = map(as_text, bounds)
    for field in ("missing", "order"):
        if words := fields.pop(f"rating_{field}", None):
            fields[field] = "; ".join(words) + ";" * ("," in words[0] and len(words) == 1)
    return fields


def _words(text: str) -> list[str]:
    """Parted by semicolons or, if there are none, by commas."""
    return [word.strip() for word in text.split(";" if ";" in text else ",") if word.strip()]


def _roles(table: "Table", values: Mapping[str, Any]) -> dict[str, str]:
    """Those of the form's roles that the command line would not find by itself."""
    usual = find_roles(table.frame, ConjointRequest())._asdict()
    own = {role: values[role] or "" for role in ROLES if (values[role] or "") != usual[role]}
    return own | ({"rating": ""} if values["rating"] == _NO_RATING else {})


def attribute_proposal(
    table: "Table", values: Mapping[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """With the roles in `values`: the columns that can be attributes, and what is proposed."""
    try:
        rows = lay_out(table.frame, ConjointRequest.checked(**_roles(table, values)))
        attributes = default_attributes(rows)
    except InputError:
        return [], {"attributes": [], "categorical": [], "price": None}
    categorical = [n for n in attributes if looks_categorical(rows.frame[n], table.decimal)]
    proposed = (attributes, categorical, price_among(attributes))
    return rows.free, dict(zip(ATTRIBUTE_FIELDS, proposed, strict=True))


def restored(table: "Table", remembered: Any = None) -> dict[str, Any]:
    """What the table suggests for each field, or the address where that makes sense for it."""
    choices: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        choices = {**json.loads(remembered)}
    roles = find_roles(table.frame, ConjointRequest())._asdict()
    values: dict[str, Any] = {role: name or None for role, name in roles.items()}
    for role in choices.keys() & ROLES:
        if choices[role] in (None, *table.frame.columns, *[_NO_RATING] * (role == "rating")):
            values[role] = choices[role]
    free, proposed = attribute_proposal(table, values)
    values |= proposed | dict.fromkeys(_TYPED, "") | {"direction": None, "respondents": None}
    offered: dict[str, list[Any]] = {
        "price": [None, *free],
        "direction": [*_DIRECTIONS],
        "respondents": ["one"],
    }
    for field, value in choices.items():
        if field in ("attributes", "categorical") and isinstance(value, list):
            values[field] = [name for name in free if name in value]
        elif field in _TYPED:
            values[field] = str(value)
        elif value in offered.get(field, ()):
            values[field] = value
    return values


def form(table: "Table", values: Mapping[str, Any]) -> html.Div:
    """Each control has the id {"conjoint": its field}."""
    names, free = list(table.frame.columns), attribute_proposal(table, values)[0]

    def field(name: str) -> dict[str, Any]:
        return {"id": {"conjoint": name}, "value": values[name]}

    roles = [
        dmc.Select(
            label=label,
            data=options({n: n for n in names} | {_NO_RATING: "No rating was asked"})
            if role == "rating"
            else names,
            placeholder="Choose a column" if role in NEEDED_ROLES else "None",
            clearable=role not in NEEDED_ROLES,
            allowDeselect=False,
            **field(role),
        )
        for role, label in _ROLE_LABELS.items()
    ]
    attributes: list[Any] = [
        dmc.MultiSelect(label=label, description=help, data=free, **field(name))
        for name, label, help in (
            ("attributes", "Attributes", "Each gets a part-worth."),
            ("categorical", "Categorical attributes", "Each level gets its own part-worth."),
        )
    ]
    attributes += [
        dmc.Select(label=label, data=data, placeholder=usual, clearable=True, **field(name))
        for name, label, data, usual in (
            ("price", "Price", free, "None"),
            ("respondents", "Fit respondents", options({"one": "As one"}), "As they differ"),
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


def request_from(table: "Table", values: Mapping[str, Any]) -> ConjointRequest:
    """Only what differs from the defaults is set, so that the command line gives the same."""
    roles = _roles(table, values)
    try:
        lay_out(table.frame, ConjointRequest.checked(**roles))
    except InputError as error:
        if lacking := [role for role in NEEDED_ROLES if role in error.fields]:
            raise InputError(f"Choose the column for “{_ROLE_LABELS[lacking[0]]}”.") from None
        raise
    free, usual = attribute_proposal(table, values)
    attributes = [name for name in free if name in values["attributes"]]
    categorical = [name for name in attributes if name in values["categorical"]]
    as_proposed = attributes == usual["attributes"]
    price = values["price"] if values["price"] in attributes else None
    bounds = tuple(values[end].strip() for end in ("lowest", "highest"))
    if any(bounds) and not all(bounds):
        raise InputError("Give both the lowest and the highest code of the scale, or neither.")
    return ConjointRequest.checked(
        **roles,
        attributes=None if as_proposed else attributes,
        categorical=None if as_proposed and categorical == usual["categorical"] else categorical,
        price=None if price == price_among(attributes) else price or "",
        direction=values["direction"],
        pooled=values["respondents"] == "one",
        rating_bounds=bounds if any(bounds) else None,
        rating_missing=_words(values["missing"]),
        rating_order=_words(values["order"]),
    )
