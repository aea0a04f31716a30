import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.slider.answers import Answers
from core.slider.families.registry import CORE_MODELS, FAMILIES
from core.slider.lab.request import PRESETS, LabRequest
from core.slider.lab.tables import Condition, draw_table
from core.tables.interpret import interpret
from core.tables.read import read_table
from core.tables.reading import Reading
from tests.records import round_trip
from tests.seeds import seeded

CLEAN = Condition(generator="samejima", persons=2000, items=10)


def answers(condition):
    return draw_table(condition, 1, seeded()).answers.x


def is_near(cells, share):
    return abs(cells.mean() - share) < 4 * np.sqrt(share * (1 - share) / cells.size)


def test_inflation_forces_its_share_to_each_bound_and_leaves_the_rest():
    clean, inflated = answers(CLEAN), answers(CLEAN.replace(inflation=0.1))
    assert is_near(inflated == 0, 0.1)
    assert is_near(inflated == 1, 0.1)
    inside = (inflated > 0) & (inflated < 1)
    assert np.array_equal(inflated[inside], clean[inside])


def test_random_heaping_ignores_the_answer():
    clean, heaped = answers(CLEAN), answers(CLEAN.replace(heaping=0.4))
    moved = heaped != clean
    assert all(is_near(moved & (heaped == anchor), 0.08) for anchor in (0, 0.25, 0.5, 0.75, 1))
    assert abs(np.corrcoef(clean[moved], heaped[moved])[0, 1]) < 4 / np.sqrt(moved.sum())


def test_snapping_moves_an_answer_to_its_nearest_anchor():
    clean, heaped = answers(CLEAN), answers(CLEAN.replace(heaping=0.4, anchor="nearest"))
    moved = heaped != clean
    assert is_near(moved, 0.4)
    assert set(heaped[moved]) == {0, 0.25, 0.5, 0.75, 1}
    assert np.abs(heaped - clean).max() <= 0.125


def test_a_table_follows_from_its_condition_replication_and_seed():
    alone = LabRequest(generators=("mueller",), persons=(1000,), items=(8,), steps=None)
    among_others = LabRequest.checked(preset="grid").table(15, 3).answers.x
    assert np.array_equal(alone.table(1, 3).answers.x, among_others)
    assert not np.array_equal(alone.table(1, 4).answers.x, among_others)
    assert not np.array_equal(alone.replace(seed=2).table(1, 3).answers.x, among_others)


@given(
    st.builds(
        Condition,
        generator=st.sampled_from(list(FAMILIES)),
        persons=st.integers(40, 300),
        items=st.integers(3, 12),
        steps=st.sampled_from([None, 6, 10, 20, 100, 1000]),
        inflation=st.sampled_from([0, 0.1, 0.4]),
        heaping=st.sampled_from([0, 0.4, 0.9]),
        anchor=st.sampled_from(["random", "nearest"]),
    )
)
def test_a_downloaded_table_is_read_back_as_it_was_fitted(condition):
    table = draw_table(condition, 1, seeded())
    content = table.frame().to_csv(index=False).encode()
    responses = interpret(read_table(content, "table.csv", Reading()), Reading())
    assert responses.kind == "slider"
    assert responses.names == table.answers.names
    assert {(item.low, item.high) for item in responses.items} == {(0, 100)}
    np.testing.assert_allclose(Answers.of(responses).x, table.answers.x, atol=1e-9)


def test_the_grid_is_the_published_design():
    conditions = LabRequest.checked(preset="grid").conditions
    assert len(conditions) == 18
    assert len({one for one in conditions if one.is_clean}) == 16
    start = Condition(generator="beta_fixed", persons=300, items=8)
    assert conditions[16:] == [start.replace(inflation=0.1), start.replace(heaping=0.4)]


def test_distortions_cross_with_every_size_and_with_each_other():
    request = LabRequest(items=(4, 8), inflation=(0.2, 0, 0.1), heaping=(0.4,), together=True)
    assert len(set(request.conditions)) == 2 * (1 + 2 + 1 + 2)


def test_the_generator_is_fitted_unless_the_protocol_cannot():
    request = LabRequest(generators=("heaped",))
    assert request.fitted_models == (*CORE_MODELS, "heaped")
    assert request.replace(protocol="published").fitted_models == CORE_MODELS


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_stored_as_its_fields(preset):
    request = LabRequest.checked(preset=preset, seed=5)
    assert round_trip(request) == request == LabRequest(**PRESETS[preset], seed=5)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"generators": ["nonesuch"]}, "no model nonesuch"),
        ({"generators": []}, "at least one generator"),
        ({"preset": "nonesuch"}, "grid, illustration"),
        ({"persons": [10]}, "Persons.*40"),
        ({"inflation": [10]}, "Inflation.*0.4"),
        ({"heaping": [float("nan")]}, "Heaping"),
        ({"hidden_share": 1}, "Hidden share"),
        ({"bins": 1}, "Bins must be"),
        ({"steps": 10, "bins": 20}, "10 steps cannot fill 20 bins"),
        ({"protocol": "published", "bins": "native"}, "published protocol"),
        ({"protocol": "published", "models": ["heaped"]}, "no estimator for heaped"),
        ({"persons": [20_000], "items": [100]}, "N × J comes to 2,000,000"),
        ({"persons": range(40, 9000), "items": range(3, 100)}, "number of conditions"),
        ({"preset": "grid", "replications": 1000}, "limit is 50,000"),
        ({"persons": [20_000], "items": [25], "replications": 200}, "over all fits"),
    ],
)
def test_a_refusal_names_its_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        LabRequest.checked(**fields)


@pytest.mark.parametrize("numbers", [(0, 1), (2, 1), (1, 0), (1, 11)])
def test_only_the_study_s_own_tables_are_given(numbers):
    with pytest.raises(InputError, match="numbered 1 to"):
        LabRequest().table(*numbers)
