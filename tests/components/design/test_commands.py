import json
import math
import shlex

import pytest

from cli import main
from components.terminal.commands import command_line
from core.design.conjoint.request import ConjointRequest
from core.design.link_study.request import LinkStudyRequest
from core.runs.requests import Request


@pytest.fixture
def printed(capsys):
    def run(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_design_prints_the_placements(printed):
    placements = printed("design", "--link", "logit", "--points", 5)["placements"]
    omegas = {key: round(scale["omega"], 4) for key, scale in placements.items()}
    assert omegas == {"optimal": 0.3169, "equal_shares": 0.3167, "conventional": 0.3052}
    seven = printed("design", "--points", 7, "--mean", -1.5, "--spread", 1)["placements"]
    assert list(seven) == ["optimal", "equal_shares"] and len(seven["optimal"]["cuts"]) == 6


def test_design_prices_a_pilot(printed):
    placements = printed("design", "--shares", 35, 23, 23, 12, 7)["placements"]
    assert placements["pilot"]["omega"] == pytest.approx(placements["conventional"]["omega"])


@pytest.mark.parametrize(
    "line",
    [
        "design --points 1",
        "design --spread -1",
        "design --mean nan",
        "design --points 4 --shares 1 2",
        "link-study --logit-cuts 2 1",
    ],
)
def test_bad_values_exit_with_one_message(line, capsys):
    assert main(line.split()) == 2
    out, error = capsys.readouterr()
    assert out == "" and error.count("\n") == 1


def test_conjoint_prints_both_links(printed, simulated_data):
    name = "dual_cloglog.csv"
    reference = json.loads((simulated_data / "design_reference.json").read_text())["fits"][name]
    result = printed("conjoint", simulated_data / name, "--categorical", "a", "b")
    assert result["preferred"] == "cloglog" and result["seconds"] > 0
    for link, known in reference.items():
        own = result["links"][link]
        assert list(own["beta"]) == ["a2", "a3", "b2", "b3", "price"]
        assert list(own["beta"].values()) == pytest.approx(known["beta"], abs=1e-3)
        assert own["cuts"] == pytest.approx(known["cuts"], abs=1e-3)
        assert own["log_evidence"] == pytest.approx(known["laplace_log_evidence"], abs=0.01)


def test_the_shown_command_of_a_fit_runs(printed, simulated_data):
    analysis = ConjointRequest(
        categorical=(), respondent="", rating_bounds=(0, 5), rating_missing=(99,)
    )
    line = command_line(Request(analysis=analysis), str(simulated_data / "dual_logit.csv"))
    result = printed(*shlex.split(line)[1:])
    assert list(result["links"]["logit"]["beta"]) == ["a", "b", "price"]
    assert "rating 0" in result["warnings"][0]


def test_the_shown_command_of_a_link_study_runs(printed):
    analysis = LinkStudyRequest(
        price_spreads=(1,), equal_attractiveness=False, tasks=(2000,), replications=3
    ).replace(logit_cuts=(-1, 1))
    cells = printed(*shlex.split(command_line(Request(analysis=analysis), ""))[1:])["cells"]
    assert [(cell["truth"], cell["by_evidence"]["hits"]) for cell in cells] == [
        ("cloglog", 3),
        ("logit", 3),
    ]


def test_conjoint_prints_the_population_and_the_market_that_is_asked_for(
    printed, simulated_data, tmp_path
):
    file = simulated_data / "faults/conjoint/scale-use-differs.csv"
    products = [{"x1": "1", "x2": "0", "price": price} for price in ("2", "3")]
    line = command_line(Request(analysis=ConjointRequest(products=products, buying=5)), str(file))
    result = printed(*shlex.split(line)[1:], "--out", tmp_path)
    assert result["respondents_differ"] and list(result["links"]["cloglog"]["beta_sd"]) == [
        *products[0]
    ]
    market = result["market"]
    assert market["buying"] == 5 and market["products"][1]["price"] == 3
    assert market["choice"][0]["value"] == pytest.approx(1 / (1 + math.exp(-0.9)), abs=0.03)
    assert sum(one["value"] for one in [*market["purchase"], market["nothing"]]) == pytest.approx(1)
    assert len((tmp_path / "respondents.csv").read_text("utf-8").splitlines()) == 201
    pooled = printed("conjoint", file, "--pooled")
    assert pooled["preferred"] == "logit" and pooled["links"]["logit"]["beta_sd"] is None
