"""Before any fit: which dimension each item belongs to, and which way it runs.

Discriminations are positive, so a model would take an item that runs the wrong way for a weak one.
"""

from collections.abc import Mapping

import numpy as np

from core.likert.result import Keying
from core.likert.workflow.advice import Advice
from core.measurement.direction import marked_reversed
from core.measurement.finding import find_structure
from core.numerics.correlation import Floats, correlations
from core.tables.phrases import listed
from core.tables.reading import require
from core.tables.responses import Responses


def check_keying(responses: Responses) -> Keying:
    """Within the dimensions that will be fitted or, where none are named, those of the answers."""
    named = any(item.dimension for item in responses.items)
    structure = find_structure(responses.model_copy(update={"dimensions_given": named}))
    matrix = correlations(responses.answers)
    rows = {name: row for row, name in enumerate(responses.names)}
    agreement = np.zeros(len(matrix))
    for names in structure.dimensions.values():
        rising = [rows[name] for name in names if structure.loadings[name] >= 0]
        for row in map(rows.__getitem__, names):
            agreement[row] = _with_sum(matrix, row, [other for other in rising if other != row])
    answered = np.isfinite(responses.answers).sum(axis=0)
    # The upper edge of the Marchenko-Pastur law: what parallel analysis would simulate.
    noise = (1 + np.sqrt(len(matrix) / max(np.median(answered), 1))) ** 2
    return Keying(
        correlations=matrix.astype(np.float32),
        agreement=agreement,
        against=structure.against,
        components=int((np.linalg.eigvalsh(matrix) > noise).sum()),
    )


def _with_sum(matrix: Floats, item: int, others: list[int]) -> float:
    """The item's correlation with the sum of the others, each standardised."""
    variance = matrix[np.ix_(others, others)].sum()
    if variance < 1e-6:
        return 0.0
    return float(np.clip(matrix[item, others].sum() / np.sqrt(variance), -1, 1))


def advise_flip(responses: Responses, keying: Keying) -> Advice[tuple[str, ...]]:
    """Reverse what runs against its dimension, unless it has been reversed once already.

    A name such as `calm_2_r` can mean "to reverse" or "reversed". It is taken for the second
    when most items so named run with their dimension.
    """
    if not keying.against:
        return Advice((), "Every item runs with its dimension, or not clearly against it.")
    marked = {name for name in responses.names if marked_reversed(name)}
    if len(marked - set(keying.against)) <= len(marked) / 2:
        marked = set()
    marked |= {item.name for item in responses.items if item.reversed}
    once = [name for name in keying.against if name in marked]
    flip = tuple(name for name in keying.against if name not in marked)
    reasons = []
    if flip:
        reasons.append(
            f"The answers suggest that the wording of {listed(flip, 12)} is reversed and the "
            "scoring is not. Only the wording can confirm it."
        )
    if once:
        reasons.append(
            f"By name or by how the table was read, {listed(once, 12)} must have been reversed "
            "once already. Check the scoring key: if it is wrong, reverse here. If it is right, "
            "the fault lies in the wording, and dropping is the remedy."
        )
    return Advice(flip, " ".join(reasons))


def advise_moves(responses: Responses) -> Advice[dict[str, str]]:
    """An item without a dimension, or alone in one, joins the one that it correlates with most."""
    members: dict[str, list[int]] = {}
    for row, item in enumerate(responses.items):
        members.setdefault(item.dimension, []).append(row)
    homes = {name: rows for name, rows in members.items() if name and len(rows) > 1}
    strays = [row for row, item in enumerate(responses.items) if item.dimension not in homes]
    if len(homes) < 2:
        return Advice({}, "The table names no subscales. Only the content can say if it has any.")
    if not strays:
        return Advice({}, "Every item has a dimension, and every dimension at least two items.")
    matrix = np.abs(correlations(responses.answers))
    moves = {
        responses.names[row]: max(homes, key=lambda name: matrix[row, homes[name]].mean())
        for row in strays
    }
    return Advice(
        moves,
        f"A trait needs at least two items, and there is no such dimension for {listed(moves)}. "
        "The answers correlate most with the dimension proposed.",
    )


def resolved_moves(responses: Responses, moves: Mapping[str, str]) -> dict[str, str]:
    return {
        name: dimension
        for pattern, dimension in moves.items()
        for name in require([pattern], responses.names, "item")
    }


def moved(responses: Responses, moves: Mapping[str, str]) -> Responses:
    items = [
        item.replace(dimension=moves.get(item.name, item.dimension)) for item in responses.items
    ]
    return responses.model_copy(update={"items": tuple(items)})
