"""How large a table the sampler takes, and the sample of persons from a larger one."""

import numpy as np
from numpy.typing import NDArray

from core.likert.models import Specification
from core.measurement.screening import Limits
from core.tables.responses import Responses

LIMITS = Limits(least_persons=10, most_items=200, most_answers=500_000, most_dimensions=16)
MAX_PERSON_TRAITS = 60_000
"""Persons times dimensions."""
SAMPLE_SHARE = 0.3
"""Of the limits, what a sample fills. That pins the items down, in a fraction of the time."""
_KEPT_OF_A_LEVEL = 100
MAX_CATEGORIES = 11


def sample_size(given: NDArray[np.bool_], dimensions: int) -> int:
    """For (persons, items) past the sampler's limits, how many persons it takes. Otherwise 0."""
    persons = given.any(axis=1).sum()
    excess = max(given.sum() / LIMITS.most_answers, persons * dimensions / MAX_PERSON_TRAITS)
    return int(round(SAMPLE_SHARE * persons / excess, -2)) if excess > 1 else 0


def drawn(
    responses: Responses, specification: Specification, rows: NDArray[np.int64], size: int
) -> NDArray[np.int64]:
    """The same for every model, so that fits can be ranked. Small groups are not thinned out."""
    shuffled = np.random.default_rng(0).permutation(rows)
    kept = [shuffled[:size]]
    for covariate in specification.dif:
        values = np.array(responses.covariates[covariate], dtype=object)[shuffled]
        kept += [shuffled[values == level][:_KEPT_OF_A_LEVEL] for level in set(values)]
    return np.unique(np.concatenate(kept))
