from itertools import product

import numpy as np
import pytest

from core.instrument.fitting import fit
from core.instrument.importing import read_instrument
from core.instrument.scale import t_score
from core.instrument.sums import sum_tables
from core.likert.curves import category_probabilities
from tests.instruments import parameters, saved
from tests.questionnaires import draw
from tests.seeds import seeded

MANUAL = "41.0 49.0 51.8 53.9 55.7 57.3 58.9 60.5 62.2 63.9 65.7 67.5 69.4 71.2 73.3 75.7 79.4"


def test_promis_depression_4a_as_its_manual_prints_it(public_data):
    path = public_data / "instrument/promis_depression_parameters.csv"
    bank = read_instrument(path.read_bytes(), path.name).instrument()
    (table,) = sum_tables(bank.subset(["EDDEP04", "EDDEP06", "EDDEP29", "EDDEP41"]))
    *printed, last = MANUAL.split()
    assert table.sums.tolist() == list(range(4, 21))
    assert [f"{t:.1f}" for t in t_score(table.means[:-1])] == printed
    assert t_score(table.means[-1]) == pytest.approx(float(last), abs=0.15)


def test_a_table_is_the_posterior_over_all_patterns_with_that_sum():
    known, theta = parameters(3, points=4), np.linspace(-6, 6, 601)
    thresholds = known.filter(like="b").to_numpy()
    chances = category_probabilities("cumulative", theta[:, None], known["a"], thresholds)
    joint = np.zeros((10, theta.size))
    for pattern in product(range(4), repeat=3):
        joint[sum(pattern)] += chances[:, range(3), pattern].prod(axis=1) * np.exp(-(theta**2) / 2)
    joint /= joint.sum(axis=1, keepdims=True)
    (table,) = sum_tables(saved(known).instrument())
    assert table.exact
    np.testing.assert_allclose(table.means, joint @ theta, atol=1e-5)
    np.testing.assert_allclose(table.sds**2, joint @ theta**2 - table.means**2, atol=1e-5)


def test_the_table_of_sliders_is_calibrated():
    drawn = draw("samejima", np.eye(1), 3000, np.random.default_rng(seeded()), items=5)
    (table,) = sum_tables(fit(drawn.responses).instrument)
    sums = drawn.responses.answers.sum(axis=1)
    means, sds = (np.interp(sums, table.sums, own) for own in (table.means, table.sds))
    assert len(table.sums) == 101 and not table.exact
    assert np.std((drawn.theta[:, 0] - means) / sds) == pytest.approx(1, abs=0.07)
