"""Which columns of text answers use the same scale. Few show a whole scale by themselves."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from string import digits

from core.tables.limits import MAX_CATEGORIES
from core.tables.wording import known_order, normal

_MOST_TRIED = 5
_SKIPPED_IN_ALL, _SKIPPED_IN_EACH = 20, 3
"""Columns that lack this many answers in the midst of a scale were never offered them."""


@dataclass(eq=False)
class Wording:
    """The text answers that some columns share."""

    words: Counter[str]
    columns: list[str] = field(default_factory=list)
    order: tuple[str, ...] = ()
    """Lowest first, with the categories that nobody chose. Empty while it is not known."""


def shared_wordings(columns: Mapping[str, Counter[str]]) -> list[Wording]:
    """From each column's words, with their counts."""
    wordings: list[Wording] = []
    by_word: dict[str, Wording] = {}
    for alike in _alike(columns):
        near = dict.fromkeys(by_word[word] for word in alike.words if word in by_word)
        if len(alike.words) == 1 or known_order(alike.words):
            near |= dict.fromkeys(wordings[-_MOST_TRIED:])
        if (wording := _home(alike, list(near))) is None:
            wordings.append(wording := Wording(Counter()))
        by_word |= dict.fromkeys(alike.words.keys() - by_word.keys(), wording)
        wording.words += alike.words
        wording.columns += alike.columns
    return wordings


def _alike(columns: Mapping[str, Counter[str]]) -> list[Wording]:
    """The columns that show just the same words, those with the most words first."""
    found: dict[frozenset[str], Wording] = {}
    spelling: dict[str, str] = {}
    for name in sorted(columns, key=lambda name: (-len(columns[name]), name)):
        words: Counter[str] = Counter()
        for word, count in columns[name].items():
            words[spelling.setdefault(normal(word), word)] += count
        if len(words) <= MAX_CATEGORIES:
            alike = found.setdefault(frozenset(words), Wording(Counter()))
            alike.words += words
            alike.columns.append(name)
    return list(found.values())


def _home(alike: Wording, near: list[Wording]) -> Wording | None:
    """Of the scales that could hold these columns, the one they fit best, or are named like."""
    stem = alike.columns[0].rstrip(digits)

    def misfit(known: Wording) -> tuple[int, bool]:
        named_like = any(name.startswith(stem) for name in known.columns)
        return round(_skipped(alike, known)), not named_like

    return min((known for known in near if _belongs(alike, known)), key=misfit, default=None)


def _belongs(alike: Wording, known: Wording) -> bool:
    words = alike.words
    shared = words.keys() & known.words.keys()
    within = len(shared) == len(words)
    # A single item may divide people so sharply that nobody takes its middle.
    if within and len(alike.columns) == 1:
        return True
    if within or known_order(words | known.words):
        return not (_never_offered(alike, known) or _never_offered(known, alike))
    # Two scales that are each in order may overlap, as never-to-always and never-to-daily do.
    return 2 * len(shared) > len(words) and not (known_order(words) and known_order(known.words))


def _never_offered(own: Wording, other: Wording) -> bool:
    return _skipped(own, other) >= max(_SKIPPED_IN_ALL, _SKIPPED_IN_EACH * len(own.columns))


def _skipped(own: Wording, other: Wording) -> float:
    """How many of its answers should lie in the gaps between its words, to judge by the other."""
    order = known_order(own.words | other.words) or ()
    used = [place for place, word in enumerate(order) if word in own.words]
    expected = 0.0
    for low, high in pairwise(used):
        between = sum(other.words[word] for word in order[low + 1 : high])
        mine, theirs = (min(one.words[order[low]], one.words[order[high]]) for one in (own, other))
        expected += mine * min(between / max(theirs, 1), 1)
    return expected
