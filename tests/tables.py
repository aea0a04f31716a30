"""Small simulated tables, and ways to save and read them."""

import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from components.terminal.commands import refusal_text
from core.errors import InputError
from core.tables.interpret import examine, interpret
from core.tables.read import read_table
from core.tables.reading import Reading

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def ratings(persons=60, items=5, low=1, high=5, stem="q", seed=0):
    """Whole answers that correlate, and reach both bounds in every item."""
    random = np.random.default_rng(seed)
    latent = random.normal(size=(persons, 1)) + random.normal(size=(persons, items))
    shares = (latent.argsort(axis=0).argsort(axis=0) + 0.5) / persons
    values = np.clip(np.floor(low + (high - low + 1) * (1.06 * shares - 0.03)), low, high)
    names = [f"{stem}{number}" for number in range(1, items + 1)]
    return pd.DataFrame(values.astype(int), columns=names)


def with_id(frame):
    return frame.assign(id=np.arange(101, 101 + len(frame)))[["id", *frame]]


SLIDERS = ratings(high=100, low=0) / 10
TEXT = with_id(SLIDERS).to_csv(index=False)


def worded(frame, words=AGREEMENT):
    return frame.map(lambda code: words[code - 1])


def melted(frame):
    return with_id(frame).melt("id", var_name="item", value_name="resp")


def content_of(file):
    if isinstance(file, pd.DataFrame):
        file = file.to_csv(index=False)
    return file.encode() if isinstance(file, str) else file


def workbook(**sheets):
    """An Excel file from lists of rows."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def read(file, name="table.csv", **choices):
    """The responses in a frame, a text or bytes."""
    reading = Reading.checked(**choices)
    return interpret(read_table(content_of(file), name, reading), reading)


def refusal(file, name="table.csv", **choices):
    """The refusal as the command line words it."""
    with pytest.raises(InputError) as raised:
        read(file, name, **choices)
    return refusal_text(raised.value)


def findings(file, name="table.csv", **choices):
    reading = Reading.checked(**choices)
    return examine(read_table(content_of(file), name, reading), reading)


def bounds(responses):
    return {(item.low, item.high) for item in responses.items}


def noted(responses, *parts):
    return any(all(part in note for part in parts) for note in responses.notes)


def assert_holds(responses, frame):
    assert responses.names == tuple(frame)
    np.testing.assert_array_equal(responses.answers, frame.to_numpy(float))
