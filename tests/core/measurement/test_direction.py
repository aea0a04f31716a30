import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.measurement.finding import find_structure
from core.measurement.keying import running_against
from core.tables.interpret import load
from tests.folders import ROOT
from tests.structures import FIVE_POINTS, drawn, implied, one_trait, simple, table

VALUES = drawn(one_trait(*[0.7] * 3, *[-0.7] * 5), 500, seed=0)
THREE, FIVE = ("q1", "q2", "q3"), ("q4", "q5", "q6", "q7", "q8")


def decided(responses, **options):
    found = find_structure(responses, **options)
    assert found.undecided == (("Trait",) if found.directions["Trait"] == "toss-up" else ())
    assert [name for name, value in found.loadings.items() if value < 0] == list(found.against)
    return found.against, found.directions["Trait"]


def test_the_larger_side_decides_and_a_close_call_is_told():
    assert decided(table(VALUES)) == (THREE, "toss-up")
    assert decided(table(VALUES[:, 1:])) == (("q1", "q2"), "majority")
    assert decided(table(VALUES[:, 3:])) == ((), "agreement")


def test_a_total_decides_before_marks_and_marks_before_the_larger_side():
    marked = table(VALUES, names=[*THREE, *(f"{name}_r" for name in FIVE)])
    assert decided(marked) == (marked.names[3:], "marks")
    total = VALUES @ ([1] * 3 + [-1] * 5)
    total[:50] = np.nan
    unrelated = np.arange(500.0)
    assert decided(table(VALUES), totals=[unrelated, total]) == (FIVE, "total")
    assert decided(marked, totals=[-total]) == (THREE, "total")
    assert decided(table(VALUES), totals=[unrelated]) == (THREE, "toss-up")


def test_a_total_never_reverses_a_whole_dimension():
    assert decided(table(VALUES[:, 3:]), totals=[-VALUES[:, 3:].sum(axis=1)])[0] == ()


def test_the_users_key_decides_first_even_if_it_is_incomplete():
    assert decided(table(VALUES).mirrored(FIVE)) == ((), "key")
    begun = table(VALUES).mirrored(["q4"])
    assert decided(begun, totals=[VALUES[:, 3:].sum(axis=1)]) == (FIVE[1:], "key")


def test_an_item_reversed_by_mistake_does_not_turn_the_rest():
    assert decided(table(VALUES[:, 3:]).mirrored(["q1"]))[0] == ("q1",)


@given(st.sets(st.integers(0, 5), max_size=2), st.sets(st.integers(6, 11), max_size=2))
def test_the_preview_and_the_analyses_key_unnamed_opposed_dimensions_alike(first, second):
    values = drawn(implied(simple([0.75] * 6, [0.75] * 6), -0.4), 1000, seed=0)
    values[:, list(first | second)] *= -1
    responses = table(values, FIVE_POINTS)
    turned = [responses.names[column] for column in sorted(first | second)]
    assert running_against(responses) == list(find_structure(responses).against) == turned
    assert running_against(responses.mirrored(turned)) == []


def test_an_unrelated_item_is_seldom_said_to_run_against():
    tables = (table(drawn(one_trait(*[0.7] * 5, 0), 60, seed)) for seed in range(100))
    # 2.5 are expected, and more than 10 have a chance of 1 in 20,000.
    assert sum(bool(running_against(responses)) for responses in tables) <= 10


@pytest.mark.parametrize("with_totals", [False, True])
def test_the_files_own_scores_give_the_humour_styles_their_direction(public_data, with_totals):
    path = public_data / "likert/hsq_openpsychometrics.csv"
    responses = load(path)
    found = find_structure(responses if with_totals else responses.replace(totals=()))
    affiliative = [name for name in found.against if name in found.dimensions["Trait 1"]]
    assert ("Trait 1" in found.undecided) != with_totals
    assert affiliative == (
        ["Q1", "Q9", "Q17", "Q25", "Q29"] if with_totals else ["Q5", "Q13", "Q21"]
    )


def test_the_preview_imports_nothing_slow():
    code = (
        "import sys, core.measurement.keying; sys.exit(bool({'numba', 'scipy'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
