"""Simulated tables. Each follows from its condition, its replication and the seed alone."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal
from zlib import crc32

import numpy as np

from core.numerics.arrays import Floats
from core.records import Record
from core.slider.answers import FINEST, Answers
from core.slider.families.family import Coefficients
from core.slider.families.registry import FAMILIES
from core.slider.lab.generators import draw_items
from core.slider.simulate import simulate

if TYPE_CHECKING:
    import pandas as pd

Anchoring = Literal["random", "nearest"]

_ANCHOR_STEPS = 4
"""The anchors are the bounds and the quarter marks."""
_UNROUNDED_STEPS = 10**8
"""Unrounded answers keep eight decimals, so that a file holds exactly what was fitted."""
_STREAMS = ("answers", "heaping", "inflation", "splits")


class Condition(Record):
    generator: str
    persons: int
    items: int
    steps: int | None = None
    """From bound to bound, or None for unrounded answers."""
    inflation: float = 0.0
    """The share of answers forced to each of the two bounds."""
    heaping: float = 0.0
    """The share of answers moved to an anchor."""
    anchor: Anchoring = "random"

    @property
    def is_clean(self) -> bool:
        return not (self.inflation or self.heaping)

    @property
    def clean(self) -> "Condition":
        return self.replace(inflation=0.0, heaping=0.0)

    @property
    def size(self) -> str:
        return f"N = {self.persons:,}, J = {self.items}"

    @property
    def distortion(self) -> str:
        shares = {"inflation": self.inflation, "heaping": self.heaping}
        return " and ".join(f"{100 * share:g}% {name}" for name, share in shares.items() if share)

    @property
    def label(self) -> str:
        return " · ".join(
            filter(None, [FAMILIES[self.generator].label, self.size, self.distortion])
        )

    def stream(self, purpose: str, replication: int, seed: int) -> np.random.Generator:
        """Random numbers that do not depend on the rest of the study, nor on the distortion.

        A distorted table is therefore its clean twin with some cells changed, and it is split in
        the same way, which makes the cost of the distortion a paired difference.
        """
        design = [crc32(self.generator.encode()), self.persons, self.items]
        return np.random.default_rng([seed, *design, replication, _STREAMS.index(purpose)])


@dataclass(frozen=True)
class Simulated:
    answers: Answers
    theta: Floats
    items: Coefficients

    def frame(self, top: float = 100) -> "pd.DataFrame":
        """As a survey tool would save it: an id, and answers from 0 to `top`."""
        import pandas as pd

        values = np.round(top * self.answers.x, 8)
        whole = not (values % 1).any()
        frame = pd.DataFrame(values.astype(int) if whole else values, columns=self.answers.names)
        frame.insert(0, "id", np.arange(1, len(frame) + 1))
        return frame


def draw_table(condition: Condition, replication: int, seed: int) -> Simulated:
    """Replications count from 1."""
    rng = condition.stream("answers", replication, seed)
    items = draw_items(condition.generator, condition.items, rng)
    theta = rng.standard_normal(condition.persons)
    smooth = simulate(FAMILIES[condition.generator], items, theta, rng)
    x = _heap(smooth.x, condition, condition.stream("heaping", replication, seed))
    x = _inflate(x, condition.inflation, condition.stream("inflation", replication, seed))
    grain = condition.steps or _UNROUNDED_STEPS
    steps = np.full(condition.items, condition.steps or FINEST)
    return Simulated(
        Answers(np.rint(x * grain) / grain, steps, smooth.names, smooth.traits), theta, items
    )


def _heap(x: Floats, condition: Condition, rng: np.random.Generator) -> Floats:
    moved = rng.random(x.shape) < condition.heaping
    if condition.anchor == "nearest":
        anchors = np.rint(x * _ANCHOR_STEPS)
    else:
        anchors = rng.integers(_ANCHOR_STEPS + 1, size=x.shape)
    return np.where(moved, anchors / _ANCHOR_STEPS, x)


def _inflate(x: Floats, share: float, rng: np.random.Generator) -> Floats:
    lot = rng.random(x.shape)
    return np.where(lot < share, 0.0, np.where(lot >= 1 - share, 1.0, x))
