import numpy as np
import pytest

from core.measurement.engine.cells import Cells
from core.slider.answers import step_edges
from core.slider.families.registry import FAMILIES
from core.slider.fitting import fit_model


@pytest.mark.parametrize("steps", [7, 100, 1000])
@pytest.mark.parametrize("sharp", [False, True])
@pytest.mark.parametrize("model", FAMILIES)
def test_the_kernels_give_the_probabilities_of_the_definitions(drawn, model, sharp, steps):
    sliders = {"tau": 8, "lambda": 80, "sigma_logit": 0.25, "trait_sd": 20} if sharp else {}
    fit = fit_model(model, drawn(model, items=3, steps=steps, **sliders)[0])
    nodes, edges = np.linspace(-4, 4, 9), step_edges(steps)
    edges[0], edges[-1] = -np.inf, np.inf
    table = fit.block.log_probabilities(Cells.every(fit.block.steps), nodes, clipped=True)
    ((_, _, answer),) = fit.distributions(nodes[:, None])
    defined = answer.between(edges[:, None, None]).transpose(2, 0, 1).reshape(table.shape)
    assert np.exp(table) == pytest.approx(defined, rel=3e-5, abs=1e-9)
