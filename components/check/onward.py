"""From a check to the comparison of slider models and to the Bayesian workflow."""

from core.instrument.occasions import occasions_of
from core.instrument.result import CheckResult
from core.runs.kinds import KINDS
from core.runs.requests import Request
from core.tables.reading import Reading
from core.tables.responses import Item

LABELS = {"slider": "Compare slider models", "likert": "Run the Bayesian workflow"}
"""By the kind of analysis, which is also the type of answer that it takes."""

_SETTLED = {"slider": {}, "likert": {"workflow": True, "flip": ()}}


def _items(result: CheckResult, kind: str) -> list[Item]:
    kept = {item.name: item for own in result.traits for item in own.items if item.kind == kind}
    return [kept[name] for name in result.names if name in kept]


def kinds(result: CheckResult) -> list[str]:
    return [kind for kind in LABELS if len(_items(result, kind)) > 1]


def request(result: CheckResult, reading: Reading, kind: str) -> Request:
    """For the items of this type that count, with their dimensions and keying. Of a retest, the
    first occasion counts.
    """
    items = _items(result, kind)
    dimensions: dict[str, list[str]] = {}
    for item in items:
        dimensions.setdefault(item.dimension, []).append(item.name)
    names = {item.name for item in items}
    where = dict(reading.where)
    if result.repeats and result.repeats.taken != "persons" and (column := result.repeats.column):
        where[column] = occasions_of(result.persons.covariates[column])[0]
    reading = reading.replace(
        where=where,
        exclude=[*reading.exclude, *(name for name in result.names if name not in names)],
        reverse=[item.name for item in items if item.reversed],
        dimensions=dimensions,
    )
    return Request(analysis=KINDS[kind].request_type.checked(**_SETTLED[kind]), reading=reading)
