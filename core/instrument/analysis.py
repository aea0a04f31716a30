"""The check of a questionnaire: find its structure, choose a model, fit it and judge it."""

import numpy as np

from core.instrument.choosing import FALLBACK, choose
from core.instrument.criteria import criteria
from core.instrument.judging import flagged_persons, judge
from core.instrument.repeats import Rows
from core.instrument.request import CheckRequest
from core.instrument.result import CheckResult
from core.instrument.revising import revised
from core.instrument.vetting import vet
from core.measurement.finding import find_structure
from core.measurement.structure import Structure
from core.tables.responses import Item, Responses
from core.work import Work


def analyse(responses: Responses, request: CheckRequest, work: Work | None = None) -> CheckResult:
    """The structure and the sliders' model depend on no change, so trying one reuses them."""
    work = work or Work()
    rows, whole, groups = vet(responses, request)
    calls = [(whole, request.traits, request.seed)]
    (found,) = work.gather("Finding the dimensions", survey, calls, span=(0, 0.15), keep=Structure)
    choice = None if request.sliders else choose(whole, found, request.seed, work, (0.15, 0.4))
    sliders = request.sliders or (choice.chosen if choice else FALLBACK)
    task = [(responses, rows, found, request, sliders, groups)]
    (result,) = work.gather("Fitting and checking the items", check, task, span=(0.4, 1))
    return result.model_copy(update={"choice": choice if result.sliders else None})


def survey(responses: Responses, count: int | None, seed: int) -> Structure:
    return find_structure(responses, count=count, seed=seed)


def check(
    responses: Responses,
    rows: Rows,
    found: Structure,
    request: CheckRequest,
    sliders: str,
    groups: dict[str, tuple[str | None, ...]],
) -> CheckResult:
    """Persons are flagged once. Flagging again among the rest would never end."""
    counted = rows.counted(responses)
    table = revised(counted, found, request)
    flags = flagged_persons(table, request, sliders) if request.without_flagged else None
    if flags and flags.flagged.any():
        table = revised(counted, found, request, flags.flagged)
    result = judge(responses, table, request, sliders, groups, flags)
    result = result.model_copy(update={"repeats": rows.retested(responses, result.instrument)})
    return result.model_copy(update={"criteria": tuple(criteria(result))})


def warm() -> None:
    """Compile the kernels, or load them from Numba's cache."""
    rng = np.random.default_rng(0)
    answers = np.rint(5 + rng.normal(size=(80, 1)) + rng.normal(size=(80, 4))).clip(0, 10)
    likert = [Item(name=name, low=0, high=10, categories=tuple(range(11))) for name in "ab"]
    items = (*likert, *(Item(name=name, low=0, high=10) for name in "cd"))
    table = Responses(
        items=items, ids=("",) * 80, answers=answers, covariates={"g": tuple("ab" * 40)}
    )
    analyse(table, CheckRequest())
