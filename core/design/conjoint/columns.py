"""Which column of a dual-response table plays which part."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from core.design.conjoint.request import ConjointRequest
from core.errors import InputError
from core.tables.phrases import listed, quoted
from core.tables.reading import require

_USUAL_NAMES = {
    "task": ("task", "taskid", "choiceset", "set", "setid", "obsid", "question"),
    "alternative": ("alternative", "alternativeid", "alt", "altid", "concept", "profile", "option"),
    "chosen": ("chosen", "choice", "selected", "picked"),
    "rating": ("rating", "intent", "purchaseintent", "likelihood"),
    "respondent": (
        *("respondent", "respondentid", "respid", "responseid", "respnum", "sysrespnum"),
        *("person", "personid", "participant", "participantid", "subject", "subjectid", "id"),
    ),
}
ROLES = tuple(_USUAL_NAMES)
NEEDED_ROLES = ("task", "chosen")


class Roles(NamedTuple):
    """Column names, empty for a column that the table lacks."""

    task: str
    alternative: str
    chosen: str
    rating: str
    respondent: str


def named_like(role: str, names: Sequence[str]) -> list[str]:
    """The columns that have one of the role's usual names, in any case. The likeliest is first."""
    plain = {re.sub(r"[\W_]", "", name).casefold(): name for name in reversed(names)}
    return [plain[usual] for usual in _USUAL_NAMES[role] if usual in plain]


def find_roles(frame: pd.DataFrame, request: ConjointRequest) -> Roles:
    names = list(frame.columns)
    asked = {role: getattr(request, role) for role in ROLES}
    named = {role: require([name], names, "column")[0] for role, name in asked.items() if name}
    if twice := [name for name in named.values() if [*named.values()].count(name) > 1]:
        raise InputError(
            f"Column {quoted(twice[0])} is given two roles. Each needs its own column."
        )
    free = [name for name in names if name not in named.values()]

    def guess(role: str) -> str:
        # An id that is new in every row numbers the rows, not the respondents.
        likely = (
            n for n in named_like(role, free) if role != "respondent" or not frame[n].is_unique
        )
        return "" if asked[role] == "" else next(likely, "")

    return Roles(*(named.get(role) or guess(role) for role in ROLES))


def require_roles(roles: Roles, frame: pd.DataFrame) -> Roles:
    for role in NEEDED_ROLES:
        if not getattr(roles, role):
            raise InputError(
                f"No column is called {quoted(role)}. Say which one is, or rename it. The columns "
                f"are {listed(frame.columns, 12)}.",
                role,
            )
    return roles


def is_text(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)
