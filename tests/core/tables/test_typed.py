import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.tables import limits
from tests.tables import (
    AGREEMENT,
    SLIDERS,
    assert_holds,
    bounds,
    ratings,
    read,
    refusal,
)


def test_spss_labels_and_declared_missing_codes(tmp_path):
    frame = ratings(high=7).astype(float).assign(sex=[1.0, 2.0, 3.0] * 20)
    frame.loc[0, "q1"], frame.loc[1, "q2"] = 0, 8
    ends = {0: "Skipped", 1: "Not at all", 7: "Fully", 8: "Don't know"}
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        column_labels={"q1": "I sleep well"},
        variable_value_labels={
            **dict.fromkeys(ratings(), ends),
            "sex": {1: "m", 2: "f", 3: "Refused"},
        },
        missing_ranges={"q1": [0]},
    )
    responses = read((tmp_path / "a.sav").read_bytes())
    assert_holds(responses, frame.drop(columns="sex").replace([0, 8], np.nan))
    assert responses.items[0].label == "I sleep well"
    assert responses.items[0].category_labels == ("Not at all", *[""] * 5, "Fully")
    assert responses.covariates["sex"][:3] == ("m", "f", None)


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels_give_the_categories_that_nobody_chose(version):
    frame, file = ratings(high=4), io.BytesIO()
    labels = {name: dict(enumerate(AGREEMENT, 1)) for name in frame}
    frame.to_stata(file, write_index=False, value_labels=labels, version=version)
    responses = read(file.getvalue())
    assert_holds(responses, frame)
    assert bounds(responses) == {(1, 5)}


@pytest.mark.parametrize("write", [pyreadstat.write_por, pyreadstat.write_xport])
def test_spss_portable_and_sas_transport_files(write, tmp_path):
    frame = ratings(stem="Q").astype(float)
    frame.loc[3, "Q2"] = np.nan
    write(frame, tmp_path / "a")
    assert_holds(read((tmp_path / "a").read_bytes()), frame)


def test_the_tables_of_an_r_workspace_are_its_sheets():
    """Saved by R: `main`, a data frame whose q4 is an ordered factor, and `pilot`, a matrix."""
    content = (Path(__file__).parents[2] / "data/reading/workspace.RData").read_bytes()
    main, pilot = read(content), read(content, sheet="pilot")
    assert main.items[3].category_labels == ("nooit", "zelden", "soms", "vaak", "altijd")
    assert main.answers.shape == (40, 4) and np.argwhere(np.isnan(main.answers)).tolist() == [
        [2, 1]
    ]
    np.testing.assert_array_equal(main.answers[3:20], pilot.answers[3:])


def test_a_compressed_file_is_bounded_by_what_it_unpacks_to(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**6)
    assert "unpacks to more" in refusal(gzip.compress(b"X\n" + bytes(10**6)))


@pytest.mark.parametrize("member", ["xdata.json", "analyses.json"])
def test_jamovi_and_jasp_files_are_told_how_to_export(member):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "{}")
    assert "Export its data as CSV" in refusal(file.getvalue())


def test_parquet_of_any_column_type():
    frame = ratings()
    typed = frame.assign(
        q1=frame.q1.astype("Int8"),
        q2=frame.q2.astype(str),
        q3=pd.Categorical.from_codes(frame.q3 - 1, list("edcba"), ordered=True),
        id=2**60 + np.arange(60),
        started=pd.Timestamp("2024-01-05"),
        ticked=[[1, 2]] * 60,
    )
    responses = read(typed.to_parquet())
    assert_holds(responses, frame)
    assert responses.ids[1] == str(2**60 + 1)
    assert_holds(read(SLIDERS.astype("float32").to_parquet()), SLIDERS)
