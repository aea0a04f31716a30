import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from core.errors import InputError
from core.instrument.occasions import compare, occasions_of, retest, rows_by_occasion
from core.instrument.scoring.matching import as_asked
from core.tables.responses import Responses
from tests.instruments import answers, parameters, saved, scored
from tests.seeds import seeded

TABLE = parameters(6)
SAVED = saved(TABLE)
INSTRUMENT = SAVED.instrument()


def twice(rng, persons, gain=0.0, drift=0):
    theta = rng.normal(size=persons)
    later = answers(TABLE, theta + gain, rng, drift).assign(time="post")
    return pd.concat([later, answers(TABLE, theta, rng).assign(time="pre")], ignore_index=True)


def change_in(frame):
    responses = Responses(
        items=map(as_asked, INSTRUMENT.items),
        ids=frame["id"],
        answers=frame[TABLE["item"]].to_numpy(float),
        covariates={"time": frame["time"]},
    )
    rows = rows_by_occasion(responses, "time")
    return compare(INSTRUMENT, responses, INSTRUMENT.scores(responses), rows)[0].traits[0]


def test_a_gain_lies_within_its_interval_and_no_item_drifts():
    rng = np.random.default_rng(seeded())
    found = [change_in(twice(rng, 150, gain=0.8)) for _ in range(60)]
    most = binom.ppf(0.9999, 60, 0.05)
    assert sum(not own.mean.low < 0.8 < own.mean.high for own in found) <= most
    assert sum(bool(own.drifting) for own in found) <= most
    gains = [own.mean.value for own in found]
    assert abs(np.mean(gains) - 0.8) < 4 * np.std(gains) / 60**0.5


def test_few_unchanged_persons_are_called_changed():
    found = change_in(twice(np.random.default_rng(seeded()), 5000))
    assert 0 < (found.rose + found.fell) / found.pairs < 0.05


def test_an_item_that_drifts_is_named_and_kept_out_of_the_mean():
    found = change_in(twice(np.random.default_rng(seeded()), 2000, drift=0.8 * np.eye(6)[3]))
    assert found.drifting == ["q4"]
    assert found.drift[3].shift == pytest.approx(0.8, abs=0.15)
    assert found.mean.value == pytest.approx(0, abs=0.06)


def test_agreement_is_as_psych_computes_it():
    # psych 2.6: ICC(cbind(first, second), lmer = FALSE), the row ICC2.
    first = [9, 6, 8, 7, 10, 6, 3, 5, 8, 4, 7, 2]
    second = [8, 8, 9, 6, 12, 7, 5, 4, 9, 6, 9, 2]
    icc = retest(np.array([first, second], float)).icc
    assert (icc.value, icc.low, icc.high) == pytest.approx((0.840402, 0.470219, 0.953617), abs=1e-5)


def test_a_long_file_and_unpaired_persons():
    frame = twice(np.random.default_rng(seeded()), 30).iloc[3:]
    long = frame.melt(["id", "time"], var_name="item", value_name="resp")
    (wide,), (other,) = (scored(SAVED, own, occasion="time").changes for own in (frame, long))
    assert (wide.earlier, wide.later, wide.unpaired) == ("pre", "post", 3)
    assert other.ids == wide.ids and other.traits[0].mean == wide.traits[0].mean


@pytest.mark.parametrize(
    ("levels", "order"),
    [
        ("10 2 -1", "-1 2 10"),
        ("T10 T2", "T2 T10"),
        ("follow-up post baseline", "baseline post follow-up"),
        ("retest test", "test retest"),
        ("2025-01-02 2024-12-30", "2024-12-30 2025-01-02"),
        ("spring autumn", "spring autumn"),
    ],
)
def test_occasions_are_put_in_order_of_time(levels, order):
    assert occasions_of(levels.split()) == order.split()


def test_occasions_that_cannot_be_paired_are_refused():
    frame = twice(np.random.default_rng(seeded()), 12)
    for broken, words in (
        (frame.assign(id=range(24)), "No id .* comes again"),
        (pd.concat([frame, frame.head(1)]), "comes again in 1 row, first “p0”"),
        (frame.drop(columns="id"), "which column identifies a person"),
        (frame.assign(time=frame["time"].mask(frame.index == 2)), "empty in 1 row"),
    ):
        with pytest.raises(InputError, match=words):
            scored(SAVED, broken, occasion="time")
