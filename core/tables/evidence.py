"""What the answers themselves testify: which columns move together, repeat or add up."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.numerics.correlation import correlations, pair_counts
from core.tables.columns import Column
from core.tables.scales import Pool, Values

Tie = Literal["close", "unclear", "weak", "none"]

_SAMPLE_ROWS = 3000
_FEWEST_PAIRS = 10


class Evidence:
    """The correlations of columns, each within its own scale, in a fixed sample of the rows."""

    def __init__(self, pools: Sequence[Pool]) -> None:
        self.columns = [pool.columns[0] for pool in pools]
        self.place = {column: place for place, column in enumerate(self.columns)}
        persons = len(self.columns[0].values) if pools else 0
        most = min(_SAMPLE_ROWS, 10**9 // max(len(pools), 1) ** 2)
        self.rows = np.random.default_rng(0).permutation(persons)[:most]
        self.answers = np.empty((len(self.rows), len(pools)), order="F")
        for place, pool in enumerate(pools):
            values = pool.columns[0].values[self.rows]
            shares = (values - pool.scale.low) / (pool.scale.high - pool.scale.low)
            self.answers[:, place] = np.where(pool.scale.holds(values), shares, np.nan)
        self.pairs = pair_counts(self.answers)
        self.matrix = correlations(self.answers) * (self.pairs >= _FEWEST_PAIRS)
        np.fill_diagonal(self.matrix, 0)

    def _among(self, some: Sequence[Column], others: Sequence[Column]) -> tuple[Values, Values]:
        """For each of some columns, its strongest correlation with the others, and its error."""
        cells = np.ix_(*([self.place[column] for column in part] for part in (some, others)))
        sizes = np.abs(self.matrix[cells])
        pairs = np.take_along_axis(self.pairs[cells], sizes.argmax(axis=1)[:, None], axis=1)
        return sizes.max(axis=1), 1 / np.sqrt(np.maximum(pairs[:, 0], 1))

    def ties(self, some: Sequence[Column], block: Sequence[Column]) -> list[Tie]:
        """How each column moves with a block, beside how the block's own items do."""
        usual = np.median(self._among(block, block)[0])
        ties: list[Tie] = []
        for size, error in zip(*self._among(some, block), strict=True):
            if size > max(3.2 * error, 0.6 * usual):
                ties.append("close")
            elif size < max(2 * error, 0.25 * usual) and usual - size > 3 * error:
                ties.append("none")
            else:
                weak = size < max(3 * error, 0.35 * usual) and usual - size > 1.5 * error
                ties.append("weak" if weak else "unclear")
        return ties

    def related(self, some: Sequence[Column], others: Sequence[Column]) -> bool:
        """Whether a good part of some columns correlate with one of the others beyond chance."""
        sizes, errors = self._among(some, others)
        return bool((sizes > np.maximum(2.7 * errors, 0.15)).mean() > 0.35)

    def nearest(self, column: Column, others: Sequence[Column]) -> Column:
        return max(
            others, key=lambda other: abs(self.matrix[self.place[column], self.place[other]])
        )

    def copies(self) -> Iterator[tuple[Column, Column, bool]]:
        """Pairs of which one only shifts the other, or (with True) mirrors it."""
        exact = np.abs(self.matrix) > 1 - 1e-6
        # Where many columns are the same, people answered alike and nobody copied.
        exact[exact.sum(axis=1) > 3] = False
        for first, second in zip(*np.nonzero(np.triu(exact)), strict=True):
            one, other = self.columns[first], self.columns[second]
            # Items that few persons tell apart may agree by chance.
            kinds, counts = one.tally
            enough = 3 if one.name in other.name or other.name in one.name else 60 / len(kinds)
            shared = self.pairs[first, second] / self.pairs[first, first]
            if shared * (counts.sum() - counts.max()) >= max(enough, 3) and shared > 0.8:
                yield one, other, bool(self.matrix[first, second] < 0)

    def standing(
        self, pool: Pool, items: Sequence[Column], code: float
    ) -> dict[float, tuple[float, float]]:
        """For each answer, where those who gave it stand on the other items, and its error.

        In SDs, and in each item's own direction. Their other answers of `code` do not count,
        because people who do not know one thing often do not know the next.
        """
        own, every = ([self.place[column] for column in part] for part in (pool.columns, items))
        given = np.column_stack([column.values[self.rows] for column in pool.columns])
        answers = self.answers.copy()
        answers[:, own] = np.where(given == code, np.nan, answers[:, own])
        weights = self.matrix[np.ix_(every, own)] ** 3
        scores, known = _centred(answers[:, every])
        totals = np.matmul(known, np.abs(weights))
        rest, known = _centred(scores @ weights / np.where(totals > 0, totals, np.nan))
        rest /= max(np.sqrt((rest**2).sum() / max(known.sum(), 1)), 1e-9)
        found = {}
        for value in pool.values[pool.counts >= 5]:
            chose = (given == value) & known
            if chose.any(axis=1).sum() >= 5:
                mean = rest[chose].mean()
                spread = np.square(((rest - mean) * chose).sum(axis=1)).sum()
                found[value] = mean, np.sqrt(max(spread, 0.5 * chose.sum())) / chose.sum()
        return found


def _centred(answers: Values) -> tuple[Values, NDArray[np.bool_]]:
    """Each column about its mean, 0 where it is missing, and where it is not."""
    known = np.isfinite(answers)
    means = np.where(known, answers, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, answers - means, 0), known


def _complete(columns: Sequence[Column]) -> Values:
    values = np.column_stack([column.values[:_SAMPLE_ROWS] for column in columns])
    return values[~np.isnan(values).any(axis=1)]


def sums_to_constant(columns: Sequence[Column]) -> bool:
    """Whether the answers are shares of a fixed total, or ranks."""
    if len(values := _complete(columns)) < 5 or not values.std(axis=0).any():
        return False
    totals = values.sum(axis=1)
    usual = np.median(totals)
    return bool((np.abs(totals - usual) <= 0.011 * abs(usual)).mean() >= 0.95 and usual > 0)


def derived_scores(columns: Sequence[Column], suspects: Collection[Column]) -> list[Column]:
    """Those of the suspects that are a sum or a mean of other columns, some perhaps reversed."""
    columns = [c for c in columns if c.count > 0.8 * len(c.values) and len(c.tally[0]) > 1]
    if not 2 < len(columns) <= 300 or not any(column in suspects for column in columns):
        return []
    if len(values := _complete(columns)) < 1.5 * len(columns) + 10 or not values.std(axis=0).all():
        return []
    precision = np.linalg.inv(np.corrcoef(values.T) + 1e-6 * np.eye(len(columns)))
    scores = []
    for place, column in enumerate(columns):
        if column in suspects and precision[place, place] > 100:
            # Regressed on the others, a score has small standardised weights. One of its items
            # has a weight above 1, a copy has 1, and a share of a total has negative ones.
            weights = np.delete(-precision[place] / precision[place, place], place)
            if np.abs(weights).max() < 0.9 and weights.max() > 0.03:
                scores.append(column)
    return scores if 2 * len(scores) < len(columns) else []
