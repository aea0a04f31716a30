"""What the page does with what was dropped, edited and confirmed."""

from typing import Any

from dash import html

from components.data.choices import Choices
from components.data.columns import changes_from_rows
from components.data.controls import changes_from
from components.data.options import analysis_request, changed_options, offered_kinds, usual_kind
from components.data.source import source
from components.elements import link_button, notice
from components.web.visitor import workspace
from core.errors import InputError
from core.runs.kinds import Kind
from core.runs.requests import Request
from core.tables.phrases import counted
from core.tables.reading import Reading


def readable(uploads: list[str]) -> tuple[tuple[str, ...], list[str]]:
    """The uploads to open, and refusals. A file that is no table must not replace the open one."""
    kept, refusals = [], []
    for key in uploads:
        one = source(key, Reading())
        # A refusal that names a field can be put right on the page.
        if one.table is None and one.found.problem and not one.found.problem.fields:
            refusals.append(f"{one.upload.name}: {one.found.problem}")
        else:
            kept.append(key)
    return tuple(kept), refusals


def edited(
    choices: Choices, controls: dict[str, Any], options: dict[str, Any], rows: list[dict[str, Any]]
) -> Choices:
    """The choices with the values that stand on the page."""
    if not controls or not choices.uploads:
        return choices
    shown = source(choices.current, choices.reading(choices.current))
    changes = changes_from_rows(shown, rows) | changes_from(shown, controls)
    choices = choices.with_reading(shown.reading.replace(**changes))
    if responses := shown.found.responses:
        every = choices.options | {
            kind.key: changed_options(kind, responses, options) for kind in offered_kinds(responses)
        }
        choices = choices.replace(options={key: each for key, each in every.items() if each})
    if controls.get("shown", choices.current) != choices.current:
        return choices.replace(shown=controls["shown"])
    return choices


def start(choices: Choices, kind: Kind | None = None) -> tuple[list[str], dict[str, str]]:
    """Submit each table that is ready. Returns the analyses' ids, and the others' refusals."""
    started, refusals = [], {}
    for key in choices.uploads:
        try:
            started.append(_submit(key, choices, kind))
        except InputError as error:
            refusals[key] = str(error)
    return started, refusals


def _submit(key: str, choices: Choices, kind: Kind | None) -> str:
    one = source(key, choices.reading(key))
    responses = one.found.responses
    if one.table is None or responses is None or one.found.refusal:
        raise InputError(str(one.found.refusal))
    kind = kind or usual_kind(responses)
    analysis = analysis_request(kind, responses, choices.options.get(kind.key, {}))
    request = Request(analysis=analysis, reading=one.reading)
    # The same way as a rerun of the downloaded request takes, so both analyse the same answers.
    data = kind.prepare(one.table, one.reading, analysis)
    return workspace().submit(request, data, key)


def batch_report(started: list[str], refusals: dict[str, str]) -> list[Any]:
    report: list[Any] = [
        notice(f"{workspace().uploads.get(key).name} was not started. {why}", "warning")
        for key, why in refusals.items()
    ]
    if started:
        done = notice(f"Started: {counted(len(started), 'table')}.", "good")
        report[:0] = [done, html.Div(link_button("See the results", "/results"))]
    return report
