"""Which covariates divide the persons into groups that can be compared."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.instrument.request import MOST_COVARIATES
from core.measurement.diagnostics.results import LEAST_GROUP, MOST_GROUPS
from core.tables.reading import require
from core.tables.responses import Responses

Levels = tuple[str | None, ...]


def groupings(responses: Responses, wanted: Sequence[str] | None) -> dict[str, Levels]:
    """Each person's group on the covariates that are `wanted`, or on those with fewest levels."""
    covariates = responses.covariates
    if wanted and not covariates:
        raise InputError("The table has no covariates. Name the column of groups as one.")
    names = list(covariates) if wanted is None else require(wanted, list(covariates), "covariate")
    sizes = {name: Counter(filter(None, covariates[name])) for name in names}
    found: dict[str, Levels] = {}
    for name in sorted(names, key=lambda name: len(sizes[name])):
        levels = _halved(covariates[name], sizes[name])
        large = [size for size in Counter(filter(None, levels)).values() if size >= LEAST_GROUP]
        if len(large) > 1 and len(found) < MOST_COVARIATES:
            found[name] = levels
        elif wanted and len(large) > 1:
            raise InputError(f"Compare groups on at most {MOST_COVARIATES} covariates at a time.")
        elif wanted:
            raise InputError(
                f"{name} does not have two groups of {LEAST_GROUP} persons to compare. Choose "
                "another covariate, or join some of its levels in the file."
            )
    return {name: found[name] for name in names if name in found}


def _halved(levels: Levels, sizes: Counter[str]) -> Levels:
    """A number with many values, such as age, is split as near its median as ties allow."""
    if len(sizes) <= MOST_GROUPS:
        return levels
    try:
        ranked = sorted(sizes, key=float)
    except ValueError:
        return levels
    below = np.cumsum([sizes[level] for level in ranked])
    cut = ranked[np.abs(below[:-1] - below[-1] / 2).argmin()]
    half = {own: f"up to {cut}" if float(own) <= float(cut) else f"over {cut}" for own in ranked}
    return tuple(half[level] if level else None for level in levels)
