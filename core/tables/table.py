"""A file as a tidy table, before anything is known about persons or items."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame
    """Float columns and categorical text columns, NaN where empty. The index is the file's row."""
    notes: tuple[str, ...] = ()
    labels: dict[str, str] = field(default_factory=dict)
    """The wording of a column's question."""
    questions: dict[str, str] = field(default_factory=dict)
    """The grid question that a column is one line of."""
    value_labels: dict[str, dict[float, str]] = field(default_factory=dict)
    decimal: str | None = "."
    """The decimal mark of numbers that stand among text. None if the file does not show it."""
    survey_export: bool = False
    empty_rows: tuple[int, ...] = ()
    """Rows of empty cells between the others: persons without answers, if there is no id."""
    empty_columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str = ""
