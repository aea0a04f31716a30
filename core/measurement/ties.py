"""Which of several models tie for the best."""

from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import TypeVar

from core.numerics.estimates import Measure

T = TypeVar("T")


def leaders(ranked: Iterable[T], behind: Callable[[T], Measure]) -> list[T]:
    """Of models ranked best first, those whose paired distance from the best could be chance.

    A model cannot tie through its own large error while a better one is beaten.
    """
    return list(takewhile(lambda model: behind(model).could_be_zero, ranked))
