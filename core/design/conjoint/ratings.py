"""From a table's rating column to the scale that it was given on."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from core.design.conjoint.request import ConjointRequest
from core.design.links import Floats
from core.design.placement import MOST_POINTS
from core.errors import InputError
from core.tables.phrases import quoted
from core.tables.reading import as_text
from core.tables.scales import is_code

_LABELLED_NUMBER = re.compile(r"\s*(-?\d+(?:\.\d+)?)(?:\s*$|\s*[-–=:.)(]?\s*[^\W\d])")
_HOW_TO_BLANK = "list it among the missing codes (--missing on the command line)"


def rating_values(
    column: pd.Series, request: ConjointRequest, task_of: Callable[[int], str]
) -> Floats:
    """Each row's rating, NaN where it has none. "5 - Definitely" reads as 5."""
    codes, cells = pd.factorize(column)
    missing = {code.casefold() for code in request.rating_missing}
    low, high = request.rating_bounds or (-1e9, 1e9)
    values = np.full(len(cells) + 1, np.nan)
    for position, cell in enumerate(cells):
        text = as_text(cell)
        number = _LABELLED_NUMBER.match(text)
        if missing & {text.casefold(), number and number[1]}:
            continue
        if not number or not low <= float(number[1]) <= high:
            fault = "outside the scale's bounds" if number else "not a number"
            raise InputError(
                f"{task_of(int(np.argmax(codes == position)))} has the rating {quoted(text)} in "
                f"column {quoted(str(column.name))}, which is {fault}. Code the ratings as "
                f"numbers on the scale or, if this is no rating, {_HOW_TO_BLANK}."
            )
        values[position] = float(number[1])
    return values[codes]


def scale_codes(used: Floats, name: str, request: ConjointRequest) -> tuple[float, ...]:
    """Every code of the scale, given those that occur: 1, 2, 4, 5 come from a five-point scale."""
    if len(used) < 2:
        found = f"only the rating {used[0]:g}" if len(used) else "no ratings"
        raise InputError(f"Column {quoted(name)} holds {found}. A fit needs at least two values.")
    if len(used) > MOST_POINTS:
        raise InputError(
            f"Column {quoted(name)} holds {len(used):,} different ratings, and the limit is "
            f"{MOST_POINTS}. Group them into fewer categories."
        )
    if request.rating_bounds is None:
        _check_for_stray_code(used, name)
    low, high = request.rating_bounds or (used[0], used[-1])
    codes = np.union1d(used, [low, high])
    whole = np.all(codes == np.round(codes))
    if whole and np.diff(codes).min() == 1 and high - low < MOST_POINTS:
        codes = np.arange(low, high + 1)
    return tuple(codes.tolist())


def _check_for_stray_code(used: Floats, name: str) -> None:
    """Refuse the likes of −1, 9 or 99 beside a scale of 1 to 5: they mean "no answer"."""
    gaps = np.diff(used)
    usual = gaps.min() if len(gaps) < 3 else np.median(gaps)
    for position, gap in enumerate(gaps):
        negative = used[position] < 0 <= used[position + 1] and position == 0 and gap > usual
        coded = gap > usual and position > 0 and is_code(used[position + 1 :].astype(float)).all()
        if negative or coded or gap >= 4 * usual:
            is_low = not coded and position < len(gaps) / 2 - 0.5
            stray = used[position] if is_low else used[position + 1]
            raise InputError(
                f"Column {quoted(name)} holds the rating {stray:g}, far from the others. If it "
                f"means no answer, {_HOW_TO_BLANK}. If it is a rating, give the scale's bounds "
                "(--bounds)."
            )
