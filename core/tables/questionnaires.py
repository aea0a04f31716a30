"""Stage 5, questionnaires: which ratings belong together, and which of them to analyse."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from core.tables import roles
from core.tables.columns import Column
from core.tables.evidence import Evidence, Tie, sums_to_constant
from core.tables.names import is_background_word, prefix, words_of
from core.tables.phrases import shortened
from core.tables.responses import Kind
from core.tables.scales import Pool, Scale, alike, pools_of, shares, shortfall

OTHER_SCALE, UNRELATED = "on another scale", "does not move with the items"
_BY_TIE: dict[Tie, float] = {"close": 2, "unclear": 0, "weak": -0.5, "none": -1}


@dataclass(eq=False)
class Block:
    """Columns that share a scale, and a stem or a question if they have a `family`."""

    family: str
    pool: Pool
    columns: list[Column]
    """Those of the pool, as far as they belong, and any single item on a scale of its own."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def name(self) -> str:
        first, last = (shortened(self.columns[end].name, 24) for end in (0, -1))
        return shortened(self.family, 50) or f"{first} to {last}"

    @property
    def scale(self) -> Scale:
        return self.pool.scale


@dataclass(eq=False)
class Survey:
    """The ratings of a table, with all that the earlier stages found."""

    pools: dict[str, Pool]
    """Each column by itself, in the order of the file."""
    families: dict[str, str]
    aside: dict[str, str]
    evidence: Evidence
    kind: Kind | None
    long: bool
    """All the answers stood in one column, which makes them kin whatever their names."""

    def pooled(self, names: list[str]) -> dict[str, list[Pool]]:
        """By family, the pools of columns that share a scale."""
        members = defaultdict(list)
        for name in names:
            members[self.families[name]].append(self.pools[name])
        return {f: pools_of(alike(own), kin=bool(f) or self.long) for f, own in members.items()}

    def blocks(self, names: list[str]) -> list[Block]:
        """The groups that could be analysed alone, the largest first."""
        blocks = []
        for family, pools in self.pooled(names).items():
            for pool in pools:
                by_prefix = defaultdict(list)
                for column in pool.columns:
                    by_prefix["" if family else prefix(column.name).casefold()].append(column)
                apart = "" not in by_prefix and min(map(len, by_prefix.values())) > 2
                first = pool is pools[0] or pool.scale.discrete != pools[0].scale.discrete
                if len(pool.columns) > (1 if first else 2) and pool.scale.high <= 1000:
                    parts = by_prefix.values() if apart else [pool.columns]
                    blocks += [Block(family, pool, self._in_order(part)) for part in parts]
        blocks.sort(key=lambda block: self.evidence.place[block.columns[0]])
        return sorted(blocks, key=lambda block: (-len(block.columns), not block.columns[0].count))

    def _in_order(self, columns: list[Column]) -> list[Column]:
        return sorted(columns, key=self.evidence.place.__getitem__)

    def preferred(self, blocks: list[Block]) -> list[Block]:
        """Those worth analysing, without a few columns that share a scale by chance."""
        # Words without a known order give way to numbers, unless they are most of their family.
        largest = {block.family: block for block in blocks[::-1] if block.family}
        worded = [b for b in blocks if not b.columns[0].count and largest.get(b.family) is b]
        for better in (
            lambda block: block.columns[0].count and largest.get(block.family) not in worded,
            lambda block: not sums_to_constant(block.columns),
            lambda block: self.kind != ("slider" if block.scale.discrete else "likert"),
        ):
            blocks = list(filter(better, blocks)) or blocks
        main = max(blocks, key=lambda block: (len(block.columns), bool(block.family)))
        total = sum(len(block.columns) for block in blocks)

        def minor(block: Block) -> bool:
            size, same = len(block.columns), self.on_one_scale(block, main)
            if block.family:
                return size < min(3, len(main.columns)) and not same and not self.scored
            if same:
                coherent = self.evidence.related(block.columns, block.columns)
                return bool(main.family) and (size < 3 or not (coherent or self.long))
            return size < 3 or 3 * size < total or block.scale.high - block.scale.low == 1

        return [main, *(block for block in blocks if block is not main and not minor(block))]

    @property
    def scored(self) -> bool:
        """Whether there are several totals, as separate instruments have."""
        return sum(reason == roles.SCORE for reason in self.aside.values()) > 1

    def on_one_scale(self, block: Block, other: Block) -> bool:
        same = block.scale.bounds == other.scale.bounds
        return block.scale.discrete == other.scale.discrete and (
            same or shares(block.pool, other.pool, kin=False)
        )

    def complete(self, blocks: list[Block], names: list[str]) -> tuple[dict[str, str], list[str]]:
        """Move each of the named columns into or out of the block that it could belong to.

        Its name, its scale and its tie to the block each add or take weight. Above 0 it is an
        item and from −1 down it is none. Returns the reasons for those left out, and the names of
        those in between.
        """
        homes = {block.family: block for block in blocks[::-1] if block.family}
        within = {name: block for block in blocks for name in block.names}
        # The shares of a total belong together, whatever their ranges and correlations.
        whole = [block for block in blocks if self.long or sums_to_constant(block.columns)]
        tried: dict[Block, list[Column]] = defaultdict(list)
        for name in names:
            home = within.get(name) or homes.get(self.families[name], blocks[0])
            if len(self.pools[name].values) and within.get(name) not in whole:
                tried[home].append(self.pools[name].columns[0])
        reasons, split = {}, []
        for block, columns in tried.items():
            ties, members = self.evidence.ties(columns, block.columns), set(block.columns)
            forms = Counter(part for name in block.names for part in _form(name))
            usual = {part for part, count in forms.items() if count >= 0.7 * len(members)}
            for column, tie in zip(columns, ties, strict=True):
                by_name, by_scale = self._by_name(column, block), self._by_scale(column, block)
                odd = by_name < 0 or (by_name == 0 and not usual <= _form(column.name))
                # Two witnesses against it outweigh their sum.
                twice = (odd and _BY_TIE[tie] < 0) or (by_name < -1 and by_scale < 1)
                weight = by_name + by_scale + _BY_TIE[tie] - twice
                if weight > 0 or (weight == 0 and tie == "unclear" and by_name >= 0):
                    members.add(column)
                    continue
                members.discard(column)
                by_answers = UNRELATED if by_scale > -1 else ""
                reasons[column.name] = self.aside.get(column.name) or by_answers or OTHER_SCALE
                if weight > -1:
                    split.append(column.name)
            block.columns = self._in_order(list(members))
        return reasons, split

    def _by_name(self, column: Column, block: Block) -> int:
        name, reason = column.name, self.aside.get(column.name)
        kin = self.families[name] == block.family
        if not reason:
            return 1 if (kin and block.family) or self.long else 0 if not block.family else -3
        # A mean of sliders looks just like one of them.
        if not kin or (reason == roles.SCORE and not block.scale.discrete):
            return -6
        if reason == roles.BACKGROUND and not is_background_word(name):
            return -1
        # Ages and timings lie within 0 to 100 by nature, so there the scale proves less.
        return -2 if block.scale.discrete else -3

    def _by_scale(self, column: Column, block: Block) -> float:
        pool, home = self.pools[column.name], block.pool
        own, shared = pool.scale, home.scale
        kin = self.long or self.families[column.name] == block.family != ""
        gap = abs(own.high - own.low - shared.high + shared.low)
        if own.bounds == shared.bounds and (own.discrete or kin):
            return 1
        if column not in home.columns and not shares(pool, home, kin=kin):
            if own.discrete != shared.discrete:
                return -2 if self.kind == "mixed" else -4
            if not own.discrete or (own.low > 1 and gap):
                return -3 if own.high > shared.high and not kin else -2
            shorter = shared.holds(np.array(own.bounds)).all() and not pool.binary
            return 0 if gap <= 1 and own.low <= 1 else -1 if kin or shorter else -2
        if not shared.discrete:
            reach = np.ptp(pool.within(shared)) if column.count > 20 else np.inf
            return 1 if kin or reach > 0.6 * np.ptp(home.within(shared)) else -0.25
        return 1 if shortfall(pool, home) < 3 else 0 if kin or gap <= 1 else -0.25

    def scales(self, names: list[str]) -> dict[Pool, Scale]:
        """The scales of the chosen items. A short block may have missed an end of a longer one."""
        within = [[pool] for pools in self.pooled(names).values() for pool in pools]
        pools = pools_of(within, kin=False)
        scales = {pool: pool.scale for pool in pools}
        main = pools[0].scale
        for pool in pools[1:]:
            # Qualtrics numbers a choice that was made anew from where it left off.
            low, high = pool.within(pool.scale)
            if pool.scale.discrete and high > main.high and high - low == main.high - main.low:
                scales[pool] = Scale(low, high, True)
        return scales

    def dimensions(self, names: list[str]) -> dict[str, str]:
        """By the stems of the names. An item without one joins the item that it is most like."""
        stems = {name: self.families[name] or prefix(name) for name in names}
        sizes = Counter(stems.values())
        named = [self.pools[n].columns[0] for n in names if stems[n] and sizes[stems[n]] > 1]
        if len({stems[column.name] for column in named}) < 2 or len(named) < 0.85 * len(names):
            return {}
        for name in set(names) - {column.name for column in named}:
            stems[name] = stems[self.evidence.nearest(self.pools[name].columns[0], named).name]
        return stems


def _form(name: str) -> set[str]:
    """What the items of one questionnaire tend to share: how they open, and whether they ask."""
    return {words_of(name).partition(" ")[0], "?" * name.endswith("?")}
