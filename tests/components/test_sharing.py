import pandas as pd
import pytest

from components.document import Controls, Download, Plot, Revisions, Table, unfolded
from components.documents import document_of
from components.reports.exports import Export
from core.instrument.request import CheckRequest
from core.runs.outcome import run
from core.runs.requests import Request
from tests.components.reports.test_exports import ONE_OF_EACH_KIND
from tests.tables import content_of, ratings, with_id


def blocks(outcome, *, shared):
    document = document_of(outcome, "", shared=shared)
    sections = (*document.sections, *document.paper)
    found = [b for s in sections for every in (True, False) for b in unfolded(s, everything=every)]
    return [*found, *document.actions(), *document.appendix()]


def most_dots(found):
    plots = {block.title: block for block in found if isinstance(block, Plot)}
    traces = [trace for plot in plots.values() for trace in plot.draw()["data"]]
    return max(len(trace["x"]) for trace in traces if trace.get("mode") == "markers")


@pytest.mark.parametrize("kind", ["check", "slider", "likert", "conjoint"])
def test_a_link_holds_no_dot_or_row_per_person_and_no_control(kind):
    found = blocks(ONE_OF_EACH_KIND[kind].outcome(), shared=True)
    assert not any(isinstance(block, Controls | Download | Revisions) for block in found)
    assert not any(block.personal for block in found if isinstance(block, Plot | Table))
    # Every example has 300 persons or more.
    assert most_dots(found) < 100


def test_a_link_shows_how_the_slider_scores_are_spread():
    outcome = ONE_OF_EACH_KIND["slider"].outcome()
    assert most_dots(blocks(outcome, shared=False)) >= 100
    plots = [block for block in blocks(outcome, shared=True) if isinstance(block, Plot)]
    spread = next(plot for plot in plots if plot.title == "How the scores are spread").draw()
    assert sum(spread["data"][0]["y"]) == pytest.approx(100, abs=1e-3)


def test_a_link_to_a_retest_shows_the_changes_as_a_distribution():
    table = pd.concat([with_id(ratings(80, seed=wave)).assign(wave=wave) for wave in (1, 2)])
    request = Request(analysis=CheckRequest())
    outcome = run(request, request.prepare(content_of(table), "a.csv"))
    own, shared = (
        {block.title.split()[0] for block in blocks(outcome, shared=on) if isinstance(block, Plot)}
        for on in (False, True)
    )
    assert (own - shared, shared - own) == ({"Bland–Altman"}, {"Changes"})
    assert Export(outcome, "name", "", shared=True).file("report.docx").startswith(b"PK")
