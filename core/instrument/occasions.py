"""The same persons on several occasions: change, agreement, and items that drift."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtri, stdtrit

from core.errors import InputError
from core.instrument.change import (
    LEAST_PAIRS,
    NOTABLE_DRIFT,
    Change,
    Drift,
    Retest,
    TraitChange,
    check_occasions,
    reliable,
)
from core.instrument.curves import Curves, curves, log_likelihoods
from core.instrument.group import THETA, Group
from core.instrument.instrument import Instrument
from core.measurement.model import Scores
from core.numerics.arrays import Floats
from core.numerics.estimates import Interval
from core.tables.long import levels_of
from core.tables.phrases import counted, listed, quoted
from core.tables.reading import require
from core.tables.responses import Responses
from core.work import checkpoint

_EARLY = re.compile(r"(?i)pre|before|base|start|first|initial|intake|test$")
_LATE = re.compile(r"(?i)follow")


def occasions_of(levels: Sequence[str | None], first: str = "") -> list[str]:
    """In order of time: by their numbers or names where those tell, or else as in the file."""
    found = [level for level in dict.fromkeys(levels) if level]
    check_occasions(len(found))
    numbers = pd.to_numeric(pd.Series(found), errors="coerce")
    if numbers.notna().all():
        found = [found[place] for place in numbers.argsort()]
    elif len({re.sub(r"\d{4}-\d\d-\d\d[\d: T]*|\d+", "", own, count=1) for own in found}) == 1:
        found = levels_of(pd.Series(found))
    else:
        found.sort(key=lambda level: bool(_LATE.match(level)) - bool(_EARLY.match(level)))
    chosen = require([first], found, "occasion")[0] if first else ""
    return sorted(found, key=lambda level: level != chosen)


def rows_by_occasion(responses: Responses, column: str, first: str = "") -> dict[str, pd.Series]:
    """For each occasion in order, the row of each id."""
    levels, ids = np.array(responses.covariates[column]), np.array(responses.ids, dtype=object)
    found = {}
    for occasion in occasions_of(responses.covariates[column], first):
        rows = np.flatnonzero((levels == occasion) & (ids != ""))
        found[occasion] = own = pd.Series(rows, index=ids[rows])
        if own.index.has_duplicates:
            again = own.index[own.index.duplicated()]
            raise InputError(
                f"On the occasion {quoted(occasion)}, an id comes again in "
                f"{counted(len(again), 'row')}, first {quoted(again[0])}. Keep one row for each "
                "person and occasion."
            )
    return found


def compare(
    instrument: Instrument, responses: Responses, scores: Scores, rows: dict[str, pd.Series]
) -> tuple[Change, ...]:
    """Each later occasion against the first. `scores` are those of the responses."""
    (earlier, first), *others = rows.items()
    if not any(first.index.isin(own.index).any() for _, own in others):
        raise InputError(
            f"No id of the occasion {quoted(earlier)} comes again on another. The occasions are "
            f"{listed(rows)}, and the ids are in the column {responses.id_column}.",
            "id",
            "occasion",
        )
    codes, answers, changes = instrument.codes(responses), instrument.keyed(responses).answers, []
    for later, own in others:
        ids = first.index.intersection(own.index, sort=False)
        pairs = np.array([first[ids], own[ids]])
        means, sds, traits = scores.means[pairs], scores.sds[pairs], []
        for name in instrument.scored:
            trait, names = instrument.dimensions.index(name), instrument.names_of(name)
            both = np.isfinite(means[..., trait]).all(axis=0)
            cells = pairs[:, both, None], np.flatnonzero(np.isin(instrument.names, names))
            theirs = Scores(means[:, both, trait], sds[:, both, trait])
            traits.append(_trait(instrument.subset(names), theirs, codes[cells], answers[cells]))
        scored = np.isin(instrument.dimensions, instrument.scored)
        changes.append(
            Change(
                earlier=earlier,
                later=later,
                ids=ids.tolist(),
                means=means[..., scored],
                sds=sds[..., scored],
                traits=traits,
                unpaired=len(first) + len(own) - 2 * len(ids),
            )
        )
    return tuple(changes)


def _trait(instrument: Instrument, scores: Scores, codes: Floats, answers: Floats) -> TraitChange:
    """Of an instrument of one dimension. Arrays begin with the axes (2, persons)."""
    moves = reliable(*scores)
    found = TraitChange(
        dimension=instrument.dimensions[0],
        pairs=moves.size,
        rose=(moves > 0).sum(),
        fell=(moves < 0).sum(),
    )
    if moves.size < LEAST_PAIRS:
        return found
    drift, groups = _drift(list(curves(instrument, THETA)), codes)
    change = groups[1].mean - groups[0].mean
    variance = np.var(groups[1].influence - groups[0].influence, ddof=1) / moves.size
    if instrument.norm.persons:
        # The unit, the norm group's SD, was itself estimated from scores of this reliability.
        reliability = max(1 - np.mean(scores.sds[0] ** 2), 0.3)
        variance += (change / reliability) ** 2 / (2 * instrument.norm.persons)
    margin = stdtrit(moves.size - 1, 0.975) * np.sqrt(variance)
    return found.replace(
        mean=Interval(value=change, low=change - margin, high=change + margin),
        scores=retest(scores.means),
        answers=retest(np.nanmean(answers, axis=2)),
        drift=drift,
    )


def retest(values: Floats) -> Retest:
    """From (2, persons). The interval of the ICC is that of McGraw and Wong (1996)."""
    count, differences = values.shape[1], values[1] - values[0]
    persons, error = 2 * np.var(values.mean(axis=0), ddof=1), np.var(differences, ddof=1) / 2
    occasions = count * differences.mean() ** 2 / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        icc = (persons - error) / (persons + error + 2 * (occasions - error) / count)
        a = 2 * icc / (count * (1 - icc))
        parts = np.array([a * occasions, (1 + a * (count - 1)) * error])
        freedom = parts.sum() ** 2 / (parts[0] ** 2 + parts[1] ** 2 / (count - 1))
        ratios = np.array([fdtri(count - 1, freedom, 0.975), 1 / fdtri(freedom, count - 1, 0.975)])
        rest = 2 * occasions + (count - 2) * error
        low, high = count * (persons - ratios * error) / (ratios * rest + count * persons)
        correlation = np.corrcoef(values)[0, 1]
    return Retest(
        icc=Interval(value=icc, low=low, high=high),
        correlation=correlation,
        sem=np.sqrt(error + max(occasions - error, 0) / count),
        bias=differences.mean(),
        spread=np.sqrt(2 * error),
    )


def _drift(items: Sequence[Curves], codes: Floats) -> tuple[list[Drift], list[Group]]:
    """Sets aside the item that drifts most until none does. Gives the groups on the others."""
    asked = [j for j in range(len(items)) if (codes[..., j] >= 0).all(axis=0).sum() >= LEAST_PAIRS]
    logs = [log_likelihoods(items, own) for own in codes]
    groups = [Group.of(own) for own in logs]
    if len(asked) < 3:
        return [], groups
    critical = -stdtrit(codes.shape[1] - 1, 0.025 / len(asked))
    flagged: set[int] = set()

    def shift(j: int, among: Sequence[Group]) -> tuple[float, float]:
        """The paired change in the item's residual, over the slope of its expected answer."""
        item, both = items[j], (codes[..., j] >= 0).all(axis=0)
        curve = np.column_stack([item.expected, np.gradient(item.expected, THETA)])
        said = np.array([group.weights @ curve for group in among])[:, both]
        earlier, later = item.values[codes[:, both, j]] - said[..., 0]
        moves = (later - earlier) / said[..., 1].mean()
        return moves.mean(), moves.std(ddof=1) / np.sqrt(moves.size)

    shifts = {j: shift(j, groups) for j in asked}
    while 2 * (len(flagged) + 1) < len(asked):
        checkpoint(len(flagged) / len(asked))
        sizes = {j: abs(value) / max(se, 1e-9) for j, (value, se) in shifts.items()}
        worst = max((j for j in asked if j not in flagged), key=sizes.__getitem__)
        if sizes[worst] < critical:
            break
        rest = [own - items[worst].at(codes[t, :, worst]) for t, own in enumerate(logs)]
        others = [Group.of(own) for own in rest]
        if abs(shift(worst, others)[0]) < NOTABLE_DRIFT:
            break
        flagged.add(worst)
        logs, groups = rest, others
        shifts = {j: shift(j, groups) for j in asked}
    drift = [
        Drift(item=items[j].item.name, shift=value, se=se, flagged=j in flagged)
        for j, (value, se) in shifts.items()
    ]
    return drift, groups
