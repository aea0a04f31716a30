"""Saving an instrument, and finding one again. An instrument is kept as an analysis."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, State, callback, html

from components.elements import card, go_to, link_button
from components.selects import options
from components.web.visitor import workspace
from core.errors import InputError
from core.instrument.file import InstrumentFile
from core.instrument.keeping import instrument_of
from core.instrument.saved.request import InstrumentRequest
from core.instrument.scoring.request import ScoreRequest
from core.runs.analyses import Analysis
from core.runs.requests import Request
from core.slider.result import ONE_TRAIT
from core.tables.phrases import counted, listed

SCORE, SHORTEN = "/score", "/score/shorten"


def instrument_at(key: str) -> tuple[Analysis, InstrumentFile]:
    """The one that an analysis holds, or with which it scored."""
    mine = workspace()
    analysis = mine.analysis(key)
    if analysis.kind == "score" and analysis.access == "owner":
        request = mine.request(key).analysis
        assert isinstance(request, ScoreRequest)
        return analysis, request.instrument
    outcome = analysis.outcome() if analysis.state == "done" else None
    if not (found := outcome and instrument_of(outcome.result)):
        raise InputError(f"“{analysis.name}” holds no finished instrument. Choose another.")
    return analysis, found


def save(saved: InstrumentFile, name: str, **choices: Any) -> str:
    request = Request(analysis=InstrumentRequest.checked(instrument=saved, **choices))
    return workspace().submit(request, name=name)


def name_for(analysis: Analysis, saved: InstrumentFile) -> str:
    """Never a table's file name, which may say whose answers it holds: a link shows this."""
    if analysis.name != analysis.file_name:
        return analysis.name
    named = not saved.dimensions[0].startswith(ONE_TRAIT)
    return (
        f"Instrument of {listed(saved.dimensions if named else (i.name for i in saved.items), 2)}"
    )


def ways(analysis: Analysis) -> list[Any]:
    """What can be done with the instrument that a finished analysis holds."""
    keep = html.Button("Save the instrument", id="instrument-save", className="button")
    if analysis.kind != "instrument":
        return [keep]
    return [
        link_button("Score answers", f"{SCORE}?instrument={analysis.id}", primary=True),
        link_button("Shorten it", f"{SHORTEN}?instrument={analysis.id}"),
        keep if analysis.access == "shared" else None,
    ]


def subset_picker(saved: InstrumentFile) -> html.Section:
    names = dmc.MultiSelect(
        id="instrument-subset",
        label="Items",
        data=options(item.name for item in saved.items if item.dimension not in saved.unscored),
        searchable=True,
        description="They become an instrument of their own on the same scale, with its tables.",
    )
    button = html.Button("Make their table", id="instrument-subset-save", className="button")
    return card(names, html.Div(button), title="A table for some of the items")


@callback(
    Input("instrument-save", "n_clicks"), State("analysis-id", "data"), prevent_initial_call=True
)
def _save(clicks: int | None, key: str) -> None:
    if clicks:
        analysis, saved = instrument_at(key)
        go_to(f"/results/{save(saved, name_for(analysis, saved))}")


@callback(
    Input("instrument-subset-save", "n_clicks"),
    State("instrument-subset", "value"),
    State("analysis-id", "data"),
    prevent_initial_call=True,
)
def _save_subset(clicks: int | None, names: list[str] | None, key: str) -> None:
    if not clicks:
        return
    if not names:
        raise InputError("Choose the items that the table is for.")
    analysis, saved = instrument_at(key)
    name = f"{analysis.name}, {counted(len(names), 'item')}"
    go_to(f"/results/{save(saved, name, items=names)}?tab=sums")
