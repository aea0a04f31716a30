"""How a table was read, in a sentence, as text and as plain data."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from core.measurement.keying import running_against
from core.tables.evidence import sums_to_constant
from core.tables.findings import Findings
from core.tables.phrases import counted, listed, shortened
from core.tables.responses import Responses

ROLE_NAMES = {"id": "Id", "item": "Item", "covariate": "Covariate", "unused": "Not used"}
KIND_NAMES = {"slider": "slider", "likert": "Likert", "mixed": "slider and Likert"}


def against(found: Findings) -> tuple[str, ...]:
    """The items that may need reversing. Shares of one total oppose each other by nature."""
    responses = found.responses
    if not responses or sums_to_constant([found.columns[name] for name in responses.names]):
        return ()
    return tuple(running_against(responses))


def advice(opposed: Sequence[str]) -> list[str]:
    text = "Reverse any that is worded the other way."
    return [f"Running against the other items: {listed(opposed, 10)}. {text}"] if opposed else []


def _counts(responses: Responses) -> tuple[int, int]:
    """The persons with any answer, and the answers."""
    given = ~np.isnan(responses.answers)
    return int(given.any(axis=1).sum()), int(given.sum())


def sentence(responses: Responses) -> str:
    persons, answers = _counts(responses)
    scales = sorted({(item.low, item.high) for item in responses.items})
    ranges = listed([f"{low:g} to {high:g}" for low, high in scales], 3)
    items = counted(len(responses.items), f"{KIND_NAMES[responses.kind]} item")
    return (
        f"{counted(persons, 'person')} gave {counted(answers, 'answer')} to {items}, "
        f"on {'a scale' if len(scales) == 1 else 'scales'} from {ranges}."
    )


def _plain(number: float) -> float:
    return int(number) if number % 1 == 0 else number


def facts(
    found: Findings, responses: Responses, notes: list[str], question: str | None
) -> dict[str, Any]:
    persons, answers = _counts(responses)
    items = responses.items
    return {
        "layout": "long" if found.long else "wide",
        "kind": responses.kind,
        "persons": persons,
        "items": responses.names,
        "answers": answers,
        "bounds": [_plain(min(item.low for item in items)), _plain(max(i.high for i in items))],
        "notes": [question, *notes] if question else notes,
        "rows": len(responses.ids),
        "id": next(iter(found.having("id")), None),
        "covariates": list(responses.covariates),
        "item_bounds": {item.name: [_plain(item.low), _plain(item.high)] for item in items},
        "dimensions": {item.name: item.dimension for item in items if item.dimension},
        "reversed": [item.name for item in items if item.reversed],
        "question": question,
        "columns": {
            name: {"role": found.roles.get(name, "unused"), "reason": reason}
            for name, reason in found.reasons.items()
        },
    }


def summary_text(
    found: Findings, responses: Responses, notes: list[str], question: str | None
) -> str:
    counts = (~np.isnan(responses.answers)).sum(axis=0)
    means = np.nanmean(responses.answers, axis=0)
    width = min(max(4, *map(len, responses.names)), 44)
    lines = [
        sentence(responses),
        f"Layout: {'long' if found.long else 'wide'}. "
        f"Id: {listed(found.having('id')) or 'row numbers'}. "
        f"Covariates: {listed(responses.covariates) or 'none'}.",
        "",
        f"{'item':{width}}  {'answers':>8}  {'mean':>8}  {'scale':14}dimension",
    ]
    for item, count, mean in zip(responses.items, counts, means, strict=True):
        scale = f"{item.low:g} to {item.high:g}"
        remarks = " ".join(filter(None, [item.dimension, "(reversed)" * item.reversed]))
        name = shortened(item.name, width)
        lines.append(f"{name:{width}}  {count:8,}  {mean:8.2f}  {scale:14}{remarks}".rstrip())
    by_reason = defaultdict(list)
    for name, reason in found.reasons.items():
        by_reason[ROLE_NAMES[found.roles.get(name, "unused")], reason].append(name)
    lines += ["", *(f"{r} ({why}): {listed(of, 12)}" for (r, why), of in by_reason.items())]
    lines += ["", *(f"- {note}" for note in notes)]
    if question:
        lines += ["", f"This is one of several readings. {question}"]
    return "\n".join(lines).rstrip()
