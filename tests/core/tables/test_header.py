import numpy as np
import pandas as pd
import pytest

from tests.tables import (
    assert_holds,
    noted,
    ratings,
    read,
    rows_of,
    worded,
    workbook,
)


def qualtrics(frame):
    about = {
        "StartDate": [f"2024-01-05 10:{minute:02}" for minute in range(60)],
        "Status": ["Survey Preview"] * 2 + ["IP Address"] * 58,
        "Progress": 100,
        "Duration (in seconds)": np.arange(60) + 30,
        "Finished": "True",
        "ResponseId": [f"R_{number}x" for number in range(60)],
        "Q1": np.arange(60) % 40 + 18,
        "Q2": [1, 2, 2] * 20,
    }
    wording = ["Start Date", "Response Type", "Progress", "Duration (in seconds)", "Finished"]
    wording += ["Response ID", "How old are you?", "What is your gender?"]
    wording += [f"How far do you agree? - Statement {name}" for name in frame]
    names, *rows = rows_of(pd.DataFrame(about).join(frame))
    return [names, wording, [f'{{"ImportId":"{name}"}}' for name in names], *rows]


@pytest.mark.parametrize("stem", ["Q3_", "Q1"])
@pytest.mark.parametrize("form", ["csv", "utf-16", "xlsx"])
def test_qualtrics_with_text_answers(form, stem):
    frame = ratings(stem=stem)
    rows = qualtrics(worded(frame))
    if form == "xlsx":
        content = workbook(Sheet0=rows[:2] + rows[3:])
    else:
        text = pd.DataFrame(rows).to_csv(header=False, index=False, sep=",\t"[form != "csv"])
        content = text.encode("utf-8" if form == "csv" else form)
    responses = read(content)
    assert_holds(responses, frame[2:])
    assert responses.id_column == "ResponseId"
    assert responses.items[0].label.endswith(f"Statement {stem}1")
    assert list(responses.covariates) == ["Q2"]
    assert noted(responses, "2 preview responses")


@pytest.mark.parametrize("statuses", [("8", "12", "256"), ("Spam", "Imported Spam", "Synthetic")])
def test_qualtrics_spam_and_synthetic_answers_are_left_out(statuses):
    frame = ratings(stem="Q3_")
    rows = qualtrics(frame)
    for row, status in zip(rows[5:], statuses, strict=False):
        row[1] = status
    responses = read(pd.DataFrame(rows).to_csv(header=False, index=False))
    assert_holds(responses, frame[5:])
    assert noted(responses, "2 spam responses") and noted(responses, "1 synthetic response")


def test_surveymonkey_with_two_rows_of_names():
    frame = ratings().set_axis(["Price", "Staff", "Wi-Fi 6", "Rooms", "Food"], axis=1)
    words = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]
    rows = [
        ["Respondent ID", "Collector ID", "How satisfied were you?", "", "", "", "", "Gender"],
        ["", "", *frame, "Response"],
        *(
            [9000 - i, 77, *row, "MF"[i % 2]]
            for i, row in enumerate(rows_of(worded(frame, words))[1:])
        ),
    ]
    responses = read(workbook(Sheet=rows))
    assert_holds(responses, frame)
    assert responses.items[1].label == "How satisfied were you? - Staff"
    assert list(responses.covariates) == ["Gender"]


def test_google_forms_with_a_grid_question():
    parts = ["my age", "free time", "money", "work", "total strangers"]
    frame = ratings().set_axis([f"How often do you worry about: [{p}]" for p in parts], axis=1)
    export = worded(frame, ["Never", "Rarely", "Sometimes", "Often", "Always"])
    export.insert(0, "Timestamp", [f"1/5/2024 10:{minute:02}:00" for minute in range(60)])
    export["What is your year of study?"] = [1, 2, 3, 4, 5] * 12
    export["Any comments?"] = ["Fine,\nthanks", "", "no; none"] * 20
    assert_holds(read(export), frame)
