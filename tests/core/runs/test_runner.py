"""The runner and its dispatcher, on a real cluster of three workers."""

import threading
from dataclasses import replace

import psutil
import pytest

from core.runs.cluster import connected
from core.runs.dispatcher import Dispatcher
from core.runs.kinds import KINDS
from core.runs.runner import Runner
from core.runs.settings import Settings
from tests.serving import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def dispatcher():
    with connected(Settings(workers=3)) as client:
        yield Dispatcher(client)


@pytest.fixture(autouse=True)
def runner(dispatcher, store, toy, tmp_path):
    wait_for(lambda: len(dispatcher.count_workers()) == 3)
    stop = threading.Event()
    thread = threading.Thread(target=Runner(store, dispatcher).serve, args=(stop,))
    thread.start()
    yield
    store.query("UPDATE analyses SET cancelled = 1")
    wait_for(lambda: not store.query("SELECT 1 FROM jobs WHERE state = 'running'"))
    stop.set()
    thread.join()


@pytest.fixture
def noted(tmp_path):
    """The ids of the processes that noted an event."""
    return lambda event: [
        int(word) for path in tmp_path.glob(event) for word in path.read_text().split()
    ]


def ended(workspace, key):
    wait_for(lambda: not workspace.analysis(key).pending)
    return workspace.analysis(key)


def test_a_job_shows_progress_and_partial_results_and_ends_with_its_files(visitor, toy, tmp_path):
    ann = visitor("a")
    key = ann.submit(toy("quick", "held"))
    wait_for(lambda: ann.analysis(key).fraction == 0.75)
    assert ann.analysis(key).message == "Toying"
    assert ann.analysis(key).outcome().result.names == ("quick",)
    (tmp_path / "go-held").touch()
    analysis = ended(ann, key)
    assert analysis.outcome().result.names == ("held", "quick")
    assert analysis.attachment("names.txt").read_bytes() == b"held quick"


def test_forty_ask_for_one_fit_and_one_cancels(visitor, toy, tmp_path, noted):
    room = [visitor(str(number)) for number in range(40)]
    keys = [student.submit(toy("held")) for student in room]
    wait_for(lambda: noted("started-held"))
    room[0].cancel(keys[0])
    room[1].delete(keys[1])
    assert ended(room[0], room[0].submit(toy("later"))).state == "done"
    (tmp_path / "go-held").touch()
    assert {ended(*pair).state for pair in zip(room[2:], keys[2:], strict=True)} == {"done"}
    assert room[0].analysis(keys[0]).state == "cancelled"
    assert len(noted("started-held")) == 1


def test_cancelling_stops_the_call_and_resuming_runs_it_again(visitor, toy, tmp_path, noted):
    ann = visitor("a")
    key = ann.submit(toy("held"))
    wait_for(lambda: noted("started-held"))
    ann.cancel(key)
    wait_for(lambda: noted("ended-held"))
    (tmp_path / "go-held").touch()
    ann.resume(key)
    assert ended(ann, key).state == "done"


def test_deleting_a_running_job_stops_it_and_leaves_no_file(visitor, toy, store, noted):
    ann = visitor("a")
    key = ann.submit(toy("held"))
    wait_for(lambda: noted("started-held"))
    ann.delete(key)
    wait_for(lambda: noted("ended-held"))
    assert list(store.jobs.iterdir()) == []


def test_a_long_workflow_does_not_starve_a_short_job(visitor, toy, noted):
    slow = visitor("a").submit(toy(*(f"held{number}" for number in range(6)), long=True))
    wait_for(lambda: len(noted("started-held*")) == 2)
    assert ended(visitor("b"), visitor("b").submit(toy("one", "two"))).state == "done"
    assert visitor("a").analysis(slow).state == "running"


def test_each_waiting_visitor_has_a_place_in_the_queue(visitor, toy):
    room = [visitor(str(number)) for number in range(8)]
    keys = [student.submit(toy("held", seed=seed)) for seed, student in enumerate(room)]
    wait_for(lambda: room[3].analysis(keys[3]).state == "running")
    places = [one.waiting(one.analysis(key))[0] for one, key in zip(room, keys, strict=True)]
    assert places[4:] == [1, 2, 3, 4]


def test_a_changed_request_repeats_only_the_calls_that_changed(visitor, toy, noted):
    ann = visitor("a")
    key = ann.submit(toy("first", "second", long=True))
    ended(ann, key)
    ann.revise(key, calls=("first", "third"))
    assert ended(ann, key).outcome().result.names == ("first", "third")
    ann.revise(key, calls=("first", "second"))
    assert ended(ann, key).outcome().result.names == ("first", "second")
    assert len(noted("started-*")) == 3


def test_a_new_revision_reuses_neither_the_job_nor_its_calls(visitor, toy, noted, monkeypatch):
    ann = visitor("a")
    key = ann.submit(toy("first", long=True))
    earlier = ended(ann, key).folder
    assert ann.analysis(ann.revise(key)).folder == earlier
    monkeypatch.setitem(KINDS, "toy", replace(KINDS["toy"], revision=2))
    assert ended(ann, ann.revise(key)).folder != earlier
    assert len(noted("started-first")) == 2


def test_a_job_whose_worker_is_killed_finishes(visitor, toy, tmp_path, noted):
    ann = visitor("a")
    key = ann.submit(toy("held"))
    psutil.Process(wait_for(lambda: noted("started-held"))[0]).kill()
    wait_for(lambda: len(noted("started-held")) == 2)
    (tmp_path / "go-held").touch()
    assert ended(ann, key).state == "done"


def test_a_job_that_kills_every_worker_fails_and_the_others_go_on(visitor, toy, tmp_path):
    ann, ben = visitor("a"), visitor("b")
    bystander = ben.submit(toy("held1", "held2"))
    failed = ended(ann, ann.submit(toy("fatal")))
    assert failed.state == "failed"
    assert "stopped its worker process" in failed.message
    for name in ("held1", "held2"):
        (tmp_path / f"go-{name}").touch()
    assert ended(ben, bystander).state == "done"


@pytest.mark.parametrize(
    ("call", "message"), [("refusing", "Item q1 is constant."), ("faulty", "ZeroDivisionError")]
)
def test_a_failure_is_shown_with_its_cause(visitor, toy, call, message):
    failed = ended(visitor("a"), visitor("a").submit(toy(call)))
    assert failed.state == "failed"
    assert message in failed.message


def test_a_full_disk_fails_the_job_and_spares_the_rest(visitor, toy, tmp_path, monkeypatch):
    ann = visitor("a")
    earlier = ended(ann, ann.submit(toy("quick")))
    key = ann.submit(toy("held"))
    with monkeypatch.context() as patch:
        patch.setattr("core.runs.store.RESERVE_BYTES", 10**18)
        (tmp_path / "go-held").touch()
        assert "disk is full" in ended(ann, key).message
        assert earlier.outcome().result.names == ("quick",)
    ann.resume(key)
    assert ended(ann, key).state == "done"


def test_a_damaged_result_is_named_and_can_be_computed_again(visitor, toy):
    ann = visitor("a")
    other = ended(ann, ann.submit(toy("other")))
    key = ann.submit(toy("quick"))
    file = ended(ann, key).folder / "outcome.zip"
    file.write_bytes(file.read_bytes()[:-40])
    with pytest.raises(ValueError, match="damaged"):
        ann.analysis(key).outcome()
    assert other.outcome().result.names == ("other",)
    ann.resume(key)
    assert ended(ann, key).outcome().result.names == ("quick",)
