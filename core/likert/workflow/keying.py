"""Before any fit: which dimension each item belongs to, and which way it runs.

Discriminations are positive, so a model would take an item that runs the wrong way for a weak one.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from core.errors import InputError
from core.likert.coding import SINGLE_TRAIT
from core.likert.result import Keying
from core.likert.workflow.advice import Advice
from core.measurement.direction import marked_reversed
from core.measurement.finding import find_structure
from core.measurement.screening import LEAST_ITEMS
from core.measurement.structure import Structure
from core.numerics.correlation import Floats, correlations
from core.tables.phrases import listed
from core.tables.reading import require
from core.tables.responses import Responses

_CLEAR = 0.1


def structure_as_set(responses: Responses) -> Structure:
    """Within the items' present dimensions, whatever the answers would make of them."""
    return find_structure(responses.model_copy(update={"dimensions_given": True}))


def check_keying(responses: Responses, structure: Structure | None = None) -> Keying:
    structure = structure or find_structure(responses)
    matrix = correlations(responses.answers)
    rows = {name: row for row, name in enumerate(responses.names)}
    agreement = np.zeros(len(matrix))
    for names in structure.dimensions.values():
        rising = [rows[name] for name in names if structure.loadings[name] >= 0]
        for row in map(rows.__getitem__, names):
            agreement[row] = _with_sum(matrix, row, [other for other in rising if other != row])
    return Keying(
        correlations=matrix.astype(np.float32),
        agreement=agreement,
        against=structure.against,
        components=structure.suggested,
    )


def before_flipping(responses: Responses, after: Keying, flip: Collection[str]) -> Keying:
    """The keying of the items as read, in the direction that the user's reversals gave them."""
    signs = np.where(np.isin(responses.names, list(flip)), -1, 1).astype(np.float32)
    agreement = after.agreement * signs
    against = (
        name
        for name, value in zip(responses.names, agreement, strict=True)
        if (value < -_CLEAR if name in flip else name in after.against)
    )
    return after.replace(
        correlations=after.correlations * np.outer(signs, signs),
        agreement=agreement,
        against=tuple(against),
    )


def _with_sum(matrix: Floats, item: int, others: list[int]) -> float:
    """The item's correlation with the sum of the others, each standardised."""
    variance = matrix[np.ix_(others, others)].sum()
    if variance < 1e-6:
        return 0.0
    return float(np.clip(matrix[item, others].sum() / np.sqrt(variance), -1, 1))


def advise_flip(
    responses: Responses, keying: Keying, mixed: Collection[str] = ()
) -> Advice[tuple[str, ...]]:
    """Reverse what runs against its dimension, unless it has been reversed once already.

    A name such as `calm_2_r` can mean "to reverse" or "reversed". It is taken for the second
    when most items so named run with their dimension. The `mixed` items share a dimension of
    several traits, where one that opposes the rest need not be miskeyed.
    """
    if not keying.against:
        return Advice((), "Every item runs with its dimension, or not clearly against it.")
    marked = {name for name in responses.names if marked_reversed(name)}
    if len(marked - set(keying.against)) <= len(marked) / 2:
        marked = set()
    marked |= {item.name for item in responses.items if item.reversed}
    once = [name for name in keying.against if name in marked]
    apart = [name for name in keying.against if name in mixed and name not in marked]
    flip = tuple(name for name in keying.against if name not in {*once, *apart})
    reasons = []
    if flip:
        reasons.append(
            f"The answers suggest that the wording of {listed(flip, 12)} is reversed and the "
            "scoring is not. Only the wording can confirm it."
        )
    if once:
        reasons.append(
            f"By name or by how the table was read, {listed(once, 12)} must have been reversed "
            "once already. Check the scoring key: if it is wrong, reverse here. If it is right, "
            "the fault lies in the wording, and dropping is the remedy."
        )
    if apart:
        reasons.append(
            f"The dimension of {listed(apart, 12)} holds several traits, so running against it "
            "shows no fault in the key. Give each trait its own dimension first."
        )
    return Advice(flip, " ".join(reasons))


def advise_moves(responses: Responses, structure: Structure) -> Advice[dict[str, str]]:
    """From the dimensions as read to those of the structure."""
    homes = {name: own for own, names in structure.dimensions.items() for name in names}
    if len(structure.dimensions) == 1:
        if len({item.dimension for item in responses.items}) == 1:
            set_so = structure.source == "user"
            return Advice({}, "You set one dimension." if set_so else "The answers show no more.")
        homes = dict.fromkeys(homes, "")
    moves = {i.name: homes[i.name] for i in responses.items if homes[i.name] != i.dimension}
    if structure.overruled:
        reason = "The answers contradict the dimensions that the items' names suggest."
    elif structure.source == "answers":
        reason = "The table names no dimensions, and the answers show these."
    elif moves:
        reason = (
            f"A trait needs at least two items, and there is no such dimension for {listed(moves)}."
            " The answers follow the dimension proposed."
        )
    else:
        reason = "Every item has a dimension, and every dimension at least two items."
    return Advice(moves, reason)


def advise_redundant(structure: Structure) -> Advice[tuple[str, ...]]:
    """The repeats, and any item that they leave alone in one of several dimensions."""
    if not structure.redundant:
        return Advice((), "No item repeats another.")
    left = [
        [name for name in names if name not in structure.dropped]
        for names in structure.dimensions.values()
    ]
    lone = [names[0] for names in left if len(names) == 1 and len(left) > 1]
    reason = "Items that repeat each other would pass for the trait, so they count once."
    if lone:
        reason += (
            f" That leaves {listed(lone)} alone in a dimension, which one item cannot measure."
        )
    return Advice((*structure.dropped, *lone), reason)


def without_repeats(
    responses: Responses, structure: Structure, names: Collection[str]
) -> Responses:
    if names and len(responses.items) - len(names) < LEAST_ITEMS:
        kept = dict.fromkeys(pair.kept for pair in structure.redundant)
        cause = f"The answers to {listed(structure.dropped)} repeat those to {listed(kept)}"
        raise InputError(
            f"{cause if kept else f'{listed(names)} are left out'}, so fewer than {LEAST_ITEMS} "
            "items are left to fit. Check whether each person gave one answer throughout, or "
            "columns were copied."
        )
    return responses.without(names)


def resolved_moves(
    responses: Responses, moves: Mapping[str, str], advised: Mapping[str, str]
) -> dict[str, str]:
    """Moves to a dimension that only the answers gave start from those that they gave."""
    found = set(advised.values()) - {"", *(item.dimension for item in responses.items)}
    return dict(advised if found & set(moves.values()) else {}) | {
        name: dimension
        for pattern, dimension in moves.items()
        for name in require([pattern], responses.names, "item")
    }


def turned(
    responses: Responses, structure: Structure, turn: Sequence[str]
) -> tuple[Responses, tuple[str, ...]]:
    """With the other end of some dimensions high, and their names. One trait stands for all."""
    members = dict(structure.dimensions)
    if SINGLE_TRAIT not in map(str.lower, members):
        members[SINGLE_TRAIT] = responses.names
    names, mirrored = tuple(require(turn, list(members), "dimension")), set[str]()
    for name in names:
        mirrored ^= set(members[name])
    return responses.mirrored(mirrored), names


def restated(structure: Structure, responses: Responses) -> Structure:
    """With its doubts judged again, among the items that are left."""
    later = dict(structure_as_set(responses))
    doubts = ("mixed", "nowhere", "misplaced", "overlapping", "alike", "no_trait")
    return structure.replace(**{name: later[name] for name in doubts})


def moved(responses: Responses, moves: Mapping[str, str]) -> Responses:
    items = [
        item.replace(dimension=moves.get(item.name, item.dimension)) for item in responses.items
    ]
    return responses.model_copy(update={"items": tuple(items)})
