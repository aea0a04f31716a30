import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from components.reports.exports import Export
from core.errors import InputError
from core.runs.outcome import run
from core.runs.requests import Request
from tests.instruments import answers, parameters
from tests.seeds import seeded


@pytest.fixture(scope="module")
def twice():
    """The later occasion comes first in the file."""
    rng, table = np.random.default_rng(seeded()), parameters(8)
    theta = rng.normal(size=200)
    both = [answers(table, theta, rng).assign(time=time) for time in (2, 1)]
    return pd.concat(both, ignore_index=True)


def checked(frame, reading=None, **fields):
    request = Request.checked(analysis={"kind": "check", **fields}, reading=reading or {})
    return run(request, request.prepare(frame.to_csv(index=False).encode(), "a.csv"))


def test_a_retest_is_checked_on_its_first_occasion(twice):
    outcome, alone = checked(twice), checked(twice[200:].drop(columns="time")).result
    result = outcome.result
    assert (result.respondents, result.repeats.taken, result.dif) == (200, "retest", {})
    assert result.log_likelihood == pytest.approx(alone.log_likelihood)
    assert np.isfinite(result.persons.scores).all() and "its own person" not in str(outcome.notes)
    (icc,) = (own.value for own in result.criteria if own.key == "icc")
    assert icc == pytest.approx(result.scales[0].reliability, abs=0.08)


def test_a_named_column_serves_in_a_wide_and_in_a_long_file(twice):
    wide = twice.rename(columns={"time": "moment"})
    long = wide.melt(["id", "moment"], var_name="item", value_name="resp")
    one, other = (checked(own, occasion="moment").result.repeats for own in (wide, long))
    assert (one.changes[0].earlier, one.changes[0].ids) == ("1", other.changes[0].ids)
    assert one.changes[0].traits[0].scores == other.changes[0].traits[0].scores


def test_without_an_occasion_an_id_counts_once_until_the_user_says_more(twice):
    frame = twice.drop(columns="time").assign(gender=np.resize([*"fmm"], 400))
    result = checked(frame).result
    assert (result.respondents, result.repeats.taken) == (200, "first")
    assert result.repeats.differing == "gender" and not result.repeats.changes
    assert checked(frame, same_ids="persons").result.respondents == 400
    assert checked(frame, same_ids="retest").result.repeats.changes[0].traits[0].pairs == 200
    with pytest.raises(InputError, match="No id comes again"):
        checked(twice[:200], occasion="time")


def test_epi_retest_gives_its_recorded_values(public_data):
    frame = pd.read_csv(public_data / "instrument/epi_retest.csv")
    items = [f"V{k}" for k in (1, 3, 5, 8, 10, 13, 22, 39, 41)]
    reading = {"items": items, "reverse": ["V5", "V41"], "dimensions": {"Impulsivity": items}}
    result = checked(frame, reading).result
    (change,) = result.repeats.changes
    assert len(change.ids) == 474
    assert round(result.scales[0].alpha.value, 2) == 0.52
    assert round(change.traits[0].answers.correlation, 2) == 0.72


def test_a_retest_fills_the_report_and_other_repeats_are_asked_about(twice):
    export = Export(checked(twice), "Study", "a.csv")
    assert "Retest" in [own.topic for own in export.document.findings]
    with zipfile.ZipFile(io.BytesIO(export.file("report.docx"))) as word:
        text = word.read("word/document.xml").decode()
    assert "smallest detectable change was" in text and "Bland–Altman plot" in text
    assert "Retest ICC" in text and b"p199" not in export.file("report.html")
    asking = Export(checked(twice.drop(columns="time")), "Study", "a.csv").document
    answers = next(iter(asking.actions())).changes.values()
    assert {own["same_ids"] for own in answers} == {"retest", "persons", "first"}
