"""A model's items as tables of one shape, so that no diagnostic need know what model made them.

An item with many possible answers has them joined into bins. That costs little information, makes a
slider as cheap as a Likert item, and hides the heaps on round numbers, which are no item's fault.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from core.measurement.engine.layout import SLOPE
from core.measurement.model import Items, Model
from core.numerics.arrays import Floats
from core.numerics.compiled import compiled

_MOST_BINS = 24
_REACH = 10.0
_LEAST_INFORMATION = 0.25
_IMPOSSIBLE = -200.0


@dataclass(frozen=True)
class Curves:
    """Arrays have a row for each column of the codes. Bins past an item's last are impossible."""

    traits: Floats
    bins: tuple[Floats, ...]
    """For each item, the bin of each code."""
    values: Floats
    """(items, bins): the mean answer within each, from 0 to 1."""
    commonest: Floats
    """(items, bins): its likeliest answer."""
    slopes: Floats
    """An item is tabulated along slope·θ. Below 1 for a weak one, whose table thus reaches as far
    into its answers as any other's."""
    logs: Floats
    """(items, bins, axis): the log-probabilities at even steps from −`_REACH` to `_REACH`."""

    @classmethod
    def of(cls, model: Model) -> Self:
        """Of the first group's items, if the groups have their own."""
        half = int(_REACH / max(model.grid.knot_spacing / 2, 0.08))
        axis = np.linspace(-_REACH, _REACH, 2 * half + 1)
        found: dict[int, _Item] = {}
        for items in model.blocks:
            found |= _tabulated(items, axis)
        traits, slopes, bins, values, commonest, logs = zip(
            *(found[column] for column in sorted(found)), strict=True
        )
        return cls(
            traits=np.array(traits, np.int64),
            bins=bins,
            values=_stacked(values, 0),
            commonest=_stacked(commonest, 0),
            slopes=np.array(slopes),
            logs=_stacked(logs, _IMPOSSIBLE),
        )

    def binned(self, codes: Floats) -> Floats:
        """(persons, items), with −1 still for a missing answer."""
        bins = np.empty(codes.shape, np.int8)
        for item, own in enumerate(self.bins):
            bins[:, item] = np.append(own, -1)[codes[:, item]]
        return bins

    def at(self, places: Floats, items: Floats | slice = slice(None)) -> tuple[Floats, Floats]:
        """(tables, items, bins, places): log-probabilities, and their slopes along the axis.

        `places` is (tables, items, places).
        """
        return _interpolated(self.logs[items], np.ascontiguousarray(places))

    def expected(self, places: Floats, items: Floats) -> Floats:
        """The mean answers, shaped like `places`."""
        return np.einsum("tjbq,jb->tjq", np.exp(self.at(places, items)[0]), self.values[items])


class _Item(NamedTuple):
    trait: int
    slope: float
    bins: Floats
    values: Floats
    commonest: Floats
    logs: Floats


def _tabulated(items: Items, axis: Floats) -> dict[int, _Item]:
    """By column."""
    information = np.nan_to_num(items.information(np.array([-2.5, 0, 2.5]))).max(axis=1)
    slopes = np.sqrt(information / _LEAST_INFORMATION).clip(1e-6, 1)
    parameters = np.array(items.parameters)
    parameters[:, SLOPE] /= slopes
    stretched, found = items.model_copy(update={"parameters": parameters}), {}
    for cells in items.every_cell():
        table = np.exp(np.fmax(stretched.log_probabilities(cells, axis), _IMPOSSIBLE))
        for row in np.unique(cells.item):
            if items.placement.group[row] <= 0:
                own = table[cells.starts[row] : cells.starts[row + 1]]
                density = np.exp(-0.5 * (axis / max(slopes[row], 0.1)) ** 2)
                binned = _joined(own / own.sum(axis=0), density, items.positions(row))
                column, trait = items.placement.column[row], items.placement.trait[row]
                found[int(column)] = _Item(int(trait), slopes[row], *binned)
    return found


def _joined(
    chances: Floats, density: Floats, positions: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Bins are midway between equally wide and equally likely."""
    shares, bins = chances @ density / density.sum(), np.arange(len(chances))
    if len(chances) > _MOST_BINS:
        widths = (shares + 1 / len(shares)) / 2
        bins = np.unique((_MOST_BINS * (widths.cumsum() - widths / 2)) // 1, return_inverse=True)[1]
    firsts = np.flatnonzero(np.diff(bins, prepend=-1))
    values = np.bincount(bins, shares * positions) / np.bincount(bins, shares)
    commonest = positions[np.lexsort((-shares, bins))[firsts]]
    return bins, values, commonest, np.log(np.add.reduceat(chances, firsts))


def _stacked(rows: tuple[Floats, ...], filler: float) -> Floats:
    stack = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), float(filler))
    for place, row in zip(stack, rows, strict=True):
        place[: len(row)] = row
    return stack


@compiled
def _interpolated(logs: Floats, places: Floats) -> tuple[Floats, Floats]:
    """By Catmull–Rom cubics, which are exact for the logarithm of a normal density."""
    items, bins, size = logs.shape
    values = np.empty((len(places), items, bins, places.shape[2]))
    slopes, density = np.empty(values.shape), (size - 1) / (2 * _REACH)
    for table, j, q in np.ndindex(places.shape):
        place = min(max((places[table, j, q] + _REACH) * density, 1.0), size - 2.001)
        k = int(place)
        t = place - k
        for b in range(bins):
            before, left = logs[j, b, k - 1], logs[j, b, k]
            right, after = logs[j, b, k + 1], logs[j, b, k + 2]
            one = (right - before) / 2
            three = 1.5 * (left - right) + (after - before) / 2
            two = right - left - one - three
            values[table, j, b, q] = min(left + t * (one + t * (two + t * three)), 0.0)
            slopes[table, j, b, q] = density * (one + t * (2 * two + 3 * t * three))
    return values, slopes
