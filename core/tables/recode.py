"""The one place where answers are checked against their scale and recoded."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.tables import scales
from core.tables.columns import Column, codes_among
from core.tables.limits import MAX_CATEGORIES
from core.tables.phrases import counted, listed, quoted
from core.tables.questionnaires import Block
from core.tables.reading import Reading, as_text, require
from core.tables.responses import Item, Kind
from core.tables.scales import Scale

Locate = Callable[[int], str]
"""Words for where a person stands in the file."""


def item_scales(
    blocks: list[Block], names: list[str], reading: Reading, every: list[str]
) -> dict[str, Scale]:
    """Each item's scale: as given for it, or for all, or else as its block suggests."""
    found: dict[str, Scale] = {}
    for block in blocks:
        found |= scales.own_scales(block.columns, block.scale)
    given = dict.fromkeys(names, reading.bounds)
    for pattern, ends in reading.item_bounds.items():
        given |= dict.fromkeys(require([pattern], every, "column"), ends)
    return {
        name: replace(found[name], low=bounds[0], high=bounds[1], source="given")
        if (bounds := given[name])
        else found[name]
        for name in names
    }


def scale_notes(by_item: dict[str, Scale]) -> list[str]:
    groups: dict[tuple[float, float], list[str]] = defaultdict(list)
    for name, scale in by_item.items():
        groups[scale.bounds].append(name)
    notes = []
    if len(groups) > 1:
        parts = [f"{low:g} to {high:g} for {listed(n, 3)}" for (low, high), n in groups.items()]
        notes.append(f"The items are on different scales: {'; '.join(parts)}.")
    guesses = dict.fromkeys(scale.bounds for scale in by_item.values() if scale.source == "guess")
    notes += [
        f"The bounds {low:g} and {high:g} are a guess, because the answers do not reach both. "
        "Check them against the questionnaire (--bounds)."
        for low, high in guesses
    ]
    return notes


def check_words(columns: list[Column], locate: Callable[[Column, str], str]) -> None:
    """Refuse items with text that is not understood."""
    for column in columns:
        if not column.unread:
            continue
        if column.wording and not column.wording.order:
            raise InputError(
                f"The order of the answers to {quoted(column.name)} is not known: "
                f"{listed(map(quoted, column.wording.words), 8)}. Give it from the lowest to the "
                "highest (--order), and mark any that is no answer as missing (--missing)."
            )
        word = next(iter(column.unread))
        cause = f"{quoted(column.name)} holds {quoted(word)} {locate(column, word)}"
        if column.wording:
            raise InputError(
                f"{cause}, which has no place in the order {listed(column.wording.order, 12)}. "
                "Add it to the order (--order), or mark it as missing (--missing)."
            )
        if word.replace(",", "").isdigit():
            raise InputError(f"{cause}. Say whether its comma is a decimal mark (--decimal).")
        raise InputError(
            f"{cause}, which is neither a number nor a known answer. "
            "Correct the file, or mark it as missing (--missing)."
        )


class Recoder:
    """Turns columns into items, and counts what it changes."""

    def __init__(self, kind: Kind, reading: Reading, locate: Locate) -> None:
        self.kind, self.reading, self.locate = kind, reading, locate
        self.valid = codes_among(reading.valid)
        self.codes: Counter[str] = Counter()
        """The words and numbers that were taken for no answer."""
        self.between: Counter[str] = Counter()
        self.outside: Counter[str] = Counter()

    def recode(
        self, column: Column, scale: Scale, wording: dict[str, str]
    ) -> tuple[Item, NDArray[np.float64]]:
        values, counts = column.tally
        categories = self._categories(column, scale)
        # Arithmetic in a spreadsheet leaves values such as 1.0000000000000002.
        slack = 1e-9 * (scale.high - scale.low)
        off = (values < scale.low - slack) | (values > scale.high + slack)
        coded = off & scales.is_code(values) & ~np.isin(values, self.valid)
        between = np.zeros(len(values), bool)
        if categories:
            between = ~np.isin(values.round(9), categories) & ~(off & (values % 1 == 0))
        outside = off & ~coded & ~between
        if outside.any() and not self.reading.blank_outside:
            raise self._outside_error(column, scale, values[outside], counts[outside].sum())
        self.codes += column.unanswered
        self.codes.update(dict(zip(map(as_text, values[coded]), counts[coded], strict=True)))
        self.between += Counter({column.name: counts[between].sum()})
        self.outside += Counter({column.name: counts[outside].sum()})
        answers = np.clip(column.values.round(9) if categories else column.values, *scale.bounds)
        if (dropped := off | between).any():
            answers[np.isin(column.values, values[dropped])] = np.nan
        labels = tuple(column.labels.get(code, "") for code in categories)
        item = Item(
            name=column.name,
            low=scale.low,
            high=scale.high,
            label=wording.get(column.name, ""),
            categories=categories,
            category_labels=labels if any(labels) else (),
        )
        return item, answers

    def notes(self) -> list[str]:
        notes = [
            f"Missing: {counted(count, 'cell')} with {quoted(code)}."
            for code, count in self.codes.most_common()
        ]
        for items, what in (
            (self.between, "with a value that is no category, such as an imputed one"),
            (self.outside, "outside the bounds"),
        ):
            if items:
                cells = counted(items.total(), "cell")
                notes.append(f"Missing: {cells} {what}, in {listed(items, 3)}.")
        return notes

    def _categories(self, column: Column, scale: Scale) -> tuple[float, ...]:
        if self.kind == "slider" or (self.kind == "mixed" and not scale.discrete):
            return ()
        values, counts = column.tally
        inside = (values >= scale.low) & (values <= scale.high)
        span = scale.high - scale.low
        for step in (1, 0.5, 0.25, 25, 20, 10, 5):
            on_grid = inside & ((values - scale.low).round(9) % step == 0)
            fits = span % step == 0 and span / step < MAX_CATEGORIES
            if fits and counts[on_grid].sum() >= 0.8 * counts[inside].sum():
                return tuple((scale.low + step * np.arange(span / step + 1)).tolist())
        raise InputError(
            f"{quoted(column.name)} has {counted(len(values), 'different answer')} between "
            f"{scale.low:g} and {scale.high:g}, which do not form a Likert scale of at most "
            f"{MAX_CATEGORIES} even steps. Analyse it as a slider, or leave it out (--exclude)."
        )

    def _outside_error(
        self, column: Column, scale: Scale, values: NDArray[np.float64], count: int
    ) -> InputError:
        row = int(np.isin(column.values, values).argmax())
        return InputError(
            f"{quoted(column.name)} has {counted(count, 'answer')} outside the bounds "
            f"{scale.low:g} to {scale.high:g}, first {as_text(column.values[row])} "
            f"{self.locate(row)}. Change the bounds (--bounds), mark the value as missing "
            "(--missing), or correct the file."
        )
