"""Standard errors that a planned study can expect, from its Fisher information."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from core.design.information import Attractiveness, mean_omega
from core.design.likelihood import (
    choice_information,
    choice_model,
    fisher_information,
    part_worth_variances,
)
from core.design.links import LINKS, Floats, LinkKey
from core.design.placement import PlacementKey, placed_cuts
from core.design.plan import Plan, draw

_PLANNED_TASKS = 4000
"""The tasks over which the information is averaged. Other draws move an SE by about 1%."""
_SEED = 0
_MOST_POINTS = 11


class Precision(NamedTuple):
    """What respondents tell, on average, about each mean part-worth."""

    within: dict[str, float]
    """The number of tasks times the variance that their noise leaves in the estimate."""
    between: dict[str, float]
    """The part-worth's variance over respondents, which more tasks for each do not reduce."""
    cuts: Floats
    omega: float = 0.0

    def variance(self, part_worth: str, tasks_each: float) -> float:
        """The number of respondents times the variance of the estimate."""
        return self.within[part_worth] / tasks_each + self.between[part_worth]

    def standard_error(self, part_worth: str, respondents: float, tasks_each: float) -> float:
        return (self.variance(part_worth, tasks_each) / respondents) ** 0.5

    def respondents(self, part_worth: str, standard_error: float, tasks_each: float) -> int:
        """The fewest respondents who bring the standard error down to this."""
        return ceil(self.variance(part_worth, tasks_each) / standard_error**2)


class Outlook(NamedTuple):
    """The precision of every scale for one plan."""

    choice_only: Precision
    scales: dict[PlacementKey, dict[int, Precision]]
    """By placement, then by number of points."""


@lru_cache(maxsize=512)
def outlook(link_key: LinkKey, plan: Plan) -> Outlook:
    """With cuts placed for the plan's own tasks and respondents."""
    link = LINKS[link_key]
    drawn = draw(plan, np.arange(_PLANNED_TASKS), np.random.default_rng(_SEED))
    design = (drawn.block,)
    choice = choice_model(design, drawn.part_worths)
    choice = choice._replace(attractiveness=choice.attractiveness + drawn.scale_use)
    tasks = Attractiveness.observed(choice.attractiveness)
    # A price in thousands is counted per thousand, so that one target suits every part-worth.
    steps = {a.name: 10.0 ** round(np.log10(a.half_range)) for a in plan.attributes if not a.worths}
    units = np.array([steps.get(term.column, 1.0) for term in drawn.terms])
    names = [
        term.name if unit == 1 else f"{term.name} per {unit:,.10g}"
        for term, unit in zip(drawn.terms, units, strict=True)
    ]

    def precision(information: Floats, cuts: Floats, omega: float = 0.0) -> Precision:
        within = part_worth_variances(information / _PLANNED_TASKS, len(cuts))
        by_name = (
            dict(zip(names, (variances * units**2).tolist(), strict=True))
            for variances in (within, drawn.spreads**2)
        )
        return Precision(next(by_name), next(by_name), cuts, omega)

    scales: dict[PlacementKey, dict[int, Precision]] = {}
    for points in range(2, _MOST_POINTS + 1):
        for key, cuts in placed_cuts(link, points, tasks).items():
            information = fisher_information(link, design, choice, cuts)
            omega = mean_omega(link, cuts, tasks)
            scales.setdefault(key, {})[points] = precision(information, cuts, omega)
    return Outlook(precision(choice_information(design, choice), np.empty(0)), scales)
