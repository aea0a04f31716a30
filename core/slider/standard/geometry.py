"""The stretch of the scale that each recorded value stands for, as the kernels take it."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy.special import logit

from core.measurement.engine.cells import Cells
from core.numerics.arrays import Floats
from core.slider.families.family import Likelihood
from core.slider.standard.kernels import BETA, NORMAL, OPEN, QUADRATIC

NO_RULE = np.empty((0, 0, 3))


@dataclass(frozen=True)
class Geometry:
    kind: int
    cells: Floats
    rules: Floats = field(default_factory=NO_RULE.copy)
    whole: Floats | None = None
    """A fixed rule for the normalising constant, in place of the model's own integral."""


@cache
def legendre(points: int) -> tuple[Floats, Floats]:
    """Gauss–Legendre points and weights on [0, 1]."""
    x, weights = np.polynomial.legendre.leggauss(points)
    return (x + 1) / 2, weights / 2


def rule(kind: int, x: Floats, weights: Floats) -> Floats:
    """T₁, T₂ and the weight of each point, along a new last axis."""
    statistics = (np.log(x), np.log1p(-x)) if kind == BETA else (x, x * (1 - x))
    return np.stack([*statistics, np.broadcast_to(weights, x.shape)], axis=-1)


def exponential_cells(rules: Floats, ends: Floats) -> Floats:
    weights = rules[..., 2]
    ones = np.ones(weights.shape[1])
    widths = weights @ ones
    shares = weights / widths[:, None]
    m1, m2 = ((shares * rules[..., k]) @ ones for k in (0, 1))
    d1, d2 = rules[..., 0] - m1[:, None], rules[..., 1] - m2[:, None]
    covariances = [(shares * product) @ ones for product in (d1 * d1, d1 * d2, d2 * d2)]
    offsets = legendre(ones.size)[0] - 0.5
    bends = [180 * (shares * deviations) @ offsets**2 for deviations in (d1, d2)]
    return np.column_stack([np.log(widths), m1, m2, *covariances, ends, *bends])


def geometry(likelihood: Likelihood, cells: Cells) -> Geometry:
    """For the heaped model, whose cuts are estimated, see `cuts.py`."""
    edges = np.clip((cells.code[:, None] + np.array([-0.5, 0.5])) / cells.steps[:, None], 0, 1)
    if likelihood == "normal":
        return Geometry(NORMAL, edges)
    if likelihood == "censored":
        return Geometry(NORMAL, np.where(edges == 0, -OPEN, np.where(edges == 1, OPEN, edges)))
    if likelihood == "logit_normal":
        return Geometry(NORMAL, np.clip(logit(edges), -OPEN, OPEN))
    kind = BETA if likelihood == "beta" else QUADRATIC
    x, weights = legendre(int(np.clip(800 // cells.steps.min(initial=1000), 5, 14)))
    widths = np.diff(edges)
    rules = rule(kind, edges[:, :1] + widths * x, widths * weights)
    side = (cells.code == 0) * 1.0 - (cells.code == cells.steps)
    return Geometry(kind, exponential_cells(rules, side * widths[:, 0] * (kind == BETA)), rules)
