"""A data folder written by any release opens, whole, in this one.

Each archive holds a finished analysis of each kind, a waiting one and a shared link, all from
simulated tables. `expected.json` beside them has what that release read from them. Never write an
archive again: for a new release or format, add another.
"""

import json
import zipfile

import pytest

from components.reports.exports import Export
from components.terminal.commands import command_for
from core.runs.classes import Classes
from core.runs.kinds import KINDS
from core.runs.live_class import LiveClass
from core.runs.outcome import run
from core.runs.settings import Settings
from core.runs.store import Store, load
from core.runs.workspace import Workspace

FIRST, SECOND = "stored-1.zip", "stored-1-release-0.2.zip"
FIRST_KINDS = ["slider", "likert", "conjoint", "link_study", "simulation"]
HELD = {FIRST: FIRST_KINDS, SECOND: [*FIRST_KINDS, "check", "instrument", "score"]}


@pytest.fixture
def stored(archive, tmp_path, simulated_data):
    with zipfile.ZipFile(simulated_data / archive) as opened:
        opened.extractall(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text("utf-8"))
    return Workspace(Store(tmp_path / "home"), Settings(), "owner"), expected


def holds(found, expected):
    """Whether nothing is lost or changed. A later release may say more."""
    if isinstance(expected, dict):
        return all(key in found and holds(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("archive", "kind"), [(a, kind) for a in HELD for kind in HELD[a]])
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


@pytest.mark.parametrize("archive", HELD)
def test_the_list_the_link_and_the_secret_are_kept(stored, archive):
    workspace, expected = stored
    assert len(workspace.analyses()) == len(HELD[archive]) + 1
    guest = Workspace(workspace.store, Settings(), "guest")
    assert guest.analysis(expected["link"]).name == expected["slider"]["name"]
    assert workspace.store.secret == expected["secret"]


@pytest.mark.parametrize("archive", HELD)
def test_what_was_waiting_can_be_run(stored):
    workspace, expected = stored
    waiting = workspace.analysis(expected["waiting"])
    assert waiting.state == "queued"
    request = workspace.request(waiting.id)
    data = load(waiting.folder / "data.zip", request.kind.data_type)
    assert run(request, data).result.persons == 60


@pytest.mark.parametrize("archive", [SECOND])
def test_a_class_a_kept_table_and_the_steps_to_undo_are_kept(stored):
    workspace, expected = stored
    room, was = LiveClass.with_code(workspace.store, expected["class"]["code"]), expected["class"]
    assert Classes(workspace).get(was["id"]) == room and room.step == 2
    assert room.sheet().answers.tolist() == was["answers"]
    assert list(room.seat(was["seat"], {}).answers.values()) == was["answers"][3]
    (scale,) = room.fit().result.scales.values()
    assert scale.alpha.value == was["alpha"]
    assert workspace.uploads.get(expected["kept"]["id"]).address == expected["kept"]["address"]
    request = workspace.request(expected["check"]["id"])
    assert request.analysis.drop == ("a_1",) and not request.undone(0).analysis.drop
