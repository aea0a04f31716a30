"""Whether answers that all lie on the scale look miscoded nonetheless."""

from collections.abc import Collection

import numpy as np
from scipy.special import logsumexp

from core.errors import InputError
from core.instrument.curves import curves, log_likelihoods, nodes
from core.instrument.instrument import Instrument
from core.numerics.arrays import Floats
from core.tables.phrases import listed
from core.tables.responses import Responses

MOST_PERSONS = 500

_DECISIVE = np.log(1e4)
"""Rightly coded answers favour another coding so strongly at most once in as many files."""
_LEAST_FOR_ONE_ITEM = 10
_PRIOR_SD = 2.0
"""Wide, so that a group's being high or low is no evidence."""


def refuse_squeezed(responses: Responses) -> None:
    """Sliders recorded from 0 to 1, or to 10, lie within a scale to 100 too."""
    sliders = [not item.categories and item.high - item.low >= 10 for item in responses.items]
    given = responses.answers[:, sliders]
    seen = np.isfinite(given)
    if not (seen.any() and np.ptp(given[seen])):
        return
    top = min(item.high for item, slider in zip(responses.items, sliders, strict=True) if slider)
    highest, many = given[seen].max(), seen.any(axis=1).sum() >= _LEAST_FOR_ONE_ITEM
    fractions = highest <= 1 and (given[seen] % 1).any() and top >= 100
    if given[seen].min() >= 0 and (fractions or (many and highest <= top / 10)):
        raise InputError(
            f"The sliders run to {top:g}, but no answer exceeds {highest:g}, so the file looks "
            "recorded on a shorter scale. Give the file's bounds, or score it as it stands.",
            "bounds",
            "as_is",
        )


def turned_items(instrument: Instrument, responses: Responses) -> list[str]:
    """The items whose answers most persons' other answers would predict far better if turned."""
    codes = instrument.codes(responses)
    flipped = responses.mirrored(responses.names).replace(items=responses.items)
    opposite, found = instrument.codes(flipped), []
    for dimension in instrument.scored:
        own = instrument.subset(instrument.names_of(dimension))
        columns = np.isin(instrument.names, own.names)
        found += _turned(own, codes[:, columns], opposite[:, columns])
    return found


def _turned(instrument: Instrument, codes: Floats, opposite: Floats) -> list[str]:
    theta = nodes(instrument, 0.3)
    items = list(curves(instrument, theta))
    logs = log_likelihoods(items, codes) - (theta / _PRIOR_SD) ** 2 / 2
    as_given = logsumexp(logs, axis=1)

    def evidence(turned: Collection[int], least_persons: int = 1) -> float:
        inside = np.isin(np.arange(len(items)), list(turned))
        telling = (codes[:, inside] >= 0).any(axis=1) & (codes[:, ~inside] >= 0).any(axis=1)
        if telling.sum() < least_persons:
            return 0.0
        other = logs + sum(items[j].at(opposite[:, j]) - items[j].at(codes[:, j]) for j in turned)
        gains = (logsumexp(other, axis=1) - as_given)[telling]
        return float(gains.sum()) if (gains > 0.01).sum() > (gains < -0.01).sum() else 0.0

    key = tuple(j for j, item in enumerate(instrument.items) if item.reversed)
    if key and evidence(key) > _DECISIVE:
        return [instrument.names[j] for j in key]
    least = _DECISIVE + np.log(len(items))
    return [n for j, n in enumerate(instrument.names) if evidence([j], _LEAST_FOR_ONE_ITEM) > least]


def refusal_of(instrument: Instrument, turned: list[str]) -> InputError:
    key = {item.name for item in instrument.items if item.reversed}
    if key >= set(turned):
        return InputError(
            f"The file looks reversed already in {listed(turned, 10)}. The instrument reverses "
            "these itself, which would turn them twice. Say that they are already reversed, or "
            "score the file as it stands.",
            "keyed",
            "reverse",
            "as_is",
        )
    return InputError(
        f"The answers to {listed(turned, 10)} look reversed: they run the other way than when the "
        "instrument was fitted. Turn those columns, or score the file as it stands.",
        "reverse",
        "as_is",
    )
