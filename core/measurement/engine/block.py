"""What the engine asks of a kind of item."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Protocol

import numpy as np

from core.measurement.engine.cells import Cells, Derivatives
from core.measurement.engine.chain import Jacobian
from core.measurement.engine.layout import Layout
from core.measurement.model import EVERYBODY, Items, Placement
from core.numerics.arrays import Floats

Role = Literal["location", "slope"]


@dataclass(frozen=True)
class Design:
    """How the items and persons of a table stand to the traits. Everything counts from 0."""

    traits: Floats
    """Each item's trait."""
    groups: Floats
    """Each person's group. In group 0 the traits have mean 0 and SD 1."""
    differing: Mapping[int, Collection[Role]] = field(default_factory=dict)
    """By item, what each group has of its own."""

    def placement(self, columns: Floats) -> Placement:
        """Of these items: a row for each, and for one that differs, a row per group."""
        groups = range(self.groups.max() + 1)
        rows = [
            (column, group)
            for column in columns.tolist()
            for group in (groups if self.differing.get(column) else [EVERYBODY])
        ]
        column, group = np.array(rows).T
        return Placement(column=column, trait=self.traits[column], group=group)


class Table(Protocol):
    """A block's items at one point of the search."""

    values: Floats
    """(cells, knots): the log-probabilities."""
    penalty: float
    """Added to the log-likelihood. Its derivatives are booked with those of some cell."""

    def derivatives(self, counts: Floats, scores: bool) -> Derivatives: ...


class Block(ABC):
    """Items of one kind with their answers, ready to be fitted.

    A cell's probability depends on a few numbers, such as its item's slope and its own two cuts.
    `slots` names them, and `jacobian` ties them to the free parameters. By default they are the
    parameters of the cell's item.
    """

    roles: ClassVar[Mapping[Role, tuple[int, ...]]]
    """The item parameters that a group has of its own when an item differs in that way."""
    shifts: Floats
    """What each parameter of an item gains, per unit of slope, as the trait's origin rises."""

    def __init__(
        self,
        codes: Floats,
        steps: Floats,
        layout: Layout,
        design: Design,
        columns: Floats,
        posterior_sd: float,
    ) -> None:
        """`codes`, `steps` and `layout` describe the table's items at `columns`, which rise.

        `posterior_sd` is a first guess at how well they pin down a trait.
        """
        self.placement, self.posterior_sd = design.placement(columns), posterior_sd
        self.origins = np.searchsorted(columns, self.placement.column)
        apart = np.zeros((self.origins.size, layout.index.shape[1]), bool)
        for row in np.flatnonzero(self.placement.group > 0):
            for role in design.differing[self.placement.column[row]]:
                apart[row, [k for k in self.roles[role] if k < apart.shape[1]]] = True
        self.layout, self.steps = layout.copied(self.origins, apart), steps[self.origins]
        self.cells = Cells.of(self.placement.own(codes[:, self.origins], design.groups), self.steps)
        self.slots = self.cells.item[:, None] * apart.shape[1] + np.arange(apart.shape[1])
        self._jacobian = Jacobian.of(
            *(a.reshape(-1, 1) for a in (self.layout.index, self.layout.weights))
        )
        self.precision = np.zeros(self.layout.start.size)
        """Of a normal penalty on each free parameter."""

    @abstractmethod
    def table(self, point: Floats, knots: Floats) -> Table | None:
        """None where the point is not allowed."""

    @abstractmethod
    def fitted(self, point: Floats, covariance: Floats) -> Items:
        """What is kept. `covariance` is within each item."""

    def jacobian(self, point: Floats) -> Jacobian:
        return self._jacobian

    def add_curvature(self, point: Floats, gradient: Floats, information: Floats) -> None:  # noqa: B027
        """Add what a bend in the Jacobian brings, given the gradient in the slots."""
