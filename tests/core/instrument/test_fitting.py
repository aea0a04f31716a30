"""The engine through its front door, against brute force, simulated truth and mirt."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.instrument.fitting import fit
from core.measurement.precision import reliability
from core.tables.responses import Item, Responses
from tests.questionnaires import (
    EVERY_MODEL,
    alike,
    by_quadrature,
    by_sampling,
    draw,
    exact_step,
    options,
    ordinal_items,
)
from tests.records import round_trip
from tests.seeds import seeded


def assert_scores_agree(scores, means, sds):
    errors = np.abs(scores.means - means)[np.isfinite(scores.means)]
    assert np.mean(errors < 0.01) >= 0.99
    assert np.nanmax(np.abs(scores.means - means) / sds) < 0.2
    assert np.nanmax(np.abs(scores.sds / sds - 1)) < 0.03


@pytest.mark.parametrize(("traits", "persons", "spacing"), [(2, 200, 0.1), (3, 100, 0.28)])
@pytest.mark.parametrize("model", EVERY_MODEL)
def test_scores_and_estimates_agree_with_dense_quadrature(model, traits, persons, spacing):
    rng = np.random.default_rng(seeded(0))
    responses = draw(model, alike(traits, 0.6), persons, rng, missing=0.05).responses
    fitted = fit(responses, **options(model))
    scores = fitted.instrument.scores(responses)
    # A small sample can give an item almost no noise, and the reference must resolve that too.
    spacing = min(spacing, 1.5 * np.nanmin(scores.sds))
    exact = by_quadrature(fitted.instrument.model, fitted.instrument.codes(responses), spacing)
    assert_scores_agree(scores, exact.means, exact.sds)
    assert fitted.solution.log_likelihood == pytest.approx(exact.log_likelihood, abs=persons / 500)
    assert exact_step(fitted, responses, exact, **options(model)).max() < 0.1


@pytest.mark.parametrize("model", EVERY_MODEL)
@pytest.mark.slow
def test_scores_and_estimates_agree_with_importance_sampling_at_five_traits(model):
    rng = np.random.default_rng(seeded(0))
    responses = draw(model, alike(5, 0.5), 100, rng).responses
    fitted = fit(responses, **options(model))
    scores = fitted.instrument.scores(responses)
    exact = by_sampling(fitted.instrument.model, fitted.instrument.codes(responses), *scores, rng)
    assert_scores_agree(scores, exact.means, exact.sds)
    assert exact_step(fitted, responses, exact, **options(model)).max() < 0.1


@pytest.mark.parametrize("models", [("grm",) * 3, ("beta_2p", "gpcm", "gpcm")])
@pytest.mark.slow
def test_95_per_cent_intervals_cover_correlations_slopes_and_scores(models):
    truth, rng = (
        np.array([[1, 0.7, -0.3], [0.7, 1, 0], [-0.3, 0, 1]]),
        np.random.default_rng(seeded(0)),
    )
    covered = {"correlations": [], "slopes": [], "scores": []}
    for _ in range(80):
        drawn = draw(models, truth, 400, rng, missing=0.1)
        instrument = fit(drawn.responses, **options(*models)).instrument
        low, high = instrument.model.population.correlation_intervals()
        covered["correlations"].append(
            ((low < truth) & (truth < high))[np.triu_indices(3, 1)].mean()
        )
        slopes = instrument.model.blocks[0].slopes
        true = np.resize(ordinal_items(models[-1], 4, 5)[0], slopes.value.size)
        covered["slopes"].append(np.mean(np.abs(slopes.value - true) < 1.96 * slopes.se))
        means, sds = instrument.scores(drawn.responses)
        covered["scores"].append(np.mean((np.abs(means - drawn.theta) < 1.96 * sds)[sds > 0]))
    for name in ("correlations", "slopes"):
        assert np.mean(covered[name]) == pytest.approx(0.95, abs=4 * np.sqrt(0.95 * 0.05 / 240))
    # Scores take the item parameters as known, which costs about a point of coverage here.
    assert 0.93 < np.mean(covered["scores"]) < 0.96


@pytest.mark.parametrize("case", ["grm", "gpcm", "pcm", "rsm", "binary", "groups"])
def test_one_trait_agrees_with_mirt(simulated_data, case):
    """`ordinal_reference.R` beside the table made the reference values."""
    expected = json.loads((simulated_data / "ordinal_reference.json").read_text())[case]
    frame = pd.read_csv(simulated_data / "likert_simulated.csv")
    answers, points = frame.drop(columns=["id", "group"]), 4
    if case == "binary":
        answers, points = answers.clip(upper=2), 2
    items = [
        Item(name=name, low=1, high=points, categories=range(1, points + 1)) for name in answers
    ]
    responses = Responses(items=items, ids=frame["id"].astype(str), answers=answers.to_numpy())
    more = {}
    if case == "groups":
        more = {
            "groups": pd.factorize(frame["group"], sort=True)[0],
            "differing": {"calm_2": ["slope"]},
        }
    fitted = fit(responses, ordinal=case if case in EVERY_MODEL else "grm", **more)
    (block,), population = fitted.instrument.model.blocks, fitted.instrument.model.population
    assert fitted.solution.log_likelihood == pytest.approx(expected["log_likelihood"], abs=2e-3)
    for name in ("slope", "intercept"):
        found, errors = getattr(block, f"{name}s"), np.array(expected[f"{name}_errors"])
        assert np.abs((found.value - expected[f"{name}s"]) / errors).max() < 0.01
        assert found.se == pytest.approx(errors, rel=0.01)
    if case == "groups":
        found = [population.means.value[1, 0], population.sds.value[1, 0]]
        assert found == pytest.approx(expected["group"], abs=2e-3)
        found = [population.means.se[1, 0], population.sds.se[1, 0]]
        assert found == pytest.approx(expected["group_errors"], rel=0.02)


@pytest.mark.parametrize("model", ["grm", "rsm", "samejima", "inflated_beta", "heaped"])
def test_groups_have_their_own_means_and_sds_and_an_item_its_own_location(model):
    rng, groups = np.random.default_rng(seeded(0)), np.arange(3000) % 2
    means, sds = np.array([[0, 0], [0.7, -0.3]]), np.array([[1, 1], [1.3, 0.8]])
    theta = means[groups] + sds[groups] * rng.multivariate_normal([0, 0], alike(2, 0.5), 3000)
    responses = draw(model, alike(2, 0), 3000, rng, items=5, theta=theta).responses
    shifted = draw(model, alike(2, 0), 3000, rng, items=5, theta=theta + 0.6 * groups[:, None])
    responses.answers[:, 2] = shifted.responses.answers[:, 2]
    fitted = fit(responses, groups=groups, differing={"a_3": ["location"]}, **options(model))
    (block,), population = fitted.instrument.model.blocks, fitted.instrument.model.population
    assert np.all(np.abs(population.means.value - means) <= 4.5 * population.means.se)
    assert np.all(np.abs(population.sds.value - sds) <= 4.5 * population.sds.se)
    (first, slope), (second, _) = block.parameters[block.placement.column == 2, :2]
    assert (second - first) / slope == pytest.approx(0.6, abs=0.2)
    scores = fitted.instrument.scores(responses, groups).means
    assert scores[groups == 1].mean(axis=0) == pytest.approx(population.means.value[1], abs=0.01)


@pytest.mark.parametrize(
    ("models", "correlation", "more"),
    [
        (("grm",) * 3, 0.95, {}),
        (("samejima",) * 3, 0.95, {}),
        (("samejima",) * 2, 1 - 1e-9, {}),
        (("grm",) * 2, 0.0, {"items": (2, 5)}),
        (("beta_2p",) * 2, 0.4, {"items": (2, 2)}),
        (("beta_2p",) * 3, 0.6, {"tau": -2}),
        (("mueller",) * 3, 0.6, {"lambda": -8}),
        (("grm",) * 4, 0.7, {"points": 2, "items": 3}),
    ],
    ids=[
        "0.95",
        "0.95 on sliders",
        "one trait twice",
        "two items",
        "two and two",
        "U",
        "U by Müller",
        "binary",
    ],
)
def test_hard_tables_give_the_truth_or_a_named_cause(models, correlation, more):
    truth = alike(len(models), correlation)
    drawn = draw(models, truth, 800, np.random.default_rng(seeded(0)), **more)
    fitted = fit(drawn.responses, **options(*models))
    found = fitted.instrument.model.population.correlations
    assert fitted.solution.converged
    if fitted.solution.merged:
        assert correlation > 0.9
        assert (
            "cannot tell some of them apart" in fitted.solution.warnings(drawn.responses.names)[-1]
        )
    else:
        assert np.all(np.abs(found.value - truth) <= 4.5 * found.se + 1e-9)
    scores = fitted.instrument.scores(drawn.responses)
    true = [
        np.corrcoef(pair)[0, 1] ** 2 for pair in zip(scores.means.T, drawn.theta.T, strict=True)
    ]
    assert reliability(*scores) == pytest.approx(true, abs=0.12)


def test_traits_that_nobody_answered_together_have_no_correlation():
    responses = draw("grm", alike(3, 0.6), 600, np.random.default_rng(seeded(0))).responses
    responses.answers[:300, 8:] = responses.answers[300:, :8] = np.nan
    instrument = fit(responses).instrument
    assert np.isfinite(instrument.model.population.correlations.se[0]).tolist() == [
        True,
        True,
        False,
    ]
    assert np.isnan(instrument.scores(responses).means).sum(axis=0).tolist() == [300, 300, 300]


@pytest.fixture(scope="module")
def mixed():
    responses = draw(
        ("heaped", "grm"), alike(2, 0.5), 300, np.random.default_rng(seeded(0))
    ).responses
    return responses, fit(responses, sliders="heaped").instrument


def test_a_stored_instrument_scores_by_name_and_by_its_own_key(mixed):
    responses, instrument = mixed
    backwards = responses.replace(items=responses.items[::-1], answers=responses.answers[:, ::-1])
    again = round_trip(instrument).scores(backwards.mirrored(["a_2", "b_1"]))
    assert np.array(again) == pytest.approx(np.array(instrument.scores(responses)), abs=1e-12)


@given(st.lists(st.none() | st.floats(0, 1), min_size=8, max_size=8).filter(any))
def test_a_person_scores_the_same_alone_as_among_others(mixed, positions):
    responses, instrument = mixed
    answers = np.rint(np.array(positions, float) * np.repeat([100, 4], 4)) + np.repeat([0, 1], 4)
    alone = responses.replace(ids=["new"], answers=answers[None])
    among = responses.replace(answers=np.vstack([answers, responses.answers[1:]]))
    own = np.array(instrument.scores(alone))[:, 0]
    assert own == pytest.approx(np.array(instrument.scores(among))[:, 0], abs=1e-12, nan_ok=True)
    assert np.isnan(own[0]).tolist() == np.isnan(answers).reshape(2, 4).all(axis=1).tolist()


def test_new_answers_that_do_not_belong_are_refused(mixed):
    responses, instrument = mixed
    with pytest.raises(InputError, match=r"a_1 has the answer .* outside its bounds"):
        instrument.scores(responses.replace(answers=responses.answers + 200))
    with pytest.raises(InputError, match="no answer to any of the instrument's items"):
        instrument.scores(responses.replace(answers=responses.answers * np.nan))


def test_a_person_far_beyond_the_grid_gets_a_wider_one():
    responses = draw(
        "linear", alike(2, 0.8), 300, np.random.default_rng(seeded(0)), items=8
    ).responses
    instrument = fit(responses, sliders="linear").instrument
    far = responses.replace(ids=["far"], answers=np.full((1, 16), 95.0))
    (block,), precision = (
        instrument.model.blocks,
        np.linalg.inv(instrument.model.population.correlations.value),
    )
    intercepts, slopes, noise = block.parameters.T.reshape(3, 2, 8)
    weights = slopes / (np.exp(2 * noise) + 1e-4 / 12)
    exact = np.linalg.solve(
        precision + np.diag((weights * slopes).sum(axis=1)),
        (weights * (0.95 - intercepts)).sum(axis=1),
    )
    assert exact.min() > 6
    assert instrument.scores(far).means[0] == pytest.approx(exact, abs=0.05)
