"""An instrument from a user's file: `instrument.json`, or a table of published parameters."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from core.errors import InputError
from core.instrument.file import InstrumentFile, fault_of
from core.measurement.engine.grid import Grid
from core.numerics.arrays import Floats
from core.slider.result import ONE_TRAIT
from core.tables import limits
from core.tables.persons import texts_of
from core.tables.phrases import quoted
from core.tables.read import read_table
from core.tables.reading import Reading

_LINKS = {
    **dict.fromkeys(("", "gr", "grm", "graded", "2pl"), "cumulative"),
    **dict.fromkeys(("gpc", "gpcm", "pc", "pcm"), "adjacent"),
}
_REVERSED = {
    "": False,
    "0": False,
    "no": False,
    "false": False,
    "1": True,
    "yes": True,
    "true": True,
}
_SHAPE = (
    "A table of parameters has a row for each item, with its name, its slope in a column a, and "
    "its thresholds in columns b1, b2… or cb1, cb2…"
)


def read_instrument(content: bytes, name: str) -> InstrumentFile:
    if name.lower().endswith(".json") or re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", content):
        return InstrumentFile.from_json(content, name)
    frame = read_table(content, name, Reading()).frame
    try:
        return _published(frame.rename(columns=lambda column: column.strip().lower()), name)
    except ValidationError as error:
        raise InputError(f"{name} cannot be used: {fault_of(error)}. Correct the table.") from None


def ordinal_parameters(slope: float, thresholds: Floats) -> dict[str, Any]:
    """The fields of a saved item whose logits are slope · (θ − threshold)."""
    return {"steps": len(thresholds), "parameters": [0.0, slope, *(-slope * thresholds).tolist()]}


def grid_for(items: Sequence[dict[str, Any]]) -> dict[str, float]:
    """For ordinal items, of which none tells more than about a third of its squared slope."""
    squares = pd.Series([item["parameters"][1] ** 2 for item in items])
    most = squares.groupby([item["dimension"] for item in items]).sum().max()
    return vars(Grid.for_posteriors((1 + most / 3) ** -0.5))


def _published(frame: pd.DataFrame, name: str) -> InstrumentFile:
    def named(pattern: str) -> list[str]:
        return [column for column in frame if re.fullmatch(pattern, column)]

    def texts(pattern: str) -> tuple[str, ...]:
        return texts_of(frame[named(pattern)[0]]) if named(pattern) else ("",) * len(frame)

    slopes = named("a1?|slope|discrimination")
    thresholds = named(r"cb_?\d+") or named(r"b_?\d*")
    thresholds.sort(key=lambda column: int(re.sub(r"\D", "", column) or 0))
    texted = [column for column in frame if frame[column].dtype != float]
    names = named(r"item[ _]?(id|name)?|name|id") or texted[:1]
    if not (slopes and thresholds and names) or frame.columns.has_duplicates:
        raise InputError(f"{name} is not an instrument. {_SHAPE}")
    limits.check(len(frame), limits.MAX_ITEMS, "items")
    numeric = [slopes[0], *thresholds, *named("low")]
    if words := [column for column in numeric if column in texted]:
        raise InputError(f"The column {words[0]} of {name} holds text. It must hold numbers.")
    for column in named("a[2-9]|c|g|guessing"):
        if column in texted or frame[column].fillna(0).any():
            raise InputError(
                f"{name} has a column {column}, but items with guessing or with several slopes "
                f"cannot be imported. {_SHAPE}"
            )
    dimensions = [own or ONE_TRAIT for own in texts("dimension|domain|subscale")]
    items = [
        _item(*row)
        for row in zip(
            texts_of(frame[names[0]]),
            frame[slopes[0]],
            frame[thresholds].to_numpy(),
            frame["low"].fillna(1) if "low" in frame else [1] * len(frame),
            texts(r"(item[ _]?)?model"),
            texts("reversed?"),
            strict=True,
        )
    ]
    for item, dimension, label in zip(items, dimensions, texts("label|wording|text"), strict=True):
        item |= {"dimension": dimension, "label": label}
    distinct = list(dict.fromkeys(dimensions))
    return InstrumentFile(
        norm={"description": "the reference population of the published parameters"},
        dimensions=distinct,
        correlations=np.eye(len(distinct)).tolist(),
        grid=grid_for(items),
        items=items,
    )


def _item(
    name: str, slope: float, thresholds: Floats, low: float, model: str, key: str
) -> dict[str, Any]:
    count = int(np.isfinite(thresholds).sum())
    if not name:
        fault = "A row has no name."
    elif not slope > 0:
        fault = f"The slope of {quoted(name)} must be above 0."
    elif not count or np.isnan(thresholds[:count]).any():
        fault = f"A threshold of {quoted(name)} is missing."
    elif model.lower() not in _LINKS:
        fault = f"{quoted(name)} has the model {quoted(model)}, which is not graded or GPCM."
    elif key.lower() not in _REVERSED:
        fault = f"Say yes or no to whether {quoted(name)} is reversed, not {quoted(key)}."
    else:
        codes = (low + np.arange(count + 1)).tolist()
        return {
            "name": name,
            "low": codes[0],
            "high": codes[-1],
            "reversed": _REVERSED[key.lower()],
            "categories": codes,
            "levels": codes,
            "model": _LINKS[model.lower()],
            **ordinal_parameters(slope, thresholds[:count]),
        }
    raise InputError(f"{fault} {_SHAPE}")
