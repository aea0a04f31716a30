"""Answers drawn from a model."""

import numpy as np

from core.numerics.arrays import Floats
from core.slider.answers import FINEST, Answers
from core.slider.families.family import Coefficients, Family


def simulate(
    family: Family,
    items: Coefficients,
    theta: Floats,
    rng: np.random.Generator,
    steps: int | None = None,
) -> Answers:
    """A row per θ and a column per item, rounded to `steps` steps, or else left unrounded.

    `family.coefficients(b=..., a=...)` builds `items` from arrays. The linear model's impossible
    answers are put on the bounds, as any slider would.
    """
    x = np.clip(family.at(theta[:, None], items).sample(rng), 0, 1)
    if steps:
        x = np.rint(x * steps) / steps
    names = tuple(f"item{number}" for number in range(1, x.shape[1] + 1))
    return Answers(x, np.full(len(names), steps or FINEST), names, np.zeros(len(names), int))
