"""What makes a solution improper, and the words for it."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from core.numerics.arrays import Floats
from core.tables.phrases import listed


class Trouble(NamedTuple):
    """Flags for each item."""

    noiseless: Floats
    held: Floats
    """Whether any estimate rests on a limit, as that of the noise does."""
    unsettled: Floats
    """Whether it was among the furthest from settling, if the search did not converge."""

    def warnings(self, names: Sequence[str], converged: bool) -> tuple[str, ...]:
        noiseless, others, unsettled = (
            listed(compress(names, flags))
            for flags in (self.noiseless, self.held & ~self.noiseless, self.unsettled)
        )
        warnings = []
        if noiseless:
            warnings.append(
                f"Improper solution: the noise of {noiseless} rests on its floor, "
                "as if the trait were measured without error."
            )
        if others:
            warnings.append(f"Improper solution: an estimate for {others} ran to its limit.")
        if not converged:
            where = f" for {unsettled}" if unsettled else ""
            warnings.append(f"The estimates{where} did not converge, and are not to be trusted.")
        return tuple(warnings)
