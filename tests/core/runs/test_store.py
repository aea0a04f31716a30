"""Files that are open elsewhere. Windows refuses by itself; other systems are made to."""

import os
import threading
from pathlib import Path

import pytest

from core.runs.store import load, remove, save
from tests.core.runs.toy.request import ToyRequest

OLD, NEW = (ToyRequest(folder=name, calls=()) for name in ("old", "new"))


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """Has the job's partial result open."""
    (tmp_path / "job").mkdir()
    for name in ("partial.zip", "data.zip", "outcome.zip"):
        save(tmp_path / "job" / name, OLD)

    def refusing(plain):
        def action(*paths, **options):
            if Path(paths[-1]).name == "partial.zip" and not file.closed:
                raise PermissionError
            return plain(*paths, **options)

        return action

    with (tmp_path / "job/partial.zip").open("rb") as file:
        if os.name != "nt":
            monkeypatch.setattr(os, "replace", refusing(os.replace))
            monkeypatch.setattr(os, "unlink", refusing(os.unlink))
        yield file


def test_a_file_is_replaced_once_its_reader_is_done(reader):
    threading.Timer(0.1, reader.close).start()
    save(Path(reader.name), NEW)
    assert load(Path(reader.name), ToyRequest) == NEW


@pytest.mark.parametrize("name", ["job", "job/partial.zip"])
def test_it_is_deleted_once_its_reader_is_done(reader, tmp_path, name):
    threading.Timer(0.1, reader.close).start()
    remove(tmp_path / name)
    assert not (tmp_path / name).exists()


def test_a_reader_who_stays_keeps_only_that_file(reader, tmp_path, monkeypatch):
    monkeypatch.setattr("core.runs.store._PATIENCE_SECONDS", 0.05)
    remove(tmp_path / "job")
    assert [path.name for path in (tmp_path / "job").iterdir()] == ["partial.zip"]
