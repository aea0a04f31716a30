"""The items' correlations, with how far each can be trusted and what noise would give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.numerics.correlation import Floats, correlations, pair_counts

Members = NDArray[np.intp]
"""Some items, by their places in a matrix."""

FEW_PERSONS = 10
"""Too few to give a pair its own means and SDs, or to link two booklets."""
_ENOUGH_PERSONS = 30
_ENOUGH_IN_CORNER = 5


@dataclass(frozen=True)
class Correlations:
    """Arrays are (items, items). A pair that nobody answered together has 0."""

    matrix: Floats
    """The estimate. It need not be positive definite."""
    observed: Floats
    """Pearson's of the answers or their scores, with no allowance for coarse categories."""
    pairs: Floats
    """How many persons answered both."""
    errors: Floats
    """The standard error of the estimate if the two are unrelated."""
    minority: Floats
    """(items,): the share of answers outside the most chosen category. 1 without categories."""

    @classmethod
    def pearson(cls, answers: Floats) -> Self:
        matrix, pairs = correlations(answers, FEW_PERSONS), pair_counts(answers)
        return cls(matrix, matrix, pairs, null_errors(pairs), np.ones(len(matrix)))

    def __len__(self) -> int:
        return len(self.matrix)

    def of(self, members: Members) -> Self:
        block = np.ix_(members, members)
        square = (self.matrix, self.observed, self.pairs, self.errors)
        matrix, observed, pairs, errors = (array[block] for array in square)
        return type(self)(matrix, observed, pairs, errors, self.minority[members])

    @cached_property
    def weights(self) -> Floats:
        """1 for a pair with enough answers, falling to 0, and 0 on the diagonal.

        Two lopsided items need more: their correlation rests on one corner of their table.
        """
        answered = np.median(self.pairs.diagonal())
        corner = self.pairs * np.outer(self.minority, self.minority)
        usual = answered * np.median(self.minority) ** 2
        weights = np.minimum(
            self.pairs / np.clip(answered, 1, _ENOUGH_PERSONS),
            corner / np.clip(usual, 1e-6, _ENOUGH_IN_CORNER),
        ).clip(max=1)
        np.fill_diagonal(weights, 0)
        return weights

    def noise(self, errors: Floats, seed: int) -> tuple[Floats, Floats]:
        """The mean and SD of each eigenvalue, largest first, of unrelated items' weighted matrix.

        Permuting the table would cost a pass over the answers each time. This draws the
        correlations of normal noise instead and gives each pair its own standard error.
        """
        items, random = len(self), np.random.default_rng(seed)
        # The size of a sample in which random gaps would leave these counts.
        persons = self.pairs.diagonal().mean() ** 2 / max(self.pairs.mean(), 1e-3)
        freedom = max(round(persons) - 1, 2)
        # Large matrices need few draws, as their eigenvalues hardly vary.
        draws = int(np.clip(2000 // items, 10, 200))
        roots = wishart_roots(draws, items, freedom, random)
        roots /= np.linalg.norm(roots, axis=2, keepdims=True)
        # Sorted, so that the order of the items does not choose which pair gets which draw.
        scale = self.weights * errors * np.sqrt(freedom)
        order = np.square(scale).sum(axis=1).round(9).argsort(kind="stable")
        values = 1 + np.linalg.eigvalsh(roots @ roots.mT * scale[np.ix_(order, order)])[:, ::-1]
        return values.mean(axis=0), values.std(axis=0, ddof=1)


def wishart_roots(draws: int, items: int, freedom: int, random: np.random.Generator) -> Floats:
    """(draws, items, rank): roots of the cross-products of normal noise (Bartlett's)."""
    rank = min(items, freedom)
    roots, steps = np.tril(random.standard_normal((draws, items, rank)), -1), np.arange(rank)
    roots[:, steps, steps] = np.sqrt(random.chisquare(freedom - steps, (draws, rank)))
    return roots


def null_errors(pairs: Floats) -> Floats:
    """The standard error of Pearson's correlation between unrelated items.

    That of a few persons is a mean of products, which varies less for being cut off at 1.
    """
    thin = pairs < min(FEW_PERSONS, pairs.max())
    return 1 / np.sqrt(np.where(thin, pairs + 0.75, np.maximum(pairs - 1, 1)))
