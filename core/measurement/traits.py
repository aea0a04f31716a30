"""What a fit says of each trait, as results hold it."""

from collections.abc import Sequence

import numpy as np

from core.measurement.model import Scores
from core.measurement.precision import reliability
from core.records import Record
from core.tables.responses import Item


class Trait(Record):
    name: str
    items: tuple[Item, ...]
    """As they were fitted."""
    scored: int
    """The persons who have a score."""
    reliability: float
    error: float
    """The root mean square of the scores' SDs. Both are NaN where there are no scores."""


def traits_of(dimensions: Sequence[str], items: Sequence[Item], scores: Scores) -> list[Trait]:
    traits = []
    for name, means, sds in zip(dimensions, scores.means.T, scores.sds.T, strict=True):
        scored = np.count_nonzero(np.isfinite(means))
        traits.append(
            Trait(
                name=name,
                items=tuple(item for item in items if item.dimension == name),
                scored=scored,
                reliability=reliability(means, sds) if scored else np.nan,
                error=np.sqrt(np.nanmean(sds**2)) if scored else np.nan,
            )
        )
    return traits
