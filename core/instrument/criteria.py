"""The rules by which a result is judged: COSMIN's criteria, and the doubts about each item."""

from collections.abc import Iterator

import numpy as np

from core.instrument.change import ENOUGH_ICC
from core.instrument.result import CheckResult, Criterion, Doubt
from core.measurement.dimensions import SALIENT

_PILED, _PILED_BINARY = 0.8, 0.95
"""The share of an item's answers on one bound at which it tells few persons apart."""
_CLEAR = 3
"""Over the root of its answers, a loading beyond what chance gives a useless item."""
_SKIPPED = 0.1
"""How many more of the persons must skip an item than skip three items in four."""


def criteria(result: CheckResult) -> Iterator[Criterion]:
    """Those of 2018 that the table can show, where they could be assessed."""
    found: list[tuple[str, str, float, float, bool]] = []
    if fit := result.fit:
        found += [
            ("cfi", "", fit.cfi, 0.95, True),
            ("tli", "", fit.tli, 0.95, True),
            ("rmsea", "", fit.rmsea.value, 0.06, False),
            ("srmr", "", fit.srmr, 0.08, False),
        ]
    if result.pair_fit:
        found.append(("q3", "", np.fmax.reduce(result.pair_fit.q3, axis=None), 0.37, False))
    found += [("scalability", own.name, own.scalability, 0.3, True) for own in result.scales]
    found += [("alpha", own.name, own.alpha.value, 0.7, True) for own in result.scales]
    for name, dif in result.dif.items():
        found.append(("delta_r2", name, np.fmax.reduce(dif.delta_r2), 0.02, False))
    for change in result.repeats.changes[:1] if result.repeats else ():
        retested = [(own.dimension, own.scores.icc) for own in change.traits if own.scores]
        found += [("icc", name, icc.value, ENOUGH_ICC, True) for name, icc in retested]
    for key, subject, value, limit, above in found:
        if np.isfinite(value):
            yield Criterion.checked(key=key, subject=subject, value=value, limit=limit, above=above)


def doubts(result: CheckResult) -> Iterator[tuple[Doubt, ...]]:
    """For each item, the gravest first."""
    paired = {name for pair in result.dependent_pairs for name in pair}
    usual = np.quantile([own.missing for own in result.items], 0.75, method="lower")
    fitted = len(result.instrument.items) if result.instrument else 0
    for place, own in enumerate(result.items):
        name, piled = own.item.name, _PILED_BINARY if len(own.item.categories) == 2 else _PILED
        against = own.loading < -max(SALIENT / 2, _CLEAR / own.answered**0.5)
        found: dict[Doubt, bool] = {
            "against": against,
            "weak": own.loading < SALIENT and not against,
            "misplaced": name in result.structure.misplaced,
            "misfit": bool(result.item_fit and place < fitted and result.item_fit.flagged[place]),
            "overlap": name in paired,
            "dif": place < fitted and any(dif.flagged[place] for dif in result.dif.values()),
            "floor": own.floor >= piled,
            "ceiling": own.ceiling >= piled,
            "skipped": own.missing >= usual + _SKIPPED,
        }
        yield tuple(doubt for doubt, applies in found.items() if applies)
