"""The chain rule, from the slots on which cells depend to the free parameters."""

from typing import NamedTuple, Self

import numpy as np

from core.numerics.arrays import Floats
from core.numerics.compiled import compiled


class Jacobian(NamedTuple):
    """In compressed rows: slot s has the entries from `starts[s]`.

    SciPy's sparse arrays would cost a small fit as much as all its arithmetic.
    """

    starts: Floats
    parameters: Floats
    slopes: Floats

    @classmethod
    def of(cls, parameters: Floats, slopes: Floats) -> Self:
        """From (slots, entries), in which a negative parameter stands for none."""
        free = parameters >= 0
        return cls(np.append(0, free.sum(axis=1).cumsum()), parameters[free], slopes[free])

    def followed_by(self, more: Self) -> Self:
        starts = np.append(self.starts, self.starts[-1] + more.starts[1:])
        return type(self)(starts, *map(np.append, self[1:], more[1:]))

    @property
    def slots(self) -> int:
        return self.starts.size - 1

    def carry(self, by_slot: Floats, parameters: int) -> Floats:
        pulls = self.slopes * np.repeat(by_slot, np.diff(self.starts))
        return np.bincount(self.parameters, pulls, parameters)


@compiled
def subtract_hessians(hessians: Floats, slots: Floats, jacobian: Jacobian, out: Floats) -> None:
    """Carry the upper triangles of the cells' Hessians over to the free parameters."""
    starts, parameters, slopes = jacobian
    # Many cells share a pair of slots, and a slot may have many entries. So pairs are summed first.
    pairs = np.zeros((starts.size - 1, starts.size - 1))
    for carrying in (False, True):
        for c in range(len(slots)):
            for m in range(slots.shape[1]):
                for n in range(m, slots.shape[1]):
                    a, b = slots[c, m], slots[c, n]
                    if not carrying:
                        pairs[a, b] += hessians[c, m, n] * (0.5 if m == n else 1.0)
                    elif pairs[a, b] != 0:
                        for one in range(starts[a], starts[a + 1]):
                            for other in range(starts[b], starts[b + 1]):
                                term = pairs[a, b] * slopes[one] * slopes[other]
                                out[parameters[one], parameters[other]] -= term
                                out[parameters[other], parameters[one]] -= term
                        pairs[a, b] = 0
