"""What a link-identification study varies. The defaults give the published grid."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.design.links import LinkKey
from core.design.simulate import PART_WORTHS, TRUE_CUTS
from core.records import Record

MOST_SIMULATED_TASKS = 60_000_000
"""Designs × tasks × replications: twenty times the published grid."""
MOST_WITH_DIFFERENCES = 4_000_000
"""The same where respondents differ, which makes a fit a few hundred times dearer."""
_FEWEST_RESPONDENTS = 10

Spread = Annotated[float, Field(ge=0, le=5, allow_inf_nan=False)]
TaskCount = Annotated[int, Field(ge=100, le=100_000)]
PartWorth = Annotated[float, Field(ge=-5, le=5, allow_inf_nan=False)]
Cut = Annotated[float, Field(ge=-20, le=20, allow_inf_nan=False)]
Cuts = Annotated[tuple[Cut, ...], Field(min_length=1, max_length=10)]


class LinkStudyRequest(Record):
    kind: Literal["link_study"] = "link_study"
    price_spreads: Annotated[tuple[Spread, ...], Field(max_length=6)] = (0.0, 0.75, 1.5)
    """σ: the SD of the shift that is added to all prices of a task."""
    equal_attractiveness: bool = True
    """Whether to add the design in which every task has the same μ."""
    tasks: Annotated[tuple[TaskCount, ...], Field(min_length=1, max_length=6)] = (1800, 3600, 7200)
    replications: Annotated[int, Field(ge=2, le=2000)] = 60
    part_worths: tuple[PartWorth, ...] = tuple(PART_WORTHS.values())
    """The true a2, a3, b2, b3 and price."""
    cloglog_cuts: Cuts = TRUE_CUTS["cloglog"]
    logit_cuts: Cuts = TRUE_CUTS["logit"]
    scale_use_sd: Annotated[float, Field(ge=0, le=3, allow_inf_nan=False)] = 0.0
    part_worth_sd: Annotated[float, Field(ge=0, le=2, allow_inf_nan=False)] = 0.0
    """Of each part-worth over respondents."""
    tasks_each: Annotated[int, Field(ge=2, le=100)] = 12
    """Per respondent. It matters only if they differ."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1

    @property
    def respondents_differ(self) -> bool:
        return bool(self.scale_use_sd or self.part_worth_sd)

    @property
    def title(self) -> str:
        """What sets this study apart in a list of results."""
        designs = ", ".join("equal μ" if s is None else f"σ {s:g}" for s in self.designs)
        sizes = " / ".join(f"{tasks:,}" for tasks in sorted(set(self.tasks)))
        parts = [designs, f"{sizes} tasks", f"{self.replications:,} replications"]
        if self.respondents_differ:
            parts.append(
                f"scale use SD {self.scale_use_sd:g}, part-worth SD {self.part_worth_sd:g}, "
                f"{self.tasks_each} tasks each"
            )
        published = LinkStudyRequest()
        if (self.part_worths, self.true_cuts) != (published.part_worths, published.true_cuts):
            parts.append("own true values")
        if self.seed != published.seed:
            parts.append(f"seed {self.seed}")
        return f"Link study: {'; '.join(parts)}"

    @property
    def true_cuts(self) -> dict[LinkKey, tuple[float, ...]]:
        return {"cloglog": self.cloglog_cuts, "logit": self.logit_cuts}

    @property
    def designs(self) -> tuple[float | None, ...]:
        """Each design's price spread, None being the design of equal attractiveness."""
        equal = (None,) if self.equal_attractiveness else ()
        return (*equal, *sorted(set(self.price_spreads)))

    @property
    def simulated_tasks(self) -> int:
        return len(self.designs) * sum(set(self.tasks)) * self.replications

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if not self.designs:
            raise ValueError("Give a price spread, or include the design of equal attractiveness.")
        if len(self.part_worths) != len(PART_WORTHS):
            raise ValueError(f"Give five part-worths, in the order {', '.join(PART_WORTHS)}.")
        if self.equal_attractiveness and abs(self.part_worths[-1]) < 0.05:
            raise ValueError(
                "Prices cannot level the tasks' attractiveness when the part-worth of price is "
                "within 0.05 of zero. Change it, or leave out the design of equal attractiveness."
            )
        for link, cuts in self.true_cuts.items():
            if any(low >= high for low, high in pairwise(cuts)):
                raise ValueError(f"Each true {link} cut must be above the one before it.")
        if self.respondents_differ and min(self.tasks) < _FEWEST_RESPONDENTS * self.tasks_each:
            raise ValueError(
                f"{min(self.tasks):,} tasks at {self.tasks_each} each make fewer than "
                f"{_FEWEST_RESPONDENTS} respondents. Ask for more tasks, or fewer for each."
            )
        most = MOST_WITH_DIFFERENCES if self.respondents_differ else MOST_SIMULATED_TASKS
        if self.simulated_tasks > most:
            raise ValueError(
                f"Designs × tasks × replications comes to {self.simulated_tasks:,}, and the limit "
                f"is {most:,}{' where respondents differ' * self.respondents_differ}. Ask for "
                "fewer of one of them."
            )
        return self
