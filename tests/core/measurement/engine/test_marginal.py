import numpy as np
import pytest

from core.instrument.fitting import blocks_of
from core.measurement.engine.fitting import Solution
from core.measurement.engine.grid import Grid
from core.measurement.engine.marginal import Marginal
from tests.questionnaires import EVERY_MODEL, alike, draw, options
from tests.seeds import seeded


def objective_of(responses, groups, differing, grid, sliders="samejima", ordinal="grm"):
    blocks = blocks_of(responses, sliders, ordinal, groups, differing)
    return Marginal(blocks, groups, grid, adapt=False)


def errors_beside_differences(objective, point):
    """Of the gradient and of the information, in units of the information's diagonal."""

    def at(point):
        # Propagation settles further each time that it starts from its own sites.
        for _ in range(3):
            objective.value(point + 1e-13)
            value = objective.value(point)
        return np.r_[value, objective.derivatives(second=False)[0]]

    nudges = 1e-5 * np.diag(objective.reach)
    slopes = np.array([(at(point + h) - at(point - h)) / (2 * h.sum()) for h in nudges])
    at(point)
    gradient, information = objective.derivatives(second=True)
    scale = np.sqrt(np.abs(np.diag(information)))
    return (gradient - slopes[:, 0]) / scale, (information + slopes[:, 1:]) / np.outer(scale, scale)


@pytest.mark.parametrize(("items", "knot_spacing"), [(3, 0.1), (9, 0.3)], ids=["few", "many"])
@pytest.mark.parametrize("model", EVERY_MODEL)
def test_one_trait_s_derivatives_match_finite_differences(model, items, knot_spacing):
    rng = np.random.default_rng(seeded(1))
    source = "heaped" if "sliders" in options(model) else model
    responses = draw(source, alike(1, 0), 80, rng, items=items, missing=0.1).responses
    if responses.kind == "slider":
        # Two scales, so that the heaped model has two sets of cuts.
        steps = np.resize([2.5, 12.5], items)
        responses = responses.replace(answers=np.rint(responses.answers / steps) * steps)
    grid = Grid(0.1, knot_spacing=knot_spacing)
    objective = objective_of(responses, np.zeros(80, int), {}, grid, **options(model))
    gradient, information = errors_beside_differences(objective, objective.start)
    assert np.abs(gradient).max() < 2e-3
    assert np.abs(information).max() < 5e-3


@pytest.mark.parametrize(
    "models",
    [("grm", "grm", "grm"), ("rsm", "mueller", "mueller"), ("inflated_beta", "gpcm", "gpcm")],
)
def test_derivatives_hold_with_several_traits_groups_and_differing_items(models):
    rng = np.random.default_rng(seeded(2))
    responses = draw(models, alike(3, 0.6), 150, rng, items=3, points=3, missing=0.1).responses
    differing = {"a_1": ["location"], "b_2": ["location", "slope"]}
    objective = objective_of(
        responses, np.arange(150) % 2, differing, Grid(0.3), **options(*models)
    )
    point, own = objective.start.copy(), objective.population_span
    point[own] = rng.uniform(0.2, 0.6, own.stop - own.start)
    gradient, information = errors_beside_differences(objective, point)
    assert np.abs(gradient).max() < 2e-3
    # The population's own block leaves out a term that vanishes at the top, on average.
    assert np.abs(information[: own.start]).max() < 5e-3


def test_the_information_of_the_correlations_is_exact_at_the_top():
    responses = draw(
        "grm", alike(4, 0.7), 300, np.random.default_rng(seeded(3)), items=3, points=2
    ).responses
    groups = np.zeros(300, int)
    objective = objective_of(responses, groups, {}, Grid(0.3))
    top = Solution.of(objective.blocks, groups)
    assert top.regular
    assert np.abs(errors_beside_differences(objective, top.point)[1]).max() < 5e-3
