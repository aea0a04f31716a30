from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from core.classroom.activity import ready, typed
from core.errors import InputError
from core.runs import live_class
from core.runs.analyses import NotFoundError
from core.runs.classes import Classes
from core.runs.live_class import LiveClass
from tests.classes import run_queued, simulated

PILES = ready()["piles"]


@pytest.fixture
def mine(visitor):
    return Classes(visitor("teacher"))


def fill(live, students, first=0):
    for seat, row in enumerate(simulated(live.activity, students, first)[1].answers, first):
        live.seat(str(seat), dict(enumerate(row)))


def test_racing_and_repeated_requests_seat_each_student_once(mine):
    live = mine.get(mine.start(ready()["halves"]))
    sent = [(str(seat), {place: 1 + seat % 5}) for seat in range(10) for place in (0, 1, 0, 1)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda message: live.seat(*message), sent))
    assert [student.number for student in live.students()] == list(range(10))
    assert sorted(live.sheet().answers[:, :2].tolist()) == [[1 + n // 2] * 2 for n in range(10)]
    assert np.isfinite(live.sheet().of("slider")).any(axis=1).sum() == 5
    assert live.seat("3", {0: 5, 2: None}).answers == {0: 4, 1: 4, 2: None}


def test_a_closed_class_takes_nothing_even_from_a_request_under_way(mine):
    key = mine.start(PILES)
    live = mine.get(key)
    live.seat("early", {0: 7})
    mine.close(key)
    assert live.seat("early", {1: 8}).answers == {0: 7}
    assert live.seat("late", {0: 9}) is None
    mine.close(key, False)
    assert mine.get(key).seat("late", {0: 9}).number == 1


@pytest.mark.parametrize("given", [{0: 101}, {0: -1}, {0: 2.5}, {6: 1}, {-1: 1}])
def test_an_answer_that_was_not_offered_is_refused(mine, given):
    live = mine.get(mine.start(PILES))
    with pytest.raises(InputError, match="not one of the answers"):
        live.seat("a", given)
    assert live.students() == []


def test_a_full_class_still_hears_its_students(mine, monkeypatch):
    monkeypatch.setattr(live_class, "MOST_STUDENTS", 2)
    live = mine.get(mine.start(PILES))
    live.seat("a", {}), live.seat("b", {})
    with pytest.raises(InputError, match="full"):
        live.seat("c", {})
    assert live.seat("a", {0: 1}).answers == {0: 1}


def test_a_second_click_starts_no_second_class(mine):
    key = mine.start(PILES)
    assert mine.start(PILES) == key
    mine.get(key).seat("a", {})
    assert mine.start(PILES) != key


def test_a_rehearsal_is_a_class_apart_that_no_phone_reaches(mine, store):
    real = mine.start(PILES)
    mine.rehearse(PILES, 12)
    key = mine.rehearse(PILES, 30)
    listed = {live.id: (live.rehearsal, count) for live, count in mine.listed()}
    assert listed == {real: (False, 0), key: (True, 30)}
    assert mine.get(key).code is None
    with pytest.raises(NotFoundError):
        LiveClass.for_students(store, key)


def test_one_fit_at_a_time_and_none_among_the_results(mine, store, visitor):
    live = mine.get(mine.start(PILES))
    for first in (0, 12, 24):
        fill(live, 12, first)
        assert live.fit().pending
    assert len(store.query("SELECT id FROM jobs")) == 1
    run_queued(store)
    assert live.fit().pending and live.fit().result.scales["slider"].students == 12
    run_queued(store)
    assert not live.fit().pending and live.fit().result.scales["slider"].students == 36
    store.discard()
    assert [path.name for path in store.jobs.iterdir()] == [live.fit().key]
    assert visitor("teacher").analyses() == []


def test_a_fit_that_is_lost_or_fails_is_tried_again(mine, store):
    live = mine.get(mine.rehearse(PILES, 20))
    live.fit()
    store.query("UPDATE jobs SET state = 'failed', message = 'No memory.'")
    assert (live.fit().failure, live.fit().pending) == ("No memory.", False)
    mine.show(live.id, 2)
    assert live.fit().pending
    store.query("DELETE FROM jobs")
    assert live.fit().pending
    run_queued(store)
    assert live.fit().result.scales["slider"].students == 20


def test_deleting_leaves_nothing_in_the_data_folder(mine, store):
    with store.connect() as reader:
        # As the runner does. Otherwise SQLite itself would empty the log after each statement.
        reader.execute("SELECT * FROM jobs").fetchall()
        live = mine.get(mine.start(typed("", "Xylophones please me\nb\nc", "slider")))
        fill(live, 15)
        live.seat("the-seat-of-xavier", {0: 1})
        live.fit(), run_queued(store), live.fit()
        mine.keep_table(live.id, "answers.csv", b"id,Xylophones\n1,2\n")
        mine.delete(live.id)
        assert [*store.jobs.iterdir(), *store.uploads.iterdir()] == []
        left = b"".join(path.read_bytes() for path in store.home.rglob("*") if path.is_file())
    reader.close()
    assert b"Xylophones" not in left and b"xavier" not in left
