"""Tables on which a default once gave a confident wrong answer, against their truth."""

import numpy as np
import pytest

from components.document import tables
from components.likert import form
from components.likert.document import document
from components.likert.sections import findings
from core.likert import coding, limits
from core.likert.fitting import fit
from core.likert.models import Specification
from core.likert.simulation import TrueItem, simulate
from core.tables.interpret import load
from tests.likert_runs import QUICK, instrument, quick, unnamed
from tests.seeds import seeded

pytestmark = pytest.mark.slow


@pytest.fixture
def fault(simulated_data):
    return lambda name: load(simulated_data / f"faults/fits/{name}.csv")


def table(result, key):
    return next(own.frame for own in tables(document(result), personal=True) if own.key == key)


def items(dimensions, count=5, **fields):
    fields = {"discrimination": 2, "thresholds": (-1, 0, 1), **fields}
    return [
        TrueItem(name=f"{d}{j}", dimension=d, **fields) for d in dimensions for j in range(count)
    ]


def test_a_difference_on_one_trait_is_not_taken_for_dif(fault):
    result = quick(fault("groups-differ-by-trait"), dif=["group"])
    (contrast,) = result.final.dif
    assert not contrast.flagged.any()
    anxiety = contrast.differences.at(result.final.dimensions.index("anx"))
    assert 0.3 < anxiety.low < 0.7 < anxiety.high
    assert "b differs from a on anx" in document(result).verdict
    # These three traits share next to nothing.
    assert result.final.reliability.sum_score is result.final.reliability.omega_total is None


def test_an_item_that_measures_nothing_in_one_group_is_found(fault):
    result = quick(fault("slope-differs-by-group"), dif=["group"])
    (contrast,) = result.final.dif
    assert np.flatnonzero(contrast.flagged).tolist() == [0]
    assert contrast.slope_ratios.high[0] < 0.5
    assert "q1 shows DIF by group. In group b, q1 discriminates 0." in document(result).verdict


def test_one_biased_item_of_four_moves_neither_its_neighbours_nor_the_group():
    true = items("abc", 4)
    true[0] = true[0].replace(shift=1.3)
    (contrast,) = quick(simulate(true, 800, seeded(0))[0], dif=["group"]).final.dif
    assert np.flatnonzero(contrast.flagged & ~contrast.borderline).tolist() == [0]
    # The items' mean shift is 0.33, and the sampling error of the difference about 0.08.
    assert abs(contrast.shifts.median[1:4].mean()) < 0.15
    assert abs(contrast.differences.median[0]) < 0.33


def test_a_dif_fit_scores_everybody_on_one_scale_and_a_wider_group_shows_no_dif():
    wide, truth = simulate(items("a", 8), 500, seeded(0), group_difference=0.9)
    narrow = simulate(
        items("a", 8, discrimination=1.3, thresholds=(-1.54, 0, 1.54)), 500, seeded(0)
    )
    wide.answers[::2], truth[::2] = narrow[0].answers[::2], 0.65 * narrow[1][::2]
    truth = truth[:, 0] / 0.65
    levels = (None,) * 60 + wide.covariates["group"][60:]
    result = quick(wide.replace(covariates={"group": levels}), dif=["group"])
    (contrast,), scores = result.final.dif, table(result, "scores")
    assert not (contrast.flagged & ~contrast.borderline).any()
    assert abs(contrast.sd_ratios.mean[0] - 1 / 0.65) < 4 * contrast.sd_ratios.sd[0] < 0.7
    score, sd = scores["trait score"].to_numpy(), scores["trait SD"].to_numpy()
    difference = contrast.differences.at(0)
    assert score[61::2].mean() - score[60::2].mean() == pytest.approx(difference.mean, abs=0.1)
    assert abs(difference.mean - 0.9 / 0.65) < 4 * difference.sd < 0.8
    # Those without a level: 60 squared z-scores have a mean of 1 with an SD of 0.18.
    assert np.mean(((score - truth) / sd)[:60] ** 2) < 2


@pytest.mark.parametrize(("model", "structure"), [("grm", "correlated"), ("grsm", "bifactor")])
def test_past_the_limits_everybody_is_scored_from_a_sample(monkeypatch, model, structure):
    monkeypatch.setattr(limits, "MAX_PERSON_TRAITS", 4000)
    link = "cumulative" if model == "grm" else "adjacent"
    responses, truth = simulate(items("abc", 4), 3000, seeded(0), link=link, missing=0.05)
    responses = unnamed(responses)
    assert "random sample" in form.caution(responses) and not form.caution(instrument())
    result = quick(responses, model=model, structure=structure)
    assert "three traits" in (verdict := document(result).verdict)
    assert "random sample of 400 persons, and all 3,000 were scored" in verdict
    persons = result.final.persons
    squares = ((persons.dimension_means - truth) / persons.dimension_sds) ** 2
    # The origin and unit of a sample of 400 are off by about 0.05, which adds a little.
    assert squares.mean() == pytest.approx(1.05, abs=0.2)
    total = persons.scores.mean.var(axis=0) + (persons.scores.sd**2).mean(axis=0)
    assert total == pytest.approx(1, abs=0.25)


def test_the_engine_scores_as_the_sampler_does(monkeypatch):
    responses, _ = simulate(items("ab"), 300, seeded(0), group_difference=0.6)
    specification = Specification(structure="bifactor", dif=("group",))
    sampled = fit(responses, specification, seeded(), targets=QUICK).persons.scores
    monkeypatch.setattr(coding, "sample_size", lambda *_: 300)
    direct = fit(responses, specification, seeded(), targets=QUICK).persons.scores
    # Monte Carlo error, and the items' uncertainty, which only the sampler carries.
    assert np.abs(direct.mean - sampled.mean).mean() < 0.06
    assert direct.sd.mean(axis=0) == pytest.approx(sampled.sd.mean(axis=0), rel=0.1)


def test_the_verdict_gives_the_reliability_of_the_answers_that_were_given(fault):
    result = quick(fault("sparse-likert"))
    assert result.traits[0].reliability == pytest.approx(0.67, abs=0.03)
    assert "give scores with a reliability of 0.6" in document(result).verdict


def test_noise_gets_no_scores_and_is_recommended_for_nothing():
    result = quick(
        simulate(items("a", 6, discrimination=1e-3, thresholds=(-1e3, 0, 1e3)), 200, 0)[0]
    )
    assert "no common trait" in document(result).verdict
    assert "groups" not in findings.which_scores(result, result.final)
    assert table(result, "scores")["trait score"].isna().all()


def test_the_textbook_graded_model_can_win():
    spacings = [(-1.5, -1.2, 1.3), (-1.3, 1, 1.3), (-0.3, 0, 0.3), (-1.8, 0, 1.8)] * 2
    true = [
        TrueItem(name=f"q{j}", discrimination=1 + j / 4, thresholds=own)
        for j, own in enumerate(spacings)
    ]
    result = quick(simulate(true, 1500, seeded(0))[0], workflow=True, dif=[])
    assert result.taken.model == "grm"


def test_a_single_fit_does_not_pass_the_users_drop_off_as_its_advice():
    result = quick(instrument("a", items=5), drop=["a1"])
    row = table(result, "decisions").set_index("Topic").loc["Items to drop"]
    assert row.tolist() == ["Drop a1", "You", "Drop no other item"]
