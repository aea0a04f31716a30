import numpy as np
import pytest

from core.slider.analysis import analyse
from core.slider.fitting import fit_model
from core.slider.request import SliderRequest

IMPROPER = {("lsbq", "linear"), ("lsbq", "samejima")}
# Per model: the outside program's entry, and its names for our quantities.
PROGRAMS = {
    "linear": ("lavaan", {name: name for name in ("intercept", "loading", "residual_variance")}),
    "beta_item": ("mirt_beta_item", {"difficulty": "delta", "precision": "tau"}),
    "beta_fixed": ("mirt_beta_fixed", {"difficulty": "delta", "precision": "tau"}),
    "samejima": ("estcrm", {"difficulty": "b", "discrimination": "alpha"}),
    "mueller": ("pcirt", {"difficulty": "b", "central_pull": "lambda"}),
}


@pytest.mark.parametrize("name", ["slider_simulated", "beta_simulated", "ai_fear_doctor", "lsbq"])
def test_scores_and_parameters_agree_with_the_r_packages(table, name):
    responses, hidden, reference = table(name)
    result = analyse(responses, SliderRequest(protocol="published", hidden=hidden))
    for model, published in zip(result.models, reference["published_scores"], strict=True):
        assert model.improper == ((name, model.model) in IMPROPER)
        if model.improper:
            assert "Improper solution" in model.warnings[0] and "17.1.W" in model.warnings[0]
            continue
        assert result.hidden == published["n_held"]
        assert [
            model.log_probability["binned"].value,
            model.rmse.value,
            model.correlation.value,
        ] == pytest.approx(
            [published[key] for key in ("mean_ll", "rmse_pred", "cor_pred")], abs=1e-3
        )
        program, names = PROGRAMS[model.model]
        # The other programs are EM algorithms that stop a little short, or work on a coarser grid.
        tolerance = 1e-4 if program == "lavaan" else 5e-3
        for ours, theirs in names.items():
            assert model.estimates[ours].value == pytest.approx(
                reference[program][theirs], abs=tolerance
            )


@pytest.mark.parametrize("model", PROGRAMS)
@pytest.mark.slow
def test_standard_errors_match_the_spread_over_samples(drawn, model):
    samples = (drawn(model, items=4, steps=None, seed=seed)[0] for seed in range(100))
    estimates = [fit_model(model, answers, "published").estimates() for answers in samples]
    for name in PROGRAMS[model][1]:
        spread = np.std([one[name].value for one in estimates], axis=0, ddof=1)
        claimed = np.mean([one[name].se for one in estimates], axis=0)
        assert claimed == pytest.approx(spread, rel=3.5 / np.sqrt(2 * 100))
