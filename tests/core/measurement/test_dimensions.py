import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.measurement.finding import find_structure
from core.measurement.keying import running_against
from core.tables.interpret import load
from tests.records import round_trip
from tests.structures import (
    FIVE_POINTS,
    drawn,
    fault,
    implied,
    one_trait,
    partition,
    shuffled,
    simple,
    table,
    thinned,
)

THREE = drawn(implied(simple(*[[0.75] * 4] * 3), 0.3), 1000, seed=0)
TRUTH = {frozenset(f"q{4 * trait + n}" for n in (1, 2, 3, 4)) for trait in range(3)}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("path", "trait"),
    [
        ("likert/hsq_openpsychometrics.csv", lambda name: int(name[1:]) % 4),
        ("likert/psych_bfi.csv", lambda name: name[0]),
        ("instrument/ipip6_sliders.csv", lambda name: name[0]),
        ("instrument/promis_anxiety_groups.csv", lambda name: 0),
        ("slider/ai_fear_doctor.csv", lambda name: 0),
        ("slider/estcrm_epia.csv", lambda name: 0),
    ],
)
def test_public_tables_show_their_dimensions_without_names(public_data, path, trait, seed):
    hidden, names = shuffled(load(public_data / path), seed, hide=True)
    found = find_structure(hidden, seed=seed)
    truth = {frozenset(n for n in names.values() if trait(n) == trait(m)) for m in names.values()}
    assert partition(found, names) == truth
    assert found.redundant == () and found.no_trait == ()


@pytest.mark.parametrize("count", [1, 2, 3])
def test_too_few_dimensions_make_no_item_redundant(public_data, count):
    found = find_structure(load(public_data / "instrument/ipip6_sliders.csv"), count=count)
    assert found.mixed and found.redundant == ()


def test_names_that_the_answers_partly_contradict_stay(public_data):
    found = find_structure(load(public_data / "likert/teacher_beliefs.csv"))
    assert found.source == "names" and list(found.dimensions) == ["Bm", "Bl", "Bp"]


APART = np.repeat([-1.6, 1.6], 6)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: table(x + APART, FIVE_POINTS),
        lambda x: table(x + np.linspace(-2.2, 2.2, 12), [0]),
        lambda x: table(1 / (1 + np.exp(-2 * (x + APART)))),
        lambda x: table((x + APART).clip(-1, 1)),
        lambda x: table(x * np.sign(APART), FIVE_POINTS),
    ],
    ids=["skewed", "easy and hard", "skewed sliders", "piled sliders", "half reversed"],
)
def test_the_form_of_the_answers_makes_no_dimension(make):
    found = find_structure(make(drawn(one_trait(*[0.8] * 12), 1500, seed=0)))
    assert (found.source, found.suggested, found.redundant) == ("one", 1, ())


@pytest.mark.parametrize("wording", [[0.25] * 12, [0] * 7 + [0.55] * 5])
def test_wording_makes_no_dimension_before_or_after_reversing(wording):
    loadings = np.column_stack([[0.7] * 7 + [-0.7] * 5, wording])
    responses = table(drawn(implied(loadings), 3000, seed=0), FIVE_POINTS)
    found = find_structure(responses)
    assert found.suggested == 1 and found.against == responses.names[7:]
    keyed = find_structure(responses.mirrored(found.against))
    assert keyed.suggested == 1 and keyed.against == ()


def test_opposed_subscales_are_two_with_or_without_names():
    responses = fault("opposed-subscales")
    found = find_structure(responses)
    assert list(found.dimensions) == ["calm", "worry"] and found.against == ()
    hidden, names = shuffled(responses, 0, hide=True)
    assert partition(find_structure(hidden), names) == partition(found)
    assert running_against(responses) == running_against(hidden) == []


def test_found_dimensions_are_named_by_a_stem_or_a_number():
    names = ["calm_1", "calm_2", "calm_3", "rested", *(f"q{n}" for n in range(5, 13))]
    found = find_structure(table(THREE, names=names))
    assert list(found.dimensions) == ["calm", "Trait 1", "Trait 2"] and found.source == "answers"
    assert found.dimensions["Trait 1"] == ("q5", "q6", "q7", "q8")
    (scree,) = round_trip(found).screes
    assert (scree.eigenvalues > scree.parallel).sum() == 3 and scree.pattern.shape == (12, 3)


def test_an_item_that_loads_nowhere_is_placed_and_reported():
    found = find_structure(table(drawn(implied(simple([0.7] * 4, [0.7] * 4 + [0.18])), 3000, 0)))
    assert found.nowhere == ("q9",) and "q9" in found.dimensions["Trait 2"]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 6])
def test_a_count_is_obeyed(count):
    found = find_structure(table(THREE, dimensions="aaaaaabbbbbb", given=True), count=count)
    assert len(found.dimensions) == count and found.suggested == 3
    assert min(map(len, found.dimensions.values())) >= 2
    assert found.source == ("one" if count == 1 else "answers")
    assert bool(found.mixed) == (count < 3)


@pytest.mark.parametrize("count", [0, 7])
def test_an_impossible_count_is_refused(count):
    with pytest.raises(InputError, match="from 1 to 6 dimensions"):
        find_structure(table(THREE), count=count)


def test_a_misplaced_item_is_reported_and_stays():
    found = find_structure(table(THREE, dimensions="aaabbbbbcccc"))
    assert found.source == "names" and found.misplaced == {"q4": "a"}
    assert "q4" in found.dimensions["b"]


def test_names_that_cut_across_the_answers_go_unless_the_user_gave_them():
    found = find_structure(table(THREE, dimensions="ab" * 6))
    assert found.overruled and found.source == "answers" and partition(found) == TRUTH
    given = find_structure(table(THREE, dimensions="ab" * 6, given=True))
    assert (given.source, list(given.dimensions), given.overruled) == ("user", ["a", "b"], False)
    assert [(pair.first, pair.second) for pair in given.alike] == [("a", "b")]
    assert given.redundant == ()


def test_names_that_only_divide_one_trait_go():
    values = drawn(one_trait(*[0.75] * 8), 2000, seed=0)
    found = find_structure(table(values, dimensions="aaaabbbb"))
    assert found.overruled and found.source == "one"


def test_a_user_can_say_that_there_are_no_dimensions():
    found = find_structure(table(THREE, given=True))
    assert (found.source, found.mixed, found.suggested) == ("user", ("Trait",), 3)


@pytest.mark.parametrize(
    ("dimensions", "placed"),
    [
        ("aaa bbbbcccc", ("q4",)),
        ("aaazbbbbcccc", ("q4",)),
        ("aaa bbb ccc ", ("q4", "q8", "q12")),
        ("aaaabbbb    ", ("q9", "q10", "q11", "q12")),
    ],
)
def test_items_without_a_dimension_join_one_or_make_their_own(dimensions, placed):
    found = find_structure(table(THREE, dimensions=dimensions, given=True))
    assert partition(found) == TRUTH and found.placed == placed and found.source == "user"


@st.composite
def awkward_tables(draw):
    """Small, sparse, lopsided, with constant, empty and copied items and stray dimensions."""
    items, seed = draw(st.integers(1, 12)), draw(st.integers(0, 10**6))
    values = THREE[: draw(st.sampled_from([2, 5, 30, 300])), :items].copy()
    values *= np.random.default_rng(seed).choice([-1, 1], items)
    values[:, draw(st.integers(0, items - 1))] = draw(st.sampled_from([1, np.nan, values[:, 0]]))
    return table(
        thinned(values, draw(st.sampled_from([0.1, 0.5, 1])), seed),
        cuts=draw(st.sampled_from([None, FIVE_POINTS, (1.5,)])),
        dimensions=draw(st.none() | st.text("ab c", min_size=items, max_size=items)),
        given=draw(st.booleans()),
    )


@pytest.mark.filterwarnings("error")
@given(awkward_tables())
def test_any_table_gets_a_whole_structure_whatever_the_order_of_its_columns(responses):
    found, other = find_structure(responses), find_structure(shuffled(responses, 0)[0])
    assert sorted(sum(found.dimensions.values(), ())) == sorted(responses.names)
    assert sorted(sum(found.booklets, ())) == sorted(found.dimensions)
    assert all(abs(loading) <= 1 for loading in found.loadings.values())
    assert all(found.loadings[name] < 0 for name in found.against)
    assert partition(found) == partition(other)
    for field in ("against", "dropped", "no_trait", "nowhere"):
        assert set(getattr(found, field)) == set(getattr(other, field))
    assert set(running_against(responses)) <= set(responses.names)
