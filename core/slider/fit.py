"""A fitted model, whichever protocol estimated it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.measurement.model import Scores
from core.numerics.arrays import Floats
from core.numerics.estimates import Estimate
from core.slider.answers import Answers, scales
from core.slider.families.distributions import Distribution, Warp
from core.slider.families.family import Coefficients, Family
from core.slider.families.registry import FAMILIES
from core.slider.items import DISPERSION, INTERCEPT, LOWER, SLOPE, SliderItems
from core.slider.splits import Forecast


class FitError(Exception):
    """One model cannot be fitted to these answers. The message says why, in the user's terms."""


@dataclass(frozen=True)
class Fit(ABC):
    block: SliderItems
    log_likelihood: float = np.nan
    """NaN under the published protocol, whose likelihoods share no scale."""
    warnings: tuple[str, ...] = ()
    improper: bool = False
    """Whether an estimate rests on a limit, or the search did not converge."""

    @abstractmethod
    def person_scores(self, answers: Answers) -> Scores:
        """Each person's θ on each trait, and its posterior SD or standard error."""

    @abstractmethod
    def forecast(self, answers: Answers, hidden: Floats, bins: int) -> Forecast:
        """What the model says of the hidden answers, knowing only the person's other ones."""

    @property
    def family(self) -> Family:
        return FAMILIES[self.block.family]

    @property
    def items(self) -> Floats:
        """(items, 3 or 5): the numeric fields of `Coefficients`, in their order."""
        return self.block.parameters

    def item(self, index: int) -> Coefficients:
        return _coefficients(self.items[index], self.block.warps.get(self.block.steps[index]))

    def distributions(self, theta: Floats) -> Iterator[tuple[int, Floats, Distribution]]:
        """For each scale: its steps, its items, and their distributions at θ.

        θ broadcasts against a last axis of items.
        """
        for steps, items in scales(self.block.steps):
            coefficients = _coefficients(self.items[items].T, self.block.warps.get(steps))
            yield steps, items, self.family.at(theta, coefficients)

    def means(self, theta: Floats) -> Floats:
        """(θ, items): the expected answer."""
        means = np.empty((theta.size, len(self.items)))
        for _, items, answer in self.distributions(theta[:, None]):
            means[:, items] = answer.mean()
        return means

    def estimates(self) -> dict[str, Estimate]:
        """The family's quantities, with standard errors by the delta method."""
        point = self.items.T[:, None, :]
        nudges = 1e-6 * np.eye(len(point))[:, :, None]
        estimates = {}
        for quantity in self.family.quantities:
            above, below = (quantity.value(_coefficients(point + d)) for d in (nudges, -nudges))
            gradient = (above - below) / 2e-6
            variance = np.einsum("kj,jkl,lj->j", gradient, self.block.covariance, gradient)
            estimates[quantity.name] = Estimate(
                value=np.array(quantity.value(_coefficients(self.items.T))),
                se=np.sqrt(np.where(variance > 0, variance, np.nan)),
            )
        return estimates


def _coefficients(columns: Floats, warp: Warp | None = None) -> Coefficients:
    lower, upper = columns[LOWER:] if len(columns) > LOWER else (-np.inf, np.inf)
    return Coefficients(columns[INTERCEPT], columns[SLOPE], columns[DISPERSION], lower, upper, warp)
