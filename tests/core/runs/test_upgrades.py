import numpy as np
import pytest

from components.analysis.view import body, table_link
from components.results.listing import listing
from core.records import Array, Record, write_record
from core.runs import upgrades
from core.runs.kinds import KINDS
from core.runs.outcome import Outcome, outcome_of
from core.runs.store import DamagedFileError, load, save
from core.runs.upgrades import NewerFileError
from tests.core.runs.toy.result import ToyResult


class Before(Record):
    name: str
    theta: Array


class After(Record):
    names: tuple[str, ...]
    theta: Array
    correlations: Array


def several_traits(stored):
    fields = stored.fields
    fields["names"] = [fields.pop("name")]
    fields["theta"] = stored.array(fields["theta"])[:, None]
    fields["correlations"] = np.eye(1)


def doubled(stored):
    stored.fields["theta"] = 2 * stored.array(stored.fields["theta"])


def shouted(stored):
    result = stored.fields["result"]
    result["names"] = [f"{name}!" for name in result["names"]]


def write(path, record, **stamp):
    with path.open("wb") as file:
        write_record(record, file, stamp)
    return path


def test_each_kind_and_its_data_has_a_list():
    assert upgrades.OUTCOMES.keys() == KINDS.keys()
    assert upgrades.DATA.keys() == {k.data_type.__name__ for k in KINDS.values() if k.data_type}


def test_upgrades_run_in_turn_on_fields_and_arrays_and_leave_the_file(tmp_path, monkeypatch):
    # Users' text may look like the name of an array.
    path = write(tmp_path / "data.zip", Before(name="0.npy", theta=np.array([1, np.nan])))
    content = path.read_bytes()
    monkeypatch.setitem(upgrades.DATA, "After", (several_traits, doubled))
    found = load(path, After)
    assert found.names == ("0.npy",)
    np.testing.assert_array_equal(found.theta, [[2], [np.nan]])
    np.testing.assert_array_equal(found.correlations, [[1]])
    assert path.read_bytes() == content
    save(path, found)
    np.testing.assert_array_equal(load(path, After).theta, found.theta)


def test_an_outcome_gets_only_the_upgrades_that_it_lacks(tmp_path, monkeypatch, toy):
    outcome = outcome_of(toy(), None, ToyResult(names=("a",)), 0)
    for count in range(3):
        monkeypatch.setitem(upgrades.OUTCOMES, "toy", (shouted,) * count)
        save(tmp_path / f"{count}.zip", outcome)
    found = [load(tmp_path / f"{count}.zip", Outcome).result.names for count in range(3)]
    assert found == [("a!!",), ("a!",), ("a",)]


def test_a_later_release_is_named_only_if_its_file_cannot_be_read(tmp_path):
    record, path = Before(name="a", theta=np.zeros(1)), tmp_path / "data.zip"
    assert load(write(path, record, version=1, release="99.0"), Before).name == "a"
    with pytest.raises(NewerFileError, match=r"newer Scalewright \(99\.0\)"):
        load(path, After)
    with pytest.raises(DamagedFileError):
        load(write(path, record, version=1, release="0.1.0"), After)


def test_a_newer_outcome_is_explained_and_never_overwritten(visitor, toy, monkeypatch):
    monkeypatch.setattr("dash.get_asset_url", str)
    ann, outcome = visitor("a"), outcome_of(toy(), None, ToyResult(names=()), 0)
    key = ann.submit(toy(), finished=(outcome, {}))
    write(ann.analysis(key).folder / "outcome.zip", outcome, version=2, release="99.0")
    shown = str(body(ann, ann.analysis(key), {}))
    assert "Upgrade Scalewright" in shown and "Run it again" not in shown
    with pytest.raises(NewerFileError):
        ann.resume(key)
    assert ann.analysis(key).state == "done"


def test_a_kind_of_a_newer_release_is_listed_and_explained(visitor, toy, store, monkeypatch):
    monkeypatch.setattr("dash.get_asset_url", str)
    monkeypatch.setattr("dash.get_relative_path", str)
    ann, outcome = visitor("a"), outcome_of(toy(), None, ToyResult(names=()), 0)
    key = ann.submit(toy(), upload="example-slider", finished=(outcome, {}))
    write(ann.analysis(key).folder / "outcome.zip", outcome, version=1, release="99.0")
    store.query("UPDATE jobs SET headline = ?", ('{"novelty": 1}',))
    monkeypatch.delitem(KINDS, "toy")
    (analysis,) = ann.analyses()
    assert "newer release" in str(listing([analysis]))
    assert "Upgrade Scalewright" in str(body(ann, analysis, {}))
    assert table_link(ann, analysis) is None


def test_a_newer_partial_result_is_passed_over(visitor, toy):
    ann, outcome = visitor("a"), outcome_of(toy(), None, ToyResult(names=()), 0)
    analysis = ann.analysis(ann.submit(toy()))
    write(analysis.folder / "partial.zip", outcome, version=2, release="99.0")
    assert analysis.outcome() is None
