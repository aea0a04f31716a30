"""`import scalewright`."""

import numpy as np
import pandas as pd
import pytest

import scalewright
from tests.folders import ROOT

SLIDERS = ROOT / "tests/data/slider_simulated.csv"


@pytest.fixture(scope="module")
def fit():
    return scalewright.slider(SLIDERS, models=["samejima"], bounds=(0, 100))


def test_a_path_a_frame_and_what_was_read_give_the_same(fit):
    frame = pd.read_csv(SLIDERS)
    read = scalewright.read(frame.set_index("id"), bounds=(0, 100))
    assert read.frame.shape == (400, 6) and "400 persons × 6 slider items" in repr(read)
    for table in (frame, read):
        again = scalewright.slider(table, models=["samejima"], bounds=(0, 100))
        pd.testing.assert_frame_equal(again.scores, fit.scores)


def test_an_ordered_category_keeps_its_order():
    codes = np.random.default_rng(0).integers(3, size=(40, 1)).repeat(3, axis=1)
    words = pd.CategoricalDtype(["pear", "fig", "plum"], ordered=True)
    frame = pd.DataFrame(np.array(words.categories)[codes], columns=["q1", "q2", "q3"])
    assert (scalewright.read(frame.astype(words)).frame.to_numpy() == codes + 1).all()


def test_a_result_is_brief_and_writes_its_files(fit, tmp_path):
    assert len(repr(fit)) < 3000 and len(repr(fit.outcome.result)) < 3000
    assert "<table" in fit._repr_html_() and fit.summary["best"] == ["samejima"]
    fit.report(tmp_path / "fit.xlsx")
    fit.write(tmp_path / "out")
    assert (tmp_path / "fit.xlsx").exists() and (tmp_path / "out/report.html").exists()
    instrument = scalewright.load(tmp_path / "out/instrument.json")
    frame = pd.read_csv(SLIDERS)
    scores = instrument.score(frame.head(5)).scores
    expected = fit.outcome.result.scoring.scores[:5, 0]
    np.testing.assert_allclose(scores.iloc[:, 1], expected, atol=1e-3)
    assert len(instrument.shorten(3).instrument.items) == 3
    assert instrument.score(frame, later=frame).tables["change"]["Mean change"].item() == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda fit: scalewright.read("absent.csv"),
        lambda fit: scalewright.read([[1, 2]]),
        lambda fit: scalewright.read(pd.DataFrame()),
        lambda fit: scalewright.read(SLIDERS, colour="red"),
        lambda fit: scalewright.slider(SLIDERS, colour="red"),
        lambda fit: scalewright.slider(SLIDERS, models=3),
        lambda fit: scalewright.likert(SLIDERS),
        lambda fit: scalewright.conjoint(SLIDERS),
        lambda fit: scalewright.load(SLIDERS),
        lambda fit: fit.report("fit.pdf"),
        lambda fit: fit.write(SLIDERS),
        lambda fit: fit.instrument.shorten("few"),
    ],
)
def test_bad_input_raises_input_error(fit, call):
    with pytest.raises(scalewright.InputError):
        call(fit)


def test_a_check_gives_a_word_report_and_an_instrument_with_its_own_scores(tmp_path):
    table = pd.read_csv(ROOT / "tests/data/likert_simulated.csv")
    checked = scalewright.check(table)
    checked.report(tmp_path / "check.docx")
    ours = checked.scores.filter(regex=" (score|SD|T)$")
    again = checked.instrument.score(table).scores
    assert ours.shape == (150, 9) and (tmp_path / "check.docx").exists()
    np.testing.assert_allclose(again[list(ours)], ours, atol=0.006)
