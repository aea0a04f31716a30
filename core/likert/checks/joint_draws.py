"""The draws that include the persons, in the likelihood's terms, and probabilities under them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.likert.sampling.sampler import Sample
from core.numerics.arrays import Floats
from core.numerics.vector_math import exponentiate, fill, inlined

LARGEST_LOGIT = 30.0
SMALLEST_PROBABILITY = 1e-30


@dataclass(frozen=True)
class JointDraws:
    """Every array starts with one axis of draws, chain after chain. See `likelihood.Terms`."""

    slope: Floats
    cuts: Floats
    shifts: Floats
    tilts: Floats
    stretches: Floats
    traits: NDArray[np.float32]
    covariance: Floats
    """(draws, dimensions, dimensions): of `traits`, in the reference group."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        posterior, sampled = sample.posterior, sample.posterior.sampled
        gain = sampled.dimension_gain / posterior.unit
        slope = sampled.discrimination / sampled.dimension_gain[..., posterior.coded.dimension]
        return cls(
            slope=sample.with_persons(slope),
            cuts=sample.with_persons(sampled.cuts),
            shifts=sample.with_persons(posterior.total_shifts),
            tilts=sample.with_persons(posterior.tilts),
            stretches=sample.with_persons(posterior.group_stretches),
            traits=sample.traits.reshape(-1, *sample.traits.shape[2:]),
            covariance=sample.with_persons(
                posterior.trait_covariance * gain[..., None] * gain[..., None, :]
            ),
        )

    def __len__(self) -> int:
        return len(self.slope)


def spread_evenly(count: int, most: int) -> NDArray[np.int64]:
    """At most `most` indices from the whole of `range(count)`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


@inlined
def fill_probabilities(cumulative: bool, cuts: Floats, logits: Floats, table: Floats) -> None:
    """The compiled twin of `models.category_probabilities`. It uses `logits` as scratch.

    Row k of `table` gets P(y = k) at each logit, and the row after the last is scratch too.
    """
    count, last = len(logits), len(cuts)
    odds, total = table[last + 1, :count], logits
    for index in range(count):
        logits[index] = min(max(logits[index], -LARGEST_LOGIT), LARGEST_LOGIT)
    exponentiate(logits, odds)
    if cumulative:
        upper = 0.0
        for category in range(last + 1):
            lower, row = upper, table[category]
            upper = math.exp(-cuts[category]) if category < last else 0.0
            constant, width = (0.0, lower - upper) if category else (1.0, 0.0)
            for index in range(count):
                denominator = (1 + odds[index] * lower) * (1 + odds[index] * upper)
                row[index] = (constant + width * odds[index]) / denominator + SMALLEST_PROBABILITY
        return
    fill(table[0, :count], 1.0)
    fill(total, 1.0)
    for step in range(last):
        factor, below, row = math.exp(-cuts[step]), table[step], table[step + 1]
        for index in range(count):
            row[index] = below[index] * odds[index] * factor
            total[index] += row[index]
    for category in range(last + 1):
        row = table[category]
        for index in range(count):
            row[index] = row[index] / total[index] + SMALLEST_PROBABILITY
