import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from core.work import Pace, Work, checkpoint


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_calls_get_one_thread_of_blas_and_the_caller_keeps_its_own():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        assert Work().gather("", blas_threads, [()]) == [{1}]
        assert blas_threads() == before


@pytest.mark.parametrize("threads", [1, 3])
def test_values_keep_their_order_and_progress_fills_the_span(threads):
    def square(number):
        checkpoint(0.5)
        return number**2

    heard = []
    work = Work(threads, lambda _, fraction: heard.append(fraction))
    assert work.gather("", square, [(n,) for n in range(5)], span=(0.2, 0.6)) == [0, 1, 4, 9, 16]
    assert np.min(heard) > 0.2
    assert np.max(heard) == pytest.approx(0.6)


def test_the_time_left_follows_the_pace_and_ignores_work_that_was_kept():
    pace = Pace()
    told = [pace.with_time_left("Fit", *at) for at in [(0, 0), (0.5, 0.2), (0.51, 2), (0.6, 10)]]
    assert told == ["Fit", "Fit", "Fit", "Fit, about 40 s left"]
    assert pace.with_time_left("Fit", 0.6, 60) == "Fit, about 4 min left"
    assert pace.with_time_left("Fit", 0.999, 61) == "Fit"
