import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.design.conjoint.market import (
    Buying,
    coded,
    demand,
    importances,
    market_from,
    shares,
    willingness_to_pay,
)
from core.design.links import LINKS
from core.design.simulate import draw_answers
from core.errors import InputError
from tests.conjoint import result_of, simulated_study
from tests.seeds import seeded

PRODUCTS = [("1", "1", 1.0), ("2", "2", 2.0), ("3", "3", 1.5)]


@pytest.fixture(scope="module")
def result():
    return result_of(simulated_study("cloglog", np.random.default_rng(seeded()), 150, 10, 1.0, 0.5))


def everything(result, population, key="cloglog"):
    found = shares(population, coded(result.attributes, PRODUCTS), Buying(LINKS[key], 2))
    return [*found.choice, *found.purchase, found.nothing]


def people(fitted, count):
    """Part-worths and scale use, drawn from the fitted population."""
    matrix, rng = fitted.population.own_matrix, np.random.default_rng(seeded(2))
    return matrix[:, :1] + matrix[:, 1:] @ rng.standard_normal((matrix.shape[1] - 1, count))


@pytest.mark.parametrize("key", LINKS)
def test_shares_are_those_of_simulated_shoppers(result, key):
    fitted, count = result.fits[key], 400_000
    own, cuts = people(fitted, count), [cut.value for cut in fitted.cuts]
    utility = coded(result.attributes, PRODUCTS) @ own[:-1] + own[-1]
    chosen, ratings = draw_answers(LINKS[key], utility, cuts, np.random.default_rng(seeded(3)))
    counts = np.hstack(
        [np.bincount(chosen), np.bincount(chosen, ratings > 2), (ratings <= 2).sum()]
    )
    found = [share.value for share in everything(result, fitted.population, key)]
    assert found == pytest.approx(counts / count, abs=0.005)


def test_importance_is_the_mean_of_the_respondents_own(result):
    own, prices = people(result.best, 100_000), result.attributes[2].values
    a, b = (np.ptp([0 * own[0], *own[first : first + 2]], axis=0) for first in (0, 2))
    ranges = np.array([a, b, np.abs(own[4]) * (prices[-1] - prices[0])])
    found = [one.value for one in importances(result.best.population, result.attributes)]
    assert found == pytest.approx((ranges / ranges.sum(axis=0)).mean(axis=1), abs=0.005)


def test_standard_errors_agree_with_finite_differences(result):
    def estimates(population):
        worth = willingness_to_pay(population, 4).values()
        return [
            *everything(result, population),
            *importances(population, result.attributes),
            *worth,
        ]

    population = result.fits["cloglog"].population
    moved = [
        [
            one.value
            for one in estimates(population.replace(parameters=population.parameters + step))
        ]
        for step in 1e-7 * np.eye(len(population.parameters))
    ]
    gradients = (np.array(moved) - [one.value for one in estimates(population)]).T / 1e-7
    errors = [one.standard_error for one in estimates(population)]
    assert errors == pytest.approx(population.standard_errors(gradients), rel=1e-3)


def test_the_ends_of_willingness_to_pay_are_just_rejected(result):
    population = result.best.population
    change, worth = population.means_and_cuts, willingness_to_pay(population, 4)[0]
    for end, side in ((worth.low, 1), (worth.high, -1)):
        contrast = change[0] + end * change[4]
        z = contrast @ population.parameters / population.standard_errors(contrast)
        assert z == pytest.approx(side * population.multiplier)
    assert willingness_to_pay(population, 0) == {}
    assert willingness_to_pay(population.replace(covariance=1e4 * population.covariance), 4) == {}


def test_demand_falls_with_price(result):
    fitted = result.fits["cloglog"]
    buying = Buying(LINKS["cloglog"], 2)
    curve = demand(fitted.population, result.attributes, PRODUCTS, buying, product=1, price=2)
    assert np.all(np.diff([share.value for share in curve.values()])[:6] < 0)


@given(prices=st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=6), cut=st.integers(0, 3))
@pytest.mark.filterwarnings("error")
def test_any_market_has_shares_that_sum_to_one(result, prices, cut):
    products = coded(result.attributes, [("2", "1", price) for price in prices])
    found = shares(result.fits["cloglog"].population, products, Buying(LINKS["cloglog"], cut))
    for whole in (found.choice, [*found.purchase, found.nothing]):
        assert sum(share.value for share in whole) == pytest.approx(1)
        assert all(-1e-9 <= s.low <= s.value <= s.high <= 1 + 1e-9 for s in whole)


@pytest.mark.parametrize(
    ("products", "buying", "message"),
    [
        ([{"a": "1"}], None, "needs a value for each of “a”, “b” and “price”"),
        ([{"a": "4", "b": "1", "price": "1"}], None, "“a” cannot be “4”. Give one of 1, 2 and 3"),
        ([{"a": "1", "b": "1", "price": "low"}], None, "Give a number"),
        ([], 1, "Choose one of 2, 3, 4 and 5"),
    ],
)
def test_a_senseless_market_is_refused(result, products, buying, message):
    with pytest.raises(InputError, match=message):
        market_from(result.attributes, result.used_codes, products, buying)
