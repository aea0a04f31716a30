import numpy as np
import pytest
from scipy.special import logsumexp

from core.slider.families.registry import FAMILIES
from core.slider.fitting import fit_model
from core.slider.standard.cells import Cells
from core.slider.standard.estimator import log_probabilities, tabulator
from core.slider.standard.grid import Grid
from core.slider.standard.posterior import Posterior


@pytest.mark.parametrize("model", FAMILIES)
def test_windows_change_no_posterior(drawn, model):
    answers, *_ = drawn("heaped", persons=60, items=40)
    fit, grid = fit_model(model, answers), Grid(0.03)
    # Beside the fitted persons: one with a single answer, two at the bounds, and a torn one.
    lone, ends = np.r_[50, np.full(39, -1)], np.outer([0, 100], np.ones(40, int))
    codes = np.vstack([answers.codes, lone, ends, np.tile([3, 97], 20)])
    cells = Cells.of(codes, answers.steps)

    posterior = Posterior.of(cells, tabulator(fit, cells), grid)

    table = np.vstack([log_probabilities(fit, cells, grid.nodes), np.zeros(grid.nodes.size)])
    joint = table[cells.index].sum(axis=1) + grid.log_prior
    marginal = logsumexp(joint, axis=1, keepdims=True)
    assert np.median(np.diff(posterior.windows)) < grid.nodes.size / 3
    assert posterior.weights == pytest.approx(np.exp(joint - marginal), abs=1e-7)
    assert posterior.log_likelihood == pytest.approx(marginal.sum(), abs=1e-5)
