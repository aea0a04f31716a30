"""Simulated files with the faults that real ones have, each against its right reading."""

from pathlib import Path

import numpy as np
import pytest

from tests.tables import bounds, findings, read, refusal

FOLDER = Path(__file__).parents[2] / "data/reading"


def file(name):
    return (FOLDER / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "shape", "missing", "scales"),
    [
        ("labels-out-of-order.sav", (120, 6), 0, {(1, 5)}),
        ("filler-labels.sav", (120, 6), 0, {(1, 5)}),
        ("not-applicable-is-lowest.xlsx", (70, 6), 0, {(1, 5)}),
        ("gorilla-twins.csv", (50, 5), 0, {(1, 5)}),
        ("reversed-copies.csv", (150, 8), 0, {(1, 5)}),
        ("item-named-like-background.csv", (150, 8), 0, {(1, 5)}),
        ("narrow-item-dropped.csv", (30, 8), 0, {(1, 10)}),
        ("background-taken-as-item.xlsx", (120, 6), 0, {(1, 5)}),
        ("long-item-stretches-others.csv", (300, 8), 0, {(1, 5), (1, 6)}),
        ("constant-column-moves-bounds.csv", (120, 6), 0, {(1, 5)}),
        ("shifted-codes.csv", (120, 6), 0, {(1, 5), (11, 15)}),
        ("multi-select-as-decimals.csv", (100, 6), 0, {(1, 5)}),
        ("psychopy-counter-offered.csv", (30, 6), 0, {(0, 100)}),
        ("number-after-label.csv", (100, 6), 6, {(1, 7)}),
        ("number-then-line-break.csv", (100, 6), 0, {(1, 5)}),
        ("joined-words.csv", (80, 5), 0, {(1, 4)}),
        ("checkbox-blocks-file.csv", (100, 6), 0, {(1, 7)}),
        ("long-file-text-question.csv", (45, 5), 0, {(1, 5)}),
        ("r-data-file.rds", (120, 6), 0, {(1, 5)}),
    ],
)
def test_it_is_read_without_a_question(name, shape, missing, scales):
    responses = read(file(name))
    assert (responses.answers.shape, np.isnan(responses.answers).sum()) == (shape, missing)
    assert bounds(responses) == scales
    assert responses.kind == ("slider" if scales == {(0, 100)} else "likert")


def test_the_right_columns_are_the_items():
    assert read(file("reversed-copies.csv")).names == tuple(f"grit{n}" for n in range(1, 9))
    assert list(read(file("background-taken-as-item.xlsx")).covariates) == [
        "Which year are you in?"
    ]
    assert bounds(read(file("long-item-stretches-others.csv")).without(["q8"])) == {(1, 5)}
    assert findings(file("psychopy-counter-offered.csv")).long.answer == "slider.response"


def test_labels_outrank_codes_and_an_order_outranks_labels():
    responses = read(file("labels-out-of-order.sav"))
    assert responses.answers[:, 0].mean() == pytest.approx(2.94, abs=0.005)
    turned = read(file("labels-out-of-order.sav"), order=[responses.items[0].category_labels[::-1]])
    np.testing.assert_array_equal(turned.answers, 6 - responses.answers)


@pytest.mark.parametrize(
    ("name", "code", "scale", "missing"),
    [
        ("zero-is-no-answer.tsv", 0, (1, 4), 37),
        ("dont-know-next-to-scale.csv", 7, (1, 6), None),
        ("foreign-dont-know-label.sav", 6, (1, 5), 43),
    ],
)
def test_a_code_beside_the_scale_is_asked_about(name, code, scale, missing):
    assert f"--missing {code} " in refusal(file(name))
    none, end, *_ = findings(file(name)).refusal.answers.values()
    responses, kept = read(file(name), **none), read(file(name), **end)
    assert bounds(responses) == {scale}
    assert np.isnan(responses.answers).sum() == (missing or (kept.answers == code).sum())
    assert not np.isnan(kept.answers).any()


def test_one_capital_letter_loses_no_dimension():
    found = [item.dimension for item in read(file("one-typo-loses-dimensions.csv")).items]
    assert found == ["Item_calm"] * 4 + ["Item_bold"] * 4 + ["Item_neat"] * 4


def test_ids_stay_as_typed():
    typed = [line.split(",")[0] for line in file("dotted-ids.csv").decode().splitlines()[1:]]
    assert list(read(file("dotted-ids.csv")).ids) == typed and "1.10" in typed


def test_an_encoding_reaches_an_spss_file():
    assert read(file("one-bad-byte.sav"), encoding="latin-1").answers.shape == (120, 6)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("questionnaires-pooled.csv", ["several questionnaires", "TRAIT", "--items"]),
        ("correlation-matrix.csv", ["matrix of correlations"]),
        ("one-bad-byte.sav", ["--encoding"]),
        ("stray-word.csv", ["“calm_4” holds", "row 2"]),
        ("jspsych-json-cell.csv", ["JSON", "“response”"]),
    ],
)
def test_the_refusal_names_the_cause(name, parts):
    text = refusal(file(name))
    assert all(part in text for part in parts)
