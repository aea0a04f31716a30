import numpy as np
import pytest
from scipy import stats

from core.likert.comparison import Comparison, Ranked, stacking_weights
from tests.seeds import seeded


def test_stacking_finds_the_mixture_that_made_the_data():
    generator = np.random.default_rng(seeded(0))
    values = generator.normal(generator.choice([-2, 2], 20_000, p=[0.7, 0.3]))
    weights = stacking_weights(stats.norm.logpdf(values, [[-2], [2], [9]]))
    assert weights == pytest.approx([0.7, 0.3, 0], abs=4 * (0.21 / len(values)) ** 0.5)


def test_stacking_meets_the_optimality_conditions_for_close_rivals():
    pointwise = np.random.default_rng(seeded(0)).normal(-1, 0.1, (6, 3000))
    weights = stacking_weights(pointwise)
    gain = (np.exp(pointwise) / (weights @ np.exp(pointwise))).mean(axis=1)
    assert gain.max() < 1 + 1e-6
    assert gain[weights > 1e-6] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("behind", "tied"),
    [([(3, 0.1)], 2), ([(10, 8)], 2), ([(10, 2)], 1), ([(10, 2), (30, 40)], 1)],
    ids=["negligible", "within its error", "beaten", "not past a beaten one"],
)
def test_the_one_rule_for_a_tie(behind, tied):
    rows = [
        Ranked.model_construct(difference=-gap, difference_se=error)
        for gap, error in [(0, 0), *behind]
    ]
    assert len(Comparison(rows=rows).tied) == tied
