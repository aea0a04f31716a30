"""The scale on which answers were given, and the codes that lie off it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from core.tables.columns import Column

Values = NDArray[np.float64]
Counts = NDArray[np.intp]

_CODES = np.sort(
    [
        *(-1, -2, -3, -4, -5, -6, -7, -8, -9, 8, 9, 97, 98, 997, 998, 9997, 9998, -97, -98, -998),
        *(
            sign * int(str(digit) * n)
            for sign in (1, -1)
            for digit in (6, 7, 8, 9)
            for n in range(2, 8)
        ),
    ]
).astype(float)
"""Numbers that surveys use for no answer. One counts as such only where it lies off the scale."""
_USUAL_TOPS = (1, 10, 100, 1000)
_MOST_STEPS = 10
"""Whole numbers over a wider range than 0 to 10 are taken for a slider."""
_PLENTY = 30
"""So many answers in an item's top category make it unlikely that nobody chose a higher one."""


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    discrete: bool
    source: Literal["given", "labels", "answers", "guess"] = "answers"
    """A guess is a pair of bounds that the answers do not reach."""

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


_ALONE: WeakKeyDictionary[Column, Scale] = WeakKeyDictionary()
"""The scale of a column by itself, which many rules ask for."""


def pooled(columns: Sequence[Column]) -> tuple[Values, Counts]:
    """The tally of several columns together."""
    if len(columns) == 1:
        return columns[0].tally
    values, counts = map(np.concatenate, zip(*(column.tally for column in columns), strict=True))
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(np.intp)


def is_code(values: Values) -> NDArray[np.bool_]:
    return _CODES.take(_CODES.searchsorted(values), mode="clip") == values


def propose(columns: Sequence[Column], valid: Collection[float] = ()) -> Scale:
    """One scale for columns that belong together. Codes and stray values do not stretch it."""
    if len(columns) > 1 or valid:
        return _proposed(columns, valid)
    if columns[0] not in _ALONE:
        _ALONE[columns[0]] = _proposed(columns, valid)
    return _ALONE[columns[0]]


def _proposed(columns: Sequence[Column], valid: Collection[float]) -> Scale:
    values, counts = pooled(columns)
    sure = ~is_code(values)
    for code in valid:
        sure |= values == code
    if (far := np.abs(values) > _USUAL_TOPS[-1]).sum() <= 2:
        sure &= ~far
    if not sure.any():
        sure = np.abs(values) < 10 if (np.abs(values) < 10).any() else ~sure
    if not len(values):
        return Scale(0, 1, True, "guess")
    whole = values % 1 == 0
    bulk = _bulk(values[sure], counts[sure])
    discrete = (
        counts[sure & whole].sum() >= 0.8 * counts[sure].sum() and np.ptp(bulk) <= _MOST_STEPS
    )
    # Where most answers are 0 or 1 and the others lie between them, the scale is a slider.
    discrete &= np.ptp(bulk) > 1 or whole[sure].mean() > 0.6
    discrete &= np.abs(bulk).max() <= 2 * _MOST_STEPS
    if labelled := _labelled_range(columns, bulk):
        return Scale(*labelled, bool(discrete), "labels")
    if discrete:
        low, high = _whole_range(values[whole], counts[whole], sure[whole], bulk)
        kept = [code for code in valid if code in values]
        return Scale(min([low, *kept]), max([high, *kept]), True)
    return _slider_scale(columns, values, counts, sure)


def _bulk(values: Values, counts: Counts) -> Values:
    """The range of the answers without the outermost one in fifty at each end."""
    running = np.cumsum(counts)
    spare = max(running[-1] // 50, int(running[-1] >= 8))
    return values[np.searchsorted(running, [spare + 1, running[-1] - spare])]


def _labelled_range(columns: Sequence[Column], bulk: Values) -> tuple[float, float] | None:
    """The range of the value labels, if they cover the answers."""
    codes = np.unique([code for column in columns for code in column.labels]).astype(float)
    sure = ~is_code(codes) | (np.abs(codes) <= bulk[1])
    if sure.sum() < 2:
        return None
    high = _top_of_run(codes, codes[sure][-1])
    two_sided = -high in codes and high <= 5
    low = -high if two_sided else min([high, *codes[codes >= min(bulk[0], 0)]])
    return (float(low), float(high)) if low <= bulk[0] and bulk[1] <= high else None


def _top_of_run(values: Values, start: float) -> float:
    while start + 1 in values:
        start += 1
    return start


def _whole_range(
    values: Values, counts: Counts, sure: NDArray[np.bool_], bulk: Values
) -> tuple[float, float]:
    def count(value: float) -> int:
        return int(counts[values == value].sum())

    high = np.ceil(bulk[1])
    # Past an unchosen category the scale goes on, unless one lone answer stands there.
    for value in values[sure]:
        if value == high + 1 or (value == high + 2 and (count(value) > 1 or counts.sum() < 100)):
            high = value
    high = _top_of_run(values, high)
    if count(high) == 1 and count(high - 1) >= 100:
        high -= 1
    low = min([1, np.floor(bulk[0]), *values[sure & (values >= 0)]])
    # Negative numbers are answers where they mirror the positive ones, and otherwise codes.
    negatives = [value for value in range(-int(high), 0) if count(value)]
    mirrored = -high in negatives and len(negatives) >= min(high, max(2, high / 2))
    # Two codes alone are answers only if they thin out as the tail of a short scale would.
    tail = high <= 5 and count(0) >= count(-1) > count(-2) > 0
    common = (tail or len(negatives) > max(1, high / 2)) and count(-1) >= 0.2 * count(0) > 0
    if (mirrored and (count(0) or len(negatives) == high)) or common:
        low = min(low, -high)
    elif high <= 0:
        low = min([low, *values[values >= -5]])
    return float(low), float(max(high, low + 1))


def _slider_scale(
    columns: Sequence[Column], values: Values, counts: Counts, sure: NDArray[np.bool_]
) -> Scale:
    whole = not (values % 1).any()
    spare = max(counts[sure].sum() // 25, int(counts[sure].sum() >= 8))
    two_sided = counts[sure & (values < 0)].sum() > spare or (sure & (values < 0)).sum() > 3
    sizes = np.abs(values[sure])

    def reached(value: float) -> bool:
        hits = sum(value in np.abs(column.tally[0]) for column in columns)
        return hits >= min(2, len(columns)) and counts[np.abs(values) == value].sum() > 2

    # The first usual top that holds nearly everything. What lies beyond it is refused later.
    usual = next((u for u in _USUAL_TOPS if counts[sure][sizes > u].sum() <= spare), np.inf)
    top = float(sizes[sizes <= usual].max(initial=0))
    is_round = top % (10 if whole and top > 30 else 5 if whole else 1) == 0 and (
        top <= 20 or top % 10 == 0
    )
    if top < 0.8 * usual and is_round and reached(top):
        high = top
    elif top >= 0.25 * usual:
        high = float(usual)
    else:
        high = float(np.floor(top) + 1)
    low = -high if two_sided else 0.0
    lowest = values[sure & (values >= 0)][:1]
    if low == 0 and 1 in lowest and high > 1 and reached(1) and reached(high):
        low = 1.0
    return Scale(low, high, False, "answers" if low in values and high in values else "guess")


def own_scales(columns: Sequence[Column], shared: Scale) -> dict[str, Scale]:
    """Each item's scale: a shorter one than its block's only where the answers leave no doubt."""
    found = {column.name: _own_scale(column, shared) for column in columns}
    if not shared.discrete or shared.source == "labels" or shared.low < 0:
        return found
    rest = [column for column in columns if found[column.name] is shared]
    tops = {c.name: c.tally[0][c.tally[0] <= shared.high].max(initial=0) for c in rest}
    for top in sorted({top for top in tops.values() if 2 < top <= shared.high - 2}, reverse=True):
        shorter = [column for column in rest if tops[column.name] <= top]
        values, counts = pooled(shorter)
        if counts[values == top].sum() >= max(_PLENTY, 0.1 * counts.sum()):
            found |= dict.fromkeys((column.name for column in shorter), propose(shorter))
            break
    return found


def _own_scale(column: Column, shared: Scale) -> Scale:
    if column.labels or (not shared.discrete and column.count >= _PLENTY):
        own = propose([column])
        tenth = own.source == "answers" and own.high in (1, 10) and own.high <= shared.high / 10
        if own.source == "labels" or (tenth and len(column.tally[0]) > 2):
            return own
    if shared.discrete and shared.low >= 0 and is_binary(column):
        values, counts = column.tally
        low, high = values[~is_code(values)]
        if shared.high - high > 1 and (low < shared.low or _common(counts[~is_code(values)])):
            return Scale(low, high, True)
    return shared


def _common(counts: Counts) -> bool:
    return bool(counts.min() >= max(4, 0.25 * counts.sum()))


def is_binary(column: Column) -> bool:
    """Whether the answers are 0 and 1, or else 1 and 2 with both common."""
    values, counts = column.tally
    counts = counts[~is_code(values)]
    pair = values[~is_code(values)].tolist()
    return pair == [0, 1] or (pair == [1, 2] and _common(counts))


def widened(columns: Sequence[Column], own: Scale, other: Scale) -> bool:
    """Whether these columns could be on the longer scale `other`, its far end unchosen."""
    if own.source == "labels" or not (own.discrete and other.discrete):
        return False
    ends = [(own.high, other.high - own.high), (own.low, own.low - other.low)]
    if not all(0 <= gap <= 2 for _, gap in ends):
        return False
    values, counts = pooled(columns)
    return all(
        gap == 0 or counts[values == end].sum() < min(_PLENTY, counts.sum() / 4)
        for end, gap in ends
    )
