import numpy as np
import pytest
from scipy import stats

from core.slider.lab.monte_carlo import mean, pooled, root_mean, share
from tests.seeds import seeded


def test_a_mean_has_student_s_interval_and_skips_failures():
    values = [1.2, 0.7, 1.9, 1.1, 0.4]
    found = mean([*values, np.nan])
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert (found.se, found.replications) == pytest.approx((stats.sem(values), 5), rel=1e-5)


def test_one_replication_has_no_interval_and_none_has_no_value():
    assert mean([3.0]).value == 3
    assert np.isnan([mean([3.0]).low, share([1.0]).high, root_mean([]).value]).all()
    assert not mean([np.nan]).exists


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_a_share_of_replications_has_wilson_s_interval(hits):
    found = share(np.arange(20) < hits)
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-6)


def test_pooling_two_means_is_welch_s_interval():
    rng = np.random.default_rng(seeded(1))
    first, second = rng.normal(0, 1, 6), rng.normal(3, 4, 11)
    found = pooled([mean(first), mean(second)])
    welch = stats.ttest_ind(first, -second, equal_var=False).confidence_interval()
    assert (2 * found.low, 2 * found.high) == pytest.approx(welch, rel=1e-5)


def test_a_coverage_interval_holds_its_level_when_the_items_err_together():
    rng, studies = np.random.default_rng(seeded(2)), 1000
    errors = 0.7 * rng.normal(size=(studies, 20, 1)) + 0.51**0.5 * rng.normal(
        size=(studies, 20, 10)
    )
    found = [share(covered, units=10) for covered in (np.abs(errors) < 1.96).mean(axis=2)]
    held = np.mean([one.low <= 0.95 <= one.high for one in found])
    assert held > 0.95 - 3 * np.sqrt(0.95 * 0.05 / studies)
