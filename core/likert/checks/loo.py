"""Leave-one-answer-out prediction, with the person's own trait integrated out.

An answer says much about its person's trait, so plain importance sampling has heavy tails. For each
draw, the trait of the answer's dimension is integrated on a grid, given the person's other traits
and other answers. The target is unchanged, and the weights vary only with what the answer says
about everything else.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from core.likert.checks.joint_draws import JointDraws, fill_probabilities, spread_evenly
from core.likert.checks.psis import leave_one_out
from core.likert.coded import MISSING, Coded
from core.likert.curves import information
from core.likert.density.kernel import kernel
from core.likert.models import Link
from core.numerics.arrays import Floats
from core.numerics.vector_math import average, dot, exponentiate
from core.work import side_by_side

Indices = NDArray[np.int64]

MOST_DRAWS = 2000
_RATIOS_AT_ONCE = 1_500_000
_FEWEST_PERSONS = 8
"""In a batch, whose persons share the cost of tabling the probabilities."""
_REACH = 4.5
"""How many conditional SDs the grid extends beyond the trait's conditional mean and its draw."""
_MOST_POINTS = 2048
_LANES = 16
"""Windows are padded to a multiple of this, so that they run wholly in SIMD."""
_ITEMS_BETWEEN_RESCALING = 8


def integrated_loo(
    coded: Coded, link: Link, draws: JointDraws, progress: Callable[[float], None], cores: int = 1
) -> tuple[Floats, Floats]:
    """elpd and Pareto k as (items, persons), NaN where there is no answer."""
    elpd, pareto_k = np.full((2, *coded.categories.shape), np.nan)
    chosen, done = spread_evenly(len(draws), MOST_DRAWS), 0

    def fill(batch: tuple[int, Indices]) -> int:
        ratios, cells = _ratios(coded, link, draws, chosen, *batch)
        elpd[cells], pareto_k[cells] = leave_one_out(ratios)
        return len(ratios)

    for answers in side_by_side(fill, list(_batches(coded, len(chosen))), cores):
        done += answers
        progress(done / coded.answered.answers)
    return elpd, pareto_k


def refitted_elpd(coded: Coded, link: Link, draws: JointDraws, item: int, person: int) -> float:
    """One answer's log prediction under draws that were made without it."""
    dimension, every = coded.items[item].dimension, np.arange(len(draws))
    ratios, (items, _) = _ratios(coded, link, draws, every, dimension, np.array([person]))
    return math.log(np.mean(1 / ratios[items == item]))


def _batches(coded: Coded, draws: int) -> Iterator[tuple[int, Indices]]:
    """Persons who share their covariates, few enough for their ratios to fit in memory."""
    pattern = np.unique(coded.design, axis=0, return_inverse=True)[1]
    for dimension in range(len(coded.dimensions)):
        answers = (coded.categories[coded.dimension == dimension] != MISSING).sum(axis=0)
        size = max(_RATIOS_AT_ONCE // (draws * answers.max()), _FEWEST_PERSONS)
        for shared in np.unique(pattern):
            persons = np.flatnonzero((pattern == shared) & (answers > 0))
            for start in range(0, len(persons), size):
                yield dimension, persons[start : start + size]


def _ratios(
    coded: Coded, link: Link, draws: JointDraws, chosen: Indices, dimension: int, persons: Indices
) -> tuple[Floats, tuple[Indices, Indices]]:
    """1 / p(answer | all else but its trait) as (answers, draws), and each answer's cell."""
    items = np.flatnonzero(coded.dimension == dimension)
    categories = np.ascontiguousarray(coded.categories[np.ix_(items, persons)].T)
    counts, slope = coded.category_counts[items], draws.slope[np.ix_(chosen, items)]
    offset = np.einsum("l,dli->di", coded.design[persons[0]], draws.shifts[:, :, items][chosen])
    if draws.tilts.size:
        slope = slope * (1 + coded.design[persons[0]] @ draws.tilts[:, :, items][chosen])
    cuts = draws.cuts[np.ix_(chosen, items)] - offset[..., None]

    traits = draws.traits[:, :, persons][chosen]
    stretch = np.exp(coded.design[persons[0]] @ draws.stretches[chosen])
    covariance = draws.covariance[chosen] * stretch[:, None] * stretch[..., None]
    precision = np.linalg.inv(covariance)[:, dimension]
    own, sd = traits[:, dimension].astype(float), precision[:, dimension] ** -0.5
    mean = own - np.einsum("de,dep->dp", precision * sd[:, None] ** 2, traits)
    low, high = np.minimum(own, mean), np.maximum(own, mean)

    # The trapezoid rule is exact to many digits at a step of one SD of the narrowest integrand.
    typical, probes = slope.mean(axis=0), np.linspace(low.min(), high.max(), 100)
    sharpest = sum(
        information(link, probes, typical[row], cuts[:, row, : count - 1].mean(0) / typical[row])
        for row, count in enumerate(counts)
    )
    step = (sd**-2 + np.max(sharpest)) ** -0.5
    span = high.max(axis=1) - low.min(axis=1)
    step = np.maximum(step, (span + 2 * _REACH * sd) / _MOST_POINTS)
    sd = np.maximum(sd, step)
    origin = low.min(axis=1) - _REACH * sd
    first = ((low - (origin + _REACH * sd)[:, None]) / step[:, None]).astype(np.int64)
    length = _LANES * np.ceil((high - low + 2 * _REACH * sd[:, None]) / (_LANES * step[:, None]))
    windows = np.stack([first, first + length.astype(np.int64)], axis=-1)

    person, item = np.nonzero(categories != MISSING)
    ratios = np.empty((len(chosen), len(person)))
    grid = (np.stack([origin, step, sd], axis=1), windows, np.ascontiguousarray(mean))
    tables = np.empty((2, len(items), counts.max() + 1, windows.max()))
    scratch = np.empty((2, windows.max()))
    terms = (np.ascontiguousarray(slope), np.ascontiguousarray(cuts))
    _integrate(link == "cumulative", categories, counts, terms, grid, tables, scratch, ratios)
    return np.ascontiguousarray(ratios.T), (items[item], persons[person])


@kernel
def _integrate(
    cumulative: bool,
    categories: NDArray[np.int8],
    counts: Indices,
    terms: tuple[Floats, Floats],
    grid: tuple[Floats, Indices, Floats],
    tables: Floats,
    scratch: Floats,
    ratios: Floats,
) -> None:
    """A draw's persons share one grid, so each category's probabilities are tabled only once."""
    (slope, cuts), (spacing, windows, mean) = terms, grid
    probabilities, inverses = tables[0], tables[1]
    for draw in range(len(slope)):
        origin, step, sd = spacing[draw, 0], spacing[draw, 1], spacing[draw, 2]
        points = 0
        for person in range(len(categories)):
            points = max(points, windows[draw, person, 1])
        for item in range(len(counts)):
            logits, own_slope = scratch[0, :points], slope[draw, item]
            for point in range(points):
                logits[point] = own_slope * (origin + step * point)
            own_cuts = cuts[draw, item, : counts[item] - 1]
            fill_probabilities(cumulative, own_cuts, logits, probabilities[item])
            for category in range(counts[item]):
                row, inverse = probabilities[item, category], inverses[item, category]
                for point in range(points):
                    inverse[point] = 1 / row[point]

        answer = 0
        for person in range(len(categories)):
            first, stop = windows[draw, person, 0], windows[draw, person, 1]
            exponent, weight = scratch[0, : stop - first], scratch[1, : stop - first]
            start, stride = (origin + step * first - mean[draw, person]) / sd, step / sd
            for point in range(len(weight)):
                exponent[point] = -0.5 * (start + stride * np.int32(point)) ** 2
            exponentiate(exponent, weight)
            answers = categories[person]
            for item in range(len(answers)):
                if answers[item] != MISSING:
                    row = probabilities[item, answers[item], first:stop]
                    for point in range(len(weight)):
                        weight[point] *= row[point]
                if (item + 1) % _ITEMS_BETWEEN_RESCALING == 0:
                    factor = 1 / average(weight)
                    for point in range(len(weight)):
                        weight[point] *= factor
            total = average(weight) * len(weight)
            for item in range(len(answers)):
                if answers[item] != MISSING:
                    ratios[draw, answer] = (
                        dot(weight, inverses[item, answers[item], first:]) / total
                    )
                    answer += 1
