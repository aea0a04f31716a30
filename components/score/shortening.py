"""The short form that some choices give, as its page shows it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import html

from components.elements import aria, card
from components.graph import graph
from components.reports.html import cell_text
from components.score import figures
from components.score.instrument_document import kept_words, precision_frame
from components.selects import options
from components.web.visitor import workspace
from core.errors import InputError
from core.instrument.saved.result import InstrumentResult
from core.instrument.shortening import HIGHEST_CUT, LOWEST_CUT, Bank
from core.runs.analyses import Analysis


def bank_at(key: str) -> tuple[Analysis, Bank]:
    analysis = workspace().analysis(key)
    outcome = analysis.outcome()
    if outcome is None or not isinstance(outcome.result, InstrumentResult):
        raise InputError("Only a saved instrument can be shortened. Save one from its result.")
    return analysis, outcome.result.bank


def choices_of(length: Any, cut: Any, pin: Any, bar: Any) -> dict[str, Any]:
    """The fields of the request, from the values of the controls."""
    known = isinstance(cut, int | float)
    if known and not LOWEST_CUT <= cut <= HIGHEST_CUT:
        raise InputError(f"A cut score is a T-score from {LOWEST_CUT} to {HIGHEST_CUT}.")
    return {
        "length": int(length),
        "cut": cut if known else None,
        "pin": pin or [],
        "bar": bar or [],
    }


def _from_query(bank: Bank, query: Mapping[str, Any], least: int, most: int) -> dict[str, Any]:
    """Items are in the address by their places. What makes no sense takes its default."""
    found: dict[str, Any] = {
        "length": max(least, round(most / 2)),
        "cut": None,
        "pin": [],
        "bar": [],
    }
    with suppress(KeyError, TypeError, ValueError):
        found["length"] = min(max(int(query["length"]), least), most)
    with suppress(KeyError, TypeError, ValueError):
        found["cut"] = min(max(LOWEST_CUT, float(query["cut"])), HIGHEST_CUT)
    for name in ("pin", "bar"):
        with suppress(KeyError, IndexError, ValueError):
            found[name] = [bank.names[int(place)] for place in str(query[name]).split(".")]
    return found


def query_of(bank: Bank, choices: Mapping[str, Any]) -> dict[str, Any]:
    places = {n: ".".join(str(bank.names.index(i)) for i in choices[n]) for n in ("pin", "bar")}
    return {**choices, **{name: text or None for name, text in places.items()}}


def shown(bank: Bank, choices: Mapping[str, Any]) -> tuple[str, dict[str, Any], list[Any]]:
    """The sentence, the figure and the table."""
    names = bank.choose(**choices)
    own, full = bank.precision(names), bank.precision(bank.names)
    frame = precision_frame(bank, names, own, full)
    kept = np.isin(bank.names, names)
    frame["Items"] = [
        ", ".join(np.array(bank.names)[kept & (bank.traits == trait)]) for trait in frame.index
    ]
    # A plain table, which a drag redraws many times sooner than a grid.
    rows = [[cell_text(value, 2) for value in row] for row in frame.itertuples(index=False)]
    table = dmc.Table(data={"head": list(frame), "body": rows})
    return (
        kept_words(len(names), len(bank.names), own, full, choices["cut"]),
        figures.information(bank.dimensions, own.information, full.information, choices["cut"]),
        [table],
    )


def parts(bank: Bank, query: Mapping[str, Any]) -> list[Any]:
    usable = [name for name, trait in zip(bank.names, bank.traits, strict=True) if trait >= 0]
    least, most = len(bank.dimensions), len(usable)
    choices = _from_query(bank, query, least, most)
    try:
        sentence, figure, table = shown(bank, choices)
    except InputError as error:
        sentence, figure, table = str(error), {"data": [], "layout": {}}, []
    slider = dmc.Slider(
        id="shorten-length",
        min=least,
        max=most,
        value=choices["length"],
        updatemode="drag",
        labelAlwaysOn=True,
        thumbLabel="Length",
        mt="2rem",
    )
    cut = dmc.NumberInput(
        id="shorten-cut",
        label="Most precise around the T-score",
        placeholder="Over the whole norm group",
        value=choices["cut"] or "",
        hideControls=True,
        debounce=300,
    )
    lists = [
        dmc.MultiSelect(
            id=f"shorten-{name}",
            label=label,
            data=options(usable),
            value=choices[name],
            searchable=True,
        )
        for name, label in (("pin", "Items that must stay"), ("bar", "Items that must go"))
    ]
    controls = card(
        html.Div([html.Strong("Length"), slider], role="group", **aria(label="Length")),
        cut,
        *lists,
        html.Div(dmc.Button("Save this form", id="shorten-save", className="submits")),
    )
    result = card(
        html.P(sentence, id="shorten-sentence", className="lead", role="status"),
        graph(figure, "The information of the short form and of the full one", id="shorten-plot"),
        html.P("Dotted lines are the full form.", className="caption"),
    )
    return [
        html.Div([controls, result], className="shorten"),
        card(
            html.Div(table, id="shorten-table", className="sideways", tabIndex=0),
            title="What is kept",
        ),
    ]
