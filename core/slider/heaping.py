"""How much answers pile on the bounds and heap on single values."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import pdtrc

from core.numerics.arrays import Floats
from core.records import Record
from core.slider.answers import Answers, scales
from core.slider.families.family import Feature
from core.slider.families.registry import FAMILIES

NOTABLE_SHARE = 0.02
"""The share of answers from which piles or heaps call for their models."""


class Crowding(Record):
    """Shares of all answers."""

    at_low: float
    at_high: float
    heaped: float
    """What the heaps between the bounds hold in excess of their neighbours."""
    heaps: tuple[float, ...]
    """Their places on the 0 to 1 scale, the largest first."""

    @property
    def features(self) -> tuple[Feature, ...]:
        shares: dict[Feature, float] = {"piles": self.at_low + self.at_high, "heaps": self.heaped}
        return tuple(feature for feature, share in shares.items() if share >= NOTABLE_SHARE)

    @property
    def models(self) -> tuple[str, ...]:
        """The core models, and those made for what the answers show."""
        return tuple(
            key
            for key, family in FAMILIES.items()
            if not family.made_for or set(family.made_for) & set(self.features)
        )


def excess(counts: Floats, false_alarms: float) -> Floats:
    """Per step, the count above its neighbours' level where that is beyond chance, otherwise 0.

    `false_alarms` is the number of heaps that smooth answers may be expected to show.
    """
    inner = counts[1:-1].astype(float)
    if inner.size < 3:
        return np.zeros(counts.size)
    # Repeating the end values keeps a steady climb towards a bound from passing for heaps.
    reach = int(np.clip(inner.size // 20, 1, 10))
    windows = sliding_window_view(np.pad(inner, reach, mode="edge"), 2 * reach + 1)
    level = np.median(windows, axis=1)
    chance = pdtrc(np.maximum(inner - 1, 0), level + 0.5 + np.sqrt(level / reach) / 2)
    # A smooth peak also stands above its neighbours, but below where its flanks are heading.
    near = np.pad(inner + 0.5, 2, mode="edge")
    heading = np.minimum(near[1:-3] ** 2 / near[:-4], near[3:-1] ** 2 / near[4:])
    heaps = (chance < false_alarms / inner.size) & (inner > heading)
    return np.pad(np.where(heaps, inner - level, 0.0), 1)


def measure_crowding(answers: Answers) -> Crowding:
    total = answers.seen.sum()
    heaps: dict[float, float] = {}
    for steps, items in scales(answers.steps):
        surplus = excess(answers.counts(items), false_alarms=0.05)
        for step in np.flatnonzero(surplus):
            heaps[step / steps] = heaps.get(step / steps, 0.0) + surplus[step] / total
    return Crowding(
        at_low=(answers.x == 0).sum() / total,
        at_high=(answers.x == 1).sum() / total,
        heaped=sum(heaps.values()),
        heaps=tuple(sorted(heaps, key=lambda place: -heaps[place])),
    )
