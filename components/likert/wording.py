"""Numbers, categories and decisions in words."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from components.numerals import number
from core.likert.fit_record import Estimate, FittedItem
from core.likert.models import MODELS, STRUCTURES, Specification
from core.likert.request import Merge
from core.likert.result import LikertResult, Scale
from core.likert.workflow.categories import merged_code, spelt
from core.tables.phrases import counted, listed

NO_DIMENSION = "no dimension"
_MOVES_IN_FULL = 5


def interval(estimate: Estimate) -> str:
    return f"{number(estimate.median)} [{number(estimate.low)}, {number(estimate.high)}]"


def agreeing(names: Sequence[str], singular: str, plural: str) -> str:
    """Such as "a and b run"."""
    return f"{listed(names, 8)} {singular if len(names) == 1 else plural}"


def model_name(key: str) -> str:
    """For a sentence, in which the comma of "graded response, item thresholds" would mislead."""
    name, _, detail = MODELS[key].label.lower().partition(", ")
    return f"{name} ({detail})" if detail else name


def structure_name(key: str) -> str:
    return STRUCTURES[key].phrase


def fit_name(specification: Specification) -> str:
    return f"{model_name(specification.model)} with {structure_name(specification.structure)}"


def scale_name(scale: Scale) -> str:
    return f"{scale.codes[0]:g} to {scale.codes[-1]:g}"


def category_names(scales: Sequence[Scale], item: FittedItem) -> list[str]:
    """The categories of a fitted item as the user knows them, such as 1+2, 3, 4 and 5."""
    scale = next(scale for scale in scales if item.name in scale.items)
    names = {merged_code(group): spelt(group) for group in scale.groups}
    return [names.get(code, f"{code:g}") for code in item.categories]


def _merge(merge: Merge) -> str:
    where = f" (scale {spelt(merge.scale, ' to ')})" if merge.scale else ""
    return spelt(merge.codes) + where


def _moves(moves: dict[str, str]) -> str:
    if not moves:
        return "keep the dimensions as read"
    if len(moves) > _MOVES_IN_FULL:
        sizes = Counter(moves.values())
        return "put " + listed(
            (f"{counted(size, 'item')} in {to or NO_DIMENSION}" for to, size in sizes.items()), 8
        )
    return "move " + listed([f"{item} to {to or NO_DIMENSION}" for item, to in moves.items()])


def _unless_none(verb: str, nothing: str) -> Callable[[Sequence[str]], str]:
    return lambda names: f"{verb} {listed(names, 12)}" if names else nothing


@dataclass(frozen=True)
class Topic:
    """One field of `Decisions`."""

    field: str
    title: str
    words: Callable[[Any], str]
    nothing: Any = None
    """The value that leaves the answers alone, if there is one."""


TOPICS = {
    topic.field: topic
    for topic in (
        Topic("moves", "Dimensions", _moves, {}),
        Topic("flip", "Keying", _unless_none("reverse", "reverse no item"), ()),
        Topic("redundant", "Repeats", _unless_none("leave out", "leave out no item"), ()),
        Topic(
            "merge",
            "Categories",
            lambda merges: (
                f"merge {listed(map(_merge, merges), 12)}" if merges else "keep every category"
            ),
            (),
        ),
        Topic(
            "sample",
            "Sample",
            lambda size: f"compare models on {f'{size:,} random persons' if size else 'everybody'}",
            0,
        ),
        Topic(
            "structures",
            "Dimensionality",
            lambda keys: f"go on with {listed(map(structure_name, keys))}",
        ),
        Topic("drop", "Items to drop", _unless_none("drop", "keep every item"), ()),
        Topic(
            "candidates",
            "Models to compare",
            lambda keys: f"compare {listed(map(model_name, keys))}",
        ),
        Topic("model", "Model", model_name),
        Topic("structure", "Structure", structure_name),
        Topic("dif", "DIF", _unless_none("test for DIF by", "test no covariate"), ()),
    )
}


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Standing:
    """Where one decision stands."""

    topic: Topic
    taken: Any
    recommended: Any
    given: bool
    reason: str
    further: bool = False
    """Whether the recommendation adds to what was taken, having seen only the rest."""

    @property
    def advised(self) -> str:
        if self.further:
            return _unless_none("also drop", "drop no other item")(self.recommended)
        return self.topic.words(self.recommended)

    @property
    def follows(self) -> bool:
        if self.further:
            return not self.recommended
        if isinstance(self.taken, tuple) and self.recommended is not None:
            return set(self.taken) == set(self.recommended)
        return bool(self.taken == self.recommended)

    @property
    def source(self) -> str:
        return "You" if self.given else "Recommendation" if self.follows else "Default"


def reversed_on_reading(result: LikertResult) -> list[str]:
    return [item.name for item in result.items if item.reversed]


def standings(result: LikertResult) -> dict[str, Standing]:
    """The decisions that have been reached, in order. A sample or repeats only if there are any."""
    taken, recommended, given = map(dict, (result.taken, result.recommended, result.request))
    found = {
        name: Standing(
            topic, taken[name], recommended[name], given[name] is not None, result.reasons[name]
        )
        for name, topic in TOPICS.items()
        if taken[name] is not None
        and (name not in ("sample", "redundant") or taken[name] or recommended[name])
    }
    if "flip" in found and reversed_on_reading(result):
        words = _unless_none("also reverse", "reverse no other item")
        found["flip"] = replace(found["flip"], topic=replace(TOPICS["flip"], words=words))
    if not result.request.workflow and taken["drop"] and recommended["drop"] is not None:
        others = tuple(name for name in recommended["drop"] if name not in taken["drop"])
        found["drop"] = replace(found["drop"], recommended=others, further=True)
    return found
