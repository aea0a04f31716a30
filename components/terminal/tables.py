"""The options that say how a table is read, and the commands `inspect` and `irw`."""

import re
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

from components.terminal.command import Command, Option, Output, given, read_file, split_pair


def _repeated(flag: str, groups: list[list[str]]) -> list[str] | None:
    """The flag before each group, unless a word in one would be taken for a flag."""
    words = [word for group in groups for word in group]
    if not words or any(re.match(r"-(?!\d*\.?\d+$)", word) for word in words):
        return None
    return [word for group in groups for word in (flag, *group)]


def _pairs(flag: str, pairs: list[tuple[str, str]]) -> list[str] | None:
    if any("=" in name for name, _ in pairs):
        return None
    return _repeated(flag, [[f"{name}={value}"] for name, value in pairs])


def _parse_dimensions(words: list[str]) -> dict[str, list[str]]:
    dimensions: dict[str, list[str]] = {}
    for word in words:
        name, patterns = split_pair("--dimension", "NAME=PATTERN", word)
        dimensions.setdefault(name, []).extend(patterns.split(","))
    return dimensions


def _spell_dimensions(dimensions: dict[str, tuple[str, ...]]) -> list[str] | None:
    if any("," in pattern for patterns in dimensions.values() for pattern in patterns):
        return None
    return _pairs("--dimension", [(name, ",".join(each)) for name, each in dimensions.items()])


def _one(flag: str, metavar: str, help: str, **settings: Any) -> Option:
    return Option(flag, flag[2:].replace("-", "_"), help, {"metavar": metavar, **settings})


def _several(flag: str, metavar: str, help: str, nargs: str = "+") -> Option:
    settings = {"metavar": metavar, "nargs": nargs, "action": "extend"}
    return Option(
        flag,
        flag[2:],
        help,
        settings,
        spell=lambda words: _repeated(flag, [list(words)]) if words else [flag],
    )


FILE_OPTIONS = (
    _one("--sheet", "NAME", "the sheet of a workbook; by default the largest"),
    _one("--header-row", "N", "the row of column names; 0 if there is none", type=int),
    _one("--encoding", "NAME", "such as utf-8 or cp1252"),
    _one("--decimal", "MARK", "the decimal mark, . or ,", choices=(".", ",")),
)

TABLE_OPTIONS = (
    _several("--items", "PATTERN", "the items, by name or glob"),
    _several("--include", "PATTERN", "items beside those that are proposed"),
    _several("--exclude", "PATTERN", "columns to leave out"),
    _several("--reverse", "PATTERN", "items to turn about their bounds"),
    _one("--id", "COLUMN", "the column that identifies a person"),
    Option(
        "--bounds",
        "bounds",
        "the ends of the scale",
        {"nargs": 2, "type": float, "metavar": ("LOW", "HIGH")},
    ),
    Option(
        "--item-bounds",
        "item_bounds",
        "the ends of the scale of some items; may be repeated",
        {"nargs": 3, "action": "append", "metavar": ("PATTERN", "LOW", "HIGH")},
        parse=lambda groups: {pattern: bounds for pattern, *bounds in groups},
        spell=lambda bounds: _repeated(
            "--item-bounds",
            [[pattern, *(f"{end:.15g}" for end in ends)] for pattern, ends in bounds.items()],
        ),
    ),
    _several("--missing", "CODE", "numbers or words that are no answer"),
    _several("--valid", "CODE", "real answers that look like missing codes"),
    Option(
        "--blank-outside",
        "blank_outside",
        "treat answers outside the bounds as missing",
        {"action": "store_true"},
    ),
    Option(
        "--order",
        "order",
        "answers, labels or codes from lowest to highest; may be repeated",
        {"nargs": "+", "action": "append", "metavar": "ANSWER"},
        spell=lambda orders: _repeated("--order", [list(order) for order in orders]),
    ),
    Option(
        "--dimension",
        "dimensions",
        "the items of one dimension; may be repeated",
        {"action": "append", "metavar": "NAME=PATTERN"},
        parse=_parse_dimensions,
        spell=_spell_dimensions,
    ),
    _several("--covariates", "PATTERN", "the columns that describe persons", nargs="*"),
    _one("--layout", "LAYOUT", "wide or long", choices=("wide", "long")),
    _one("--item-column", "COLUMN", "in a long file, the column that names the item"),
    _one("--answer-column", "COLUMN", "in a long file, the column of answers"),
    Option(
        "--where",
        "where",
        "keep the rows of one wave, rater or group; may be repeated",
        {"action": "append", "metavar": "COLUMN=VALUE"},
        parse=lambda words: dict(split_pair("--where", "COLUMN=VALUE", word) for word in words),
        spell=lambda where: _pairs("--where", list(where.items())),
    ),
    _one("--repeats", "WHICH", "keep the first or last of repeats", choices=("first", "last")),
    _one("--preset", "TABLE", "read it as this table of the Item Response Warehouse"),
    *FILE_OPTIONS,
)

ANY_KIND_OPTIONS = (
    _one("--kind", "KIND", "slider, likert or mixed", choices=("slider", "likert", "mixed")),
    *TABLE_OPTIONS,
)

TRAIT_OPTIONS = (
    _one(
        "--traits",
        "N",
        "find N traits in the answers, in place of the table's dimensions",
        type=int,
    ),
    _several("--turn", "DIMENSION", "make the other end of these dimensions high"),
)


def _configure_inspect(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    for option in ANY_KIND_OPTIONS:
        option.add_to(parser)


def _inspect(arguments: Namespace) -> Output:
    from components.data.summary import advice, against, facts, summary_text
    from components.terminal.commands import refusal_text
    from core.tables.interpret import examine
    from core.tables.read import read_table
    from core.tables.reading import Reading

    reading = Reading.checked(**given(ANY_KIND_OPTIONS, arguments))
    found = examine(read_table(read_file(arguments.file), arguments.file.name, reading), reading)
    if found.responses is None or (found.question and not found.question.sound):
        assert found.refusal
        raise found.refusal
    question = refusal_text(found.question.refusal) if found.question else None
    told = found, found.responses, [*found.responses.notes, *advice(against(found))], question
    return Output(facts(*told), summary_text(*told))


def _configure_irw(parser: ArgumentParser) -> None:
    from components.terminal.commands import command_for

    parser.add_argument("tables", nargs="*", metavar="TABLE", help="by default those with a preset")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write the reports and tables")
    parser.set_defaults(save=True)
    for option in (*command_for("slider").options, *TABLE_OPTIONS):
        option.add_to(parser)


def _irw(arguments: Namespace) -> Output:
    from components.terminal import running, warehouse
    from components.terminal.commands import command_for
    from core.tables.irw import PRESETS

    warehouse.check_access()
    request = running.request_from(command_for("slider"), arguments)
    entries = [
        running.Entry(request, warehouse.file_name(table), partial(warehouse.fetch, table))
        for table in arguments.tables or [name for name, p in PRESETS.items() if not p.withdrawn]
    ]
    return running.run_entries(entries, arguments)


COMMANDS = (
    Command("inspect", "show how a file is read", _configure_inspect, _inspect),
    Command("irw", "fit and save tables of the Item Response Warehouse", _configure_irw, _irw),
)
