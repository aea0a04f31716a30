"""The table as a request wants it: the user's changes, made to the structure that was found."""

from collections.abc import Collection, Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np

from core.errors import InputError
from core.instrument.request import LIMITS, CheckRequest
from core.instrument.result import LeftOut
from core.measurement.arranging import arranged
from core.measurement.finding import find_structure
from core.measurement.screening import varying
from core.measurement.structure import Structure
from core.numerics.arrays import Floats
from core.tables.phrases import listed
from core.tables.reading import require
from core.tables.responses import Responses

_LEAST_LOADING = 0.1


class Revised(NamedTuple):
    responses: Responses
    """Keyed, with only the items that count, and no answers of persons who were left out."""
    structure: Structure
    keys: dict[str, str]
    """What a request calls each dimension."""
    reversed: tuple[str, ...]
    turned: tuple[str, ...]
    left_out: tuple[LeftOut, ...]


def screened(responses: Responses) -> Responses:
    """Without the items on which at most one of many persons differs: no slope could be fitted."""
    responses, _ = varying(responses)
    tallies = (np.unique_counts(own[np.isfinite(own)]).counts for own in responses.answers.T)
    lone = [own.sum() - 1 == own.max() >= LIMITS.least_persons for own in tallies]
    responses = responses.without(set(compress(responses.names, lone)))
    LIMITS.check(responses)
    return responses


def revised(
    whole: Responses, found: Structure, request: CheckRequest, without: Floats | None = None
) -> Revised:
    """`found` is the structure of the whole table, and `without` flags persons to leave out."""
    dropped = require(request.drop, whole.names, "item")
    responses = whole.without(dropped)
    if without is not None:
        answers = np.where(without[:, None], np.nan, responses.answers)
        responses = responses.model_copy(update={"answers": answers})
    responses = screened(responses)
    moves = {
        name: dimension
        for pattern, dimension in request.moves.items()
        for name in require([pattern], whole.names, "item")
        if name in responses.names
    }
    changed = dropped or moves or without is not None
    structure = _surveyed_again(responses, found, moves, request.seed) if changed else found

    known = list(dict.fromkeys([*found.dimensions, *request.moves.values(), *structure.dimensions]))
    names = {key: key for key in known} | {
        key: name
        for pattern, name in request.rename.items()
        for key in require([pattern], known, "dimension")
    }
    keys = {names[key]: key for key in structure.dimensions}
    if len(keys) < len(structure.dimensions):
        raise InputError("Two dimensions cannot have one name. To join them, move their items.")
    turn = require(
        [own if own in known else keys.get(own, own) for own in request.turn], known, "dimension"
    )
    # Scores follow each item's slope even in a mixed dimension, and sums must agree with them.
    keying = structure.replace(mixed=())
    table = arranged(
        responses, _renamed(keying, names), [names[key] for key in turn if key in keys.values()]
    )
    if len(table.responses.items) == 1:
        raise InputError(
            "Every item repeats the same answers, as when each person ticks one box throughout, so "
            "there is nothing to check. Make sure that the right columns are chosen as items."
        )
    LIMITS.check(table.responses, len(table.dimensions))
    flipped = require(request.flip, whole.names, "item")
    reasons = dict.fromkeys(structure.dropped, "redundant") | dict.fromkeys(dropped, "dropped")
    return Revised(
        responses=table.responses.mirrored(flipped),
        structure=_renamed(structure, names),
        keys=keys,
        reversed=tuple(name for name in table.reversed if name not in flipped),
        turned=table.turned,
        left_out=tuple(
            LeftOut.checked(item=item, reason=reasons.get(item.name, "constant"))
            for item in whole.items
            if item.name not in table.responses.names
        ),
    )


def _surveyed_again(
    responses: Responses, found: Structure, moves: Mapping[str, str], seed: int
) -> Structure:
    """The found dimensions and their directions stay, and all else is judged afresh."""
    was = {name: own for own, names in found.dimensions.items() for name in names}
    home = {name: moves.get(name, was[name]) for name in responses.names}
    if alone := [name for name in moves if list(home.values()).count(home[name]) == 1]:
        raise InputError(
            f"A dimension needs two items, and {listed(alone)} would be alone. The dimensions are "
            f"{listed(found.dimensions, 12)}."
        )
    items = tuple(item.replace(dimension=home[item.name]) for item in responses.items)
    given = responses.model_copy(update={"items": items, "dimensions_given": True})
    structure = find_structure(given, seed=seed)
    loadings, against = dict(structure.loadings), set(structure.against)
    for dimension, names in structure.dimensions.items():
        stayed = [name for name in names if was[name] == dimension not in found.no_trait]
        if sum(loadings[name] * found.loadings[name] for name in stayed) < 0:
            loadings |= {name: -loadings[name] for name in names}
            against -= set(names)
            against |= {name for name in names if loadings[name] < -_LEAST_LOADING}
    kept = [
        own for own in structure.dimensions if own in found.dimensions and own not in found.no_trait
    ]
    order = [own for own in found.dimensions if own in structure.dimensions]
    return structure.replace(
        dimensions=dict.fromkeys(order) | structure.dimensions,
        source="user" if moves else found.source,
        overruled=found.overruled,
        loadings=loadings,
        against=[name for name in responses.names if name in against],
        undecided=[
            own
            for own in structure.dimensions
            if own in (found if own in kept else structure).undecided
        ],
        directions=structure.directions | {own: found.directions[own] for own in kept},
        mixed=[own for own in structure.mixed if own in found.mixed or own in moves.values()],
    )


def _renamed(structure: Structure, names: Mapping[str, str]) -> Structure:
    def each(keys: Collection[str]) -> list[str]:
        return [names[key] for key in keys]

    return structure.replace(
        dimensions={names[key]: own for key, own in structure.dimensions.items()},
        directions={names[key]: own for key, own in structure.directions.items()},
        misplaced={item: names[key] for item, key in structure.misplaced.items()},
        alike=[a.replace(first=names[a.first], second=names[a.second]) for a in structure.alike],
        booklets=[each(own) for own in structure.booklets],
        unlinked=[each(own) for own in structure.unlinked],
        undecided=each(structure.undecided),
        no_trait=each(structure.no_trait),
        mixed=each(structure.mixed),
    )
