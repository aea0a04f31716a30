"""Which of several models tie for the best."""

import math
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import TypeVar

from core.numerics.estimates import Measure

T = TypeVar("T")


def leaders(
    ranked: Iterable[T], behind: Callable[[T], Measure], best: Measure | None = None
) -> list[T]:
    """Of models ranked best first, those whose paired distance from the best could be chance.

    A model cannot tie through its own large error: not while a better one is beaten, and not by
    more than two independent scores as certain as the `best` one could differ.
    """
    widest = best.margin * math.sqrt(2) if best else math.inf

    def ties(model: T) -> bool:
        return behind(model).could_be_zero and not abs(behind(model).value) > widest

    return list(takewhile(ties, ranked))
