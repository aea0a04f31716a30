"""How often each design led to the true link."""

from math import sqrt
from statistics import NormalDist

from core.design.link_study.request import LinkStudyRequest
from core.design.links import LinkKey
from core.records import Record


class Chance(Record):
    """A probability estimated by simulation."""

    hits: int
    trials: int

    @property
    def estimate(self) -> float:
        return self.hits / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which keeps a width when every trial hits."""
        z = NormalDist().inv_cdf(0.975)
        centre = self.hits + z**2 / 2
        half = z * sqrt(self.hits * (1 - self.estimate) + z**2 / 4)
        low, high = ((centre + side * half) / (self.trials + z**2) for side in (-1, 1))
        return max(0.0, min(low, self.estimate)), min(1.0, max(high, self.estimate))


class Cell(Record):
    """One design and number of tasks, under one true link."""

    price_spread: float | None
    """None for the design of equal attractiveness."""
    tasks: int
    truth: LinkKey
    attractiveness_sd: float
    by_evidence: Chance
    by_hold_out: Chance
    evidence_margin: float
    """The mean log evidence of the true link less the other's."""
    part_worth_rmse: float
    """Of the true link's estimates of β."""
    failures: int
    """Replications that could not be fitted. They count as misses."""
    by_pooled_evidence: Chance | None = None
    """Where respondents differ: the evidence of fits that treat them as one."""


class LinkStudyResult(Record):
    request: LinkStudyRequest
    cells: tuple[Cell, ...]
    warnings: tuple[str, ...] = ()
