import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.design import cuts, points, respondents
from components.widgets.frame import frame
from core.design.links import LINKS
from core.errors import InputError


def shown(module, **values):
    return module.view({**module.WIDGET.defaults, **values})


def pressed(label, **values):
    preset = next(preset for preset in cuts.WIDGET.presets if preset.label == label)
    return {**values, **preset.apply({**cuts.WIDGET.defaults, **values})}


def test_the_fewest_points_are_named():
    view = shown(points, target=95)
    assert view.facts["Logit, equal shares"] == "5 points"
    assert view.facts["Cloglog, equal shares"] == "over 21 points"
    assert view.table["points"] == list(range(2, 12))


def test_the_plot_grows_to_the_length_that_is_needed():
    view = shown(points, target=92)
    assert view.table["points"][-1] == view.numbers["cloglog_equal_shares_fewest"] > 11


def test_the_mean_matters_only_when_the_cuts_stay():
    typical = shown(points).numbers
    assert shown(points, mean=2.3).numbers == typical
    assert shown(points, mean=2.3, fixed=True).numbers["logit_optimal_5"] < 0.9


@pytest.mark.parametrize(
    ("label", "omega"),
    [
        ("Optimal", "0.8940"),
        ("Equal shares", "0.7774"),
        ("Conventional labels", "0.6367"),
        ("Best binary", "0.5693"),
    ],
)
def test_presets_show_the_published_values(label, omega):
    assert shown(cuts, **pressed(label, cuts=(0.0, 1.0, 2.0, 3.0))).facts["Mean ω"] == omega


def test_the_label_of_an_almost_empty_category_may_stand_in_the_margin():
    traces = shown(cuts, cuts=(-9.0, 0.0, 1.0)).figures[0]["data"]
    (labels,) = (trace for trace in traces if trace["mode"] == "text")
    assert labels["text"][0] == "0%" and labels["cliponaxis"] is False


def test_a_preset_is_a_way_out_of_a_senseless_pilot():
    with pytest.raises(InputError):
        shown(cuts, pilot=(5.0,))
    assert shown(cuts, **pressed("Optimal", pilot=(5.0,))).facts["Of the optimum"] == "100.0%"


def test_a_pilot_sets_the_cuts_under_either_link():
    view = shown(cuts, link="logit", pilot=(35, 23, 23, 12, 7), cuts=(0.0,))
    assert view.facts["Mean ω"] == "0.3052" and len(view.corrected["cuts"]) == 4


def test_typed_cuts_are_put_in_order():
    assert shown(cuts, cuts=(2.0, -1.0, 2.0)).corrected == {"cuts": (-1.0, 2.0)}


@given(
    link=st.sampled_from(list(LINKS)),
    typed=st.lists(st.floats(-50, 50), min_size=1, max_size=20),
    mean=st.floats(-20, 20),
    spread=st.sampled_from([0, 0.5, 4]),
    label=st.sampled_from([preset.label for preset in cuts.WIDGET.presets]),
)
@pytest.mark.filterwarnings("error")
def test_any_cuts_can_be_drawn_and_any_button_pressed(link, typed, mean, spread, label):
    values = {"link": link, "cuts": tuple(typed), "mean": mean, "spread": spread}
    view = shown(cuts, **values)
    assert np.isfinite(list(view.numbers.values())).all()
    assert 0 <= view.numbers["of_optimum"] <= 1 + 1e-9
    assert json.loads(frame(cuts.WIDGET, view))["words"]["extra"]["cuts"]
    if label not in view.hidden:
        assert np.isfinite(shown(cuts, **pressed(label, **values)).numbers["omega"])


def test_a_drag_leaves_the_axes_alone():
    before, after = (shown(cuts, cuts=(0.0, last)).figures for last in (0.61, 2.0))
    assert [figure["layout"] for figure in before] == [figure["layout"] for figure in after]


def test_the_sample_scales_with_the_target_and_the_design_effect():
    needed = shown(respondents, target=0.02).numbers["needed"]
    assert shown(respondents, target=0.01).numbers["needed"] == pytest.approx(4 * needed, abs=4)
    inflated = shown(respondents, target=0.02, design_effect=2).numbers["needed"]
    assert inflated == pytest.approx(2 * needed, abs=2)
    assert shown(respondents, respondents=needed).numbers["standard_error"] <= 0.02


def test_conventional_labels_have_five_points():
    view = shown(respondents, placement="conventional", points=9)
    assert view.numbers == shown(respondents, placement="conventional").numbers
    assert view.numbers["saving"] < view.numbers["omega_gain"] / 3


@pytest.mark.parametrize(
    ("typed", "pilot"),
    [
        ("1,200, 800, 950", (1200, 800, 950)),
        ("1,200 800 2,000,000", (1200, 800, 2e6)),
        ("35%, 23%", (35, 23)),
        ("35,5 %; 64,5 %", (35.5, 64.5)),
        ("120,340,200", (120, 340, 200)),
    ],
)
def test_a_pilot_is_read_as_people_type_it(typed, pilot):
    assert cuts.WIDGET.read({"pilot": typed})["pilot"] == pilot


def test_the_planner_follows_the_attributes_that_are_typed():
    view = shown(
        respondents, attributes="Size: S, M (0.5), L\nCost: 10,000 to 30,000 (-0,0001 each)"
    )
    assert view.extra["part_worths"] == ["Size=M", "Size=S", "Cost per 10,000"]
    assert view.corrected["part_worth"] in view.extra["part_worths"]
    assert "price_spread" in shown(respondents, attributes="Size: S, M").hidden


def test_more_tasks_cannot_stand_in_for_respondents_who_differ():
    def saved(sd):
        few, many = (
            shown(respondents, part_worth_sd=sd, tasks=n).numbers["needed"] for n in (15, 30)
        )
        return many / few

    assert saved(0) == pytest.approx(0.5, abs=0.01) and saved(1) > 0.75
