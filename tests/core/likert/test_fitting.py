import json
import re
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import likert_published as published
from core.errors import CancelledError, InputError
from core.likert import fitting
from core.likert.comparison import compare
from core.likert.export import to_netcdf
from core.likert.fitting import fit
from core.likert.models import Priors, Specification, Targets
from core.likert.sampling import chain
from core.likert.simulation import TrueItem, simulate
from core.records import fingerprint
from core.tables.interpret import load
from core.work import listening
from tests.records import round_trip
from tests.seeds import seeded

pytestmark = pytest.mark.slow

SEED = seeded()
QUICK = Targets(rhat=1.5, ess=20, max_draws=50)
MODEST = Targets(rhat=1.05, ess=100)
RASCH = Specification(model="rsm")


def small(persons=40):
    items = [TrueItem(name=f"q{j}", thresholds=(j / 4 - 1.5, j / 4)) for j in range(5)]
    return simulate(items, persons, seeded(0))[0]


@pytest.mark.parametrize("reference", published.FITS, ids=lambda own: own.name)
def test_the_published_fits_are_reproduced(public_data, reference):
    fitted = fit(published.tables(public_data)[reference.data], reference.specification, SEED)
    assert [gap for gap in published.gaps(reference, fitted) if not gap.size <= gap.allowed] == []


BRMS_NAMES = {
    r"b_Intercept\[(\d)\]": r"threshold[\1]",
    r"b_disc_Intercept": "log_discrimination",
    r"b_groupB": "group_effect[group=B]",
    r"sd_id__Intercept": "sd_person[{whole}]",
    r"sd_id__(\w+)": r"sd_person[\1]",
    r"cor_id__(\w+)__(\w+)": r"cor_person[\1,\2]",
    r"sd_item__Intercept": "sd_item",
    r"sd_item__Intercept\[(\d)\]": r"sd_item_step[\1]",
    r"sd_item__disc_Intercept": "sd_log_discrimination",
    r"sd_item__groupB": "sd_item_shift[group=B]",
    r"cor_item__Intercept\[(\d)\]__Intercept\[(\d)\]": r"cor_item_step[\1,\2]",
    r"r_item\[(\w+),Intercept\]": r"item_effect[\1]",
    r"r_item\[(\w+),Intercept\[(\d)\]\]": r"item_step_effect[\1,\2]",
    r"r_item\[(\w+),groupB\]": r"item_shift[\1,group=B]",
    r"r_item__disc\[(\w+),Intercept\]": r"u[\1]",
}


@pytest.mark.parametrize(
    ("key", "specification"),
    [
        ("rsm_unidimensional", RASCH),
        ("gpcm_correlated", Specification(model="gpcm", structure="correlated")),
        (
            "grm_bifactor_dif",
            Specification(
                model="grm-shared",
                structure="bifactor",
                dif=("group",),
                dif_form="slopes",
                references={"group": "A"},
            ),
        ),
    ],
)
def test_it_agrees_with_brms_within_monte_carlo_error(simulated_data, key, specification):
    brms = json.loads((simulated_data / "likert_simulated.reference.json").read_text())[key]
    fitted = fit(load(simulated_data / "likert_simulated.csv"), specification, SEED)
    assert fitted.warnings == ()
    ours = {own.name: (own.mean, own.sd, own.ess_bulk) for own in fitted.parameters}
    if "discrimination" in (posterior := fitted.draws.posterior):
        effects = np.log(posterior["discrimination"].values)
        effects -= posterior["log_discrimination"].values[..., None]
        for item, own in zip(fitted.items, effects.T, strict=True):
            ours[f"u[{item.name}]"] = (own.mean(), own.std(), fitted.diagnostics.min_ess_bulk)
    for theirs in brms["parameters"]:
        name = next(
            match.expand(template).format(whole=fitted.persons.traits[0])
            for pattern, template in BRMS_NAMES.items()
            if (match := re.fullmatch(pattern, theirs["variable"]))
        )
        mean, sd, ess = ours[name]
        assert abs(mean - theirs["mean"]) < 4 * np.hypot(theirs["mcse_mean"], sd / ess**0.5), name
        # Four standard errors of an SD at a tail ESS of 400, with some excess kurtosis.
        assert sd == pytest.approx(theirs["sd"], rel=0.2), name
    # Our elpd has a Monte Carlo SD of up to 0.3. brms' plain importance sampling is optimistic,
    # most of all for the gpcm, where it lies 1.5 above our mean over ten seeds.
    optimism, chance = 1.5, 4 * 0.3
    assert -chance < brms["elpd_loo"] - fitted.loo.elpd < optimism + chance
    assert fitted.loo.se == pytest.approx(brms["elpd_se"], abs=0.3)


@pytest.fixture(scope="module")
def recovered():
    """A fit of known items, with a DIF item, an empty row and a binary item among longer ones."""
    generator = np.random.default_rng(seeded(0))
    items = [
        TrueItem(
            name=f"q{j}",
            dimension="ab"[j % 2],
            discrimination=generator.uniform(1.2, 2.4),
            thresholds=(0.3,) if j == 5 else tuple(generator.normal(0, 0.4) + np.arange(-1, 2)),
            shift=0.9 if j == 2 else 0,
        )
        for j in range(12)
    ]
    responses, traits = simulate(items, 400, seed=seeded(1), missing=0.03)
    responses.answers[7] = np.nan
    specification = Specification(structure="correlated", dif=("group",), references={"group": "A"})
    return items, responses, traits, fit(responses, specification, SEED, targets=MODEST)


def test_true_items_are_recovered_on_the_standardised_scale(recovered):
    items, _, _, fitted = recovered
    assert fitted.warnings == ()
    found = fitted.item_parameters
    for index, item in enumerate(items):
        estimates = [found.discrimination.at(index)]
        estimates += [found.thresholds.at(index, step) for step in range(len(item.thresholds))]
        for estimate, truth in zip(estimates, [item.discrimination, *item.thresholds], strict=True):
            assert abs(estimate.mean - truth) < 4 * estimate.sd < 1.6
    assert np.isnan(found.thresholds.mean[5, 1:]).all()
    assert abs(fitted.correlations.mean[0, 1] - 0.5) < 4 * fitted.correlations.sd[0, 1]
    total = fitted.curves.test_information.mean[0]
    np.testing.assert_allclose(total, fitted.curves.item_information[::2].sum(axis=0))


def test_person_scores_keep_the_input_order_and_cover_the_truth(recovered):
    _, _, traits, fitted = recovered
    scores, seen = fitted.persons.scores, np.arange(400) != 7
    assert np.isnan(scores.mean[7]).all()
    covered = ((scores.low < traits) & (traits < scores.high))[seen]
    assert covered.mean() == pytest.approx(0.95, abs=4 * (0.95 * 0.05 / covered.size) ** 0.5)
    np.testing.assert_allclose(fitted.persons.dimension_means, scores.mean, atol=1e-4)
    for column, reliability in enumerate(fitted.reliability.traits):
        truth = np.corrcoef(scores.mean[seen, column], traits[seen, column])[0, 1] ** 2
        assert [reliability.eap, reliability.rmu.mean] == pytest.approx([truth] * 2, abs=0.07)


def test_sum_score_reliability_is_the_correlation_of_two_sittings(recovered):
    items, _, _, fitted = recovered
    twice = [item.replace(name=item.name + copy, shift=0) for copy in "xy" for item in items]
    answers = simulate(twice, 50_000, seed=seeded(2))[0].answers.reshape(-1, 2, len(items))
    sums, found = answers[..., ::2].sum(axis=2), fitted.reliability.dimension_sum_scores.at(0)
    assert abs(found.mean - np.corrcoef(sums.T)[0, 1]) < 4 * found.sd < 0.12


def test_the_dif_item_is_found_and_the_true_model_fits(recovered):
    _, responses, _, fitted = recovered
    (contrast,) = fitted.dif
    assert contrast.flagged[2]
    assert contrast.shifts.mean.argmax() == 2
    assert not fitted.item_fit.flagged.any()
    counts = fitted.predictive
    assert counts.observed[0].tolist() == [
        (responses.answers[:, 0] == k).sum() for k in (1, 2, 3, 4)
    ]
    assert (np.abs(counts.observed - counts.replicated.mean) <= 3 * counts.replicated.sd).all()


def test_a_fit_survives_storage_and_arviz_opens_its_draws(recovered, tmp_path):
    import arviz

    fitted = recovered[-1]
    assert fingerprint(round_trip(fitted)) == fingerprint(fitted)
    (tmp_path / "draws.nc").write_bytes(to_netcdf(fitted.draws))
    opened = arviz.from_netcdf(tmp_path / "draws.nc")
    theirs = arviz.summary(opened, var_names="sd_person", round_to="none").loc["sd_person[a]"]
    ours = fitted.parameter("sd_person[a]")
    assert [theirs["mean"], theirs["r_hat"]] == pytest.approx([ours.mean, ours.rhat], rel=1e-3)
    assert opened.sample_stats.diverging.sum() == 0
    assert opened.persons.score.sizes["row"] == 399


def test_few_items_are_flagged_when_there_is_no_dif():
    items = [TrueItem(name=f"q{j}", thresholds=(j / 10 - 1.5, j / 10)) for j in range(15)]
    flags = [
        fit(responses, Specification(model="grm-shared", dif=("group",)), SEED, targets=MODEST)
        .dif[0]
        .flagged
        for responses, _ in (
            simulate(items, 150, seeded(seed), group_difference=0.6) for seed in range(4)
        )
    ]
    assert np.mean(flags) <= 0.05


@pytest.mark.parametrize("model", ["gpcm", "grm"])
def test_twenty_persons_with_sparse_and_constant_items_give_a_sound_fit(model):
    items = [
        TrueItem(name=f"q{j}", thresholds=(-3, -1, 0, 1), dimension="ab"[j % 2]) for j in range(6)
    ]
    responses, _ = simulate(items, 20, seed=seeded(0))
    responses.answers[:, 0] = 4
    fitted = fit(responses, Specification(model=model, structure="bifactor"), SEED, targets=MODEST)
    assert fitted.diagnostics.converged
    assert "q0" in fitted.notes[0]
    assert np.isfinite([fitted.loo.elpd, *fitted.item_fit.outfit.mean]).all()


def test_three_scales_in_one_table_give_a_sound_fit(public_data):
    responses = load(public_data / "likert/youth_gratitude.csv", blank_outside=True)
    responses = responses.replace(answers=responses.answers[::10], ids=responses.ids[::10])
    fitted = fit(responses, Specification(model="grsm"), SEED, targets=MODEST)
    assert fitted.diagnostics.converged
    assert {len(item.categories) for item in fitted.items} == {5, 7, 9}


def test_the_callers_blas_threads_cannot_change_the_draws():
    def listener(_):
        seen.update(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
        raise CancelledError

    seen = set()
    with threadpool_limits(2, "blas"), listening(listener), pytest.raises(CancelledError):
        fit(small(), Specification(), SEED)
    assert seen == {1}


def test_a_seed_gives_the_same_draws_on_any_cores_and_in_any_process():
    script = (
        "from tests.core.likert.test_fitting import *\n"
        "print(fingerprint(fit(small(), Specification(), 5, 3, QUICK).draws))"
    )
    elsewhere = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    same, other = (fit(small(), Specification(), seed, 1, QUICK).draws for seed in (5, 6))
    assert elsewhere.stdout.decode().strip() == fingerprint(same) != fingerprint(other)
    assert elsewhere.stderr == b""


def test_sampling_goes_on_to_the_targets_or_says_that_it_missed_them():
    met = fit(small(), RASCH, SEED, targets=Targets(rhat=1.005, ess=40))
    assert met.diagnostics.draws > 50
    assert met.diagnostics.converged
    missed = fit(small(), RASCH, SEED, targets=Targets(ess=5000, max_draws=100))
    assert missed.diagnostics.draws == 100
    assert any("effective sample size" in warning for warning in missed.warnings)
    ranked = compare([missed, met]).rows
    assert {row.index: row.warnings for row in ranked} == {0: missed.warnings, 1: ()}


def test_divergences_are_retried_with_smaller_steps_and_reported_if_they_stay(monkeypatch):
    monkeypatch.setattr(chain, "ACCEPTANCE_RATES", (0.02,))
    assert "diverged" in " ".join(fit(small(), Specification(), SEED, targets=QUICK).warnings)
    monkeypatch.setattr(chain, "ACCEPTANCE_RATES", (0.02, 0.95))
    assert fit(small(), Specification(), SEED, targets=QUICK).diagnostics.divergences == 0


def test_exact_refits_agree_with_importance_sampling(monkeypatch):
    estimated = fit(small(), RASCH, SEED)
    monkeypatch.setattr(fitting, "HIGH_PARETO_K", estimated.loo.max_pareto_k - 1e-9)
    refitted = fit(small(), RASCH, SEED)
    assert (refitted.loo.refits, refitted.loo.high_k) == (1, 0)
    assert 0 < abs(refitted.loo.elpd - estimated.loo.elpd) < 0.05
    monkeypatch.setattr(fitting, "HIGH_PARETO_K", -5)
    assert (
        "LOO is unreliable for 200 answers" in fit(small(), RASCH, SEED, targets=QUICK).warnings[-1]
    )


def test_a_tight_prior_changes_the_posterior():
    tight = fit(small(), RASCH.replace(priors=Priors(item_sd=0.05)), SEED, targets=QUICK)
    assert tight.parameter("sd_item").high < 0.2


def test_cancelling_stops_every_thread():
    before, heard = threading.active_count(), []

    def listener(fraction):
        heard.append(fraction)
        if fraction > 0.02:
            raise CancelledError

    with listening(listener), pytest.raises(CancelledError):
        fit(small(300), Specification(), SEED, cores=2, targets=Targets(ess=10_000))
    assert heard == sorted(heard)
    assert threading.active_count() == before
    used = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - used < 0.03


def test_fits_of_different_answers_are_not_ranked():
    responses = small()
    items = [item.replace(categories=(2, 3)) for item in responses.items]
    whole = fit(responses, RASCH, SEED, targets=QUICK)
    for other, reason in (
        (responses.without(["q1"]), "only one has q1"),
        (
            responses.replace(items=items, answers=np.maximum(responses.answers, 2)),
            "easier to predict",
        ),
        (responses.replace(answers=responses.answers[:30]), "40 persons and the other 30"),
        (responses.mirrored(["q1"]), "coded or ordered differently"),
    ):
        with pytest.raises(InputError, match=reason):
            compare([whole, fit(other, RASCH, SEED, targets=QUICK)])


def test_a_comparison_puts_the_true_structure_first(recovered):
    _, responses, _, correlated = recovered
    single = fit(responses, RASCH, SEED, targets=MODEST)
    comparison = compare([single, correlated])
    best, worst = comparison.rows
    assert (best.index, best.difference, comparison.tied) == (1, 0, [best])
    assert worst.difference == pytest.approx(single.loo.elpd - correlated.loo.elpd, abs=0.01)
    assert best.weight > 0.8
