"""Stage 3, scales: on which scale answers were given, and which columns share one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.tables.columns import Column

Values = NDArray[np.float64]
Counts = NDArray[np.intp]

_REPEATS = [sign * int(digit * n) for sign in (1, -1) for digit in "6789" for n in range(2, 8)]
_CODES = np.sort([*range(-9, 0), 8, 9, 97, 98, 997, 998, 9997, 9998, -97, -98, -998, *_REPEATS])
"""Numbers that surveys use for no answer. One counts as such only where it lies off the scale."""
_USUAL_TOPS = (1, 10, 100, 1000)
_OTHER_TOPS = (0.5, 2, 3, 4, 5, 6, 7, 9, 20, 30, 50, 150, 200, 300, 500)
_MOST_STEPS = 10
"""Whole numbers over a wider range than 0 to 10 are taken for a slider."""
_MOST_TRIED = 12
"""A column is compared with this many scales, which keeps the time linear."""


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    discrete: bool
    source: Literal["given", "labels", "answers", "guess"] = "answers"
    """A guess is a pair of bounds that the answers do not reach."""
    rivals: tuple[tuple[float, float], ...] = ()
    """Narrower bounds that are as likely."""

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high

    def holds(self, values: Values) -> NDArray[np.bool_]:
        return (values >= self.low) & (values <= self.high)


class Pool:
    """The answers of columns that share a scale. Codes and stray values do not stretch it."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = list(columns)
        self.values, self.counts = columns[0].tally
        if len(columns) > 1:
            values, counts = map(np.concatenate, zip(*(c.tally for c in columns), strict=True))
            self.values, places = np.unique(values, return_inverse=True)
            self.counts = np.bincount(places, counts).astype(np.intp)
        self.sure = ~is_code(self.values)
        """Which values are no codes for a missing answer."""
        if valid := [code for column in columns for code in column.valid]:
            self.sure |= np.isin(self.values, valid)
        self.scale = _propose(self) if len(self.values) else Scale(0, 1, True, "guess")

    def count(self, value: float) -> int:
        return int(self.counts[self.values == value].sum())

    def within(self, scale: Scale) -> tuple[float, float]:
        """The lowest and highest answer that a scale holds, or its low end twice."""
        held = self.values[scale.holds(self.values)]
        return (float(held[0]), float(held[-1])) if len(held) else (scale.low, scale.low)

    @property
    def binary(self) -> bool:
        """Whether the answers are 0 and 1, or else 1 and 2 with both common."""
        pair, counts = self.values[self.sure][:3].tolist(), self.counts[self.sure]
        return pair == [0, 1] or (pair == [1, 2] and counts.min() >= max(4, counts.sum() / 4))


def is_code(values: Values) -> NDArray[np.bool_]:
    return _CODES.take(_CODES.searchsorted(values), mode="clip") == values


def _propose(pool: Pool) -> Scale:
    values, counts, sure = pool.values, pool.counts, pool.sure
    if (far := np.abs(values) > _USUAL_TOPS[-1]).sum() <= 2:
        sure = sure & ~far
    if not sure.any():
        sure = np.abs(values) < 10 if (np.abs(values) < 10).any() else ~sure
    # The bulk is the range without the outermost one in fifty at each end.
    running, whole = np.cumsum(counts[sure]), values % 1 == 0
    spare = max(running[-1] // 50, int(running[-1] >= 8))
    bulk = values[sure][np.searchsorted(running, [spare + 1, running[-1] - spare])]
    # One step more is 0 to 10 with a code beside it.
    short = bulk[1] - bulk[0] <= _MOST_STEPS + (bulk[0] == 0 and 12 not in values)
    discrete = short and counts[sure & whole].sum() >= 0.8 * running[-1]
    # Where most answers are 0 or 1 and the others lie between them, the scale is a slider.
    discrete &= bulk[1] - bulk[0] > 1 or whole[sure].mean() > 0.6
    discrete &= np.abs(bulk).max() <= (900 if running[-1] >= 30 else 20)
    if labelled := _labelled_range(pool.columns, bulk):
        return Scale(*labelled, bool(discrete), "labels")
    return _whole_scale(pool, values[sure & whole], bulk) if discrete else _slider_scale(pool, sure)


def _labelled_range(columns: Sequence[Column], bulk: Values) -> tuple[float, float] | None:
    """The range of the value labels, if they cover the answers."""
    if len(codes := np.array(sorted({code for column in columns for code in column.labels}))) < 2:
        return None
    if (sure := ~is_code(codes) | (np.abs(codes) <= bulk[1])).sum() < 2:
        return None
    high = _end_of_run(codes, codes[sure][-1], 1)
    two_sided = -high in codes and high <= 5
    low = -high if two_sided else min([high, *codes[codes >= min(bulk[0], 0)]])
    return (float(low), float(high)) if low <= bulk[0] and bulk[1] <= high > low else None


def _end_of_run(values: Values, start: float, step: int) -> float:
    while start + step in values:
        start += step
    return start


def _whole_scale(pool: Pool, sure: Values, bulk: Values) -> Scale:
    values, count, high = pool.values, pool.count, np.ceil(bulk[1])
    # Past an unchosen category the scale goes on, unless one lone answer stands there.
    for value in sure[sure > high]:
        if value == high + 1 or (
            value == high + 2 and (count(value) > 1 or pool.counts.sum() < 100)
        ):
            high = value
    high = _end_of_run(values, high, 1)
    if count(high) == 1 and count(high - 1) >= 100:
        high -= 1
    low = min([1, np.floor(bulk[0]), *sure[sure >= 0]])
    if high > _MOST_STEPS + 1:  # Codes such as 11 to 15 do not count from 1.
        low = _end_of_run(values, np.floor(bulk[0]), -1)
    # Negative numbers are answers where they mirror the positive ones, and otherwise codes.
    negatives = [value for value in values[values < 0] if value >= -high and value % 1 == 0]
    mirrored = -high in negatives and len(negatives) >= min(high, max(2, high / 2))
    # Two codes alone are answers only if they thin out as the tail of a short scale would.
    tail = high <= 5 and count(0) >= count(-1) > count(-2) > 0
    common = (tail or len(negatives) > max(1, high / 2)) and count(-1) >= 0.2 * count(0) > 0
    if (mirrored and (count(0) or len(negatives) == high)) or common:
        low = min(low, max(_end_of_run(values, -high, -1), -5), -high)
        high = -low
    elif high <= 0:
        low = min([low, *values[values >= -5]])
    ends = [low, high, low + 1, *(code for c in pool.columns for code in c.valid if count(code))]
    return Scale(float(min(ends)), float(max(ends)), True)


def _slider_scale(pool: Pool, sure: NDArray[np.bool_]) -> Scale:
    values, counts = pool.values[sure], pool.counts[sure]
    whole, sizes = not (values % 1).any(), np.abs(values)
    spare = max(counts.sum() // 25, int(counts.sum() >= 8))
    two_sided = counts[values < 0].sum() > spare or (values < 0).sum() > 3
    lowest = values[values >= 0].min(initial=np.inf)

    def reached(value: float) -> bool:
        hits = sum(value in np.abs(column.tally[0]) for column in pool.columns[:50])
        return hits >= min(2, len(pool.columns)) and counts[sizes == value].sum() > 2

    if whole and lowest >= 1 and values[-1] == 101 and not two_sided:  # As SoSci Survey codes it.
        return Scale(1, 101, False, "answers" if lowest == 1 else "guess")
    # The first usual top that holds nearly everything. What lies beyond it is refused later.
    usual = next((u for u in _USUAL_TOPS if counts[sizes > u].sum() <= spare), np.inf)
    top = float(sizes[sizes <= usual].max(initial=0))
    near = [other for other in _OTHER_TOPS if top <= other < usual][:1]
    is_round = top % (10 if top > 20 else 5 if whole else 1) == 0 and top < 0.8 * usual
    if (is_round or top in near) and top > 0 and reached(top):
        high, near = top, []
    elif top < 0.25 * usual and top > 100 and counts[sizes > 0.95 * top].sum() >= 10:
        high, near = np.floor(top) + 1, []  # A line on paper, of any length.
    else:
        high = min(usual, np.floor(top) + 1 if top > _USUAL_TOPS[-1] else np.inf)
    from_one = not two_sided and lowest >= 1 and high > 1
    heaped = pool.count(1) > max(4, pool.count(2)) and reached(high)
    if from_one and reached(1) and (heaped or high <= 10):
        lows = [1.0]
    elif from_one and high <= 10 and (near or high < 10 or counts[values < 1.3].sum() >= 10):
        lows = [1.0, 0.0]
    else:
        lows = [0.0]
    tops = [*([top] if near and whole and top not in near and reached(top) else []), *near, high]
    ends = [(-float(t) if two_sided else low, float(t)) for t in tops for low in lows]
    met = all(end in values for end in ends[-1])
    return Scale(*ends[-1], False, "answers" if met else "guess", tuple(ends[:-1]))


def pools_of(groups: Iterable[Sequence[Pool]], *, kin: bool) -> list[Pool]:
    """Join the pools that the answers do not show to differ, the largest result first.

    `kin` says that their names are alike, so that it takes more to part them.
    """
    seeds = [_joined(group) for group in groups]
    seeds.sort(key=lambda p: (p.scale.low - p.scale.high, -len(p.columns), p.scale.bounds))
    homes: list[list[Pool]] = []
    for pool in seeds:
        fitting = (home for home in homes[::-1][:_MOST_TRIED] if shares(pool, home[0], kin=kin))
        if home := next(fitting, None):
            home.append(pool)
        else:
            homes.append([pool])
    return sorted(map(_joined, homes), key=lambda pool: (-len(pool.columns), -pool.counts.sum()))


def alike(pools: Iterable[Pool]) -> list[list[Pool]]:
    """The pools, grouped by their very scale."""
    groups = defaultdict(list)
    for pool in pools:
        wording = pool.columns[0].wording
        groups[wording, pool.scale.discrete, pool.scale.bounds, pool.binary].append(pool)
    return list(groups.values())


def _joined(pools: Sequence[Pool]) -> Pool:
    return pools[0] if len(pools) == 1 else Pool([c for pool in pools for c in pool.columns])


def shares(one: Pool, other: Pool, *, kin: bool) -> bool:
    """Whether two pools could be on one scale."""
    narrow, wide = sorted((one, other), key=lambda pool: pool.scale.high - pool.scale.low)
    a, b = narrow.scale, wide.scale
    worded = [pool.columns[0].wording for pool in (one, other)]
    if not (len(one.values) and len(other.values)):
        return worded[0] is worded[1]
    if a.bounds == b.bounds:
        # Among whole numbers, one column of fractions is more likely their mean.
        steps, marks = (one, other) if one.scale.discrete else (other, one)
        mean = a.discrete != b.discrete and len(marks.columns) < len(steps.columns)
        return kin or (worded[0] is worded[1] and not mean)
    # By itself, an item of a two-sided scale may show one side, or seem to have codes on the other.
    sided = kin or (len(narrow.columns) < 3 and b.holds(narrow.values[narrow.values < 0]).any())
    if sided and b.low < 0 and a.discrete == b.discrete and b.holds(np.array(a.bounds)).all():
        return a.discrete or a.high > 0.1 * b.high or a.source == "guess"
    if any(worded) or a.source == "labels" or (narrow.binary and b.discrete):
        return False
    # A few slips must not cost an item its scale. They are refused later, with their place.
    off = ~a.holds(wide.values) | (a.discrete and not b.discrete) & (wide.values % 1 > 0)
    beyond = wide.counts[wide.sure & off].sum()
    slips = max(1, 0.1 * (not b.discrete) * wide.counts.sum())
    outvoted = len(wide.columns) <= len(narrow.columns) or (b.source == "guess" and not a.discrete)
    if b.source != "labels" and beyond <= slips and outvoted:
        return True
    if a.discrete and b.discrete:
        gap = max(abs(b.high - a.high), abs(b.low - a.low))
        if a.low > b.high or b.low > a.high or (gap > 2 and not kin and len(wide.columns) == 1):
            return False
        missed = max(shortfall(narrow, wide), shortfall(wide, narrow))
        # One item may well lack an end category, however many answered it.
        lone = gap == 1 and len(narrow.columns) == 1 and b.holds(np.array(a.bounds)).all()
        # Of many items, a few lack one by chance, the more so the harder they are.
        few, every = len(narrow.columns), len(one.columns) + len(other.columns)
        caution = 2 if kin and 2 * few <= every else 1
        return bool(lone or missed < caution * max(2 * few, 10 + 2 * few * np.log(every / few)))
    if narrow.counts.sum() < 20 and len(narrow.columns) <= len(wide.columns) + 2 * kin:
        return bool(b.holds(narrow.values[narrow.sure]).all())
    if b.discrete or a.discrete:
        # A slider's answers may keep to a short stretch, to its floor, or mostly to whole numbers.
        steps, line = (narrow, wide) if a.discrete else (wide, narrow)
        floored = kin and 0 in steps.values and not (steps.binary or (line.values % 1).any())
        heaped = a.high == b.high and (steps.values % 1).any()
        inside = line.scale.holds(steps.values[steps.sure]).all()
        return bool(heaped or (inside and a.discrete and (floored or a.low > 1)))
    reach = np.abs(narrow.values[narrow.sure]).max(initial=0)
    open_ended = kin or a.source == "guess" or (a.high >= 0.99 * b.high and b.low >= 0)
    return bool(open_ended and reach > 0.1 * b.high)


def shortfall(pool: Pool, other: Pool) -> float:
    """How many answers should lie beyond the pool's ends, if it were on the other's scale."""
    expected = 0.0
    for end, side in ((pool.scale.high, 1), (pool.scale.low, -1)):
        past = other.scale.holds(other.values) & (side * (other.values - end) > 0)
        thinning = min(
            pool.count(end) / max(pool.count(end - side), 1),
            other.counts[past].sum() / max(other.count(end), 1),
        )
        expected += pool.count(end) * min(thinning, 1)
    # A scale of its own would start where scales do.
    return expected if pool.values[pool.sure].min(initial=2) <= 1 else 0.0
