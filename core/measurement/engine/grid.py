"""Quadrature over a trait, on an even grid that checks its own fineness.

More items make posteriors narrower and the grid finer, but leave each item's log-probability as
smooth as it was. So items are tabulated only at some of the nodes, the knots, and a person's
log-likelihood is interpolated between them.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from core.numerics.arrays import Floats

STENCIL = 8
"""The knots through which each interpolating polynomial passes."""
MIDWAY_ERROR = 35 / 32768
"""Its error midway between two knots, per unit of the eighth difference."""

_FINEST, _WIDEST = 0.008, 12.0
_TYPICAL_ERRORS = np.array([0.03, np.inf, 2.5e-5])
_WORST_ERRORS = np.array([0.2, 1e-3, 3e-4])
"""What is allowed of a person's three errors, as a root mean square and at most:

- how far the even and the odd nodes disagree. They are two rules of twice the spacing, and the
  error of the whole grid is at most about the square of theirs;
- the weight on the two end nodes;
- the error of the interpolated log-likelihood, per item of a trait.
"""


class Mesh(NamedTuple):
    """A grid as arrays. Node q is `blend[q]` times the `STENCIL` knots from `base[q]`."""

    nodes: Floats
    knots: Floats
    base: Floats
    blend: Floats

    def follows(self, logs: Floats) -> bool:
        """Whether interpolation serves for these log-probabilities, wherever they are not tiny."""
        half = STENCIL // 2
        errors = MIDWAY_ERROR * np.abs(logs @ np.diff(np.eye(logs.shape[-1]), STENCIL))
        return bool(np.all(errors < 0.02 + np.maximum(-logs[..., half:-half] - 20, 0) / 4))


@dataclass(frozen=True)
class Grid:
    spacing: float
    extent: float = 6.0
    knot_spacing: float = 0.5
    """At most."""

    @classmethod
    def for_posteriors(cls, sd: float) -> Self:
        return cls(float(np.clip(0.85 * sd, _FINEST, 0.4)))

    @property
    def mesh(self) -> Mesh:
        return _mesh(self)

    def improved(self, errors: Floats) -> Self | None:
        """A better grid, if these errors (persons, 3) call for one."""
        typical = np.sqrt(np.einsum("ik,ik->k", errors, errors) / len(errors))
        return self.refined(*((typical > _TYPICAL_ERRORS) | (errors > _WORST_ERRORS).any(axis=0)))

    def refined(self, finer: bool = True, wider: bool = True, knots: bool = True) -> Self | None:
        """None if it is at its limits."""
        better = type(self)(
            max(self.spacing / 1.3, _FINEST) if finer else self.spacing,
            min(self.extent + 1.5, _WIDEST) if wider else self.extent,
            max(self.knot_spacing / 1.4, _FINEST) if knots else self.knot_spacing,
        )
        return None if better == self else better


def ill_served(errors: Floats) -> Floats:
    """Which persons need a better grid."""
    return np.asarray((errors > _WORST_ERRORS).any(axis=1))


@lru_cache(maxsize=32)
def _mesh(grid: Grid) -> Mesh:
    stride = max(int(grid.knot_spacing / grid.spacing + 1e-9), 1)
    half = stride * int(np.ceil(grid.extent / (stride * grid.spacing) - 1e-9))
    nodes = grid.spacing * np.arange(-half, half + 1)
    knots, place = nodes[::stride].copy(), np.arange(nodes.size) / stride
    base = np.clip(place.astype(int) - STENCIL // 2 + 1, 0, knots.size - STENCIL)
    # Lagrange's weights: Π (x − s) / (t − s) over the other knots s of the stencil.
    stencil, own = np.arange(STENCIL), np.eye(STENCIL, dtype=bool)
    factors = ((place - base)[:, None, None] - stencil) / (stencil[:, None] - stencil + own)
    return Mesh(nodes, knots, base, np.where(own, 1, factors).prod(axis=2))
