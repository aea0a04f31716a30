"""The check beside psych and lavaan. `tests/data/check_reference.R` made the values."""

import json

import numpy as np
import pytest

from core.instrument.analysis import analyse
from core.instrument.request import CheckRequest
from core.measurement import confirmatory
from core.tables.interpret import load
from tests.folders import ROOT
from tests.seeds import seeded
from tests.structures import FIVE_POINTS, drawn, fault, implied, shuffled, simple, table

REFERENCE = json.loads((ROOT / "tests/data/check_reference.json").read_text())


@pytest.fixture
def public(request):
    return lambda name: load(next(request.getfixturevalue("public_data").glob(f"*/{name}.csv")))


def as_in_r(case, public):
    simulated = case in ("traits", "joined", "gaps", "binary")
    responses = fault("groups-differ-by-trait") if simulated else public(case)
    answers, scale = responses.answers.copy(), {}
    rows, columns = np.indices(answers.shape)
    if case == "gaps":
        answers[(rows + 1 + 2 * (columns + 1)) % 5 == 0] = np.nan
    if case == "binary":
        answers = 1.0 * (answers > 2 + columns % 3)
        scale = {"low": 0, "high": 1, "categories": (0, 1), "category_labels": ()}
    home = {item: name for name, own in REFERENCE[case]["dimensions"].items() for item in own}
    items = [item.replace(dimension=home[item.name], **scale) for item in responses.items]
    return responses.replace(items=items, answers=answers, dimensions_given=True)


@pytest.mark.parametrize("case", [case for case in REFERENCE if case != "versions"])
def test_it_agrees_with_psych_and_lavaan(case, public):
    result, theirs = analyse(as_in_r(case, public), CheckRequest(dif=())), REFERENCE[case]
    fit, items = result.fit, {own.item.name: own for own in result.items}
    ours = {**dict(fit), **dict(fit.rmsea), "rmsea": fit.rmsea.value}
    for index, value in theirs["fit"].items():
        assert ours[index] == pytest.approx(value, abs=2e-4, rel=5e-4), index
    loadings = {name: own.loading for name, own in items.items()}
    assert loadings == pytest.approx(theirs["loadings"], abs=1e-3)
    for scale in result.scales:
        own = theirs["scales"][scale.name]
        # With gaps, psych takes each covariance's SDs from the pair's persons too.
        within = 1e-4 if own["scalability"] else 0.005
        assert scale.alpha.value == pytest.approx(own["alpha"], abs=within)
        assert scale.omega.value == pytest.approx(own["omega"], abs=within)
        if own["scalability"]:
            assert [scale.alpha.low, scale.alpha.high] == pytest.approx(own["feldt"], abs=1e-3)
        for field in ("alpha_without", "item_rest", "scalability"):
            values = [getattr(items[name], field) for name in theirs["dimensions"][scale.name]]
            # With gaps, its item-rest correlations also rest on those covariances.
            assert not own[field] or values == pytest.approx(own[field], abs=4 * within), field


def test_a_sample_of_the_persons_gives_the_same_indices(monkeypatch):
    values = drawn(implied(simple(*[[0.7] * 5] * 4), 0.6), 6000, seeded())
    responses, traits = table(values, FIVE_POINTS), np.repeat([0, 0, 1, 2], 5)
    whole = confirmatory.confirm(responses, traits).fit
    monkeypatch.setattr(confirmatory, "_MOST_INFLUENCES", 190 * 1500)
    sampled = confirmatory.confirm(responses, traits).fit
    assert whole.cfi < 0.97 and sampled.chi_square != whole.chi_square
    assert sampled.cfi == pytest.approx(whole.cfi, abs=0.005)
    assert sampled.rmsea.value == pytest.approx(whole.rmsea.value, abs=0.002)


@pytest.mark.parametrize("kind", ["sliders", "mixed"])
def test_the_test_of_fit_is_calibrated_for_skewed_sliders(kind):
    truth, traits = implied(simple([0.7] * 4, [0.6] * 4), 0.4), np.repeat([0, 1], 4)
    fits = []
    for seed in range(40):
        values = drawn(truth, 400, seeded(seed))
        answers = np.rint(30 * np.exp(values)).clip(max=100)
        if kind == "mixed":
            answers[:, ::2] = np.searchsorted(FIVE_POINTS, values[:, ::2])
        fits.append(confirmatory.confirm(table(answers), traits).fit)
    # The mean of 40 chi-squares on 19 degrees of freedom has an SD of about 1.
    assert np.mean([fit.chi_square for fit in fits]) == pytest.approx(19, abs=4)


@pytest.mark.parametrize(
    ("name", "home"),
    [
        ("psych_bfi", lambda name: name[0]),
        ("hsq_openpsychometrics", lambda name: int(name[1:]) % 4),
        ("ipip6_sliders", lambda name: name.split("_")[0]),
        ("promis_anxiety_groups", lambda name: 0),
    ],
)
@pytest.mark.slow
def test_it_finds_the_dimensions_with_names_hidden_and_columns_shuffled(name, home, public):
    responses, names = shuffled(public(name), seeded(), hide=True)
    result = analyse(responses, CheckRequest(sliders="samejima", dif=()))
    homes = [[home(names[item.name]) for item in scale.items] for scale in result.scales]
    assert len(homes) == len({home(own) for own in names.values()})
    assert len(names) - sum(max(map(own.count, own)) for own in homes) <= 2
