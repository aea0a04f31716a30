"""The log likelihood of the answers and its gradient, in the terms that the answers can identify.

The logit of step k is `slope[j] * trait[d, i] + design[i] @ shifts[:, j] - cuts[j, k]`, and
where there are tilts, the slope is multiplied by `1 + design[i] @ tilts[:, j]`.
Answers are sorted by item and then category, so that every inner loop is a plain SIMD pass.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.likert.coded import MISSING, Coded
from core.numerics.arrays import Floats
from core.numerics.vector_math import (
    LARGEST_EXPONENT,
    dot,
    exponentiate,
    fill,
    inlined,
    sum_of_logs,
)


class Answers(NamedTuple):
    cumulative: bool
    person: NDArray[np.uint32]
    """(answers,)"""
    runs: NDArray[np.int64]
    """(items, most categories + 1): where each category's answers start in `person`."""
    categories: NDArray[np.int64]
    """(items,)"""
    dimension: NDArray[np.int64]
    """(items,)"""
    pattern: NDArray[np.uint32]
    """(persons,): a row of `patterns`."""
    patterns: Floats
    """(patterns, levels): the distinct rows of the design."""


class Terms(NamedTuple):
    """The likelihood's arguments, or its derivatives by them."""

    slope: Floats
    """(items,)"""
    cuts: Floats
    """(items, most categories − 1)"""
    shifts: Floats
    """(levels, items)"""
    tilts: Floats
    """(levels, items), or without rows."""
    traits: Floats
    """(dimensions, persons)"""


_TRAIT, _LOGIT, _ODDS, _TOTAL, _SCORE, _POWER, _OFFSET, _WEIGHT, _STRETCH = range(9)
SCRATCH_ROWS = 9


def sort_answers(coded: Coded, cumulative: bool) -> Answers:
    item, person = np.nonzero(coded.categories != MISSING)
    order = np.lexsort((coded.categories[item, person], item))
    frequencies = coded.frequencies
    ends = frequencies.cumsum().reshape(frequencies.shape)
    patterns, pattern = np.unique(coded.design, axis=0, return_inverse=True)
    return Answers(
        cumulative=cumulative,
        person=person[order].astype(np.uint32),
        runs=np.column_stack([ends[:, 0] - frequencies[:, 0], ends]),
        categories=coded.category_counts,
        dimension=coded.dimension,
        pattern=pattern.astype(np.uint32),
        patterns=np.ascontiguousarray(patterns),
    )


@inlined
def log_likelihood(answers: Answers, terms: Terms, derivatives: Terms, scratch: Floats) -> float:
    """Overwrites `derivatives` with the derivatives."""
    patterns, pattern = answers.patterns, answers.pattern
    levels, tilted = patterns.shape[1], len(terms.tilts) > 0
    value, score = scratch[_TRAIT], scratch[_SCORE]
    offset, stretch = scratch[_OFFSET, : len(patterns)], scratch[_STRETCH, : len(patterns)]
    for dimension in range(len(terms.traits)):
        fill(derivatives.traits[dimension], 0.0)
    total = 0.0
    for item in range(len(terms.slope)):
        runs = answers.runs[item, : answers.categories[item] + 1]
        person = answers.person[runs[0] : runs[-1]]
        logit = scratch[_LOGIT, : len(person)]
        trait, slope = terms.traits[answers.dimension[item]], terms.slope[item]
        if levels:
            by_pattern(patterns, terms.shifts, item, 0.0, offset)
            by_pattern(patterns, terms.tilts, item, 1.0, stretch)
            for index in range(len(person)):
                own, row = trait[person[index]], pattern[person[index]]
                value[index] = own
                logit[index] = slope * stretch[row] * own + offset[row]
        else:
            for index in range(len(person)):
                own = trait[person[index]]
                value[index] = own
                logit[index] = slope * own

        exponentiate(logit, scratch[_ODDS])
        if answers.cumulative:
            total += _cumulative(runs, terms.cuts[item], derivatives.cuts[item], scratch)
        else:
            total += _adjacent(runs, terms.cuts[item], derivatives.cuts[item], scratch)
        total -= sum_of_logs(scratch[_TOTAL, : len(person)])

        d_trait = derivatives.traits[answers.dimension[item]]
        if not levels:
            derivatives.slope[item] = dot(score[: len(person)], value)
            for index in range(len(person)):
                d_trait[person[index]] += slope * score[index]
            continue
        d_offset, d_slope = offset, scratch[_POWER, : len(patterns)]
        fill(d_offset, 0.0)
        fill(d_slope, 0.0)
        for index in range(len(person)):
            row = pattern[person[index]]
            d_trait[person[index]] += slope * stretch[row] * score[index]
            d_offset[row] += score[index]
            d_slope[row] += score[index] * value[index]
        derivatives.slope[item] = dot(d_slope, stretch)
        for level in range(levels):
            shift, tilt = 0.0, 0.0
            for row in range(len(patterns)):
                shift += patterns[row, level] * d_offset[row]
                tilt += patterns[row, level] * d_slope[row]
            derivatives.shifts[level, item] = shift
            if tilted:
                derivatives.tilts[level, item] = slope * tilt
    return total


@inlined
def by_pattern(patterns: Floats, effects: Floats, item: int, base: float, out: Floats) -> None:
    """`base` plus the item's effects of the levels that each pattern has."""
    for row in range(len(patterns)):
        out[row] = base
        for level in range(len(effects)):
            out[row] += patterns[row, level] * effects[level, item]


@inlined
def _cumulative(runs: NDArray[np.int64], cuts: Floats, d_cuts: Floats, scratch: Floats) -> float:
    """One item's log numerators. Leaves each answer's denominator and score in `scratch`.

    With E = exp(logit), and A and B the exp(−cut) below and above the answer, its probability is
    E(A − B) / ((1 + EA)(1 + EB)). That needs one exponential, and no difference of near equals.
    """
    last = len(runs) - 2
    fill(d_cuts, 0.0)
    total, upper = 0.0, 0.0
    for category in range(last + 1):
        start, stop = runs[category] - runs[0], runs[category + 1] - runs[0]
        logit, odds = scratch[_LOGIT, start:stop], scratch[_ODDS, start:stop]
        denominator, score = scratch[_TOTAL, start:stop], scratch[_SCORE, start:stop]
        lower = upper
        upper = math.exp(-cuts[category]) if category < last else 0.0
        raised = 1.0 if category else 0.0
        logits, past_lower, past_upper = 0.0, 0.0, 0.0
        for index in range(len(odds)):
            over_lower, over_upper = odds[index] * lower, odds[index] * upper
            product = (1 + over_lower) * (1 + over_upper)
            inverse = 1 / product
            first = over_lower * (1 + over_upper) * inverse
            second = over_upper * (1 + over_lower) * inverse
            denominator[index] = product
            score[index] = raised - first - second
            logits += logit[index]
            past_lower += first
            past_upper += second
        if category and stop > start:
            total += logits + (stop - start) * math.log(lower - upper)
            weight = (stop - start) / (lower - upper)
            d_cuts[category - 1] += past_lower - weight * lower
            past_upper += weight * upper
        if category < last:
            d_cuts[category] += past_upper
    return total


@inlined
def _adjacent(runs: NDArray[np.int64], cuts: Floats, d_cuts: Floats, scratch: Floats) -> float:
    """As `_cumulative`. Category k has weight w_k E^k, so the denominator is a polynomial in E."""
    last, count = len(runs) - 2, runs[-1] - runs[0]
    odds, denominator = scratch[_ODDS, :count], scratch[_TOTAL, :count]
    score, power, weight = scratch[_SCORE, :count], scratch[_POWER, :count], scratch[_WEIGHT]
    total, passed = 0.0, 0.0
    for category in range(last + 1):
        start, stop = runs[category] - runs[0], runs[category + 1] - runs[0]
        if category:
            passed += cuts[category - 1]
        if passed > LARGEST_EXPONENT:
            # The weight would underflow, and leave the denominator too small.
            return -math.inf
        weight[category] = math.exp(-passed) if category else 1.0
        logit, observed = scratch[_LOGIT, start:stop], score[start:stop]
        for index in range(len(logit)):
            total += category * logit[index] - passed
            observed[index] = category

    fill(denominator, weight[last])
    for category in range(last - 1, -1, -1):
        coefficient = weight[category]
        for index in range(count):
            denominator[index] = denominator[index] * odds[index] + coefficient
    for index in range(count):
        power[index] = 1 / denominator[index]
    for category in range(1, last + 1):
        coefficient, expected = category * weight[category], 0.0
        for index in range(count):
            term = power[index] * odds[index]
            power[index] = term
            score[index] -= coefficient * term
            expected += term
        d_cuts[category - 1] = weight[category] * expected - (runs[category + 1] - runs[category])
    for step in range(last - 2, -1, -1):
        d_cuts[step] += d_cuts[step + 1]
    return total
