"""Quadrature over θ ~ N(0, 1), on an even grid that checks its own fineness."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.numerics.arrays import Floats

_FINEST, _WIDEST = 0.008, 12.0


@dataclass(frozen=True)
class Grid:
    spacing: float
    extent: float = 6.0

    @cached_property
    def nodes(self) -> Floats:
        half = int(np.ceil(self.extent / self.spacing - 1e-9))
        return self.spacing * np.arange(-half, half + 1)

    @cached_property
    def log_prior(self) -> Floats:
        log_density = -0.5 * self.nodes**2
        return log_density - np.log(np.exp(log_density).sum())

    def improved(self, weights: Floats) -> Self | None:
        """A better grid, if these posteriors need one.

        The even and odd nodes are two rules of twice the spacing. How far they disagree is their
        error, and the error of the whole grid is at most about its square.
        """
        disagreement = np.abs(weights @ (-1.0) ** np.arange(self.nodes.size))
        coarse = np.sqrt(np.mean(disagreement**2)) > 0.03 or disagreement.max() > 0.2
        short = weights[:, [0, -1]].max() > 1e-3
        spacing = max(self.spacing / 1.3, _FINEST) if coarse else self.spacing
        extent = min(self.extent + 1.5, _WIDEST) if short else self.extent
        better = type(self)(spacing, extent)
        return None if better == self else better
