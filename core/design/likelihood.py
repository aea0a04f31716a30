"""The dual-response likelihood and its derivatives in the parameters (β, c).

With V = xᵀβ and μ = log Σ exp(V), a task contributes V_chosen − μ for its choice and
log(G(c_w − μ) − G(c_{w−1} − μ)) for its rating w.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.design.information import categories, tridiagonal
from core.design.links import Band, Floats, Link, band, edges
from core.design.newton import Expansion

Integers = NDArray[np.intp]
UNRATED = -1


Design = tuple[Floats, ...]
"""What respondents are shown: a block (attributes, alternatives, tasks) for each size of task.

Sums over the alternatives of such a block cost a third of what they cost over ragged rows.
"""


class Tasks(NamedTuple):
    """A design with its answers, in the order of its blocks."""

    design: Design
    chosen: Floats
    """(attributes, tasks): the attributes of each chosen alternative."""
    ratings: Integers
    """Each task's category counted from 0, or `UNRATED`."""


class Choice(NamedTuple):
    """The multinomial logit of every task at one β."""

    attractiveness: Floats
    """μ, per task."""
    expected: Floats
    """(attributes, tasks): the expected attributes of the choice, which is also ∂μ/∂β."""
    probabilities: tuple[Floats, ...]
    """(alternatives, tasks) for each block."""


def choice_model(design: Design, part_worths: Floats) -> Choice:
    """`part_worths` holds for all tasks, or has a column for each."""
    attractiveness, expected, probabilities, stop = [], [], [], 0
    for block in design:
        start, stop = stop, stop + block.shape[2]
        utility = utilities(
            block, part_worths[:, start:stop] if part_worths.ndim > 1 else part_worths
        )
        best = utility.max(axis=0)
        probability = np.exp(utility - best)
        total = probability.sum(axis=0)
        probability /= total
        attractiveness.append(best + np.log(total))
        expected.append(np.einsum("kjt,jt->kt", block, probability))
        probabilities.append(probability)
    return Choice(np.concatenate(attractiveness), np.hstack(expected), tuple(probabilities))


def utilities(block: Floats, part_worths: Floats) -> Floats:
    """V, as (alternatives, tasks). `part_worths` holds for all tasks, or has a column for each."""
    if part_worths.ndim > 1:
        return np.einsum("kjt,kt->jt", block, part_worths)
    return (part_worths @ block.reshape(len(block), -1)).reshape(block.shape[1:])


def chosen_attributes(block: Floats, chosen: Integers) -> Floats:
    """(attributes, tasks), given the index of each task's chosen alternative."""
    rows = chosen * len(chosen) + np.arange(len(chosen))
    return block.reshape(len(block), -1).take(rows, axis=1)


def _second_moment(design: Design, choice: Choice, weights: Floats) -> Floats:
    """Σ over tasks of weight × E[xxᵀ], x being the attributes of the choice."""
    total, start = np.zeros((len(choice.expected),) * 2), 0
    for block, probability in zip(design, choice.probabilities, strict=True):
        stop = start + block.shape[2]
        rows = block.reshape(len(block), -1)
        total += (rows * (probability * weights[start:stop]).ravel()) @ rows.T
        start = stop
    return total


class Bends(NamedTuple):
    """Second derivatives of a rating's log probability in the two ends of its band."""

    upper_upper: Floats
    lower_lower: Floats
    upper_lower: Floats
    upper_both: Floats
    lower_both: Floats
    """In that end, and in a shift of both."""


class Rating(NamedTuple):
    """The ends of each rating's band, less μ."""

    lower: Floats
    upper: Floats
    band: Band

    @property
    def pull(self) -> Floats:
        """−∂/∂μ of the choice and the rating together. It is never negative."""
        return 1 + self.band.at_upper - self.band.at_lower

    def bends(self, link: Link) -> Bends:
        _, at_lower, at_upper = self.band
        upper_upper = at_upper * (link.slope(self.upper) - at_upper)
        lower_lower = -at_lower * (link.slope(self.lower) + at_lower)
        both = at_upper * at_lower
        return Bends(upper_upper, lower_lower, both, upper_upper + both, lower_lower + both)


def rating_terms(link: Link, cuts: Floats, ratings: Integers, attractiveness: Floats) -> Rating:
    # An unrated task reads the last entry of both lists: the whole line, with probability 1.
    ends = edges(cuts)
    lower = np.append(ends[:-1], -np.inf)[ratings] - attractiveness
    upper = np.append(ends[1:], np.inf)[ratings] - attractiveness
    return Rating(lower, upper, band(link, lower, upper))


def _terms(link: Link, tasks: Tasks, parameters: Floats) -> tuple[Choice, Rating, Floats]:
    part_worths, cuts = np.split(parameters, [len(tasks.chosen)])
    choice = choice_model(tasks.design, part_worths)
    rating = rating_terms(link, cuts, tasks.ratings, choice.attractiveness)
    log_choice = part_worths @ tasks.chosen - choice.attractiveness
    return choice, rating, log_choice + rating.band.log_probability


def log_likelihoods(link: Link, tasks: Tasks, parameters: Floats) -> Floats:
    """Each task's log-likelihood."""
    return _terms(link, tasks, parameters)[2]


def scores(link: Link, tasks: Tasks, parameters: Floats) -> Floats:
    """Each task's gradient, as (parameters, tasks)."""
    choice, rating, _ = _terms(link, tasks, parameters)
    _, at_lower, at_upper = rating.band
    cut = np.arange(len(parameters) - len(tasks.chosen))[:, None]
    by_cut = (tasks.ratings == cut) * at_upper - (tasks.ratings == cut + 1) * at_lower
    return np.vstack([tasks.chosen - rating.pull * choice.expected, by_cut])


def expand_log_likelihood(link: Link, tasks: Tasks, parameters: Floats) -> Expansion:
    """The log-likelihood of all tasks, with its exact gradient and Hessian."""
    choice, rating, log_likelihood = _terms(link, tasks, parameters)
    (_, at_lower, at_upper), pull = rating.band, rating.pull
    upper_upper, lower_lower, upper_lower, upper_both, lower_both = rating.bends(link)

    rated = (tasks.ratings == np.arange(len(parameters) - len(tasks.chosen) + 1)[:, None]) * 1.0
    below, above = rated[:-1], rated[1:]
    expected = choice.expected
    by_part_worths = (expected * (pull + upper_both + lower_both)) @ expected.T
    by_part_worths -= _second_moment(tasks.design, choice, pull)
    crossed = -(below * upper_both + above * lower_both) @ expected.T
    by_cuts = tridiagonal(below @ upper_upper + above @ lower_lower, rated[1:-1] @ upper_lower)
    gradient = (tasks.chosen.sum(axis=1) - expected @ pull, below @ at_upper - above @ at_lower)
    return Expansion(
        float(log_likelihood.sum()),
        np.concatenate(gradient),
        _symmetric(by_part_worths, crossed, by_cuts),
    )


def choice_information(design: Design, choice: Choice) -> Floats:
    """The Fisher information about β in the choices alone, summed over tasks."""
    second_moment = _second_moment(design, choice, np.ones_like(choice.attractiveness))
    return second_moment - choice.expected @ choice.expected.T


def fisher_information(link: Link, design: Design, choice: Choice, cuts: Floats) -> Floats:
    """The expected information about (β, c) in choices and ratings, summed over tasks."""
    log_probability, at_lower, at_upper = categories(link, cuts, choice.attractiveness)
    probability, score = np.exp(log_probability), at_upper - at_lower
    density = (probability * at_upper)[:, :-1]
    omega = (probability * score**2).sum(axis=1)
    return _symmetric(
        choice_information(design, choice) + (choice.expected * omega) @ choice.expected.T,
        (choice.expected @ (density * np.diff(score, axis=1))).T,
        tridiagonal(
            (density * (at_upper[:, :-1] + at_lower[:, 1:])).sum(axis=0),
            -(density[:, :-1] * at_upper[:, 1:-1]).sum(axis=0),
        ),
    )


def part_worth_variances(information: Floats, cuts: int) -> Floats:
    """The whole matrix is inverted, so that estimating the cuts takes its toll."""
    return np.diag(np.linalg.inv(information))[: len(information) - cuts]


def _symmetric(by_part_worths: Floats, crossed: Floats, by_cuts: Floats) -> Floats:
    return np.vstack([np.hstack([by_part_worths, crossed.T]), np.hstack([crossed, by_cuts])])
