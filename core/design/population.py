"""A normal population of respondents: their part-worths, and their use of the rating scale.

Scale use is the part-worth of one more attribute that is 1 in every alternative. It leaves the
choice alone and shifts the task's attractiveness, so the formulas need no term of its own.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from core.design.likelihood import Integers
from core.design.links import Floats
from core.records import Array, Record

MOST_VARYING_TERMS = 40
_MOST_CORRELATED_LEVELS = 8
_RESPONDENTS_PER_LOADING = 2
_REPEATS_PER_LOADING = 20
"""Tasks beyond each respondent's first."""


class Pattern(NamedTuple):
    """The free cells of Λ, where a respondent's coefficients are Λ·(1, z) with z ~ N(0, I).

    Rows are the terms and then scale use. Column 0 holds the means, which are listed first.
    """

    rows: Integers
    columns: Integers

    @property
    def terms(self) -> int:
        return int((self.columns == 0).sum())

    @property
    def traits(self) -> int:
        """The length of z."""
        return int(self.columns.max())

    @property
    def loadings(self) -> int:
        """How many parameters describe the differences between respondents."""
        return len(self.rows) - self.terms

    @property
    def tastes_differ(self) -> bool:
        return bool((self.rows[self.terms :] < self.terms).any())

    def matrix(self, parameters: Floats) -> Floats:
        """Λ, from parameters that list its free cells and then the cuts."""
        matrix = np.zeros((self.terms + 1, self.traits + 1))
        matrix[self.rows, self.columns] = parameters[: len(self.rows)]
        return matrix

    def cuts(self, parameters: Floats) -> Floats:
        return parameters[len(self.rows) :]


def _pattern(terms: int, cells: Sequence[tuple[int, int]]) -> Pattern:
    rows, columns = np.array([*((term, 0) for term in range(terms)), *cells]).T
    return Pattern(rows, columns)


def alike(terms: int) -> Pattern:
    """Respondents who do not differ."""
    return _pattern(terms, [])


def differing(attributes: Sequence[str], respondents: int, tasks: int, *, rated: bool) -> Pattern:
    """The richest population that a study of this size can show, given each term's attribute.

    The levels of an attribute are correlated, and every part-worth is with scale use. The fit
    then depends neither on which level is the baseline nor on where a price has its zero.
    """
    terms, first = len(attributes), 1 + rated
    # Scale use is the best determined, and Λ is well conditioned only if it comes first.
    scale_use = [(terms, 1)] * rated
    own = [(term, first + term) for term in range(terms)]
    within = [
        (term, first + other)
        for term, attribute in enumerate(attributes)
        for other in range(term)
        if attributes[other] == attribute and attributes.count(attribute) < _MOST_CORRELATED_LEVELS
    ]
    with_scale_use = [(term, 1) for term in range(terms)] * rated
    ladder = [own + within + with_scale_use, own] * (terms <= MOST_VARYING_TERMS)
    room = min(respondents / _RESPONDENTS_PER_LOADING, (tasks - respondents) / _REPEATS_PER_LOADING)
    for cells in (*ladder, []):
        if len(scale_use + cells) <= room:
            return _pattern(terms, scale_use + cells)
    return alike(terms)


@lru_cache(maxsize=8)
def normal_points(traits: int, count: int, sets: int = 1, seed: int = 0) -> Floats:
    """(sets, traits, count) evenly spread draws whose first three moments are exactly N(0, I)'s.

    `count` is a power of two, above twice the traits.
    """
    from scipy.stats.qmc import Sobol

    rng = np.random.default_rng(seed)
    even = [rng.permutation(Sobol(traits, rng=rng).random(count // 2).T) for _ in range(sets)]
    half = ndtri(np.clip(even, 1e-9, 1 - 1e-9))
    half = np.linalg.solve(np.linalg.cholesky(half @ half.mT / half.shape[2]), half)
    return np.concatenate([half, -half], axis=2)


def with_constant(values: Floats, axis: int = -2) -> Floats:
    """(1, z) from z."""
    return np.insert(values, 0, 1.0, axis=axis)


class Population(Record):
    """A fitted model, with all that a prediction and its interval need."""

    rows: Array
    columns: Array
    parameters: Array
    """The free cells of Λ and then the cuts, for attributes less `centre` and over `scale`."""
    covariance: Array
    centre: Array
    scale: Array
    multiplier: float
    """Of a standard error, for a 95% interval."""

    @property
    def pattern(self) -> Pattern:
        return Pattern(self.rows, self.columns)

    @property
    def matrix(self) -> Floats:
        return self.pattern.matrix(self.parameters)

    @property
    def cuts(self) -> Floats:
        return self.pattern.cuts(self.parameters)

    @property
    def to_own_units(self) -> Floats:
        """The matrix that turns coefficients into those of the attributes as they were given."""
        change = np.diag(np.append(1 / self.scale, 1.0))
        change[-1, :-1] = -self.centre / self.scale
        return change

    @property
    def own_matrix(self) -> Floats:
        """Λ in the attributes' own units, in which the cuts take up the mean of scale use."""
        matrix = self.to_own_units @ self.matrix
        matrix[-1, 0] = 0.0
        return matrix

    @property
    def means_and_cuts(self) -> Floats:
        """The matrix that turns the parameters into (β, c) in the attributes' own units."""
        terms, cuts = len(self.scale), len(self.cuts)
        change = np.zeros((terms + cuts, len(self.parameters)))
        change[:terms, :terms] = np.diag(1 / self.scale)
        change[terms:, :terms] = self.centre / self.scale
        change[terms:, len(self.rows) :] = np.eye(cuts)
        return change

    def standardised(self, values: Floats) -> Floats:
        """Attributes (…, terms) as the parameters expect them, with the 1 of scale use."""
        return np.insert((values - self.centre) / self.scale, len(self.scale), 1.0, axis=-1)

    def respondents(self, count: int) -> Floats:
        """(1, z) of typical respondents, as (1 + traits, count). One will do if all are alike."""
        traits = self.pattern.traits
        return with_constant(normal_points(traits, count)[0]) if traits else np.ones((1, 1))

    def standard_errors(self, gradients: Floats) -> Floats:
        """By the delta method, from gradients of shape (…, parameters)."""
        return np.sqrt(np.maximum(((gradients @ self.covariance) * gradients).sum(axis=-1), 0.0))
