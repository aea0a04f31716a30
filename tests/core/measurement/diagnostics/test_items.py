import numpy as np
import pytest

from core.instrument.fitting import fit
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.items import item_fit
from tests.seeds import seeded
from tests.studies import BOTH, answered, bent_item, studies, traits_of, true_model, with_item_from


@pytest.mark.parametrize("model", BOTH)
def test_a_true_model_gives_a_chi_square_despite_missing_answers(model):
    found = [item_fit(true_model(model, rng, missing=0.2)) for rng in studies(12)]
    assert sum(own.flagged.any() for own in found) <= 3
    assert 0.75 < np.mean([own.statistic / own.degrees for own in found]) < 1.15


@pytest.mark.parametrize("model", BOTH)
def test_an_item_that_falls_again_is_flagged_and_its_curve_shows_it(model):
    found = item_fit(bent_item(model, np.random.default_rng(seeded()), persons=2000))
    assert found.flagged[2]
    assert found.misfit.argmax() == 2
    gaps = found.observed.value[2] - found.expected[2]
    assert gaps[-1] < 0 < gaps[4:7].mean()
    assert (np.diff(found.theta[2]) > 0).all()


def test_a_huge_sample_does_not_flag_a_slight_bend():
    rng = np.random.default_rng(seeded())
    found = item_fit(bent_item("grm", rng, persons=20_000, fall=0.4))
    assert found.p[2] < 0.05
    assert not found.flagged.any()


def test_new_respondents_may_stand_higher_but_an_item_may_not():
    rng = np.random.default_rng(seeded())
    kept = fit(answered("grm", traits_of(3000, 2, rng), rng, 8)).instrument
    theta = traits_of(1500, 2, rng) + 1
    drifted = with_item_from(
        answered("grm", theta, rng, 8), answered("grm", theta - 0.7, rng, 8), 3
    )
    found = item_fit(Evidence(kept.model, kept.codes(drifted), fitted=False))
    assert np.flatnonzero(found.flagged).tolist() == [3]
