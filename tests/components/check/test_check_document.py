import io
import json
import re

import docx
import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from components.check import onward, steps
from components.document import Plot, unfolded
from components.reports.exports import Export
from core.errors import InputError
from core.instrument.example import BIASED, REPEATED, REVERSED, WEAK
from core.instrument.request import CheckRequest
from core.runs.examples import finished, table_content
from core.runs.outcome import run
from core.runs.requests import Request
from core.tables.reading import Reading
from tests.folders import ROOT
from tests.seeds import seeded
from tests.tables import content_of, ratings, with_id

FAULTS = ROOT / "tests/data/faults/fits"
EXAMPLE = table_content("example-check")


def checked(content, reading=None, **fields):
    request = Request(analysis=CheckRequest.checked(**fields), reading=reading or Reading())
    return Export(run(request, request.prepare(content_of(content), "a.csv")), "a", "a.csv")


def after(export, step, content=EXAMPLE):
    return checked(content, **{**dict(export.outcome.request.analysis), **step[1]})


def lines(export):
    return {finding.topic: finding for finding in export.document.findings}


def word_text(export):
    paper = docx.Document(io.BytesIO(export.file("report.docx")))
    cells = [cell.text for table in paper.tables for row in table.rows for cell in row.cells]
    return "\n".join([*(own.text for own in paper.paragraphs), *cells])


@pytest.fixture(scope="module")
def example():
    analysis = finished()["example-check"]
    return Export.of(analysis, analysis.outcome())


def test_the_summary_names_each_planted_flaw_and_leads_to_a_tab(example):
    found = lines(example)
    assert all(name in found["Direction"].text for name in REVERSED)
    for topic, names in {"Items": [WEAK], "Overlap": REPEATED, "Fairness": [BIASED]}.items():
        assert found[topic].tone == "warning" and all(name in found[topic].text for name in names)
    assert {own.section for own in found.values()} <= {s.key for s in example.document.sections}


@pytest.mark.parametrize("name", ["noise", "sparse-sliders", "unlinked-booklets", "duplicate-item"])
@pytest.mark.slow
def test_an_awkward_table_fills_every_tab_and_the_paper_without_a_stray_nan(name):
    export = checked((FAULTS / f"{name}.csv").read_bytes())
    for section in export.document.sections:
        for block in unfolded(section, everything=True):
            if isinstance(block, Plot):
                assert json.loads(to_json_plotly(block.draw()))["data"]
    assert not {"nan", "undefined"} & set(word_text(export).replace(",", " ").split())
    assert lines(export)["Fairness"].text.startswith("Not assessed")


def test_scores_follow_the_file_row_by_row():
    table = with_id(ratings(80)).assign(**{"Flags": ["=a", "b"] * 40}).astype({"q2": float})
    table.loc[3, "q2"] = np.nan
    export = checked(table, Reading(dimensions={"calm": ("q*",)}, covariates=("Flags",)))
    scores = pd.read_csv(io.BytesIO(export.file("scores.csv")))
    own = [f"calm {part}" for part in ("score", "SD", "T", "sum", "mean")]
    assert list(scores) == ["id", *own, "Flags", "Flags (covariate)"]
    assert scores["id"].tolist() == table["id"].tolist()
    answers = table.filter(regex="^q")
    np.testing.assert_allclose(scores["calm sum"], answers.sum(axis=1, skipna=False))
    np.testing.assert_allclose(scores["calm mean"], answers.mean(axis=1), atol=1e-4)
    np.testing.assert_allclose(scores["calm T"], 50 + 10 * scores["calm score"], atol=1e-3)
    assert scores["Flags (covariate)"][0] == "'=a"


@pytest.mark.slow
def test_nothing_that_is_shared_names_a_person(example):
    shared = Export(example.outcome, "name", "", shared=True)
    assert b"S008" in example.file("scores.csv")
    with pytest.raises(InputError):
        shared.file("scores.csv")
    sheets = pd.read_excel(io.BytesIO(shared.file("tables.xlsx")), None, engine="calamine")
    page = re.search("<main>.*</main>", shared.file("report.html").decode(), re.S)[0]
    texts = [word_text(shared), page, *(sheet.to_csv() for sheet in sheets.values())]
    assert not any("S008" in text for text in texts)


@pytest.mark.slow
def test_the_methods_state_each_decision_and_every_citation_has_its_reference():
    export = checked(
        EXAMPLE,
        Reading(reverse=("support_3",), exclude=("strain_2",)),
        drop=[WEAK],
        flip=["support_1"],
        moves={"strain_1": "meaning"},
        turn=["strain"],
        rename={"strain": "ease"},
        without_flagged=True,
        ordinal="pcm",
    )
    text = word_text(export)
    for words in (
        "Our key reversed support_3.",
        "(left out by you): strain_2",
        f"we left out {WEAK}.",
        "changed the direction of support_1.",
        "moved strain_1 to meaning.",
        "The direction of ease was turned",
        "flagged persons and repeated the analysis",
        "partial credit model (Masters, 1982)",
    ):
        assert words in text
    document = export.document
    assert all(own.partition(",")[0] in document.methods for own in document.citations)
    assert "Samejima" not in text


def test_a_step_taken_twice_is_no_step(example):
    for step in (steps.use, steps.reverse):
        changed = after(example, step(example.outcome.result, "strain_1"))
        assert changed.document.figures != example.document.figures
        assert after(changed, step(changed.outcome.result, "strain_1")).document.figures == (
            example.document.figures
        )
    with pytest.raises(InputError, match="already a trait"):
        steps.rename(example.outcome.result, "strain", " support ")


def test_an_open_direction_is_asked_with_both_sides_until_either_is_chosen():
    table = ratings(300, 6, seed=seeded(1))
    table[["q4", "q5", "q6"]] = 6 - table[["q4", "q5", "q6"]]
    export = checked(table)
    (question,) = steps.direction(export.outcome.result)
    assert "only a guess" in lines(export)["Direction"].text
    for label, changes in question.changes.items():
        answered = after(export, (label, changes), table)
        high = {own.item.name for own in answered.outcome.result.items if not own.item.reversed}
        assert high == set(question.details[label])
        assert not list(steps.direction(answered.outcome.result))
        assert "guess" not in lines(answered)["Direction"].text


def test_the_next_analyses_get_the_dimensions_the_keying_and_the_items_that_count():
    table = pd.read_csv(io.BytesIO(EXAMPLE))
    noise = np.random.default_rng(seeded(2)).uniform(0, 20, (len(table), 8))
    sliders = table.filter(like="strain").columns
    table[sliders] = (20 * table[sliders] - noise).round()
    result = checked(table, drop=[WEAK], turn=["strain"], rename={"strain": "ease"}).outcome.result
    assert onward.kinds(result) == ["slider", "likert"]
    for kind in onward.kinds(result):
        data = onward.request(result, Reading(), kind).prepare(content_of(table), "a.csv")
        expected = [own.item for own in result.items if own.item.kind == kind]
        assert data.dimensions_given and data.covariates.keys() == {"shift"}
        assert [(i.name, i.dimension, i.reversed) for i in data.items] == [
            (i.name, i.dimension, i.reversed) for i in expected
        ]


def test_of_a_retest_only_the_first_occasion_goes_on():
    table = pd.concat([with_id(ratings(80, seed=wave)).assign(wave=wave) for wave in (2, 1)])
    request = onward.request(checked(table).outcome.result, Reading(), "likert")
    data = request.prepare(content_of(table), "a.csv")
    np.testing.assert_array_equal(data.answers, ratings(80, seed=1))


def test_the_summary_names_the_items_that_the_user_gave_no_dimension():
    export = checked(ratings(200, 6), Reading(dimensions={"calm": ("q[1-4]",)}))
    text = lines(export)["Dimensions"].text
    assert "the answers placed q5 and q6 in calm" in text and "agree" not in text


def test_items_that_only_one_group_answered_are_not_called_fair():
    table = ratings(200, 6).astype(float).assign(group=["a", "b"] * 100)
    table.loc[table["group"] == "b", ["q5", "q6"]] = np.nan
    fairness = lines(checked(table))["Fairness"]
    assert "could not be compared on q5 and q6" in fairness.text and fairness.tone != "good"


def test_persons_with_too_few_answers_are_not_called_careful():
    table = ratings(200, 8).astype(float)
    table.iloc[:150, 4:] = np.nan
    effort = lines(checked(table))["Persons"]
    assert "Not assessed: 150 persons" in effort.text and effort.tone != "good"
