"""From a table's correlations to its `Structure`, one booklet at a time."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress

import numpy as np
from numpy.typing import NDArray

from core.measurement import grouping
from core.measurement.booklets import booklets_of, linked_groups
from core.measurement.correlations import Correlations, Members
from core.measurement.dimensions import (
    ALIKE,
    LEAST_ITEMS,
    SALIENT,
    Exploration,
    Form,
    Traits,
    explore,
)
from core.measurement.direction import Direction, direction_of, marked_reversed
from core.measurement.factors import has_trait
from core.measurement.grouping import Group
from core.measurement.redundancy import Overlap, copies, overlaps
from core.measurement.structure import Alike, Pair, Scree, Source, Structure
from core.numerics.correlation import Floats, correlations, standardised
from core.tables.responses import Responses


@dataclass(frozen=True)
class _Booklet:
    items: Members
    """Without copies. `exploration` counts places in this."""
    exploration: Exploration
    groups: list[Group]
    overruled: bool


class Survey:
    """Items are taken in the order of their names, so that the order of columns breaks no tie."""

    def __init__(self, responses: Responses, correlations: Correlations, seed: int = 0) -> None:
        names = responses.names
        self._columns = np.array(sorted(range(len(names)), key=lambda own: _natural(names[own])))
        self._responses, self._seed = responses, seed
        self._correlations = correlations.of(self._columns)
        self._given = np.isfinite(responses.answers)[:, self._columns]
        items = [responses.items[column] for column in self._columns]
        self._names = [item.name for item in items]
        self._labels = [item.dimension for item in items]
        self._form = Form(
            turned=np.array([item.reversed for item in items]),
            marked=np.array([marked_reversed(item.name) for item in items]),
            skew=_skewness(responses.answers)[self._columns],
        )
        self._copies = copies(self._correlations)

    def structure(self, count: int | None = None, totals: Sequence[Floats] = ()) -> Structure:
        if not len(totals):
            # Where only some of the rows were kept, the file's totals no longer match them.
            totals = [own for own in self._responses.totals if len(own) == len(self._given)]
        booklets = self._booklets(count)
        groups = [group for booklet in booklets for group in booklet.groups]
        if all(group.name for group in groups):
            groups.sort(key=lambda group: self._columns[group.items].min())
        home = self._homes(groups)
        members = [np.flatnonzero(home == place) for place in range(len(groups))]
        names = grouping.christened(
            [group.name for group in groups], [[self._names[i] for i in own] for own in members]
        )
        mixed = [self._mixed(group) for group in groups]
        shared = [own for pair in zip(groups, mixed, strict=True) for own in self._overlaps(*pair)]
        kept = self._spokesmen(shared)
        counted = [np.setdiff1d(group.items, list(kept)) for group in groups]
        traits = Traits.fitted(self._correlations, counted)
        sound = np.array([self._has_trait(traits, place) for place in range(len(groups))])
        directions = [
            self._direction(traits, place, own, totals) if sound[place] else Direction.unknown()
            for place, own in enumerate(members)
        ]
        signs = np.array([direction.sign for direction in directions])
        loadings = (traits.loadings * signs)[np.arange(len(home)), home]
        between = traits.correlations * np.outer(signs, signs)
        within = [np.unique(home[booklet.items]) for booklet in booklets]
        linked = linked_groups(self._given, counted, within)
        pairs, matrix = list(combinations(range(len(groups)), 2)), self._correlations.matrix
        return Structure(
            dimensions={name: self._named(own) for name, own in zip(names, members, strict=True)},
            source=self._source(count, groups),
            against=self._named(
                item
                for own, way in zip(members, directions, strict=True)
                for item in own[way.against]
            ),
            undecided=tuple(
                name for name, way in zip(names, directions, strict=True) if way.basis == "toss-up"
            ),
            loadings={self._names[item]: loadings[item] for item in self._columns.argsort()},
            nowhere=self._named(self._nowhere(traits, sound, home)),
            redundant=tuple(self._pair(item, other) for item, other in sorted(kept.items())),
            no_trait=tuple(names[place] for place in np.flatnonzero(~sound)),
            booklets=tuple(tuple(names[place] for place in own) for own in within),
            suggested=sum(len(booklet.exploration.groups) for booklet in booklets),
            directions={name: way.basis for name, way in zip(names, directions, strict=True)},
            unlinked=tuple((names[a], names[b]) for a, b in pairs if not linked[a, b]),
            placed=self._named(item for group in groups for item in group.placed),
            overruled=any(booklet.overruled for booklet in booklets),
            misplaced={
                self._names[item]: names[better]
                for item, better in traits.misplaced(self._correlations).items()
                if groups[home[item]].name and sound[better] and linked[home[item], better]
            },
            mixed=tuple(compress(names, mixed)),
            alike=tuple(
                Alike(first=names[a], second=names[b], correlation=between[a, b])
                for a, b in pairs
                if sound[a] and sound[b] and linked[a, b] and abs(between[a, b]) >= ALIKE
            ),
            overlapping=tuple(
                Alike(first=self._names[a], second=self._names[b], correlation=matrix[a, b])
                for overlap in shared
                if not overlap.redundant
                for a, b in combinations(sorted(overlap.items), 2)
            ),
            screes=tuple(self._scree(booklet) for booklet in booklets),
        )

    def _booklets(self, count: int | None) -> list[_Booklet]:
        originals = np.setdiff1d(np.arange(len(self._names)), list(self._copies))
        parts = [originals[part] for part in booklets_of(self._given[:, originals])]
        parts.sort(key=min)
        explorations = [self._explored(items) for items in parts]
        counts = [None] * len(parts) if count is None else grouping.shared_out(count, explorations)
        return [self._booklet(*own) for own in zip(parts, explorations, counts, strict=True)]

    def _booklet(self, items: Members, exploration: Exploration, count: int | None) -> _Booklet:
        own, labels = self._correlations.of(items), [self._labels[item] for item in items]
        groups, overruled = grouping.as_found(exploration), False
        if count is not None:
            if count != len(groups):
                groups, pattern = grouping.as_counted(own, count)
                exploration = replace(exploration, pattern=pattern)
        elif max(Counter(filter(None, labels)).values(), default=0) > 1:
            named = grouping.as_named(own, self._form.of(items), labels, self._seed)
            overruled = not self._responses.dimensions_given and grouping.contradicted(
                own, [group.items for group in named], exploration.groups
            )
            groups = groups if overruled else named
        elif self._responses.dimensions_given and not any(self._labels):
            groups = grouping.as_counted(own, 1)[0]
        return _Booklet(items, exploration, [group.among(items) for group in groups], overruled)

    def _explored(self, items: Members) -> Exploration:
        return explore(self._correlations.of(items), self._form.of(items), self._seed)

    def _mixed(self, group: Group) -> bool:
        possible = not group.found and len(group.items) >= 2 * LEAST_ITEMS
        return possible and len(self._explored(group.items).groups) > 1

    def _homes(self, groups: list[Group]) -> Members:
        """Each item's dimension. A copy is in the one named for it, else with its original."""
        home = np.zeros(len(self._names), dtype=np.intp)
        for place, group in enumerate(groups):
            home[group.items] = place
        named = {group.name: place for place, group in enumerate(groups) if group.name}
        for copy, original in self._copies.items():
            home[copy] = home[original]
            if self._labels[copy] != groups[home[original]].name:
                home[copy] = named.get(self._labels[copy], home[original])
        return home

    def _overlaps(self, group: Group, mixed: bool) -> list[Overlap]:
        found = overlaps(self._correlations.of(group.items), self._seed, mixed=mixed)
        return [replace(overlap, items=group.items[overlap.items]) for overlap in found]

    def _spokesmen(self, shared: list[Overlap]) -> dict[int, int]:
        """Each redundant item, with the one that counts in its place."""
        kept = dict(self._copies)
        for first, *rest in (own.items.tolist() for own in shared if own.redundant):
            rest += [item for item, other in kept.items() if other in rest]
            kept |= dict.fromkeys(rest, first)
        return kept

    def _nowhere(self, traits: Traits, sound: NDArray[np.bool_], home: Members) -> Members:
        """The items that load on no trait, where enough answers show it."""
        weak = np.abs(traits.loadings[:, sound]).max(axis=1, initial=0) < SALIENT
        pairs = self._correlations.pairs * (self._correlations.weights > 0)
        precision = (pairs * (home[:, None] == home)) @ np.square(traits.loadings).max(axis=1)
        return np.flatnonzero(weak & sound[home] & (precision > (2 / SALIENT) ** 2))

    def _has_trait(self, traits: Traits, place: int) -> bool:
        items = traits.groups[place]
        return has_trait(self._correlations.of(items), traits.loadings[items, place], self._seed)

    def _direction(
        self, traits: Traits, place: int, items: Members, totals: Sequence[Floats]
    ) -> Direction:
        loadings, with_total = traits.loadings[:, place], 0.0
        if len(totals):
            score = standardised(self._responses.answers[:, self._columns[items]]) @ loadings[items]
            score[~self._given[:, items].any(axis=1)] = np.nan
            with_total = max(correlations(np.column_stack([score, *totals]))[0, 1:], key=abs)
        return direction_of(
            self._correlations.of(items),
            loadings[items],
            self._form.of(items),
            with_total,
            with_rest=np.delete(loadings, items).sum(),
        )

    def _source(self, count: int | None, groups: list[Group]) -> Source:
        given = self._responses.dimensions_given and count is None
        if any(group.name for group in groups):
            return "user" if given else "names"
        if given and not any(self._labels):
            return "user"
        return "answers" if len(groups) > 1 else "one"

    def _named(self, items: Iterable[int]) -> tuple[str, ...]:
        return tuple(self._names[item] for item in sorted(items, key=self._columns.__getitem__))

    def _pair(self, dropped: int, kept: int) -> Pair:
        copy = self._copies.get(dropped) == kept
        matrix = self._correlations.observed if copy else self._correlations.matrix
        return Pair(
            kept=self._names[kept], dropped=self._names[dropped], correlation=matrix[kept, dropped]
        )

    def _scree(self, booklet: _Booklet) -> Scree:
        return Scree(
            items=self._named(booklet.items),
            eigenvalues=booklet.exploration.eigenvalues,
            parallel=booklet.exploration.parallel,
            pattern=booklet.exploration.pattern[self._columns[booklet.items].argsort()],
        )


def _natural(name: str) -> tuple[list[str], str]:
    """Sorts q2 before q10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def _skewness(answers: Floats) -> Floats:
    """Of each item, from some 10,000 evenly spaced persons at most."""
    sample = answers[:: len(answers) // 10_000 + 1]
    scores = standardised(sample)
    return np.einsum("ij,ij,ij->j", scores, scores, scores) / np.isfinite(sample).sum(0).clip(1)
