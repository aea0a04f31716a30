"""The true items from which each model of the registry generates answers."""

from collections.abc import Mapping

import numpy as np

from core.numerics.arrays import Floats
from core.slider.families.family import Coefficients
from core.slider.families.registry import FAMILIES, PARAMETERS

Setting = float | tuple[float, float]
"""One value for all items, or the ends of the uniform distribution from which each item draws."""

FURTHEST_DIFFICULTY = 1.5

PUBLISHED: dict[str, dict[str, Setting]] = {
    "beta_fixed": {"tau": 0.6},
    "beta_item": {"tau": (0.3, 1.2)},
    "samejima": {"a": (0.5, 1.5), "sigma_logit": 1.0},
    "mueller": {"lambda": 2.0, "trait_sd": 1.0},
}

# A straight line's slope is in the answer's own units, where the usual 1 would put most answers
# beyond the bounds. The naive line stays inside for more than 99% of them.
_LINES: dict[str, dict[str, Setting]] = {
    "linear": {"a": (0.07, 0.12), "sigma_linear": 0.1},
    "censored_normal": {"a": (0.15, 0.3)},
}


def settings(model: str) -> Mapping[str, Setting]:
    """All but the difficulty. A model that is not listed above varies about its defaults."""
    family = FAMILIES[model]
    usual: dict[str, Setting] = {p.name: p.default for p in family.parameters if p.name != "b"}
    if family.slopes == "item" and "a" in usual:
        usual["a"] = (0.5, 1.5)
    return {**usual, **PUBLISHED.get(model, {}), **_LINES.get(model, {})}


def described(model: str) -> str:
    """Such as "a ~ U(0.5, 1.5), σ = 1"."""
    parts = (
        f"{PARAMETERS[name].symbol} ~ U({value[0]:g}, {value[1]:g})"
        if isinstance(value, tuple)
        else f"{PARAMETERS[name].symbol} = {value:g}"
        for name, value in settings(model).items()
    )
    return ", ".join(parts).replace("-", "−")


def difficulties(count: int) -> Floats:
    return np.linspace(-FURTHEST_DIFFICULTY, FURTHEST_DIFFICULTY, count)


def draw_items(model: str, count: int, rng: np.random.Generator) -> Coefficients:
    values = {
        name: rng.uniform(*value, count) if isinstance(value, tuple) else value
        for name, value in settings(model).items()
    }
    return FAMILIES[model].coefficients(b=difficulties(count), **values)
