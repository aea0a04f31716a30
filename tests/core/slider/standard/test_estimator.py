from dataclasses import replace

import numpy as np
import pytest

from core.measurement.engine.grid import Grid
from core.slider.families.registry import FAMILIES
from core.slider.fitting import fit_model
from core.slider.scoring import hold_out, protocol_splits
from core.slider.standard.estimator import StandardFit


def errors_in_standard_errors(model, answers, truth):
    fit = fit_model(model, answers)
    estimates, quantities = fit.estimates(), FAMILIES[model].quantities
    if model == "heaped":
        # Only this one is free of the origin and the unit of the cuts.
        quantities = [quantity for quantity in quantities if quantity.name == "discrimination"]
    found = [(estimates[q.name].value - q.value(truth)) / estimates[q.name].se for q in quantities]
    return fit, np.concatenate(found)


@pytest.mark.parametrize("model", FAMILIES)
def test_each_model_recovers_its_parameters(drawn, model):
    answers, truth, _ = drawn(model, persons=5000)
    fit, errors = errors_in_standard_errors(model, answers, truth)
    assert not fit.warnings
    assert np.abs(errors).max() < 4
    assert np.corrcoef(fit.estimates()["difficulty"].value, -truth.intercept)[0, 1] > 0.98


@pytest.mark.parametrize("model", FAMILIES)
@pytest.mark.slow
def test_95_per_cent_intervals_cover_the_truth(drawn, model):
    items, persons = [], []
    for seed in range(60):
        answers, truth, theta = drawn(model, persons=400, items=5, seed=seed)
        fit, errors = errors_in_standard_errors(model, answers, truth)
        scores, sds = np.squeeze(fit.person_scores(answers))
        items.append(np.mean(np.abs(errors) < 1.96))
        persons.append(np.mean(np.abs(scores - theta) < 1.96 * sds))
    assert np.mean(items) == pytest.approx(0.95, abs=3.5 * np.std(items) / np.sqrt(60))
    # Person scores take the item parameters as known, which costs under a point of coverage here.
    assert 0.935 < np.mean(persons) < 0.96


@pytest.mark.parametrize("model", FAMILIES)
def test_doubling_the_nodes_changes_nothing_that_matters(drawn, model):
    noise = np.array([0.1, 0.3, 1, 1])
    answers, *_ = drawn("samejima", items=4, persons=200, sigma_logit=noise)
    fit = fit_model(model, answers)
    finer = Grid(fit.kept.grid.spacing / 2, fit.kept.grid.extent + 1, knot_spacing=0)
    again = StandardFit.of(fit.family, answers, grid=finer)
    assert again.log_likelihood == pytest.approx(fit.log_likelihood, abs=5e-3)
    for name, estimate in fit.estimates().items():
        # The noise of the sharp item lies on a ridge, with a standard error of whole units.
        allowed = np.fmax(5e-4, 0.05 * estimate.se)
        assert np.all(np.abs(again.estimates()[name].value - estimate.value) <= allowed)
    hidden = np.eye(4, dtype=bool)[np.arange(200) % 4]
    coarse, fine = (
        one.forecast(answers, hidden, 6)
        for one in (fit, replace(fit, kept=fit.kept.replace(grid=finer)))
    )
    assert fine.native.mean() == pytest.approx(coarse.native.mean(), abs=5e-5)
    assert np.array(again.person_scores(answers)) == pytest.approx(
        np.array(fit.person_scores(answers)), abs=5e-3
    )


@pytest.mark.parametrize("model", FAMILIES)
def test_starting_from_the_whole_fit_leaks_nothing_into_the_folds(drawn, model):
    answers, *_ = drawn("inflated_beta")
    splits = protocol_splits(answers, "standard", np.random.default_rng(0))
    cold = hold_out(model, answers, splits).predictions
    warm = hold_out(model, answers, splits, near=fit_model(model, answers)).predictions
    assert warm.native.mean() == pytest.approx(cold.native.mean(), abs=1e-4)


@pytest.mark.parametrize("steps", [100, None])
@pytest.mark.parametrize("model", ["beta_item", "samejima", "mueller"])
def test_the_heaped_model_loses_little_under_the_studys_smooth_generators(drawn, model, steps):
    answers, *_ = drawn(model, persons=1000, items=8, steps=steps, trait_sd=1, tau=0.6)
    splits = protocol_splits(answers, "standard", np.random.default_rng(0))
    true, heaped = (hold_out(key, answers, splits).predictions for key in (model, "heaped"))
    assert (true.native - heaped.native).mean() < 0.02


def test_the_heaped_model_recovers_the_heaps(drawn):
    answers, truth, _ = drawn("heaped", persons=5000)
    fit, quarters = fit_model("heaped", answers), np.array([0.25, 0.5, 0.75])[:, None]
    ((_, _, fitted),) = fit.distributions(np.zeros(1))
    expected = fit.family.at(0.0, truth).interval(quarters - 0.005, quarters + 0.005)
    assert fitted.interval(quarters - 0.005, quarters + 0.005) == pytest.approx(expected, abs=0.01)
