"""Correlations of what lies behind the answers: polychoric, polyserial and Pearson's."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from core.measurement.correlations import FEW_PERSONS, Correlations
from core.numerics.correlation import Floats
from core.numerics.polychoric import LARGEST, cross_products, polychoric
from core.tables.responses import Responses

MOST_CATEGORIES = 11
"""An item with more in use is scored like a slider, from which it then hardly differs."""
_PILE = 0.25
"""Ranks cannot spread a pile. With this share on one value, a slider is cut into categories."""
_SLIDER_CATEGORIES = 6


def latent_correlations(responses: Responses, *, normal_scores: bool = True) -> Correlations:
    """Polychoric for two Likert items, Pearson's for two sliders, and polyserial for one of each.

    With `normal_scores`, answers count by their ranks, so that sliders that are skewed or piled
    alike do not seem to share a trait. Without, they count as they are, as in psych.
    """
    scores = np.array(responses.answers, dtype=float, order="F")
    categories = np.full(scores.shape, -1, dtype=np.int8, order="F")
    cuts: dict[int, Floats] = {}
    # How closely each item's score follows the normal variable behind it.
    fidelity, minority = np.ones((2, len(responses.items)))
    for place, (item, column) in enumerate(zip(responses.items, scores.T, strict=True)):
        if item.kind == "slider" and not normal_scores:
            continue
        given = np.isfinite(column)
        values, codes, counts = np.unique(column[given], return_inverse=True, return_counts=True)
        if len(counts) < 2:
            continue
        shares = counts / counts.sum()
        thresholds = ndtri(shares.cumsum()[:-1])
        density = np.exp(-(thresholds**2) / 2) / np.sqrt(2 * np.pi)
        if normal_scores:
            values = -np.diff(density, prepend=0, append=0) / shares
            column[given] = values[codes]
        ordinal = item.kind == "likert" and len(counts) <= MOST_CATEGORIES
        if ordinal or (shares.max() >= _PILE and counts.max() >= FEW_PERSONS):
            borders = np.arange(len(thresholds)) if ordinal else _borders(shares)
            cuts[place], categories[given, place] = thresholds[borders], borders.searchsorted(codes)
            spread = np.sqrt(shares @ (values - shares @ values) ** 2)
            fidelity[place], minority[place] = np.diff(values) @ density / spread, 1 - shares.max()

    plain, attenuation = Correlations.pearson(scores), np.outer(fidelity, fidelity)
    matrix = (plain.matrix / attenuation).clip(-LARGEST, LARGEST)
    matrix = np.where(attenuation == 1, plain.matrix, matrix)
    if len(cuts) > 1:
        block = np.ix_(list(cuts), list(cuts))
        matrix[block] = _polychorics(
            categories[:, list(cuts)], list(cuts.values()), matrix[block], plain.pairs[block]
        )
    np.fill_diagonal(matrix, 1)
    return Correlations(matrix, plain.matrix, plain.pairs, plain.errors / attenuation, minority)


def as_ordinal(responses: Responses) -> Responses:
    """Each answer's place among its item's chosen categories. Long scales are cut into a few."""
    answers = np.array(responses.answers, dtype=float, order="F")
    for column in answers.T:
        given = np.isfinite(column)
        _, codes, counts = np.unique(column[given], return_inverse=True, return_counts=True)
        few = len(counts) <= MOST_CATEGORIES
        column[given] = codes if few else _borders(counts / counts.sum()).searchsorted(codes)
    scale = {"low": 0, "high": MOST_CATEGORIES - 1, "categories": tuple(range(MOST_CATEGORIES))}
    items = tuple(item.model_copy(update=scale) for item in responses.items)
    return responses.model_copy(update={"items": items, "answers": answers})


def _borders(shares: Floats) -> NDArray[np.intp]:
    """After which values to cut, for a few categories of about equal size with the pile in one."""
    middles = shares.cumsum() - shares / 2
    category = (middles * _SLIDER_CATEGORIES).astype(int)
    pile = np.arange(len(shares)) == shares.argmax()
    return np.flatnonzero(np.diff(category) | np.diff(pile))


def _polychorics(
    categories: NDArray[np.int8], cuts: list[Floats], start: Floats, pairs: Floats
) -> Floats:
    """Two steps, as in lavaan: thresholds from all of an item's answers, then each pair's fit."""
    sizes = np.array([len(own) + 1 for own in cuts])
    thresholds = np.full((len(cuts), sizes.max() - 1), np.inf)
    for row, own in zip(thresholds, cuts, strict=True):
        row[: len(own)] = own
    first, second = np.nonzero(np.triu(pairs >= FEW_PERSONS, 1))
    tables = cross_products(categories, sizes.max())[first, :, second, :]
    # One empty cell of four would put the correlation at 1. Half a person moves into it, and the
    # margins stay. Two on a diagonal are a copied item, whose correlation is 1.
    corner = tables[:, :2, :2]
    lone = (sizes[first] == 2) & (sizes[second] == 2) & ((corner == 0).sum(axis=(1, 2)) == 1)
    on_diagonal = corner[lone, 0, 0] * corner[lone, 1, 1] == 0
    corner[lone] += np.where(on_diagonal, 0.5, -0.5)[:, None, None] * np.array([[1, -1], [-1, 1]])
    matrix = start.copy()
    matrix[first, second] = matrix[second, first] = polychoric(
        tables, thresholds[first], thresholds[second], start[first, second]
    )
    return matrix
