"""Each respondent's own likelihood, at many values of their coefficients at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.design.information import tridiagonal
from core.design.likelihood import UNRATED, Integers, Tasks, rating_terms
from core.design.links import Floats, Link

_CELLS_PER_GROUP = 12_000
"""Rows × coefficients. With a hundred draws of each, a group's arrays stay near the processor."""


class Group(NamedTuple):
    """Respondents side by side, padded with tasks and alternatives that count for nothing."""

    members: Integers
    attributes: Floats
    """(respondents, tasks, alternatives, coefficients), the last being the 1 of scale use."""
    absent: Floats
    """(respondents, tasks, alternatives, 1): −∞ for an alternative that is padding, or 0."""
    chosen: Floats
    """(respondents, coefficients, 1): the attributes of their choices, summed."""
    ratings: Integers


class Panel(NamedTuple):
    groups: tuple[Group, ...]
    centre: Floats
    scale: Floats
    """The groups hold the attributes less `centre` and over `scale`."""

    @property
    def respondents(self) -> int:
        return sum(len(group.members) for group in self.groups)


def panel_of(tasks: Tasks, respondents: Integers, like: Panel | None = None) -> Panel:
    """`respondents` counts each task's from 0. `like` is a panel whose units are to be kept."""
    rows = np.vstack([block.T.reshape(-1, len(block)) for block in tasks.design])
    sizes = np.concatenate([np.full(block.shape[2], block.shape[1]) for block in tasks.design])
    # What was chosen sets the units, so that a prohibitive price on a rejected row does not.
    spread = np.where(np.ptp(tasks.chosen, axis=1) > 0, tasks.chosen.std(axis=1), rows.std(axis=0))
    centre, scale = (like.centre, like.scale) if like else (tasks.chosen.mean(axis=1), spread)
    rows, chosen = (
        np.insert((values - centre) / scale, len(scale), 1.0, axis=1)
        for values in (rows, tasks.chosen.T)
    )
    starts, counts = np.cumsum(sizes) - sizes, np.bincount(respondents)
    by_respondent, first = np.argsort(respondents, kind="stable"), np.cumsum(counts) - counts
    widths = np.maximum.reduceat(sizes[by_respondent], first)
    groups = []
    for members in _grouped(counts, widths, rows.shape[1]):
        place, option = np.arange(counts[members].max()), np.arange(widths[members].max())
        real = place < counts[members, None]
        task = by_respondent[first[members, None] + place * real]
        shown = option < (sizes[task] * real)[..., None]
        groups.append(
            Group(
                members,
                rows[starts[task][..., None] + option * shown] * shown[..., None],
                np.where(shown | (option == 0), 0.0, -np.inf)[..., None],
                (chosen[task] * real[..., None]).sum(axis=1)[..., None],
                np.where(real, tasks.ratings[task], UNRATED),
            )
        )
    return Panel(tuple(groups), centre, scale)


def _grouped(counts: Integers, widths: Integers, coefficients: int) -> Iterator[Integers]:
    """Respondents with like numbers of tasks and alternatives, so that little is padding."""
    order, start, longest = np.lexsort((counts, widths)), 0, 0
    for stop, member in enumerate(order):
        longest = max(longest, counts[member])
        cells = (stop + 1 - start) * (longest * widths[member] + coefficients) * coefficients
        if cells > _CELLS_PER_GROUP and stop > start:
            yield order[start:stop]
            start, longest = stop, counts[member]
    yield order[start:]


class Likelihood:
    """Of a group at coefficients of shape (respondents, coefficients, draws).

    The formulas are those of `likelihood.expand_log_likelihood`, summed within respondents.
    Every array has the draws as its last axis. Without cuts, only the choices count.
    """

    def __init__(self, link: Link, group: Group, coefficients: Floats, cuts: Floats) -> None:
        self._link, self._group, self._cuts = link, group, len(cuts)
        people, tasks, alternatives, width = group.attributes.shape
        self._rows = group.attributes.reshape(people, -1, width)
        utility = (self._rows @ coefficients).reshape(people, tasks, alternatives, -1)
        utility += group.absent
        best = utility.max(axis=2, keepdims=True)
        utility -= best
        self._probability = np.exp(utility, out=utility)
        total = self._probability.sum(axis=2, keepdims=True)
        self._probability /= total
        attractiveness = (best + np.log(total))[:, :, 0]
        self.value = (group.chosen.mT @ coefficients)[:, 0] - attractiveness.sum(axis=1)
        if self._cuts:
            self._rating = rating_terms(link, cuts, group.ratings[..., None], attractiveness)
            self.value += self._rating.band.log_probability.sum(axis=1)

    def by_coefficients(self) -> tuple[Floats, Floats]:
        """The gradient (respondents, coefficients, draws), and the Hessian with one more axis."""
        people, _, width = self._rows.shape
        self._expected = self._group.attributes.mT @ self._probability
        pulled, bent = self._probability, self._expected
        if self._cuts:
            self._bends = self._rating.bends(self._link)
            pull = self._rating.pull[:, :, None]
            pulled = pulled * pull
            bent = bent * (pull + (self._bends.upper_both + self._bends.lower_both)[:, :, None])
        pulled = pulled.reshape(people, -1, pulled.shape[-1])
        squares = (self._rows[..., None] * self._rows[..., None, :]).reshape(people, -1, width**2)
        hessian = np.einsum("ntkr,ntlr->nklr", bent, self._expected)
        hessian -= (squares.mT @ pulled).reshape(hessian.shape)
        return self._group.chosen - self._rows.mT @ pulled, hessian

    def by_cuts(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """After `by_coefficients`: the gradient (respondents, cuts, draws), the cross derivatives
        (respondents, cuts, coefficients, draws), and the Hessian, summed with these weights."""
        people, tasks, width, draws = self._expected.shape
        rated = (self._group.ratings[:, None] == np.arange(self._cuts + 1)[:, None]) * 1.0
        below, above, bends, band = rated[:, :-1], rated[:, 1:], self._bends, self._rating.band
        crossed = sum(
            side @ (self._expected * bend[:, :, None]).reshape(people, tasks, -1)
            for side, bend in ((below, bends.upper_both), (above, bends.lower_both))
        )

        def total(side: Floats, bend: Floats) -> Floats:
            return (side @ (bend @ weights[..., None])).sum(axis=(0, 2))

        beside = total(rated[:, 1:-1], bends.upper_lower)
        diagonal = total(below, bends.upper_upper) + total(above, bends.lower_lower)
        return (
            below @ band.at_upper - above @ band.at_lower,
            -np.reshape(crossed, (people, self._cuts, width, draws)),
            tridiagonal(diagonal, beside),
        )
