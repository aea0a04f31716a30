"""What the published estimators share: complete cases, and prediction from a point estimate."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.measurement.model import EVERYBODY, Placement, Scores
from core.numerics.arrays import Floats
from core.slider.answers import Answers
from core.slider.families.family import Family
from core.slider.fit import Fit, FitError
from core.slider.items import SliderItems
from core.slider.splits import Forecast

_FEWEST = 10


def complete_cases(answers: Answers) -> Answers:
    complete = answers.persons(answers.seen.all(axis=1))
    if len(complete.x) < _FEWEST:
        raise FitError(
            f"Only {len(complete.x)} training persons answered every item, and the published "
            "protocol drops the others. The standard protocol uses every answer."
        )
    return complete


def on_one_trait(
    family: Family, answers: Answers, items: Floats, covariance: Floats
) -> SliderItems:
    """The estimates of a published fit, which has one trait and one group."""
    every = np.arange(len(items))
    return SliderItems(
        family=family.key,
        placement=Placement(column=every, trait=0 * every, group=np.full(every.size, EVERYBODY)),
        steps=answers.steps,
        parameters=items,
        covariance=covariance,
    )


def squeezed(x: Floats, persons: int) -> Floats:
    """Moved off the bounds, as by Smithson and Verkuilen (2006)."""
    return (x * (persons - 1) + 0.5) / persons


def bin_of(x: Floats, bins: int) -> Floats:
    return np.minimum(np.floor(x * bins + 1e-9), bins - 1)


@dataclass(frozen=True, kw_only=True)
class PublishedFit(Fit):
    persons: int
    """The complete cases to which it was fitted."""

    @abstractmethod
    def theta(self, answers: Answers) -> tuple[Floats, Floats]:
        """Each person's estimate of the one trait, and its standard error."""

    def with_items(self, items: Floats) -> Self:
        return replace(self, block=self.block.model_copy(update={"parameters": items}))

    def person_scores(self, answers: Answers) -> Scores:
        return Scores(*np.where(answers.seen.any(axis=1), self.theta(answers), np.nan)[..., None])

    def forecast(self, answers: Answers, hidden: Floats, bins: int) -> Forecast:
        theta, _ = self.theta(answers.hiding(hidden))
        return forecast_at(self, theta, answers, hidden, bins)


def forecast_at(fit: Fit, theta: Floats, answers: Answers, hidden: Floats, bins: int) -> Forecast:
    """With closed end bins: what a model puts beyond the bounds is lost."""
    low = bin_of(np.nan_to_num(answers.x), bins) / bins
    mean, probability, outside = (np.empty(hidden.shape) for _ in range(3))
    for _, items, answer in fit.distributions(theta[:, None]):
        mean[:, items], outside[:, items] = answer.mean(), answer.outside()
        probability[:, items] = answer.interval(low[:, items], low[:, items] + 1 / bins)
    return floored(mean[hidden], probability[hidden], outside[hidden])


def floored(mean: Floats, probability: Floats, outside: Floats) -> Forecast:
    return Forecast(
        mean, np.log(np.maximum(probability, 1e-12)), np.full(mean.size, np.nan), outside
    )
