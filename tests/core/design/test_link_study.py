import numpy as np
import pytest
from scipy import stats

from core.design.link_study.analysis import analyse
from core.design.link_study.request import LinkStudyRequest
from core.design.link_study.result import Chance
from core.errors import CancelledError, InputError
from core.work import Work
from tests.records import round_trip
from tests.seeds import seeded

SMALL = LinkStudyRequest(price_spreads=(0.5,), tasks=(300,), replications=4)


@pytest.fixture(scope="module")
def published_grid():
    return analyse(None, LinkStudyRequest(seed=seeded()))


def is_compatible(chance, hits, trials):
    """Whether two simulations could share one probability, by Fisher's exact test."""
    table = [[chance.hits, chance.trials - chance.hits], [hits, trials - hits]]
    return stats.fisher_exact(table).pvalue > 0.01


@pytest.mark.slow
def test_the_nine_cells_agree_with_the_published_study(published_grid):
    cells = [cell for cell in published_grid.cells if cell.price_spread is not None]
    assert len(cells) == 18
    for cell in cells:
        published = {0.0: 0.47, 0.75: 0.82, 1.5: 1.43}[cell.price_spread]
        # Rounding to two decimals, and three standard errors of an SD from all of the cell's tasks.
        error = 0.005 + 3 * published / np.sqrt(2 * 60 * cell.tasks)
        assert cell.attractiveness_sd == pytest.approx(published, abs=error)
        assert is_compatible(cell.by_evidence, 60, 60)
        assert cell.by_hold_out.hits >= 55 or is_compatible(cell.by_hold_out, 55, 60)
        assert cell.failures == 0


def test_equal_attractiveness_degenerates_at_every_size(published_grid):
    cells = [cell for cell in published_grid.cells if cell.price_spread is None]
    assert len(cells) == 6
    for cell in cells:
        assert cell.attractiveness_sd == 0
        # In the source's rerun, logit won all 20 replications under both truths.
        assert is_compatible(cell.by_evidence, 20 if cell.truth == "logit" else 0, 20)
        assert stats.binomtest(cell.by_hold_out.hits, 60).pvalue > 0.002
        assert abs(cell.evidence_margin) < 2
    fewest, most = cells[0], cells[-2]
    assert most.part_worth_rmse < 0.7 * fewest.part_worth_rmse


def test_a_cell_is_the_same_in_any_grid_and_on_any_number_of_workers():
    alone = analyse(None, SMALL)
    wider = analyse(None, SMALL.replace(price_spreads=(2, 0.5), tasks=(300, 100)), Work(threads=2))
    assert set(alone.cells) <= set(wider.cells)
    assert analyse(None, SMALL.replace(seed=2)).cells != alone.cells
    assert round_trip(alone) == alone


def test_a_category_that_nobody_reaches_is_no_failure():
    result = analyse(None, SMALL.replace(logit_cuts=(-19, 0, 1e-9, 1, 19), cloglog_cuts=(-9, 0.5)))
    assert [cell.failures for cell in result.cells] == [0] * 4


def test_studies_that_cannot_be_fitted_are_counted_or_refused():
    result = analyse(None, SMALL.replace(cloglog_cuts=(-15,)))
    assert [cell.failures for cell in result.cells] == [4, 0, 4, 0]
    assert "8 of 16" in result.warnings[0]
    with pytest.raises(InputError, match="None of the simulated studies"):
        analyse(None, SMALL.replace(cloglog_cuts=(-15,), logit_cuts=(20,)))


def test_it_can_be_cancelled_within_a_call():
    heard = []

    def cancel(_, fraction):
        heard.append(fraction)
        if fraction > 0:
            raise CancelledError

    with pytest.raises(CancelledError):
        analyse(None, SMALL.replace(equal_attractiveness=False), Work(listener=cancel))
    assert heard[-1] == 1 / SMALL.replications


@pytest.mark.parametrize("hits", [0, 1, 30, 60])
def test_intervals_are_wilsons(hits):
    known = stats.binomtest(hits, 60).proportion_ci(method="wilson")
    assert Chance(hits=hits, trials=60).interval == pytest.approx(known)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"tasks": (100_000,), "replications": 2000}, "limit is 60,000,000"),
        ({"replications": 200, "scale_use_sd": 1}, "limit is 4,000,000 where respondents"),
        ({"tasks": (100,), "part_worth_sd": 1}, "fewer than 10 respondents"),
        ({"tasks": (5,)}, "Tasks"),
        ({"logit_cuts": (1, 0)}, "logit cut"),
        ({"part_worths": (1, 2)}, "five part-worths"),
        ({"part_worths": (1, 1, 1, 1, 0)}, "part-worth of price"),
        ({"price_spreads": (), "equal_attractiveness": False}, "price spread"),
        ({"price_spreads": (float("nan"),)}, "Price spreads"),
    ],
)
def test_senseless_requests_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        LinkStudyRequest.checked(**fields)


@pytest.mark.slow
def test_respondents_who_differ_mislead_only_the_fit_that_takes_them_as_one():
    request = LinkStudyRequest(
        price_spreads=(1.5,),
        equal_attractiveness=False,
        tasks=(2400,),
        replications=2,
        seed=seeded(),
    )
    cloglog, logit = analyse(None, request.replace(scale_use_sd=1.5, part_worth_sd=0.2)).cells
    assert (cloglog.by_evidence.hits, logit.by_evidence.hits) == (2, 2)
    assert (cloglog.by_pooled_evidence.hits, logit.by_pooled_evidence.hits) == (0, 2)
    assert cloglog.part_worth_rmse < 0.15
