import numpy as np
import pytest

from core.instrument.fitting import fit
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.persons import Form, person_fit
from tests.seeds import seeded
from tests.studies import BOTH, answered, studies, traits_of, true_model, with_random_responders


@pytest.mark.parametrize("model", BOTH)
@pytest.mark.slow
def test_random_responders_are_flagged_and_few_others(model):
    flagged = np.array(
        [person_fit(with_random_responders(model, rng)).flagged for rng in studies(16)]
    )
    assert flagged[:, :50].mean() >= 0.7
    assert flagged[:, 50:].mean() <= 0.05


@pytest.mark.parametrize("missing", [0, 0.5])
def test_the_share_flagged_by_chance_is_as_stated(missing):
    found = person_fit(true_model("grm", np.random.default_rng(seeded()), 5000, missing=missing))
    assert 0.005 < found.erratic.mean() < found.chance + 0.015
    assert found.chance <= 0.02


@pytest.fixture(scope="module")
def kept():
    rng = np.random.default_rng(seeded())
    responses = answered("grm", traits_of(1000, 4, rng), rng, 8)
    instrument = fit(responses).instrument
    return instrument.model, instrument.codes(responses)


def test_a_new_respondent_is_judged_alone_as_among_others(kept):
    model, codes = kept[0], kept[1][:200].copy()
    codes[0, 20:], codes[1, 6:], codes[2], codes[3, 4:] = -1, -1, -1, -1
    together = person_fit(Evidence(model, codes, fitted=False))
    for row in range(5):
        alone = person_fit(Evidence(model, codes[[row]], fitted=False))
        for field in ("fit", "fit_cutoff", "run_cutoff")[: 1 if row in (2, 3) else 3]:
            np.testing.assert_allclose(getattr(alone, field), getattr(together, field)[row])
    assert np.isnan(together.fit[2:4]).all()
    assert not together.flagged[2:4].any()


def test_long_strings_are_of_the_answers_as_typed(kept):
    mirrored, order = np.arange(32) % 2 == 1, np.arange(32).reshape(4, 8).T.ravel()
    codes = np.array([np.where(mirrored, 3, 1), np.where(mirrored, 0, 4), [0] * 32, [2] * 32])
    codes[3, order[5]], codes[3, order[25]] = -1, 3
    evidence = Evidence(kept[0], codes, fitted=False)
    found = person_fit(evidence, Form(order, mirrored))
    assert found.longest_run.tolist() == [32, 32, 0, 24]
    assert found.repetitive.tolist() == [True, True, False, True]
    # With one keying, the lowest answer throughout is what a person without the trait would give.
    assert not person_fit(evidence).flagged[2]


def test_haste_is_judged_per_answer_and_an_unknown_time_is_none(kept):
    model, codes = kept[0], kept[1].copy()
    codes[1, 8:] = -1
    seconds = np.r_[25, 25, np.nan, 0, np.full(996, 200)]
    found = person_fit(Evidence(model, codes), seconds=seconds)
    assert (np.flatnonzero(found.hasty).tolist(), found.least_pace) == ([0], 2)
    assert not person_fit(Evidence(model, codes), seconds=np.full(1000, 40.0)).hasty.any()
    assert person_fit(Evidence(model, codes)).least_pace is None
