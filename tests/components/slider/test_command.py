import json

import pytest

import cli


@pytest.fixture
def slider(simulated_data, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("SCALEWRIGHT_HOME", str(tmp_path))

    def run(*words):
        code = cli.main(["slider", str(simulated_data / "slider_simulated.csv"), *map(str, words)])
        return code, *capsys.readouterr()

    return run


def test_the_published_protocol_as_json(slider, simulated_data):
    hidden = simulated_data / "slider_simulated.hidden.csv"
    reference = json.loads((simulated_data / "slider_simulated.reference.json").read_text())
    _, printed, _ = slider("--protocol", "published", "--hidden", hidden, "--json")
    models = json.loads(printed)["models"]
    expected = [score["mean_ll"] for score in reference["published_scores"]]
    assert [model["mean_log_prob"] for model in models.values()] == pytest.approx(
        expected, abs=1e-3
    )
    pull = models["mueller"]["parameters"]["central_pull"]
    assert pull == pytest.approx(reference["pcirt"]["lambda"], abs=0.01)


def test_native_bins_score_the_recording_step(slider):
    _, printed, _ = slider("--models", "samejima", "--bins", "native", "--json")
    model = json.loads(printed)["models"]["samejima"]
    assert model["mean_log_prob"] == model["scores"]["native"]["value"] < -4


def test_the_summary_is_readable(slider):
    _, printed, _ = slider("--models", "all", "--bins", "4")
    assert "Scores over 4 bins" in printed and "Inflated Samejima" in printed


def test_a_file_that_lists_no_cells_is_refused(slider, simulated_data):
    code, printed, message = slider("--hidden", simulated_data / "slider_simulated.csv")
    assert (code, printed) == (2, "")
    assert "must have the columns id and item" in message


def test_several_traits_as_json_and_as_a_table_of_scores(simulated_data, capsys, tmp_path):
    file = simulated_data / "faults/fits/opposed-subscales.csv"
    words = ["--models", "mueller", "--turn", "worry", "--out", str(tmp_path), "--json"]
    assert cli.main(["slider", str(file), *words]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [len(items) for items in found["dimensions"].values()] == [5, 4]
    assert found["reversed"] == found["dimensions"]["worry"]
    model = found["models"]["mueller"]
    correlation = model["trait_correlations"]["calm"]["worry"]
    assert 0.4 < correlation["low"] < correlation["value"] < correlation["high"] < 0.7
    assert model["reliabilities"]["calm"] == found["scales"]["calm"]["reliability"] > 0.85
    assert len(set(model["parameters"]["trait_sd"].values())) == 2
    header = (tmp_path / "person-scores-mueller.csv").read_text("utf-8-sig").splitlines()[0]
    assert header.startswith("id,calm score,calm SD,calm percentile,worry score")
