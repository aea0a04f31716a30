"""Change and agreement between occasions, for scores and for the check of a questionnaire."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from components.document import Block, Choice, Plot, Table, Text
from components.numerals import number
from components.score import figures
from core.instrument.change import (
    ENOUGH_ICC,
    LEAST_PAIRS,
    NOTABLE_DRIFT,
    Change,
    Retest,
    TraitChange,
    reliable,
)
from core.instrument.scale import T_SD, t_score
from core.numerics.estimates import Interval
from core.tables.phrases import counted, listed, quoted

METHOD = (
    "Each later occasion was compared with the first, among the persons who answered on both. The "
    "mean change is the difference of the trait's means, each estimated by marginal likelihood "
    "with the items fixed, with a paired sandwich interval. A person's change is called reliable "
    "when it exceeds 1.96 times the root of the two squared posterior SDs. Retest reliability is "
    "the ICC for absolute agreement of single measurements (McGraw & Wong, 1996), the SEM is that "
    "of agreement, and the smallest detectable change is 1.96 √2 SEM. Limits of agreement "
    "follow Bland and Altman (1986). An item drifts when its "
    "residuals differ between the occasions, at 5% after Bonferroni's correction, by at least "
    f"{NOTABLE_DRIFT} SD of the trait. Such items are left out of the mean change."
)
CITATIONS = (
    "Bland, J. M., & Altman, D. G. (1986). Statistical methods for assessing agreement between two "
    "methods of clinical measurement. The Lancet, 327(8476), 307–310.",
    "McGraw, K. O., & Wong, S. P. (1996). Forming inferences about some intraclass correlation "
    "coefficients. Psychological Methods, 1(1), 30–46.",
)


def _span(change: Change) -> str:
    return f"from occasion {quoted(change.earlier)} to {quoted(change.later)}"


def _points(mean: Interval) -> str:
    low, high = (number(T_SD * end, "+.1f") for end in (mean.low, mean.high))
    return f"{number(T_SD * mean.value, '+.1f')} T points (95% interval {low} to {high})"


def _own_change(change: Change, place: int) -> str:
    """Of the only person."""
    (before, after), trait = t_score(change.means[:, 0, place]), change.traits[place]
    told = "a reliable rise" if trait.rose else "a reliable fall" if trait.fell else "within error"
    return f"{trait.dimension} went from T = {before:.1f} to {after:.1f} ({told})"


def verdict(change: Change, *, alone: bool = False) -> str:
    """With `alone`, the table has one person, whose own scores may be told."""
    opening = f"F{_span(change)[1:]},"
    traits = [trait for trait in change.traits if trait.pairs]
    if not traits:
        return f"Nobody has a score both on {quoted(change.earlier)} and on {quoted(change.later)}."
    if alone:
        places = [place for place, trait in enumerate(change.traits) if trait.pairs]
        return f"{opening} {'; '.join(_own_change(change, place) for place in places)}."
    means = {trait.dimension: trait.mean for trait in traits if trait.mean}
    moved = {name: own for name, own in means.items() if own.low > 0 or own.high < 0}
    if moved:
        each = ", and that of ".join(f"{n} changed by {_points(own)}" for n, own in moved.items())
        each = each if len(moved) <= 3 else f"each of {listed(moved)} changed"
        said = f"the mean of {each}." + " No other mean clearly changed." * (moved != means)
    elif len(means) == 1:
        ((name, own),) = means.items()
        said = f"the mean of {name} changed by {_points(own)}, which could be chance."
    else:
        said = "no trait's mean clearly changed." if means else "too few came again for a mean."
    moves = np.nan_to_num(reliable(change.means, change.sds))
    if len(change.traits) > 1:
        count = f"{moves.any(axis=1).sum():,} changed reliably on at least one trait"
    else:
        count = f"{traits[0].rose:,} rose and {traits[0].fell:,} fell reliably"
    return f"{opening} {said} Of {counted(len(change.ids), 'person')}, {count}."


def retest_words(change: Change) -> str:
    """Empty where too few persons came again."""
    iccs = {trait.dimension: trait.scores.icc.value for trait in change.traits if trait.scores}
    if not iccs:
        return ""
    low, high = (number(pick(iccs.values())) for pick in (min, max))
    span = f"is {low}" if low == high else f"runs from {low} to {high}"
    weak = [name for name, icc in iccs.items() if not round(icc, 2) >= ENOUGH_ICC]
    judged = (
        f"below {ENOUGH_ICC:.2f}" if weak else f"at least the {ENOUGH_ICC:.2f} that COSMIN asks"
    )
    judged += f" for {listed(weak)}" if 0 < len(weak) < len(iccs) else ""
    return f"Over {counted(len(change.ids), 'person')}, the retest ICC {span}: {judged}."


def warnings(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        if drifting := [name for trait in change.traits for name in trait.drifting]:
            yield (
                f"The answers to {listed(drifting, 10)} drift {_span(change)}, beyond what the "
                "trait explains. The mean change leaves them out. Persons' own scores hold them."
            )


def change_frame(changes: Sequence[Change]) -> pd.DataFrame:
    def row(change: Change, trait: TraitChange) -> dict[str, Any]:
        mean = T_SD * np.array([*dict(trait.mean).values()] if trait.mean else [np.nan] * 3)
        return {
            "Dimension": trait.dimension,
            "From": change.earlier,
            "To": change.later,
            "Persons": trait.pairs,
            **dict(zip(("Mean change", "95% from", "95% to"), mean.tolist(), strict=True)),
            "Rose reliably": trait.rose,
            "Fell reliably": trait.fell,
        }

    return pd.DataFrame([row(change, trait) for change in changes for trait in change.traits])


def retest_frame(changes: Sequence[Change]) -> pd.DataFrame:
    def numbers(own: Retest, unit: float) -> dict[str, float]:
        return {
            "ICC": own.icc.value,
            "95% from": own.icc.low,
            "95% to": own.icc.high,
            "r": own.correlation,
            "SEM": unit * own.sem,
            "SDC": unit * own.detectable,
        }

    return pd.DataFrame(
        {"Dimension": trait.dimension, "To": change.later, "Of": what, **numbers(own, unit)}
        for change in changes
        for trait in change.traits
        for what, own, unit in (("T-score", trait.scores, T_SD), ("Mean answer", trait.answers, 1))
        if own
    )


def _persons(changes: Sequence[Change], id_column: str) -> pd.DataFrame:
    def part(change: Change) -> pd.DataFrame:
        columns = [pd.Series(change.ids, name=id_column)]
        columns.append(pd.Series([change.later] * len(change.ids), name="To"))
        moves, scores = reliable(change.means, change.sds), t_score(change.means)
        for place, trait in enumerate(change.traits):
            before, after = scores[..., place]
            told = pd.Series(moves[:, place]).map({1: "rose", -1: "fell", 0: "no"})
            own = {"T before": before, "T after": after, "change": after - before, "reliable": told}
            columns += [pd.Series(v, name=f"{trait.dimension} {k}") for k, v in own.items()]
        return pd.concat(columns, axis=1)

    return pd.concat(map(part, changes), ignore_index=True)


def change_table(changes: Sequence[Change]) -> Table:
    unpaired = max(change.unpaired for change in changes)
    return Table(
        "change",
        "Change",
        change_frame(changes),
        "In T points. Up to 5% of unchanged persons are called changed by chance. A mean needs "
        f"{LEAST_PAIRS} persons. It is that of the trait, so it can exceed that of the scores, "
        "which are drawn towards 50."
        + f" Left out, with only one of the two occasions: {counted(unpaired, 'person')}."
        * bool(unpaired),
        digits=1,
        headline=True,
    )


def change_blocks(changes: Sequence[Change], id_column: str) -> Iterator[Block]:
    yield change_table(changes)
    frame = _persons(changes, id_column)
    yield Table("changes", "Who changed", frame, digits=1, personal=True)


def retest_table(changes: Sequence[Change]) -> Table:
    return Table(
        "retest",
        "Retest reliability and measurement error",
        retest_frame(changes),
        "These describe the instrument only if the persons did not truly change. The ICC is for "
        "absolute agreement, and SDC is the smallest detectable change of one person.",
        digits=2,
        headline=True,
        bounded=("ICC", "95% from", "95% to", "r"),
    )


def retest_blocks(changes: Sequence[Change]) -> Iterator[Block]:
    if not (words := retest_words(changes[0])):
        yield Text(f"Agreement needs {LEAST_PAIRS} persons who answered on two occasions.")
        return
    yield Text(words, lead=True)
    yield retest_table(changes)
    pairs = [
        (change, place)
        for change in changes
        for place, trait in enumerate(change.traits)
        if trait.scores
    ]
    labels = {
        str(key): change.traits[place].dimension + f", {_span(change)}" * (len(changes) > 1)
        for key, (change, place) in enumerate(pairs)
    }
    if len(pairs) == 1:
        yield from _agreement(*pairs[0])
    else:
        yield Choice("retest", "Dimension", labels, lambda key: _agreement(*pairs[int(key)]))
    drift = pd.DataFrame(
        [own.item, trait.dimension, change.later, own.shift, own.se, own.flagged]
        for change in changes
        for trait in change.traits
        for own in trait.drift
    )
    if len(drift):
        drift.columns = pd.Index(["Item", "Dimension", "To", "Shift", "SE", "Drifts"])
        caption = (
            "How much higher an item is answered later at the same trait, in SDs of the trait."
        )
        yield Table("drift", "Drift of the items", drift, caption, digits=2)


def agreement_plot(change: Change, place: int) -> Plot:
    trait = change.traits[place]
    assert trait.scores
    low, high = (number(T_SD * end, "+.1f") for end in trait.scores.limits)
    limits = f"The limits of agreement are {low} and {high} T points."
    own, half = (change.means[..., place], trait.scores), bool(trait.drift)
    return Plot(
        f"Bland–Altman plot of {trait.dimension}",
        partial(figures.bland_altman, *own),
        f"{limits} A larger dot holds more persons.",
        half,
        shared=Plot(
            f"Changes in {trait.dimension}", partial(figures.differences, *own), limits, half
        ),
    )


def _agreement(change: Change, place: int) -> Iterator[Block]:
    yield agreement_plot(change, place)
    if (trait := change.traits[place]).drift:
        found = f"Drifting: {listed(trait.drifting)}." if trait.drifting else "No item drifts."
        caption = f"{found} The bars are 95% intervals."
        yield Plot("Drift over time", partial(figures.drift, trait.drift), caption, half=True)
