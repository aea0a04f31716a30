from itertools import combinations

import numpy as np
import pytest

from core.errors import InputError
from core.instrument.saved.analysis import tabulate
from core.instrument.saved.request import InstrumentRequest
from tests.instruments import answers, parameters, saved, scored
from tests.seeds import seeded


def shortened(table, **choices):
    return tabulate(InstrumentRequest.checked(instrument=saved(table), **choices))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("points", "dimension"), [(2, "x"), (5, "x"), (3, [*"xy"] * 5)])
def test_the_form_is_within_a_hundredth_of_the_best(seed, points, dimension):
    rng = np.random.default_rng(seeded(seed))
    bank = shortened(parameters(10, points, rng, dimension=dimension)).bank
    forms = [
        bank.precision([bank.names[item] for item in form])
        for form in combinations(range(10), 4)
        if len(set(bank.traits[list(form)])) == len(bank.dimensions)
    ]
    best = max(form.reliability.mean() for form in forms)
    assert bank.precision(bank.choose(4)).reliability.mean() >= 0.99 * best
    least = min((form.error_at(65) ** 2).sum() for form in forms)
    assert (bank.precision(bank.choose(4, cut=65)).error_at(65) ** 2).sum() <= 1.01 * least


def test_reliability_and_agreement_are_those_of_simulated_persons():
    # Items with a floor, as in clinical banks, are where simpler formulas fail.
    table, rng = parameters(12), np.random.default_rng(seeded())
    table[["b1", "b2", "b3", "b4"]] += 1.5
    table["a"] *= 1.6
    result, theta = shortened(table, length=3), rng.normal(size=8000)
    frame = answers(table, theta, rng)
    short, full = (scored(own, frame) for own in (result.instrument, saved(table)))
    assert result.precision.reliability[0] == pytest.approx(1 - (short.sds**2).mean(), abs=0.02)
    agreement = np.corrcoef(short.means[:, 0], full.means[:, 0])[0, 1]
    assert result.precision.agreement(result.origin.precision) == pytest.approx(agreement, abs=0.02)
    assert np.polyfit(short.means[:, 0], theta, 1) == pytest.approx([1, 0], abs=0.04)


def test_pins_and_bars_hold_and_the_weakest_dimension_is_covered():
    table = parameters(6, dimension=[*"xxxxxy"], a=[1, 2, 2, 2, 3, 0.1])
    names = shortened(table, length=3, pin=["q1"], bar=["q5"]).bank.names
    assert {"q1", "q6"} < set(names) and "q5" not in names


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"length": 1}, "at least 2 items"),
        ({"length": 2, "pin": ["q1", "q2"]}, "at least 3 items"),
        ({"length": 5}, "only 4 items"),
        ({"length": 2, "bar": ["q4"]}, "Every item of y is barred"),
        ({"length": 2, "pin": ["q1"], "bar": ["q1"]}, "both pinned and barred"),
        ({"length": 2, "pin": ["z"]}, "No item matches"),
        ({"cut": 60}, "need a length"),
    ],
)
def test_an_impossible_form_is_refused(choices, words):
    with pytest.raises(InputError, match=words):
        shortened(parameters(4, dimension=[*"xxxy"]), **choices)
