"""Ordinal items as the marginal engine fits them."""

import numpy as np
from scipy.special import logit

from core.likert.items import STEPS, TABLES, OrdinalItems, nearest_codes
from core.likert.models import Model
from core.measurement.engine.block import Block, Design, Table
from core.measurement.engine.chain import Jacobian
from core.measurement.engine.layout import (
    FIXED,
    LOCATION,
    SLOPE,
    Layout,
    own_labels,
    tie_slopes,
)
from core.measurement.starts import Factor, rough_loadings
from core.numerics.arrays import Floats
from core.tables.responses import Responses

_STEEPEST = 15.0
_LOGIT_PER_PROBIT = 1.7


class OrdinalBlock(Block):
    """The slots of an item are its slope and its intercepts, each the location plus a step.

    Only categories that somebody chose have a step: on the item, or on its scale if the model's
    items share their steps. Items that discriminate equally do so within a trait.
    """

    roles = {"location": (LOCATION,), "slope": (SLOPE,)}

    def __init__(self, model: Model, responses: Responses, design: Design, columns: Floats) -> None:
        """`responses` holds the items that the design has at `columns`."""
        answers, declared = responses.positions, [item.categories for item in responses.items]
        scale = np.arange(len(declared))
        if not model.item_thresholds:
            scale = np.array([declared.index(own) for own in declared])
        chosen = {own: np.unique(answers[:, scale == own]) for own in np.unique(scale)}
        self._categories = [tuple(chosen[own][~np.isnan(chosen[own])].tolist()) for own in scale]
        codes = np.column_stack(list(map(nearest_codes, answers.T, self._categories)))
        steps = np.array([len(own) - 1 for own in self._categories])
        layout, posterior_sd = _lay_out(model, codes, steps, scale, design.traits[columns])
        super().__init__(codes, steps, layout, design, columns, posterior_sd)

        self._link, most = model.link, steps.max()
        logits = np.pad(1 + TABLES[model.link].logits(self.cells, most), ((0, 0), (1, 0)))
        self.slots = self.cells.item[:, None] * (1 + most) + logits
        terms = np.array([(SLOPE, -1), *((LOCATION, 2 + step) for step in range(most))])
        index = np.where(terms < 0, FIXED, self.layout.index[:, terms]).reshape(-1, 2)
        self._jacobian = Jacobian.of(index, self.layout.weights[:, terms].reshape(-1, 2))
        # Shared steps move with the item that stands for their scale, and the others keep up.
        self.shifts = (np.arange(2 + most) > SLOPE) * 1.0

    def table(self, point: Floats, knots: Floats) -> Table:
        # Cumulative logits that are out of order give no finite table.
        return TABLES[self._link](self.cells, self.layout.items(point), self.steps, knots)

    def fitted(self, point: Floats, covariance: Floats) -> OrdinalItems:
        return OrdinalItems(
            link=self._link,
            categories=tuple(self._categories[origin] for origin in self.origins),
            placement=self.placement,
            steps=self.steps,
            parameters=self.layout.items(point),
            covariance=covariance,
        )


def _lay_out(
    model: Model, codes: Floats, steps: Floats, scale: Floats, traits: Floats
) -> tuple[Layout, float]:
    most = steps.max()
    counts = np.array([np.bincount(own + 1, minlength=most + 2)[1:] for own in codes.T]) + 0.25
    counts *= np.arange(most + 1) <= steps[:, None]
    values = np.where(codes < 0, np.nan, codes)
    factor = Factor.of(values, traits, rough_loadings(values, traits))
    # Few categories weaken correlations.
    loadings = np.clip(factor.standardised * (1 + 0.25 / steps), -0.93, 0.93)
    slopes = _LOGIT_PER_PROBIT * loadings / np.sqrt(1 - loadings**2)
    precision = np.bincount(traits, slopes**2 * np.where(steps > 1, 0.3, 0.2)).max()
    used = np.arange(most) < steps[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        if model.link == "cumulative":
            above = 1 - counts.cumsum(axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True)
            intercepts = logit(above) / np.sqrt(1 - loadings[:, None] ** 2)
        else:
            # An answer's logit moves with the trait that its category implies.
            noise = factor.noise + 0.05
            slopes = factor.loadings / noise
            away = np.arange(most) + 0.5 - factor.means[:, None]
            pull = (1 / noise - 1 / (factor.variances + 0.05))[:, None]
            intercepts = np.diff(np.log(counts)) - away * pull
    intercepts = np.where(used, intercepts, 0)

    labels, weights = own_labels(len(steps), 2 + most)
    location = np.zeros(len(steps))
    labels[:, STEPS] = np.where(used, labels[scale, STEPS], FIXED)
    if not model.item_thresholds:
        location = intercepts.sum(axis=1) / steps
        location -= location[scale]
    # The item that stands for a scale has its place in the steps.
    labels[scale, LOCATION] = FIXED
    tie_slopes(labels, weights, slopes, traits, equal=not model.free_discrimination)
    columns = [
        (location, -60.0, 60.0, 1.5),
        (slopes, -_STEEPEST, _STEEPEST, 0.7),
        *((own - location, -60.0, 60.0, 1.5) for own in intercepts.T),
    ]
    return Layout.of(columns, labels, weights), float((1 + precision) ** -0.5)
