"""The decisions that need no sampling."""

import numpy as np
import pytest

from components.likert import methods, tables
from core.errors import InputError
from core.likert.models import Specification
from core.likert.request import LikertRequest
from core.likert.result import Strength
from core.likert.workflow.choosing import confirmed
from core.likert.workflow.preparation import Preparation
from core.tables.interpret import load
from tests.likert_runs import instrument, turned, unnamed

FIVE, THREE = ("a1", "a3", "a5", "a7", "a8"), ("a2", "a4", "a6")


def prepared(responses, **fields):
    preparation = Preparation(responses, LikertRequest.checked(**fields))
    return preparation._prepare()[1], preparation.result


def lopsided():
    """Five of eight items are worded the other way. Also returns the rightly keyed total."""
    responses = instrument("a", items=8, persons=300)
    return turned(responses, FIVE), responses.answers.sum(axis=1)


def agreement(responses, total):
    return np.corrcoef(responses.answers.sum(axis=1), total)[0, 1]


@pytest.mark.parametrize("workflow", [False, True])
def test_dimensions_are_found_from_the_answers_and_keyed_within(workflow):
    responses = unnamed(turned(instrument("abcd", items=8, persons=300), ["a1", "c2", "c3"]))
    fitted, result = prepared(responses, workflow=workflow)
    assert len({(item.name[0], item.dimension) for item in fitted.items}) == 4
    assert len({item.dimension for item in fitted.items}) == 4
    assert result.taken.flip == ("a1", "c2", "c3")
    assert "gave four dimensions" in methods.paragraph(result)


def test_one_item_can_be_moved_among_the_dimensions_that_were_found():
    responses = unnamed(instrument(persons=300))
    found = prepared(responses)[1].dimensions
    moved = prepared(responses, moves={"a1": found["b1"]})[1].dimensions
    assert moved == found | {"a1": found["b1"]}


def test_a_user_can_insist_on_one_dimension_and_no_subscale_is_reversed():
    responses = unnamed(instrument(items=5, persons=400, correlation=-0.4))
    fitted, result = prepared(responses, moves={})
    assert {item.dimension for item in fitted.items} == {""} and result.taken.flip == ()


def test_a_total_in_the_file_sets_the_direction():
    responses, total = lopsided()
    fitted, result = prepared(responses.replace(totals=[total]))
    assert result.taken.flip == FIVE and not result.structure.undecided
    assert agreement(fitted, total) == pytest.approx(1)


def test_without_a_total_the_direction_is_open_and_can_be_turned():
    responses, total = lopsided()
    assert prepared(responses)[1].structure.undecided == ("a",)
    for name in ("a", "trait"):
        assert agreement(prepared(responses, turn=[name])[0], total) == pytest.approx(1)


def test_a_typed_key_is_not_advised_against():
    responses, _ = lopsided()
    result = prepared(responses, flip=FIVE)[1]
    assert result.recommended.flip == FIVE
    assert not result.still_against and not result.structure.undecided
    assert prepared(responses, flip=FIVE[:4])[1].recommended.flip == FIVE
    assert prepared(responses, flip=(*FIVE, "a2"))[1].recommended.flip in (FIVE, THREE)


def test_reversals_made_on_reading_are_kept_and_reported():
    result = prepared(lopsided()[0].mirrored(FIVE))[1]
    assert result.taken.flip == result.recommended.flip == ()
    assert "reverse-scored a1, a3, a5, a7 and a8" in methods.paragraph(result)
    decisions = tables.decisions(result)["Decision"].tolist()
    assert "Reverse a1, a3, a5, a7 and a8" in decisions and "Reverse no item" not in decisions


def test_a_duplicate_counts_once_unless_it_is_kept(simulated_data):
    responses = load(simulated_data / "faults/fits/duplicate-item.csv")
    fitted, result = prepared(responses)
    assert result.taken.redundant == ("q_2",) and "q_2" not in fitted.names
    assert "q_2" in prepared(responses, redundant=[])[0].names


def test_straight_lines_are_refused_with_their_cause(simulated_data):
    with pytest.raises(InputError, match=r"repeat those to q_1.*one answer throughout"):
        prepared(load(simulated_data / "faults/fits/all-straight-lined.csv"))


def test_an_item_that_is_weak_only_in_a_sample_is_kept():
    responses = instrument("a", items=6, persons=600)
    responses.answers[:, 0] = np.random.default_rng(0).permutation(responses.answers[:, 0])
    in_sample = Strength(specification=Specification(), loadings={}, weak=("a1", "a2"))
    assert confirmed(in_sample, prepared(responses)[1].structure).weak == ("a1",)
