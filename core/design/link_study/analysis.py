"""Simulate under each link, fit both, and count how often the true one is picked."""

from itertools import product
from typing import NamedTuple

import numpy as np

from core.design.fit import Fit, fit
from core.design.likelihood import Tasks, choice_model, log_likelihoods
from core.design.link_study.request import LinkStudyRequest
from core.design.link_study.result import Cell, Chance, LinkStudyResult
from core.design.links import LINKS, Floats, LinkKey
from core.design.marginal import Integrator
from core.design.mixed import draws_for, fit_mixed, start_from
from core.design.panel import panel_of
from core.design.population import differing
from core.design.simulate import draw_block, draw_respondents, draw_tasks, equally_attractive
from core.errors import InputError
from core.work import Work

HELD_OUT_SHARE = 0.2
_ATTRIBUTES = ("a", "a", "b", "b", "price")
_TASKS_PER_CALL = 60_000
"""Enough that handing out a call costs little, and few enough that progress moves smoothly."""


class Outcome(NamedTuple):
    """One replication under one truth. Margins favour the true link; NaN marks a failure."""

    attractiveness_sd: float
    evidence_margin: float = np.nan
    hold_out_margin: float = np.nan
    squared_error: float = np.nan
    pooled_margin: float = np.nan


def analyse(data: None, request: LinkStudyRequest, work: Work | None = None) -> LinkStudyResult:
    grid = list(product(request.designs, sorted(set(request.tasks))))
    calls = []
    for price_spread, tasks in grid:
        batch = 1 if request.respondents_differ else max(1, _TASKS_PER_CALL // (tasks + 1000))
        for first in range(0, request.replications, batch):
            stop = min(first + batch, request.replications)
            calls.append((request, price_spread, tasks, first, stop))
    batches = (work or Work()).gather("Simulating and fitting both links", replicate, calls)
    outcomes = np.concatenate(batches).reshape(len(grid), request.replications, len(LINKS), -1)
    cells = tuple(
        _summarise(request, price_spread, tasks, truth, outcomes[cell, :, index])
        for cell, (price_spread, tasks) in enumerate(grid)
        for index, truth in enumerate(LINKS)
    )
    return LinkStudyResult(request=request, cells=cells, warnings=_warnings(cells))


def replicate(
    request: LinkStudyRequest, price_spread: float | None, tasks: int, first: int, stop: int
) -> Floats:
    """The `Outcome`s of some replications of one cell, as (replications, truths, fields)."""
    part_worths = np.array(request.part_worths)
    design_code = 0 if price_spread is None else 1 + round(price_spread * 1e6)
    outcomes = []
    for replication in range(first, stop):
        # Seeded by what it is, so a replication is the same in any grid and on any worker.
        rng = np.random.default_rng([request.seed, design_code, tasks, replication])
        block = draw_block(tasks, price_spread or 0.0, rng)
        if price_spread is None:
            block = equally_attractive(block, part_worths)
        spread = float(choice_model((block,), part_worths).attractiveness.std())
        each = request.tasks_each if request.respondents_differ else 1
        held_out = each * round(tasks * HELD_OUT_SHARE / each)
        parts = [part.copy() for part in np.split(block, [held_out], axis=2)]
        progress = (replication - first) / (stop - first)
        for truth in LINKS:
            answered = [_answers(request, truth, part, rng) for part in parts]
            outcomes.append(Outcome(spread, *_contest(request, truth, answered, progress)))
    return np.array(outcomes).reshape(stop - first, len(LINKS), -1)


def _answers(
    request: LinkStudyRequest, truth: LinkKey, block: Floats, rng: np.random.Generator
) -> Tasks:
    part_worths, cuts = np.array(request.part_worths), np.array(request.true_cuts[truth])
    if not request.respondents_differ:
        return draw_tasks(LINKS[truth], block, part_worths, cuts, rng)
    respondents = np.arange(block.shape[2]) // request.tasks_each
    spreads = request.part_worth_sd, request.scale_use_sd
    own, scale_use = draw_respondents(respondents, part_worths, *spreads, rng)
    return draw_tasks(LINKS[truth], block, own, cuts, rng, scale_use)


def _contest(
    request: LinkStudyRequest, truth: LinkKey, parts: list[Tasks], progress: float
) -> tuple[float, ...]:
    """The fields of an `Outcome` after the first, or nothing if a fit fails."""
    used = np.flatnonzero(np.bincount(parts[1].ratings))
    if len(used) < 2:
        return ()
    # A category that no training task drew joins its neighbour, alike for both links.
    held_out, training = (
        part._replace(ratings=np.searchsorted(used[:-1], part.ratings)) for part in parts
    )
    part_worths, margins, error = np.array(request.part_worths), np.zeros(3), np.nan
    for key, link in LINKS.items():
        fitted = fit(link, training, part_worths, progress)
        pooled = evidence = fitted.log_evidence
        if fitted.converged and request.respondents_differ:
            fitted, evidence, hold_out = _as_differing(request, key, fitted, training, held_out)
        else:
            hold_out = log_likelihoods(link, held_out, fitted.parameters).sum()
        if not fitted.converged:
            return ()
        margins += (1 if key == truth else -1) * np.array([evidence, hold_out, pooled])
        if key == truth:
            error = np.mean((fitted.part_worths - part_worths) ** 2)
    return margins[0], margins[1], error, margins[2]


def _as_differing(
    request: LinkStudyRequest, key: LinkKey, pooled: Fit, training: Tasks, held_out: Tasks
) -> tuple[Fit, float, float]:
    """The fit of the means, its evidence, and the log-likelihood of the held-out respondents."""
    link, count = LINKS[key], len(training.ratings)
    panel = panel_of(training, np.arange(count) // request.tasks_each)
    pattern = differing(_ATTRIBUTES, panel.respondents, count, rated=True)
    parameters = start_from(pooled, panel, pattern)
    for rough in (True, False):
        fitted = fit_mixed(link, panel, pattern, parameters, request.seed, rough)
        parameters = fitted.population.parameters
    others = panel_of(held_out, np.arange(len(held_out.ratings)) // request.tasks_each, like=panel)
    marginal = Integrator(link, others, pattern, request.seed)(
        parameters, draws_for(panel, pattern)
    )
    return fitted.of_means, fitted.log_evidence, marginal.expansion.value


def _summarise(
    request: LinkStudyRequest,
    price_spread: float | None,
    tasks: int,
    truth: LinkKey,
    outcomes: Floats,
) -> Cell:
    spread, evidence, hold_out, squared_error, pooled = outcomes.T
    fitted = np.isfinite(evidence)
    return Cell(
        price_spread=price_spread,
        tasks=tasks,
        truth=truth,
        attractiveness_sd=round(spread.mean(), 12),
        by_evidence=Chance(hits=int((evidence > 0).sum()), trials=len(outcomes)),
        by_hold_out=Chance(hits=int((hold_out > 0).sum()), trials=len(outcomes)),
        evidence_margin=evidence[fitted].mean() if fitted.any() else np.nan,
        part_worth_rmse=np.sqrt(squared_error[fitted].mean()) if fitted.any() else np.nan,
        failures=int((~fitted).sum()),
        by_pooled_evidence=Chance(hits=int((pooled > 0).sum()), trials=len(outcomes))
        if request.respondents_differ
        else None,
    )


def _warnings(cells: tuple[Cell, ...]) -> tuple[str, ...]:
    failures = sum(cell.failures for cell in cells)
    total = sum(cell.by_evidence.trials for cell in cells)
    advice = "Move the true cuts nearer to the tasks' attractiveness, or simulate more tasks."
    if failures == total:
        raise InputError(f"None of the simulated studies could be fitted. {advice}")
    if failures:
        return (
            f"{failures:,} of {total:,} simulated studies could not be fitted, and count as "
            f"misses. {advice}",
        )
    return ()
