"""The parts of an analysis's page: where it stands, its verdict and its open section."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from components.analysis.blocks import Renderer
from components.analysis.trail import trail
from components.data import choices
from components.design import conjoint_form
from components.document import Document, Finding, Section
from components.elements import aria, card, data, download_link, icon, link_button, notice
from components.reports.exports import Export
from components.score import saving
from components.score.choices import ScoreChoices
from core.design.conjoint.request import ConjointRequest
from core.errors import InputError
from core.instrument.scoring.request import ScoreRequest
from core.runs.analyses import Analysis
from core.runs.requests import Step
from core.runs.store import DamagedFileError
from core.runs.upgrades import NewerFileError
from core.runs.workspace import Workspace

_MARKS = {
    "good": ("check", "Fine"),
    "warning": ("alert-triangle", "Needs attention"),
    "info": ("info-circle", "Note"),
}


def export_for(analysis: Analysis) -> Export | None:
    outcome = analysis.outcome()
    return None if outcome is None else Export.of(analysis, outcome)


def open_section(document: Document, key: str | None) -> Section:
    return next((s for s in document.sections if s.key == key), document.sections[0])


def _action(label: str, action: str) -> html.Button:
    return html.Button(label, id={"analysis-action": action}, className="button")


def standing(workspace: Workspace, analysis: Analysis) -> dict[str, Any]:
    """What the progress card says of a pending analysis."""
    if analysis.state == "queued":
        place, hold = workspace.waiting(analysis)
        return {"text": hold or f"Waiting: number {place} in the queue.", "percent": 0}
    percent = round(100 * analysis.fraction)
    return {"text": f"{analysis.message or 'Starting'} ({percent}%)", "percent": percent}


def _progress(workspace: Workspace, analysis: Analysis) -> html.Section:
    now = standing(workspace, analysis)
    line = [html.Span(now["text"], id="analysis-progress-text", role="status")]
    cancel = [_action("Cancel", "cancel")] if analysis.access == "owner" else []
    return card(
        html.Div([*line, *cancel], className="row apart"),
        dmc.Progress(now["percent"], id="analysis-progress", **aria(label="Progress")),
        html.P("You can leave this page: the analysis goes on.", className="caption"),
    )


def table_link(
    workspace: Workspace,
    analysis: Analysis,
    label: str = "Open the table",
    *,
    primary: bool = False,
) -> dcc.Link | None:
    """The way back to the uploaded table, with the reading and the options of this analysis."""
    if analysis.upload is None:
        return None
    try:
        request = workspace.request(analysis.id)
    except InputError:
        # A newer release made the request. The body of the page says so.
        return None
    if isinstance(request.analysis, ConjointRequest):
        path = conjoint_form.form_path(analysis.upload, request.reading.sheet, request.analysis)
    elif isinstance(request.analysis, ScoreRequest):
        path = ScoreChoices.of(analysis, request).path()
    else:
        path = f"{choices.PATH}?analysis={analysis.id}"
    return link_button(label, path, primary=primary)


def _stopped(analysis: Analysis, message: str, tone: str, other_way: Any = None) -> html.Div:
    ways = [other_way, _action("Run it again", "resume")] if analysis.access == "owner" else []
    return html.Div([notice(message, tone), html.Div(ways, className="row")], className="stack")


def _finding(finding: Finding, document: Document) -> html.Li:
    """`assets/analysis.js` hears the click, and opens the tab."""
    picture, meaning = _MARKS[finding.tone]
    way = html.Button(
        [open_section(document, finding.section).title, icon("arrow-right")],
        className="button quiet",
        **data(evidence=finding.section),
        **aria(label=f"{finding.topic}: see the evidence"),
    )
    mark = html.Span(icon(picture), role="img", className="tone", **aria(label=meaning))
    return html.Li([mark, html.B(finding.topic), html.P(finding.text), way], className=finding.tone)


def _verdict(analysis: Analysis, export: Export) -> html.Section:
    document = export.document
    findings = [_finding(finding, document) for finding in document.findings]
    facts = [html.Div([html.Dt(label), html.Dd(value)]) for label, value in document.facts.items()]
    downloads = [
        download_link(label, f"/download/{analysis.id}/{name}")
        for label, name in export.downloads.items()
    ]
    if export.instrument:
        downloads += saving.ways(analysis)
    return card(
        html.P(document.verdict, id="analysis-verdict", className="verdict"),
        html.Ul(findings, id="analysis-findings", className="findings") if findings else None,
        *(notice(warning, "warning") for warning in document.warnings),
        html.Div(
            [
                html.Dl(facts, className="facts"),
                html.Div(downloads if analysis.state == "done" else [], className="row"),
            ],
            className="row apart",
        ),
    )


def panel(analysis: Analysis, section: Section, view: Mapping[str, str]) -> dmc.TabsPanel:
    blocks = Renderer(analysis, view).render(section.blocks())
    return dmc.TabsPanel(html.Div(blocks, className="blocks", key=section.key), value=section.key)


def _sections(analysis: Analysis, document: Document, view: Mapping[str, str]) -> dmc.Tabs:
    section = open_section(document, view.get("tab"))
    tabs = dmc.TabsList([dmc.TabsTab(s.title, value=s.key) for s in document.sections])
    # Only the open section is there, so that the others cost nothing until they are asked for.
    opened = html.Div(panel(analysis, section, view), id="analysis-section")
    return dmc.Tabs([tabs, opened], id="analysis-tabs", value=section.key, className="sections")


def _steps(workspace: Workspace, analysis: Analysis) -> tuple[Step, ...]:
    try:
        return workspace.request(analysis.id).trail if analysis.access == "owner" else ()
    except InputError:
        # A newer release made the request.
        return ()


def body(workspace: Workspace, analysis: Analysis, view: Mapping[str, str]) -> list[Any]:
    parts: list[Any] = []
    if analysis.pending:
        parts.append(_progress(workspace, analysis))
    elif analysis.state == "failed":
        # Most failures lie in the table or the options, and would only come again.
        way = table_link(workspace, analysis, "Change the table or the options", primary=True)
        parts.append(_stopped(analysis, analysis.message, "error", way))
    elif analysis.state == "cancelled":
        # What had finished stays in view, and with it the way to take a decision back.
        parts.append(_stopped(analysis, "This analysis was cancelled.", "info"))
    try:
        export = export_for(analysis)
    except DamagedFileError as error:
        return [_stopped(analysis, f"{error} Other analyses are not affected.", "error")]
    except NewerFileError as error:
        return [notice(str(error), "error")]
    steps = _steps(workspace, analysis)
    figures = export.document.figures if export and analysis.state == "done" else {}
    changed = [trail(steps, figures)] if steps else []
    if export is None:
        return [*parts, *changed]
    actions = Renderer(analysis, view).render(export.document.actions())
    sections = _sections(analysis, export.document, view)
    return [*parts, _verdict(analysis, export), *actions, *changed, sections]
