"""The `scalewright` command. Imports wait until a command needs them, so `--help` is quick."""

import json
import math
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from components.terminal.command import AnalysisCommand, Output, printable
from components.terminal.commands import COMMANDS, SEED, refusal_text
from components.terminal.console import prepare_streams, remark, show
from core.errors import InputError

_REFUSED = 2
_INTERRUPTED = 130


class _Parser(ArgumentParser):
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


def _later(module: str, function: str, *first: Any) -> Callable[[Namespace], Output | None]:
    return lambda arguments: getattr(import_module(module), function)(*first, arguments)


def _serve(arguments: Namespace) -> None:
    from components.web.serving import serve

    serve(arguments.host, arguments.port, lambda: import_module("app").server)


def _add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network")
    parser.add_argument("--port", type=int, default=8050, help="8050 unless given")


def _add_output(parser: ArgumentParser, *, result: bool) -> None:
    SEED.add_to(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    if result:
        parser.add_argument("--out", type=Path, metavar="DIR", help="write the report and tables")
        parser.add_argument("--save", action="store_true", help="keep it for the results page")


def _add_analysis(parser: _Parser, command: AnalysisCommand) -> None:
    if subject := command.subject:
        parser.add_argument(subject.field, help=subject.help, **subject.settings)
        parser.intermixed = True
    if command.table_options is not None:
        count = "*" if subject else "+"
        parser.add_argument("files", nargs=count, type=Path, metavar="FILE", help="one, or a batch")
    for option in command.options:
        option.add_to(parser)
    _add_output(parser, result=True)
    table = parser.add_argument_group("reading the table")
    for option in command.table_options or ():
        option.add_to(table)


def build_parser() -> ArgumentParser:
    parser = _Parser(prog="scalewright", description="Design, analyse and teach rating scales.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, summary: str, run: Callable[[Namespace], Output | None]) -> _Parser:
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run_command=run, json=False)
        return subparser

    running = partial(_later, "components.terminal.running")
    upkeep = partial(_later, "components.terminal.upkeep")
    _add_address(add("serve", "serve the dashboard (the default)", _serve))
    for command in COMMANDS:
        if isinstance(command, AnalysisCommand):
            run = command.run or running("run_command", command)
            _add_analysis(add(command.name, command.help, run), command)
        else:
            own = add(command.name, command.help, command.run)
            command.configure(own)
            _add_output(own, result=False)
    rerun = add("run", "run a downloaded request again", running("rerun"))
    rerun.add_argument("request", type=Path, metavar="REQUEST.json")
    rerun.add_argument("files", nargs="*", type=Path, metavar="FILE")
    _add_output(rerun, result=True)
    link = add("link", "print a link that opens this machine's analyses", upkeep("link"))
    link.add_argument("--all", action="store_true", help="also those made from other machines")
    _add_address(link)
    examples = add("examples", "write the simulated example tables", upkeep("write_examples"))
    examples.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR")
    return parser


def _plain(value: Any) -> Any:
    """Strict JSON has no NaN and no arrays of NumPy."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _run(words: list[str]) -> str:
    """Run a command and print its output. Returns the refusal, if there is one."""
    try:
        arguments = build_parser().parse_args(words)
        if (output := arguments.run_command(arguments)) is None:
            return ""
        show(json.dumps(_plain(output.data)) if arguments.json else printable(output.text))
    except (InputError, OSError) as error:
        return refusal_text(error)
    return output.refusal


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    # Before NumPy loads, so that threads which `core.work` would hold back are never started.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_streams()
    try:
        refusal = _run(words)
    except KeyboardInterrupt:
        return _INTERRUPTED
    if refusal:
        remark(f"scalewright: {printable(refusal)}")
    return _REFUSED if refusal else 0


if __name__ == "__main__":
    sys.exit(main())
