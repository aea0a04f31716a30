import numpy as np
import pytest
from pydantic import Field

from core.errors import InputError
from core.records import Array, Record, fingerprint
from tests.records import round_trip


class Sample(Record):
    size: int = Field(1, ge=1)
    score: float = float("nan")
    columns: dict[str, Array] = {}


def test_arrays_and_missing_numbers_survive_storage():
    column = np.array([[1.5, np.nan], [-np.inf, 0]], dtype=np.float32)
    stored = round_trip(Sample(columns={"a": column, "b": column.T}))
    assert np.isnan(stored.score)
    np.testing.assert_array_equal(stored.columns["a"], column, strict=True)
    np.testing.assert_array_equal(stored.columns["b"], column.T, strict=True)


def test_fingerprint_follows_content():
    one, same, other = (Sample(columns={"a": np.array([value])}) for value in (1.0, 1.0, 2.0))
    assert fingerprint(one, 3) == fingerprint(same, 3)
    assert fingerprint(one, 3) != fingerprint(other, 3)
    assert fingerprint(one, 3) != fingerprint(one, 4)


def test_a_bad_value_is_refused_in_words():
    with pytest.raises(InputError, match=r"^Size: input should be greater than or equal to 1\.$"):
        Sample().replace(size=0)
