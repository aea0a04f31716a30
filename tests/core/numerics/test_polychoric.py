import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from core.numerics.polychoric import LARGEST, cross_products, polychoric

THRESHOLDS = st.lists(st.integers(-4, 4), min_size=3, max_size=3, unique=True).map(
    lambda steps: np.sort(steps) / 3
)


@given(st.floats(-0.97, 0.97), st.floats(-1, 1), THRESHOLDS, THRESHOLDS)
def test_a_table_of_exact_chances_gives_back_its_correlation(rho, start, rows, columns):
    corners = np.stack(np.meshgrid([-9, *rows, 9], [-9, *columns, 9], indexing="ij"), axis=-1)
    below = multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf(corners)
    table = np.diff(np.diff(below, axis=0), axis=1).round(12).clip(0)
    found = polychoric(table[None], rows[None], columns[None], np.array([start]))
    assert found == pytest.approx([rho], abs=1e-3)


def test_perfect_agreement_ends_at_the_bound():
    tables, cuts = np.array([np.eye(3), np.eye(3)[::-1]]) * 20, np.tile([-0.43, 0.43], (2, 1))
    assert polychoric(tables, cuts, cuts, np.zeros(2)) == pytest.approx(
        [LARGEST, -LARGEST], abs=1e-4
    )


def test_missing_answers_are_in_no_cell():
    tables = cross_products(np.array([[0, 1], [0, 1], [1, -1], [1, 0]], dtype=np.int8), 2)
    assert tables[0, :, 1, :].tolist() == [[0, 2], [1, 0]]
