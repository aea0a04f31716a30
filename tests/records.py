"""Records as they come back from the store."""

import io

from core.records import read_record, write_record


def round_trip(record):
    file = io.BytesIO()
    write_record(record, file)
    return read_record(type(record), file)
