import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, roots_hermitenorm

from core.design.conjoint.analysis import fit_study
from core.design.conjoint.request import ConjointRequest
from core.design.fit import fit
from core.design.likelihood import UNRATED, Tasks, log_likelihoods
from core.design.links import LINKS
from core.design.marginal import Integrator
from core.design.panel import panel_of
from core.design.population import differing, normal_points
from core.design.simulate import PART_WORTHS, TRUE_CUTS, draw_block, draw_tasks
from core.errors import CancelledError
from core.records import fingerprint
from core.work import listening
from tests.conjoint import result_of, simulated_study, study_of
from tests.records import round_trip
from tests.seeds import seeded

TRUTH = np.array(list(PART_WORTHS.values()))
each_link = pytest.mark.parametrize("key", LINKS)


def values(estimates, field="value"):
    return np.array([getattr(estimate, field) for estimate in estimates])


def small_case(key):
    """Six respondents with unlike numbers of tasks, of two sizes, some unrated. Three traits."""
    rng, cuts = np.random.default_rng(seeded()), np.array(TRUE_CUTS[key])
    blocks = [draw_block(15, 1.0, rng, size)[[0, 4]] for size in (2, 4)]
    parts = [draw_tasks(LINKS[key], block, TRUTH[[0, 4]], cuts, rng) for block in blocks]
    ratings = np.concatenate([part.ratings for part in parts])
    ratings[::7] = UNRATED
    tasks = Tasks(tuple(blocks), np.hstack([part.chosen for part in parts]), ratings)
    respondents = rng.permutation(np.repeat(np.arange(6), [1, 2, 4, 6, 8, 9]))
    pattern = differing(["a", "price"], 100, 1000, rated=True)
    return tasks, respondents, pattern, np.array([0.4, -0.8, 1.0, 0.3, 0.4, 0.2, -0.1, *cuts])


def brute_force(link, tasks, respondents, panel, pattern, parameters):
    """Each respondent's log-likelihood and mean z, on a fixed grid, from the textbook formula."""
    nodes, weights = roots_hermitenorm(40)
    grid = np.indices((40,) * 3).reshape(3, -1)
    coefficients = pattern.matrix(parameters) @ np.vstack([np.ones(40**3), nodes[grid]])
    part_worths = coefficients[:2] / panel.scale[:, None]
    shift = coefficients[2] - panel.centre @ part_worths
    ends = np.array([-np.inf, *pattern.cuts(parameters), np.inf])
    joint = np.tile(np.log(weights / weights.sum())[grid].sum(axis=0), (6, 1))
    shown = [task for block in tasks.design for task in block.T]
    for x, chosen, rating, who in zip(
        shown, tasks.chosen.T, tasks.ratings, respondents, strict=True
    ):
        mu = logsumexp(x @ part_worths, axis=0)
        joint[who] += chosen @ part_worths - mu
        if rating != UNRATED:
            low, high = link.cdf(ends[rating : rating + 2, None] - mu - shift)
            joint[who] += np.log(high - low + 1e-300)
    total = logsumexp(joint, axis=1)
    return total, np.exp(joint - total[:, None]) @ nodes[grid].T


@each_link
def test_the_likelihood_and_each_posterior_mean_agree_with_brute_force(key):
    tasks, respondents, pattern, parameters = small_case(key)
    panel = panel_of(tasks, respondents)
    exact, traits = brute_force(LINKS[key], tasks, respondents, panel, pattern, parameters)
    integrate = Integrator(LINKS[key], panel, pattern, seeded())
    assert integrate(parameters, 128).log_likelihoods == pytest.approx(exact, abs=0.03)
    fine = integrate(parameters, 8192)
    assert fine.log_likelihoods == pytest.approx(exact, abs=0.003)
    assert fine.traits == pytest.approx(traits, abs=0.01)


@each_link
@pytest.mark.slow
def test_derivatives_agree_with_finite_differences(key):
    tasks, respondents, pattern, parameters = small_case(key)
    integrate = Integrator(LINKS[key], panel_of(tasks, respondents), pattern, seeded())
    _, gradient, hessian = integrate(parameters, 8192).expansion
    for index, step in enumerate(0.002 * np.eye(len(parameters))):
        up, down = (integrate(parameters + side * step, 8192).expansion for side in (1, -1))
        # The draws move with the parameters, which leaves their own small error in a difference.
        assert (up.value - down.value) / 0.004 == pytest.approx(gradient[index], abs=0.03)
        assert (up.gradient - down.gradient) / 0.004 == pytest.approx(hessian[index], abs=0.3)


@each_link
def test_without_differences_the_likelihood_is_the_pooled_one(key):
    tasks, respondents, pattern, parameters = small_case(key)
    parameters[2:7], panel = 0, panel_of(tasks, respondents)
    means = parameters[:2] / panel.scale
    pooled = log_likelihoods(
        LINKS[key], tasks, np.append(means, parameters[7:] + panel.centre @ means)
    )
    marginal = Integrator(LINKS[key], panel, pattern, seeded())(parameters, 32)
    assert marginal.log_likelihoods == pytest.approx(np.bincount(respondents, pooled))


def test_choices_alone_agree_with_xlogit(simulated_data):
    known = json.loads((simulated_data / "mixed_logit_reference.json").read_text())
    fitted = result_of(pd.read_csv(simulated_data / "mixed_logit.csv"), seed=seeded()).choices
    estimates, errors = fitted.part_worths + fitted.spreads, np.array(known["standard_errors"])
    # The search stops within √0.2 standard errors of the top.
    assert np.all(np.abs(values(estimates) - (known["means"] + known["sds"])) < 0.45 * errors)
    assert values(estimates, "standard_error") == pytest.approx(errors, rel=0.05)
    assert fitted.log_likelihood == pytest.approx(known["log_likelihood"], abs=0.5)


@pytest.fixture(scope="module")
def frame():
    return simulated_study("cloglog", np.random.default_rng(seeded(2)), 200, 10, 1.0, 0.5)


@pytest.fixture(scope="module")
def result(frame):
    return result_of(frame)


@each_link
@pytest.mark.slow
def test_the_true_link_and_the_population_are_found(key):
    result = result_of(simulated_study(key, np.random.default_rng(seeded(3)), 300, 12, 1.5, 0.5))
    assert result.comparison.leader == key and result.differences.found
    fitted = result.fits[key]
    estimates = (*fitted.part_worths, *fitted.cuts, fitted.scale_use, fitted.spreads[-1])
    truth = [*TRUTH, *TRUE_CUTS[key], 1.5, 0.5]
    assert np.all(np.abs(values(estimates) - truth) < 4.5 * values(estimates, "standard_error"))


def test_respondents_who_are_alike_keep_the_pooled_numbers():
    frame = simulated_study("cloglog", np.random.default_rng(seeded(4)), 150, 8)
    usual, pooled = result_of(frame), result_of(frame, pooled=True)
    assert not usual.differences.found and pooled.differences is None
    assert fingerprint(usual.fits, usual.comparison) == fingerprint(pooled.fits, pooled.comparison)


def test_pooled_is_the_plain_fit_whatever_the_respondents_do(frame):
    plain = fit(LINKS["logit"], study_of(frame).tasks())
    fitted = result_of(frame, pooled=True).fits["logit"]
    assert values(fitted.part_worths + fitted.cuts) == pytest.approx(plain.parameters, abs=1e-4)


def test_each_respondent_gets_their_own_part_worths(frame, result):
    own = pd.DataFrame(result.best.individuals, map(int, result.respondent_ids))
    assert own.mean()[:5].tolist() == pytest.approx(values(result.best.part_worths), abs=0.03)
    extra = frame.price - frame.groupby(["respondent", "task"]).price.transform("mean")
    assert own[4].corr(extra[frame.chosen == 1].groupby(frame.respondent).mean()) > 0.6
    assert own[5].corr(frame.groupby("respondent").rating.mean()) > 0.5
    assert fingerprint(round_trip(result)) == fingerprint(result)


def test_the_order_of_rows_and_the_units_of_a_price_do_not_matter(frame, result):
    other = result_of(frame.sample(frac=1, random_state=1).assign(price=500 * frame.price + 1e5))
    units = np.array([1, 1, 1, 1, 500])
    assert other.comparison.lead == pytest.approx(result.comparison.lead, abs=0.01)
    for field in ("part_worths", "spreads"):
        found, expected = (values(getattr(one.best, field)) for one in (other, result))
        assert found * units == pytest.approx(expected, abs=1e-3)


def test_the_baseline_does_not_matter(frame, result):
    turned = result_of(frame.assign(a=4 - frame.a)).best
    a2, a3 = values(result.best.part_worths)[:2]
    assert values(turned.part_worths)[:2] == pytest.approx([a2 - a3, -a3], abs=0.03)
    assert turned.log_likelihood == pytest.approx(result.best.log_likelihood, abs=2)


def test_the_fit_reports_progress_and_can_be_cancelled(frame):
    def cancel(fraction):
        if fraction > 0.15:
            raise CancelledError

    with listening(cancel), pytest.raises(CancelledError):
        fit_study(study_of(frame), ConjointRequest())


@given(
    levels=st.lists(st.integers(1, 12), min_size=1, max_size=8),
    respondents=st.integers(2, 500),
    each=st.integers(1, 20),
    rated=st.booleans(),
)
def test_a_population_never_has_more_parameters_than_the_study_can_show(
    levels, respondents, each, rated
):
    attributes = [str(name) for name, count in enumerate(levels) for _ in range(count)]
    pattern = differing(attributes, respondents, respondents * each, rated=rated)
    assert pattern.terms == len(attributes) and 2 * pattern.loadings <= respondents * (each > 1)
    assert len(set(zip(*pattern, strict=True))) == len(pattern.rows)
    assert set(pattern.columns) == set(range(pattern.traits + 1))


def test_draws_have_the_normal_moments():
    points = normal_points(9, 32, 3, seeded())
    assert points @ points.mT / 32 == pytest.approx(np.tile(np.eye(9), (3, 1, 1)))
    assert np.abs(points.mean(axis=2)).max() < 1e-12
