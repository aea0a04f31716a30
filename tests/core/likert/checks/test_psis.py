import numpy as np
import pytest
from arviz_stats.base import array_stats

from core.likert.checks.psis import leave_one_out
from tests.seeds import seeded


@pytest.mark.parametrize("draws", [100, 2000])
@pytest.mark.parametrize("spread", [0.05, 1, 3])
def test_it_agrees_with_arviz(draws, spread):
    log_likelihood = np.random.default_rng(seeded(0)).normal(-2, spread, (10, 1, draws))
    elpd, pareto_k, _ = array_stats.loo(log_likelihood)
    np.testing.assert_allclose(leave_one_out(np.exp(-log_likelihood[:, 0])), [elpd, pareto_k])


def test_a_likelihood_that_never_varies_is_its_own_prediction():
    elpd, pareto_k = leave_one_out(np.full((1, 1000), 4.0))
    assert elpd[0] == pytest.approx(np.log(0.25))
    assert pareto_k[0] < 0.7
