import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba import njit

from core.numerics.vector_math import exponentiate, sum_of_logs
from tests.seeds import seeded


@njit
def compiled_exp(values):
    out = np.empty_like(values)
    exponentiate(values, out)
    return out


@njit
def compiled_sum_of_logs(values):
    return sum_of_logs(values)


@given(arrays(float, st.integers(0, 70), elements=st.floats(-700, 700)))
def test_the_exponential_matches_numpy(values):
    np.testing.assert_allclose(compiled_exp(values), np.exp(values), rtol=2e-13)


def test_the_exponential_overflows_but_does_not_underflow():
    found = compiled_exp(np.array([-np.inf, 711, 1e9]))
    np.testing.assert_allclose(found, [np.exp(-700), np.inf, np.inf])


@pytest.mark.parametrize("centre", [-600, 0, 0.69, 600])
def test_long_sums_of_logs_neither_overflow_nor_underflow(centre):
    logs = np.random.default_rng(seeded(0)).normal(centre, 0.001, 25_001)
    assert compiled_sum_of_logs(np.exp(logs)) == pytest.approx(logs.sum(), rel=1e-12, abs=1e-9)
