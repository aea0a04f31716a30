"""Simulated studies with one planted flaw or none, and what the diagnostics say of them."""

import numpy as np

from core.instrument.fitting import fit
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.groups import dif
from tests.questionnaires import alike, draw, options
from tests.seeds import seeded

BOTH = ("grm", "heaped")
"""A model for Likert items, and one for sliders."""


def studies(count):
    return np.random.default_rng(seeded()).spawn(count)


def traits_of(persons, traits, rng):
    return rng.multivariate_normal(np.zeros(traits), alike(traits, 0.3), persons)


def answered(models, theta, rng, items, **more):
    return draw(
        models, np.eye(theta.shape[1]), len(theta), rng, items, theta=theta, **more
    ).responses


def with_item_from(responses, other, item):
    answers = responses.answers.copy()
    answers[:, item] = other.answers[:, item]
    return responses.replace(answers=answers)


def evidence_of(responses, models):
    instrument = fit(responses, **options(*np.atleast_1d(models))).instrument
    return Evidence(instrument.model, instrument.codes(responses))


def true_model(models, rng, persons=500, traits=3, items=6, **more):
    return evidence_of(
        answered(models, traits_of(persons, traits, rng), rng, items, **more), models
    )


def bent_item(models, rng, persons=500, items=6, item=2, fall=1.5):
    """Above the mean, the item loses `fall` times its slope."""
    theta = traits_of(persons, 3, rng)
    bent = answered(models, theta - fall * np.maximum(theta - 0.3, 0), rng, items)
    return evidence_of(with_item_from(answered(models, theta, rng, items), bent, item), models)


def shared_pair(models, rng, persons=500, items=6, pair=(1, 2), spread=1.0):
    """Two items also answer to a trait of their own, with this SD."""
    theta = traits_of(persons, 3, rng)
    more = answered(models, theta + spread * rng.normal(size=(persons, 1)), rng, items)
    return evidence_of(
        with_item_from(answered(models, theta, rng, items), more, list(pair)), models
    )


def two_groups(
    models, rng, size=300, gaps=(0.8, 0, -0.4), items=6, item=2, shift=0, tilt=1, **more
):
    """In group b the traits are higher by `gaps`, and one item answers to tilt·θ + shift."""
    second = (np.arange(2 * size) >= size)[:, None]
    theta = traits_of(2 * size, len(gaps), rng) + second * np.array(gaps)
    biased = answered(models, np.where(second, tilt * theta + shift, theta), rng, items, **more)
    responses = with_item_from(answered(models, theta, rng, items, **more), biased, item)
    return dif(evidence_of(responses, models), ["a"] * size + ["b"] * size)


def with_random_responders(models, rng, persons=500, careless=50, items=8, traits=4):
    """The first persons choose any answer with equal chance."""
    responses = answered(models, traits_of(persons, traits, rng), rng, items)
    low, high = np.array([(item.low, item.high) for item in responses.items], int).T
    answers = responses.answers.copy()
    answers[:careless] = rng.integers(low, high + 1, (careless, low.size))
    return evidence_of(responses.replace(answers=answers), models)
