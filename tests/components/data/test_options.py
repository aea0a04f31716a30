import pytest

from components.data import options
from core.runs.kinds import KINDS
from tests.tables import ratings, read

LIKERT = read(ratings(items=6).assign(group=["a", "b"] * 30))
SLIDERS = read(ratings(low=0, high=100))


@pytest.mark.parametrize(
    ("key", "fields", "carried"),
    [
        ("slider", {"bins": 10, "models": ["linear"], "traits": 1}, []),
        ("slider", {"bins": 7, "seed": 4, "turn": ["calm"]}, ["bins", "turn", "seed"]),
        ("likert", {}, []),
        ("likert", {"workflow": True, "model": "gpcm", "dif": ["group"]}, []),
        (
            "likert",
            {"dif": [], "drop": ["q1"], "merge": [{"codes": [1, 2]}]},
            ["merge", "drop", "dif"],
        ),
        ("check", {"ordinal": "gpcm", "traits": 2, "rename": {"a": "b"}}, ["rename"]),
    ],
)
def test_the_options_of_an_analysis_make_its_request_again(key, fields, carried):
    kind, responses = KINDS[key], SLIDERS if key == "slider" else LIKERT
    request = kind.request_type.checked(**fields)
    restored = options.options_of(kind, responses, request)
    assert list(restored[1]) == carried
    assert options.analysis_request(kind, responses, *restored) == request


def test_a_carried_choice_can_be_removed_or_overruled():
    kind, carried = KINDS["slider"], {"bins": 7, "seed": 4}
    assert options.still_carried(kind, carried, {"slider-carried": ["seed"]}) == {"seed": 4}
    assert options.still_carried(kind, carried, {"slider-carried": []}) == {}
    assert options.analysis_request(kind, SLIDERS, {"bins": "4"}, carried).bins == 4


@pytest.mark.parametrize(
    ("persons", "refused"), [(9, {"check", "likert"}), (11, {"check"}), (12, set())]
)
def test_each_analysis_says_beforehand_that_it_needs_more_persons(persons, refused):
    few = LIKERT.replace(ids=LIKERT.ids[:persons], answers=LIKERT.answers[:persons], covariates={})
    assert options.refusals(few).keys() == refused


@pytest.mark.slow
def test_answers_too_fine_to_fit_are_refused_beforehand():
    fine = read(ratings(3000, 130, low=0, high=1000))
    assert ["distinct answers" in why for why in options.refusals(fine).values()] == [True, True]
