from dataclasses import replace

import pytest

from core.runs.kinds import KINDS
from core.tables.read import read_table
from core.tables.reading import Reading
from tests.tables import content_of, ratings

MIXED = ratings().join(ratings(low=0, high=100, items=3, stem="vas", seed=1))
BOTH = replace(KINDS["slider"], key="both", accepts=("slider", "likert"))


def prepared(kind, frame, /, **choices):
    reading = Reading(**choices)
    return kind.prepare(read_table(content_of(frame), "a.csv", reading), reading, None)


@pytest.mark.parametrize("key", ["slider", "likert"])
def test_a_kind_that_accepts_one_type_reads_every_item_as_that(key):
    assert prepared(replace(KINDS[key], key="other"), ratings(), kind="mixed").kind == key


def test_a_kind_that_accepts_both_gets_each_item_as_its_own_type():
    responses = prepared(BOTH, MIXED)
    assert [item.kind for item in responses.items] == ["likert"] * 5 + ["slider"] * 3
    assert (
        responses.kind == "mixed" and responses.without(["vas1", "vas2", "vas3"]).kind == "likert"
    )
    assert BOTH.takes(responses) and not KINDS["slider"].takes(responses)
    assert prepared(BOTH, ratings()).kind == "likert"
    assert prepared(BOTH, ratings(), kind="slider").kind == "slider"
