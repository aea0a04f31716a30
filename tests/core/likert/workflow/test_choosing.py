import numpy as np
import pytest

from core.likert.models import Specification
from core.likert.simulation import draw_categories
from core.likert.workflow import choosing
from core.likert.workflow.groups import advise_dif, describe_covariates, read_shifts
from tests.likert_runs import example_run, instrument, unconverged, with_covariates
from tests.seeds import seeded

pytestmark = pytest.mark.slow


def scoring(model, structure, behind, spread=1.0):
    """A fit whose elpd lies `behind` the example's final one, with that standard error."""
    fit = example_run()[0].final
    count = len(fit.loo.pointwise)
    noise = np.resize([1.0, -1.0], count) * (spread if behind else 0) / np.sqrt(count)
    pointwise = fit.loo.pointwise - behind / count + noise
    return fit.replace(
        specification=Specification(model=model, structure=structure),
        loo=fit.loo.replace(pointwise=pointwise, elpd=pointwise.sum()),
    )


@pytest.mark.parametrize(
    ("behind", "spread", "winner"), [(10, 8, "grsm"), (3, 0.1, "grsm"), (10, 2, "gpcm")]
)
def test_a_tie_goes_to_the_simpler_model(behind, spread, winner):
    fits = [scoring("gpcm", "correlated", 0), scoring("grsm", "correlated", behind, spread)]
    assert choosing.advise_final(fits).value.model == winner


def test_an_unconverged_fit_is_never_recommended():
    best, worse = unconverged(scoring("grsm", "correlated", 0)), scoring("gpcm", "bifactor", 50)
    advice = choosing.advise_final([best, worse])
    assert advice.sound and advice.value.model == "gpcm" and "Passed over" in advice.reason
    assert not choosing.advise_final([best, unconverged(worse)]).sound
    assert not choosing.advise_drop(best, choosing.strength_of(best)).sound


@pytest.mark.parametrize(
    ("behind", "carried"),
    [
        ((1, 0, 2), ("unidimensional",)),
        ((40, 1, 0), ("correlated", "bifactor")),
        ((40, 20, 0), ("bifactor",)),
    ],
)
def test_which_structures_go_on(behind, carried):
    structures = ("unidimensional", "correlated", "bifactor")
    fits = [scoring("rsm", own, gap) for own, gap in zip(structures, behind, strict=True)]
    assert choosing.advise_structures(fits).value == carried


def test_on_a_large_table_a_bifactor_structure_that_only_ties_stays_behind():
    fits = [scoring("rsm", "correlated", 1), scoring("rsm", "bifactor", 0)]
    assert choosing.advise_structures(fits, large=True).value == ("correlated",)


def test_an_item_is_never_to_be_both_reversed_and_dropped():
    fit = example_run()[0].final
    strength = choosing.strength_of(fit).replace(weak=("calm_1",))
    assert choosing.advise_drop(fit, strength).value == ("calm_1",)
    assert choosing.advise_drop(fit, strength, {"calm_1"}).value == ()


def test_rasch_models_go_on_only_if_free_discriminations_gain_nothing():
    free = scoring("grsm", "correlated", 0)
    assert "rsm" in choosing.advise_candidates([scoring("rsm", "correlated", 1), free]).value
    assert "rsm" not in choosing.advise_candidates([scoring("rsm", "correlated", 30), free]).value


def test_a_loading_is_the_correlation_ratio_of_simulated_answers():
    fit, generator = example_run()[0].final, np.random.default_rng(seeded(0))
    trait, own = generator.standard_normal(200_000), fit.item_parameters
    item = ("cumulative", trait, own.discrimination.median[0], own.thresholds.median[0], generator)
    # Two answers of the same persons correlate by the share that the trait explains.
    retest = np.corrcoef(draw_categories(*item), draw_categories(*item))[0, 1]
    assert choosing.strength_of(fit).loadings["calm_1"] ** 2 == pytest.approx(retest, abs=0.008)


def test_dropping_leaves_three_items_in_a_dimension():
    fit = example_run()[0].final
    strength = choosing.strength_of(fit)
    loadings = {**strength.loadings, "calm_1": 0.2, "calm_2": 0.1}
    advice = choosing.advise_drop(
        fit, strength.replace(loadings=loadings, weak=("calm_1", "calm_2"))
    )
    assert advice.value == ("calm_2",) and "keep calm_1" in advice.reason


def test_only_large_tables_are_sampled_and_the_seed_fixes_the_sample():
    large = instrument("abcde", items=5, persons=2800)
    assert choosing.advise_sample(instrument(persons=700)).value == 0
    assert choosing.advise_sample(large).value == 600
    first, again, other = (choosing.sampled(large, 600, seed) for seed in (1, 1, 2))
    assert len(set(first.ids)) == 600 and first.ids == again.ids != other.ids
    assert (first.answers == large.answers[[int(id) - 1 for id in first.ids]]).all()


def test_covariates_that_cannot_share_a_fit_are_left_out():
    responses = with_covariates(
        instrument(persons=300),
        sex=["f", "m"],
        twin=["x", "y"],
        site=["n", "s", "w"],
        patchy=["p", "q", None, None, None],
        country=["uk"],
        code=[str(number) for number in range(300)],
    )
    covariates = describe_covariates(responses)
    obstacles = {own.name: own.obstacle for own in covariates if own.obstacle}
    assert list(obstacles) == ["country", "code"] and "300 levels" in obstacles["code"]
    assert advise_dif(responses, covariates, only_one=False).value == ("sex", "site")
    assert advise_dif(responses, covariates, only_one=True).value == ("sex",)


@pytest.mark.parametrize(
    ("calm", "expected"),
    [
        ([1, 1, 0, 0], (["calm_1", "calm_2"], [])),
        ([1, 1, 1, 0], ([], ["calm"])),
        ([-1, -1, -1, 1], (["calm_4"], ["calm"])),
    ],
)
def test_a_dimension_that_shifts_as_a_whole_is_not_called_dif(calm, expected):
    fit = example_run()[0].dif
    middle = np.pad(np.array(calm, dtype=float), (0, len(fit.items) - 4))
    shifts = fit.dif[0].shifts.replace(median=middle, low=middle - 0.5, high=middle + 0.5)
    assert (
        read_shifts(fit, fit.dif[0].replace(shifts=shifts, differences=None, slope_ratios=None))
        == expected
    )
