"""What is checked, and how the table is arranged, before any model is fitted."""

from dataclasses import dataclass

import numpy as np

from core.measurement.arranging import MOST_DIMENSIONS, Arranged, arranged
from core.measurement.finding import find_structure
from core.measurement.keying import running_against
from core.measurement.screening import Limits, refuse_beyond, refuse_off_the_scale, varying
from core.measurement.structure import Structure
from core.slider.answers import FINEST, Answers, listed
from core.slider.request import SliderRequest
from core.slider.result import ONE_TRAIT
from core.slider.splits import refuse_untestable
from core.tables import phrases
from core.tables.responses import Responses

LIMITS = Limits(
    least_persons=12, most_items=300, most_answers=2_000_000, most_dimensions=MOST_DIMENSIONS
)
MAX_DISTINCT = 100_000
"""Distinct answers, counted item by item. The fits hold a row of numbers for each."""


@dataclass(frozen=True)
class Screened:
    table: Arranged
    answers: Answers
    structure: Structure | None
    """None under the published protocol, which takes the items as they are, for one trait."""
    warnings: list[str]
    """What the reader should know whichever model wins."""


def vet(responses: Responses, request: SliderRequest) -> None:
    """Refuse what shows without finding the dimensions."""
    responses, _ = varying(responses)
    LIMITS.check(responses)
    refuse_too_fine(responses)
    if not request.hidden:
        refuse_untestable(np.isfinite(responses.answers))


def screened(responses: Responses, request: SliderRequest) -> Screened:
    refuse_off_the_scale(responses)
    responses, warnings = varying(responses)
    LIMITS.check(responses)
    if request.protocol == "standard":
        structure = find_structure(responses, count=request.traits, seed=request.seed)
        table = arranged(responses, structure, request.turn)
        LIMITS.check(table.responses, len(table.dimensions))
    else:
        structure, table = None, _as_one_trait(responses)
        warnings += _published_cautions(responses)
    refuse_too_fine(table.responses)
    answers = Answers.of(table.responses, table.traits)
    if (sparse := answers.seen.sum(axis=0) < 20).any():
        warnings.append(
            f"Estimates are rough for {listed(answers.names, sparse)}, with under 20 answers."
        )
    for trait in np.flatnonzero(np.bincount(answers.traits) == 2):
        warnings.append(
            f"With only {listed(answers.names, answers.traits == trait)}, the answers cannot show "
            "which is the better measure, so the two are taken to be equally good."
        )
    return Screened(table, answers, structure, warnings)


def refuse_too_fine(responses: Responses) -> None:
    # Reading the steps takes long enough to be felt on the page, and few items need none of it.
    if len(responses.items) * (FINEST + 1) <= MAX_DISTINCT:
        return
    answers = Answers.of(responses)
    each = np.arange(len(answers.names))[:, None]
    distinct = sum(np.count_nonzero(answers.counts(item)) for item in each)
    refuse_beyond(int(distinct), MAX_DISTINCT, "distinct answers, counted item by item")


def _as_one_trait(responses: Responses) -> Arranged:
    items = tuple(item.replace(dimension=ONE_TRAIT) for item in responses.items)
    return Arranged(responses.model_copy(update={"items": items}), (ONE_TRAIT,), (), ())


def _published_cautions(responses: Responses) -> list[str]:
    found, seen = [], np.isfinite(responses.answers)
    if backwards := running_against(responses):
        found.append(
            f"Answers to {phrases.listed(backwards)} fall as the other items' rise. Reverse such "
            "items and fit again: models without a slope per item cannot follow them."
        )
    if incomplete := (seen.any(axis=1) & ~seen.all(axis=1)).sum():
        found.append(
            f"The published protocol fits complete cases only, which leaves out {incomplete:,} "
            "persons with a missing answer. The standard protocol uses them."
        )
    return found
