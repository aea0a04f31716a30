import io
import re

import pytest
from python_calamine import CalamineWorkbook

from components.reports.exports import Export
from components.reports.html import cell_text
from components.terminal.commands import summary_of
from core.runs.examples import finished
from core.tables import cautions

ONE_OF_EACH_KIND = {example.kind: example for example in reversed(finished().values())}


@pytest.mark.parametrize("example", ONE_OF_EACH_KIND.values(), ids=ONE_OF_EACH_KIND)
@pytest.mark.slow
def test_every_kind_leaves_as_a_report_a_workbook_a_request_and_tables(example):
    export = Export.of(example, example.outcome())
    files = dict(export.files())
    report = files["report.html"].decode()
    markup = re.sub(r"<script.*?</script>", "", report, flags=re.S)
    assert not re.search(r"""(src|href)=["']?(?!["']?(data:|#))""", markup)
    for part in ("Seed and versions", "References", "<table", 'class="plot"'):
        assert part in markup
    assert files["tables.xlsx"].startswith(b"PK")
    assert any(name.endswith(".csv") for name in files)


@pytest.mark.parametrize(
    ("kind", "scores"), [("slider", "person-scores-linear.csv"), ("likert", "scores.csv")]
)
def test_a_shared_view_holds_no_id_and_no_word_of_the_file(kind, scores):
    example = ONE_OF_EACH_KIND[kind]
    outcome = example.outcome().model_copy(update={"notes": ("a private note",)})
    own, shared = (Export(outcome, "name", "private.csv", shared) for shared in (False, True))
    for text in (b"a private note", b"private.csv"):
        assert text in own.file("report.html")
        assert text not in shared.file("report.html")
    assert own.file(scores)
    with pytest.raises(ValueError, match="no such file"):
        shared.file(scores)


def test_a_report_holds_nothing_that_only_means_something_on_the_page():
    example = ONE_OF_EACH_KIND["likert"]
    report = Export.of(example, example.outcome()).file("report.html").decode()
    assert "<h3>Thresholds</h3>" in report and "Item: calm_1" in report
    for words in ("Table: Thresholds", "Show traces", "netCDF"):
        assert words not in report


def test_a_cell_that_rounds_to_zero_has_no_sign():
    assert [cell_text(value, 2) for value in (-0.001, -0.01)] == ["0.00", "-0.01"]


def test_the_slider_report_and_workbook_lead_with_the_chosen_model():
    example = ONE_OF_EACH_KIND["slider"]
    export, result = Export.of(example, example.outcome()), example.outcome().result
    chosen = result.scoring.model.replace("_", "-")
    sheets = CalamineWorkbook.from_filelike(io.BytesIO(export.file("tables.xlsx"))).sheet_names
    assert sheets[:3] == ["Summary", f"parameters-{chosen}", f"person-scores-{chosen}"]
    assert sum(name.startswith("parameters") for name in sheets) == len(result.models)
    assert sum(name.startswith("frequent") for name in sheets) == 1
    report = export.file("report.html").decode()
    assert re.search(r'<h2 id="(\w+)"', report)[1] == "models"
    assert re.findall("Item parameters: ([^<]+)", report) == [result.scoring.family.label]


@pytest.mark.parametrize("kind", ["check", "slider", "likert"])
def test_a_caution_of_the_reading_stands_with_the_verdict_in_shared_files_too(kind):
    notes = ("a private note", cautions.GUESSED_BOUNDS.format(0, 7.5), cautions.SAME_TOTAL)
    outcome = ONE_OF_EACH_KIND[kind].outcome().model_copy(update={"notes": notes})
    export = Export(outcome, "name", "", shared=True)
    assert export.document.warnings[:2] == [notes[2], notes[1]]
    assert notes[0] not in export.document.warnings
    assert summary_of(outcome)["warnings"][0] == cautions.SAME_TOTAL
