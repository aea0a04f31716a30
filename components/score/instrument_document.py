"""A saved instrument as it is read."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from components.document import Block, Controls, Document, Plot, Section, Table
from components.measurement.wording import spelt, use
from components.numerals import number
from components.score import figures, parts
from core.instrument.file import SavedItem
from core.instrument.saved.result import InstrumentResult
from core.instrument.shortening import Bank, Precision
from core.slider.families.registry import FAMILIES
from core.tables.phrases import counted, listed

_LINKS = {"cumulative": "Graded response", "adjacent": "Partial credit"}
_METHOD = (
    "Reliability is 1 less the mean posterior variance in the norm group, for persons who answer "
    "every item. It is computed from the information along each trait and the traits' correlations."
)
_SHORT_METHOD = (
    "Agreement is the correlation with the scores of the full form that the model expects. It is "
    "flattered a little if the items were chosen on a small sample."
)


def _span(values: Sequence[float], style: str = ".2f") -> str:
    low, high = (number(pick(values), style) for pick in (min, max))
    return low if low == high else f"{low} to {high}"


def kept_words(length: int, items: int, own: Precision, full: Precision, cut: float | None) -> str:
    """What a short form keeps."""
    said = (
        f"With {length} of the {counted(items, 'item')}, the reliability is "
        f"{_span(own.reliability.tolist())}, against {_span(full.reliability.tolist())} with all. "
        f"The scores correlate {_span(own.agreement(full).tolist())} with the full form's."
    )
    if cut is None:
        return said
    errors = (_span(precision.error_at(cut).tolist(), ".1f") for precision in (own, full))
    return f"{said} At T = {cut:g} the standard error is {' points, against '.join(errors)}."


def precision_frame(
    bank: Bank, names: Sequence[str], own: Precision, full: Precision | None
) -> pd.DataFrame:
    traits = bank.traits[np.isin(bank.names, names)]
    columns: dict[str, Any] = {
        "Dimension": bank.dimensions,
        "Items": np.bincount(traits[traits >= 0]),
        "Reliability": own.reliability,
    }
    if full:
        columns |= {
            "With all items": full.reliability,
            "Information kept (%)": np.rint(100 * own.share_of(full)).astype(int),
            "Agreement": own.agreement(full),
        }
    return pd.DataFrame(columns)


def verdict(result: InstrumentResult) -> str:
    own, count, origin = result.precision, len(result.instrument.items), result.origin
    if origin:
        return kept_words(count, origin.items, own, origin.precision, origin.cut)
    dimensions = result.bank.dimensions
    traits = spelt(len(dimensions), "trait") + f", {listed(dimensions)}" * (len(dimensions) > 1)
    least = "" if len(dimensions) == 1 else "the lowest is "
    return (
        f"This instrument has {counted(count, 'item')} and scores {traits}. With every item "
        f"answered, the reliability is {_span(own.reliability.tolist())}: "
        f"{least}{use(own.reliability.min())}."
    )


def _overview(result: InstrumentResult) -> Iterator[Block]:
    bank, own, origin = result.bank, result.precision, result.origin
    full = origin.precision if origin else None
    draw = partial(figures.information, bank.dimensions, own.information)
    yield Plot(
        "Where it is precise",
        partial(draw, origin.information, origin.cut) if origin else draw,
        f"{'Dotted lines are the full form. ' * bool(origin)}An information of 10 gives a standard "
        f"error of about 3 T points. {parts.scale_words(result.instrument.norm)}",
    )
    frame = precision_frame(bank, bank.names, own, full)
    yield Table("precision", "Precision", frame, digits=2, headline=True)
    yield parts.meanings(bank.dimensions, [saved.item for saved in result.instrument.items])


def _item_row(item: SavedItem) -> dict[str, Any]:
    row: dict[str, Any] = {
        "Item": item.name,
        "Wording": item.label or None,
        "Dimension": item.dimension,
        "Scale": f"{item.low:g} to {item.high:g}",
        "Reversed": item.reversed,
        "Merged": "; ".join("+".join(f"{c:g}" for c in m.codes) for m in item.merges) or None,
        "Model": _LINKS.get(item.model) or FAMILIES[item.model].label,
    }
    if item.model in _LINKS and (slope := item.parameters[1]):
        thresholds = (-(item.parameters[0] + step) / slope for step in item.parameters[2:])
        row |= {"a": slope, **{f"b{k}": own for k, own in enumerate(thresholds, 1)}}
    return row


def _items(result: InstrumentResult) -> Iterator[Block]:
    frame = pd.DataFrame(map(_item_row, result.instrument.items)).dropna(axis=1, how="all")
    caption = "The slope a and the thresholds b are logistic, without the factor 1.7." * (
        "a" in frame
    )
    yield Table("items", "Items", frame, caption, digits=2, headline=bool(result.origin))


def _sums(result: InstrumentResult) -> Iterator[Block]:
    def picker() -> Any:
        from components.score.saving import subset_picker

        return subset_picker(result.instrument)

    items = [saved.item for saved in result.instrument.items]
    yield Controls(picker)
    yield from parts.sum_blocks(result.sums, items, headline=True)


def document(result: InstrumentResult) -> Document:
    saved = result.instrument
    return Document(
        verdict=verdict(result),
        sections=[
            Section("overview", "Overview", partial(_overview, result)),
            Section("items", "Items", partial(_items, result)),
            Section("sums", "Sum scores", partial(_sums, result)),
        ],
        methods=" ".join([_METHOD, *[_SHORT_METHOD] * bool(result.origin), parts.SUM_METHOD]),
        citations=[parts.LORD_WINGERSKY],
        facts={
            "Items": str(len(saved.items)),
            "Traits": str(len(result.sums)),
            **({"Norm group": f"{saved.norm.persons:,} persons"} if saved.norm.persons else {}),
        },
        warnings=[f"There is no common trait, and so no score, in {listed(saved.unscored)}."]
        * bool(saved.unscored),
    )
