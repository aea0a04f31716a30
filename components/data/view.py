"""The page's content: an invitation, or a table as it was read."""

from collections import defaultdict
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash_ag_grid import AgGrid

from components.check.onward import LABELS
from components.data.choices import Choices
from components.data.columns import PREVIEW_ROWS, column_grid, preview_grid
from components.data.controls import Control, Place, controls
from components.data.histogram import answers_plot
from components.data.options import carried_control, offered_kinds, options_form, usual_kind
from components.data.source import Source, source
from components.data.summary import KIND_NAMES, advice, sentence
from components.design import conjoint_form
from components.elements import aria, card, download_link, href, icon, link_button, notice
from components.likert.form import caution
from core.errors import InputError
from core.tables import limits
from core.tables.cautions import cautions_among
from core.tables.phrases import counted, listed
from core.tables.questions import Question
from core.tables.responses import Responses

_LABELS = {"check": "Check the questionnaire", **LABELS}
_EXAMPLES = (
    ("slider", "Slider answers", "Marks on a line, such as 0 to 100."),
    ("likert", "Likert answers", "Ordered categories, with dimensions and groups."),
)


def invitation() -> list[Any]:
    examples = [
        card(
            html.P(f"{text} The data are simulated.", className="caption"),
            html.Div(
                [
                    link_button(
                        f"Try the {KIND_NAMES[key]} example", f"/data?upload=example-{key}"
                    ),
                    download_link("CSV", f"/download/example-{key}.csv"),
                ],
                className="row",
            ),
            title=title,
        )
        for key, title, text in _EXAMPLES
    ]
    about = card(
        html.P(
            "A row per person or a row per answer. Exports of Qualtrics, SurveyMonkey and Google "
            "Forms are read as they are, and so are tables of the Item Response Warehouse. "
            f"The limits are {limits.MAX_PERSONS:,} persons and {limits.MAX_ITEMS} items.",
            className="caption",
        ),
        html.P(
            [
                "Conjoint studies go to ",
                dcc.Link("Scale design", href=href(conjoint_form.PATH)),
                ".",
            ],
            className="caption",
        ),
        title="What can be read",
    )
    # An unseen grid makes the browser load the grid's code while the visitor picks a file.
    return [
        html.Div([*examples, about], className="data-examples"),
        html.Div(AgGrid(), hidden=True),
    ]


def content(choices: Choices) -> list[Any]:
    if not choices.uploads:
        return invitation()
    try:
        sources = [source(key, choices.reading(key)) for key in choices.uploads]
    except InputError as error:
        return [notice(str(error)), *invitation()]
    shown = sources[choices.uploads.index(choices.current)]
    offered = controls(shown)
    parts = [_batch(sources, choices), _wrong_door(shown), _summary(shown, offered, choices)]
    if not shown.found.columns:
        return [*parts, card(_format(offered)), *invitation()]
    return [
        *parts,
        html.Div([_answers(offered), _notes(shown, offered)], className="data-pair"),
        card(
            html.P("Click a role, a bound or a dimension to change it.", className="caption"),
            column_grid(shown),
            _other_columns(shown),
            title="Columns",
        ),
        card(
            html.P(_preview_caption(shown), className="caption"),
            preview_grid(shown.found),
            title="Preview",
        ),
    ]


def _wrong_door(shown: Source) -> html.Div | None:
    """Read as a questionnaire, a conjoint study's attributes would pass for items."""
    if shown.table is None or not conjoint_form.looks_like_study(list(shown.table.frame)):
        return None
    text = (
        f"{shown.upload.name} has columns for a task, a choice and a rating, as a conjoint study "
        "does. This page reads questionnaires, and would take its attributes for items."
    )
    path = conjoint_form.form_path(shown.upload.id, shown.reading.sheet)
    way = html.Div(link_button("Fit it as a conjoint study", path, primary=True))
    return html.Div([notice(text, "warning"), way], className="stack")


def _other_columns(shown: Source) -> html.P | None:
    """Those that have no place in a row per person."""
    by_reason = defaultdict(list)
    for name, reason in shown.found.reasons.items():
        if name not in shown.found.roles:
            by_reason[reason].append(name)
    parts = [f"{listed(names)} ({reason})" for reason, names in by_reason.items()]
    return html.P(f"Also in the file: {'; '.join(parts)}.", className="caption") if parts else None


def _preview_caption(shown: Source) -> str:
    rows = len(shown.found.frame)
    turned = ", turned into a row per person" if shown.found.long else ""
    return (
        f"The first {min(rows, PREVIEW_ROWS)} of {counted(rows, 'row')}{turned}, before recoding."
    )


def _at(place: Place, offered: list[Control]) -> list[Any]:
    return [control.component() for control in offered if control.place == place]


def obstacle(one: Source) -> str:
    """What keeps a table from every analysis, or empty."""
    return "" if _can_check(one) or _can_fit(one) else str(one.found.refusal or one.unfit["check"])


def _can_check(one: Source) -> bool:
    return not one.found.refusal and "check" not in one.unfit


def _can_fit(one: Source) -> bool:
    return not one.found.refusal and not one.unfit.keys() - {"check"}


def _start_buttons(check: str, fit: str, sources: list[Source]) -> list[dmc.Button]:
    return [
        dmc.Button(
            fit,
            id="data-fit",
            className="submits",
            disabled=not any(map(_can_fit, sources)),
            variant="default",
        ),
        dmc.Button(
            check,
            id="data-check",
            className="submits",
            disabled=not any(map(_can_check, sources)),
            rightSection=icon("arrow-right"),
        ),
    ]


def _doubts(shown: Source) -> list[dmc.Alert]:
    """Why an analysis cannot start, and what would put its result in doubt."""
    texts = [f"“{_LABELS[kind]}” cannot start. {why}" for kind, why in shown.unfit.items()]
    if len(texts) > 1 and len(reasons := set(shown.unfit.values())) == 1:
        texts = [f"This table cannot be analysed yet. {reasons.pop()}"]
    cautions = () if shown.found.refusal else cautions_among(shown.found.notes)
    return [*map(notice, texts), *(notice(text, "warning") for text in cautions)]


def _described(one: Source) -> str | None:
    return sentence(one.found.responses) if one.found.responses and not obstacle(one) else None


def _batch(sources: list[Source], choices: Choices) -> Any:
    if len(sources) == 1:
        return None
    ready = [one for one in sources if not obstacle(one)]
    entries = [
        dmc.Radio(
            value=one.upload.id,
            label=one.upload.name,
            description=_described(one),
            error=obstacle(one) or None,
        )
        for one in sources
    ]
    checks, fits = (counted(sum(map(can, sources)), "table") for can in (_can_check, _can_fit))
    buttons = _start_buttons(f"Check {checks}", f"Compare models on {fits}", sources)
    waiting = len(sources) - len(ready)
    return card(
        html.Div(
            [
                html.H2(counted(len(sources), "table"), className="card-title"),
                html.Div(buttons, className="row"),
            ],
            className="row apart",
        ),
        html.P(
            "Pick a table to see or correct it. Each becomes an analysis of its own."
            + " Those that need attention stay here when the others are fitted." * bool(waiting),
            className="caption",
        ),
        dmc.RadioGroup(
            html.Div(entries, className="data-batch"),
            id={"data-choice": "shown"},
            value=choices.current,
            **aria(label="Tables"),
        ),
    )


def _summary(shown: Source, offered: list[Control], choices: Choices) -> html.Section:
    found, responses = shown.found, shown.found.responses
    actions = _at("summary", offered)
    if len(choices.uploads) == 1:
        beside = LABELS[usual_kind(responses).key] if responses else "Compare models"
        actions += _start_buttons(_LABELS["check"], beside, [shown])
    changed = shown.reading.model_dump(exclude_defaults=True)
    title = [
        html.H2(shown.upload.name, className="card-title"),
        html.Button([icon("refresh"), "Undo my changes"], id="data-undo", className="button quiet")
        if changed
        else None,
    ]
    if found.question:
        status = notice(_question(found.question), "info")
    elif responses:
        status = html.P(sentence(responses), className="lead")
    else:
        status = notice(str(found.problem))
    return card(
        html.Div(
            [html.Div(title, className="row"), html.Div(actions, className="row")],
            className="row apart",
        ),
        html.Div([status, *_doubts(shown)], id="data-status", className="stack", role="status"),
        found.question and answers_plot(found.question),
        html.Div(_at("question", offered), className="data-questions"),
        responses and _options(responses, choices),
    )


def _options(responses: Responses, choices: Choices) -> html.Details | html.Div:
    """Open if any was changed, so that no choice which the fit will follow is out of sight."""
    changed = {kind: choices.options.get(kind.key, {}) for kind in offered_kinds(responses)}
    forms = [
        dmc.Fieldset(
            [
                options_form(kind, responses, own),
                carried_control(kind, choices.carried.get(kind.key, {})),
            ],
            legend=_LABELS[kind.key],
            mb="xs",
        )
        for kind, own in changed.items()
    ]
    options = html.Details(
        [html.Summary("Options of the analysis"), *forms],
        open=any(changed.values()) or bool(choices.carried),
    )
    if responses.kind == "likert" and (text := caution(responses)):
        return html.Div([notice(text, "info"), options], className="stack")
    return options


def _question(question: Question) -> str:
    """Where there is a list to choose from, it stands right under this."""
    if not question.sound:
        return str(question.refusal)
    if "answer_column" in question.refusal.fields:
        return "The file has several rating columns. Choose the one to analyse."
    return "The file holds several questionnaires. Choose one, or several that belong together."


def _format(offered: list[Control]) -> html.Details:
    fields = html.Div(_at("file", offered), className="data-fields data-format")
    return html.Details([html.Summary("File format"), fields])


def _answers(offered: list[Control]) -> html.Section:
    fields = html.Div(_at("answers", offered), className="data-fields")
    return card(fields, _format(offered), title="Items and scale")


def _notes(shown: Source, offered: list[Control]) -> html.Section:
    notes = [html.Li(note) for note in (*shown.found.notes, *advice(shown.against))]
    nothing = "Nothing was recoded, set aside or treated as missing."
    if not shown.found.responses:
        nothing = "This is listed once the table can be read."
    return card(
        html.Div(
            html.Ul(notes) if notes else html.P(nothing, className="caption"), id="data-notes"
        ),
        *_at("notes", offered),
        title="What was done to the file",
    )
