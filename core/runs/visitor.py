"""Whose things are whose, and how many a visitor may have."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from core.errors import InputError
from core.runs.settings import Settings
from core.runs.store import Store

MAX_NAME = 120
MINE = "(owner = :owner OR local AND :keeper OR :keeps_all)"
"""The SQL condition that a record is the visitor's, given `Visitor.values`."""

_USAGE = """
SELECT count(*) AS analyses,
       total(state IN ('queued', 'running') AND NOT cancelled) AS jobs,
       total(size) + (SELECT total(size) FROM uploads WHERE owner = :owner) AS bytes
FROM analyses JOIN jobs ON jobs.id = job WHERE analyses.owner = :owner
"""


@dataclass(frozen=True)
class Visitor:
    store: Store
    settings: Settings
    owner: str
    local: bool = False
    """Whether the visitor sits at the machine that the server runs on."""
    keeper: bool = False
    """Whether they have shown that the data folder is theirs. All that is local is then theirs."""
    keeps_all: bool = False
    """Whether, as keeper, they have also asked for what was made from elsewhere."""

    def values(self, **more: Any) -> dict[str, Any]:
        """The named parameters of a statement."""
        return {
            "owner": self.owner,
            "local": self.local,
            "keeper": self.keeper,
            "keeps_all": self.keeps_all,
            **more,
        }

    def check_room(self, records: sqlite3.Connection, *, job: bool = False) -> None:
        """Refuse what the open transaction has added, if that passes a limit."""
        usage = records.execute(_USAGE, self.values()).fetchone()
        limits = self.settings
        if usage["bytes"] > limits.visitor_megabytes * 1e6:
            raise InputError(
                f"Your tables and results have reached the limit of {limits.visitor_megabytes:,} "
                "MB. Delete some tables under Your data, or analyses under Results, to make room."
            )
        if job and usage["jobs"] > limits.visitor_jobs:
            raise InputError(
                f"You have {limits.visitor_jobs} analyses waiting or running, which is the limit. "
                "Let one finish, or cancel one."
            )
        if job and usage["analyses"] > limits.visitor_analyses:
            raise InputError(
                f"You have {limits.visitor_analyses:,} analyses, which is the limit. "
                "Delete some under Results."
            )
