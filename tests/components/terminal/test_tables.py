import json
import shlex

import pytest

from cli import main
from components.terminal import warehouse
from components.terminal.commands import command_line
from core.runs.requests import Request
from core.slider.request import SliderRequest
from core.tables import irw
from core.tables.reading import Reading
from tests.tables import melted, ratings, with_id

SLIDERS = ratings(low=0, high=100, items=3)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCALEWRIGHT_HOME", str(tmp_path / "home"))
    with_id(SLIDERS).to_csv("a.csv", index=False)
    return tmp_path


def inspect(capsys, *words):
    assert main(["inspect", "a.csv", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_inspect_prints_the_reading(folder, capsys):
    found = inspect(capsys)
    assert [found[key] for key in ("layout", "kind", "persons", "answers", "bounds", "notes")] == [
        *("wide", "slider", 60, 180, [0, 100], [])
    ]
    assert found["items"] == ["q1", "q2", "q3"]
    found = inspect(capsys, "--exclude", "q1", "--bounds", "-5", "105", "--missing", "0", "-99")
    assert (found["items"], found["bounds"]) == (["q2", "q3"], [-5, 105])
    assert found["answers"] == (SLIDERS[["q2", "q3"]] != 0).sum().sum()
    assert main(["inspect", "a.csv"]) == 0
    assert "60 persons gave 180 answers to 3 slider items" in capsys.readouterr().out


def test_inspect_names_an_item_that_runs_the_other_way(folder, capsys):
    frame = ratings(persons=200)
    frame.assign(q4=6 - frame.q4).to_csv("a.csv", index=False)
    assert "other items: q4." in inspect(capsys)["notes"][-1]
    assert not any("other items" in note for note in inspect(capsys, "--reverse", "q4")["notes"])


def test_inspect_accounts_for_every_column(folder, capsys):
    extra = {"total": SLIDERS.sum(axis=1), "sex": [1, 2] * 30, "blank": None}
    with_id(SLIDERS).assign(**extra).to_csv("a.csv", index=False)
    columns = inspect(capsys)["columns"]
    assert {name: tuple(told.values()) for name, told in columns.items()} == {
        "id": ("id", "names the persons"),
        **dict.fromkeys(SLIDERS, ("item", "named like the other items")),
        "total": ("unused", "a total or mean"),
        "sex": ("covariate", "a background question"),
        "blank": ("unused", "empty"),
    }
    assert main(["inspect", "a.csv"]) == 0
    assert "Not used (a total or mean): total" in capsys.readouterr().out


def test_a_question_is_refused_with_the_flags_for_each_answer(folder, capsys):
    (ratings(low=110, high=690) / 100).to_csv("a.csv", index=False)
    for command in ("inspect", "slider"):
        assert main([command, "a.csv"]) == 2
        assert "--bounds 1 7 (1 to 7); --bounds 0 7" in capsys.readouterr().err
    assert inspect(capsys, "--bounds", "1", "7")["bounds"] == [1, 7]


def test_inspect_shows_an_open_choice_where_a_fit_refuses(folder, capsys):
    SLIDERS.join(ratings(low=0, high=100, stem="vas") / 10).to_csv("a.csv", index=False)
    assert "--items" in inspect(capsys)["notes"][0]
    assert main(["slider", "a.csv"]) == 2
    assert "several questionnaires" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--bounds", "0", "10"], "outside the bounds"),
        (["--bounds", "9", "1"], "lower bound"),
        (["--where", "wave"], "COLUMN=VALUE"),
        (["--item-bounds", "q1", "a", "b"], "number"),
        (["--id", "who"], "No column matches"),
    ],
)
def test_bad_options_get_one_message(folder, capsys, words, cause):
    assert main(["inspect", "a.csv", *words]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err


def test_the_shown_command_makes_the_same_reading(folder):
    with_id(SLIDERS).assign(level=["low", "high"] * 30).to_csv("a.csv", index=False)
    reading = Reading.checked(
        items=["q*"],
        id="id",
        reverse=["q2"],
        bounds=(-5, 100),
        item_bounds={"q1": (-1, 101)},
        missing=[-99, "no idea"],
        valid=[999],
        blank_outside=True,
        order=[["low", "high"]],
        include=["q3"],
        dimensions={"a": ["q1", "q2"], "b": ["q3"]},
        covariates=[],
        header_row=1,
        decimal=".",
    )
    request = Request(analysis=SliderRequest(models=("linear",)), reading=reading)
    _, *words = shlex.split(command_line(request, "a.csv"))
    assert words[0] == "slider"
    assert main([*words, "--json", "--out", "out"]) == 0
    assert Request.from_json((folder / "out/request.json").read_text()) == request


def test_irw_asks_for_the_token_once(folder, capsys, monkeypatch):
    monkeypatch.delenv("REDIVIS_API_TOKEN", raising=False)
    assert main(["irw"]) == 2
    assert capsys.readouterr().err.count("REDIVIS_API_TOKEN") == 1


def test_irw_fits_and_saves_the_tables_that_are_still_served(folder, capsys, monkeypatch):
    content = melted(SLIDERS.add_prefix("Doctor_") / 10).assign(wave=1).to_parquet()
    monkeypatch.setattr(warehouse, "check_access", lambda: None)
    monkeypatch.setattr(warehouse, "fetch", lambda name: content)
    assert main(["irw", "--models", "linear", "--json"]) == 0
    tables = json.loads(capsys.readouterr().out)["tables"]
    assert list(tables) == [f"{name}.parquet" for name in irw.PRESETS if "test_taking" not in name]
    assert len(list((folder / "home/uploads").iterdir())) == len(tables) == 10
