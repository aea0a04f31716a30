"""Fitted slider items, as they are kept."""

import numpy as np

from core.measurement.engine.cells import Cells
from core.measurement.model import Items, Model
from core.numerics.arrays import Floats
from core.records import Array
from core.slider.answers import step_codes, step_edges
from core.slider.families.distributions import Warp
from core.slider.families.registry import FAMILIES

INTERCEPT, SLOPE, DISPERSION, LOWER, UPPER = range(5)


class SliderItems(Items):
    """The parameters are the numeric fields of `Coefficients`, in their order."""

    family: str
    edges: Array | None = None
    """The heaped model's: those of each number of steps in turn, from one open end to the other."""

    def log_probabilities(self, cells: Cells, theta: Floats, clipped: bool = False) -> Floats:
        """With `clipped`, what a model puts beyond a bound counts as on it."""
        from core.slider.standard import cuts, geometry, kernels, tables

        family = FAMILIES[self.family]
        if self.edges is not None:
            shape = geometry.Geometry(kernels.NORMAL, self.edges[cuts.sides(self.steps, cells)])
        elif clipped and family.likelihood == "normal":
            shape = geometry.geometry("censored", cells)
        else:
            shape = geometry.geometry(family.likelihood, cells)
        return tables.table(family, cells, shape, self.parameters, theta).values

    def codes(self, answers: Floats, row: int) -> Floats:
        return step_codes(answers, self.steps[row])

    def information(self, theta: Floats) -> Floats:
        if FAMILIES[self.family].likelihood != "normal":
            return super().information(theta)
        # Its steps do not hold all of its probability, so the sum over them would fall short.
        signal = self.parameters[:, SLOPE] / np.exp(self.parameters[:, DISPERSION])
        return np.outer(signal**2, np.ones(theta.size))

    @property
    def warps(self) -> dict[int, Warp]:
        """The heaped model's cuts, by number of steps."""
        if self.edges is None:
            return {}
        counts, warps = np.unique(self.steps), {}
        for steps, edges in zip(counts, np.split(self.edges, np.cumsum(counts + 2)), strict=False):
            # The end steps are point masses, so the warp drops to the bounds right beside them.
            latent = np.r_[edges[1] - 1e-7, edges[1:-1], edges[-2] + 1e-7]
            warps[int(steps)] = Warp(latent, step_edges(steps))
        return warps


class SliderModel(Model):
    blocks: tuple[SliderItems, ...]
