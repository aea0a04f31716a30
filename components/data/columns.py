"""The two grids: a row per column, which can be edited, and the first rows of the table."""

from collections import defaultdict
from typing import Any

import dash_ag_grid as dag
import numpy as np

from components.data.histogram import histogram
from components.data.patterns import patterns_for
from components.data.source import Source
from components.data.summary import ROLE_NAMES
from core.errors import Changes
from core.tables.findings import Findings
from core.tables.persons import texts_of
from core.tables.phrases import shortened
from core.tables.reading import as_text, select

ID, ITEM, COVARIATE, UNUSED = ROLE_NAMES.values()
PREVIEW_ROWS = 8

_EDITED = ("role", "low", "high", "reversed", "dimension")
_ROW_HEIGHT = 38
_ROWS_IN_VIEW = 12


def _by_role(found: Findings) -> list[str]:
    """The columns in use come first, so that a narrowed export shows what was chosen."""
    order = {role: place for place, role in enumerate(ROLE_NAMES)}
    return sorted(found.roles, key=lambda name: order[found.roles[name]])


def rows_of(source: Source) -> list[dict[str, Any]]:
    found, labels = source.found, source.table.labels if source.table else {}
    questions = source.table.questions if source.table else {}
    reverse = set(select(source.reading.reverse, found.having("item")))
    answered = {}
    if found.responses:
        counts = (~np.isnan(found.responses.answers)).sum(axis=0).tolist()
        answered = dict(zip(found.responses.names, counts, strict=True))
    rows = []
    for name in _by_role(found):
        role, label = found.roles[name], labels.get(name, "")
        # The lines of a grid all start with its question.
        line = label.removeprefix(f"{questions.get(name)} - ")
        row: dict[str, Any] = {
            "name": name,
            "label": "" if line == name else shortened(line, 200),
            "role": ROLE_NAMES[role],
            "reason": found.reasons[name],
            "count": answered.get(name, int(found.frame[name].count())),
        }
        if scale := found.scales.get(name):
            row |= {
                "low": scale.low,
                "high": scale.high,
                "reversed": name in reverse,
                "dimension": found.dimensions.get(name, ""),
                "bars": histogram(*found.columns[name].tally, scale.bounds),
                "remark": "set aside" if answered and name not in answered else "",
            }
        else:
            examples = map(as_text, found.frame[name].head(200).dropna().unique()[:4].tolist())
            row["remark"] = shortened(", ".join(examples), 60)
        rows.append(row)
    return rows


def column_grid(source: Source) -> dag.AgGrid:
    rows = rows_of(source)
    of_items = {
        "editable": {"function": "params.data.bars != null"},
        "cellClassRules": {"data-editable": "params.data.bars != null"},
    }
    bound = {**of_items, "cellEditor": "agNumberCellEditor", "minWidth": 84, "maxWidth": 100}
    definitions = [
        {"field": "name", "headerName": "Column", "cellRenderer": "ColumnName", "flex": 3},
        {
            "field": "role",
            "cellRendererParams": {"roles": [ITEM, COVARIATE, ID, UNUSED]},
            "cellRenderer": "ColumnRole",
            "minWidth": 126,
            "maxWidth": 130,
        },
        {"field": "bars", "headerName": "Values", "cellRenderer": "Histogram", "flex": 2},
        {"field": "reason", "headerName": "Why", "cellRenderer": "Reason", "minWidth": 190},
        {"field": "count", "type": "rightAligned", "minWidth": 80, "maxWidth": 90},
        {"field": "low", "headerName": "Lowest", **bound},
        {"field": "high", "headerName": "Highest", **bound},
        {"field": "reversed", "cellRenderer": "Reversed", "minWidth": 96, "maxWidth": 100},
        {"field": "dimension", **of_items},
    ]
    short = len(rows) <= _ROWS_IN_VIEW
    return dag.AgGrid(
        id={"data-grid": "columns"},
        rowData=rows,
        columnDefs=definitions,
        getRowId="params.data.name",
        defaultColDef={"cellDataType": False, "flex": 1, "minWidth": 125, "sortable": False},
        dashGridOptions={
            "rowHeight": _ROW_HEIGHT,
            "domLayout": "autoHeight" if short else "normal",
            "singleClickEdit": True,
            "stopEditingWhenCellsLoseFocus": True,
            "suppressMovableColumns": True,
            "animateRows": False,
            "rowBuffer": 3,
        },
        style={"height": None if short else (_ROWS_IN_VIEW + 1.7) * _ROW_HEIGHT},
        className="grid data-columns",
    )


def preview_grid(found: Findings) -> dag.AgGrid:
    """Headers have a fixed height, because only then does the grid draw just those in view."""
    top = found.frame.head(PREVIEW_ROWS)
    rows: list[dict[str, str]] = [{} for _ in range(len(top))]
    definitions = []
    for place, name in enumerate(_by_role(found)):
        texts = [shortened(text) for text in texts_of(top[name])]
        for row, text in zip(rows, texts, strict=True):
            row[str(place)] = text
        letters = max(9, min(len(name), 28), *map(len, texts))
        role = ROLE_NAMES[found.roles[name]]
        column = {"field": str(place), "headerName": name, "headerTooltip": name}
        definitions.append(
            {
                "headerName": role,
                "headerClass": f"data-role-{role.split()[0].lower()}",
                "children": [{**column, "minWidth": 8 * letters + 28}],
            }
        )
    return dag.AgGrid(
        id="data-preview",
        rowData=rows,
        columnDefs=definitions,
        defaultColDef={"cellDataType": False, "flex": 1, "sortable": False, "resizable": False},
        dashGridOptions={
            "domLayout": "autoHeight",
            "rowHeight": 32,
            "headerHeight": 34,
            "suppressMovableColumns": True,
        },
        style={"height": None},
        className="grid",
    )


def changes_from_rows(source: Source, entered: list[dict[str, Any]]) -> Changes:
    """What the cells of the column grid change."""
    found, reading = source.found, source.reading
    before = {row["name"]: row for row in rows_of(source)}
    rows = {row["name"]: row for row in entered if row.get("name") in before}
    edited = {
        field: [
            n for n, row in rows.items() if (row.get(field) or 0) != (before[n].get(field) or 0)
        ]
        for field in _EDITED
    }
    changes = _role_changes(source, {name: rows[name]["role"] for name in edited["role"]})
    if rebounded := {*edited["low"], *edited["high"]}:
        given = {name: (rows[name].get("low"), rows[name].get("high")) for name in rebounded}
        bounds = {**reading.item_bounds, **given}
        changes["item_bounds"] = {name: ends for name, ends in bounds.items() if None not in ends}
    if edited["reversed"]:
        changes["reverse"] = patterns_for([n for n in rows if rows[n].get("reversed")], found)
    if edited["dimension"]:
        members = defaultdict(list)
        for name, row in rows.items():
            if dimension := str(row.get("dimension") or "").strip():
                members[dimension].append(name)
        changes["dimensions"] = {key: patterns_for(names, found) for key, names in members.items()}
    return changes


def _role_changes(source: Source, roles: dict[str, str]) -> Changes:
    found, reading = source.found, source.reading
    changes: Changes = {}
    items, covariates = found.having("item"), found.having("covariate")
    included, excluded = (select(p, list(found.roles)) for p in (reading.include, reading.exclude))
    for name, role in roles.items():
        if role == ID or found.roles[name] == "id":
            changes["id"] = name if role == ID else changes.get("id", "")
        if role == COVARIATE or name in covariates:
            covariates = [other for other in covariates if other != name]
            changes["covariates"] = covariates = covariates + [name] * (role == COVARIATE)
        if role == ITEM or name in items:
            included = [other for other in included if other != name] + [name] * (role == ITEM)
            excluded = [other for other in excluded if other != name] + [name] * (
                role not in (ITEM, ID)
            )
            changes |= {"include": included, "exclude": excluded}
    return changes
