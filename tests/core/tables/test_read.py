import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.tables.read import read_table
from core.tables.reading import Reading
from tests.tables import (
    SLIDERS,
    TEXT,
    assert_holds,
    content_of,
    melted,
    noted,
    ratings,
    read,
    refusal,
    rows_of,
    with_id,
    worded,
    workbook,
)

HEADER, BODY = TEXT.split("\n", 1)


def frame_of(file, **choices):
    return read_table(content_of(file), "table.csv", Reading(**choices)).frame


@settings(max_examples=80)
@given(
    seed=st.integers(0, 10**6),
    persons=st.integers(12, 80),
    items=st.integers(2, 8),
    scale=st.sampled_from([(1, 5, 1), (0, 4, 1), (-3, 3, 1), (0, 100, 1), (0, 100, 10)]),
    stem=st.sampled_from(["q", "Größe_", "item, no. ", 'say "', "=x"]),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    blank=st.sampled_from(["", "NA", " ", ".", "#N/A", "-99"]),
    title=st.sampled_from(["", "Study 2\n", "Wellbeing, spring\n\n"]),
    long=st.booleans(),
)
@pytest.mark.slow
def test_random_tables_read_back_from_random_dialects(
    seed, persons, items, scale, stem, separator, decimal, encoding, line_end, quoting, blank,
    title, long,
):  # fmt: skip
    low, high, divisor = scale
    frame = ratings(persons, items, low, high, stem, seed) / divisor
    frame = frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.08)
    text = (melted(frame) if long else with_id(frame)).to_csv(
        index=False, sep=separator, decimal=decimal, quoting=quoting, na_rep=blank
    )
    responses = read((title + text).replace("\n", line_end).encode(encoding))
    assert_holds(responses, frame)
    assert responses.ids == tuple(map(str, range(101, 101 + persons)))


@pytest.mark.parametrize(
    "text",
    [
        f"sep=,\n{TEXT}",
        f"Exported,2024-01-05\nN,60\n\n{TEXT}",
        f"Person,Ratings,,,,\n{TEXT}",
        f"```csv\n{TEXT}```\n",
        f"{HEADER}\n,cm,cm,cm,cm,cm\n{BODY}",
        f"{HEADER}\n,-,-,-,-,-\n{BODY}",
        f"{TEXT}Total,300,300,300,300,300\nMean,5,5,5,5,5\n\nSource: our survey\n",
        f"{TEXT},,,,,\n,,,,,\n",
        TEXT.replace("\n", ",\n"),
        "," + TEXT.replace("\n", "\n,"),
        TEXT.replace("\n", "\r\r\n"),
        TEXT.replace(",", ", "),
        TEXT.replace(",", "   "),
        TEXT.replace("\n130,", f"\n{HEADER}\n130,"),
    ],
    ids=lambda text: repr(text[:12] + text[-12:]),
)
def test_what_surrounds_a_table_is_not_data(text):
    assert_holds(read(text), SLIDERS)


@pytest.mark.parametrize(
    ("last", "summaries"),
    [
        ("P60", ["Mean", "SD", "Min", "Max"]),
        ("P60", ["Min", "Max"]),
        ("SD", []),
        ("Max", []),
        ("Max", ["Total"]),
    ],
)
def test_summaries_under_a_column_of_names(last, summaries):
    frame = with_id(SLIDERS).assign(id=[*(f"P{number}" for number in range(1, 60)), last])
    text = frame.to_csv(index=False) + "".join(f"{name},5,5,5,5,5\n" for name in summaries)
    assert_holds(read(text), SLIDERS)


def test_a_last_answer_of_average_is_no_summary():
    frame = ratings()
    frame["q1"] = [*frame.q1.replace(3, 4)[:-1], 3]
    assert_holds(read(worded(frame, ["Very poor", "Poor", "Average", "Good", "Very good"])), frame)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-32"])
def test_names_survive_their_encoding(encoding):
    frame = SLIDERS.set_axis(["Müdigkeit", "Ärger", "Größe", "Übelkeit", "Nervosität"], axis=1)
    assert_holds(read(frame.to_csv(index=False, sep="\t").encode(encoding)), frame)


@pytest.mark.parametrize("encoding", ["cp1253", "utf-16-le"])
def test_an_encoding_can_be_given(encoding):
    frame = SLIDERS.rename(columns=lambda name: f"ερώτηση {name[1:]}")
    assert_holds(read(frame.to_csv(index=False).encode(encoding), encoding=encoding), frame)
    with pytest.raises(InputError, match="encoding"):
        read(TEXT, encoding="klingon")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2,25", "1.234"], [1.5, 2.25, 1234]),
        (["1.5", "1,234", "1,234.5"], [1.5, 1234, 1234.5]),
        (["1,234", "2,500", "3,000"], [1.234, 2.5, 3]),
        (["1 234,5", "−2", "+3"], [1234.5, -2, 3]),
        (["45%", "$1.50", "１２"], [45, 1.5, 12]),
        (["1e2", "2.5E-1", ".5"], [100, 0.25, 0.5]),
    ],
)
def test_numbers_in_their_usual_spellings(cells, values):
    text = "a;b\n" + "".join(f"{cell};1\n" for cell in cells)
    assert frame_of(text)["a"].tolist() == values


def test_an_ambiguous_comma_is_asked_about():
    text = "a\tb\n1,234\t2,345\n3,456\t4,567\n2,111\t1,999\n"
    assert "--decimal" in refusal(text)
    assert read(text, decimal=",", bounds=(1, 5)).answers[0].tolist() == [1.234, 2.345]


def test_ids_keep_their_zeros_and_digits():
    ids = ["007", "12345678901234567891", "010"]
    assert read(ratings(3).assign(id=ids)).ids == tuple(ids)


def test_a_file_without_names_loses_no_person():
    responses = read(SLIDERS.to_csv(index=False, header=False))
    assert_holds(responses, SLIDERS.set_axis([f"V{n}" for n in range(1, 6)], axis=1))
    assert noted(responses, "No row of names")


@pytest.mark.parametrize("prepare", [with_id, lambda frame: frame])
def test_items_may_be_named_by_numbers(prepare):
    frame = ratings(stem="")
    assert_holds(read(prepare(frame)), frame)


def test_row_names_as_r_and_pandas_write_them():
    assert_holds(read(SLIDERS.to_csv()), SLIDERS)
    assert_holds(read(SLIDERS.to_csv(sep=" ", index_label=False)), SLIDERS)


def test_short_rows_are_noted_and_long_rows_refused():
    assert noted(read(f"{TEXT}161,2,3\n"), "1 row", "row 62")
    with pytest.raises(InputError, match="Row 62 has 7 cells"):
        read(f"{TEXT}161,2,3,4,5,6,5\n")


def test_an_open_quotation_mark_does_not_swallow_the_rest():
    with pytest.raises(InputError, match="quotation mark"):
        read(TEXT.replace("\n130,", '\n130,"'))


def test_repeated_names_stay_apart():
    responses = read(TEXT.replace("q3", "q2", 1))
    assert responses.names == ("q1", "q2", "q2 (2)", "q4", "q5")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n ,\n", "empty"),
        (b"id,q1,q2\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "picture"),
        (bytes(range(256)) * 9, "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"$FL2 cut short", "damaged"),
        (b"name,town\nAda,Leeds\nBo,York\nCy,Hull\n", "No ratings"),
        (b"Dear all,\nhere are the results of our survey.\n", "No ratings|cells"),
    ],
)
def test_what_is_no_table_is_refused_in_words(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_excel_with_a_title_and_several_sheets():
    other = ratings(20, seed=1)
    content = workbook(
        Notes=[["Collected in spring"]],
        Answers=[["Wellbeing study"], [], *[["", *row] for row in rows_of(with_id(SLIDERS))]],
        Pilot=rows_of(other),
    )
    responses = read(content)
    assert_holds(responses, SLIDERS)
    assert noted(responses, "Answers", "Pilot")
    assert_holds(read(content, sheet="Pilot"), other)
    with pytest.raises(InputError, match="Notes, Answers and Pilot"):
        read(content, sheet="Main")


CELLS = st.sampled_from(
    [
        *"0123457",
        "",
        "",
        "-1",
        "-99",
        "9",
        "100",
        "2.5",
        "1,5",
        "1e300",
        "-0",
        "NA",
        "Agree",
        "id",
        "Never",
        "item",
        "resp",
        "wave",
        "Total",
        "q1",
        "q2",
        "q3",
        "age",
        "3 - Often",
        "x y",
        "A1",
    ]
)


@settings(max_examples=100)
@given(
    st.integers(1, 6).flatmap(
        lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=14)
    ),
    st.sampled_from([None, "slider", "likert"]),
    st.sampled_from([None, None, "long"]),
)
@pytest.mark.slow
def test_any_grid_gives_responses_within_bounds_or_a_refusal(rows, kind, layout):
    try:
        responses = read("\n".join(map(";".join, rows)), kind=kind, layout=layout)
    except InputError:
        return
    assert responses.answers.shape == (len(responses.ids), len(responses.items))
    for item, answers in zip(responses.items, responses.answers.T, strict=True):
        given = answers[~np.isnan(answers)]
        assert item.low <= given.min() <= given.max() <= item.high
        assert responses.kind == "slider" or set(given) <= set(item.categories)
