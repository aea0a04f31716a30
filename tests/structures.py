"""Tables whose structure is known, because they are drawn from normal factors."""

import numpy as np

from core.tables.interpret import load
from core.tables.responses import Item, Responses
from tests.folders import ROOT

FIVE_POINTS = (-1.3, -0.5, 0.4, 1.2)


def simple(*loadings):
    """(items, traits): each list of loadings on a trait of its own."""
    traits = np.repeat(np.arange(len(loadings)), [len(own) for own in loadings])
    return np.concatenate(loadings)[:, None] * np.eye(len(loadings))[traits]


def implied(loadings, correlation=0.0):
    traits = loadings.shape[1]
    matrix = loadings @ (correlation + (1 - correlation) * np.eye(traits)) @ loadings.T
    np.fill_diagonal(matrix, 1)
    return matrix


def with_cluster(matrix, items, correlation):
    matrix = matrix.copy()
    matrix[np.ix_(items, items)] = correlation
    np.fill_diagonal(matrix, 1)
    return matrix


def drawn(matrix, persons, seed):
    normal = np.random.default_rng(seed).standard_normal((persons, len(matrix)))
    return normal @ np.linalg.cholesky(matrix).T


def table(values, cuts=None, names=None, dimensions=None, given=False):
    """Sliders, or Likert items where there are cuts. A dimension is a letter, or a space."""
    values = np.array(values, dtype=float)
    names = names or [f"q{number + 1}" for number in range(values.shape[1])]
    scale = {"low": -100, "high": 100}
    if cuts is not None:
        values = np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values))
        scale = {"low": 0, "high": len(cuts), "categories": tuple(range(len(cuts) + 1))}
    return Responses(
        items=[
            Item(name=name, dimension=dimension.strip(), **scale)
            for name, dimension in zip(names, dimensions or " " * len(names), strict=True)
        ],
        ids=("",) * len(values),
        answers=values,
        dimensions_given=given,
    )


def shuffled(responses, seed, hide=False):
    """With its columns in another order, and the way back from any hidden names."""
    order = np.random.default_rng(seed).permutation(len(responses.items))
    items = [responses.items[column] for column in order]
    if hide:
        items = [item.replace(name=f"v{place}", dimension="") for place, item in enumerate(items)]
    names = {item.name: responses.names[column] for item, column in zip(items, order, strict=True)}
    return responses.replace(items=items, answers=responses.answers[:, order]), names


def thinned(values, share, seed):
    """With only about that share of the answers left."""
    return np.where(np.random.default_rng([seed, 1]).random(values.shape) < share, values, np.nan)


def one_trait(*loadings):
    return implied(simple(loadings))


def fault(name):
    return load(ROOT / "tests/data/faults/fits" / f"{name}.csv")


def partition(structure, names=None):
    """The dimensions without their names."""
    groups = structure.dimensions.values()
    return {frozenset(names[item] if names else item for item in items) for items in groups}
