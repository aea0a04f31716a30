import json
import shlex
import subprocess

import pytest

import cli
from components.terminal.commands import command_for, command_line
from components.terminal.running import request_from
from core.likert.request import LikertRequest
from core.runs.requests import Request
from tests.seeds import seeded
from tests.serving import COMMAND


def run(*words):
    words = map(str, [*words, "--seed", seeded()])
    return subprocess.run([*COMMAND, "likert", *words], capture_output=True, text=True)


@pytest.mark.slow
def test_the_final_model_of_the_tutorial_as_json(public_data):
    words = "--model grm-shared --structure bifactor --merge 1,2 --exclude Bm_?_r --json"
    dimensions = "--dimension m=Bm_* --dimension l=Bl_* --dimension p=Bp_*"
    done = run(public_data / "likert/teacher_beliefs.csv", *f"{words} {dimensions}".split())
    printed = json.loads(done.stdout)
    assert printed["elpd_loo"] == pytest.approx(-2849.4, abs=4)
    assert printed["reliability"]["omega_total"] == pytest.approx(0.898, abs=0.02)
    assert printed["reliability"]["omega_h"] == pytest.approx(0.613, abs=0.02)
    assert printed["reliability"]["ecv"] == pytest.approx(0.44, abs=0.02)
    assert printed["max_rhat"] <= 1.01 and printed["min_ess"] >= 400 and not printed["divergences"]
    assert printed["max_pareto_k"] <= 0.7 and printed["elpd_se"] > 0
    assert 0 < printed["sampling_seconds"] < printed["seconds"]
    general = printed["parameters"]["sd_person[general]"]
    assert general["mean"] == pytest.approx(1.79, abs=0.2 * general["sd"])


@pytest.mark.slow
def test_the_summary_and_the_files(simulated_data, tmp_path):
    words = "--dif group --target ess=100 rhat=1.05 --out"
    done = run(simulated_data / "likert_simulated.csv", *words.split(), tmp_path)
    assert done.stdout.startswith("The 9 items measure three traits")
    assert "The model is graded response (item thresholds)" in " ".join(done.stdout.split())
    assert "Group differences" in done.stdout
    written = {path.name for path in tmp_path.iterdir()}
    assert {"report.html", "scores.csv", "items.csv", "dif.csv", "draws.nc"} <= written


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--merge 1,x", "codes such as 1,2"),
        ("--merge 1", "at least two"),
        ("--model 2pl", "'grm-shared'"),
        ("--prior person_sd", "NAME=SCALE"),
        ("--dif height", "no covariate height"),
    ],
)
@pytest.mark.slow
def test_bad_input_exits_with_one_message(simulated_data, words, message):
    done = run(simulated_data / "likert_simulated.csv", *words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"workflow": True, "drop": [], "merge": [], "moves": {}, "dif": [], "sample": 0},
        {"merge": [{"codes": [-2, -1]}, {"codes": [6, 7], "scale": [1, 7]}], "flip": ["-a", "b c"]},
        {
            "workflow": True,
            "moves": {"q": "calm"},
            "structures": ["bifactor"],
            "candidates": ["grm"],
        },
        {"dif": ["sex"], "dif_form": "locations", "references": {"sex": "f"}, "model": "pcm"},
        {"turn": ["Trait 1"], "redundant": [], "dif_form": "slopes"},
        {"priors": {"person_sd": 1.5, "group_effect": 2}, "targets": {"ess": 1000}, "seed": 4},
    ],
)
def test_the_shown_command_makes_the_same_request(fields):
    request = Request(analysis=LikertRequest.checked(**fields))
    _, *words = shlex.split(command_line(request, "answers.csv"))
    assert words[0] == "likert"
    assert request_from(command_for("likert"), cli.build_parser().parse_args(words)) == request
