"""Slider items as the engine fits them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from core.measurement.engine.block import Block, Design
from core.measurement.engine.cells import Cells
from core.measurement.engine.chain import Jacobian
from core.numerics.arrays import Floats
from core.slider.answers import Answers
from core.slider.families.family import Family
from core.slider.items import INTERCEPT, LOWER, SLOPE, UPPER, SliderItems
from core.slider.layout import lay_out
from core.slider.standard.cuts import Cuts, sides
from core.slider.standard.geometry import Geometry, geometry
from core.slider.standard.kernels import NORMAL, OPEN
from core.slider.standard.tables import Table, table


def slider_block(family: Family, answers: Answers, design: Design, columns: Floats) -> Block:
    """`answers` holds the items that the design has at `columns`."""
    if family.likelihood == "cuts":
        return HeapedBlock(family, answers, design, columns)
    return SliderBlock(family, answers, design, columns)


class SliderBlock(Block):
    roles = {"location": (INTERCEPT, LOWER, UPPER), "slope": (SLOPE,)}

    def __init__(
        self,
        family: Family,
        answers: Answers,
        design: Design,
        columns: Floats,
        latent: Floats | None = None,
    ) -> None:
        layout, posterior_sd = lay_out(family, answers, latent)
        super().__init__(*self._coded(answers), layout, design, columns, posterior_sd)
        self.family, self.shifts = family, np.array([1.0, 0, 0, -1, -1])[: layout.index.shape[1]]

    def _coded(self, answers: Answers) -> tuple[Floats, Floats]:
        return answers.codes, answers.steps

    @cached_property
    def _geometry(self) -> Geometry:
        return geometry(self.family.likelihood, self.cells)

    def table(self, point: Floats, knots: Floats) -> Table | None:
        items = self.layout.items(point)
        if self.family.inflated and np.any(items[:, UPPER] <= items[:, LOWER]):
            return None
        return table(self.family, self.cells, self._geometry, items, knots)

    def fitted(self, point: Floats, covariance: Floats) -> SliderItems:
        return SliderItems(
            family=self.family.key,
            placement=self.placement,
            steps=self.steps,
            parameters=self.layout.items(point),
            covariance=covariance,
        )


class HeapedBlock(SliderBlock):
    """The parameters of the cuts follow those of the items, and their edges follow as slots."""

    def __init__(self, family: Family, answers: Answers, design: Design, columns: Floats) -> None:
        cuts = self._cuts = Cuts(answers)
        super().__init__(family, answers, design, columns, _on_the_cuts(cuts, answers))
        own, ones = self.layout, np.ones(cuts.start.size)
        self._sides = sides(self.steps, self.cells)
        self._shared = slice(own.start.size, None)
        self.layout = replace(
            own,
            start=np.r_[own.start, cuts.start],
            low=np.r_[own.low, -20 * ones],
            high=np.r_[own.high, 20 * ones],
            reach=np.r_[own.reach, ones],
        )
        self.slots = np.hstack([self.slots, own.index.size + self._sides])
        self.precision = np.r_[self.precision, cuts.precision]

    def table(self, point: Floats, knots: Floats) -> Table:
        shape = Geometry(NORMAL, self._cuts.edges(point[self._shared])[self._sides])
        return table(self.family, self.cells, shape, self.layout.items(point), knots)

    def jacobian(self, point: Floats) -> Jacobian:
        edges = self._cuts.jacobian(point[self._shared])
        places = np.broadcast_to(np.arange(self._shared.start, point.size), edges.shape)
        return self._jacobian.followed_by(Jacobian.of(places, edges))

    def add_curvature(self, point: Floats, gradient: Floats, information: Floats) -> None:
        edges, shared = gradient[self.layout.index.size :], self._shared
        information[shared, shared] -= self._cuts.curvature(point[shared], edges)

    def fitted(self, point: Floats, covariance: Floats) -> SliderItems:
        items = super().fitted(point, covariance)
        return items.model_copy(update={"edges": self._cuts.edges(point[self._shared])})


def _on_the_cuts(cuts: Cuts, answers: Answers) -> Floats:
    """Each answer midway between its starting cuts, or a little beyond the cut of an open end."""
    cells = Cells.of(answers.codes, answers.steps)
    low, high = cuts.edges(cuts.start)[sides(answers.steps, cells)].T
    span = high[high < OPEN].max(initial=1) - low[low > -OPEN].min(initial=-1)
    beyond = 0.3 * span / 2
    middles = np.where(
        cells.code == 0,
        high - beyond,
        np.where(cells.code == cells.steps, low + beyond, (low + high) / 2),
    )
    return np.append(middles, np.nan)[cells.index]
