import numpy as np
import pytest

from core.errors import InputError
from core.measurement.screening import Limits, varying
from tests.structures import drawn, table


def test_constant_and_empty_items_are_left_out_with_a_note():
    values = drawn(np.eye(5), 20, seed=0)
    values[:, 0], values[:, 1], values[1:, 2] = 3, np.nan, np.nan
    kept, notes = varying(table(values))
    assert kept.names == ("q4", "q5")
    assert notes == ["Left out for having no answers that differ: q1, q2 and q3."]
    assert varying(table(values), keep_lone_answers=True)[0].names == ("q3", "q4", "q5")
    assert varying(kept)[1] == []


@pytest.mark.parametrize(
    ("persons", "items", "dimensions", "message"),
    [
        (10, 1, 1, "at least 2 items whose answers vary, and has 1"),
        (9, 4, 1, "at least 10 persons with answers, and has 9"),
        (10, 5, 1, "5 items, and the limit is 4"),
        (10, 4, 3, "3 dimensions, and the limit is 2"),
        (11, 4, 1, "44 answers, and the limit is 40"),
    ],
)
def test_one_past_a_limit_is_refused_by_name(persons, items, dimensions, message):
    limits = Limits(least_persons=10, most_items=4, most_answers=40, most_dimensions=2)
    limits.check(table(np.ones((10, 4))), 2)
    with pytest.raises(InputError, match=message):
        limits.check(table(np.ones((persons, items))), dimensions)
