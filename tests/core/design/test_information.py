import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from core.design.information import (
    Attractiveness,
    expand_mean_omega,
    expected_shares,
    mean_omega,
    omega,
)
from core.design.links import LINKS
from core.design.placement import best_cuts, cuts_for_shares, optimal_cuts
from core.design.scales import (
    REGIMES,
    Scenario,
    assess,
    ceiling_share,
    fewest_points,
    pilot_cuts,
    placements,
    presets,
    with_another_cut,
    without_a_cut,
)
from core.errors import InputError
from tests.seeds import seeded

SCIPY = {"cloglog": stats.gumbel_r, "logit": stats.logistic}
EQUAL_SHARES = {
    "cloglog": [0.463, 0.634, 0.777, 0.840, 0.875, 0.898],
    "logit": [0.708, 0.865, 0.950, 0.974, 0.984, 0.990],
}
FIVE_POINTS = {
    "cloglog": [0.8940, 0.7774, 0.6367, 0.5693],
    "logit": [0.3169, 0.3167, 0.3052, 0.2361],
}

each_link = pytest.mark.parametrize("key", LINKS)
means, spreads = st.floats(-5, 5), st.floats(0, 4)


def cut_lists(reach, least=1):
    hundredths = st.sets(st.integers(-100 * reach, 100 * reach), min_size=least, max_size=12)
    return hundredths.map(lambda values: np.array(sorted(values)) / 100)


@each_link
@pytest.mark.parametrize("mean", REGIMES.values())
def test_the_published_table_of_equal_shares_holds_in_every_regime(key, mean):
    shares = []
    for points in (2, 3, 5, 7, 9, 11):
        scenario = Scenario(link=key, points=points, mean=mean)
        cuts = placements(scenario)["equal_shares"].cuts
        shares.append(round(assess(scenario, cuts).omega / LINKS[key].ceiling, 3))
    assert shares == EQUAL_SHARES[key]


@each_link
def test_the_published_table_of_placements(key):
    assert [round(s.omega, 4) for s in presets(Scenario(link=key)).values()] == FIVE_POINTS[key]


@each_link
def test_cuts_agree_with_the_reference(key, simulated_data):
    reference = json.loads((simulated_data / "design_reference.json").read_text())["placements"]
    placed = placements(Scenario(link=key))
    for ours, theirs in (("equal_shares", "equal"), ("conventional", "conventional")):
        assert placed[ours].cuts == pytest.approx(reference[key][theirs], abs=2e-4)
    # The optimum is flat and the reference stopped short of it, so ours must be at least as high.
    assert placed["optimal"].cuts == pytest.approx(reference[key]["optimal"], abs=1e-3)
    theirs = assess(Scenario(link=key), np.array(reference[key]["optimal"]))
    assert placed["optimal"].omega >= theirs.omega


@each_link
def test_a_link_agrees_with_scipy(key):
    link, known, z = LINKS[key], SCIPY[key], np.linspace(-3, 8, 23)
    assert link.cdf(z) == pytest.approx(known.cdf(z))
    assert link.log_density(z) == pytest.approx(known.logpdf(z))
    assert link.quantile(known.cdf(z)) == pytest.approx(z)
    assert np.exp(link.log_between(z, z + 0.3)) == pytest.approx(known.sf(z) - known.sf(z + 0.3))
    far = np.array([30.0, 50.0, 600.0])
    assert link.log_between(far, far + np.inf) == pytest.approx(-far)


@each_link
def test_many_cuts_approach_the_ceiling(key):
    information = omega(LINKS[key], np.linspace(-12, 12, 2001), np.zeros(1))
    assert information == pytest.approx(LINKS[key].ceiling, rel=1e-3)


@each_link
@given(cuts=cut_lists(8, least=2), mean=means, spread=spreads, data=st.data())
def test_adding_a_cut_never_lowers_omega(key, cuts, mean, spread, data):
    fewer = np.delete(cuts, data.draw(st.integers(0, len(cuts) - 1)))
    at = Attractiveness.normal(mean, spread).values
    assert np.all(omega(LINKS[key], cuts, at) >= omega(LINKS[key], fewer, at) - 1e-12)


@each_link
@pytest.mark.filterwarnings("error")
@given(cuts=cut_lists(50))
def test_omega_is_finite_and_under_its_ceiling_in_far_tails(key, cuts):
    at = np.concatenate([np.linspace(-90, 90, 181), [-1e6, -800, 800, 1e6]])
    information = omega(LINKS[key], cuts, at)
    assert np.all((information >= 0) & (information < LINKS[key].ceiling))


@each_link
@given(cuts=cut_lists(6), mean=means, spread=spreads)
def test_no_placement_beats_the_optimum(key, cuts, mean, spread):
    scenario = Scenario(link=key, points=len(cuts) + 1, mean=mean, spread=spread)
    placed = placements(scenario)
    rivals = [assess(scenario, cuts + mean), *placed.values()]
    assert placed["optimal"].omega >= max(rival.omega for rival in rivals) - 1e-12


@each_link
@pytest.mark.parametrize(("points", "spread"), [(2, 0), (4, 0.5), (11, 0), (11, 1.5), (21, 4)])
def test_scipy_finds_no_better_cuts_from_random_starts(key, points, spread):
    link, tasks = LINKS[key], Attractiveness.normal(0, spread)
    ours, rng = (
        mean_omega(link, optimal_cuts(link, points, tasks), tasks),
        np.random.default_rng(seeded()),
    )

    def loss(free):
        return -mean_omega(link, np.cumsum([free[0], *np.exp(free[1:])]), tasks)

    for _ in range(2):
        start = rng.normal(-1, 0.5, points - 1)
        found = optimize.minimize(loss, start, bounds=[(-20, 5)] * len(start))
        assert ours >= -found.fun - 1e-10


@each_link
def test_the_optimum_for_two_clumps_of_tasks_matches_a_grid_search(key):
    link, tasks = LINKS[key], Attractiveness(np.array([-6.0, 6.0]), np.array([0.4, 0.6]))
    grid = np.linspace(-9, 9, 37)
    searched = max(mean_omega(link, np.array([a, b]), tasks) for a in grid for b in grid if a < b)
    assert mean_omega(link, best_cuts(link, 3, tasks, np.array([-6.0])), tasks) >= searched - 1e-12


@each_link
def test_derivatives_of_mean_omega_match_differences(key):
    link, tasks, cuts = LINKS[key], Attractiveness.normal(0.3, 0.8), np.array([-1, 0.2, 0.5, 2.0])
    here = expand_mean_omega(link, cuts, tasks)
    for index, step in enumerate(1e-5 * np.eye(4)):
        up, down = (expand_mean_omega(link, cuts + side * step, tasks) for side in (1, -1))
        assert (up.value - down.value) / 2e-5 == pytest.approx(here.gradient[index], abs=1e-8)
        assert (up.gradient - down.gradient) / 2e-5 == pytest.approx(here.hessian[index], abs=1e-8)


@each_link
@given(counts=st.lists(st.integers(1, 1000), min_size=2, max_size=21), mean=means, spread=spreads)
def test_cuts_give_the_shares_that_were_asked_for(key, counts, mean, spread):
    link, tasks = LINKS[key], Attractiveness.normal(mean, spread)
    shares = expected_shares(link, cuts_for_shares(link, counts, tasks), tasks)
    assert shares == pytest.approx(np.array(counts) / sum(counts), abs=1e-9)


def test_the_fewest_points_follow_the_published_table():
    assert fewest_points("logit", "equal_shares", 0.95, 0.5) == 5
    assert fewest_points("cloglog", "equal_shares", 0.84, 0.5) == 7
    assert fewest_points("cloglog", "equal_shares", 0.99, 0.5) is None


def test_cuts_lose_information_when_the_tasks_drift_away():
    kept = [ceiling_share("cloglog", "optimal", 5, 0.5, drift) for drift in (-2, 0, 2)]
    assert kept[0] < kept[1] > kept[2]


def test_a_pilot_may_give_counts_and_leave_categories_empty():
    scenario = Scenario()
    conventional = placements(scenario)["conventional"].cuts
    assert pilot_cuts(scenario, [70, 46, 46, 24, 14]) == pytest.approx(conventional)
    cuts = pilot_cuts(scenario, [0, 50, 0, 50, 0])
    assert np.isfinite(cuts).all() and np.all(np.diff(cuts) > 0)


@pytest.mark.parametrize("counts", [[1], [5, -1, 2], [0, 9, 0], [1, np.nan], [1] * 22])
def test_senseless_pilots_are_refused(counts):
    with pytest.raises(InputError, match="hare"):
        pilot_cuts(Scenario(), counts)


def test_a_point_is_added_to_the_largest_category_and_the_idlest_cut_is_removed():
    scenario = Scenario()
    cuts = placements(scenario)["conventional"].cuts
    assert assess(scenario, with_another_cut(scenario, cuts)).shares[:2] == pytest.approx(0.175)
    assert without_a_cut(scenario, np.append(cuts, 30)) == pytest.approx(cuts)
