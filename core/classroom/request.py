"""The fit of a class, which only its own pages ask for."""

from typing import Literal, NoReturn

import numpy as np

from core.errors import InputError
from core.instrument.request import LIMITS
from core.numerics.arrays import Floats
from core.records import Record

LEAST_STUDENTS = LIMITS.least_persons


class ClassRequest(Record):
    kind: Literal["class"] = "class"
    keyed: bool = False
    """Whether it is known which statements are worded in reverse. If not, the answers decide."""
    seed: int = 0


def counting(answers: Floats) -> Floats:
    """Flags the students who have answered enough to be fitted: half the questions."""
    return 2 * np.isfinite(answers).sum(axis=1) >= answers.shape[1]


def prepare(*_: object) -> NoReturn:
    raise InputError("A live class is fitted on its own page. Run a check on its table instead.")
