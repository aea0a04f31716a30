import numpy as np
import pytest

from core.measurement.finding import find_structure
from tests.structures import FIVE_POINTS, drawn, fault, one_trait, table, with_cluster


def clusters(structure):
    kept = {pair.kept for pair in structure.redundant}
    return {
        frozenset([name, *(pair.dropped for pair in structure.redundant if pair.kept == name)])
        for name in kept
    }


def test_a_pair_that_would_capture_the_trait_counts_once():
    found = find_structure(fault("redundant-pair"))
    assert found.source == "one" and clusters(found) == {frozenset(["q1", "q2"])}
    assert found.redundant[0].correlation == pytest.approx(0.78, abs=0.01)
    assert found.no_trait == () and max(found.loadings[f"q{n}"] for n in (1, 3, 4)) < 0.5


def test_copies_count_once_even_among_three_items_or_mirrored():
    assert find_structure(fault("duplicate-item")).dropped == ("q_2",)
    values = drawn(one_trait(0.7, 0.7, 0.7), 100, seed=0)
    values[:, 2] = -values[:, 0]
    values[:10, 0] = np.nan
    (pair,) = find_structure(table(values)).redundant
    assert (pair.kept, pair.dropped) == ("q3", "q1") and pair.correlation < -0.99


def test_items_that_are_all_one_leave_no_trait():
    found = find_structure(fault("all-straight-lined"))
    assert len(found.dropped) == 5 and found.no_trait == ("Trait",)


@pytest.mark.parametrize("cuts", [None, FIVE_POINTS])
@pytest.mark.parametrize("planted", [[[0, 1], [2, 3]], [[0, 1, 2]], [[0, 1, 2, 3]]])
def test_several_pairs_and_larger_clusters_are_found(planted, cuts):
    matrix = one_trait(*[0.55] * 10)
    for items in planted:
        matrix = with_cluster(matrix, items, 0.9)
    values = drawn(matrix, 1000, seed=0) * [-1, *[1] * 9]
    found = find_structure(table(values, cuts), count=1)
    assert clusters(found) == {frozenset(f"q{item + 1}" for item in own) for own in planted}


def test_a_milder_overlap_is_named_and_both_items_stay():
    values = drawn(with_cluster(one_trait(*[0.7] * 6), [0, 1], 0.75), 5000, seed=0)
    found = find_structure(table(values))
    assert [(pair.first, pair.second) for pair in found.overlapping] == [("q1", "q2")]
    assert found.redundant == ()


def test_very_good_items_are_not_redundant():
    scales = [(0.95, 0.92, *[0.4] * 6), (0.9, 0.9, 0.4, 0.4), (0.95, 0.95, 0.3), (0.97,) * 5]
    flags = [
        bool(find_structure(table(drawn(one_trait(*loadings), persons, seed))).redundant)
        for loadings in scales
        for persons in (80, 500)
        for seed in range(10)
    ]
    # About 1 in 500 is flagged, so three of 80 have a chance under 1 in 1,000.
    assert sum(flags) <= 2
