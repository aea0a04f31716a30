"""How long each person took, where the file says so."""

import re
from collections.abc import Mapping

from core.numerics.arrays import Floats
from core.tables.names import words_of

_UNITS = {"seconds": 1, "secs": 1, "sec": 1, "minutes": 60, "mins": 60, "min": 60, "ms": 0.001}
_WHOLE = re.compile(
    r"((survey|test|interview|completion) ?(time|duration|elapsed?)|time taken|elapsed? time"
    rf"|total time|duration(?=( in)? (sec|ms)))(( in)? (?P<unit>{'|'.join(_UNITS)}))?"
)
"""A bare duration could be that of an illness, and one in minutes that of a night's sleep."""


def completion_seconds(timings: Mapping[str, Floats]) -> Floats | None:
    """From the first column whose name means the whole questionnaire, and not one page or item."""
    for name, values in timings.items():
        if found := _WHOLE.fullmatch(words_of(name)):
            return values * _UNITS.get(found["unit"], 1)
    return None
