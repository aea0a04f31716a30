"""A sortable table of a data frame."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd

_ROW_HEIGHT = 34
_ROWS_IN_VIEW = 14
_PIXELS_PER_LETTER = 7.5
_LETTERS_BEFORE_WRAPPING = 26
"""A wider column would be all that a phone shows of its table."""


def _width(letters: int) -> int:
    return round(letters * _PIXELS_PER_LETTER) + 34


def _column(position: int, name: str, values: pd.Series, digits: int) -> dict[str, Any]:
    # Fields are positions, because AG Grid reads a dot in a field's name as a path.
    column: dict[str, Any] = {"field": str(position), "headerName": name}
    letters = max(map(len, name.split() or [""]))
    if pd.api.types.is_numeric_dtype(values):
        column["type"] = "rightAligned"
        if pd.api.types.is_float_dtype(values):
            number = f"d3.format('.{digits}f')(params.value)"
            column["valueFormatter"] = {"function": f"params.value == null ? '' : {number}"}
        whole = len(f"{values.abs().max():.0f}")
        letters = max(letters, digits + 4 + whole, len(name) // 2)
    else:
        longest = max((len(str(value)) for value in values.head(200)), default=0)
        letters = max(letters, min(longest, 44))
        if letters > _LETTERS_BEFORE_WRAPPING:
            column |= {"wrapText": True, "autoHeight": True}
            column["minWidth"] = _width(_LETTERS_BEFORE_WRAPPING)
    return {"minWidth": _width(letters), "flex": _width(letters), **column}


def grid(frame: pd.DataFrame, digits: int = 3, **properties: Any) -> dag.AgGrid:
    """Cells are shown as text, whatever they hold. `properties` go to the grid."""
    columns = [
        _column(position, str(name), values, digits)
        for position, (name, values) in enumerate(frame.items())
    ]
    cells = frame.set_axis([column["field"] for column in columns], axis="columns")
    yes_or_no = {True: "yes", False: "no"}
    cells = cells.assign(**{f: cells[f].map(yes_or_no) for f in cells.select_dtypes(bool)})
    short = len(frame) <= _ROWS_IN_VIEW
    options = {
        "domLayout": "autoHeight" if short else "normal",
        "rowHeight": _ROW_HEIGHT,
        "enableCellTextSelection": True,
        "suppressMovableColumns": True,
        **properties.pop("dashGridOptions", {}),
    }
    defaults = {
        "rowData": cells.round(digits + 3).to_dict("records"),
        "columnDefs": columns,
        "defaultColDef": {"wrapHeaderText": True, "autoHeaderHeight": True, "cellDataType": False},
        "style": {"height": None if short else (_ROWS_IN_VIEW + 1.5) * _ROW_HEIGHT},
        "className": "grid",
    }
    return dag.AgGrid(**{**defaults, **properties}, dashGridOptions=options)
