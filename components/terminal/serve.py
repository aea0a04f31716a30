"""The command that serves, for `scalewright serve` and for `python app.py`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module

from components.terminal.program import Parser, execute


def serve(arguments: Namespace) -> None:
    from components.web import serving

    # Each web process builds the app for itself, as under `gunicorn app:server`.
    serving.serve(arguments.host, arguments.port, lambda: import_module("app").server)


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network")
    parser.add_argument("--port", type=int, default=8050, help="8050 unless given")


def main(words: Sequence[str]) -> int:
    parser = Parser(description="Serve the dashboard.")
    parser.set_defaults(run_command=serve)
    add_address(parser)
    return execute(parser, words)
