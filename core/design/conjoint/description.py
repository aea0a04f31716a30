"""From a fitted population to what is reported of it: estimates, ω and the check of the link."""

from typing import Any

import numpy as np

from core.design.conjoint.result import Estimate, LinkFit, Tastes
from core.design.fit import Fit
from core.design.information import (
    Attractiveness,
    expected_shares,
    mean_omega,
    omega,
    omega_gradient,
)
from core.design.likelihood import (
    UNRATED,
    Choice,
    Tasks,
    choice_model,
    fisher_information,
    part_worth_variances,
)
from core.design.links import Floats, Link
from core.design.mixed import MixedFit
from core.design.placement import best_cuts
from core.design.population import Population, with_constant

_CHECK_GROUPS = 8
_RESPONDENTS, _PAIRS = 4096, 30_000
"""Averages over tasks and respondents take this many of the latter, in about this many pairs."""


def _estimates(population: Population, change: Floats) -> tuple[Estimate, ...]:
    pairs = zip(change @ population.parameters, population.standard_errors(change), strict=True)
    return tuple(Estimate.around(*pair, population.multiplier) for pair in pairs)


def _spread(population: Population, weights: Floats) -> Estimate:
    """The SD over respondents of a weighted sum of their coefficients."""
    loadings = (weights @ population.matrix)[1:]
    spread = float(np.linalg.norm(loadings))
    by_cell = np.outer(weights, np.append(0, loadings / spread))[population.pattern]
    error = population.standard_errors(np.append(by_cell, 0 * population.cuts))
    return Estimate.around(spread, float(error), population.multiplier, least=0.0)


def _tastes(fitted: Fit | MixedFit, population: Population) -> dict[str, Any]:
    terms, change = len(population.scale), population.to_own_units
    fields: dict[str, Any] = {
        "part_worths": _estimates(population, population.means_and_cuts[:terms]),
        "log_likelihood": fitted.log_likelihood,
        "log_evidence": fitted.log_evidence,
        "population": population,
    }
    if isinstance(fitted, MixedFit):
        fields["individuals"] = with_constant(fitted.traits, 1) @ population.own_matrix.T
        if population.pattern.tastes_differ:
            fields["spreads"] = tuple(_spread(population, row) for row in change[:terms])
    return fields


def describe_choices(fitted: Fit | MixedFit, population: Population) -> Tastes:
    return Tastes(**_tastes(fitted, population))


def describe(
    link: Link, tasks: Tasks, fitted: Fit | MixedFit, population: Population, points: int
) -> LinkFit:
    """Where respondents differ, every task is set before several typical ones."""
    terms, count = tasks.chosen.shape
    copies = max(1, _PAIRS // count) if population.pattern.traits else 1
    typical = population.respondents(_RESPONDENTS)
    factors = typical[:, np.arange(copies * count) % typical.shape[1]]
    own = population.own_matrix
    choice = choice_model(tasks.design * copies, own[:-1] @ factors)
    choice = choice._replace(attractiveness=choice.attractiveness + own[-1] @ factors)
    attractiveness = choice.attractiveness
    estimates = _estimates(population, population.means_and_cuts[terms:])
    cuts = np.array([cut.value for cut in estimates])

    kept = _omega(link, cuts, choice, factors, population)
    binned = Attractiveness.observed(attractiveness)
    optimal = best_cuts(link, points, binned, cuts)
    # Binning costs a little accuracy, so only the gain is taken from the binned tasks.
    gain = mean_omega(link, optimal, binned) - mean_omega(link, cuts, binned)
    respondents = len(fitted.traits) if isinstance(fitted, MixedFit) else 1
    now, at_best = (
        copies
        * part_worth_variances(fisher_information(link, tasks.design * copies, choice, c), len(c))
        + (own[:-1, 1:] ** 2).sum(axis=1) / respondents
        for c in (cuts, optimal)
    )

    on_average = choice_model(tasks.design, own[:-1, 0]).attractiveness
    rated = np.flatnonzero(tasks.ratings != UNRATED)
    groups = np.array_split(rated[np.argsort(on_average[rated])], min(_CHECK_GROUPS, len(rated)))
    above = tasks.ratings[:, None] > np.arange(len(cuts))
    expected = 1 - link.cdf(cuts - attractiveness.reshape(copies, count, 1)).mean(axis=0)
    differ = isinstance(fitted, MixedFit)
    return LinkFit(
        **_tastes(fitted, population),
        link=link.key,
        cuts=estimates,
        scale_use=_spread(population, population.to_own_units[-1]) if differ else None,
        readiness=_spread(population, np.eye(terms + 1)[-1]) if differ else None,
        attractiveness_mean=attractiveness.mean(),
        attractiveness_sd=attractiveness.std(),
        omega=kept,
        optimal_omega=kept.value + gain,
        optimal_cuts=tuple(optimal.tolist()),
        optimal_shares=tuple(expected_shares(link, optimal, binned).tolist()),
        optimal_variance=np.mean(at_best / now),
        check_attractiveness=np.array([on_average[group].mean() for group in groups]),
        check_observed=np.array([above[group].mean(axis=0) for group in groups]),
        check_expected=np.array([expected[group].mean(axis=0) for group in groups]),
    )


def _omega(
    link: Link, cuts: Floats, choice: Choice, factors: Floats, population: Population
) -> Estimate:
    by_cuts = omega_gradient(link, cuts, choice.attractiveness)
    by_cell = -(population.standardised(choice.expected.T).T * by_cuts.sum(axis=1)) @ factors.T
    gradient = np.append(by_cell[population.pattern], by_cuts.sum(axis=0)) / len(by_cuts)
    value = float(omega(link, cuts, choice.attractiveness).mean())
    return Estimate.around(
        value, float(population.standard_errors(gradient)), population.multiplier
    )
