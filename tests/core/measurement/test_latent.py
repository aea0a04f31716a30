"""Correlations and loadings beside lavaan's and psych's: see tests/data/structure_reference.R."""

import json

import numpy as np
import pandas as pd
import pytest

from core.measurement.factors import extracted, oblimin, one_factor
from core.measurement.latent import latent_correlations
from core.tables.interpret import load
from tests.structures import FIVE_POINTS, drawn, implied, simple, table


@pytest.fixture(scope="module")
def reference(simulated_data):
    values = json.loads((simulated_data / "structure_reference.json").read_text())
    return {name: np.array(value) for name, value in values.items()}


@pytest.fixture(scope="module")
def sliders(simulated_data):
    return load(simulated_data / "slider_simulated.csv").answers


@pytest.fixture(scope="module")
def three_traits(simulated_data):
    return latent_correlations(load(simulated_data / "faults/fits/groups-differ-by-trait.csv"))


def test_polychorics_with_missing_answers_are_lavaans(simulated_data, reference):
    responses = load(simulated_data / "likert_simulated.csv")
    found = latent_correlations(responses)
    assert found.matrix == pytest.approx(reference["likert"], abs=1e-4)
    given = np.isfinite(responses.answers).astype(int)
    assert (found.pairs == given.T @ given).all()


def test_an_empty_cell_is_treated_as_lavaan_treats_it(sliders, reference):
    binary = table(sliders - [10, 30, 50, 60, 80, 90], cuts=[0])
    assert (pd.crosstab(binary.answers[:, 0], binary.answers[:, 5]) == 0).any(axis=None)
    assert latent_correlations(binary).matrix == pytest.approx(reference["binary"], abs=1e-4)


def test_a_mixed_table_has_psychs_polyserials(sliders, reference):
    plain, cut = table(sliders), table(sliders, cuts=[20.5, 40.5, 60.5, 80.5])
    mixed = plain.replace(
        items=plain.items[:3] + cut.items[3:],
        answers=np.hstack([plain.answers[:, :3], cut.answers[:, 3:]]),
    )
    expected = reference["mixed"].copy()
    expected[:3, 3:] = reference["psych_polyserial"]
    found = latent_correlations(mixed, normal_scores=False).matrix
    assert np.triu(found) == pytest.approx(np.triu(expected), abs=1e-4)


def test_polychorics_and_loadings_are_psychs(three_traits, reference):
    assert three_traits.matrix == pytest.approx(reference["psych_polychoric"], abs=1e-3)
    assert one_factor(three_traits) == pytest.approx(reference["one_factor"], abs=1e-3)
    pattern, between = oblimin(extracted(three_traits.matrix, three_traits.weights, 3))
    order = (pattern.T @ reference["pattern"]).argmax(axis=0)
    assert pattern[:, order] == pytest.approx(reference["pattern"], abs=1e-3)
    assert between[np.ix_(order, order)] == pytest.approx(
        reference["factor_correlations"], abs=1e-3
    )


def test_skew_piles_and_categories_leave_the_true_correlation():
    truth = implied(simple([0.8] * 5))
    values = drawn(truth, 20_000, seed=0)
    values[:, 0], values[:, 1] = np.exp(values[:, 0]), values[:, 1].clip(min=0.5)
    values[:, 2] = values[:, 2].clip(max=0)
    plain, cut = table(values), table(values, FIVE_POINTS)
    mixed = plain.replace(
        items=plain.items[:3] + cut.items[3:],
        answers=np.hstack([plain.answers[:, :3], cut.answers[:, 3:]]),
    )
    # The largest standard error is about 0.009.
    assert latent_correlations(mixed).matrix == pytest.approx(truth, abs=0.04)


def test_the_parallel_line_is_that_of_permuted_tables():
    random = np.random.default_rng(0)
    values = random.standard_normal((200, 12))
    values[random.random(values.shape) < 0.2] = np.nan
    found = latent_correlations(table(values, FIVE_POINTS))
    permuted = [
        latent_correlations(table(random.permuted(values, axis=0), FIVE_POINTS)).matrix
        for _ in range(100)
    ]
    mean, spread = found.noise(found.errors, seed=0)
    eigenvalues = np.linalg.eigvalsh(permuted)[:, ::-1]
    # The first has an SD of 0.09, so the two means differ with a standard error of 0.012.
    assert mean == pytest.approx(eigenvalues.mean(axis=0), abs=0.05)
    assert spread.mean() == pytest.approx(eigenvalues.std(axis=0).mean(), rel=0.2)
