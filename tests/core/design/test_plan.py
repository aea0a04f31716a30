import numpy as np
import pytest

from core.design.conjoint.analysis import analyse
from core.design.conjoint.study import prepare
from core.design.links import LINKS
from core.design.plan import Plan, Planned, read_attributes, simulated_study
from core.design.precision import outlook
from core.errors import InputError
from tests.conjoint import table_of
from tests.seeds import seeded


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Size: small,large (0,5)", Planned("Size", ("small", "large"), (0, 0.5))),
        ("Pack: 6; 12 (−1)", Planned("Pack", (6, 12), (0, -1))),
        ("Milk: cow (whole), oat", Planned("Milk", ("cow (whole)", "oat"), (0, 0))),
        ("Price: $998, $1,398 (-0.002 each)", Planned("Price", (998, 1398), slope=-0.002)),
        ("Price: 1 to 2,5 (-1)", Planned("Price", (1, 2.5), slope=-1, continuous=True)),
    ],
)
def test_attributes_are_read_as_typed(line, expected):
    assert read_attributes(f"\n {line} \n") == (expected,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1 to 40 part-worths"),
        ("Size small, large", "needs a name, a colon"),
        ("Size: small", "two or more different levels"),
        ("Size:", "two or more different levels"),
        ("Size: 1,2,3", "a comma and a space"),
        ("Size: small, small", "two or more different levels"),
        ("Size: small, large (1 per unit)", "a row of numbers"),
        ("Price: 100 to 900 (-0.9)", "would decide every choice"),
        ("Task: a, b", "already has a column “Task”"),
        ("Shop: " + ", ".join(map(str, range(50))), "1 to 40 part-worths"),
    ],
)
def test_senseless_attributes_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_attributes(text)


def test_a_simulated_study_has_the_planned_truth_and_standard_errors():
    attributes = read_attributes("Size: small, large (0.6), mid (0.2)\nPrice: 4, 6, 8 (-0.3 each)")
    plan = Plan(attributes, 3, price_spread=0.5, scale_use_sd=1.0, part_worth_sd=0.4)
    precision = outlook("logit", plan).scales["equal_shares"][5]
    table, request = simulated_study(plan, LINKS["logit"], precision.cuts, 600, 10, seeded())
    result = analyse(prepare(table_of(table), request), request)
    assert [term.name for term in result.terms] == [*precision.within]
    fitted = result.fits["logit"]
    estimates = (*fitted.part_worths, fitted.spreads[-1], fitted.readiness)
    for estimate, truth in zip(estimates, (-0.4, -0.6, -0.3, 0.2, 1.0), strict=True):
        assert abs(estimate.value - truth) < 4.5 * estimate.standard_error
    planned = [precision.standard_error(name, 600, 10) for name in precision.within]
    # A fit's own standard errors vary by about 4% with the SDs that it happens to estimate.
    assert [e.standard_error for e in fitted.part_worths] == pytest.approx(planned, rel=0.18)
    assert np.array(result.counts) / 6000 == pytest.approx(0.2, abs=0.05)


def test_a_simulated_study_past_the_limit_is_refused():
    with pytest.raises(InputError, match="120,000,000 rows, and the limit"):
        simulated_study(Plan(read_attributes("a: 1, 2")), LINKS["logit"], [0], 10**6, 30, 1)
