"""Where a group of new respondents stands on one trait of an instrument."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from core.numerics.arrays import Floats

THETA = np.linspace(-6.6, 6.6, 89)
"""A narrower posterior is as good as rounded to this grid, which leaves a group's mean as it is."""


@dataclass(frozen=True)
class Group:
    """Normal, by marginal likelihood.

    The mean of the persons' scores would not do: each is drawn towards the norm group's mean.
    """

    mean: float
    influence: Floats
    """Each person's on the mean."""
    weights: Floats
    """(persons, θ): their posteriors within the group."""

    @classmethod
    def of(cls, logs: Floats) -> Self:
        """From (persons, THETA) log-likelihoods."""
        likelihoods = logs - logs.max(axis=1, keepdims=True)
        np.exp(likelihoods.clip(-300, out=likelihoods), out=likelihoods)

        def terms(point: Floats) -> tuple[Floats, Floats, Floats]:
            """The prior, each person's likelihood, and their posterior means of z to z⁴."""
            z = (THETA - point[0]) / np.exp(point[1])
            prior = np.exp(-(z**2) / 2) / np.exp(point[1])
            sums = likelihoods @ (prior[:, None] * z[:, None] ** np.arange(5))
            return prior, sums[:, 0], sums[:, 1:].T / sums[:, 0]

        def loss(point: Floats) -> tuple[float, Floats]:
            _, totals, (z, square, *_) = terms(point)
            return -np.log(totals).mean(), -np.array(
                [z.mean() / np.exp(point[1]), square.mean() - 1]
            )

        limits = [(-5, 5), (np.log(np.diff(THETA)[0]), np.log(3))]
        point = minimize(loss, np.zeros(2), jac=True, bounds=limits, tol=1e-10).x
        prior, totals, (z, square, cube, fourth) = terms(point)
        # Louis's observed information, in the mean over the SD and in the log of the SD.
        across = np.mean(2 * z - cube + z * square)
        observed = np.array(
            [
                [np.mean(1 - square + z**2), across],
                [across, np.mean(2 * square - fourth + square**2)],
            ]
        )
        if np.isclose(point[1], limits[1]).any() or np.linalg.det(observed) <= 0:
            influence = z / max(observed[0, 0], 1e-3)
        else:
            influence = np.linalg.solve(observed, [z, square - 1])[0]
        likelihoods *= prior
        likelihoods /= totals[:, None]
        return cls(point[0], np.exp(point[1]) * influence, likelihoods)
