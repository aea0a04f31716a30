import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cli import main
from components.reports.exports import Export
from components.terminal.commands import command_line
from core.runs.outcome import run
from core.runs.requests import Request
from tests.instruments import answers, parameters
from tests.seeds import seeded


@pytest.fixture
def scalewright(tmp_path, monkeypatch, capsys):
    """Runs a command beside bank.csv, first.csv and later.csv. Gives its JSON, or its refusal."""
    monkeypatch.chdir(tmp_path)
    table, rng = parameters(6, dimension=[*"xxxyyy"]), np.random.default_rng(seeded())
    table.to_csv("bank.csv", index=False)
    theta = rng.normal(size=80)
    for name, gain in (("first", 0), ("later", 1)):
        answers(table, theta + gain, rng).to_csv(f"{name}.csv", index=False)

    def command(line):
        code, printed = main([*shlex.split(line), "--json"]), capsys.readouterr()
        return json.loads(printed.out, parse_constant=pytest.fail) if code == 0 else printed.err

    return command


def test_without_a_file_score_gives_the_sum_scores(scalewright):
    found = scalewright("score bank.csv --items q1 q2")
    assert found["persons"] == 0 and list(found["sum_scores"]) == ["x"]
    assert [row["sum"] for row in found["sum_scores"]["x"]] == list(range(2, 11))


def test_a_short_form_scores_and_its_request_and_command_give_the_same(scalewright):
    short = scalewright("shorten bank.csv --length 4 --pin q1 --out .")
    assert len(short["items"]) == 4 and short["reliability"].keys() == {"x", "y"}
    first = scalewright("score instrument.json --out scored first.csv --missing 5")
    scores = pd.read_csv("scored/scores.csv")
    assert list(scores)[:4] == ["id", "x score", "x SD", "x T"]
    np.testing.assert_allclose(scores["x T"], 50 + 10 * scores["x score"])
    shown = command_line(Request.from_json(Path("scored/request.json").read_bytes()), "first.csv")
    for line in ("run scored/request.json first.csv", shown.removeprefix("scalewright")):
        assert {**scalewright(line), "seconds": 0} == {**first, "seconds": 0}


def test_a_short_form_never_overwrites_its_instrument(scalewright):
    scalewright("shorten bank.csv --out whole")
    before = Path("whole/instrument.json").read_bytes()
    assert "would overwrite" in scalewright("shorten whole/instrument.json --length 2 --out whole")
    assert Path("whole/instrument.json").read_bytes() == before


def test_two_files_are_as_one_with_a_column_of_occasions(scalewright):
    both = [pd.read_csv(f"{name}.csv").assign(t=t) for t, name in enumerate(("first", "later"), 1)]
    pd.concat(both).to_csv("both.csv", index=False)
    apart = scalewright("score bank.csv first.csv --later later.csv --out two")
    assert apart["changes"] == scalewright("score bank.csv both.csv --occasion t")["changes"]
    assert apart["persons"] == 80 and apart["changes"][0]["dimensions"]["x"]["mean"]["low"] > 0
    assert "compares two files" in scalewright("run two/request.json first.csv")
    assert "not an instrument" in scalewright("score first.csv bank.csv")


@pytest.mark.parametrize("persons", [1, 4, 30])
def test_a_shared_link_shows_no_person(scalewright, persons):
    both = [pd.read_csv(f"{name}.csv").head(persons).assign(t=name) for name in ("first", "later")]
    pd.concat(both).replace("p0", "Patient-X").to_csv("both.csv", index=False)
    scalewright("score bank.csv both.csv --occasion t --out out")
    request = Request.from_json(Path("out/request.json").read_bytes())
    outcome = run(request, request.prepare(Path("both.csv").read_bytes(), "both.csv"))
    own, shared = (Export(outcome, "Trial", "both.csv", shared) for shared in (False, True))
    assert b"Patient-X" in own.file("changes.csv") and b"Patient-X" not in shared.file(
        "report.html"
    )
    assert (shared.document.verdict == own.document.verdict) == (persons >= 10)
