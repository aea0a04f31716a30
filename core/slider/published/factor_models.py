"""The linear model as lavaan fits it, and Samejima's as EstCRM does: one normal factor."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from core.measurement.engine.layout import Layout
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95
from core.numerics.newton import maximise
from core.slider.answers import Answers, listed
from core.slider.families.family import Family
from core.slider.items import DISPERSION, INTERCEPT, SLOPE
from core.slider.layout import lay_out
from core.slider.published.common import PublishedFit, forecast_at, on_one_trait, squeezed
from core.slider.splits import Forecast


class _NormalFactor:
    """An `Objective` of the sample's means and covariances, with the expected information."""

    def __init__(self, values: Floats, layout: Layout) -> None:
        self._layout, self._persons = layout, len(values)
        self.low, self.high, self.reach = layout.low, layout.high, layout.reach
        free = np.flatnonzero(layout.index >= 0)
        entries = (layout.weights.ravel()[free], (layout.index.ravel()[free], free))
        self._carry = csr_array(entries, shape=(layout.start.size, layout.index.size))
        self._means, self._covariance = values.mean(axis=0), np.cov(values.T, bias=True)

    def value(self, point: Floats) -> float:
        means, self._loadings, log_sd = self._layout.items(point).T
        self._noise, self._miss = np.exp(2 * log_sd), self._means - means
        implied = np.outer(self._loadings, self._loadings) + np.diag(self._noise)
        self._inverse = np.linalg.inv(implied)
        self._spread = self._covariance + np.outer(self._miss, self._miss)
        misfit = np.linalg.slogdet(implied)[1] + (self._inverse * self._spread).sum()
        self._value = float(-self._persons * misfit / 2)
        return self._value

    def accept(self) -> float:
        return self._value

    def derivatives(self, second: bool) -> tuple[Floats, Floats]:
        inverse, loadings, noise = self._inverse, self._loadings, self._noise
        residual, weights = inverse @ self._spread @ inverse - inverse, inverse @ loadings
        gradient = np.c_[inverse @ self._miss, residual @ loadings, np.diag(residual) * noise]
        blocks = np.zeros((noise.size, 3, noise.size, 3))
        blocks[:, INTERCEPT, :, INTERCEPT] = inverse
        blocks[:, SLOPE, :, SLOPE] = inverse * (loadings @ weights) + np.outer(weights, weights)
        blocks[:, SLOPE, :, DISPERSION] = 2 * inverse * weights * noise
        blocks[:, DISPERSION, :, SLOPE] = blocks[:, SLOPE, :, DISPERSION].T
        blocks[:, DISPERSION, :, DISPERSION] = 2 * inverse**2 * np.outer(noise, noise)
        carry = self._carry
        information = carry @ (carry @ blocks.reshape(gradient.size, -1)).T
        return self._persons * (carry @ gradient.ravel()), self._persons * information


def _one_factor(family: Family, answers: Answers, values: Floats) -> dict[str, Any]:
    layout, _ = lay_out(family, answers, values)
    optimum = maximise(_NormalFactor(values, layout), layout.start, tolerance=1e-6)
    items, covariance = layout.items(optimum.point), layout.covariances(optimum.covariance())
    trouble = layout.trouble(optimum.point, optimum.moving)
    warnings = trouble.warnings(answers.names, converged=not optimum.moving.any())
    # With a point estimate of θ, an item at the edge does as much harm as one beyond it.
    slight = np.exp(2 * items[:, DISPERSION]) < 0.05 * values.var(axis=0)
    edge = slight & (2 * Z_95 * np.sqrt(covariance[:, DISPERSION, DISPERSION]) > 1)
    if edge.any():
        warnings += (
            f"Improper solution: the noise of {listed(answers.names, edge)} cannot be told from "
            "zero, so it all but dictates the person scores and the predictions are "
            "overconfident.",
        )
    return {
        "block": on_one_trait(family, answers, items, covariance),
        "warnings": warnings,
        "improper": bool(warnings),
        "persons": len(values),
    }


def _evidence(items: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Per person, the precision-weighted sum of their answers and the information in them."""
    weights = items[:, SLOPE] * np.exp(-2 * items[:, DISPERSION])
    total = np.nan_to_num(values - items[:, INTERCEPT]) @ weights
    return total, ~np.isnan(values) @ (weights * items[:, SLOPE])


class LinearFit(PublishedFit):
    @classmethod
    def of(cls, family: Family, answers: Answers, bins: int) -> Self:
        return cls(**_one_factor(family, answers, answers.x))

    def theta(self, answers: Answers) -> tuple[Floats, Floats]:
        """Regression scores."""
        total, information = _evidence(self.items, answers.x)
        return total / (1 + information), (1 + information) ** -0.5


@dataclass(frozen=True, kw_only=True)
class SamejimaFit(PublishedFit):
    residual_sds: Floats
    """Of the training logits around the line at each person's score. Predictions use these."""

    @classmethod
    def of(cls, family: Family, answers: Answers, bins: int) -> Self:
        logits = logit(squeezed(answers.x, len(answers.x)))
        fit = cls(**_one_factor(family, answers, logits), residual_sds=np.empty(0))
        residuals = logits - fit.theta(answers)[0][:, None] * fit.items[:, SLOPE]
        return replace(fit, residual_sds=np.maximum(residuals.std(axis=0, ddof=1), 1e-6))

    def theta(self, answers: Answers) -> tuple[Floats, Floats]:
        """Bartlett scores, standardised within the group that is scored."""
        total, information = _evidence(self.items, logit(squeezed(answers.x, self.persons)))
        informed = information > 0
        information = np.where(informed, information, 1)
        theta = total / information
        if informed.sum() < 2 or not (spread := theta[informed].std(ddof=1)):
            return theta, information**-0.5
        return informed * (theta - theta[informed].mean()) / spread, information**-0.5 / spread

    def forecast(self, answers: Answers, hidden: Floats, bins: int) -> Forecast:
        theta, _ = self.theta(answers.hiding(hidden))
        items = np.c_[self.items[:, :DISPERSION], np.log(self.residual_sds)]
        return forecast_at(self.with_items(items), theta, answers, hidden, bins)
