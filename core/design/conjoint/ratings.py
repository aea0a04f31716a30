"""From a table's rating column to the scale that it was given on."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.rows import Rows
from core.design.links import Floats
from core.design.placement import MOST_POINTS
from core.errors import InputError
from core.tables.columns import columns_of
from core.tables.phrases import listed, quoted
from core.tables.reading import Bounds, Reading, as_text
from core.tables.scales import Pool, is_code

if TYPE_CHECKING:
    from core.tables.table import Table

_HOW_TO_BLANK = "list it among the missing codes"
_PURCHASE_SCALES = tuple(
    (
        f"Definitely {will} not {buy}",
        f"Probably {will} not {buy}",
        middle.format(buy),
        f"Probably {will} {buy}",
        f"Definitely {will} {buy}",
    )
    for will in ("would", "will")
    for buy in ("buy", "purchase")
    for middle in ("Might or might not {}", "May or may not {}", "Might or might not")
)


class Ratings(NamedTuple):
    values: Floats
    """Each task's, NaN where it has none."""
    codes: tuple[float, ...]
    """Every code of the scale. There are none if only choices were asked for."""
    labels: dict[float, str]
    notes: list[str]


def read_ratings(rows: Rows, table: "Table", request: ConjointRequest) -> Ratings:
    """A task's rating may stand on all of its rows or only on some."""
    if not (name := rows.roles.rating):
        if request.rating is None:
            _check_there_is_none(rows)
        return Ratings(np.full(rows.task.max() + 1, np.nan), (), {}, [])
    orders = (request.rating_order,) if request.rating_order else _PURCHASE_SCALES
    reading = Reading(missing=request.rating_missing, order=orders)
    column = columns_of(rows.frame[[name]], table, reading)[name]
    low, high = request.rating_bounds or Pool([column]).scale.bounds
    coded = is_code(column.values) & ((column.values < low) | (column.values > high))
    column.unanswered.update(map(as_text, np.unique(column.values[coded]).tolist()))
    column.values = np.where(coded, np.nan, column.values)
    low, high = request.rating_bounds or (-np.inf, np.inf)
    unread = rows.frame[name].isin(list(column.unread)).to_numpy()
    for marked, fault, way, field in (
        (unread, "has no known place on the scale", "Give the order of the words", "rating_order"),
        (
            (column.values < low) | (column.values > high),
            "is outside the scale's bounds",
            "Correct it",
            "rating_bounds",
        ),
    ):
        cell = quoted(as_text(rows.frame[name].iloc[marked.argmax()]))
        if marked.any():
            raise InputError(
                f"{rows.task_of(int(marked.argmax()))} has the rating {cell} in column "
                f"{quoted(name)}, which {fault}. {way} or, if this is no rating, {_HOW_TO_BLANK}.",
                field,
                "rating_missing",
            )
    values = pd.Series(column.values).groupby(rows.task).first().to_numpy()
    rows.refuse(
        np.isfinite(column.values) & (column.values != values[rows.task]),
        f"has a rating that changes between its rows in column {quoted(name)}",
        "A task has one rating: that of the alternative that was chosen.",
    )
    notes, bounds = [], request.rating_bounds
    if column.wording:
        notes.append(f"Ratings, in rising order: {listed(map(quoted, column.wording.order), 20)}.")
        bounds = bounds or (min(column.labels), max(column.labels))
    if column.unanswered:
        notes.append(f"No rating: {listed(map(quoted, column.unanswered))}.")
    codes = _scale_codes(np.unique(values[np.isfinite(values)]), name, bounds)
    return Ratings(values, codes, {c: column.labels[c] for c in codes if c in column.labels}, notes)


def _check_there_is_none(rows: Rows) -> None:
    """Ask about columns that behave like a rating, so that one is never passed over in silence."""
    who = rows.roles.respondent and rows.frame[rows.roles.respondent].groupby(rows.task).first()

    def could_be(name: str) -> bool:
        values = rows.of_tasks(name)
        if values is None or not 2 <= values.nunique() <= MOST_POINTS:
            return False
        if isinstance(who, str):
            return True
        # A respondent's ratings differ, as their age does not, and repeat, as task numbers do not.
        own = values.groupby(who, observed=True).agg(["nunique", "count"])
        return bool(own["nunique"].max() > 1 and (own["nunique"] < own["count"]).any())

    if likely := [name for name in rows.free if could_be(name)]:
        raise InputError(
            f"No column is called “rating”, but {listed(map(quoted, likely))} could be one. Say "
            "which column holds the rating, or that there is none.",
            "rating",
        )


def _scale_codes(used: Floats, name: str, bounds: Bounds | None) -> tuple[float, ...]:
    """Every code of the scale, given those that occur: 1, 2, 4, 5 come from a five-point scale."""
    if len(used) < 2:
        found = f"only the rating {used[0]:g}" if len(used) else "no ratings"
        raise InputError(f"Column {quoted(name)} holds {found}. A fit needs at least two values.")
    if len(used) > MOST_POINTS:
        raise InputError(
            f"Column {quoted(name)} holds {len(used):,} different ratings, and the limit is "
            f"{MOST_POINTS}. Group them into fewer categories."
        )
    if bounds is None:
        _check_for_stray_code(used, name)
    low, high = bounds or (used[0], used[-1])
    codes = np.union1d(used, [low, high])
    whole = np.all(codes == np.round(codes))
    if whole and np.diff(codes).min() == 1 and high - low < MOST_POINTS:
        codes = np.arange(low, high + 1)
    return tuple(codes.tolist())


def _check_for_stray_code(used: Floats, name: str) -> None:
    """Refuse the likes of 55 beside a scale of 1 to 5: it is no rating, and no usual code."""
    gaps = np.diff(used)
    usual = gaps.min() if len(gaps) < 3 else np.median(gaps)
    for position, gap in enumerate(gaps):
        if gap >= 4 * usual:
            stray = used[position] if position < len(gaps) / 2 - 0.5 else used[position + 1]
            raise InputError(
                f"Column {quoted(name)} holds the rating {stray:g}, far from the others. If it "
                f"means no answer, {_HOW_TO_BLANK}. If it is a rating, give the scale's bounds.",
                "rating_missing",
                "rating_bounds",
            )
