"""The scoring page: an instrument, and then a file to confirm or one person's answers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

from components.data.source import source
from components.elements import card, link_button, notice
from components.score.choices import ScoreChoices
from components.score.saving import instrument_at
from components.selects import options
from components.upload import dropzone
from components.web.visitor import workspace
from core.errors import InputError
from core.instrument.file import InstrumentFile
from core.instrument.scoring import matching
from core.instrument.scoring.request import ScoreRequest
from core.runs import examples
from core.runs.requests import Request
from core.tables.phrases import counted, listed, shortened
from core.tables.reading import Reading, as_text
from core.tables.responses import Item, Responses
from core.tables.table import Table

_EXAMPLES = ("example-check", "example-likert", "example-slider")
_MOST_OPTIONS = 30_000
_FILES = "CSV, TSV, Excel, SPSS, Stata or Parquet"


def _instrument_card(key: str, name: str, about: str) -> html.Section:
    own = {
        a.id: a.name for a in workspace().analyses() if a.kind == "instrument" and a.state == "done"
    }
    shown = {k: f"Example: {e.name}" for k in _EXAMPLES if (e := examples.finished().get(k))}
    known = {**own, **shown}
    select = dmc.Select(
        id="score-instrument",
        label="A saved instrument",
        placeholder="Choose one",
        data=options(known if not name or key in known else {key: name, **known}),
        value=key if name else None,
        allowDeselect=False,
        searchable=len(known) > 12,
    )
    label = "Or import one"
    hint = "instrument.json, or a table of published parameters"
    return card(
        html.Div(
            [select, dropzone("score-import", label, hint, compact=True)], className="score-pair"
        ),
        html.P(about, className="caption"),
        title="1. The instrument",
    )


def _field(item: Item) -> Any:
    """Typed answers go to the server only when they are scored, and never into the address."""
    shared: dict[str, Any] = {"id": {"score-answer": item.name}, "label": item.label or item.name}
    if not item.categories:
        scale = f"{item.low:g} to {item.high:g}"
        return dmc.NumberInput(placeholder=scale, hideControls=True, maw="22rem", **shared)
    labels = item.category_labels or [""] * len(item.categories)
    buttons = [
        dmc.Radio(label=label or f"{code:g}", value=as_text(code))
        for code, label in zip(item.categories, labels, strict=True)
    ]
    return dmc.RadioGroup(html.Div(buttons, className="row spaced"), deselectable=True, **shared)


def _ways_in(saved: InstrumentFile, key: str) -> list[Any]:
    items = [matching.as_asked(own.item) for own in saved.items]
    example = examples.EXAMPLES.get(key)
    sample = example and ScoreChoices(instrument=key, upload=example.upload or "").path()
    fields = [dmc.TextInput(id="score-person", label="Name or id (optional)", maw="22rem")]
    return [
        card(
            dropzone("score-dropped", "Drop a file of answers here, or browse", _FILES),
            html.Div(link_button("Try the example's own answers", sample)) if sample else None,
            title="2. The answers",
        ),
        card(
            html.P(
                "Give each answer as it was given. Leave out any that is missing.",
                className="caption",
            ),
            html.Div([*fields, *map(_field, items)], className="score-answers"),
            html.Div(dmc.Button("Score this person", id="score-typed", className="submits")),
            title="Or type in one person's answers",
        ),
    ]


def _table(upload: str, reading: Reading) -> Table:
    found = source(upload, reading.for_parsing())
    if found.table is None:
        raise InputError(f"{found.upload.name}: {found.found.problem}")
    return found.table


def prepared(choices: ScoreChoices) -> tuple[Request, Responses]:
    saved, reading = instrument_at(choices.instrument)[1], choices.reading
    table = _table(choices.upload, reading)
    if choices.later:
        later = _table(choices.later, reading)
        request = choices.request(saved, later.name)
        data = matching.of_two_tables(table, later, reading, request)
    else:
        request = choices.request(saved)
        data = matching.prepare(table, reading, request)
    return Request(analysis=request, reading=reading), data


def prepared_person(key: str, answers: Mapping[str, Any], person: str) -> tuple[Request, Responses]:
    request = ScoreRequest(instrument=instrument_at(key)[1])
    given = {name: float(answer) for name, answer in answers.items() if answer not in (None, "")}
    return Request(analysis=request), matching.typed(request, given, person or "1")


def standing(choices: ScoreChoices) -> tuple[dmc.Alert, bool]:
    """What the choices come to, and whether that keeps the file from being scored."""
    try:
        data = prepared(choices)[1]
    except InputError as error:
        return notice(str(error)), True
    asked = pd.DataFrame(data.answers, columns=data.names).notna().any()
    rows = counted(len(data.answering), "row")
    said = f"{rows} with answers to {asked.sum()} of the {len(asked)} items."
    if not asked.all():
        said += f" There is none to {listed(asked.index[~asked])}."
    if not data.covariates and len(set(data.ids)) < len(data.ids):
        said += " Some ids come again: if these are occasions, choose their column."
    return notice(
        " ".join([said, *data.notes]), "good" if asked.all() else "warning"
    ), not asked.any()


def _match(saved: InstrumentFile, columns: Mapping[str, str], candidates: list[str]) -> html.Div:
    if len(saved.items) * len(candidates) > _MOST_OPTIONS:
        candidates = [name for name in candidates if name not in columns.values()]
    selects = [
        dmc.Select(
            id={"score-column": item.name},
            label=shortened(item.name, 60),
            description=shortened(item.label, 80),
            data=options(dict.fromkeys(filter(None, [*candidates, columns.get(item.name)])).keys()),
            value=columns.get(item.name),
            placeholder="No column",
            searchable=True,
            size="xs",
        )
        for item in saved.items
    ]
    return html.Div(selects, className="score-options score-match")


def _controls(
    choices: ScoreChoices, table: Table, candidates: list[str], person: str, refused: bool
) -> list[Any]:
    reading, chosen, columns = choices.reading, choices.options, options(list(table.frame))

    def made(control: Any, name: str, label: str, value: Any, **settings: Any) -> Any:
        return control(id={"score-choice": name}, label=label, value=value, **settings)

    def select(name: str, label: str, value: Any, placeholder: str, data: Any = columns) -> Any:
        settings = {"data": data, "placeholder": placeholder, "searchable": True}
        return made(dmc.Select, name, label, value or None, **settings)

    def text(name: str, label: str, value: Sequence[str], placeholder: str) -> Any:
        return made(
            dmc.TextInput, name, label, "; ".join(value), placeholder=placeholder, debounce=400
        )

    def check(name: str, label: str) -> Any:
        return dmc.Checkbox(id={"score-check": name}, label=label, checked=bool(chosen.get(name)))

    main = [
        select("id", "The column that identifies a person", reading.id, person or "Row numbers"),
        select("occasion", "The column of the occasion", chosen.get("occasion"), "One occasion"),
    ]
    if len(table.sheets) > 1:
        main.append(select("sheet", "Sheet", reading.sheet, table.sheet, options(table.sheets)))
    more = [
        text("bounds", "The file's own bounds", [*map(as_text, reading.bounds or ())], "0; 4"),
        text("missing", "Codes for no answer", reading.missing, "0; don't know"),
        text("order", "Text answers, from the lowest", (*reading.order, ())[0], "Never; Often"),
        made(
            dmc.MultiSelect, "reverse", "Columns to turn", reading.reverse, data=options(candidates)
        ),
        select("answer_column", "In a long file, the answers", reading.answer_column, "As found"),
        select("item_column", "In a long file, the items", reading.item_column, "As found"),
        text("first", "The occasion to compare with", [chosen.get("first", "")], "The earliest"),
    ]
    checks = [
        check("keyed", "The reversed items are already reversed in the file"),
        check("as_is", "Score the file as it stands, even if it looks miscoded"),
    ]
    details = [
        html.Summary("Other coding, and long files"),
        html.Div(more, className="score-options"),
    ]
    return [
        html.Div(main, className="score-options"),
        *checks,
        html.Details(details, open=refused or choices.reading != Reading()),
    ]


def entered(
    choices: ScoreChoices, values: Mapping[str, Any], matched: Mapping[str, Any], drawn: Any
) -> ScoreChoices:
    """With what stands in the controls. `drawn` is the match by names, which needs no saying."""

    def words(name: str) -> list[str]:
        return [word.strip() for word in (values[name] or "").split(";") if word.strip()]

    bounds = re.split(r"\s*(?:;|to|\s)\s*", (values["bounds"] or "").strip())
    if bounds != [""] and len(bounds) != 2:
        raise InputError("Give the file's bounds as two numbers, such as 0; 4.")
    reading = choices.reading.replace(
        **{name: values.get(name) for name in ("id", "sheet", "answer_column", "item_column")},
        bounds=bounds if len(bounds) == 2 else None,
        missing=words("missing"),
        order=[words("order")] if words("order") else (),
        reverse=values["reverse"] or (),
    )
    own = {name: values[name] for name in ("occasion", "first", "keyed", "as_is")}
    own["columns"] = {name: own or "" for name, own in matched.items() if own != drawn.get(name)}
    chosen = {name: value for name, value in {**choices.options, **own}.items() if value}
    return choices.replace(reading=reading, options=chosen)


def layout_of(choices: ScoreChoices) -> tuple[object, ...]:
    """What decides which columns the file has, and so the match."""
    reading = choices.reading
    return (
        reading.sheet,
        reading.item_column,
        reading.answer_column,
        choices.options.get("occasion"),
    )


def _confirm(choices: ScoreChoices, saved: InstrumentFile) -> tuple[list[Any], dict[str, str]]:
    table, request = _table(choices.upload, choices.reading), choices.request(saved)
    try:
        found = matching.match(table, choices.reading, request.replace(columns={}))
        named, candidates = found.columns, found.candidates
        person = next(iter(found.parts[0].having("id")), "")
    except InputError:
        named, candidates, person = {}, list(table.frame), ""
    columns = {name: own for name, own in {**named, **request.columns}.items() if own}
    said, refused = standing(choices)
    if choices.later:
        without = link_button("Leave it out", choices.with_later(None).path())
        name = workspace().uploads.get(choices.later).name
        later = html.Div([html.Span(f"The later occasion is in {name}."), without], className="row")
    else:
        label = "To measure change from two files, drop the later one here"
        if gone := choices.options.get("later"):
            label = f"The later file, {gone}, was not kept. To measure change, drop it here again"
        later = dropzone("score-later", label, compact=True)
    parts = [
        card(
            html.Div(said, id="score-standing", role="status"),
            html.Div(
                dmc.Button(
                    "Confirm and score", id="score-go", className="submits", disabled=refused
                )
            ),
            html.P("Check which column of the file holds each item.", className="caption"),
            _match(saved, columns, candidates),
            *_controls(choices, table, candidates, person, refused),
            later,
            title=f"2. The answers in {table.name}",
        ),
        dropzone("score-dropped", "Use another file", compact=True),
    ]
    return parts, named


def content(choices: ScoreChoices) -> tuple[list[Any], dict[str, str]]:
    """The page's parts, and the match by names if there is a file."""
    key, name, parts, named = choices.instrument, "", list[Any](), dict[str, str]()
    about = "“Save the instrument” on a result keeps its items, keying and parameters for here."
    try:
        if key:
            analysis, saved = instrument_at(key)
            name, items = analysis.name, counted(len(saved.items), "item")
            about = f"{items}, on {listed(saved.dimensions)}."
            try:
                parts, named = (
                    _confirm(choices, saved) if choices.upload else (_ways_in(saved, key), {})
                )
            except InputError as error:
                parts = [notice(str(error)), *_ways_in(saved, key)]
    except InputError as error:
        parts = [notice(str(error))]
    if not name:
        sample = ScoreChoices(instrument="example-likert").path()
        parts.append(html.Div(link_button("Try it with an example", sample, primary=True)))
    refusals = html.Div(id="score-refusals", role="alert")
    return [_instrument_card(key, name, about), refusals, *parts], named
