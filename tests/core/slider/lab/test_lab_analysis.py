import numpy as np
import pytest

from core.errors import CancelledError, InputError
from core.records import fingerprint
from core.slider.families.registry import FAMILIES
from core.slider.fit import FitError
from core.slider.lab import analysis, replication
from core.slider.lab.analysis import analyse
from core.slider.lab.request import LabRequest
from core.work import Work
from tests.records import round_trip
from tests.seeds import seeded

SMALL = LabRequest(
    persons=(80,),
    items=(4,),
    inflation=(0.1,),
    replications=3,
    models=("linear", "beta_item"),
    seed=seeded(),
)


class Backwards(Work):
    def each(self, label, function, calls, **_):
        for index in reversed(range(len(calls))):
            yield index, function(*calls[index])


@pytest.mark.slow
def test_the_numbers_depend_neither_on_order_nor_on_batches(monkeypatch):
    expected = fingerprint(round_trip(analyse(None, SMALL)))
    assert fingerprint(analyse(None, SMALL, Backwards())) == expected
    monkeypatch.setattr(analysis, "_MOST_CALLS", 3)
    assert fingerprint(analyse(None, SMALL, Work(threads=2))) == expected


def test_progress_only_rises_and_the_study_can_be_stopped():
    heard = []
    analyse(None, SMALL, Work(listener=lambda _, fraction: heard.append(fraction)))
    assert heard == sorted(heard)
    assert heard[-1] == pytest.approx(1)

    def stop(label, fraction):
        raise CancelledError

    with pytest.raises(CancelledError):
        analyse(None, SMALL, Work(listener=stop))


@pytest.mark.parametrize("model", FAMILIES)
@pytest.mark.slow
def test_every_model_recovers_what_it_generated(model):
    request = LabRequest(
        generators=(model,),
        models=(model,),
        persons=(500,),
        items=(5,),
        replications=12,
        seed=seeded(),
    )
    found = analyse(None, request).findings[0].true
    assert found.failed == 0
    assert set(found.recovery) == {"trait", *(q.name for q in FAMILIES[model].quantities)}
    assert found.recovery["difficulty"].correlation.value > 0.96
    for name, recovery in found.recovery.items():
        # Some fifty checks are made in all, so each is allowed twice its 95% margin.
        bias, coverage = recovery.bias, recovery.coverage
        assert abs(bias.value) < 2 * (bias.high - bias.value), name
        assert 0.95 - coverage.value <= 2 * (coverage.high - coverage.value), name


def test_the_cost_is_the_paired_fall_from_the_clean_tables():
    clean, inflated = analyse(None, SMALL.replace(persons=(300,), replications=10)).findings
    before, after = clean.true, inflated.true
    assert before.cost is None
    fall = before.log_prob.value - after.log_prob.value
    assert after.cost.log_prob.value == pytest.approx(fall, abs=1e-5)
    assert after.cost.log_prob.low > 0
    assert after.cost.trait_correlation.low > 0


def test_the_scoring_options_reach_the_score():
    def score(**changes):
        request = SMALL.replace(persons=(3000,), inflation=(), replications=1, **changes)
        return analyse(None, request).findings[0].true.log_prob.value

    assert score(bins=2) > score() > score(bins=20) > score(bins="native")
    assert score(hidden_share=0.75) < score()


def fail_where(monkeypatch, fails):
    fit_model = replication.fit_model

    def fit_or_fail(model, answers, *arguments):
        if fails(model, answers):
            raise FitError("It broke down.")
        return fit_model(model, answers, *arguments)

    monkeypatch.setattr(replication, "fit_model", fit_or_fail)


def test_a_failed_fit_is_counted_and_left_out(monkeypatch):
    second = SMALL.table(1, 2).answers.x
    fail_where(monkeypatch, lambda model, a: model == "linear" and np.array_equal(a.x, second))
    result = analyse(None, SMALL)
    clean, inflated = (one.models["linear"] for one in result.findings)
    assert (result.failed_fits, clean.failed, inflated.failed) == (1, 1, 0)
    assert (clean.log_prob.replications, inflated.cost.log_prob.replications) == (2, 2)
    assert "1 of 12 fits failed" in result.warnings[0]


def test_the_best_model_stands_in_for_a_true_one_that_fails(monkeypatch):
    fail_where(monkeypatch, lambda model, _: model == "beta_item")
    findings = analyse(None, SMALL).findings[0]
    assert (findings.true, findings.reference, findings.rival) == (None, "linear", "")


def test_a_study_in_which_nothing_fits_is_refused(monkeypatch):
    fail_where(monkeypatch, lambda *_: True)
    with pytest.raises(InputError, match="It broke down"):
        analyse(None, SMALL)
