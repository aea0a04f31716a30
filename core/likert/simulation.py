"""Likert answers drawn from known item parameters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.likert.curves import category_probabilities
from core.likert.models import Link
from core.records import Record
from core.tables.responses import Item, Responses


class TrueItem(Record):
    """An item's parameters on the standardised scale."""

    name: str
    thresholds: tuple[float, ...]
    discrimination: float = 1.0
    dimension: str = ""
    shift: float = 0.0
    """DIF: how much higher the focal group answers at the same trait, in trait SDs."""


def draw_categories(
    link: Link,
    trait: ArrayLike,
    discrimination: ArrayLike,
    thresholds: ArrayLike,
    generator: np.random.Generator,
) -> NDArray[np.int64]:
    """An answer from 0 to K−1 for each value of the trait."""
    below = category_probabilities(link, trait, discrimination, thresholds).cumsum(axis=-1)
    return (generator.random((*below.shape[:-1], 1)) > below[..., :-1]).sum(axis=-1)


def simulate(
    items: Sequence[TrueItem],
    persons: int,
    seed: int,
    *,
    link: Link = "cumulative",
    correlation: float = 0.5,
    group_difference: float = 0.0,
    missing: float = 0.0,
) -> tuple[Responses, NDArray[np.float64]]:
    """Answers coded from 1, and the true traits (persons, dimensions in order of appearance).

    Every pair of dimensions has the same `correlation`. The covariate `group` alternates between
    A and the focal group B, whose traits are higher by `group_difference`.
    """
    generator = np.random.default_rng(seed)
    dimensions = list(dict.fromkeys(item.dimension for item in items))
    covariance = correlation + (1 - correlation) * np.eye(len(dimensions))
    focal = np.arange(persons) % 2
    traits = generator.standard_normal((persons, len(dimensions)))
    traits = traits @ np.linalg.cholesky(covariance).T + group_difference * focal[:, None]
    answers = np.empty((persons, len(items)))
    for column, item in enumerate(items):
        trait = traits[:, dimensions.index(item.dimension)] + item.shift * focal
        drawn = draw_categories(link, trait, item.discrimination, item.thresholds, generator)
        answers[:, column] = drawn + 1
    answers[generator.random(answers.shape) < missing] = np.nan
    responses = Responses(
        items=tuple(_described(item) for item in items),
        ids=tuple(str(row + 1) for row in range(persons)),
        answers=answers,
        covariates={"group": tuple("AB"[level] for level in focal)},
    )
    return responses, traits


def _described(item: TrueItem) -> Item:
    codes = tuple(range(1, len(item.thresholds) + 2))
    return Item(name=item.name, low=1, high=codes[-1], categories=codes, dimension=item.dimension)
