"""Step 6: which covariates can be tested for differential item functioning, and which to test."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.likert.coding import code
from core.likert.covariates import MAX_LEVELS, MIN_LEVEL_PERSONS
from core.likert.fit_record import Contrast, Fit
from core.likert.models import Specification
from core.likert.result import Covariate
from core.likert.workflow.advice import Advice, obstacle
from core.tables.responses import Responses

MOST_COVARIATES = 3
MOST_CONTRASTS = MAX_LEVELS - 1
MOST_LOST = 0.2


def describe_covariates(responses: Responses) -> tuple[Covariate, ...]:
    answering = responses.answering
    described = []
    for name, values in responses.covariates.items():
        counts = Counter(level for row in answering if (level := values[row]) is not None)
        levels = {level: counts[level] for level in sorted(counts)}
        levels = {level: count for level, count in levels.items() if count >= MIN_LEVEL_PERSONS}
        if len(counts) > MAX_LEVELS:
            why = f"It has {len(counts):,} levels, and DIF takes at most {MAX_LEVELS}."
        elif len(levels) < 2:
            why = f"It lacks two levels with at least {MIN_LEVEL_PERSONS} persons each."
        else:
            why = ""
        described.append(Covariate(name=name, levels={} if why else levels, obstacle=why))
    return tuple(described)


def advise_dif(
    responses: Responses, covariates: Sequence[Covariate], *, only_one: bool
) -> Advice[tuple[str, ...]]:
    """Those with the fewest levels, for as long as they can share a fit and keep most persons."""
    usable = sorted((c for c in covariates if not c.obstacle), key=lambda c: len(c.levels))
    chosen: tuple[str, ...] = ()
    contrasts = 0
    for covariate in usable:
        if len(chosen) == (1 if only_one else MOST_COVARIATES):
            break
        trial = Specification(dif=(*chosen, covariate.name))
        if contrasts + len(covariate.levels) - 1 > MOST_CONTRASTS or obstacle(responses, trial):
            continue
        answered = code(responses, trial).answered
        lost = answered.without_covariate / (answered.persons + answered.without_covariate)
        if lost <= MOST_LOST:
            chosen = trial.dif
            contrasts += len(covariate.levels) - 1
    if not covariates:
        reason = "The table has no covariates. Add a column of groups to test for DIF."
    elif not usable:
        reason = "No covariate divides the persons into a few groups of some size."
    elif len(chosen) < len(usable):
        reason = (
            "Testing more would take too many contrasts, confound two covariates, or lose over "
            f"{MOST_LOST:.0%} of the persons. Choose any of the others to test it alone."
        )
    else:
        reason = "That is every covariate that divides the persons into a few groups."
    return Advice(chosen, reason)


def read_shifts(fit: Fit, contrast: Contrast) -> tuple[list[str], list[str]]:
    """The items that show DIF, and the dimensions that shift as a whole.

    In the paper's forms a group has one main effect for all traits. So if most items of a dimension
    shift one way, the groups differ on that trait, and those shifts are no evidence of bias.
    """
    if contrast.differences:
        return [fit.items[index].name for index in np.flatnonzero(contrast.flagged)], []
    direction = np.sign(contrast.shifts.median) * contrast.flagged
    dimension = np.array([item.dimension for item in fit.items])
    whole = []
    for position, name in enumerate(fit.dimensions if len(fit.dimensions) > 1 else ()):
        for sign in (-1, 1):
            together = (dimension == position) & (direction == sign)
            if together.sum() > (dimension == position).sum() / 2:
                whole.append(name)
                direction[together] = 0
    return [fit.items[index].name for index in np.flatnonzero(direction)], whole
