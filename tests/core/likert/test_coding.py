import numpy as np
import pytest

from core.errors import InputError
from core.likert.coded import MISSING
from core.likert.coding import code
from core.likert.models import Specification
from core.likert.simulation import TrueItem, simulate

PLAIN, CORRELATED = Specification(), Specification(structure="correlated")
BY_SITE = Specification(dif=("site",))


def table(dimensions="aabb", persons=60, site=None, thresholds=(-1, 0, 1)):
    items = [
        TrueItem(name=f"q{number}", thresholds=thresholds, dimension=dimension.strip())
        for number, dimension in enumerate(dimensions)
    ]
    responses, _ = simulate(items, persons, seed=0)
    return (
        responses.replace(covariates=responses.covariates | {"site": site}) if site else responses
    )


def with_answers(responses, where, value):
    answers = responses.answers.copy()
    answers[where] = value
    return responses.replace(answers=answers)


@pytest.mark.parametrize(
    ("responses", "specification", "message"),
    [
        (
            table().replace(items=[item.replace(categories=()) for item in table().items]),
            PLAIN,
            "slider answers",
        ),
        (table("aaab"), CORRELATED, "Dimension b has only one item, q3"),
        (table("aaaa"), CORRELATED, "at least two dimensions"),
        (table("aabb "), CORRELATED, "no dimension: q4"),
        (table("a"), PLAIN, "at least 2 items"),
        (table(persons=9), PLAIN, "at least 10 persons"),
        (with_answers(table(), np.s_[:], np.nan), PLAIN, "at least 2 items"),
        (with_answers(table(), np.s_[:], 2), PLAIN, "2 items whose answers vary"),
        (with_answers(table(), (0, 2), 2.5), PLAIN, "2.5 is not a category of q2"),
        (table(persons=600, thresholds=tuple(np.linspace(-2, 2, 11))), PLAIN, "12 categories"),
        (table("a" * 201), PLAIN, "201 items, and the limit is 200"),
        (table(), BY_SITE, "no covariate site"),
        (table(site=("x",) * 60), BY_SITE, "site has only one level"),
        (table(site=(None,) * 60), BY_SITE, "site has no level"),
        (table(persons=300, site=tuple(map(str, range(300)))), BY_SITE, "site has 300 levels"),
        (table(site=tuple("xy" * 30)), Specification(dif=("group", "site")), "same way"),
        (table(), Specification(dif=("group",), references={"group": "C"}), "one of A and B"),
        (with_answers(table(), np.s_[1::2], 4), Specification(dif=("group",)), "group is B"),
    ],
)
def test_refusals_name_their_cause(responses, specification, message):
    with pytest.raises(InputError, match=message):
        code(responses, specification)


def test_a_category_that_nobody_chose_is_left_out_with_a_note():
    responses = table()
    coded = code(with_answers(responses, responses.answers == 2, 1), PLAIN)
    assert coded.items[0].categories == (1, 3, 4)
    np.testing.assert_array_equal(coded.categories.T, np.maximum(responses.answers - 2, 0))
    assert "Nobody chose 2" in coded.notes[0]


def test_persons_leave_for_a_missing_or_rare_level_and_are_counted():
    responses = table(site=(None, None, "rare", *"x" * 20, *"y" * 37))
    responses = with_answers(with_answers(responses, 10, np.nan), (3, 0), np.nan)
    coded = code(responses, BY_SITE)
    assert coded.rows.tolist() == [row for row in range(3, 60) if row != 10]
    assert coded.categories[0, 0] == MISSING
    assert coded.answered.without_covariate == 3
    assert [(level.name, level.reference, level.persons) for level in coded.levels] == [
        ("x", "y", 19)
    ]
    assert len(coded.notes) == 2
    assert code(responses, PLAIN).answered.persons == 59


@pytest.mark.parametrize(
    ("dimensions", "persons", "fitted"),
    [("a" * 101, 5000, 1500), ("aabbccdd", 17_000, 4500), ("aabbccdd", 15_000, 15_000)],
)
def test_past_a_limit_a_sample_is_fitted_with_every_dimension(dimensions, persons, fitted):
    coded = code(table(dimensions, persons), CORRELATED if "b" in dimensions else PLAIN)
    assert (coded.persons, len(coded.dimensions)) == (fitted, len(set(dimensions)))
    assert coded.answered.sampled_from == (persons if fitted < persons else 0)
    assert coded.rows.mean() == pytest.approx(persons / 2, abs=4 * persons / (12 * fitted) ** 0.5)


def test_a_sample_keeps_a_small_group_whole():
    responses = table("aabbccdd", 17_000, site=("few",) * 8 + ("many",) * 16_992)
    coded = code(responses, BY_SITE.replace(structure="correlated"))
    assert coded.levels[0].persons == 8 and coded.answered.without_covariate == 0
