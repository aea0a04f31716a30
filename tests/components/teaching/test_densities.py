import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from components.teaching.densities import DENSITIES, SAMPLE_SIZE
from components.teaching.models import MODELS
from core.slider.families.registry import FAMILIES, PARAMETERS

EDGE = 1e-9


def view(**values):
    return DENSITIES.view({**DENSITIES.defaults, **values})


def traces(shown, **wanted):
    found = shown.figures[0]["data"]
    return [t for t in found if all(t.get(name) == value for name, value in wanted.items())]


def read_off(shown, trace):
    """A trace's heights, as one reads them off the axis's labels."""
    (axis,) = traces(shown, name="Axis")
    slope, zero = np.polyfit(axis["y"], [float(label) for label in axis["text"]], 1)
    assert zero == pytest.approx(0, abs=1e-9)
    return slope * np.asarray(trace["y"])


def quadrature():
    """Gauss-Legendre pieces that shrink toward both bounds and leave out the last EDGE of each."""
    near = np.geomspace(EDGE, 0.01, 70)
    inside = np.unique(np.r_[near, np.arange(1, 100) / 100, 1 - near].round(14))
    stretches = (np.linspace(-15, 0, 301), inside, np.linspace(1, 16, 301))
    low, high = (np.concatenate([s[part] for s in stretches]) for part in (np.s_[:-1], np.s_[1:]))
    nodes, weights = np.polynomial.legendre.leggauss(8)
    half = (high - low)[:, None] / 2
    return (low[:, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


NODES, WEIGHTS = quadrature()


def check_what_is_drawn(key, percentile, sliders):
    shown = view(models=(key,), percentile=percentile, **sliders)
    answers = FAMILIES[key].distribution(stats.norm.ppf(percentile / 100), **sliders)
    (curve,) = traces(shown, name=FAMILIES[key].label, mode="lines")
    for density in (read_off(shown, curve), curve["customdata"]):
        np.testing.assert_allclose(density, answers.density(curve["x"]), rtol=1e-9, atol=1e-300)

    stems = traces(shown, name=FAMILIES[key].label, mode="markers")
    positions, masses = stems[0]["customdata"].T if stems else np.empty((2, 0))
    # Floats cannot follow an infinite density into a bound, so the slivers there come whole.
    at_zero = answers.cdf(EDGE) - answers.cdf(0.0)
    at_one = answers.survival(1 - EDGE) - answers.survival(1.0) - masses[positions == 1].sum()
    weights = WEIGHTS * answers.density(NODES)
    assert weights.sum() + masses.sum() + at_zero + at_one == pytest.approx(1, abs=1e-6)

    mean = weights @ NODES + masses @ positions + at_one
    assert shown.numbers[f"{key}_mean"] == pytest.approx(mean, abs=1e-5)
    assert traces(shown, name="Mean")[0]["x"][0] == pytest.approx(
        np.clip(mean, -0.38, 1.38), abs=1e-5
    )
    off_the_scale = weights[(NODES < 0) | (NODES > 1)].sum()
    assert shown.numbers[f"{key}_outside"] == pytest.approx(off_the_scale, abs=1e-6)


@pytest.mark.parametrize("key", MODELS)
def test_at_every_corner_the_density_holds_all_answers_and_has_the_drawn_mean(key):
    parameters = MODELS[key].parameters
    for percentile, *corner in itertools.product((1, 99), *((p.low, p.high) for p in parameters)):
        sliders = dict(zip((p.name for p in parameters), corner, strict=True))
        check_what_is_drawn(key, percentile, sliders)


@given(
    st.integers(1, 99),
    st.fixed_dictionaries({name: st.floats(p.low, p.high) for name, p in PARAMETERS.items()}),
)
def test_and_so_it_does_between_the_corners(percentile, sliders):
    for key in MODELS:
        check_what_is_drawn(key, percentile, sliders)


def test_the_impossible_share_is_the_normal_tail():
    shown = view(percentile=84, a=0.3)
    mean = 0.5 + 0.3 * stats.norm.ppf(0.84)
    expected = stats.norm.sf(1, mean, 0.15) + stats.norm.cdf(0, mean, 0.15)
    assert f"{expected:.1%}" in shown.sentence
    assert shown.facts["Impossible, Naive linear"] == f"{expected:.1%}"


def test_a_u_shaped_beta_leaves_the_axis_alone():
    u_shaped = view(tau=-2)
    assert traces(u_shaped, name="Beta IRT")[0]["y"].max() > 1000
    assert traces(u_shaped, name="Axis")[0]["text"] == traces(view(), name="Axis")[0]["text"]


def test_a_narrow_peak_raises_the_axis():
    narrow = view(sigma_linear=0.05)
    top = {"y": narrow.figures[0]["layout"]["yaxis"]["range"][1]}
    assert read_off(narrow, top) > stats.norm.pdf(0, scale=0.05)
    assert narrow.figures[0]["layout"] == view().figures[0]["layout"]


def press(label, values):
    (preset,) = (preset for preset in DENSITIES.presets if preset.label == label)
    return {**values, **preset.apply({**DENSITIES.defaults, **values})}


def test_pinned_curves_stay_while_the_sliders_move():
    start = {"models": ("beta_item",), "tau": 3.0}
    moved = view(**{**press("Pin these curves", start), "tau": -1.0, "models": ("linear",)})
    (ghost,) = traces(moved, name="Pinned")
    (curve,) = traces(view(**start), name="Beta IRT")
    np.testing.assert_allclose(read_off(moved, ghost), curve["customdata"])


def test_samples_follow_the_density_and_change_with_each_draw():
    values, drawn = {"models": ("beta_item",), "percentile": 80}, []
    for _ in range(20):
        values = press("Draw a sample", values)
        drawn.append(traces(view(**values), mode="markers")[0]["x"])
    assert len(np.unique(drawn)) == 20 * SAMPLE_SIZE
    theta = stats.norm.ppf(0.8)
    truth = stats.beta(np.exp((1 + theta) / 2), np.exp((1 - theta) / 2))
    assert stats.kstest(np.ravel(drawn), truth.cdf).pvalue > 0.001


def test_sliders_of_models_that_are_off_are_hidden():
    assert {"gamma0", "heaping"} <= set(view().hidden)
    hidden = view(models=("inflated_beta",)).hidden
    assert "lambda" in hidden
    assert not {"gamma0", "tau", "a", "b"} & set(hidden)


def test_no_model_is_a_view_too():
    assert "Switch a model on" in view(models=()).sentence


@pytest.mark.parametrize("percentile", [1, 30, 50, 99])
def test_the_labels_of_stems_at_one_place_stand_apart(percentile):
    shown = view(models=tuple(MODELS), percentile=percentile, b=-1)
    top = shown.figures[0]["layout"]["yaxis"]["range"][1]
    labels = [
        (x, y / top)
        for trace in traces(shown, name="Share")
        for x, y, text in zip(trace["x"], trace["y"], trace["text"], strict=True)
        if text
    ]
    assert len(labels) > len({x for x, _ in labels})
    assert all(0 < y < 1 for _, y in labels)
    assert all(
        a[0] != b[0] or abs(a[1] - b[1]) > 0.08 for a, b in itertools.combinations(labels, 2)
    )
