"""A class's answers as a file."""

from datetime import datetime

import numpy as np
import pandas as pd

from components.reports.exports import file_stem
from components.reports.spreadsheet import csv_bytes
from core.errors import InputError
from core.runs.live_class import LiveClass


def may_leave(live: LiveClass) -> bool:
    """Not before the reveal, since the teacher's screen is the room's."""
    return bool(live.step or live.closed or live.rehearsal)


def table_file(live: LiveClass) -> tuple[str, bytes]:
    """Its name and content. A rehearsal says what it is in its name and in every row."""
    if not may_leave(live):
        raise InputError("The answers are hidden until you reveal them or close the class.")
    sheet, activity = live.sheet(), live.activity
    frame = pd.DataFrame(sheet.columns)
    if activity.format == "choice":
        frame = frame.map(dict(enumerate(activity.labels, 1)).get)
    frame = frame[np.isfinite(sheet.answers).any(axis=1)].convert_dtypes()
    who = "simulated" if live.rehearsal else "student"
    frame.insert(0, "id", [f"{who}-{row + 1}" for row in frame.index])
    stem = f"{file_stem(activity.title)}-{datetime.fromtimestamp(live.created):%Y-%m-%d-%H%M%S}"
    return f"{'simulated-' * live.rehearsal}{stem}.csv", csv_bytes(frame)
