import numpy as np
import pytest

from core.records import Array, Record
from core.runs.differences import differences


class Part(Record):
    values: Array = np.array([1000, np.nan, 0])
    count: int = 100_000
    mean: float | None = 0.5
    seconds: float = 1


class Whole(Record):
    parts: dict[str, tuple[Part, ...]]


def found(stored, fresh, added=True):
    stored, fresh = (Whole(parts={"a": (part,)}) for part in (stored, fresh))
    return list(differences(stored, fresh, added=added))


def test_rounding_and_timing_make_no_difference():
    assert found(Part(), Part(values=[1000.01, np.nan, 1e-6], mean=0.500001, seconds=9)) == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("values", [1000, np.nan, 0.001]),
        ("values", [1000, 0, 0]),
        ("values", [[1000, np.nan, 0]]),
        ("count", 100_001),
        ("mean", 0.501),
        ("mean", None),
    ],
)
def test_a_change_is_found_and_placed(name, value):
    assert found(Part(), Part(**{name: value})) == [f".parts[a][0].{name}"]


def test_another_number_of_parts_is_a_difference():
    one, two = (Whole(parts={"a": (Part(),) * count}) for count in (1, 2))
    assert list(differences(one, two, added=True)) == [".parts[a]"]


def test_fields_that_were_not_stored_can_be_left_out():
    assert found(Part(count=1), Part(count=2, mean=3), added=False) == [".parts[a][0].count"]
