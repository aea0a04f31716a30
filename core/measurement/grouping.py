"""Which items make which dimension: from the user, else from the names, else from the answers."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.errors import InputError
from core.measurement.correlations import Correlations, Members
from core.measurement.dimensions import (
    ALIKE,
    LEAST_ITEMS,
    Exploration,
    Form,
    Traits,
    divided,
    explore,
)
from core.measurement.factors import has_trait
from core.numerics.correlation import Floats
from core.tables.names import prefix, stem

NEUTRAL = "Trait"
_SAME_TRAIT = 0.95
_LEAST_AGREEMENT = 0.6
"""The share of items that the answers keep with most of their namesakes."""
_EMPTY_STEMS = {"q", "i", "v", "x", "it", "var", "item", "question", "col", "column", "slider"}


@dataclass(frozen=True)
class Group:
    """The items of one dimension."""

    items: Members
    name: str = ""
    """Empty unless the user or the items' names gave it."""
    found: bool = False
    """Whether the answers alone made it, so that they cannot contradict it."""
    placed: tuple[int, ...] = ()
    """Those of its items that had no named dimension to be in."""

    def among(self, items: Members) -> Self:
        """From places in `items` to the items themselves."""
        placed = tuple(items[list(self.placed)].tolist())
        return replace(self, items=items[self.items], placed=placed)


def as_found(exploration: Exploration) -> list[Group]:
    return [Group(items, found=True) for items in sorted(exploration.groups, key=min)]


def as_counted(correlations: Correlations, count: int) -> tuple[list[Group], Floats]:
    """That many dimensions, and their rotated loadings."""
    groups, pattern = divided(correlations, count)
    return [Group(items) for items in sorted(groups, key=min)], pattern


def shared_out(count: int, explorations: list[Exploration]) -> list[int]:
    """How many of `count` dimensions each booklet gets: one, and the rest by the eigenvalues."""
    claims = [
        (value, booklet)
        for booklet, own in enumerate(explorations)
        for value in (own.eigenvalues - own.parallel)[1 : len(own.eigenvalues) // 2]
    ]
    most = len(claims) + len(explorations)
    if not 1 <= count <= most:
        raise InputError(
            f"Choose from 1 to {most} dimensions, not {count}: each needs two different items."
        )
    won = Counter(own for _, own in sorted(claims)[::-1][: max(count - len(explorations), 0)])
    return [1 + won[booklet] for booklet in range(len(explorations))]


def as_named(correlations: Correlations, form: Form, labels: list[str], seed: int) -> list[Group]:
    """The named dimensions of two items or more, of which there must be one, and the strays.

    Three or more strays make dimensions of their own where they hold together. Any other joins
    the dimension that it follows most.
    """
    names = [name for name, size in Counter(labels).items() if name and size > 1]
    groups = [np.flatnonzero([label == name for label in labels]) for name in names]
    strays = np.flatnonzero([label not in names for label in labels])
    if len(strays) >= LEAST_ITEMS:
        found = explore(correlations.of(strays), form.of(strays), seed).groups
        traits = Traits.fitted(correlations, groups + [strays[own] for own in found])
        leaving = traits.misplaced(correlations)
        for place, group in list(enumerate(traits.groups))[len(groups) :]:
            stay = sum(item not in leaving for item in group) > len(group) / 2
            if stay and has_trait(correlations.of(group), traits.loadings[group, place], seed):
                groups.append(group)
                names.append("")
    traits = Traits.fitted(correlations, groups)
    joining = np.setdiff1d(strays, np.concatenate(groups))
    homes = np.abs(traits.loadings[joining]).argmax(axis=1)
    groups = [np.union1d(own, joining[homes == place]) for place, own in enumerate(groups)]
    return [
        Group(own, name, found=not name, placed=tuple(np.intersect1d(own, strays).tolist()))
        for own, name in zip(groups, names, strict=True)
    ]


def contradicted(correlations: Correlations, named: list[Members], found: list[Members]) -> bool:
    """Whether names are no guide: they cut across the answers' dimensions, or divide one trait."""
    if len(found) == 1:
        between = Traits.fitted(correlations, named).correlations[np.triu_indices(len(named), 1)]
        return len(named) > 1 and abs(between).min() >= ALIKE and abs(between).mean() >= _SAME_TRAIT
    together = sum(max(np.isin(own, other).sum() for other in found) for own in named)
    return together <= _LEAST_AGREEMENT * len(correlations)


def christened(names: list[str], members: list[list[str]]) -> list[str]:
    """A different name for each dimension: its own, else its items' stem, else a neutral one."""
    stems = [Counter(stem(item) or prefix(item) for item in items) for items in members]
    everywhere = sum(stems, Counter())
    wanted = []
    for name, own in zip(names, stems, strict=True):
        common, size = own.most_common(1)[0]
        typical = 3 * size >= 2 * max(own.total(), everywhere[common])
        # A letter can tell dimensions apart, but says nothing of a sole one.
        short = (2 if len(names) == 1 else 1) <= len(common) <= 30
        useful = typical and short and common.lower() not in _EMPTY_STEMS
        wanted.append(name or (common if useful and common not in names else "") or NEUTRAL)
    final: list[str] = []
    for given, name in zip(names, wanted, strict=True):
        if wanted.count(name) > 1 or (not given and name == NEUTRAL and len(wanted) > 1):
            numbered = (f"{name} {number}" for number in range(1, 2 * len(wanted) + 1))
            name = next(own for own in numbered if own not in final and own not in wanted)
        final.append(name)
    return final
