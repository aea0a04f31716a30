"""Computes the stale ones among the finished examples, or those named: `make examples`."""

import hashlib
import json
import shutil
import sys
from typing import Any

from core.runs.differences import differences
from core.runs.examples import EXAMPLES, FOLDER, Example, read_index, table_content
from core.runs.headline import headline_of
from core.runs.jobs import attach
from core.runs.outcome import Outcome, run
from core.runs.store import DamagedFileError, load, save
from core.work import Work


def _origin(example: Example) -> dict[str, Any]:
    """What a result depends on beside its request. The table counts as a file, not as read."""
    table = hashlib.sha256(table_content(example.upload)).hexdigest()[:32] if example.upload else ""
    return {"revision": example.request.kind.revision, "table": table}


def _stored(example: Example) -> Outcome | None:
    try:
        return load(FOLDER / example.id / "outcome.zip", Outcome)
    except DamagedFileError:
        return None


def is_stale(example: Example) -> bool:
    entry, stored = read_index().get(example.id, {}), _stored(example)
    return (
        stored is None
        or stored.request != example.request
        or any(entry.get(name) != value for name, value in _origin(example).items())
    )


def build(example: Example) -> bool:
    """Compute an example, and say whether it changed. Its files are rewritten only if it did."""
    data, work = example.data(), Work()
    outcome, stored = run(example.request, data, work), _stored(example)
    if (
        stored is None
        or stored.request != outcome.request
        or any(differences(stored, outcome, added=True))
    ):
        folder = FOLDER / example.id
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        save(folder / "outcome.zip", outcome)
        for name, content in work.attachments.items():
            attach(folder, name, content)
        stored = outcome
    entry = {**_origin(example), "headline": headline_of(stored, data).model_dump()}
    index = {**read_index(), example.id: entry}
    text = json.dumps({key: index[key] for key in EXAMPLES if key in index}, indent=1)
    (FOLDER / "index.json").write_text(f"{text}\n", encoding="utf-8")
    return stored is outcome


if __name__ == "__main__":
    for chosen in [EXAMPLES[key] for key in sys.argv[1:]] or filter(is_stale, EXAMPLES.values()):
        print(f"{chosen.name}: ", end="", flush=True)
        print("rewritten" if build(chosen) else "unchanged")
