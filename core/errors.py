"""The two ways in which work stops on purpose."""

from collections.abc import Mapping
from typing import Any

Changes = dict[str, Any]
"""New values for some fields of a request."""


class InputError(ValueError):
    """A refusal that the user can act on. The message names the cause and the way forward.

    Pages and the command line show it word for word, as plain text. It names no flag and no
    control: each interface words the `fields` of the request that would settle it. A refusal that
    is a question has `answers`, each with the changes that it stands for.
    """

    def __init__(
        self, message: str, *fields: str, answers: Mapping[str, Changes] | None = None
    ) -> None:
        super().__init__(message)
        self.fields, self.answers = fields, dict(answers or {})


class CancelledError(Exception):
    """Nobody is waiting for this work any more."""
