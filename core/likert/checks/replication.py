"""One pass over the draws for infit, outfit, posterior predictive counts and WAIC."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.likert.checks.joint_draws import JointDraws, fill_probabilities, spread_evenly
from core.likert.coded import Coded
from core.likert.density.kernel import kernel
from core.likert.density.likelihood import Answers, Terms, by_pattern
from core.likert.fit_record import Estimates, ItemFit, PredictiveCounts
from core.numerics.arrays import Floats

MOST_DRAWS = 1000
_SMALLEST_VARIANCE = 1e-12


class Replication(NamedTuple):
    item_fit: ItemFit
    counts: PredictiveCounts
    log_fitted: float
    """The log predictive density of the answers under the draws that saw them."""
    waic: Floats
    """(answers,): each one's elpd by WAIC, given its person's trait."""


def replicate(
    coded: Coded,
    answers: Answers,
    draws: JointDraws,
    generator: np.random.Generator,
    progress: Callable[[float], None],
) -> Replication:
    chosen, most = spread_evenly(len(draws), MOST_DRAWS), answers.categories.max()
    squares = np.empty((len(chosen), len(coded.items), 4))
    counts = np.zeros((len(chosen), len(coded.items), most))
    sums, table = np.zeros((3, len(answers.person))), np.empty((most + 2, coded.persons))
    by_group = np.empty((2, len(answers.patterns)))
    for row, draw in enumerate(chosen):
        terms = Terms(
            draws.slope[draw],
            draws.cuts[draw],
            draws.shifts[draw].copy(),
            draws.tilts[draw].copy(),
            draws.traits[draw].astype(float),
        )
        uniform = generator.random(len(answers.person))
        _replicate_draw(answers, terms, uniform, table, by_group, squares[row], counts[row], sums)
        progress(row / len(chosen))

    infit, outfit, replicated_infit, replicated_outfit = np.moveaxis(squares, -1, 0)
    probability, log, log_square = sums / len(chosen)
    variance = (log_square - log**2) * len(chosen) / (len(chosen) - 1)
    return Replication(
        item_fit=ItemFit(
            infit=Estimates.of(infit),
            outfit=Estimates.of(outfit),
            infit_ppp=(replicated_infit > infit).mean(axis=0),
            outfit_ppp=(replicated_outfit > outfit).mean(axis=0),
        ),
        counts=_by_code(coded, counts),
        log_fitted=np.log(probability).sum(),
        waic=np.log(probability) - variance,
    )


def _by_code(coded: Coded, counts: Floats) -> PredictiveCounts:
    codes = sorted({code for item in coded.items for code in item.categories})
    observed, frequencies = np.zeros((len(coded.items), len(codes)), int), coded.frequencies
    replicated = np.zeros((len(counts), *observed.shape))
    for row, item in enumerate(coded.items):
        columns = np.searchsorted(codes, item.categories)
        observed[row, columns] = frequencies[row, : len(columns)]
        replicated[:, row, columns] = counts[:, row, : len(columns)]
    return PredictiveCounts(
        codes=tuple(codes),
        observed=observed,
        replicated=Estimates.of(replicated),
        replicated_total=Estimates.of(replicated.sum(axis=1)),
    )


@kernel
def _replicate_draw(
    answers: Answers,
    terms: Terms,
    uniform: Floats,
    table: Floats,
    by_group: Floats,
    squares: Floats,
    counts: Floats,
    sums: Floats,
) -> None:
    """Set each item's mean squares and counts, and add to each answer's Σp, Σlog p and Σlog² p."""
    offset, stretch = by_group[0], by_group[1]
    for item in range(len(terms.slope)):
        categories, runs = answers.categories[item], answers.runs[item]
        person = answers.person[runs[0] : runs[categories]]
        logits, trait = table[-1, : len(person)], terms.traits[answers.dimension[item]]
        by_pattern(answers.patterns, terms.shifts, item, 0.0, offset)
        by_pattern(answers.patterns, terms.tilts, item, 1.0, stretch)
        for index in range(len(person)):
            row = answers.pattern[person[index]]
            logits[index] = terms.slope[item] * stretch[row] * trait[person[index]] + offset[row]
        fill_probabilities(answers.cumulative, terms.cuts[item, : categories - 1], logits, table)

        variances = infit = outfit = replicated_infit = replicated_outfit = 0.0
        for observed in range(categories):
            for answer in range(runs[observed], runs[observed + 1]):
                index, mean, square, below, replicated = answer - runs[0], 0.0, 0.0, 0.0, 0
                for category in range(1, categories):
                    below += table[category - 1, index]
                    replicated += uniform[answer] > below
                    mean += category * table[category, index]
                    square += category**2 * table[category, index]
                variance = max(square - mean**2, _SMALLEST_VARIANCE)
                variances += variance
                infit += (observed - mean) ** 2
                outfit += (observed - mean) ** 2 / variance
                replicated_infit += (replicated - mean) ** 2
                replicated_outfit += (replicated - mean) ** 2 / variance
                counts[item, replicated] += 1
                log = math.log(table[observed, index])
                sums[0, answer] += table[observed, index]
                sums[1, answer] += log
                sums[2, answer] += log**2
        squares[item, 0], squares[item, 1] = infit / variances, outfit / len(person)
        squares[item, 2] = replicated_infit / variances
        squares[item, 3] = replicated_outfit / len(person)
