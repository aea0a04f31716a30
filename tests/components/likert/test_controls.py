import pytest

from components.likert import controls
from components.likert.panels import PANELS
from core.errors import InputError
from core.likert.request import LikertRequest
from core.likert.result import LikertResult
from tests.likert_runs import example_run

pytestmark = pytest.mark.slow


@pytest.fixture
def result():
    return example_run()[0]


def having(component, key):
    return [own for own in component._traverse() if key in (getattr(own, "id", None) or ())]


def request_after(result, action, key, **edits):
    """The request that a button makes, with the panel's inputs as shown but for the edits."""
    shown = having(controls.panel(result, key), "likert-panel") if action == "apply" else []
    values = {own.id["name"]: own.value for own in shown} | edits
    return result.request.replace(**controls.changes(result, action, key, values))


@pytest.mark.parametrize("key", PANELS)
def test_applying_an_untouched_panel_keeps_what_was_decided(result, key):
    request, taken = dict(request_after(result, "apply", key)), dict(result.taken)
    for field in PANELS[key].fields:
        assert request[field] == taken.get(field, dict(result.request)[field])


def test_ticked_neighbours_join_into_one_merge(result):
    request = request_after(result, "apply", "merge", **{"scale-0": ["1", "2", "4"]})
    assert [merge.codes for merge in request.merge] == [(1, 2, 3), (4, 5)]


@pytest.mark.parametrize(
    ("row", "item", "home"), [(0, "warmth_1", "calm"), (2, "calm_1", "warmth")]
)
def test_an_item_goes_to_the_dimension_that_it_was_added_to(result, row, item, home):
    members = [name for name, own in result.dimensions.items() if own == home]
    request = request_after(result, "apply", "moves", **{f"items-{row}": [*members, item]})
    assert request.moves == {item: home}


def test_a_dimension_can_be_added_and_renamed(result):
    edits = {"name-3": "new", "items-3": ["drive_4", "drive_5"], "name-0": "ease"}
    moves = request_after(result, "apply", "moves", **edits).moves
    assert moves == {f"calm_{k}": "ease" for k in range(1, 5)} | {
        "drive_4": "new",
        "drive_5": "new",
    }


@pytest.mark.parametrize(
    ("key", "edits", "message"),
    [
        ("merge", {"scale-0": ["1", "2", "3", "4"]}, "at least two"),
        ("moves", {"name-0": " "}, "no name"),
        ("candidates", {"candidates": []}, "at least one model"),
        ("priors", {"person_sd": 0}, "Person sd"),
    ],
)
def test_senseless_entries_are_refused_in_words(result, key, edits, message):
    with pytest.raises(InputError, match=message):
        request_after(result, "apply", key, **edits)


def undo_buttons(result):
    buttons = having(controls.ledger(result), "likert-action")
    return {own.id["panel"]: own.id["likert-action"] for own in buttons}


def test_recommended_changes_can_be_undone(result):
    assert undo_buttons(result) == {"merge": "clear", "drop": "clear", "dif": "clear"}
    assert request_after(result, "clear", "drop").drop == ()


def test_a_decision_that_stopped_the_analysis_can_be_undone(result):
    request = LikertRequest(workflow=True, structure="bifactor", drop=("calm_[123]",), seed=7)
    stopped = LikertResult(**dict(example_run()[1][0]) | {"request": request})
    assert undo_buttons(stopped).items() >= {"drop": "reset", "model": "reset", "": "all"}.items()
    assert request_after(stopped, "all", "") == LikertRequest(workflow=True, seed=7)
