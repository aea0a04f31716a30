"""What running any command involves: parsing, printing, refusing and the exit code."""

import json
import math
import os
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from components.terminal.command import printable
from components.terminal.commands import refusal_text
from components.terminal.console import prepare_streams, remark, show
from core.errors import InputError

_REFUSED = 2
_INTERRUPTED = 130


class Parser(ArgumentParser):
    intermixed = False
    """Whether options may stand between its arguments. A parser with commands cannot allow that."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if not self.intermixed:
            return super().parse_known_args(args, namespace)
        # Intermixed parsing comes back here.
        self.intermixed = False
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self.intermixed = True

    def print_help(self, file: Any = None) -> None:
        show(self.format_help(), end="")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _plain(value: Any) -> Any:
    """Strict JSON has no NaN and no arrays of NumPy."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _run(parser: ArgumentParser, words: Sequence[str]) -> str:
    """Run a command and print its output. Returns the refusal, if there is one."""
    try:
        arguments = parser.parse_args(words)
        if (output := arguments.run_command(arguments)) is None:
            return ""
        show(json.dumps(_plain(output.data)) if arguments.json else printable(output.text))
    except (InputError, OSError) as error:
        return refusal_text(error)
    return output.refusal


def execute(parser: ArgumentParser, words: Sequence[str]) -> int:
    """Call the `run_command` that the parser finds in the words. Returns the exit code."""
    # Before NumPy loads, so that threads which `core.work` would hold back are never started.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_streams()
    try:
        refusal = _run(parser, words)
    except KeyboardInterrupt:
        return _INTERRUPTED
    if refusal:
        remark(f"scalewright: {printable(refusal)}")
    return _REFUSED if refusal else 0
