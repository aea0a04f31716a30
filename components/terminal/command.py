"""Commands and options as data: one table builds the parser, the request and the shown command."""

import dataclasses
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.tables.limits import MAX_BYTES, check_size


def read_file(path: Path) -> bytes:
    """The bytes of a file that a user named, unless it is past the limit."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    check_size(len(content))
    return content


def printable(text: str) -> str:
    """Without the control characters by which a column's name could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def split_pair(flag: str, shape: str, word: str, *, may_be_empty: bool = False) -> tuple[str, str]:
    """The name and the value of a word such as NAME=VALUE."""
    name, equals, value = word.partition("=")
    if not (name and equals and (value or may_be_empty)):
        raise InputError(f"{flag} takes {shape}, not “{word}”.")
    return name, value


def _word(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Option:
    """A flag that sets one field of a request or of a reading. Left out, the default stands."""

    flag: str
    field: str
    help: str
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    """Keywords for `ArgumentParser.add_argument`, such as `nargs`, `type` and `metavar`."""
    parse: Callable[[Any], Any] = lambda value: value
    """From what argparse gives to the field's value. May raise `InputError`."""
    spell: Callable[[Any], list[str] | None] | None = None
    """From the field's value back to words, flags included, or None if it has no spelling."""

    def add_to(self, parser: Any) -> None:
        parser.add_argument(
            self.flag, dest=self.field, help=self.help, default=None, **self.settings
        )

    def words(self, value: Any) -> list[str] | None:
        if self.spell:
            return self.spell(value)
        if isinstance(value, bool):
            return [self.flag]
        if value == "":
            # Windows PowerShell drops an empty word.
            return [f"{self.flag}="]
        values = value if isinstance(value, tuple | list) else [value]
        taken_for_flag = any(isinstance(one, str) and one.startswith("-") for one in values)
        return None if taken_for_flag or not values else [self.flag, *map(_word, values)]


def list_option(
    flag: str,
    field: str,
    help: str,
    metavar: str,
    parse: Callable[[Any], Any] = list,
    words: Callable[[Any], Iterable[str]] = list,
) -> Option:
    """A flag that may be repeated, and that says "none" when it stands alone."""

    def spell(value: Any) -> list[str] | None:
        own = list(words(value))
        if any(word.startswith("-") for word in own):
            return [f"{flag}={word}" for word in own]
        return [flag, *own]

    settings = {"nargs": "*", "action": "extend", "metavar": metavar}
    return Option(flag, field, help, settings, parse, spell)


def mapping_option(
    flag: str, field: str, help: str, shape: str, plain: Callable[[Any], dict[str, Any]] = dict
) -> Option:
    def words(value: Any) -> list[str]:
        return [f"{name}={own}" for name, own in plain(value).items()]

    def parse(typed: list[str]) -> dict[str, str]:
        # `--move ITEM=` takes an item out of its dimension.
        return dict(split_pair(flag, shape, word, may_be_empty=True) for word in typed)

    return list_option(flag, field, help, shape, parse, words)


def given(options: Sequence[Option], arguments: Namespace) -> dict[str, Any]:
    """The fields that the user's flags set."""
    values = ((option, getattr(arguments, option.field)) for option in options)
    return {option.field: option.parse(value) for option, value in values if value is not None}


@dataclass(frozen=True)
class Output:
    """What a command prints: `data` with `--json`, and otherwise `text`."""

    data: Mapping[str, Any]
    text: str
    refusal: str = ""
    """What part of a batch was refused for. It goes to standard error, and the exit code is 2."""


@dataclass(frozen=True)
class Command:
    """A command that runs its own function. It gets `--json` and `--seed`."""

    name: str
    help: str
    configure: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], Output]


@dataclass(frozen=True)
class AnalysisCommand:
    """A command that builds a request of one kind and runs it."""

    name: str
    help: str
    kind: str
    options: Sequence[Option]
    summary: Callable[[Any], dict[str, Any]]
    """From the result to its JSON, to which `seconds` is added."""
    table_options: Sequence[Option] | None = None
    """The options that set the reading, or None if the command takes no file."""
    on_cluster: Callable[[Any], bool] = lambda request: False
    """Whether a request is long enough to repay the seconds that worker processes take to start."""
    subject: Option | None = None
    """An argument without a flag, before the files. Those may then be left out."""
    run: Callable[[Namespace], Output] | None = None
    """What it does, if that is more than running its request on each file."""

    @property
    def request_options(self) -> list[Option]:
        return [*filter(None, [self.subject]), *self.options]
