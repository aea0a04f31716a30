"""A table as its structure says that it should be fitted."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from core.measurement.structure import Structure
from core.numerics.arrays import Floats
from core.tables.reading import require
from core.tables.responses import Responses

MOST_DIMENSIONS = 30


class Arranged(NamedTuple):
    responses: Responses
    """Keyed, without the redundant items, and with each item's dimension."""
    dimensions: tuple[str, ...]
    reversed: tuple[str, ...]
    """The items that were mirrored because they ran against their dimension."""
    turned: tuple[str, ...]

    @property
    def traits(self) -> Floats:
        return np.array([self.dimensions.index(item.dimension) for item in self.responses.items])


def arranged(responses: Responses, structure: Structure, turn: Collection[str] = ()) -> Arranged:
    """`turn` names the dimensions whose other end is to be high. A user's own reversal stands."""
    home = {name: own for own, names in structure.dimensions.items() for name in names}
    responses = responses.without(structure.dropped)
    items = tuple(
        item.model_copy(update={"dimension": home[item.name]}) for item in responses.items
    )
    present = {item.dimension for item in items}
    dimensions = tuple(name for name in structure.dimensions if name in present)
    turned = tuple(require(list(turn), dimensions, "dimension"))
    against = tuple(
        item.name
        for item in items
        # Where one dimension holds several traits, an item that opposes it is not miskeyed.
        if item.name in structure.against
        and not item.reversed
        and item.dimension not in structure.mixed
    )
    mirrored = set(against) ^ {item.name for item in items if item.dimension in turned}
    keyed = responses.model_copy(update={"items": items}).mirrored(mirrored)
    return Arranged(keyed, dimensions, against, turned)
