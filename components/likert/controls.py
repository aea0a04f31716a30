"""The cards in which decisions are taken and undone, and what their buttons do to the request."""

from typing import Any

from dash import html

from components.elements import icon
from components.likert.panels import PANELS, Inputs, Values
from components.likert.wording import TOPICS, standings, structure_name
from core.likert.request import Decisions, LikertRequest
from core.likert.result import LikertResult
from core.tables.phrases import shortened


def _button(label: str, action: str, panel: str = "", style: str = "") -> html.Button:
    identity = {"likert-action": action, "panel": panel}
    return html.Button(label, id=identity, className=f"button {style}")


def _defaults(fields: tuple[str, ...]) -> dict[str, Any]:
    return {name: LikertRequest.model_fields[name].default for name in fields}


def _is_given(result: LikertResult, key: str) -> bool:
    given = dict(result.request)
    return any(given[name] != usual for name, usual in _defaults(PANELS[key].fields).items())


def _card(title: str, *children: Any, key: str, badge: str = "") -> html.Section:
    heading = [html.H2(title, className="card-title")]
    standing = [html.Span(badge, className="badge")] if badge else []
    return html.Section(
        [html.Div([*heading, *standing], className="row"), *children],
        className="card likert-decision",
        id=f"likert-{key}",
    )


def panel(result: LikertResult, key: str) -> html.Section | None:
    own = standings(result).get(key)
    inputs = PANELS[key].inputs(Inputs(result, key))
    if not inputs:
        return None
    buttons = [_button("Fit this model" if key == "model" else "Apply", "apply", key, "primary")]
    if own and result.request.workflow:
        if _is_given(result, key):
            buttons.append(_button("Leave it to the recommendation", "reset", key))
    elif own and own.recommended is not None and not own.follows:
        buttons.append(_button("Follow the recommendation", "follow", key))
    elif key == "model" and own:
        buttons.append(_button("Run all six steps with the recommended decisions", "all"))
    elif _is_given(result, key):
        buttons.append(_button("Back to the defaults", "reset", key))
    badges = {"You": "your decision", "Recommendation": "as recommended", "Default": "default"}
    return _card(
        f"Decide: {PANELS[key].title.lower()}" if own else PANELS[key].title,
        html.Div(inputs, className="likert-inputs"),
        html.Div(buttons, className="row"),
        key=key,
        badge=badges[own.source] if own else "",
    )


def _undo(result: LikertResult, key: str) -> html.Button | None:
    """Undoes a recommended change, or gives the user's own decision back to the workflow."""
    own, given = standings(result).get(key), _is_given(result, key)
    if own is None:
        # One that has not been reached may be what stopped the analysis.
        label = f"Undo: your choice under “{PANELS[key].title}”"
        return _button(label, "reset", key) if given else None
    words = own.topic.words(own.taken)
    if key == "model":
        words += f" with {structure_name(str(result.taken.structure))}"
    label = f"Undo: {shortened(words, 80)}"
    by_itself = result.request.workflow or not given
    if own.topic.nothing is not None and own.taken and own.follows and by_itself:
        return _button(label, "clear", key)
    return _button(label, "reset", key) if given else None


def ledger(result: LikertResult) -> html.Section:
    buttons = [button for key in PANELS if (button := _undo(result, key)) is not None]
    again = []
    if not result.request.workflow or any(_is_given(result, key) for key in TOPICS.keys() & PANELS):
        again.append(_button("Run all with the recommended decisions", "all", style="primary"))
    caption = "Each tab changes its own decision. Only what depends on a change is fitted again."
    return _card(
        "Undo a decision",
        html.P(caption, className="caption"),
        html.Div([*buttons, *again], className="row"),
        key="ledger",
    )


def way_on(tab: str, title: str) -> html.Div:
    label: list[Any] = [f"Next: {title}", icon("arrow-right")]
    return html.Div(html.Button(label, id={"likert-tab": tab}, className="button"))


def changes(result: LikertResult, action: str, key: str, values: Values) -> dict[str, Any]:
    """The fields of the request that a button changes. `values` are those of its panel."""
    # The turned dimensions may not outlive a change of the dimensions.
    unturned = {"turn": ()} if key == "moves" else {}
    match action:
        case "apply":
            return PANELS[key].changes(result, values)
        case "reset":
            return _defaults(PANELS[key].fields) | unturned
        case "clear":
            return {key: TOPICS[key].nothing} | unturned
        case "follow":
            own = standings(result)[key]
            return {key: own.taken + own.recommended if own.further else own.recommended} | unturned
    others = ("turn", "dif_form", "references")
    return {"workflow": True, **_defaults((*Decisions.model_fields, *others))}
