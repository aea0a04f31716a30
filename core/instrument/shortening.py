"""Choosing the items of a short form. It needs only their information, so a page can do it live."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.errors import InputError
from core.instrument.file import InstrumentFile
from core.instrument.scale import T_MEAN, T_SD
from core.numerics.arrays import Floats
from core.tables.phrases import counted, listed
from core.tables.reading import require

THETA = np.linspace(-4.4, 4.4, 89)
LOWEST_CUT, HIGHEST_CUT = 10, 90

_PRIOR = np.exp(-(THETA**2) / 2) / np.exp(-(THETA**2) / 2).sum()
_SWAPS_TRIED = 24
_ROUNDS = 8


def error_variance(information: Floats) -> float:
    """The mean posterior variance of a standard normal trait, from a form's information at THETA.

    The answers are taken as one normal observation of ∫√information, which has that information.
    The mean of 1 / (1 + information) would overrate the error beyond a floor: people there are
    known to be low.
    """
    roots = np.sqrt(information)
    signal = np.cumulative_sum(roots[1:] + roots[:-1], include_initial=True) * np.diff(THETA)[0] / 2
    seen = np.arange(-4, signal[-1] + 5, max(1, signal[-1] / 400))
    joint = np.exp(-((seen[:, None] - signal) ** 2) / 2) * _PRIOR
    totals = np.maximum(joint.sum(axis=1), 1e-300)
    return float(_PRIOR @ THETA**2 - ((joint @ THETA) ** 2 / totals).sum() / totals.sum())


@dataclass(frozen=True)
class Precision:
    """Of a form, by scored dimension."""

    information: Floats
    """(dimensions, THETA)."""
    reliability: Floats

    def agreement(self, full: "Precision") -> Floats:
        """The correlation of its scores with those of a form that holds all its items."""
        return np.sqrt(np.minimum(self.reliability / full.reliability, 1))

    def share_of(self, full: "Precision") -> Floats:
        """Of the information, averaged over the norm group."""
        return (self.information @ _PRIOR) / (full.information @ _PRIOR)

    def error_at(self, cut: float) -> Floats:
        """The standard error, in T points, of a person at this T-score."""
        return T_SD / np.sqrt(1 + self.information @ _at(cut))


def _at(cut: float) -> Floats:
    """The weights that interpolate at a T-score."""
    return np.maximum(1 - np.abs(THETA - (cut - T_MEAN) / T_SD) / np.diff(THETA)[0], 0)


@dataclass(frozen=True)
class Bank:
    saved: InstrumentFile
    information: Floats
    """(items, THETA)."""

    @cached_property
    def names(self) -> list[str]:
        return [item.name for item in self.saved.items]

    @cached_property
    def dimensions(self) -> list[str]:
        return [name for name in self.saved.dimensions if name not in self.saved.unscored]

    @cached_property
    def traits(self) -> Floats:
        """Each item's place among `dimensions`, or −1."""
        places = {name: place for place, name in enumerate(self.dimensions)}
        return np.array([places.get(item.dimension, -1) for item in self.saved.items])

    def _totals(self, chosen: Floats) -> Floats:
        return (
            (self.traits == np.arange(len(self.dimensions))[:, None]) & chosen
        ) @ self.information

    def precision(self, names: Sequence[str]) -> Precision:
        """For persons who answer every item. As in scoring, correlated traits inform each other."""
        totals = self._totals(np.isin(self.names, names))
        own = [self.saved.dimensions.index(name) for name in self.dimensions]
        prior = np.linalg.inv(np.array(self.saved.correlations)[np.ix_(own, own)])
        gains = [1 / max(error_variance(total), 1e-4) - 1 for total in totals]
        return Precision(totals, 1 - np.diag(np.linalg.inv(prior + np.diag(gains))))

    def choose(
        self,
        length: int,
        cut: float | None = None,
        pin: Sequence[str] = (),
        bar: Sequence[str] = (),
    ) -> list[str]:
        """The items that leave the least error variance, summed over the dimensions.

        That is over the norm group, or at the T-score `cut`. Every dimension keeps an item.
        """
        pinned, barred = (
            np.isin(self.names, require(own, self.names, "item")) for own in (pin, bar)
        )
        free = ~pinned & ~barred & (self.traits >= 0)
        self._check(length, pinned, barred, free)
        weights = _PRIOR if cut is None else _at(cut)
        used = weights > 0
        search = _Search(self.information[:, used], weights[used], self.traits, pinned.copy(), free)
        search.fill(length)
        search.improve(search.rough_error, tried=1, rounds=length)
        if cut is None:
            search.improve(error_variance, _SWAPS_TRIED, _ROUNDS)
        return [name for name, chosen in zip(self.names, search.chosen, strict=True) if chosen]

    def _check(self, length: int, pinned: Floats, barred: Floats, free: Floats) -> None:
        if (both := pinned & barred).any():
            names = listed(np.array(self.names)[both].tolist())
            raise InputError(f"An item cannot be both pinned and barred: {names}.")
        if (idle := pinned & (self.traits < 0)).any():
            names = listed(np.array(self.names)[idle].tolist())
            raise InputError(f"A dimension without a common trait has no score to keep: {names}.")
        for trait, name in enumerate(self.dimensions):
            if not (pinned | free)[self.traits == trait].any():
                raise InputError(f"Every item of {name} is barred. Allow at least one.")
        least = pinned.sum() + len(self.dimensions) - np.unique(self.traits[pinned]).size
        if length < least:
            raise InputError(
                f"The form needs at least {counted(least, 'item')}, to hold "
                f"{'the pinned ones and ' * pinned.any().item()}one of every dimension."
            )
        if length > (most := (pinned | free).sum()):
            raise InputError(f"There are only {counted(most, 'item')} to choose from.")


@dataclass(frozen=True)
class _Search:
    """Adds the best item in turn, and then swaps items while that helps."""

    information: Floats
    weights: Floats
    traits: Floats
    chosen: Floats
    free: Floats

    def rough_error(self, information: Floats) -> Floats:
        """Quick enough to rank every move."""
        return (1 / (1 + information)) @ self.weights

    def _totals(self) -> Floats:
        members = self.traits == np.arange(self.traits.max() + 1)[:, None]
        return (members & self.chosen) @ self.information

    def fill(self, length: int) -> None:
        totals = self._totals()
        for _ in range(length - self.chosen.sum()):
            open_ = self.free & ~self.chosen
            lacking = open_ & ~np.isin(self.traits, self.traits[self.chosen])
            items = np.flatnonzero(lacking if lacking.any() else open_)
            after = self.rough_error(totals[self.traits[items]] + self.information[items])
            best = items[np.argmin(after - self.rough_error(totals)[self.traits[items]])]
            self.chosen[best] = True
            totals[self.traits[best]] += self.information[best]

    def _swaps(self, totals: Floats) -> list[tuple[int, int]]:
        """(out, in), the most promising first."""
        outs, ins = (np.flatnonzero(self.free & side) for side in (self.chosen, ~self.chosen))
        if not (outs.size and ins.size):
            return []
        before = self.rough_error(totals)
        without = totals[self.traits[outs]] - self.information[outs]
        losses = self.rough_error(without) - before[self.traits[outs]]
        gains = self.rough_error(totals[self.traits[ins]] + self.information[ins])
        gains -= before[self.traits[ins]]
        alone = np.bincount(self.traits[self.chosen])[self.traits[outs]] == 1
        same = self.traits[outs, None] == self.traits[ins]
        changes = np.where(alone[:, None] & ~same, np.inf, losses[:, None] + gains)
        # Within a dimension the loss and the gain do not add, so the likelier swaps are redone.
        count = min(changes.size, 2_000)
        likely = np.argpartition(changes, count - 1, axis=None)[:count]
        rows, columns = np.unravel_index(likely, changes.shape)
        within = self.rough_error(without[rows] + self.information[ins[columns]])
        within -= before[self.traits[outs[rows]]]
        changes = np.where(same[rows, columns], within, changes[rows, columns])
        order = np.argsort(changes, kind="stable")[: np.isfinite(changes).sum()]
        return list(zip(outs[rows[order]].tolist(), ins[columns[order]].tolist(), strict=True))

    def improve(self, error: Callable[[Floats], Floats | float], tried: int, rounds: int) -> None:
        for _ in range(rounds):
            totals = self._totals()
            before, changes = [error(total) for total in totals], {}
            for out, in_ in self._swaps(totals)[:tried]:
                moved = totals.copy()
                moved[self.traits[out]] -= self.information[out]
                moved[self.traits[in_]] += self.information[in_]
                touched = {self.traits[out], self.traits[in_]}
                changes[out, in_] = sum(error(moved[d].clip(0)) - before[d] for d in touched)
            best = min(changes, key=changes.__getitem__, default=None)
            if best is None or changes[best] > -1e-9:
                return
            self.chosen[list(best)] = False, True
