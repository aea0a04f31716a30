"""What the user is asked where the evidence is split, with the changes for each answer."""

from dataclasses import dataclass

import numpy as np

from core.errors import Changes, InputError
from core.tables.columns import Column
from core.tables.evidence import Evidence
from core.tables.phrases import listed, quoted
from core.tables.questionnaires import Block, Survey
from core.tables.reading import Reading, as_text
from core.tables.scales import Pool, Scale


@dataclass(frozen=True)
class Question:
    refusal: InputError
    pool: Pool | None = None
    """The answers in question, with the `bounds` that they could have."""
    bounds: tuple[tuple[float, float], ...] = ()
    sound: bool = False
    """Whether the reading is right as far as it goes, and is only one of several to choose."""


def which_questionnaire(survey: Survey, blocks: list[Block], export: bool) -> Question | None:
    """Subscales may differ in scale, but instruments have own totals, or nothing in common."""
    main = blocks[0]
    others = [block for block in blocks if not survey.on_one_scale(block, main)]
    same_type = [block for block in others if block.scale.discrete == main.scale.discrete]
    options = listed([f"{block.name} ({len(block.columns)} items)" for block in blocks], 10)
    sliders = survey.kind != "mixed" and not all(block.scale.discrete for block in blocks)
    if survey.long:
        several = sliders and any(block.family for block in others if block not in same_type)
    else:
        strangers = any(block.family != main.family or not main.family for block in others)
        several = (sliders and bool(others)) or (strangers and (export or survey.scored))
    if several:
        text = f"The file holds several questionnaires: {options}. Choose the items to analyse."
        return Question(InputError(text, "items"), sound=True)
    core = [column for block in blocks if block not in others for column in block.columns]
    related = survey.evidence.related
    for block in () if survey.long else same_type:
        own = [c for b in others if b.scale.bounds == block.scale.bounds for c in b.columns]
        if not related(own, core) and (related(core, core) or related(own, own)):
            text = (
                f"The file seems to hold several questionnaires: {options}. {block.name} and "
                f"{main.name} differ in scale, and their answers do not move together. "
                "Choose the items to analyse."
            )
            answers = {"All together": {"items": [name for b in blocks for name in b.names]}}
            return Question(InputError(text, "items", answers=answers))
    return None


def whether_items(names: list[str], survey: Survey, reading: Reading) -> Question:
    name, pool = names[0], survey.pools[names[0]]
    text = (
        f"Is {quoted(name)} an item? Its name, its scale and how it moves with the items do not "
        "agree on that."
    )
    answers: dict[str, Changes] = {
        "It is an item": {"include": (*reading.include, name)},
        "Leave it out": {"exclude": (*reading.exclude, name)},
    }
    if len(names) > 1:
        text += f" The same goes for {listed(map(quoted, names[1:]), 4)}."
        answers["All are items"] = {"include": (*reading.include, *names)}
        answers["Leave all out"] = {"exclude": (*reading.exclude, *names)}
    refusal = InputError(text, "include", "exclude", answers=answers)
    return Question(refusal, pool, (pool.scale.bounds,))


class AboutScale:
    """The questions about the scale of some items."""

    def __init__(self, pool: Pool, scale: Scale, items: list[Column], reading: Reading) -> None:
        self.pool, self.scale, self.items, self.reading = pool, scale, items, reading
        self.names = [column.name for column in pool.columns]
        self.every = len(self.names) == len(items)
        self.whose = "the items" if self.every else listed(map(quoted, self.names), 3)
        self.chosen: list[float] = pool.values[scale.holds(pool.values)].tolist()

    def first(self, evidence: Evidence) -> Question | None:
        pool, scale = self.pool, self.scale
        if scale.source == "given" or len(self.chosen) < 3:
            return None
        if not scale.discrete:
            return self._bounds()
        if any(column.wording for column in pool.columns):
            return None
        beyond = [code for code in (8.0, 9.0) if code > scale.high and pool.count(code)]
        codes = [
            c for c in (self.chosen[-1], self.chosen[0], *beyond) if c not in pool.columns[0].valid
        ]
        return next(filter(None, (self._end(code, evidence) for code in codes)), None)

    def _bounded(self, ends: tuple[float, float]) -> Changes:
        own = self.reading.item_bounds | dict.fromkeys(self.names, ends)
        return {"bounds": ends} if self.every else {"item_bounds": own}

    def _ordered(self, codes: list[float]) -> dict[str, Changes]:
        words = tuple(map(as_text, codes))
        return {f"The order is {', '.join(words)}": {"order": (*self.reading.order, words)}}

    def _bounds(self) -> Question | None:
        chosen, ends = self.chosen, (*self.scale.rivals, self.scale.bounds)
        answers = {f"{low:g} to {high:g}": self._bounded((low, high)) for low, high in ends}
        # Many answers on a few uneven codes, such as 1, 2, 3, 14 and 15, are no slider's.
        steps = set(np.diff(chosen))
        if len(chosen) < 10 and self.pool.counts.sum() > 100 and min(steps) == 1 < len(steps):
            answers |= self._ordered(chosen)
        if len(answers) < 2:
            return None
        text = (
            f"What is the scale of {self.whose}? The answers run from {chosen[0]:.4g} to "
            f"{chosen[-1]:.4g}, which fits several."
        )
        return Question(InputError(text, "bounds", answers=answers), self.pool, ends)

    def _end(self, code: float, evidence: Evidence) -> Question | None:
        """Those who chose a real end stand yet further out than those who chose its neighbour."""
        rest, word = [value for value in self.chosen if value != code], as_text(code)
        side, standing = 1 if code > rest[0] else -1, evidence.standing(self.pool, self.items, code)
        inner = [standing[value] for value in rest[::-side] if value in standing]
        if code not in standing or len(inner) < 2:
            return None
        own, error = side * standing[code][0], np.hypot(standing[code][1], inner[0][1])
        expected = side * (inner[0][0] + (inner[0][0] - inner[1][0]) / 3)
        missing: Changes = {"missing": (*self.reading.missing, word)}
        if code > self.scale.high:
            if own < max(3 * error, expected - 2 * error):
                return None
            doubt = "It is a usual code for no answer, but those who chose it answer highest"
            answers = {f"{word} is no answer": missing} | self._ordered([*rest, code])
        else:
            # Careless persons blur real ends too, and scales that start at 2 are rare.
            errors = 5 if code == 1 and len(rest) % 2 == 0 else 3
            if own > min(expected - errors * error, expected / 2, expected - 0.35):
                return None
            doubt = "It looks like an end of the scale, but those who chose it are not extreme"
            blank = self._bounded((rest[0], rest[-1])) | {"blank_outside": True}
            end = f"{word} is the {'highest' if side > 0 else 'lowest'} answer"
            answers = {f"{word} is no answer": missing if self.every else blank}
            answers[end] = {"valid": (*self.reading.valid, word)}
            place = sum(standing[value][0] < side * own for value in rest if value in standing)
            if (
                self.every
                and 0 < place < len(rest)
                and self.pool.count(code) > self.pool.counts.sum() / 20
            ):
                answers |= self._ordered([*rest[:place], code, *rest[place:]])
        said = f"{word} ({label})" if (label := self.pool.columns[0].labels.get(code)) else word
        where = "" if self.every else f" in {self.whose}"
        text = f"What does {said} stand for{where}? {doubt} on the other items."
        ends = ((rest[0], rest[-1]), (min(code, rest[0]), max(code, rest[-1])))
        return Question(InputError(text, "missing", answers=answers), self.pool, ends)
