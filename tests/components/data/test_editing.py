from types import SimpleNamespace

import pytest

from components.data import editing
from components.data import source as sources
from components.data.choices import Choices
from components.data.columns import rows_of
from components.data.controls import controls
from core.errors import InputError
from core.runs.uploads import Upload
from core.tables.reading import Reading
from tests.tables import content_of, ratings, with_id

LIKERT = with_id(ratings()).assign(group=["a", "b"] * 30, extra=[1, 5, 3] * 20)


class Uploads:
    """Stands in for a visitor's workspace, and counts how often the file is read."""

    def __init__(self, key):
        self.key, self.reads = key, 0

    def get(self, key):
        if key != self.key:
            raise InputError("This table is not here.")
        return Upload(key, "a.csv", 1)

    def content(self, key):
        self.reads += 1
        return content_of(LIKERT)


@pytest.fixture
def uploads(monkeypatch, request):
    mine = Uploads(request.node.name)
    monkeypatch.setattr(sources, "workspace", lambda: SimpleNamespace(uploads=mine))
    return mine


def edit(choices, cells=None, **values):
    """The choices after some controls and grid cells were changed."""
    shown = sources.source(choices.current, choices.reading(choices.current))
    entered = {control.key: control.value for control in controls(shown)} | values
    rows = [row | (cells or {}).get(row["name"], {}) for row in rows_of(shown)]
    return editing.edited(choices, entered, {}, rows)


def responses(choices):
    return sources.source(choices.current, choices.reading(choices.current)).found.responses


def test_untouched_controls_change_nothing(uploads):
    choices = Choices(uploads=(uploads.key,))
    assert edit(choices) == choices


def test_edits_that_arrive_together_all_count_and_parse_nothing_again(uploads):
    cells = {"q1": {"reversed": True}, "q2": {"role": "Covariate"}, "extra": {"role": "Item"}}
    choices = edit(Choices(uploads=(uploads.key,)), cells, high=7)
    found = responses(choices)
    assert found.names == ("q1", "q3", "q4", "q5", "extra")
    assert found.answers[:, 0].tolist() == (8 - LIKERT.q1).tolist()
    assert set(found.covariates) == {"group", "q2"}
    assert edit(choices) == choices
    assert uploads.reads == 1


def test_one_click_answers_a_question(uploads):
    uploads.content = lambda key: content_of(ratings(low=110, high=690) / 100)
    choices = edit(Choices(uploads=(uploads.key,)), answer="1 to 7")
    assert choices.reading(uploads.key) == Reading(bounds=(1, 7))
    assert edit(choices) == choices


@pytest.mark.parametrize("control", [{"kind": "mixed"}, {"blocks": ["0", "1"]}])
def test_sliders_and_likert_items_can_be_taken_together(uploads, control):
    frame = ratings().join(ratings(items=3, low=0, high=100, stem="vas"))
    uploads.content = lambda key: content_of(frame)
    found = responses(edit(Choices(uploads=(uploads.key,)), **control))
    assert [item.kind for item in found.items] == ["likert"] * 5 + ["slider"] * 3


def test_the_id_can_be_moved_and_removed(uploads):
    choices = edit(Choices(uploads=(uploads.key,)), {"group": {"role": "Id"}})
    assert responses(choices).ids[:2] == ("a", "b")
    assert responses(edit(choices, {"group": {"role": "Not used"}})).ids[:2] == ("1", "2")


def test_a_cached_table_is_still_only_its_owners(uploads):
    key = uploads.key
    sources.source(key, Reading())
    uploads.key = "another"
    with pytest.raises(InputError, match="not here"):
        sources.source(key, Reading())


def test_the_address_holds_the_choices():
    reading = Reading(items=("Größe?",), bounds=(0, 7))
    choices = Choices(uploads=("a", "b"), shown="b", options={"slider": {"bins": "4"}})
    choices = choices.with_reading(reading)
    assert Choices.from_query(choices.query()) == choices


@pytest.mark.parametrize("token", ["", "x", "é", ["a", "b"], "eNqrrgUAAXUA"])
def test_a_broken_address_falls_back_on_the_proposal(token):
    assert Choices.from_query({"upload": "a", "choices": token}) == Choices(uploads=("a",))
