import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from core.likert.sampling.convergence import convergence
from tests.seeds import seeded


@pytest.mark.parametrize("autocorrelation", [-0.6, 0, 0.5, 0.9])
@pytest.mark.parametrize("decimals", [1, 15], ids=["ties", "distinct"])
def test_it_agrees_with_arviz(autocorrelation, decimals):
    noise = np.random.default_rng(seeded()).standard_t(4, size=(12, 4, 1002))
    draws = lfilter([1], [1, -autocorrelation], noise).round(decimals)
    found = convergence(draws)
    np.testing.assert_allclose(found.rhat, array_stats.rhat(draws), rtol=1e-5)
    np.testing.assert_allclose(found.ess_bulk, array_stats.ess(draws), rtol=1e-3)
    tail = array_stats.ess(draws, method="tail", prob=0.05)
    np.testing.assert_allclose(found.ess_tail, tail, rtol=1e-3)


def test_a_chain_that_is_elsewhere_wider_or_stuck_is_noticed():
    draws = np.random.default_rng(seeded()).normal(size=(3, 4, 500))
    draws[0, 0] += 1
    draws[1, 0] *= 3
    draws[2, 0] = 0.1
    assert (convergence(draws).rhat > 1.05).all()
