from itertools import product

import numpy as np
import pytest
from scipy import special, stats

from core.likert.coded import MISSING
from core.likert.coding import code
from core.likert.density.joint import bind
from core.likert.density.layout import PRECISION, PULL, lay_out, new_workspace
from core.likert.models import MODELS, STRUCTURES, Priors, Specification
from core.likert.posterior import Posterior, Snapshot, snapshot
from core.likert.simulation import TrueItem, simulate
from tests.seeds import seeded

PRIORS = Priors(
    threshold=1.7,
    person_sd=2.1,
    item_sd=1.3,
    gap_sd=0.6,
    discrimination=0.8,
    discrimination_sd=0.7,
    dif_sd=1.9,
    tilt_sd=0.4,
    group_effect=1.4,
    correlation=2.5,
)
COMBINATIONS = [
    Specification(model=model, structure=structure, dif=dif, dif_form=form, priors=priors)
    for model, structure, (dif, form, priors) in product(
        MODELS,
        STRUCTURES,
        [
            ((), "slopes", PRIORS),
            (("group", "site"), "slopes", Priors()),
            (("site",), "locations", PRIORS),
            (("group", "site"), "full", PRIORS),
        ],
    )
]
every_combination = pytest.mark.parametrize(
    "specification", COMBINATIONS, ids=lambda own: f"{own.label} {own.dif_form}"
)


def awkward_responses():
    """Three interleaved dimensions and scales, one of them a lone binary item, with gaps."""
    scales = [(-1, -0.4, 0.3, 1), (-0.5, 0.5), (-1, -0.4, 0.3, 1), (0,), (-0.5, 0.5)]
    items = [
        TrueItem(name=f"q{number}", thresholds=scales[number % 5], dimension="abc"[number % 3])
        for number in range(7)
    ]
    responses, _ = simulate(items, persons=18, seed=seeded(3), missing=0.15)
    return responses.replace(covariates=responses.covariates | {"site": tuple("xyz" * 6)})


def randomly_tuned(specification, generator):
    coded = code(awkward_responses(), specification)
    layout = lay_out(coded, specification)
    space = new_workspace(layout)
    space.lanes[PRECISION] = generator.uniform(0, 3, layout.size)
    space.lanes[PULL] = generator.normal(size=layout.size)
    space.knees[:] = generator.uniform(0.5, 2, len(space.knees))
    matrix = space.whitening[0] + generator.normal(0, 0.02, space.whitening[0].shape)
    space.whitening[:] = matrix, matrix.T
    for directions in space.directions:
        directions[:] = np.linalg.qr(generator.normal(size=directions.T.shape))[0].T
    return coded, layout, space


def neighbours(point, step):
    return np.concatenate([point + step * np.eye(len(point)), point - step * np.eye(len(point))])


@every_combination
def test_the_gradient_matches_finite_differences(specification):
    generator = np.random.default_rng(seeded(0))
    _, layout, space = randomly_tuned(specification, generator)
    density, point = bind(layout, space), generator.normal(0, 0.5, layout.size)
    above, below = np.split(np.array([density(own)[0] for own in neighbours(point, 1e-5)]), 2)
    np.testing.assert_allclose(density(point)[1], (above - below) / 2e-5, rtol=1e-6, atol=1e-6)


def raw_parameters(points, coded, layout, space):
    """The model's own parameters at each point, by name."""
    density, snapshots, traits = bind(layout, space), [], []
    for point in points:
        density(point)
        snapshots.append([part.copy() for part in snapshot(space)])
        traits.append(space.terms.traits / space.dimension_gain[0, :, None])
    stacked = Snapshot(*(np.array([part]) for part in zip(*snapshots, strict=True)))
    posterior = Posterior(coded, layout, stacked)
    raw = {name: variable.values[0] for name, variable in posterior.variables.items()}
    return raw | {"traits": np.array(traits) * posterior.unit[0, :, :, None]}


def normal_rows(rows, sds, correlations, shape):
    """Rows from N(0, diag(sds) R diag(sds)), with R from LKJ(shape)."""
    upper = np.zeros((len(sds), len(sds)))
    upper[np.triu_indices(len(sds), 1)] = correlations
    correlation = np.eye(len(sds)) + upper + upper.T
    effects = stats.multivariate_normal(cov=correlation * np.outer(sds, sds)).logpdf(rows)
    return effects.sum() + (shape - 1) * np.linalg.slogdet(correlation)[1]


def plain_log_density(raw, coded, specification):
    """The model as docs/methods-likert.md states it."""
    model, priors = MODELS[specification.model], specification.priors

    def half_normal(name, scale):
        return stats.halfnorm.logpdf(raw.get(name, []), scale=scale).sum()

    def normal(values, sd):
        return stats.norm.logpdf(values, scale=sd).sum()

    total, sds = half_normal("sd_person", priors.person_sd), raw["sd_person"]
    shape = (len(coded.levels), len(coded.dimensions))
    stretches = coded.design @ raw.get("group_stretch", np.zeros(shape)).reshape(shape)
    unstretched = raw["traits"].T / np.exp(stretches)
    total += normal(raw.get("group_stretch", []), 0.3) - stretches.sum()
    if specification.structure == "bifactor":
        covariance = sds[0] ** 2 + np.diag(sds[1:] ** 2)
        total += stats.multivariate_normal(cov=covariance).logpdf(unstretched).sum()
    else:
        total += normal_rows(unstretched, sds, raw.get("cor_person", []), priors.correlation)

    discrimination = raw.get("discrimination", np.ones(len(coded.items)))
    if model.free_discrimination:
        logs = np.log(discrimination)
        total += normal(logs - raw["log_discrimination"], raw["sd_log_discrimination"]) - logs.sum()
        total += normal(raw["log_discrimination"], priors.discrimination)
        total += half_normal("sd_log_discrimination", priors.discrimination_sd)

    location = raw.get("item_effect", np.zeros(len(coded.items)))
    shift = raw.get("item_shift", np.zeros((len(coded.items), 0)))
    group = raw.get("group_effect", np.zeros(0))
    total += half_normal("sd_item", priors.item_sd) + half_normal("sd_item_shift", priors.dif_sd)
    total += normal(group, priors.group_effect) if priors.group_effect else 0
    group = np.broadcast_to(group if group.ndim > 1 else group[:, None], shape)
    tilt = raw.get("item_tilt", np.zeros_like(shift))
    if specification.dif_form == "full":
        total += normal(tilt, raw["sd_item_tilt"]) + half_normal("sd_item_tilt", priors.tilt_sd)
    if specification.dif_form == "locations":
        by_group = np.column_stack([location, location[:, None] + shift])
        total += normal_rows(by_group, raw["sd_item"], raw["cor_item"], 1)
    else:
        total += normal(location, raw["sd_item"]) if "sd_item" in raw else 0
        total += normal(shift, raw["sd_item_shift"]) if specification.dif else 0

    item_of, person_of = np.nonzero(coded.categories != MISSING)
    at_means = np.vecdot(coded.design[person_of], group.T[coded.dimension[item_of]]).mean()
    for scale in np.unique(coded.scale):
        suffix, items = f"_scale{scale + 1}", np.flatnonzero(coded.scale == scale)
        shared = raw["threshold" + suffix]
        total += stats.t.logpdf(shared - at_means, 3, scale=priors.threshold).sum()
        thresholds = np.tile(shared, (len(items), 1))
        for kind, prior in (("step", priors.item_sd), ("gap", priors.gap_sd)):
            if (effects := raw.get(f"item_{kind}_effect{suffix}")) is None:
                continue
            sd, correlations = f"sd_item_{kind}{suffix}", raw.get(f"cor_item_{kind}{suffix}", [])
            total += normal_rows(effects, raw[sd], correlations, priors.correlation)
            total += half_normal(sd, prior)
            if kind == "step":
                thresholds = shared - effects
            else:
                rising = np.pad((np.diff(shared) * np.exp(effects)).cumsum(1), ((0, 0), (1, 0)))
                thresholds = shared.mean() + rising - rising.mean(axis=1, keepdims=True)
        for item, own in zip(items, thresholds, strict=True):
            persons = person_of[item_of == item]
            design, trait = coded.design[persons], coded.dimension[item]
            eta = raw["traits"][trait, persons] * (1 + design @ tilt[item])
            eta += location[item] + design @ (group[:, trait] + shift[item])
            logits = discrimination[item] * (eta[:, None] - own)
            if model.link == "cumulative":
                # A plain difference of two probabilities near 1 would lose its digits.
                ends = np.pad(logits, ((0, 0), (1, 1)), constant_values=(np.inf, -np.inf))
                logs = special.log_expit(ends[:, :-1]) + special.log_expit(-ends[:, 1:])
                logs += np.log(-np.expm1(np.diff(ends)))
            else:
                logs = special.log_softmax(np.pad(logits.cumsum(1), ((0, 0), (1, 0))), axis=1)
            total += logs[np.arange(len(persons)), coded.categories[item, persons]].sum()
    return total


@every_combination
def test_the_density_is_the_plain_model_plus_the_jacobian(specification):
    generator = np.random.default_rng(seeded(1))
    coded, layout, space = randomly_tuned(specification, generator)
    constants = []
    for point in generator.normal(0, 0.4, (3, layout.size)):
        raw = raw_parameters([point, *neighbours(point, 1e-5)], coded, layout, space)
        flat = np.hstack([own.reshape(len(own), -1) for own in raw.values()])
        above, below = np.split(flat[1:], 2)
        plain = plain_log_density({name: own[0] for name, own in raw.items()}, coded, specification)
        jacobian = np.linalg.slogdet((above - below) / 2e-5)[1]
        constants.append(bind(layout, space)(point)[0] - plain - jacobian)
    assert np.ptp(constants) < 1e-5


@pytest.mark.parametrize("model", ["gpcm", "grm"])
@pytest.mark.parametrize("distance", [10, 100, 1e4])
def test_a_far_point_is_never_preferred_and_never_has_a_broken_gradient(model, distance):
    generator = np.random.default_rng(seeded(2))
    _, layout, space = randomly_tuned(Specification(model=model, structure="correlated"), generator)
    density = bind(layout, space)
    near = density(np.zeros(layout.size))[0]
    for point in generator.normal(0, distance, (50, layout.size)):
        value, gradient = density(point)
        assert not np.isfinite(value) or (value < near and np.isfinite(gradient).all())


def test_a_long_test_whitens_only_its_leading_coordinates_and_keeps_an_exact_gradient():
    items = [TrueItem(name=f"q{number}", thresholds=(-1, -0.3, 0.3, 1)) for number in range(100)]
    coded = code(simulate(items, persons=20, seed=seeded(0))[0], Specification())
    layout, generator = lay_out(coded, Specification()), np.random.default_rng(seeded(0))
    space = new_workspace(layout)
    assert len(space.projection) < layout.structural / 2
    matrix = space.whitening[0] + generator.normal(0, 0.01, space.whitening[0].shape)
    space.whitening[:] = matrix, matrix.T
    space.directions[0] = np.linalg.qr(generator.normal(size=(20, 2)))[0].T
    density, (point, step) = bind(layout, space), generator.normal(0, 0.3, (2, layout.size))
    change = density(point + 1e-6 * step)[0] - density(point - 1e-6 * step)[0]
    assert density(point)[1] @ step == pytest.approx(change / 2e-6, rel=1e-6)
