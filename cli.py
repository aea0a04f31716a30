"""The `scalewright` command. Imports wait until a command needs them, so `--help` is quick."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from components.terminal.command import AnalysisCommand, Output
from components.terminal.commands import COMMANDS, SEED
from components.terminal.program import Parser, execute
from components.terminal.serve import add_address, serve


def _later(module: str, function: str, *first: Any) -> Callable[[Namespace], Output | None]:
    return lambda arguments: getattr(import_module(module), function)(*first, arguments)


def _add_output(parser: ArgumentParser, *, result: bool) -> None:
    SEED.add_to(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    if result:
        parser.add_argument("--out", type=Path, metavar="DIR", help="write the report and tables")
        parser.add_argument("--save", action="store_true", help="keep it for the results page")


def _add_analysis(parser: Parser, command: AnalysisCommand) -> None:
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
    parser = Parser(prog="scalewright", description="Design, analyse and teach rating scales.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, summary: str, run: Callable[[Namespace], Output | None]) -> Parser:
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(run_command=run, json=False)
        return subparser

    running = partial(_later, "components.terminal.running")
    upkeep = partial(_later, "components.terminal.upkeep")
    add_address(add("serve", "serve the dashboard (the default)", serve))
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
    add_address(link)
    examples = add("examples", "write the simulated example tables", upkeep("write_examples"))
    examples.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "serve")
    return execute(build_parser(), words)


if __name__ == "__main__":
    sys.exit(main())
