"""The settings of a link study, as a form and as an address."""

from collections.abc import Mapping
from typing import Any

from dash import html

from components.widgets import address
from components.widgets.controls import Control, Numbers, Switch, as_text
from core.design.link_study.request import LinkStudyRequest
from core.design.simulate import PART_WORTHS
from core.errors import InputError

PATH = "/scale-design/links"
_PUBLISHED = LinkStudyRequest()
_SINGLE = ("replications", "scale_use_sd", "part_worth_sd", "tasks_each", "seed")
_COUNTS = ("tasks", "replications", "tasks_each", "seed")


def _values(request: LinkStudyRequest) -> dict[str, Any]:
    return {name: (value,) if name in _SINGLE else value for name, value in request}


def _numbers(name: str, label: str, help: str, *, more: bool = False) -> Numbers:
    # The request states the real limits, and refuses in its own words.
    default = _values(_PUBLISHED)[name]
    limits: dict[str, Any] = {"low": -1e10, "high": 1e10, "most": 20, "counts": name in _COUNTS}
    return Numbers(name, label, default=default, help=help, more=more, **limits)


_CONTROLS: tuple[Control, ...] = (
    _numbers("price_spreads", "Task spread σ", "The SD of a shift on all prices of a task."),
    _numbers("tasks", "Numbers of tasks", "Respondents × tasks each, for each size of study."),
    _numbers("replications", "Replications", "More of them narrow the intervals."),
    _numbers("scale_use_sd", "SD of scale use", "How far respondents differ in their ratings."),
    _numbers("part_worth_sd", "SD of part-worths", "Either SD above 0 takes seconds per study."),
    _numbers("tasks_each", "Tasks per respondent", "It matters only if respondents differ."),
    Switch(
        "equal_attractiveness",
        "Add a design of equal attractiveness",
        default=_PUBLISHED.equal_attractiveness,
    ),
    _numbers("part_worths", "True part-worths", ", ".join(PART_WORTHS), more=True),
    _numbers("cloglog_cuts", "True cuts under cloglog", "", more=True),
    _numbers("logit_cuts", "True cuts under logit", "", more=True),
    _numbers("seed", "Seed", "", more=True),
)


def form(query: Mapping[str, Any]) -> html.Div:
    """Each control has the id {"link-study": "value" or "checked", "name": its field}."""
    shown: dict[bool, list[html.Div]] = {False: [], True: []}
    changed = False
    given = address.read(_CONTROLS, query)
    for control in _CONTROLS:
        value = given.get(control.name, control.default)
        changed |= control.more and value != control.default
        identity = {"link-study": control.held_in, "name": control.name}
        shown[control.more].append(
            html.Div(control.component(identity, value), className="control")
        )
    folded = [html.Summary("True parameters and seed"), html.Div(shown[True], className="controls")]
    return html.Div([*shown[False], html.Details(folded, open=changed)], className="controls")


def request_from(typed: Mapping[str, Any]) -> LinkStudyRequest:
    """The request that the form's values, by name, stand for."""
    fields = {}
    for control in _CONTROLS:
        value = control.checked(as_text(typed[control.name]))
        if control.name in _SINGLE:
            if len(value) != 1:
                raise InputError(f"{control.label} needs one number.")
            (value,) = value
        fields[control.name] = value
    return LinkStudyRequest.checked(**fields)


def form_path(request: LinkStudyRequest) -> str:
    return address.with_query(PATH, address.write(_CONTROLS, _values(request)))
