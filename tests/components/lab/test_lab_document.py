import json
import shlex
from urllib.parse import parse_qsl, urlsplit

import pytest
from plotly.io.json import to_json_plotly

import cli
from components.document import Plot, tables, unfolded
from components.lab import figures, wording
from components.lab.document import document
from components.lab.form import path_of, request_from
from components.terminal.commands import command_line
from core.errors import InputError
from core.runs.requests import Request
from core.slider.fit import FitError
from core.slider.lab import replication
from core.slider.lab.analysis import analyse
from core.slider.lab.monte_carlo import Average
from core.slider.lab.request import PRESETS, LabRequest

SMALL = LabRequest(persons=(60,), items=(4,), replications=2, models=("linear", "beta_item"))
UNUSUAL = SMALL.replace(
    generators=("samejima", "linear"),
    steps=None,
    inflation=(0.07,),
    heaping=(0.29, 1.0),
    anchor="nearest",
    crossed=False,
    together=True,
    hidden_share=0.55,
    bins="native",
    seed=4_000_000_000,
)


def read_all(result):
    """Everything that the page can show, as one text."""
    shown = document(result)
    words = [shown.verdict, shown.methods]
    for section in shown.sections:
        for block in unfolded(section, everything=True):
            words.append(getattr(block, "text", ""))
            if isinstance(block, Plot):
                words.append(to_json_plotly(block.draw()["layout"]))
    assert all(len(table.frame) for table in tables(shown, personal=True, everything=True))
    return " ".join(words)


@pytest.mark.parametrize(
    "study",
    [
        SMALL,
        UNUSUAL,
        SMALL.replace(replications=1, heaping=(0.4,), protocol="published"),
        SMALL.replace(models=("beta_item",), items=(3, 4)),
        SMALL.replace(generators=("heaped",), items=(3, 4), protocol="published"),
    ],
)
@pytest.mark.slow
def test_any_study_reads_without_gaps(study):
    assert " nan" not in read_all(analyse(None, study))


def test_a_model_that_always_fails_is_shown_as_such(monkeypatch):
    fit_model = replication.fit_model

    def fit_or_fail(model, answers, *arguments):
        if model == "beta_item" or (answers.x == 0).mean() > 0.2:
            raise FitError("It broke down.")
        return fit_model(model, answers, *arguments)

    monkeypatch.setattr(replication, "fit_model", fit_or_fail)
    result = analyse(None, SMALL.replace(inflation=(0.4,)))
    assert "No model could be fitted." in read_all(result)
    assert figures.cross_fit(result.findings)["data"][0]["text"][1] == ["failed", "failed"]
    assert document(result).facts["Failed fits"] == "6 of 8"


def test_the_true_model_is_framed():
    result = analyse(None, SMALL.replace(generators=("beta_item", "linear")))
    frames = figures.cross_fit(result.findings)["layout"]["shapes"]
    centres = [((f["x0"] + f["x1"]) / 2, (f["y0"] + f["y1"]) / 2) for f in frames]
    assert centres == [pytest.approx((1, 0)), pytest.approx((0, 1))]


@pytest.mark.parametrize(
    ("lead", "said"),
    [
        (-0.05, "predicts best, ahead of Naive linear by 0.050 ± 0.020"),
        (0.01, "ties with Naive linear, which is ahead by 0.010 ± 0.020"),
        (0.05, "is beaten by Naive linear, by 0.050 ± 0.020"),
    ],
)
def test_a_lead_within_its_error_is_a_tie(lead, said):
    findings = analyse(None, SMALL).findings[0]
    average = Average(value=lead, low=lead - 0.02, high=lead + 0.02, replications=2)
    models = findings.models | {"linear": findings.models["linear"].replace(lead=average)}
    assert said in wording.comparison(findings.replace(models=models))


@pytest.mark.parametrize("study", [UNUSUAL, *(LabRequest.checked(preset=key) for key in PRESETS)])
def test_the_address_holds_the_whole_study(study):
    assert request_from(dict(parse_qsl(urlsplit(path_of(study)).query))) == study


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"persons": "many"}, "Persons, N cannot be “many”"),
        ({"inflation": "60"}, "between 0 and 40"),
        ({"hidden_share": ""}, "needs a number"),
        ({"bins": "2.5"}, "whole number or “native”"),
    ],
)
def test_a_mistyped_setting_is_named(typed, cause):
    with pytest.raises(InputError, match=cause):
        request_from(typed)


@pytest.mark.slow
def test_the_shown_command_gives_the_same_numbers(capsys):
    words = shlex.split(command_line(Request(analysis=UNUSUAL), ""))
    assert words[1] == "simulate"
    assert cli.main([*words[1:], "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["conditions"]
    expected = analyse(None, UNUSUAL).findings
    assert [one["models"]["linear"]["log_prob"]["value"] for one in printed] == [
        one.models["linear"].log_prob.value for one in expected
    ]


def test_the_terminal_prints_any_table(capsys):
    words = ["simulate-table", "--preset", "grid", "--condition", "18", "--replication", "2"]
    assert cli.main(words) == 0
    expected = LabRequest.checked(preset="grid").table(18, 2).frame()
    assert capsys.readouterr().out == expected.to_csv(index=False, lineterminator="\n")
