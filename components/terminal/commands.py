"""Every command, and the command line that would make a given request."""

import re
from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, Any

from components.terminal.command import AnalysisCommand, Command, Option
from core.errors import InputError
from core.tables.cautions import cautions_among

if TYPE_CHECKING:
    from core.records import Record
    from core.runs.outcome import Outcome
    from core.runs.requests import Request

_LONGEST_ANSWER = 120
_PLAIN = re.compile(r"[\w./:+-][\w./:=+-]*")
_SPECIAL_IN_QUOTES = re.compile(r'["“”„$`%!]|\\(\\|$)')
_AREAS = ("tables", "check", "score", "slider", "likert", "design", "lab")

COMMANDS: list[Command | AnalysisCommand] = [
    command for area in _AREAS for command in import_module(f"components.terminal.{area}").COMMANDS
]

SEED = Option("--seed", "seed", "seeds every random step", {"type": int, "metavar": "N"})


def command_for(kind: str) -> AnalysisCommand:
    return next(c for c in COMMANDS if isinstance(c, AnalysisCommand) and c.kind == kind)


def summary_of(outcome: "Outcome") -> dict[str, Any]:
    """What `--json` prints of a result."""
    summary = command_for(outcome.request.kind.key).summary(outcome.result)
    if cautions := cautions_among(outcome.notes):
        summary["warnings"] = [*cautions, *summary.get("warnings", ())]
    return summary


def _typed(words: Iterable[str]) -> str | None:
    """The words as sh, cmd and PowerShell all read them, or None if no spelling suits all three.

    A report travels, so the machine that made it says nothing of its reader's shell.
    """
    quoted = []
    for word in words:
        if not word or not word.isprintable() or _SPECIAL_IN_QUOTES.search(word):
            return None
        quoted.append(word if _PLAIN.fullmatch(word) else f'"{word}"')
    return " ".join(quoted)


def refusal_text(error: InputError | OSError) -> str:
    """The message, and the flags that give each of its answers or else set its fields."""
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    analyses = [command for command in COMMANDS if isinstance(command, AnalysisCommand)]
    every = [option for c in analyses for option in (*(c.table_options or ()), *c.options)]
    options = {option.field: option for option in every[::-1]}
    ways = []
    for label, changes in error.answers.items():
        spelt = [options[field].words(new) for field, new in changes.items()]
        flags = _typed(word for words in spelt for word in words or ())
        if all(spelt) and flags is not None and len(flags) <= _LONGEST_ANSWER:
            ways.append(f"{flags} ({label})")
    if len(ways) > 1:
        return f"{error} Use one of: {'; '.join(ways)}."
    named = [options[field].flag for field in error.fields if field in options]
    return f"{error} Use {' or '.join(named)}." if named else str(error)


def _words(record: "Record", options: Sequence[Option], *said: str) -> list[str] | None:
    """The flags that set the record's other fields, or None if one of them has no spelling."""
    by_field = {option.field: option for option in options}
    words = []
    for name, field in type(record).model_fields.items():
        value = getattr(record, name)
        if name in ("kind", *said) or value == field.get_default(call_default_factory=True):
            continue
        spelt = by_field[name].words(value) if name in by_field else None
        if spelt is None:
            return None
        words += spelt
    return words


def command_line(request: "Request", file_name: str) -> str:
    """Where flags cannot say all of a request, the command that reruns its download."""
    command = command_for(request.kind.key)
    file = [f"./{file_name}" if file_name.startswith("-") else file_name] if file_name else []
    reading = _words(request.reading, command.table_options or ())
    subject = {own.field: own.words(None) or [] for own in filter(None, [command.subject])}
    analysis = _words(request.analysis, [*command.options, SEED], *subject)
    start = ["scalewright", command.name, *chain(*subject.values()), *file]
    whole = None if reading is None or analysis is None else _typed([*start, *reading, *analysis])
    rerun = ["scalewright", "run", "request.json"]
    return whole or _typed([*rerun, *file]) or " ".join([*rerun, "FILE"])
