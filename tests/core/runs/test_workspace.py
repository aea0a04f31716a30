import errno
import io
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from core.errors import InputError
from core.runs.analyses import NotFoundError
from core.runs.job_work import JobWork
from core.runs.store import Store, folder_size
from core.runs.upkeep import tidy


def upload_for(workspace, content=b"id,q\n1,2\n"):
    return workspace.uploads.add("confidential.csv", io.BytesIO(content)).id


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("action", ["analysis", "request", "share", "revoke", "cancel", "delete"])
def test_nobody_reaches_another_visitors_analysis(visitor, toy, action):
    key = visitor("a").submit(toy("one"))
    with pytest.raises(NotFoundError):
        getattr(visitor("b"), action)(key)
    assert visitor("b").analyses() == []
    assert visitor("a").analysis(key).state == "queued"


def test_nobody_reaches_another_visitors_table(visitor, toy):
    upload = upload_for(visitor("a"))
    with pytest.raises(NotFoundError):
        visitor("b").uploads.content(upload)
    with pytest.raises(NotFoundError):
        visitor("b").submit(toy("one"), upload=upload)


def test_a_table_whose_deletion_was_cut_short_is_asked_for_again(visitor, store):
    upload = upload_for(visitor("a"))
    (store.uploads / upload).unlink()
    with pytest.raises(NotFoundError, match="Upload it again"):
        visitor("a").uploads.content(upload)


def test_steps_are_undone_back_to_any_of_them(visitor, toy):
    mine = visitor("a")
    key = mine.submit(toy("one"))
    for label, changes in (("Seed", {"seed": 3}), ("Long", {"long": True}), ("Back", {"seed": 0})):
        mine.step(key, label, {"Reliability": "0.80"}, changes)
    assert mine.request(key).analysis == toy("one", long=True).analysis
    mine.undo(key, 2)
    assert mine.request(key).analysis == toy("one", long=True, seed=3).analysis
    assert [step.label for step in mine.request(key).trail] == ["Seed", "Long"]
    mine.undo(key, 2)
    assert len(mine.request(key).trail) == 2
    with pytest.raises(NotFoundError):
        visitor("b").undo(key, 0)
    mine.undo(key, 0)
    assert mine.request(key) == toy("one")


def test_an_undo_cannot_take_back_a_change_that_was_no_step(visitor, toy):
    mine = visitor("a")
    key = mine.step(mine.submit(toy("one")), "Seed", {}, {"seed": 3})
    mine.undo(mine.revise(key, long=True), 0)
    assert mine.request(key) == toy("one", long=True, seed=3)


def test_a_link_only_shows_and_ends_when_revoked(visitor, toy):
    owner, guest = visitor("a"), visitor("b")
    key = owner.submit(toy("one"), upload=upload_for(owner))
    token = owner.share(key)
    seen = guest.analysis(token)
    assert (seen.id, seen.access, seen.upload) == (token, "shared", None)
    assert "confidential" not in repr(seen)
    for action in (guest.delete, guest.cancel, guest.resume, guest.revise, guest.revoke):
        with pytest.raises(NotFoundError):
            action(token)
    owner.revoke(key)
    assert owner.share(key) != token
    with pytest.raises(NotFoundError):
        guest.analysis(token)


def test_a_link_does_not_show_why_an_analysis_failed(visitor, toy, store):
    owner = visitor("a")
    key = owner.submit(toy("one"))
    store.query("UPDATE jobs SET state = 'failed', message = 'Respondent confidential is odd.'")
    assert "confidential" in owner.analysis(key).message
    assert "confidential" not in repr(visitor("b").analysis(owner.share(key)))


def test_the_keeper_finds_what_was_made_on_this_machine_and_no_more(visitor, toy):
    local = visitor("lost cookie", local=True).submit(toy("one"))
    visitor("student").submit(toy("two"))
    assert [analysis.id for analysis in visitor("new", keeper=True).analyses()] == [local]
    assert visitor("another account", local=True).analyses() == []
    assert len(replace(visitor("new", keeper=True), keeps_all=True).analyses()) == 2


def test_a_table_is_kept_once_and_only_for_its_owner(visitor, store):
    mine, theirs = visitor("a"), upload_for(visitor("b"))
    first, again, other = upload_for(mine), upload_for(mine), upload_for(mine, b"id,q\n1,3\n")
    assert first == again
    assert [upload.id for upload in mine.uploads.listed()] == [other, first]
    assert {path.name for path in store.uploads.iterdir()} == {theirs, first, other}


def test_a_file_that_was_cut_off_is_not_kept(visitor, store):
    with pytest.raises(InputError, match="Only a part"):
        visitor("a").uploads.add("cut.csv", io.BytesIO(b"id,q\n1,"), size=9)
    assert (visitor("a").uploads.listed(), list(store.uploads.iterdir())) == ([], [])


def test_deleting_a_table_takes_its_analyses_and_corrections_and_no_others(visitor, toy, store):
    mine, stranger = visitor("a"), visitor("b")
    upload, other = upload_for(mine), mine.submit(toy("other"))
    mine.submit(toy("one"), upload=upload)
    mine.uploads.bookmark(upload, "/data?confidential")
    stranger.uploads.bookmark(upload, "/elsewhere")
    with pytest.raises(NotFoundError):
        stranger.uploads.delete(upload)
    (listed,) = mine.uploads.listed()
    assert (listed.address, listed.analyses) == ("/data?confidential", 1)
    mine.uploads.delete(upload)
    assert [analysis.id for analysis in mine.analyses()] == [other]
    assert list(store.uploads.iterdir()) == []
    assert not any(b"confidential" in content for content in contents(store.home).values())


def test_the_same_request_at_once_is_one_analysis(visitor, toy, store):
    with ThreadPoolExecutor(4) as clicks:
        (key,) = set(clicks.map(visitor("a").submit, [toy("one")] * 4))
    assert len(list(store.jobs.iterdir())) == 1
    assert visitor("b").submit(toy("one")) != key
    visitor("a").cancel(key)
    assert visitor("a").analysis(visitor("a").submit(toy("one"))).pending


def test_deleting_removes_every_trace_once_nothing_uses_the_table(visitor, toy, store):
    owner = visitor("a")
    upload = upload_for(owner)
    first, second = (owner.submit(toy(name), upload=upload) for name in ("one", "two"))
    owner.delete(first)
    assert owner.uploads.content(upload) == b"id,q\n1,2\n"
    owner.delete(second)
    assert [*store.uploads.iterdir(), *store.jobs.iterdir()] == []
    assert not any(b"confidential" in content for content in contents(store.home).values())


def test_limits_per_visitor(visitor, toy, store):
    owner = visitor("a", visitor_jobs=2, visitor_analyses=3, visitor_megabytes=1)
    keys = [owner.submit(toy("one", seed=seed)) for seed in range(2)]
    with pytest.raises(InputError, match="2 analyses waiting or running"):
        owner.submit(toy("three"))
    for key in keys:
        owner.cancel(key)
    owner.submit(toy("three"))
    with pytest.raises(InputError, match="3 analyses, which is the limit"):
        owner.submit(toy("four"))
    upload_for(owner, b"x" * 600_000)
    with pytest.raises(InputError, match="limit of 1 MB"):
        upload_for(owner, b"y" * 600_000)
    assert (len(list(store.jobs.iterdir())), len(list(store.uploads.iterdir()))) == (3, 1)


def test_a_disk_that_fills_in_mid_write_is_named_and_nothing_is_left(visitor, store, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    kept = upload_for(visitor("a"))
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="disk is full"):
        upload_for(visitor("a"))
    assert [path.name for path in store.uploads.iterdir()] == [kept]


@pytest.fixture
def fill_the_disk(store, monkeypatch):
    """From the call on, SQLite can write only once some of the stored files have gone."""

    def stored():
        return folder_size(store.uploads) + folder_size(store.jobs)

    def fill():
        capacity = stored()

        class Full(sqlite3.Connection):
            def execute(self, statement, *values):
                alone = statement.startswith("DELETE") and not self.in_transaction
                if (alone or statement == "COMMIT") and stored() >= capacity:
                    raise sqlite_error("SQLITE_FULL")
                return super().execute(statement, *values)

        monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Full))

    return fill


def sqlite_error(name):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = name
    return error


def test_deleting_works_on_a_disk_too_full_for_the_records(visitor, toy, fill_the_disk):
    owner = visitor("a")
    kept, spare = (
        owner.submit(toy(name), upload=upload_for(owner, name.encode())) for name in ("one", "two")
    )
    fill_the_disk()
    with pytest.raises(InputError, match="disk is full"):
        owner.submit(toy("three"))
    owner.delete(spare)
    assert [analysis.id for analysis in owner.analyses()] == [kept]
    assert owner.uploads.content(owner.analysis(kept).upload) == b"one"


def test_pending_analyses_tell_of_a_full_disk_while_it_lasts(visitor, toy, store, monkeypatch):
    owner = visitor("a")
    running = owner.submit(toy("one"))
    store.query("UPDATE jobs SET state = 'running', message = 'Toying'")
    queued = owner.analysis(owner.submit(toy("two")))
    with monkeypatch.context() as patch:
        patch.setattr("core.runs.store.RESERVE_BYTES", 10**18)
        assert "disk is full" in owner.analysis(running).message
        assert "disk is full" in owner.waiting(queued)[1]
    assert (owner.analysis(running).message, owner.waiting(queued)) == ("Toying", (1, ""))


def test_a_start_on_a_full_disk_names_the_cause(store, monkeypatch):
    def no_room_for_the_logs_index(_):
        raise sqlite_error("SQLITE_IOERR_SHMSIZE")

    monkeypatch.setattr(Store, "connect", no_room_for_the_logs_index)
    with pytest.raises(InputError, match=r"is full\. .* Free at least 20 MB"):
        Store(store.home)


def test_tidying_removes_only_old_leftovers(visitor, toy, store):
    owner = visitor("a")
    used, unused = upload_for(owner), upload_for(owner, b"another")
    (store.uploads / "cut.1.unfinished").touch()
    folder = owner.analysis(owner.submit(toy("one"), upload=used)).folder
    store.query("UPDATE uploads SET created = 0 WHERE id IN (?, ?)", (used, unused))
    half_written = folder / "outcome.zip.1.unfinished"
    half_written.touch()
    for path in (half_written, folder, *store.uploads.iterdir()):
        os.utime(path, (0, 0))
    tidy(store)
    assert {path.name for path in store.uploads.iterdir()} == {used, unused}
    assert folder.exists()
    assert not half_written.exists()


def test_a_folder_of_a_newer_format_is_refused_untouched(tmp_path):
    (tmp_path / "format").write_text("2")
    (tmp_path / "records.sqlite").write_text("of the future")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"has format 2.*Upgrade"):
        Store(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_other_accounts_cannot_read_the_data(tmp_path):
    tmp_path.chmod(0o755)
    Store(tmp_path)
    for name in ("secret", "records.sqlite", "uploads", "jobs"):
        assert (tmp_path / name).stat().st_mode & 0o077 == 0


def test_a_folder_that_lost_its_records_is_refused(visitor, store):
    upload_for(visitor("a"))
    (store.home / "records.sqlite").unlink()
    with pytest.raises(InputError, match=r"records\.sqlite is missing"):
        Store(store.home)


def test_a_changed_example_hands_its_result_to_every_later_job(visitor):
    ann = visitor("a")
    key = ann.revise(ann.revise("example-likert", dif=()), drop=())
    job = ann.store.query("SELECT * FROM jobs WHERE id = ?", (ann.analysis(key).folder.name,))[0]
    earlier = JobWork(None, ann.store, job).earlier()
    assert earlier.complete and all(fit.loo.pointwise.size for fit in earlier.link.fits)
