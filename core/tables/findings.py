"""What was made of a table, as far as that went."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from core.errors import InputError
from core.tables.columns import Column
from core.tables.long import LongForm
from core.tables.questionnaires import Block
from core.tables.questions import Question
from core.tables.responses import Kind, Responses
from core.tables.scales import Scale

Role = Literal["item", "id", "covariate", "unused"]


@dataclass(eq=False)
class Findings:
    """Filled in stage by stage, so that a page can still offer its controls after a refusal."""

    responses: Responses | None = None
    problem: InputError | None = None
    """Why there are no responses."""
    question: Question | None = None
    """The first choice that the file leaves open. The responses show one way to make it."""
    notes: list[str] = field(default_factory=list)

    preset: str = ""
    long: LongForm | None = None
    where: dict[str, str] = field(default_factory=dict)
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row per person."""
    columns: dict[str, Column] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each column has its role, and why a column of the file is not among `columns`."""
    aside: dict[str, str] = field(default_factory=dict)
    """The columns that are no ratings, whatever the user chose, with the reasons."""
    blocks: list[Block] = field(default_factory=list)
    """The questionnaires to choose from."""
    kind: Kind | None = None
    scales: dict[str, Scale] = field(default_factory=dict)
    dimensions: dict[str, str] = field(default_factory=dict)
    codes: list[str] = field(default_factory=list)
    """The words and numbers that were taken for no answer."""

    @property
    def refusal(self) -> InputError | None:
        """What keeps the table from being analysed."""
        return self.question.refusal if self.question else self.problem

    def having(self, role: Role) -> list[str]:
        return [name for name, found in self.roles.items() if found == role]
