import numpy as np
import pytest
from scipy import stats

from core.likert.checks.joint_draws import JointDraws
from core.likert.checks.loo import refitted_elpd
from core.likert.coded import MISSING
from core.likert.coding import code
from core.likert.curves import category_probabilities
from core.likert.models import Specification
from core.likert.simulation import TrueItem, simulate
from tests.seeds import seeded


@pytest.mark.parametrize("link", ["cumulative", "adjacent"])
@pytest.mark.parametrize(
    ("count", "categories", "correlation"), [(6, 2, 0.0), (12, 5, 0.999), (200, 11, 0.6)]
)
def test_the_grid_matches_a_dense_integral(link, count, categories, correlation):
    generator = np.random.default_rng(seeded(0))
    slope, shifts = generator.lognormal(0.3, 0.4, count), generator.normal(0, 0.3, (1, count))
    tilts = generator.normal(0, 0.2, (1, count))
    thresholds = (
        np.linspace(-1.5, 1.5, categories + 1)[1:-1] + generator.normal(size=(count, 1)) / 2
    )
    items = [
        TrueItem(name=f"q{j}", dimension="ab"[j % 2], discrimination=slope[j], thresholds=own)
        for j, own in enumerate(thresholds.tolist())
    ]
    responses, traits = simulate(
        items, 30, seed=seeded(1), link=link, correlation=correlation, missing=0.1
    )
    coded = code(responses, Specification(structure="correlated", dif=("group",)))
    draws = JointDraws(
        slope=slope[None],
        cuts=(slope[:, None] * thresholds)[None],
        shifts=shifts[None],
        tilts=tilts[None],
        stretches=np.log([[[1.3, 0.8]]]),
        traits=traits[coded.rows].T[None].astype(np.float32),
        covariance=np.array([[[1, correlation], [correlation, 1]]]),
    )

    given = (coded.dimension[:, None] == 0) & (coded.categories != MISSING)
    for person in np.flatnonzero(given.any(axis=0))[:4]:
        own, other = np.array([1.3, 0.8]) ** coded.design[person, 0]
        conditional = stats.norm(
            own * correlation * draws.traits[0, 1, person] / other,
            own * (1 - correlation**2) ** 0.5,
        )
        grid = conditional.mean() + conditional.std() * np.linspace(-9, 9, 2001)
        answered = np.flatnonzero(given[:, person])
        likelihoods = []
        for item in answered:
            trait = grid * (1 + coded.design[person] @ tilts[:, item])
            trait += coded.design[person] @ shifts[:, item] / slope[item]
            probabilities = category_probabilities(link, trait, slope[item], thresholds[item])
            likelihoods.append(probabilities[:, coded.categories[item, person]])
        others = conditional.pdf(grid) * np.prod(likelihoods[1:], axis=0)
        expected = np.log(np.average(likelihoods[0], weights=others))
        found = refitted_elpd(coded, link, draws, answered[0], person)
        assert found == pytest.approx(expected, abs=1e-3)
