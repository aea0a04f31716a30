"""Tables with little in common: unlinked items, thin links, and no trait at all."""

import numpy as np
import pytest

from core.measurement.finding import find_structure
from tests.structures import FIVE_POINTS, drawn, fault, implied, one_trait, simple, table, thinned


def in_booklets(values, *booklets):
    """Each booklet is a number of persons and the items that they answer."""
    answers, start = np.full_like(values, np.nan), 0
    for persons, items in booklets:
        answers[start : start + persons, items] = values[start : start + persons, items]
        start += persons
    return answers


ONE = drawn(one_trait(*[0.75] * 12), 900, seed=0)


@pytest.mark.parametrize("count", [None, 1])
def test_unlinked_booklets_are_dimensions_of_their_own(count):
    found = find_structure(fault("unlinked-booklets"), count=count)
    assert found.booklets == (("Trait 1",), ("Trait 2",), ("Trait 3",))
    assert found.dimensions["Trait 2"] == ("q_5", "q_6", "q_7", "q_8")
    assert (found.linked == np.eye(3)).all() and found.no_trait == ()


@pytest.mark.parametrize(("both", "names"), [(3, ["a 1", "a 2"]), (40, ["a"])])
def test_a_few_persons_do_not_link_even_a_named_dimension(both, names):
    values = in_booklets(ONE, (400, np.s_[:6]), (400, np.s_[6:]), (both, np.s_[:]))
    found = find_structure(table(values, dimensions="a" * 12, given=True))
    assert list(found.dimensions) == names and len(found.booklets) == len(names)


def test_anchor_items_link_booklets_and_make_no_dimension():
    values = in_booklets(ONE, *((300, np.r_[:3, start : start + 3]) for start in (3, 6, 9)))
    found = find_structure(table(values, FIVE_POINTS))
    assert found.booklets == (("Trait",),)
    assert list(found.loadings.values()) == pytest.approx([0.75] * 12, abs=0.15)


def test_dimensions_can_be_linked_only_through_a_third():
    values = drawn(implied(simple(*[[0.75] * 4] * 3), 0.3), 900, seed=0)
    values = in_booklets(values, (450, np.s_[:8]), (450, np.s_[4:]))
    found = find_structure(table(values, dimensions="aaaabbbbcccc"))
    assert found.booklets == (("a", "b", "c"),) and found.unlinked == (("a", "c"),)


@pytest.mark.parametrize("name", ["sparse-sliders", "sparse-likert"])
def test_two_answers_a_person_are_linked_and_show_one_trait(name):
    found = find_structure(fault(name))
    assert found.booklets == (("Trait",),)
    assert found.no_trait == found.against == found.nowhere == found.redundant == ()


def test_a_weak_trait_shows_in_a_large_bank_of_seldom_answered_items():
    values = thinned(drawn(one_trait(*[0.55] * 200), 1500, seed=0), 0.03, seed=0)
    found = find_structure(table(values))
    assert found.booklets == (("Trait",),) and found.no_trait == ()


def test_noise_has_no_trait_and_nothing_runs_against_it():
    found = find_structure(fault("noise"))
    assert found.no_trait == ("Trait",) and found.against == found.undecided == ()


def test_the_trait_is_judged_for_each_dimension():
    values = drawn(implied(simple([0.4] * 5, [0] * 5)), 50_000, seed=0)
    assert find_structure(table(values, dimensions="aaaaabbbbb")).no_trait == ("b",)


@pytest.mark.slow
def test_noise_seldom_passes_for_a_trait_and_a_weak_trait_seldom_for_noise():
    def without_trait(matrix, persons):
        tables = (table(drawn(matrix, persons, seed)) for seed in range(100))
        return sum(bool(find_structure(responses).no_trait) for responses in tables)

    # Each errs about once in 100, and seven errors have a chance under 1 in 5,000.
    assert without_trait(np.eye(6), 100) >= 94
    assert without_trait(one_trait(*[0.4] * 5), 200) <= 6
