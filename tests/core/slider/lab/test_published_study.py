"""The 18 conditions against the IRW vignette, which ran each of them once.

A published figure is one draw. It must lie in the interval that our replications predict for a
further one, with a 1% chance of a false alarm over all comparisons together.
"""

import numpy as np
import pytest
from scipy import stats

from core.slider.lab.analysis import analyse
from core.slider.lab.monte_carlo import pooled
from core.slider.lab.request import LabRequest
from tests.seeds import seeded

pytestmark = pytest.mark.slow

REPLICATIONS = 8
MODELS = ("linear", "beta_item", "samejima", "mueller")
SCORES = {
    ("beta_fixed", "beta_item"): (-1.66, -1.37, -1.37, -1.42),
    ("samejima",): (-1.51, -1.32, -1.31, -1.33),
    ("mueller",): (-1.89, -1.78, -1.75, -1.78),
}
# By condition. Where the vignette gives a range for the three bounded models, its middle.
COSTS = {17: (0.20, 0.09, 0.09, 0.09), 18: (0.17, 0.135, 0.135, 0.135)}
COMPARISONS = len(MODELS) * (len(SCORES) + len(COSTS))


@pytest.fixture(scope="module")
def result():
    request = LabRequest.checked(
        preset="grid", protocol="published", replications=REPLICATIONS, seed=seeded()
    )
    return analyse(None, request)


def reach(independent_means):
    """How far one further run may lie from the sum of these means."""
    variances = np.array([mean.se for mean in independent_means]) ** 2
    freedom = (REPLICATIONS - 1) * variances.sum() ** 2 / (variances**2).sum()
    return stats.t.isf(0.005 / COMPARISONS, freedom) * np.sqrt(variances.sum() * (REPLICATIONS + 1))


def test_no_fit_fails(result):
    assert len(result.findings) == 18
    assert result.failed_fits == 0


def test_the_true_model_recovers_the_difficulties(result):
    correlations = [one.true.recovery["difficulty"].correlation.value for one in result.clean]
    assert len(correlations) == 16
    assert min(correlations) > 0.96


@pytest.mark.parametrize("generators", SCORES)
def test_the_mean_scores_agree(result, generators):
    own = [one for one in result.clean if one.condition.generator in generators]
    for model, published in zip(MODELS, SCORES[generators], strict=True):
        means = [one.models[model].log_prob for one in own]
        assert pooled(means).value == pytest.approx(published, abs=reach(means) / len(own)), model


@pytest.mark.parametrize("generators", SCORES)
def test_rmse_hardly_tells_the_models_apart(result, generators):
    own = [one for one in result.clean if one.condition.generator in generators]
    means = [pooled([one.models[model].rmse for one in own]) for model in MODELS]
    # The expected spread is itself about the vignette's 0.01, so ours may pass that by chance.
    assert np.ptp([mean.value for mean in means]) < 0.01 + 3 * max(mean.se for mean in means)


@pytest.mark.parametrize("number", COSTS)
def test_the_costs_agree(result, number):
    for model, published in zip(MODELS, COSTS[number], strict=True):
        clean, distorted = (result.findings[n - 1].models[model] for n in (1, number))
        # The vignette drew its distorted tables afresh, so both scores bring their own error.
        allowed = reach([clean.log_prob, distorted.log_prob]) / -clean.log_prob.value
        assert distorted.cost.relative.value == pytest.approx(published, abs=allowed), model
        # One improper fit can cost so much that Student's interval reaches below zero.
        cost = distorted.cost.log_prob
        assert (cost.value if distorted.improper else cost.low) > 0, model
