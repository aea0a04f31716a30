import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cli import main
from components.terminal.commands import command_line
from core.runs.examples import table_content
from core.runs.requests import Request
from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.workspace import Workspace
from tests.folders import ROOT

QUICK = ("--models", "linear", "samejima")


@pytest.fixture
def scalewright(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds slider.csv. Gives its exit code and what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCALEWRIGHT_HOME", str(tmp_path / "home"))
    (tmp_path / "slider.csv").write_bytes(table_content("example-slider"))
    return lambda *words: (main(words), *capsys.readouterr())


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.slow
def test_the_web_process_loads_no_kernels():
    code = "import app, sys, components.score.document, core.instrument.repeats; "
    code += "print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"False"


def test_help_loads_no_numerics():
    heavy = "{'numpy', 'pydantic', 'dash'}"
    code = f"import cli, sys; cli.build_parser(); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["slider", "absent.csv"], "absent.csv: No such file"),
        (["slider", "."], "directory"),
        (["slider", "slider.csv", "--models", "rasch"], "no model rasch"),
        (["slider", "slider.csv", "--seed", "-1"], "Seed"),
        (["slider", "slider.csv", "--out", "slider.csv"], "slider.csv"),
        (["slider", "slider.csv", "--colour"], "--colour"),
        (["run", "slider.csv", "slider.csv"], "not JSON"),
        (["paint"], "invalid choice"),
    ],
)
def test_bad_input_exits_with_two_and_one_message(scalewright, words, cause):
    code, out, err = scalewright(*words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_the_saved_request_and_the_shown_command_give_the_same_numbers(scalewright, tmp_path):
    options = (*QUICK, "--bins", "native", "--seed", "7", "--bounds", "0", "100")
    first = strict(scalewright("slider", "slider.csv", *options, "--json", "--out", "out")[1])
    request = Request.from_json((tmp_path / "out/request.json").read_bytes())
    shown = shlex.split(command_line(request, "slider.csv"))
    assert shown[:3] == ["scalewright", "slider", "slider.csv"]
    for words in (shown[1:], ["run", "out/request.json", "slider.csv"]):
        assert strict(scalewright(*words, "--json")[1])["models"] == first["models"]
    assert {"report.html", "tables.xlsx"} < {path.name for path in (tmp_path / "out").iterdir()}


@pytest.mark.parametrize(
    ("file", "item", "shown"),
    [
        ("-a b.csv", "it's a,b & θ*", 'slider "./-a b.csv" --items "it\'s a,b & θ*"'),
        *(
            ("a.csv", item, "run request.json a.csv")
            for item in ("$(x) y", "`x`", "%PATH%", 'a"b', "a”b", "a!b", "a\\", "a\nb")
        ),
        ("$x.csv", "a", "run request.json FILE"),
    ],
)
def test_the_shown_command_keeps_names_as_text_in_every_shell(file, item, shown):
    request = Request.checked(analysis={"kind": "slider"}, reading={"items": [item]})
    assert command_line(request, file) == f"scalewright {shown}"


def test_a_batch_goes_on_past_a_bad_table_and_is_saved(scalewright, tmp_path):
    (tmp_path / "empty.csv").touch()
    code, out, err = scalewright("slider", "empty.csv", "slider.csv", *QUICK, "--json", "--save")
    tables = strict(out)["tables"]
    assert code == 2
    assert tables["empty.csv"]["error"] in err
    (saved,) = Workspace(Store(tmp_path / "home"), Settings(), "new", keeper=True).analyses()
    stored = saved.headline.scores["Standard protocol, 6 bins"]["linear"]
    assert stored.mean_log_prob == tables["slider.csv"]["models"]["linear"]["mean_log_prob"]


def test_the_summary_leads_with_the_verdict(scalewright):
    code, out, _ = scalewright("slider", "slider.csv", *QUICK)
    assert code == 0
    assert "log-probability" in out.split("\n\n")[0]


def test_examples_overwrite_nothing(scalewright, tmp_path):
    (tmp_path / "likert.csv").write_text("mine")
    assert scalewright("examples")[0] == 2
    assert (tmp_path / "likert.csv").read_text() == "mine"


def test_out_overwrites_only_its_own_files(scalewright, tmp_path):
    for _ in range(2):
        assert scalewright("slider", "slider.csv", *QUICK, "--out", "out")[0] == 0
    table = table_content("example-slider")
    for folder, source in ((".", "slider.csv"), ("out", "out/items.csv")):
        (tmp_path / folder / "items.csv").write_bytes(table)
        code, _, err = scalewright("slider", source, *QUICK, "--out", folder, "--save")
        assert (code, (tmp_path / folder / "items.csv").read_bytes()) == (2, table)
        assert "would overwrite" in err
        (instead,) = (tmp_path / folder).glob("results-*")
        assert instead.name in err
        assert (instead / "report.html").exists()
    assert len(Workspace(Store(tmp_path / "home"), Settings(), "", keeper=True).analyses()) == 2


def test_a_batch_takes_wildcards_and_names_that_differ_in_case(scalewright, tmp_path):
    (tmp_path / "[1]").mkdir()
    (tmp_path / "[1]/Slider.csv").touch()
    code, out, _ = scalewright("slider", "[1]/*.csv", "s?ider.csv", "gone.csv", *QUICK, "--json")
    tables = strict(out)["tables"]
    assert (code, list(tables)) == (2, ["1-Slider.csv", "2-slider.csv", "gone.csv"])
    assert "models" in tables["2-slider.csv"]


def test_a_workbook_that_is_open_elsewhere_costs_no_result(scalewright, tmp_path, monkeypatch):
    scalewright("slider", "slider.csv", *QUICK, "--out", "out")
    plain = Path.open

    def like_excel(path, *arguments, **keywords):
        if path == Path("out/tables.xlsx"):
            raise PermissionError
        return plain(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", like_excel)
    code, _, err = scalewright("slider", "slider.csv", *QUICK, "--out", "out")
    (instead,) = (tmp_path / "out").glob("results-*/tables.xlsx")
    assert code == 2
    assert instead.parent.name in err


def test_an_unusable_data_folder_is_refused_before_the_analysis(scalewright, monkeypatch):
    monkeypatch.setenv("SCALEWRIGHT_HOME", "slider.csv/home")
    monkeypatch.setattr("components.terminal.running.run", pytest.fail)
    code, _, err = scalewright("slider", "slider.csv", "--save")
    assert code == 2
    assert "Set SCALEWRIGHT_HOME" in err


def test_a_result_that_cannot_be_saved_is_printed_and_written(scalewright, tmp_path, monkeypatch):
    Store(tmp_path / "home")
    monkeypatch.setattr("core.runs.store.nearly_full", lambda folder: True)
    code, out, err = scalewright("slider", "slider.csv", *QUICK, "--json", "--save", "--out", "out")
    assert (code, "disk is full" in err, "Saved" in err) == (2, True, False)
    assert "linear" in strict(out)["models"]
    assert (tmp_path / "out/report.html").exists()
