import numpy as np
import pytest
from scipy import special, stats

from core.design.fit import fit
from core.design.information import Attractiveness
from core.design.likelihood import (
    UNRATED,
    Tasks,
    choice_model,
    expand_log_likelihood,
    fisher_information,
    log_likelihoods,
    scores,
)
from core.design.links import LINKS
from core.design.placement import equal_share_cuts
from core.design.plan import SOURCE_ATTRIBUTES, Plan, read_attributes
from core.design.precision import outlook
from core.design.simulate import PART_WORTHS, TRUE_CUTS, draw_block, draw_tasks
from tests.seeds import seeded

TRUTH = np.array(list(PART_WORTHS.values()))
SOURCE = Plan(read_attributes(SOURCE_ATTRIBUTES))
each_link = pytest.mark.parametrize("key", LINKS)


def ragged_tasks(key):
    """Tasks of one, two and five alternatives, some of them unrated."""
    rng, cuts = np.random.default_rng(seeded(3)), np.array(TRUE_CUTS[key])
    parts = [
        draw_tasks(LINKS[key], draw_block(30, 1.0, rng, size), TRUTH, cuts, rng)
        for size in (1, 2, 5)
    ]
    ratings = np.concatenate([part.ratings for part in parts])
    ratings[::7] = UNRATED
    design = tuple(part.design[0] for part in parts)
    tasks = Tasks(design, np.hstack([part.chosen for part in parts]), ratings)
    return tasks, np.concatenate([TRUTH, cuts]) + 0.1


@each_link
def test_the_likelihood_is_the_textbook_one(key):
    tasks, parameters = ragged_tasks(key)
    known = {"cloglog": stats.gumbel_r, "logit": stats.logistic}[key]
    part_worths, ends = parameters[:5], [-np.inf, *parameters[5:], np.inf]
    shown = [task for block in tasks.design for task in block.T]
    expected = []
    for attributes, chosen, rating in zip(shown, tasks.chosen.T, tasks.ratings, strict=True):
        mu = special.logsumexp(attributes @ part_worths)
        rated = known.cdf(ends[rating + 1] - mu) - known.cdf(ends[rating] - mu)
        expected.append(chosen @ part_worths - mu + (0 if rating == UNRATED else np.log(rated)))
    assert log_likelihoods(LINKS[key], tasks, parameters) == pytest.approx(expected)


@each_link
def test_derivatives_match_differences(key):
    link, (tasks, parameters) = LINKS[key], ragged_tasks(key)
    here, by_task = expand_log_likelihood(link, tasks, parameters), scores(link, tasks, parameters)
    assert by_task.sum(axis=1) == pytest.approx(here.gradient)
    for index, step in enumerate(1e-5 * np.eye(len(parameters))):
        up, down = (log_likelihoods(link, tasks, parameters + side * step) for side in (1, -1))
        assert (up - down) / 2e-5 == pytest.approx(by_task[index], abs=1e-7)
        up, down = (expand_log_likelihood(link, tasks, parameters + s * step) for s in (1, -1))
        assert (up.gradient - down.gradient) / 2e-5 == pytest.approx(here.hessian[index], abs=1e-6)


@each_link
def test_fisher_information_is_the_expectation_over_all_possible_answers(key):
    link, cuts = LINKS[key], np.array(TRUE_CUTS[key])
    block, parameters = (
        draw_block(20, 1.0, np.random.default_rng(seeded(4))),
        np.append(TRUTH, cuts),
    )
    expected = np.zeros((9, 9))
    for alternative, rating in np.ndindex(4, 5):
        tasks = Tasks((block,), block[:, alternative], np.full(20, rating))
        score = scores(link, tasks, parameters)
        expected += (score * np.exp(log_likelihoods(link, tasks, parameters))) @ score.T
    exact = fisher_information(link, (block,), choice_model((block,), TRUTH), cuts)
    assert exact == pytest.approx(expected)


@each_link
@pytest.mark.parametrize("points", [2, 7])
@pytest.mark.slow
def test_planned_standard_errors_match_the_spread_of_simulated_estimates(key, points):
    link, rng, tasks, runs = LINKS[key], np.random.default_rng(seeded(5)), 1000, 400
    population = choice_model((draw_block(20_000, 0.75, rng),), TRUTH).attractiveness
    cuts = equal_share_cuts(link, points, Attractiveness.observed(population))
    studies = (
        draw_tasks(link, draw_block(tasks, 0.75, rng), TRUTH, cuts, rng) for _ in range(runs)
    )
    estimates = np.array([fit(link, study, TRUTH).part_worths for study in studies])
    precision = outlook(key, SOURCE._replace(price_spread=0.75)).scales["equal_shares"][points]
    planned = np.array([precision.standard_error(name, tasks, 1) for name in PART_WORTHS])
    # An SD from n runs has a relative error of 1/√(2n). Twenty are compared, hence 4 of them.
    assert estimates.std(axis=0, ddof=1) == pytest.approx(planned, rel=4 / np.sqrt(2 * runs))
    assert np.all(np.abs(estimates.mean(axis=0) - TRUTH) < 4 * planned / np.sqrt(runs))


def test_the_sample_needed_is_the_smallest_that_reaches_the_target():
    precision = outlook("cloglog", SOURCE).scales["optimal"][5]
    needed = precision.respondents("price", 0.03, 12)
    errors = [precision.standard_error("price", count, 12) for count in (needed, needed - 1)]
    assert errors[0] <= 0.03 < errors[1]


def test_precision_gains_less_than_omega_does():
    planned = outlook("cloglog", SOURCE)
    best, usual = (planned.scales[key][5] for key in ("optimal", "conventional"))
    for name in PART_WORTHS:
        assert 1 < usual.within[name] / best.within[name] < best.omega / usual.omega
        assert usual.within[name] < planned.choice_only.within[name]


@each_link
def test_a_fit_reaches_the_same_maximum_from_a_poor_start(key):
    link, rng = LINKS[key], np.random.default_rng(seeded(6))
    tasks = draw_tasks(link, draw_block(800, 1.5, rng), TRUTH, np.array(TRUE_CUTS[key]), rng)
    near, far = fit(link, tasks, TRUTH), fit(link, tasks, -3 * TRUTH)
    assert near.converged and far.converged
    assert far.parameters == pytest.approx(near.parameters, abs=2e-4)
