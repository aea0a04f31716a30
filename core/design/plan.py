"""A planned study: its attributes as typed, and the tasks and respondents drawn for it."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.design.conjoint.attributes import Term, code_attributes
from core.design.conjoint.columns import ROLES
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.selection import price_among
from core.design.likelihood import Integers, utilities
from core.design.links import Floats, Link
from core.design.population import MOST_VARYING_TERMS
from core.design.simulate import ALTERNATIVES, draw_answers
from core.errors import InputError
from core.tables.cells import numbers
from core.tables.limits import MAX_ROWS
from core.tables.phrases import quoted
from core.tables.reading import as_text

SOURCE_ATTRIBUTES = """\
a: 1, 2 (0.8), 3 (-0.5)
b: 1, 2 (0.4), 3 (1)
price: 0.5 to 2.5 (-0.9 per unit)"""

_BETWEEN_LEVELS = re.compile(r"\s*(?:;|,(?!\d)|(?<!\d),)\s*")
"""A comma between two digits belongs to the number."""
_WORTH = re.compile(r"(.*?)\s*\(\s*([-+−]?[\d.,]+)\s*(per unit|each)?\s*\)", re.IGNORECASE)
_LARGEST_UTILITY = 10.0


class Planned(NamedTuple):
    name: str
    levels: tuple[str | float, ...]
    worths: tuple[float, ...] = ()
    """Of each level, if it is categorical."""
    slope: float = 0.0
    continuous: bool = False
    """Whether it takes any value between its two levels."""

    @property
    def half_range(self) -> float:
        return float(np.ptp(np.array(self.levels, dtype=float))) / 2


class Plan(NamedTuple):
    attributes: tuple[Planned, ...]
    alternatives: int = ALTERNATIVES
    price_spread: float = 0.0
    """The SD of a shift on all prices of a task, in halves of the prices' range."""
    scale_use_sd: float = 0.0
    part_worth_sd: float = 0.0
    """Of the difference between two levels, or of the utility of half a numeric range."""

    @property
    def price(self) -> str | None:
        return price_among([one.name for one in self.attributes if not one.worths])


class Drawn(NamedTuple):
    columns: pd.DataFrame
    """The attributes, with a row for each alternative of each task."""
    terms: tuple[Term, ...]
    block: Floats
    part_worths: Floats
    """(terms, tasks): those of each task's respondent."""
    scale_use: Floats
    spreads: Floats
    """Each part-worth's SD in the population."""


def _numbers(words: list[str]) -> Floats:
    return numbers(pd.Series(words, dtype="str"), ".")


def _attribute(line: str) -> Planned:
    name, colon, listing = (part.strip() for part in line.partition(":"))
    entries = [(_WORTH.fullmatch(e), e) for e in _BETWEEN_LEVELS.split(listing) if e]
    words = [match[1] if match else entry for match, entry in entries]
    worths = _numbers([match[2] if match else "0" for match, _ in entries])
    ends = re.split(r"\s+to\s+|\s*–\s*", words[0]) if len(words) == 1 else words
    values = _numbers(ends)
    all_numbers, continuous = not np.isnan(values).any(), len(words) == 1
    numeric = continuous or any(match and match[3] for match, _ in entries)
    levels = tuple(values.tolist() if all_numbers else words)
    if not (name and colon and all(words)) or len(set(levels)) < max(len(levels), 2):
        raise InputError(
            f"{quoted(line)} needs a name, a colon and two or more different levels, with a comma "
            "and a space between them, as in “Size: small, large (0.5)”."
        )
    if np.isnan(worths).any() or (numeric and not (all_numbers and not worths[:-1].any())):
        raise InputError(
            f"In {quoted(line)}, give each level's part-worth as a number, or one for a row of "
            "numbers, as in “Price: 5, 7, 9 (-0.3 per unit)”."
        )
    if (np.ptp(values) * abs(worths[-1]) if numeric else np.ptp(worths)) > _LARGEST_UTILITY:
        raise InputError(
            f"In {quoted(line)}, the levels are over {_LARGEST_UTILITY:g} apart in utility, and "
            "would decide every choice. Part-worths usually span 0.2 to 3 over an attribute."
        )
    if numeric:
        return Planned(name, levels, slope=float(worths[-1]), continuous=continuous)
    return Planned(name, levels, tuple(worths.tolist()))


@lru_cache(maxsize=64)
def read_attributes(text: str) -> tuple[Planned, ...]:
    """A line for each: "Brand: Alder, Brook (0.6)" or "Price: 5 to 9 (-0.3 per unit)"."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    attributes = tuple(map(_attribute, lines[: MOST_VARYING_TERMS + 1]))
    terms = sum(max(len(one.worths) - 1, 1) for one in attributes)
    if not 0 < terms <= MOST_VARYING_TERMS:
        raise InputError(
            f"Give attributes with 1 to {MOST_VARYING_TERMS} part-worths, on a line each, as in "
            "“Size: small, large (0.5)”."
        )
    taken = list(ROLES)
    for one in attributes:
        if one.name.casefold() in taken:
            raise InputError(f"The table already has a column {quoted(one.name)}. Rename it.")
        taken.append(one.name.casefold())
    return attributes


def _shown(one: Planned, plan: Plan, shape: tuple[int, int], rng: np.random.Generator) -> Floats:
    if one.continuous:
        values = rng.uniform(float(min(one.levels)), float(max(one.levels)), shape)
    else:
        values = np.array(one.levels)[rng.integers(len(one.levels), size=shape)]
    if one.name == plan.price:
        values = values + plan.price_spread * one.half_range * rng.standard_normal((shape[0], 1))
    if one.continuous or (one.name == plan.price and plan.price_spread):
        return values.round(2 - int(np.floor(np.log10(one.half_range))))
    return values


def draw(plan: Plan, respondents: Integers, rng: np.random.Generator) -> Drawn:
    """Levels are drawn uniformly. The terms are those that a fit of the study will have."""
    shape = (len(respondents), plan.alternatives)
    columns = pd.DataFrame(
        {one.name: _shown(one, plan, shape, rng).ravel() for one in plan.attributes}
    )
    terms, matrix = code_attributes(columns, [one.name for one in plan.attributes if one.worths])
    by_name = {one.name: one for one in plan.attributes}
    # Levels deviate alike, so a part-worth shares half of its variance with the baseline's others.
    own, shared = (
        rng.standard_normal((n, respondents.max() + 1)) for n in (len(terms), len(by_name))
    )
    means, spreads = np.empty(len(terms)), np.full(len(terms), plan.part_worth_sd, dtype=float)
    for position, term in enumerate(terms):
        one = by_name[term.column]
        if one.worths:
            worths = dict(zip(map(as_text, one.levels), one.worths, strict=True))
            means[position] = worths[term.level or ""] - worths[term.baseline or ""]
            own[position] = (own[position] - shared[[*by_name].index(one.name)]) / 2**0.5
        else:
            means[position], spreads[position] = one.slope, plan.part_worth_sd / one.half_range
    own *= spreads[:, None]
    # Scale use alone sets how a respondent rates the average product.
    use = plan.scale_use_sd * rng.standard_normal(own.shape[1]) - matrix.mean(axis=1) @ own
    block = matrix.reshape(len(terms), *shape).mT.copy()
    part_worths = (means[:, None] + own)[:, respondents]
    return Drawn(columns, terms, block, part_worths, use[respondents], spreads)


def simulated_study(
    plan: Plan, link: Link, cuts: Floats, respondents: int, tasks_each: int, seed: int
) -> tuple[pd.DataFrame, ConjointRequest]:
    """A table of simulated answers, and the request that fits it as it was planned."""
    if (rows := respondents * tasks_each * plan.alternatives) > MAX_ROWS:
        raise InputError(
            f"This study would have {rows:,} rows, and the limit is {MAX_ROWS:,}. Simulate fewer "
            "respondents."
        )
    rng = np.random.default_rng(seed)
    respondent, task, alternative = np.indices((respondents, tasks_each, plan.alternatives))
    drawn = draw(plan, respondent[..., 0].ravel(), rng)
    utility = utilities(drawn.block, drawn.part_worths) + drawn.scale_use
    chosen, rating = (a.repeat(plan.alternatives) for a in draw_answers(link, utility, cuts, rng))
    keys = {"respondent": respondent, "task": task, "alternative": alternative}
    table = pd.DataFrame({name: index.ravel() + 1 for name, index in keys.items()})
    answers = {"chosen": (alternative.ravel() == chosen) * 1, "rating": rating + 1}
    request = ConjointRequest(
        attributes=tuple(one.name for one in plan.attributes),
        categorical=tuple(one.name for one in plan.attributes if one.worths),
        rating_bounds=(1, len(cuts) + 1),
    )
    return table.join(drawn.columns.convert_dtypes()).assign(**answers), request
