import pytest

from core.likert.marginal import glance
from core.likert.models import Specification
from core.likert.simulation import TrueItem, simulate
from core.likert.workflow.hopeless import beaten_link, no_general_trait
from tests.likert_runs import instrument
from tests.seeds import seeded


@pytest.mark.parametrize(("correlation", "hopeless"), [(-0.5, True), (0.1, False)])
def test_opposed_traits_rule_out_a_general_one(correlation, hopeless):
    responses = instrument(persons=600, correlation=correlation)
    found = glance(responses, Specification(structure="correlated"))
    assert bool(no_general_trait(found)) == hopeless


@pytest.mark.parametrize(
    ("link", "other"), [("cumulative", "adjacent"), ("adjacent", "cumulative")]
)
def test_the_true_link_is_never_ruled_out_and_the_other_is_with_enough_answers(link, other):
    thresholds = (-1.2, -0.8, -0.4, 0, 0.4, 0.8, 1.2)
    items = [TrueItem(name=f"q{j}", discrimination=1.5, thresholds=thresholds) for j in range(10)]

    def beaten(persons):
        responses, _ = simulate(items, persons, seeded(0), link=link)
        return beaten_link([glance(responses, Specification(model=m)) for m in ("gpcm", "grm")])[0]

    assert beaten(200) != link and beaten(8000) == other
