"""What the page does with what was dropped, edited and confirmed."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

from dash import html

from components.data.choices import PATH, Choices
from components.data.columns import changes_from_rows
from components.data.controls import changes_from
from components.data.options import (
    analysis_request,
    changed_options,
    offered_kinds,
    options_of,
    still_carried,
    usual_kind,
)
from components.data.source import source
from components.elements import link_button, notice
from components.web.visitor import workspace
from core.errors import InputError
from core.runs.kinds import Kind
from core.runs.requests import Request
from core.tables.phrases import counted


def resumed(uploads: tuple[str, ...]) -> Choices:
    """A table that is dropped again is the kept one, and comes with its corrections."""
    addresses = [workspace().uploads.bookmarked(key, PATH) for key in uploads]
    each = [Choices.from_query(dict(parse_qsl(urlsplit(own).query))) for own in addresses]
    # Once it has been open it is the visitor's, even if another page refuses the same file.
    for key, own in zip(uploads, each, strict=True):
        bookmark(own.replace(uploads=(key,)))
    readings = {key: reading for own in each for key, reading in own.readings.items()}
    return (each[0] if len(each) == 1 else Choices()).replace(uploads=uploads, readings=readings)


def bookmark(choices: Choices) -> None:
    workspace().uploads.bookmark(choices.current, choices.only(choices.current).path())


def reopened(key: str) -> Choices:
    """An analysis's table, with the reading and the options that give that analysis again."""
    upload, request = workspace().analysis(key).upload, workspace().request(key)
    if upload is None:
        return Choices()
    kind, reading = request.kind, request.reading
    responses = source(upload, reading).found.responses
    if responses and len(kind.accepts) == 1 and kind != usual_kind(responses):
        reading = reading.replace(kind=kind.accepts[0])
        responses = source(upload, reading).found.responses
    choices = Choices(uploads=(upload,)).with_reading(reading)
    if not responses or kind not in offered_kinds(responses):
        return choices
    changed, carried = options_of(kind, responses, request.analysis)
    return choices.replace(
        options=_filled({kind.key: changed}), carried=_filled({kind.key: carried})
    )


def _filled(by_kind: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {key: fields for key, fields in by_kind.items() if fields}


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
        kinds = offered_kinds(responses)
        changed = {kind.key: changed_options(kind, responses, options) for kind in kinds}
        carried = {
            kind.key: still_carried(kind, choices.carried.get(kind.key, {}), options)
            for kind in kinds
        }
        choices = choices.replace(
            options=_filled(choices.options | changed), carried=_filled(choices.carried | carried)
        )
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
    changed, carried = (own.get(kind.key, {}) for own in (choices.options, choices.carried))
    analysis = analysis_request(kind, responses, changed, carried)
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
