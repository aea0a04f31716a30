"""What is checked before any model is fitted."""

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Floats
from core.slider.answers import Answers, listed
from core.slider.request import Protocol
from core.tables.responses import Responses

MIN_PERSONS = 12
MAX_ITEMS = 300
MAX_ANSWERS = 2_000_000
MAX_DISTINCT = 100_000
"""Distinct answers, counted item by item. The fits hold a row of numbers for each."""


def screened(responses: Responses) -> tuple[Responses, Answers, list[str]]:
    """The items that can be fitted, their answers, and a warning if others were left out."""
    _refuse_impossible(responses)
    seen = ~np.isnan(responses.answers)
    lowest = np.min(responses.answers, axis=0, where=seen, initial=np.inf)
    constant = ~(responses.answers > lowest).any(axis=0)
    warnings = []
    if constant.any():
        warnings.append(
            f"Left out for having no two different answers: {listed(responses.names, constant)}."
        )
        responses = responses.without(np.array(responses.names)[constant].tolist())
    if len(responses.items) < 2:
        raise InputError(" ".join(["Choose at least two items whose answers vary.", *warnings]))
    if (persons := seen[:, ~constant].any(axis=1).sum()) < MIN_PERSONS:
        raise InputError(
            f"Comparing models takes at least {MIN_PERSONS} persons with answers, and the table "
            f"has {persons}."
        )
    _refuse_beyond(len(responses.items), MAX_ITEMS, "items")
    _refuse_beyond(seen.sum(), MAX_ANSWERS, "answers")
    answers = Answers.of(responses)
    distinct = sum(
        np.count_nonzero(answers.counts(item)) for item in np.arange(len(answers.names))[:, None]
    )
    _refuse_beyond(int(distinct), MAX_DISTINCT, "distinct answers, counted item by item")
    return responses, answers, warnings


def _refuse_impossible(responses: Responses) -> None:
    for item, column in zip(responses.items, responses.answers.T, strict=True):
        if not -np.inf < item.low < item.high < np.inf:
            raise InputError(f"The bounds of {item.name} must be finite, the lower one first.")
        slack = 1e-9 * (item.high - item.low)
        beyond = column[(column < item.low - slack) | (column > item.high + slack)]
        if beyond.size:
            raise InputError(
                f"{item.name} has the answer {beyond[0]:g}, outside its bounds of {item.low:g} to "
                f"{item.high:g}. Widen the bounds, or declare that value as missing."
            )


def _refuse_beyond(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"A slider analysis takes at most {limit:,} {what}, and this table has {count:,}. "
            "Choose fewer items, or a sample of the persons."
        )


def runs_backwards(loadings: Floats, answers: Answers) -> Floats:
    """Which items fall as the others rise, by more than chance."""
    evidence = (loadings**2 / (1 - loadings**2)).sum()
    with_total = loadings * np.sqrt(evidence / (1 + evidence))
    return with_total < -np.maximum(0.1, 2 / np.sqrt(answers.seen.sum(axis=0)))


def cautions(answers: Answers, loadings: Floats, protocol: Protocol) -> list[str]:
    """What the reader should know whichever model wins."""
    found = []
    if (backwards := runs_backwards(loadings, answers)).any():
        found.append(
            f"Answers to {listed(answers.names, backwards)} fall as the other items' rise. Reverse "
            "such items and fit again: models without a slope per item cannot follow them."
        )
    if len(answers.names) == 2:
        found.append(
            f"With only {answers.names[0]} and {answers.names[1]}, the answers cannot show which "
            "is the better measure, so the two are taken to be equally good."
        )
    if (sparse := answers.seen.sum(axis=0) < 20).any():
        found.append(
            f"Estimates are rough for {listed(answers.names, sparse)}, with under 20 answers."
        )
    incomplete = (answers.seen.any(axis=1) & ~answers.seen.all(axis=1)).sum()
    if incomplete and protocol == "published":
        found.append(
            f"The published protocol fits complete cases only, which leaves out {incomplete:,} "
            "persons with a missing answer. The standard protocol uses them."
        )
    return found
