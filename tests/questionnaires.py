"""Questionnaires with known truth, and their posteriors by brute force."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import chdtri, logsumexp, ndtri
from scipy.stats import multivariate_normal, multivariate_t, qmc

from core.instrument.fitting import blocks_of
from core.likert.curves import category_probabilities
from core.likert.models import MODELS
from core.slider.families.registry import FAMILIES
from core.tables.responses import Item, Responses

ORDINAL = ("grm", "gpcm", "pcm", "rsm")
EVERY_MODEL = (*FAMILIES, *ORDINAL)


def alike(traits, correlation):
    return np.where(np.eye(traits), 1.0, correlation)


def slider_items(model, items, **sliders):
    """Coefficients that suit the family."""
    family, slopes = FAMILIES[model], np.linspace(0.8, 1.3, items)
    if family.likelihood in ("normal", "censored"):
        # The linear model is true only of answers that stay clear of the bounds.
        scale = 0.05 if model == "linear" else 0.2
        slopes, sliders = scale * slopes, {"sigma_linear": scale, **sliders}
    usual = {"b": np.linspace(-1.2, 1.2, items), "a": slopes, "trait_sd": 3}
    return family.coefficients(**usual | sliders)


def ordinal_items(model, items, points):
    """Slopes (items,) and thresholds (items, points − 1)."""
    slopes = (
        np.linspace(1.2, 2.2, items) if MODELS[model].free_discrimination else np.full(items, 1.3)
    )
    spacing = (np.arange(points - 1) - (points - 2) / 2) * 0.8
    return slopes, np.linspace(-0.5, 0.5, items)[:, None] + spacing


@dataclass
class Drawn:
    responses: Responses
    theta: np.ndarray


def draw(models, correlations, persons, rng, items=4, points=5, missing=0.0, theta=None, **sliders):
    """`items` items for each trait, from its model: one of `models`, or that one for all."""
    count = len(correlations)
    models = [models] * count if isinstance(models, str) else models
    if theta is None:
        theta = rng.multivariate_normal(np.zeros(count), correlations, persons)
    described, columns = [], []
    for trait, (model, size) in enumerate(zip(models, np.broadcast_to(items, count), strict=True)):
        own = theta[:, [trait]]
        if model in FAMILIES:
            x = FAMILIES[model].at(own, slider_items(model, size, **sliders)).sample(rng)
            columns.append(np.rint(100 * x.clip(0, 1)))
            scale = {"low": 0, "high": 100}
        else:
            chances = category_probabilities(
                MODELS[model].link, own, *ordinal_items(model, size, points)
            )
            columns.append(
                1 + (rng.random((persons, size, 1)) > chances.cumsum(axis=2)[..., :-1]).sum(axis=2)
            )
            scale = {"low": 1, "high": points, "categories": range(1, points + 1)}
        name = "abcdefghijklmnopqrstuvwxyz"[trait]
        described += [Item(name=f"{name}_{k + 1}", dimension=name, **scale) for k in range(size)]
    answers = np.hstack(columns, dtype=float)
    answers[rng.random(answers.shape) < missing] = np.nan
    ids = [str(row + 1) for row in range(persons)]
    return Drawn(Responses(items=described, ids=ids, answers=answers), theta)


def options(*models):
    """The keywords by which `fit` takes these models."""
    return {"sliders" if model in FAMILIES else "ordinal": model for model in models}


def log_likelihoods(model, codes, nodes):
    """(persons, traits, nodes), straight from the items' tables."""
    sums = np.zeros((len(codes), model.traits, nodes.size))
    for items in model.blocks:
        cells = items.cells(codes, np.zeros(len(codes), int))
        table = np.vstack([items.log_probabilities(cells, nodes), 0 * nodes])
        for index, trait in zip(cells.index.T, items.placement.trait, strict=True):
            sums[:, trait] += table[index]
    return sums


@dataclass
class Exact:
    log_likelihood: float
    means: np.ndarray
    sds: np.ndarray
    nodes: np.ndarray
    weights: np.ndarray
    """(persons, traits, nodes): each trait's own posterior."""

    @classmethod
    def of(cls, nodes, persons):
        """From each person's log weights on points (points, traits) that are places in `nodes`."""
        total, weights = 0.0, []
        for logs, places in persons:
            total += (own := logsumexp(logs))
            shares = np.exp(logs - own)
            weights.append([np.bincount(trait, shares, nodes.size) for trait in places.T])
        means = (weights := np.array(weights)) @ nodes
        return cls(total, means, np.sqrt(weights @ nodes**2 - means**2), nodes, weights)


def by_quadrature(model, codes, spacing):
    """Over a whole grid of all traits."""
    nodes = np.arange(-6, 6.001, spacing)
    places = np.array(list(product(range(nodes.size), repeat=model.traits)))
    prior = multivariate_normal(cov=model.population.correlations.value).logpdf(nodes[places])
    places, prior = places[prior > prior.max() - 22], prior[prior > prior.max() - 22]
    prior += model.traits * np.log(spacing)
    each = (
        (prior + sum(own[places[:, d]] for d, own in enumerate(sums)), places)
        for sums in log_likelihoods(model, codes, nodes)
    )
    return Exact.of(nodes, each)


def by_sampling(model, codes, means, sds, rng, draws=2**13):
    """By importance sampling, from a t distribution about the given means."""
    nodes, count = np.linspace(-8, 8, 801), model.traits
    prior = multivariate_normal(cov=model.population.correlations.value)
    uniform = qmc.Sobol(count + 1, rng=rng).random(draws).clip(1e-9, 1 - 1e-9)
    standard = ndtri(uniform[:, :count]) / np.sqrt(chdtri(12, uniform[:, [count]]) / 12)
    proposal = multivariate_t(np.zeros(count), df=12).logpdf(standard) + np.log(draws)

    def weighted(sums, mean, root, taken=slice(None)):
        theta = mean + standard[taken] @ root.T
        places = np.rint((theta.clip(-8, 8) + 8) * 50).astype(int)
        logs = prior.logpdf(theta) - proposal[taken] + np.log(np.diag(root)).sum()
        return logs + sums[np.arange(count), places].sum(axis=1), places

    def person(sums, mean, sd):
        # A first round finds the posterior's shape.
        logs, places = weighted(sums, mean, np.diag(sd), slice(2048))
        shape = np.cov(nodes[places].T, aweights=np.exp(logs - logs.max()))
        return weighted(sums, mean, np.linalg.cholesky(shape))

    starts = np.nan_to_num(means), np.nan_to_num(sds, nan=1)
    return Exact.of(nodes, map(person, log_likelihoods(model, codes, nodes), *starts))


def exact_step(fitted, responses, exact, sliders="samejima", ordinal="grm"):
    """How far Newton's method would move each item parameter, in its standard errors, on the
    gradient that the exact posteriors give.
    """
    (block,) = blocks_of(responses, sliders, ordinal, np.zeros(len(responses.ids), int), {})
    size = block.layout.start.size
    point, covariance = fitted.solution.point[:size], fitted.solution.covariance[:size, :size]
    counts = np.zeros((block.cells.item.size + 1, exact.nodes.size))
    for index, trait in zip(block.cells.index.T, block.placement.trait, strict=True):
        np.add.at(counts, index, exact.weights[:, trait])
    terms = block.table(point, exact.nodes).derivatives(counts[:-1], scores=False)
    jacobian = block.jacobian(point)
    by_slot = np.bincount(block.slots.ravel(), terms.gradient.ravel(), jacobian.slots)
    gradient = jacobian.carry(by_slot, size) - block.precision * point
    free = np.diag(covariance) > 0
    return np.abs(covariance[np.ix_(free, free)] @ gradient[free]) / np.sqrt(
        np.diag(covariance)[free]
    )
