"""The source's conjoint design, and answers drawn from the dual-response model."""

import numpy as np

from core.design.likelihood import Integers, Tasks, choice_model, chosen_attributes, utilities
from core.design.links import LINKS, Floats, Link, LinkKey, gumbel

PART_WORTHS = {"a2": 0.8, "a3": -0.5, "b2": 0.4, "b3": 1.0, "price": -0.9}
"""Attributes a and b have three levels each, the first being the baseline."""
TRUE_CUTS: dict[LinkKey, tuple[float, ...]] = {
    "cloglog": tuple(
        LINKS["cloglog"].quantile(np.array([0.10, 0.30, 0.60, 0.85])).round(4).tolist()
    ),
    "logit": (-1.0, 0.2, 1.2, 2.2),
}
ALTERNATIVES = 4
EQUAL_ATTRACTIVENESS = 0.6
_PRICE = -1


def draw_block(
    tasks: int, price_spread: float, rng: np.random.Generator, alternatives: int = ALTERNATIVES
) -> Floats:
    """Uniform levels and prices, with a shift ~ N(0, price_spread²) on all prices of a task."""
    a, b = rng.integers(1, 4, size=(2, alternatives, tasks), dtype=np.int8)
    price = rng.uniform(0.5, 2.5, a.shape) + price_spread * rng.standard_normal(tasks)
    return np.array([a == 2, a == 3, b == 2, b == 3, price])


def equally_attractive(block: Floats, part_worths: Floats) -> Floats:
    """The block with each task's prices shifted so that every task has the same μ."""
    excess = choice_model((block,), part_worths).attractiveness - EQUAL_ATTRACTIVENESS
    levelled = block.copy()
    levelled[_PRICE] -= excess / part_worths[_PRICE]
    return levelled


def draw_answers(
    link: Link, utility: Floats, cuts: Floats, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """The chosen alternative and the rating, both from 0, given V as (alternatives, tasks)."""
    felt = utility + gumbel(utility.shape, rng)
    return felt.argmax(axis=0), np.searchsorted(cuts, link.report(felt.max(axis=0), rng))


def draw_tasks(
    link: Link,
    block: Floats,
    part_worths: Floats,
    cuts: Floats,
    rng: np.random.Generator,
    scale_use: Floats | float = 0.0,
) -> Tasks:
    """`part_worths` and `scale_use` may each hold a value for every task."""
    chosen, ratings = draw_answers(link, utilities(block, part_worths) + scale_use, cuts, rng)
    return Tasks((block,), chosen_attributes(block, chosen), ratings)


def draw_respondents(
    respondents: Integers,
    part_worths: Floats,
    part_worth_sd: float,
    scale_use_sd: float,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """The part-worths and the scale use behind each task, all normal and independent."""
    own = rng.standard_normal((len(part_worths) + 1, respondents.max() + 1))[:, respondents]
    return part_worths[:, None] + part_worth_sd * own[:-1], scale_use_sd * own[-1]
