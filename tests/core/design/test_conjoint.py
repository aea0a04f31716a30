import json

import numpy as np
import pandas as pd
import pytest

from core.design.conjoint.analysis import analyse
from core.design.conjoint.example import TRUTH, example_table, template_table
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import prepare
from core.design.likelihood import utilities
from core.design.links import LINKS
from core.design.simulate import (
    PART_WORTHS,
    TRUE_CUTS,
    draw_answers,
    draw_block,
    equally_attractive,
)
from core.errors import InputError
from core.records import fingerprint
from core.tables.table import Table
from tests.conjoint import result_of, study_of
from tests.records import round_trip
from tests.seeds import seeded

BETA = np.array(list(PART_WORTHS.values()))


@pytest.fixture
def frame(simulated_data):
    return pd.read_csv(simulated_data / "dual_logit.csv")


def column(result, field="value", link="logit"):
    own = result.fits[link]
    return np.array([getattr(estimate, field) for estimate in own.part_worths + own.cuts])


def simulated(block, link, rng):
    """The table of a study with this design, answered under this link."""
    cuts = np.array(TRUE_CUTS[link])
    chosen, ratings = draw_answers(LINKS[link], utilities(block, BETA), cuts, rng)
    alternative, task = np.indices(block.shape[1:])
    columns = {"task": task, "chosen": (alternative == chosen) * 1, "rating": ratings[task] + 1}
    columns |= dict(zip(PART_WORTHS, block, strict=True))
    return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()})


@pytest.mark.parametrize("truth", LINKS)
def test_fits_agree_with_the_reference(truth, simulated_data):
    name = f"dual_{truth}.csv"
    reference = json.loads((simulated_data / "design_reference.json").read_text())["fits"][name]
    result = result_of(pd.read_csv(simulated_data / name), categorical=("a", "b"))
    assert [term.name for term in result.terms] == list(PART_WORTHS)
    for link, known in reference.items():
        own = result.fits[link]
        assert column(result, link=link) == pytest.approx(known["beta"] + known["cuts"], abs=1e-3)
        assert own.log_likelihood == pytest.approx(-known["negative_log_likelihood"], abs=0.01)
        assert own.log_evidence == pytest.approx(known["laplace_log_evidence"], abs=0.01)
        assert own.omega.value <= own.optimal_omega < LINKS[link].ceiling
    assert result.comparison.leader == truth and result.comparison.decided
    assert result.warnings == ()


def test_the_example_recovers_its_truth_and_survives_storage():
    study = round_trip(study_of(example_table()))
    result = analyse(study, ConjointRequest())
    assert fingerprint(round_trip(result)) == fingerprint(result)
    assert (result.respondents, result.comparison.leader) == (300, "cloglog")
    for term, estimate in zip(result.terms, result.fits["cloglog"].part_worths, strict=True):
        assert abs(estimate.value - TRUTH[term.name]) < 4 * estimate.standard_error


def test_the_template_passes_the_checks():
    assert len(study_of(template_table()).sizes) == 20


def test_order_case_and_wording_of_the_table_do_not_matter(frame):
    other = frame.sample(frac=1, random_state=1).assign(
        chosen=lambda f: f.chosen.map({1: "Yes", 0: "no"}),
        rating=lambda f: (f.rating.astype(str) + " - some label").where(f.chosen == "Yes"),
        task=lambda f: "T" + f.task.astype(str),
    )
    other = other.rename(columns={"task": "Task ID", "chosen": "CHOICE", "rating": "Rating"})
    assert column(result_of(other)) == pytest.approx(column(result_of(frame)), abs=1e-6)


def test_copying_every_task_shrinks_plain_errors_but_not_clustered_ones(frame):
    once = frame.assign(respondent=(frame.task - 1) // 6)
    four_times = pd.concat(once.assign(task=once.task + 2000 * copy) for copy in range(4))
    errors = column(result_of(once, pooled=True), "standard_error")
    assert column(result_of(four_times, pooled=True), "standard_error") == pytest.approx(
        errors, rel=1e-3
    )
    plain = column(result_of(frame), "standard_error")
    ignoring = column(result_of(four_times, respondent=""), "standard_error")
    assert ignoring == pytest.approx(plain / 2, rel=1e-3)
    # These tasks are independent, so both estimate the same thing: 300 clusters give 4% error.
    assert errors == pytest.approx(plain, rel=3.5 / np.sqrt(600))


def test_too_few_respondents_are_not_clustered(frame):
    result = result_of(frame.assign(respondent=frame.task % 3))
    assert result.respondents is None and "cannot be clustered" in result.warnings[0]


@pytest.mark.slow
def test_the_error_of_omega_matches_its_spread_over_simulated_studies():
    rng, runs = np.random.default_rng(seeded(2)), 60
    block = draw_block(500, 0.5, rng)
    tables, request = (simulated(block, "cloglog", rng) for _ in range(runs)), ConjointRequest()
    results = (analyse(prepare(Table("", frame), request), request) for frame in tables)
    omegas = [result.fits["cloglog"].omega for result in results]
    spread = np.std([estimate.value for estimate in omegas], ddof=1)
    stated = np.mean([estimate.standard_error for estimate in omegas])
    assert spread == pytest.approx(stated, rel=4 / np.sqrt(2 * runs))


@pytest.mark.parametrize("truth", LINKS)
def test_equally_attractive_tasks_choose_no_link(truth):
    rng = np.random.default_rng(seeded(3))
    result = result_of(simulated(equally_attractive(draw_block(3600, 0, rng), BETA), truth, rng))
    assert result.comparison.too_little_variation and not result.comparison.decided
    assert np.all(np.abs(column(result)[:5] - BETA) < 4 * column(result, "standard_error")[:5])


def test_an_unused_category_keeps_its_code(frame):
    merged = frame.assign(rating=frame.rating.replace(3, 2))
    result = result_of(merged, rating_bounds=(1, 6))
    assert (result.codes, result.used_codes) == ((1, 2, 3, 4, 5, 6), (1, 2, 4, 5))
    assert "3 and 6" in result.warnings[0] and len(result.fits["logit"].optimal_cuts) == 5
    renumbered = merged.assign(rating=merged.rating.replace({4: 3, 5: 4}))
    assert column(result) == pytest.approx(column(result_of(renumbered)))


def test_tasks_may_differ_in_their_number_of_alternatives():
    rng = np.random.default_rng(seeded(4))
    parts = [simulated(draw_block(700, 0.5, rng, size), "logit", rng) for size in (5, 1, 3, 2)]
    mixed = pd.concat(part.assign(task=4 * part.task + n) for n, part in enumerate(parts))
    result = result_of(mixed.sample(frac=1, random_state=1))
    assert result.alternatives == (1, 5)
    truth = np.append(BETA, TRUE_CUTS["logit"])
    assert np.all(np.abs(column(result) - truth) < 4 * column(result, "standard_error"))


def test_a_scale_that_runs_downwards_is_turned(frame):
    turned = frame.assign(rating=6 - frame.rating)
    result = result_of(turned)
    assert result.codes == (5, 4, 3, 2, 1) and "1 was read as the most" in result.warnings[0]
    assert column(result) == pytest.approx(column(result_of(frame)))
    assert result_of(turned, direction="falling").warnings == ()
    assert result_of(turned, direction="rising").codes == (1, 2, 3, 4, 5)


@pytest.mark.parametrize(("factor", "shift"), [(1e6, 0), (1e-5, 0), (1, 2000)])
def test_units_of_an_attribute_do_not_change_the_verdict(frame, factor, shift):
    plain, other = result_of(frame), result_of(frame.assign(price=frame.price * factor + shift))
    assert column(other)[4] * factor == pytest.approx(column(plain)[4], abs=1e-4)
    assert other.comparison.lead == pytest.approx(plain.comparison.lead, abs=1e-4)
    assert any("prior sways" in warning for warning in other.warnings) == (factor < 2)


def test_missing_ratings_leave_the_choice_and_facts_about_a_task_are_set_aside(frame):
    gappy = frame.assign(rating=frame.rating.mask(frame.task <= 50, 99), age=frame.task % 40)
    study = study_of(gappy, rating_missing=(99,))
    assert "50 tasks without a rating" in study.notes[-1] and "“age”" in study.notes[0]
    assert sum(analyse(study, ConjointRequest()).counts) == 1750
    assert len(result_of(gappy, rating_missing=(99,), attributes=("price", "age")).terms) == 2


def test_names_of_levels_stay_apart(frame):
    study = study_of(frame.assign(a2=frame.price**2))
    assert [term.name for term in study.terms] == ["a=2", "a3", "b2", "b3", "price", "a2"]


def changed(name, value, rows):
    """A change to one column, on the rows that a query picks."""
    return lambda f: f.assign(**{name: f[name].astype(object).mask(f.eval(rows), value)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (changed("chosen", 0, "task == 17"), "^Task 17 has no chosen"),
        (changed("chosen", 1, "task in (17, 30)"), r"^Task 17 \(and 1 more task\) has more than"),
        (changed("chosen", 2, "task == 17"), "^Task 17 marks its choice with “2”"),
        (changed("rating", 1, "task == 2 and alternative == 3"), "^Task 2 has a rating that chan"),
        (changed("rating", "maybe", "task == 9"), "^Task 9 has the rating “maybe”"),
        (changed("rating", 55, "task == 9"), "“rating” holds the rating 55"),
        (changed("rating", 3, "task > 0"), "only the rating 3"),
        (changed("price", None, "task == 5"), "^Task 5 has an empty cell in attribute “price”"),
        (changed("price", "free", "task == 5"), "^Task 5 has the text “free” in attribute “price”"),
        (changed("task", None, "task == 2"), "“task” is empty in row 6"),
        (changed("alternative", 1, "task == 8"), "^Task 8 lists an alternative twice"),
        (lambda f: f.assign(rating=f.task % 50), "50 different ratings"),
        (lambda f: f.assign(size=7), "“size” is constant"),
        (lambda f: f.assign(size="large"), "“size” is constant"),
        (lambda f: f.assign(cents=100 * f.price + 3), "“cents” is collinear with “price”"),
        (lambda f: f.assign(top=(f.b == 3) * 1), "“top” is collinear with “b”"),
        (lambda f: f.assign(leak=f.chosen), "no bound on the part-worth of “leak”"),
        (lambda f: f.assign(label="x" + f.price.astype(str)), "of them for “label”"),
        (lambda f: f.drop(columns="task"), "No column is called “task”"),
        (lambda f: f.drop(columns=["a", "b", "price"]), "no attribute"),
        (lambda f: f.rename(columns={"rating": "Q7"}), "but “Q7” could be one"),
        (lambda f: f[f.chosen == 1], "has one row"),
        (lambda f: f[f.task < 12], "11 tasks, too few"),
        (lambda f: f.assign(task=f.task % 10), "name their column"),
        (
            lambda f: changed("chosen", 0, "task == 17")(f).assign(
                respondent=lambda g: g.task // 5
            ),
            "^Task 17 of respondent 3 has no",
        ),
    ],
)
def test_bad_tables_are_refused_by_task_or_column(frame, change, message):
    with pytest.raises(InputError, match=message):
        result_of(change(frame))


@pytest.mark.parametrize("code", [99, 9, 8, -1, -99])
def test_a_usual_code_beside_the_scale_is_no_rating(frame, code):
    study = study_of(frame.assign(rating=frame.rating.mask(frame.task <= 9, code)))
    assert study.codes == (1, 2, 3, 4, 5) and (study.ratings < 0).sum() == 9
    assert f"No rating: “{code}”." in study.notes


@pytest.mark.parametrize("codes", [(-2, -1, 0, 1, 2), (6, 7, 8, 9, 10), (1, 25, 50, 75, 99)])
def test_such_a_number_on_the_scale_is_a_rating(frame, codes):
    assert study_of(frame.assign(rating=np.take(codes, frame.rating - 1))).used_codes == codes


def test_a_level_that_is_never_chosen_is_named(frame):
    never = (frame.chosen == 0) & (frame.index % 50 == 0)
    with pytest.raises(InputError, match="part-worth of “a4”"):
        result_of(frame.assign(a=frame.a.mask(never, 4)))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"categorical": ("colour",)}, "matches “colour”"),
        ({"task": "a", "rating": "a"}, "two roles"),
        ({"rating_bounds": (1, 4)}, "outside the scale's bounds"),
    ],
)
def test_bad_choices_are_refused(frame, fields, message):
    with pytest.raises(InputError, match=message):
        study_of(frame, **fields)


def test_row_numbers_are_no_attribute(frame):
    assert [term.name for term in study_of(frame.reset_index()).terms] == list(PART_WORTHS)


def test_a_prohibitive_price_on_a_rejected_alternative_is_as_if_it_were_absent(frame):
    priced_out = result_of(frame.assign(price=frame.price.mask(frame.index == 0, 99_999)))
    assert column(priced_out) == pytest.approx(column(result_of(frame.iloc[1:])), abs=1e-4)


@pytest.mark.filterwarnings("error")
def test_one_wild_task_does_not_stop_the_fit(frame):
    wild = frame.task == 1
    frame = frame.assign(price=frame.price - 100 * wild, rating=frame.rating.mask(wild, 1))
    result = result_of(frame, direction="rising")
    assert all(np.isfinite(column(result, "standard_error", link)).all() for link in LINKS)
