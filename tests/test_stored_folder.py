"""A data folder written by the first release opens, whole, in this one.

`tests/data/stored-1.zip` holds a finished analysis of each kind, a waiting one and a shared link,
all from simulated tables. `expected.json` beside them has what that release read from them.
Never write the archive again: for a new format, add another.
"""

import json
import zipfile

import pytest

from components.reports.exports import Export
from components.terminal.commands import command_for
from core.runs.kinds import KINDS
from core.runs.outcome import run
from core.runs.settings import Settings
from core.runs.store import Store, load
from core.runs.workspace import Workspace


@pytest.fixture(scope="module")
def stored(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("stored")
    with zipfile.ZipFile(pytestconfig.rootpath / "tests/data/stored-1.zip") as archive:
        archive.extractall(folder)
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    return Workspace(Store(folder / "home"), Settings(), "owner"), expected


def holds(found, expected):
    """Whether nothing is lost or changed. A later release may say more."""
    if isinstance(expected, dict):
        return all(key in found and holds(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("kind", ["slider", "likert", "conjoint", "link_study", "simulation"])
def test_each_result_opens_with_its_numbers_files_and_table(stored, kind):
    workspace, expected = stored
    analysis = workspace.analysis(expected[kind]["id"])
    outcome = analysis.outcome()
    assert analysis.name == expected[kind]["name"]
    assert holds(command_for(kind).summary(outcome.result), expected[kind]["summary"])
    assert b"Seed and versions" in Export.of(analysis, outcome).file("report.html")
    assert workspace.request(analysis.id) == outcome.request
    for name, size in expected[kind]["attachments"].items():
        assert analysis.attachment(name).stat().st_size == size
    if data_type := KINDS[kind].data_type:
        assert workspace.uploads.content(analysis.upload).count(b"\n") == expected[kind]["lines"]
        assert isinstance(load(analysis.folder / "data.zip", data_type), data_type)


def test_the_list_the_link_and_the_secret_are_kept(stored):
    workspace, expected = stored
    assert len(workspace.analyses()) == 6
    guest = Workspace(workspace.store, Settings(), "guest")
    assert guest.analysis(expected["link"]).name == expected["slider"]["name"]
    assert workspace.store.secret == expected["secret"]


def test_what_was_waiting_can_be_run(stored):
    workspace, expected = stored
    waiting = workspace.analysis(expected["waiting"])
    assert waiting.state == "queued"
    request = workspace.request(waiting.id)
    data = load(waiting.folder / "data.zip", request.kind.data_type)
    assert run(request, data).result.persons == 60
