import io
import warnings

import numpy as np
import pytest

from core.errors import InputError
from core.instrument import example
from core.instrument.analysis import analyse
from core.instrument.request import CheckRequest
from core.instrument.result import CheckResult
from core.records import read_record, write_record
from core.runs.differences import differences
from core.runs.requests import Request
from core.tables.responses import Item
from tests.check_studies import STUDIES
from tests.questionnaires import alike, draw
from tests.seeds import seeded
from tests.structures import FIVE_POINTS, drawn, fault, implied, one_trait, simple, table, thinned
from tests.tables import content_of, ratings


def checked(responses, **fields):
    return analyse(responses, CheckRequest.checked(**fields))


def survey(*seed):
    return Request(analysis=CheckRequest()).prepare(
        content_of(example.example_table(*seed)), "a.csv"
    )


def doubting(result, doubt):
    return {own.item.name for own in result.items if doubt in own.doubts}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_planted_flaws_are_found(seed):
    result = checked(survey(), seed=seeded(seed))
    assert [scale.name for scale in result.traits] == ["support", "strain", "meaning"]
    assert result.reversed == example.REVERSED
    assert doubting(result, "weak") == {example.WEAK}
    assert doubting(result, "dif") == {example.BIASED}
    assert [set(pair) for pair in result.dependent_pairs] == [set(example.REPEATED)]
    assert [own.reason for own in result.left_out] == ["redundant"]
    shift, flagged = result.dif["shift"].means, result.person_fit.flagged
    assert abs(shift.value[1, 1] - 0.5) < 3 * shift.se[1, 1]
    careless = np.zeros(flagged.size, bool)
    careless[example.RANDOM] = careless[example.STRAIGHT] = True
    assert flagged[careless].mean() > 0.7 and flagged[~careless].mean() < 0.05


def test_a_result_is_stored_whole():
    result, file = checked(survey()), io.BytesIO()
    write_record(result, file)
    assert not list(differences(result, read_record(CheckResult, file), added=True))


def test_scores_keep_the_rows_of_the_file():
    responses = survey()
    answers = responses.answers.copy()
    answers[0], answers[1], answers[2, :8] = np.nan, 4, [5, 5, 1, np.nan, 5, 5, 5, 1]
    result = checked(responses.replace(answers=answers))
    persons = result.persons
    assert (persons.ids, persons.covariates) == (responses.ids, responses.covariates)
    assert np.isnan([persons.scores[0], persons.sums[0], persons.means[0]]).all()
    assert result.respondents == len(answers) - 1
    assert persons.sums[1].tolist() == [7 * 4 + 2, 6 * 4 + 2 * 2, 6 * 4 + 2]
    assert np.isnan(persons.sums[2, 0]) and persons.means[2, 0] == pytest.approx(31 / 7)
    assert np.nanmean(persons.t_scores) == pytest.approx(50, abs=0.2)


@pytest.fixture(scope="module")
def unnamed():
    """Three of the first trait's seven items are reversed, so its direction hangs by a thread."""
    loadings = simple([0.7, 0.7, 0.7, 0.7, -0.7, -0.7, -0.7], [0.7] * 5)
    responses = table(drawn(implied(loadings, 0.3), 600, seeded()), FIVE_POINTS)
    return responses, checked(responses)


class TestChanges:
    def test_dropping_items_turns_and_renames_nothing(self, unnamed):
        responses, before = unnamed
        after = checked(responses, drop=["q1", "q2", "q3"])
        assert [scale.key for scale in after.scales] == ["Trait 1", "Trait 2"]
        assert after.reversed == before.reversed == ("q5", "q6", "q7")
        assert np.corrcoef(before.persons.scores[:, 0], after.persons.scores[:, 0])[0, 1] > 0.8
        assert after.scales[0].reliability < before.scales[0].reliability
        assert {own.reason for own in after.left_out} == {"dropped"}

    def test_a_renamed_trait_turns_by_either_name(self, unnamed):
        responses, before = unnamed
        for name in ("Trait 1", "Calm"):
            after = checked(responses, rename={"Trait 1": "Calm"}, turn=[name])
            assert (after.scales[0].name, after.scales[0].key) == ("Calm", "Trait 1")
            assert after.turned == ("Calm",) and "Calm" in after.structure.dimensions
            assert after.persons.scores == pytest.approx(before.persons.scores * [-1, 1], abs=0.01)

    def test_an_item_that_is_reversed_wrongly_is_doubted(self, unnamed):
        after = checked(unnamed[0], flip=["q5"])
        assert doubting(after, "against") == {"q5"} and "q5" not in after.reversed
        assert after.scales[0].alpha.value < unnamed[1].scales[0].alpha.value - 0.1

    def test_an_item_that_is_moved_wrongly_is_doubted(self, unnamed):
        after = checked(unnamed[0], moves={"q8": "Trait 1"})
        assert doubting(after, "misplaced") == {"q8"} and after.reversed == unnamed[1].reversed
        assert after.fit.cfi < unnamed[1].fit.cfi - 0.05

    def test_a_dimension_can_be_made_emptied_or_left_out(self, unnamed):
        def names(**changes):
            return [scale.name for scale in checked(unnamed[0], **changes).scales]

        assert names(moves={"q1[0-2]": "New"}) == ["Trait 1", "Trait 2", "New"]
        assert names(moves={"*": "Trait 1"}, turn=["Trait 2"]) == ["Trait 1"]
        assert names(drop=["q[1-7]"], rename={"Trait 1": "Gone"}) == ["Trait 2"]
        assert len(names(traits=3)) == 3

    def test_flagged_persons_leave_the_fit_but_keep_their_scores(self):
        before, after = checked(survey()), checked(survey(), without_flagged=True)
        assert (after.person_fit.flagged == before.person_fit.flagged).all()
        assert after.respondents == before.respondents - before.person_fit.flagged.sum()
        assert after.scales[0].alpha.value > before.scales[0].alpha.value
        assert np.isfinite(after.persons.scores).all()
        assert np.array_equal(after.persons.sums[:, 0], before.persons.sums[:, 0], equal_nan=True)

    @pytest.mark.parametrize(
        ("changes", "cause"),
        [
            ({"drop": ["q99"]}, "No item matches"),
            ({"drop": ["*"]}, "at least 2 items"),
            ({"turn": ["Calm"]}, "No dimension matches"),
            ({"moves": {"q1": "Trat 2"}}, "q1 would be alone"),
            ({"rename": {"Trait 1": "Trait 2"}}, "one name"),
            ({"dif": ["sex"]}, "no covariates"),
            ({"sliders": "rasch"}, "no model rasch"),
        ],
    )
    def test_a_mistake_is_named(self, unnamed, changes, cause):
        with pytest.raises(InputError, match=cause):
            checked(unnamed[0], **changes)


def test_covariates_that_make_groups_are_compared_and_age_is_halved():
    covariates = {
        "name": [f"p{row}" for row in range(300)],
        "age": [str(20 + row % 40) if row < 280 else None for row in range(300)],
        "rare": ["a"] * 290 + ["b"] * 10,
    }
    responses = table(drawn(one_trait(*[0.7] * 5), 300, seeded()), FIVE_POINTS)
    responses = responses.replace(covariates=covariates)
    compared = checked(responses).dif
    assert list(compared) == ["age"] and set(compared["age"].levels) == {"up to 39", "over 39"}
    assert not checked(responses, dif=[]).dif
    with pytest.raises(InputError, match="rare does not have two groups"):
        checked(responses, dif=["rare"])


@pytest.mark.slow
def test_a_total_is_offered_only_where_a_general_trait_carries_it():
    def check(correlation):
        values = drawn(implied(simple(*[[0.7] * 6] * 3), correlation), 3000, seeded())
        responses = table(
            values * np.repeat([1, 1, -1], 6), None, None, "a" * 6 + "b" * 6 + "c" * 6
        )
        return checked(responses.replace(answers=20 * responses.answers), sliders="linear"), values

    (close, values), (apart, _) = check(0.75), check(0.3)
    assert close.general.ecv == pytest.approx(0.75, abs=0.03)
    assert close.general.omega_h == pytest.approx(119.07 / (119.07 + 13.23 + 9.18), abs=0.02)
    assert close.htmt[0, 2] == pytest.approx(0.75, abs=0.04)
    assert close.persons.total_sums == pytest.approx(20 * values.sum(axis=1))
    assert not apart.general.offered and apart.persons.total_sums is None


def test_the_files_total_says_which_end_is_high():
    responses = table(drawn(one_trait(0.7, 0.7, 0.7, -0.7, -0.7), 300, seeded()), FIVE_POINTS)
    total = responses.answers @ [-1, -1, -1, 1, 1]
    assert checked(responses.replace(totals=[total])).reversed == ("q1", "q2", "q3")


def test_items_that_oppose_a_mixed_dimension_are_reversed_as_its_scores_take_them():
    loadings = simple([0.75] * 5, [-0.75] * 3)
    result = checked(table(drawn(implied(loadings, 0.5), 600, seeded()), FIVE_POINTS), traits=1)
    assert result.structure.mixed and result.reversed == ("q6", "q7", "q8")
    assert np.corrcoef(result.persons.sums.T, result.persons.scores.T)[0, 1] > 0.95


def test_found_traits_are_listed_by_their_numbers_whatever_the_order_of_the_columns(unnamed):
    responses, before = unnamed
    after = checked(
        responses.replace(items=responses.items[::-1], answers=responses.answers[:, ::-1])
    )
    assert after.instrument.dimensions == ("Trait 1", "Trait 2")
    assert after.persons.scores == pytest.approx(before.persons.scores, abs=0.01)


@pytest.mark.parametrize(
    ("column", "unit"),
    [("Duration (in seconds)", 1), ("time_taken_min", 60), ("duration", 0), ("Q1_time", 0)],
)
def test_a_completion_time_flags_the_hasty(column, unit):
    frame = example.example_table()
    seconds = np.where(frame.index < 5, 15.5, 150.5 + frame.index)
    content = content_of(frame.assign(**{column: seconds / (unit or 1)}))
    flags = checked(Request(analysis=CheckRequest()).prepare(content, "a.csv")).person_fit
    assert np.flatnonzero(flags.hasty).tolist() == (list(range(5)) if unit else [])


def test_the_sliders_get_a_model_that_suits_them_unless_one_is_chosen():
    rng = np.random.default_rng(seeded())
    responses = draw(["inflated_beta", "grm"], alike(2, 0.5), 400, rng, 5, gamma0=-1.5).responses
    result = checked(responses)
    assert result.sliders.startswith(("inflated", "heaped")) and result.ordinal == "grm"
    assert not result.choice.behind["samejima"].could_be_zero
    assert result.trait_correlations[0, 1] == pytest.approx(0.5, abs=0.2)
    rasch = checked(responses, sliders="mueller", ordinal="pcm")
    assert rasch.choice is None and len({own.discrimination.value for own in rasch.items}) == 2


@pytest.mark.parametrize("model", ["grm", "beta_2p"])
def test_items_are_placed_on_the_trait_and_their_information_gives_the_errors(model):
    responses = draw(model, alike(1, 0), 2000, np.random.default_rng(seeded()), 12).responses
    result = checked(responses, sliders="beta_2p")
    reach = 0.5 if model == "grm" else 1.2
    locations = [own.location for own in result.items]
    assert locations == pytest.approx(np.linspace(-reach, reach, 12), abs=0.25)
    (scale,) = result.scales
    assert scale.distribution @ (1 / (1 + scale.information)) == pytest.approx(
        scale.error**2, rel=0.1
    )


def test_a_slider_does_not_drown_the_likert_items_of_its_dimension():
    values = drawn(one_trait(*[0.7] * 6), 500, seeded())
    likert = table(values, FIVE_POINTS)
    answers = np.column_stack([likert.answers[:, :5], np.rint(50 + 15 * values[:, 5]).clip(0, 100)])
    items = [*likert.items[:5], Item(name="vas", low=0, high=100)]
    (scale,) = checked(likert.replace(items=items, answers=answers)).scales
    assert scale.rescaled and scale.alpha.value == pytest.approx(0.83, abs=0.05)


def test_items_without_a_common_trait_get_no_scores():
    result = checked(fault("noise"))
    assert result.instrument is None and not result.traits and np.isnan(result.persons.means).all()
    assert not any(own.met for own in result.criteria)
    values = drawn(implied(simple([0.0] * 4, [0.7] * 4)), 300, 0)
    partly = checked(table(values, FIVE_POINTS, None, "aaaabbbb", True))
    assert [scale.name for scale in partly.scales] == ["b", "a"] and len(partly.traits) == 1
    assert partly.instrument.items == tuple(own.item for own in partly.items[:4])


def test_the_faulty_tables():
    with pytest.raises(InputError, match="ticks one box"):
        checked(fault("all-straight-lined"))
    repeated = checked(fault("redundant-pair"), sliders="samejima")
    assert repeated.dependent_pairs == [("q1", "q2")]
    assert repeated.scales[0].reliability == pytest.approx(0.57, abs=0.05)
    assert checked(fault("sparse-likert")).scales[0].reliability == pytest.approx(0.67, abs=0.05)
    booklets = checked(fault("unlinked-booklets"), sliders="samejima")
    assert booklets.general is None and np.isnan(booklets.trait_correlations[0, 1:]).all()


def test_an_item_on_which_one_person_differs_is_left_out():
    responses = table(drawn(one_trait(*[0.7] * 5), 200, seeded()), FIVE_POINTS)
    responses.answers[:, 2] = np.arange(200) == 7
    result = checked(responses)
    assert [(own.item.name, own.reason) for own in result.left_out] == [("q3", "constant")]


@pytest.mark.parametrize("likert", [True, False])
@pytest.mark.parametrize(
    ("name", "studies"),
    [
        ("Ten very weak items", 25),
        ("A redundant pair among weak items", 5),
        ("An overlapping pair among good items", 12),
        ("Three forms with a pair", 5),
    ],
)
@pytest.mark.slow
def test_the_reliability_is_what_the_scores_achieve(name, studies, likert):
    """There are enough studies to bring the SD of their mean to about 0.012."""
    found = [own for seed in range(studies) if (own := STUDIES[name].run(likert, seeded(seed)))]
    assert abs(np.mean([reported.value - truth for reported, truth in found])) < 0.05


@pytest.mark.parametrize("seed", range(30))
def test_any_small_table_gives_a_sound_result_or_a_refusal(seed):
    rng = np.random.default_rng(seeded(seed))
    loadings = [rng.uniform(-0.5, 0.97, rng.integers(1, 6)) for _ in range(rng.integers(1, 4))]
    values = drawn(implied(simple(*loadings), 0.4), rng.choice([14, 40, 150]), seeded(seed))
    values = thinned(values, rng.choice([1, 0.9, 0.4]), seed)
    cuts = [None, (1.0,), FIVE_POINTS][seed % 3]
    dimensions = (
        "".join("abc"[k] * len(own) for k, own in enumerate(loadings)) if seed % 2 else None
    )
    responses = table(
        values if cuts else np.rint(60 * values).clip(-100, 100), cuts, None, dimensions
    )
    responses = responses.replace(covariates={"g": rng.choice(["a", "b"], len(values)).tolist()})
    with warnings.catch_warnings(action="error"):
        try:
            result = checked(responses, sliders="censored_normal", without_flagged=seed % 5 == 0)
        except InputError as error:
            assert "at least" in str(error) or "repeats" in str(error)
            return
    assert len(result.items) + len(result.left_out) == len(responses.items)
    for scale in result.traits:
        assert 0 <= scale.reliability_interval.low <= scale.reliability < 1


def test_groups_may_be_asked_for_by_a_column_that_was_no_covariate():
    frame = ratings(200).assign(age=np.arange(200) % 50 + 20, site=["a", "b"] * 100)
    request = Request(analysis=CheckRequest(dif=("age",)))
    responses = request.prepare(content_of(frame), "a.csv")
    assert responses.covariates.keys() == {"age", "site"}
    assert set(analyse(responses, request.analysis).dif["age"].levels) == {"up to 44", "over 44"}


def test_turning_a_trait_changes_nobodys_flag():
    responses = survey()
    answers = responses.answers.copy()
    answers[:5] = [item.low for item in responses.items]
    responses = responses.replace(answers=answers)
    before, after = (checked(responses, turn=turn).person_fit for turn in ([], ["strain"]))
    np.testing.assert_array_equal(after.longest_run, before.longest_run)
    np.testing.assert_allclose(after.fit_cutoff, before.fit_cutoff, atol=1e-3)
    np.testing.assert_array_equal(after.flagged, before.flagged)
