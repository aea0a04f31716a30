"""Try it: what each control changes in the request, with the words for that step."""

from collections.abc import Iterator
from typing import Any

from components.check import summary
from components.document import Revisions
from components.measurement import wording
from core.errors import InputError
from core.instrument.request import CheckRequest
from core.instrument.result import CheckResult, Scale
from core.likert.models import MODELS
from core.slider.families.registry import FAMILIES
from core.tables.phrases import counted, listed, shortened
from core.tables.reading import select

Changes = dict[str, Any]
Step = tuple[str, Changes]

_USUAL = CheckRequest().ordinal
_SHOWN_OF_A_SIDE = 3


def _toggled(chosen: list[str], name: str) -> list[str]:
    return [own for own in chosen if own != name] if name in chosen else [*chosen, name]


def use(result: CheckResult, name: str) -> Step:
    drop = _toggled(select(result.request.drop, result.names), name)
    return f"Leave out {name}" if name in drop else f"Put back {name}", {"drop": drop}


def reverse(result: CheckResult, name: str) -> Step:
    return f"Reverse {name}", {"flip": _toggled(select(result.request.flip, result.names), name)}


def move(result: CheckResult, name: str, trait: str) -> Step:
    key = next((scale.key for scale in result.scales if scale.name == trait), trait)
    return f"Move {name} to {trait}", {"moves": {**result.request.moves, name: key}}


def turn(result: CheckResult, scale: Scale) -> Step:
    turned = [own.key for own in result.scales if own.name in result.turned]
    label = f"Turn {shortened(scale.name)}" + " back" * (scale.key in turned)
    return label, {"turn": _toggled(turned, scale.key)}


def rename(result: CheckResult, key: str, typed: str) -> Step | None:
    """An empty name gives the trait back the one that it was found with."""
    names, name = {scale.key: scale.name for scale in result.scales}, typed.strip() or key
    if names.get(key, name) == name:
        return None
    if name in names.values():
        raise InputError(f"There is already a trait {name}. To join the two, move their items.")
    return f"Rename {names[key]} to {name}", {"rename": {**result.request.rename, key: name}}


def flagged_persons(result: CheckResult) -> dict[str, Changes]:
    count = int(result.person_fit.flagged.sum()) if result.person_fit else 0
    if result.request.without_flagged:
        return {"Put the flagged persons back": {"without_flagged": False}}
    label = f"Leave out the {counted(count, 'flagged person')}"
    return {label: {"without_flagged": True}} if count else {}


def settings(result: CheckResult) -> dict[str, Any]:
    """What stands in the drop-downs, by the request's field."""
    request = result.request
    return {
        "traits": request.traits and str(request.traits),
        "ordinal": None if request.ordinal == _USUAL else request.ordinal,
        "sliders": request.sliders,
        "dif": list(result.dif),
    }


def setting(result: CheckResult, field: str, value: Any) -> Step | None:
    if value == settings(result)[field]:
        return None
    if field == "traits":
        count = wording.spelt(int(value), "dimension") if value else "the dimensions afresh"
        # These speak of dimensions that will no longer be there.
        cleared: Changes = {"moves": {}, "turn": (), "confirmed": (), "rename": {}, "flip": ()}
        return f"Find {count}", {"traits": value, **cleared}
    if field == "dif":
        return f"Compare groups by {listed(value)}" if value else "Compare no groups", {
            "dif": value
        }
    if field == "ordinal":
        return f"Model: {MODELS[value or _USUAL].label}", {field: value or _USUAL}
    return f"Model: {FAMILIES[value].label if value else 'the best'}", {field: value}


def direction(result: CheckResult) -> Iterator[Revisions]:
    """The question about one trait at a time, with the wording of both its ends."""
    if not (open_ones := summary.undecided(result)):
        return
    scale, confirmed = open_ones[0], result.request.confirmed
    name = shortened(scale.name) if len(result.traits) > 1 else "the trait"
    keep, other = f"Keep {name} this way", f"Turn {name} this way"
    sides = {
        label: [
            f"{item.name}: {shortened(item.label, 120)}" if item.label else item.name
            for item in wording.telling(scale, result.structure)
            if item.reversed == mirrored
        ][:_SHOWN_OF_A_SIDE]
        for label, mirrored in ((keep, False), (other, True))
    }
    yield Revisions(
        f"Which end of {name} is high?",
        {keep: {"confirmed": [*confirmed, scale.key]}, other: turn(result, scale)[1]},
        "Its items pull both ways. Choose the side whose high answers should make a high score."
        + f" The same goes for {listed(own.name for own in open_ones[1:])}." * bool(open_ones[1:]),
        sides,
    )
