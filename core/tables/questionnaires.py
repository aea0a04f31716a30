"""Which columns are items, and which of them belong together."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.tables import scales
from core.tables.columns import Column
from core.tables.names import hint, prefix, stem
from core.tables.patterns import derived_scores, sums_to_constant
from core.tables.phrases import shortened
from core.tables.responses import Kind
from core.tables.scales import Scale
from core.tables.table import Table

Reason = Literal["metadata", "timing", "score", "background", "text", "other"]

_MOST_TRIED = 8
"""Columns are compared with this many of the largest groups, which keeps the time linear."""
_TOPIC = re.compile(r"^(?!cov).*(income|time|school|relig|child)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Block:
    """Columns that share a scale, and a stem or a question if `named`."""

    name: str
    columns: tuple[Column, ...]
    scale: Scale
    named: bool = True

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


def family(name: str, table: Table) -> str:
    """The stem or the grid question that a column shares with its kin, or empty."""
    question = table.questions.get(name, "")
    # Where the name is just the line of a grid, a digit in it is no item number.
    is_line = question and table.labels[name].endswith(name)
    return question if is_line else stem(name) or question


def set_aside(columns: list[Column], table: Table) -> dict[str, Reason]:
    """The columns that are not ratings, each with the reason."""
    sizes = Counter(family(column.name, table).casefold() for column in columns)
    reasons: dict[str, Reason] = {}
    for column in columns:
        kin = family(column.name, table).casefold()
        numbered = bool(kin) and sizes[kin] > 2
        clue = hint(column.name, table.labels.get(column.name, ""))
        shared_words = column.wording is not None and len(column.wording.columns) > 2
        if clue == "id" or (clue == "metadata" and not (numbered and hint(kin) == "metadata")):
            reasons[column.name] = "metadata"
        elif column.unread.total() > column.count and not shared_words:
            reasons[column.name] = "background" if clue == "background" else "text"
        elif clue == "score" and not (numbered and hint(kin) == "score" and kin != "sc"):
            reasons[column.name] = "score"
        elif clue == "timing" and not (numbered and scales.propose([column]).discrete):
            reasons[column.name] = "timing"
        elif clue == "background" and not _is_rated_topic(column, kin if numbered else ""):
            reasons[column.name] = "background"
        elif _counts_rows(column) and not numbered:
            reasons[column.name] = "metadata"
    _restore_topics(columns, table, reasons)
    rest = [column for column in columns if column.name not in reasons]
    loose = [column.name for column in rest if sizes[family(column.name, table).casefold()] < 2]
    loose += [column.name for column in rest if not family(column.name, table)]
    return reasons | dict.fromkeys(derived_scores(rest, set(loose)), "score")


def _is_rated_topic(column: Column, kin: str) -> bool:
    """school_1 to school_5 are ratings, but race_1 to race_5 are ticked boxes."""
    return hint(kin) == "background" and not kin.startswith("cov") and not scales.is_binary(column)


def _counts_rows(column: Column) -> bool:
    steps = np.diff(column.values)
    return len(steps) > 3 and bool((steps >= 1).all() and np.median(steps) == 1)


def _restore_topics(columns: list[Column], table: Table, reasons: dict[str, Reason]) -> None:
    """Among ratings of health and friends, "income" and "total commitment" are ratings too."""
    loose = [column for column in columns if not family(column.name, table) and column.count]
    peers = max(_by_scale([c for c in loose if c.name not in reasons]), key=len, default=[])
    if len(peers) < 3 or not scales.propose(peers).discrete:
        return
    for column in loose:
        reason = reasons.get(column.name)
        topic = reason in ("background", "timing") and _TOPIC.search(column.name)
        if (topic or reason == "score") and not (column.tally[0] % 1).any():
            same_words = column.wording and column.wording is peers[0].wording
            if same_words or _fits([column], peers):
                del reasons[column.name]


def blocks_of(columns: list[Column], table: Table, valid: list[float]) -> list[Block]:
    """Every column in one block. The order of the columns plays no part in the grouping."""
    sizes = Counter(family(column.name, table).casefold() for column in columns)
    families: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        kin = family(column.name, table).casefold()
        families[kin if sizes[kin] > 1 else ""].append(column)
    blocks = []
    for kin, members in families.items():
        for part in _by_type(members) if kin else _by_scale(members):
            name = family(part[0].name, table) if kin else ""
            blocks.append(_block(name, part, valid))
    # A short block may have missed the end of the scale that a longer one shows.
    largest = sorted(blocks, key=lambda b: (-len(b.columns), b.scale.bounds))[:_MOST_TRIED]
    for place, block in enumerate(blocks):
        for other in largest:
            if (
                other.scale.bounds != block.scale.bounds
                and len(other.columns) >= len(block.columns) > 1
                and scales.widened(block.columns, block.scale, other.scale)
            ):
                blocks[place] = replace(block, scale=replace(other.scale, source="answers"))
                break
    position = {column.name: place for place, column in enumerate(columns)}
    return sorted(blocks, key=lambda block: position[block.columns[0].name])


def _block(name: str, columns: list[Column], valid: list[float]) -> Block:
    # Binary items would lend their 0 to the longer scale beside them.
    longer = [column for column in columns if not scales.is_binary(column)]
    scale = scales.propose(longer or columns, valid)
    if name:
        return Block(shortened(name, 50), tuple(columns), scale)
    first, last = (shortened(columns[end].name, 24) for end in (0, -1))
    return Block(first if len(columns) == 1 else f"{first} to {last}", tuple(columns), scale, False)


def _by_type(members: list[Column]) -> list[list[Column]]:
    """A family without its strangers, as when Q1 asks for the age and Q2 onwards are ratings."""
    own = {column.name: scales.propose([column]) for column in members}
    clear = [column for column in members if column.count >= 20 and len(column.tally[0]) > 1]
    discrete = [column for column in clear or members if own[column.name].discrete]
    if 2 * len(discrete) >= len(clear or members):
        strangers = [column for column in members if not own[column.name].discrete]
        strangers = [column for column in strangers if own[column.name].high > 10]
        if strangers:
            # A few slips must not cost an item. They are refused later, with their place.
            shared = scales.propose(discrete)
            strangers = [column for column in strangers if not _mostly_on(column, shared)]
    else:
        top = np.median([own[column.name].high for column in members])
        strangers = [column for column in discrete if clear and own[column.name].high < top / 5]
        strangers = [column for column in strangers if 0 not in column.tally[0][:1]]
    texts = [column for column in members if column.wording and not column.count]
    if len(texts) < len(members) / 2:
        strangers += [column for column in texts if column not in strangers]
    kept = [column for column in members if column not in strangers]
    return [part for part in (kept, *_by_scale(strangers)) if part]


def _mostly_on(column: Column, scale: Scale) -> bool:
    values, counts = column.tally
    inside = (values >= scale.low) & (values <= scale.high)
    return bool(counts[inside].sum() >= 0.9 * counts[inside | ~scales.is_code(values)].sum())


def _by_scale(members: list[Column]) -> list[list[Column]]:
    """Columns without a family, grouped by the scale that they appear to share."""
    groups: dict[object, list[Column]] = defaultdict(list)
    own = {column.name: scales.propose([column]) for column in members}
    for column in members:
        scale = own[column.name]
        groups[column.wording or (scale.discrete, scale.bounds)].append(column)
    parts = sorted(groups.values(), key=lambda part: (-len(part), -own[part[0].name].high))
    merged: list[list[Column]] = []
    for part in parts:
        home = next((other for other in merged[:_MOST_TRIED] if _fits(part, other)), None)
        if home is None:
            merged.append(part)
        else:
            home.extend(part)
    position = {column.name: place for place, column in enumerate(members)}
    ordered = [sorted(part, key=lambda column: position[column.name]) for part in merged]
    return [piece for part in ordered for piece in _by_prefix(part)]


def _fits(part: list[Column], home: list[Column]) -> bool:
    if part[0].wording or home[0].wording:
        return False
    own, shared = scales.propose(part), scales.propose(home)
    if len(scales.pooled(part)[0]) < 2:
        return shared.low <= own.high <= shared.high
    if own.discrete != shared.discrete:
        few = max(column.count for column in (part if own.discrete else home)) < 20
        return few or own.bounds == shared.bounds
    values, counts = scales.pooled(part)
    inside = (values >= shared.low) & (values <= shared.high)
    if 0 < counts[~inside].sum() <= max(1, 0.02 * counts.sum()) and counts.sum() >= 8:
        return True
    if own.discrete:
        differences = abs(own.high - shared.high), abs(own.low - shared.low)
        scarce = scales.widened(part, own, shared) or scales.widened(home, shared, own)
        return min(own.high, shared.high) > 2 and (scarce or sum(differences) <= 1)
    reach = max(abs(values[[0, -1]]))
    return own.high == shared.high or (
        own.source == "guess" and 0.15 * shared.high < reach <= 1.1 * shared.high
    )


def _by_prefix(columns: list[Column]) -> list[list[Column]]:
    groups: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        groups[prefix(column.name).casefold()].append(column)
    if "" in groups or min(map(len, groups.values())) < 3:
        return [columns]
    return list(groups.values())


def with_shared_scale(blocks: list[Block], valid: list[float], every: bool) -> list[Block]:
    """Blocks of chosen items, where those that show too little of a scale take the common one.

    `every` says that all the answers stood in one column, which makes one scale more likely.
    """
    largest = max(blocks, key=lambda block: (len(block.columns), block.scale.high))

    def unclear(block: Block) -> bool:
        within = largest.scale.low <= block.scale.low and block.scale.high <= largest.scale.high
        if every and not block.named:
            return within or block.scale.discrete == largest.scale.discrete
        if block.scale.source == "labels" or all(map(scales.is_binary, block.columns)):
            return False
        scarce = scales.pooled(block.columns)[1].sum() < 30
        if block.scale.discrete and largest.scale.discrete:
            return within and len(block.columns) == 1
        return within and (scarce or block.scale.source == "guess")

    joined = [c for block in blocks if block is largest or unclear(block) for c in block.columns]
    if len(joined) == len(largest.columns):
        return blocks
    others = [block for block in blocks if block is not largest and not unclear(block)]
    return [_block(largest.name, joined, valid), *others]


def _rating_blocks(blocks: list[Block]) -> list[Block]:
    """Those that could be analysed alone."""
    plausible = [block for block in blocks if block.scale.high <= 1000]
    return [block for block in plausible if len(block.columns) > 1]


def on_offer(blocks: list[Block]) -> list[Block]:
    """The questionnaires, the largest first, without a few columns that share a scale by chance."""
    found = sorted(_rating_blocks(blocks), key=lambda block: -len(block.columns))
    return [b for b in found if b.named or len(b.columns) >= max(3, len(found[0].columns) / 3)]


def propose_items(
    blocks: list[Block], table: Table, reasons: dict[str, Reason], kind: Kind | None
) -> tuple[list[Block], list[Block]]:
    """The blocks to analyse, and all the rivals if the file leaves the choice open."""
    found = _rating_blocks(blocks)
    found = _preferring(found, [all(column.count for column in b.columns) for b in found])
    found = _preferring(found, [not sums_to_constant(list(block.columns)) for block in found])
    if kind in ("slider", "likert"):
        found = _preferring(found, [b.scale.discrete == (kind == "likert") for b in found])
    if not found:
        return [], []
    largest = max(found, key=lambda block: (len(block.columns), block.named))
    total = sum(len(block.columns) for block in found)
    totals = sum(reason == "score" for reason in reasons.values())

    def alike(block: Block) -> bool:
        return (block.scale.discrete, block.scale.bounds) == (
            largest.scale.discrete,
            largest.scale.bounds,
        )

    def minor(block: Block) -> bool:
        size = len(block.columns)
        if block.named:
            return size < min(3, len(largest.columns)) and not alike(block) and totals < 2
        if alike(block):
            return size < 3 and largest.named
        return size < 3 or 2 * size < total - size or block.scale.high - block.scale.low == 1

    found = [block for block in found if block is largest or not minor(block)]
    if all(map(alike, found)):
        return found, []
    # Subscales of one instrument may differ in length. Separate instruments show themselves
    # by totals of their own, or by standing in the export of a whole survey.
    together = kind == "mixed" or all(block.scale.discrete for block in found)
    one_instrument = together and not table.survey_export and totals < 2
    return (
        (found, []) if one_instrument else ([largest], sorted(found, key=lambda b: -len(b.columns)))
    )


def rival_scales(blocks: list[Block], kind: Kind | None) -> tuple[list[Block], list[Block]]:
    """As `propose_items`, where every column is an item: only sliders and Likert items part."""
    named = [block for block in _rating_blocks(blocks) if block.named]
    if kind == "mixed" or len({block.scale.discrete for block in named}) < 2:
        return blocks, []
    if kind:
        return [block for block in blocks if block.scale.discrete == (kind == "likert")], []
    rivals = on_offer(named)
    return rivals[:1], rivals


def _preferring(blocks: list[Block], better: list[bool]) -> list[Block]:
    return [block for block, keep in zip(blocks, better, strict=True) if keep] or blocks
