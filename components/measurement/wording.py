"""What is measured and how reliably, in the words of someone who wrote a questionnaire."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from components.numerals import number
from core.measurement.precision import GROUPS, INDIVIDUALS
from core.measurement.structure import Structure
from core.measurement.traits import Trait
from core.tables.phrases import counted, listed, quoted, shortened
from core.tables.responses import Item

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def spelt(count: int, noun: str) -> str:
    """Such as "two traits"."""
    words = counted(count, noun)
    return words.replace(str(count), _NUMBERS[count], 1) if count < len(_NUMBERS) else words


def called(name: str, length: int = 40) -> str:
    """A name that is a whole question would run into the sentence around it."""
    return f"“{shortened(name, length)}”" if name.count(" ") > 1 else shortened(name, length)


def joined(phrases: Iterable[str], most: int | None = None, last: str = "and") -> str:
    """As `listed`, but no phrase is cut short."""
    shown = list(phrases)
    if most and len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def named(names: Iterable[str], most: int | None = None) -> str:
    return joined(map(called, names), most)


def use(reliability: float) -> str:
    """What scores of this reliability, as it is printed, are good for."""
    if np.isnan(reliability):
        return "no common trait"
    if round(reliability, 2) >= INDIVIDUALS:
        return "enough to judge individuals"
    if round(reliability, 2) >= GROUPS:
        return "enough to compare groups"
    return "too low to rely on"


def _uses(traits: Sequence[Trait]) -> str:
    by_use: dict[str, list[str]] = {}
    for trait in sorted(traits, key=lambda trait: -trait.reliability):
        by_use.setdefault(use(trait.reliability), []).append(trait.name)
    if len(by_use) == 1:
        return next(iter(by_use))
    return "; ".join(f"{words} for {listed(names, 4)}" for words, names in by_use.items())


def measured(traits: Sequence[Trait], structure: Structure | None) -> str:
    """The opening of a verdict. Without a structure, one trait was assumed."""
    real = [trait for trait in traits if trait.scored]
    count = sum(len(trait.items) for trait in real)
    if not real:
        everything = sum(len(trait.items) for trait in traits)
        return f"The {everything} items have no common trait, so there are no scores to give."
    low, high = (number(pick(trait.reliability for trait in real)) for pick in (min, max))
    subject = f"The {count} items" if len(real) == len(traits) else f"{count} of the items"
    if len(real) == 1:
        scores = f"scores with a reliability of {low}: {_uses(real)}."
        if structure is None or real[0].name in structure.mixed:
            sentences = [f"Taken as one trait, {subject[0].lower()}{subject[1:]} give {scores}"]
        else:
            sentences = [f"{subject} measure one trait, and give {scores}"]
    else:
        span = f"is {low}" if low == high else f"runs from {low} to {high}"
        sentences = [
            f"{subject} measure {spelt(len(real), 'trait')}: {listed(t.name for t in real)}.",
            f"The reliability of their scores {span}: {_uses(real)}.",
        ]
    if empty := [trait.name for trait in traits if not trait.scored]:
        sentences.append(f"There is no common trait, and so no score, in {listed(empty)}.")
    if structure and len(structure.booklets) > 1:
        sentences.append(
            f"The items fall into {spelt(len(structure.booklets), 'booklet')} that are not linked, "
            "because too few persons answered more than one. Their scores cannot be compared."
        )
    return " ".join(sentences)


def worded(item: Item) -> str:
    return quoted(item.label) if item.label else called(item.name, 60)


def telling(trait: Trait, structure: Structure | None) -> list[Item]:
    """A trait's items, those that follow it most closely first."""
    loadings = structure.loadings if structure else {}
    return sorted(trait.items, key=lambda item: -abs(loadings.get(item.name, 0)))


def high_means(trait: Trait, structure: Structure | None) -> str:
    """Such as "high answers to a and b, and low answers to c", by the most telling items."""
    items = telling(trait, structure)
    sides = {
        word: [worded(item) for item in items if item.reversed == mirrored][:2]
        for word, mirrored in (("high", False), ("low", True))
    }
    return ", and ".join(f"{word} answers to {listed(own)}" for word, own in sides.items() if own)


def source(structure: Structure) -> str:
    """Where the dimensions come from, and whether the answers agree."""
    suggested = spelt(structure.suggested, "dimension")
    if structure.source in ("answers", "one"):
        chosen = len(structure.dimensions) != structure.suggested
        if structure.overruled:
            return f"The answers contradict the items' names, and show {suggested} of their own."
        return f"The answers {'alone would show' if chosen else 'show'} {suggested}."
    given = "are those that you set" if structure.source == "user" else "follow the items' names"
    doubts = structure.misplaced or structure.mixed or structure.alike
    if structure.placed:
        given += f", but the answers placed {_placings(structure)}"
    if not doubts:
        agree = not (structure.placed or structure.no_trait)
        return f"The dimensions {given}{', and the answers agree' * agree}."
    same = structure.suggested == len(structure.dimensions)
    otherwise = "group some items differently" if same else f"show {suggested}"
    return f"The dimensions {given}. The answers alone would {otherwise}."


def _placings(structure: Structure) -> str:
    """Such as "a and b in calm and c in bold"."""
    placed = {
        dimension: [name for name in names if name in structure.placed]
        for dimension, names in structure.dimensions.items()
    }
    return joined((f"{named(own, 3)} in {name}" for name, own in placed.items() if own), 3)


def placement(structure: Structure) -> Iterator[str]:
    """What casts doubt on where the items stand."""
    for name, other in structure.misplaced.items():
        yield f"{called(name)} follows {other} more closely than its own dimension."
    for alike in structure.alike:
        yield f"The answers hardly tell {alike.first} and {alike.second} apart."
    if structure.nowhere:
        yield f"No trait explains much of {named(structure.nowhere, 12)}."
    if structure.placed:
        yield f"Placed by the answers, for want of a dimension: {named(structure.placed, 12)}."


def findings(
    structure: Structure,
    traits: Sequence[Trait],
    reversed_: Collection[str],
    turned: Collection[str],
) -> Iterator[str]:
    """What was done to the table, and what casts doubt on its dimensions."""
    for pair in structure.redundant:
        yield (
            f"{pair.kept} and {pair.dropped} correlate {number(pair.correlation)}, far more than "
            f"the trait explains, and would dictate the scores. They count once: {pair.dropped} is "
            "left out."
        )
    if reversed_:
        yield (
            f"Reversed, for running against the other items of the same trait: "
            f"{listed(reversed_, 12)}. Check that the wording agrees."
        )
    for trait in traits:
        own = "The items" if len(traits) == 1 else f"The items of {trait.name}"
        if trait.name in structure.mixed:
            yield f"{own} measure several traits, so one score mixes them."
        elif left := [
            i.name for i in trait.items if i.name in structure.against and i.name not in reversed_
        ]:
            yield f"As you reversed them, {listed(left)} run against the others. Check the key."
        elif trait.name in structure.undecided and trait.name not in turned:
            yield (
                f"{own} pull both ways, and nothing says which end is high. Here a high score "
                f"means {high_means(trait, structure)}. Turn the trait if you mean the opposite."
            )
    yield from placement(structure)
    if structure.overlapping:
        pairs = listed(f"{pair.first} with {pair.second}" for pair in structure.overlapping)
        yield (
            f"Some items overlap: {pairs}. The reliability here counts what they repeat as part of "
            "the trait. The check of the questionnaire does not."
        )
