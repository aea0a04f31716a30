"""Both links fitted to one study, and what the study's own scale is worth."""

import math
from statistics import NormalDist
from typing import Self

from core.design.conjoint.attributes import Attribute, Term
from core.design.links import LinkKey
from core.design.population import Population
from core.records import Array, Record

_STRONG_LEAD = 3.0
"""A likelihood ratio of 20, below which no lead counts, however small its standard error."""


class Estimate(Record):
    value: float
    standard_error: float
    low: float
    high: float
    """The ends of the 95% interval."""

    @classmethod
    def around(
        cls, value: float, error: float, multiplier: float, least: float = -math.inf
    ) -> Self:
        low, high = max(value - multiplier * error, least), value + multiplier * error
        return cls(value=value, standard_error=error, low=low, high=high)


class Tastes(Record):
    """What a fit says of the part-worths."""

    part_worths: tuple[Estimate, ...]
    """The population's means."""
    log_likelihood: float
    log_evidence: float
    spreads: tuple[Estimate, ...] = ()
    """Each part-worth's SD over respondents, if they were fitted as differing."""
    individuals: Array | None = None
    """(respondents, terms + 1): each one's posterior mean part-worths and scale use."""
    population: Population | None = None
    """The first release did not keep it."""


class LinkFit(Tastes):
    link: LinkKey
    cuts: tuple[Estimate, ...]
    scale_use: Estimate | None = None
    """The SD of the shift in a respondent's ratings, where all attributes are zero."""
    readiness: Estimate | None = None
    """The same for the average chosen product, which adds what their part-worths make of it."""
    attractiveness_mean: float
    attractiveness_sd: float
    omega: Estimate
    """Mean ω over the study's own tasks, at the fitted cuts."""
    optimal_omega: float
    optimal_cuts: tuple[float, ...]
    optimal_shares: tuple[float, ...]
    """For as many categories as the scale has, used or not."""
    optimal_variance: float
    """The part-worths' variance at the optimal cuts over that at the fitted ones, on average."""
    check_attractiveness: Array
    """The mean μ of each group of tasks, from the least attractive to the most."""
    check_observed: Array
    """(groups, cuts): the share of each group's ratings that lies above each cut."""
    check_expected: Array


class Comparison(Record):
    """The links have equally many parameters, so their log-likelihoods compare directly."""

    leader: LinkKey
    lead: float
    """How far its log-likelihood is ahead."""
    standard_error: float
    """Of the lead, from its spread over tasks or respondents (Vuong, 1989)."""
    expected_lead: float
    """What the true link's lead would be on average in a study like this one."""

    @property
    def decided(self) -> bool:
        return self.lead > max(_STRONG_LEAD, NormalDist().inv_cdf(0.975) * self.standard_error)

    @property
    def chance(self) -> float:
        """About how often a study like this one puts the true link ahead."""
        return NormalDist().cdf(self.expected_lead / max(self.standard_error, 1e-12))

    @property
    def too_little_variation(self) -> bool:
        return not self.decided and self.chance < 0.95


class Differences(Record):
    """The test of respondents who differ against respondents who are alike."""

    lead: float
    """In log-likelihood, with the better link on each side."""
    needed: float

    @property
    def found(self) -> bool:
        return self.lead > self.needed


class Market(Record):
    """Products that compete, and what counts as buying one."""

    products: tuple[tuple[str | float, ...], ...]
    """Each one's level or value of every attribute."""
    buying: float | None = None
    """The rating from which an answer counts as buying."""


class ConjointResult(Record):
    terms: tuple[Term, ...]
    codes: tuple[float, ...]
    """Every code of the scale, from the least likely to buy to the most."""
    counts: tuple[int, ...]
    """How many tasks got each code."""
    tasks: int
    alternatives: tuple[int, int]
    """The fewest and the most in a task."""
    respondents: int | None
    """None if tasks count as independent."""
    fits: dict[LinkKey, LinkFit]
    comparison: Comparison | None
    choices: Tastes | None = None
    """For a study without ratings, which has no `fits` and no `comparison`."""
    differences: Differences | None = None
    """None if respondents were not fitted as differing."""
    respondent_ids: tuple[str, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    price: str | None = None
    market: Market | None = None
    """The one that the simulator opens with."""
    labels: dict[float, str] = {}
    """The wording of the ratings."""
    warnings: tuple[str, ...] = ()

    @property
    def best(self) -> Tastes:
        """The fit under the link that leads, or that of the choices alone."""
        if self.comparison:
            return self.fits[self.comparison.leader]
        assert self.choices
        return self.choices

    @property
    def price_term(self) -> int | None:
        """The position of the price among the terms, if it is numeric."""
        numeric = (term.column == self.price and term.level is None for term in self.terms)
        return next((position for position, found in enumerate(numeric) if found), None)

    @property
    def used_codes(self) -> tuple[float, ...]:
        """The codes that occur. There is a cut between each two of them."""
        return tuple(code for code, count in zip(self.codes, self.counts, strict=True) if count)
