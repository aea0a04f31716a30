"""What was made of a table, as far as that went."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from core.tables.columns import Column
from core.tables.long import LongForm
from core.tables.questionnaires import Block, Reason
from core.tables.responses import Kind, Responses
from core.tables.scales import Scale

Role = Literal["item", "id", "covariate"] | Reason


@dataclass(eq=False)
class Findings:
    """Filled in step by step, so that a page can still offer its controls after a refusal."""

    responses: Responses | None = None
    problem: str = ""
    """Why there are no responses."""
    question: str = ""
    """A choice that the file leaves open. The responses then show one way to make it."""
    notes: list[str] = field(default_factory=list)

    preset: str = ""
    long: LongForm | None = None
    where: dict[str, str] = field(default_factory=dict)
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row per person."""
    columns: dict[str, Column] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    reasons: dict[str, Reason] = field(default_factory=dict)
    """Why columns were not proposed as items."""
    blocks: list[Block] = field(default_factory=list)
    """The questionnaires to choose from."""
    kind: Kind | None = None
    scales: dict[str, Scale] = field(default_factory=dict)
    dimensions: dict[str, str] = field(default_factory=dict)
    codes: list[str] = field(default_factory=list)
    """The words and numbers that were taken for no answer."""

    def having(self, role: Role) -> list[str]:
        return [name for name, found in self.roles.items() if found == role]
