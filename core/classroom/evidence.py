"""What a few dozen students can show: every finding here may also be "cannot tell"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtr, ndtri, stdtrit

from core.classroom.activity import SLIDER_STEPS
from core.classroom.result import Scale, Standing
from core.measurement.classical import SumScore
from core.measurement.dimensions import SALIENT
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95, Interval
from core.slider.scores import average
from core.tables.responses import Responses

ROUND = 5
ROUND_BY_CHANCE = (SLIDER_STEPS // ROUND - 1) / (SLIDER_STEPS - 1)
"""The share of the values between the bounds that are round."""
_FALSE_ALARMS = 0.05
_ALMOST_ONE = 0.999


def _fisher(correlation: Floats | float) -> Floats:
    return np.arctanh(np.clip(np.nan_to_num(correlation), -_ALMOST_ONE, _ALMOST_ONE))


def _fisher_error(persons: Floats | int) -> Floats:
    return 1 / np.sqrt(np.maximum(persons - 3, 1))


def item_rests(table: Responses) -> list[Interval]:
    """Each item's correlation with the sum of the others."""
    found = []
    for own in SumScore.of(table.answers).describe(table, len(table.ids)):
        margin = Z_95 * _fisher_error(own.answered)
        value, low, high = np.tanh(_fisher(own.item_rest) + margin * np.array([0, -1, 1]))
        found.append(Interval(value=value, low=low, high=high))
    return found


def standings(rests: Sequence[Interval], answered: Sequence[int]) -> list[Standing]:
    """An item is bad if it is weak, and further below the others than the weakest of so many
    equal items is 19 times in 20. It is good if its whole interval is above weak.
    """
    z, count = _fisher(np.array([rest.value for rest in rests])), len(rests)
    errors = _fisher_error(np.array(answered)) * np.sqrt(count / (count - 1))
    below = ((z.sum() - z) / (count - 1) - z) / errors > -ndtri(_FALSE_ALARMS / count)
    return [
        "bad"
        if rest.high < SALIENT or (apart and rest.value < SALIENT)
        else "good"
        if rest.low > SALIENT
        else "unclear"
        for rest, apart in zip(rests, below, strict=True)
    ]


def halves_differ(first: Scale, second: Scale) -> bool:
    """Feldt's test of two independent alphas, at 5%."""
    ratio = (1 - first.alpha.value) / max(1 - second.alpha.value, 1e-9)
    return not 0.025 < fdtr(second.students - 1, first.students - 1, ratio) < 0.975


class Rounding(NamedTuple):
    share: Interval
    """Of the answers between the bounds, those on a multiple of `ROUND`."""
    students: int


def rounding(sliders: Floats) -> Rounding | None:
    """From (students, questions). Rounding is a habit, so the interval counts students."""
    inside = (sliders > 0) & (sliders < SLIDER_STEPS)
    students = int(inside.any(axis=1).sum())
    if students < 2:
        return None
    share = average(np.nonzero(inside)[0], (sliders[inside] % ROUND == 0).astype(float))
    # A few students can agree by chance, and would then seem to leave no doubt.
    least = np.sqrt(ROUND_BY_CHANCE * (1 - ROUND_BY_CHANCE) / inside.sum())
    margin = stdtrit(students - 1, 0.975) * max(share.se, least)
    low, high = np.clip([share.value - margin, share.value + margin], 0, 1)
    return Rounding(Interval(value=share.value, low=low, high=high), students)
