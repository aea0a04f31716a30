"""From covariates to the dummy variables of DIF, refusing groups that cannot be compared."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.likert.coded import MISSING, Coded, Level
from core.likert.models import Specification
from core.tables.phrases import listed
from core.tables.responses import Responses

MAX_LEVELS = 10
MIN_LEVEL_PERSONS = 5


def rows_with_covariates(
    responses: Responses, specification: Specification, rows: NDArray[np.int64], notes: list[str]
) -> NDArray[np.int64]:
    for covariate in specification.dif:
        if covariate not in responses.covariates:
            known = listed(list(responses.covariates)) or "none"
            raise InputError(f"There is no covariate {covariate}. The table's covariates: {known}.")
        values = responses.covariates[covariate]
        counts = Counter(values[row] for row in rows)
        missing = counts.pop(None, 0)
        if len(counts) > MAX_LEVELS:
            raise InputError(
                f"{covariate} has {len(counts)} levels, and DIF takes at most {MAX_LEVELS}. "
                "Group its values into a few levels."
            )
        rare = {level: count for level, count in counts.items() if count < MIN_LEVEL_PERSONS}
        if missing:
            notes.append(f"Persons left out of this fit for having no {covariate}: {missing}.")
        if rare:
            # The levels go unnamed: a shared link shows this, and a rare one points to a person.
            notes.append(
                f"Persons left out of this fit because their level of {covariate} "
                f"has under {MIN_LEVEL_PERSONS} persons: "
                f"{sum(rare.values())}."
            )
        usable = counts.keys() - rare.keys()
        rows = np.array([row for row in rows if values[row] in usable], dtype=np.int64)
    return rows


def dummies(
    responses: Responses, specification: Specification, rows: NDArray[np.int64]
) -> tuple[tuple[Level, ...], NDArray[np.float64]]:
    levels, columns = [], []
    for covariate in specification.dif:
        values = np.array([responses.covariates[covariate][row] for row in rows])
        counts = Counter(sorted(values.tolist()))
        if len(counts) < 2:
            raise InputError(
                f"{covariate} has {'only one' if counts else 'no'} level with at least "
                f"{MIN_LEVEL_PERSONS} persons, so there are no groups to compare. "
                "Choose another covariate."
            )
        reference = specification.references.get(covariate, counts.most_common(1)[0][0])
        if reference not in counts:
            raise InputError(
                f"{reference} cannot be the reference for {covariate}. "
                f"Choose one of {listed(list(counts))}."
            )
        for name in counts:
            if name != reference:
                levels.append(Level(covariate, name, reference, counts[name], counts[reference]))
                columns.append(values == name)
    design = np.array(columns, dtype=float).reshape(len(levels), len(rows)).T
    with_intercept = np.column_stack([np.ones(len(rows)), design])
    if levels and np.linalg.matrix_rank(with_intercept) <= len(levels):
        raise InputError(
            f"{' and '.join(specification.dif)} divide the persons in the same way, so their "
            "effects cannot be told apart. Test them one at a time."
        )
    return tuple(levels), design


def check_groups_vary(coded: Coded) -> None:
    """A group at one end of every scale would make a flat prior's posterior improper."""
    given = coded.categories != MISSING
    above_floor = coded.categories.max(axis=0) > 0
    below_ceiling = (given & (coded.categories < coded.category_counts[:, None] - 1)).any(axis=0)
    for level, dummy in zip(coded.levels, coded.design.T, strict=True):
        siblings = [other.covariate == level.covariate for other in coded.levels]
        in_reference = ~coded.design[:, siblings].any(axis=1)
        for name, members in ((level.name, dummy > 0), (level.reference, in_reference)):
            if not (above_floor[members].any() and below_ceiling[members].any()):
                raise InputError(
                    f"Everybody whose {level.covariate} is {name} gave the same extreme answer to "
                    "every item, so that group's level has no finite estimate. Leave them out."
                )
