"""A document's blocks as Dash components."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import html

from components import document as blocks
from components.elements import card, download_link, link_button, notice
from components.graph import graph
from components.grid import grid
from components.widgets.panel import panel
from core.runs.analyses import Analysis

_MAX_ROWS = 5_000


def _caption(text: str) -> html.P | None:
    return html.P(text, className="caption") if text else None


def step_button(label: str, changes: Mapping[str, Any], place: str) -> html.Button:
    """`place` keeps apart buttons that offer the same step."""
    step = json.dumps([label, changes, place])
    return html.Button(label, id={"analysis-revise": step}, className="button")


def _revisions(block: blocks.Revisions) -> html.Section:
    parts: list[Any] = [step_button(*own, block.title) for own in block.changes.items()]
    if block.details:
        lists = [html.Ul(list(map(html.Li, block.details[label]))) for label in block.changes]
        parts = [html.Div(list(pair)) for pair in zip(lists, parts, strict=True)]
    row = html.Div(parts, className="sides" if block.details else "row")
    return card(_caption(block.caption), row, title=block.title)


def chosen(choice: blocks.Choice, value: str | None) -> str:
    return value if value is not None and value in choice.options else next(iter(choice.options))


@dataclass(frozen=True)
class Renderer:
    analysis: Analysis
    view: Mapping[str, str]
    """What the address says of the choices."""

    def render(self, section: Iterable[blocks.Block]) -> list[Any]:
        return [*map(self._block, section)]

    def _block(self, block: blocks.Block) -> Any:
        match block:
            case blocks.Text():
                return html.P(block.text, className="lead" if block.lead else "prose")
            case blocks.Notice():
                return notice(block.text, block.tone)
            case blocks.Bullets():
                return card(html.Ul([html.Li(entry) for entry in block.entries]), title=block.title)
            case blocks.Code():
                copy = dmc.CopyButton("Copy", value=block.text, copiedChildren="Copied", size="xs")
                line = html.Div([html.Code(block.text), copy], className="command")
                return card(line, title=block.title)
            case blocks.Plot():
                return self._plot(block)
            case blocks.Table():
                return self._table(block)
            case blocks.Links():
                links = [link_button(label, path) for label, path in block.targets.items()]
                return card(html.Div(links, className="row"), title=block.title)
            case blocks.Download():
                path = f"/download/{self.analysis.id}/attachments/{block.name}"
                return html.Div([download_link(block.label, path), _caption(block.caption)])
            case blocks.Controls():
                return block.build()
            case blocks.Revisions():
                return _revisions(block)
            case blocks.Choice():
                return self._choice(block)
            case blocks.Live():
                return panel(block.widget, self.view, analysis=self.analysis.id)

    def _plot(self, plot: blocks.Plot) -> html.Section:
        drawn: Any = graph(plot.draw(), plot.title)
        if plot.min_width:
            wide = html.Div(drawn, style={"minWidth": plot.min_width})
            drawn = html.Div(wide, className="sideways", tabIndex=0)
        frame = card(drawn, _caption(plot.caption), title=plot.title)
        return html.Section(frame, className="half" if plot.half else "")

    def _table(self, table: blocks.Table) -> html.Section:
        download = download_link("CSV", f"/download/{self.analysis.id}/{table.key}.csv")
        heading = [html.H2(table.title, className="card-title"), download]
        rows = len(table.frame)
        cut = f"The first {_MAX_ROWS:,} of {rows:,} rows are shown and sorted. The CSV has all."
        return card(
            html.Div(heading, className="table-heading"),
            html.Div(grid(table.frame.head(_MAX_ROWS), table.digits), id=f"table-{table.key}"),
            _caption(f"{table.caption} {cut}" if rows > _MAX_ROWS else table.caption),
        )

    def _choice(self, choice: blocks.Choice) -> html.Div:
        value = chosen(choice, self.view.get(choice.key))
        select = dmc.Select(
            id={"type": "analysis-choice", "key": choice.key},
            label=choice.label,
            data=[{"value": key, "label": label} for key, label in choice.options.items()],
            value=value,
            allowDeselect=False,
            searchable=len(choice.options) > 12,
            maw="26rem",
        )
        body = self.render(choice.blocks(value))
        return html.Div(
            [
                select,
                html.Div(
                    body, id={"type": "analysis-chosen", "key": choice.key}, className="blocks"
                ),
            ],
            className="stack",
        )
