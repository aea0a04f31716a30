"""The table of persons' scores, with the columns that `scores.csv` promises."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.measurement.diagnostics.results import PersonFit
from core.numerics.arrays import Floats

Column = tuple[str, Any]


def trait_columns(name: str, scores: Floats, sds: Floats) -> Iterator[Column]:
    yield f"{name} score", scores.astype(float).round(5)
    yield f"{name} SD", sds.astype(float).round(5)


def flag_column(fit: PersonFit) -> Column:
    """Empty for a person who does not look careless."""
    reasons = {"erratic": fit.erratic, "same answer": fit.repetitive, "too fast": fit.hasty}
    texts = np.full(len(fit.erratic), "", object)
    for reason, flagged in reasons.items():
        texts[flagged] = [f"{text}, {reason}" if text else reason for text in texts[flagged]]
    return "Flags", texts


def person_frame(
    id_column: str, ids: Sequence[str], columns: Iterable[Column], theirs: Iterable[Column] = ()
) -> pd.DataFrame:
    """The id, the columns, then those of the user's file, which give way if a name is taken."""
    own = dict(columns)

    def free(name: str, role: str) -> str:
        return free(f"{name} ({role})", role) if name in own else name

    own = {free(id_column, "id"): ids, **own}
    for name, values in theirs:
        own[free(name, "covariate")] = values
    return pd.DataFrame(own)
