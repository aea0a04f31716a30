"""The commands `score` and `shorten`."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from components.terminal.command import (
    AnalysisCommand,
    Option,
    Output,
    list_option,
    mapping_option,
    read_file,
)
from components.terminal.console import expanded
from components.terminal.tables import TABLE_OPTIONS
from core.errors import InputError

if TYPE_CHECKING:
    from core.instrument.change import Change
    from core.instrument.file import InstrumentFile
    from core.instrument.saved.result import InstrumentResult
    from core.instrument.scoring.result import ScoreResult
    from core.instrument.sums import SumTable
    from core.records import Record
    from core.runs.requests import Request

_SET_BY_THE_INSTRUMENT = {"items", "include", "dimensions", "covariates", "preset"}


def _instrument(path: Path) -> "InstrumentFile":
    from core.instrument.importing import read_instrument

    return read_instrument(read_file(path), path.name)


def _sums(tables: "tuple[SumTable, ...]") -> dict[str, Any]:
    from components.score.parts import sum_frame

    frames = {table.dimension: sum_frame(table).rename(columns=str.lower) for table in tables}
    return {name: frame.to_dict("records") for name, frame in frames.items()}


def change_summary(change: "Change") -> dict[str, Any]:
    """In SDs of the norm group, but for `answers`, which are in the items' units."""
    traits = {}
    for trait in change.traits:
        traits[trait.dimension] = own = trait.model_dump(exclude={"dimension"})
        for name, retest in (("scores", trait.scores), ("answers", trait.answers)):
            if retest:
                own[name] |= {"sdc": retest.detectable, "limits": retest.limits}
    return {"from": change.earlier, "to": change.later, "dimensions": traits}


def _score_summary(result: "ScoreResult") -> dict[str, Any]:
    from components.score.document import cautions

    flagged = zip(result.ids, result.person_fit.flagged, strict=True)
    return {
        "persons": result.persons,
        "sum_scores": _sums(result.sums),
        "means": {n: dict(own) for n, own in zip(result.dimensions, result.group, strict=True)},
        "absent_items": result.absent,
        "misfitting_items": result.misfitting,
        "flagged_persons": [person for person, flag in flagged if flag],
        "changes": [change_summary(change) for change in result.changes],
        "notes": result.notes,
        "warnings": cautions(result),
    }


def _instrument_summary(result: "InstrumentResult") -> dict[str, Any]:
    bank, own = result.bank, result.precision
    full = result.origin.precision if result.origin else own
    figures = {
        "reliability": own.reliability,
        "full_reliability": full.reliability,
        "information_kept": own.share_of(full),
        "agreement": own.agreement(full),
    }
    return {
        "persons": 0,
        "items": bank.names,
        **{name: dict(zip(bank.dimensions, each, strict=True)) for name, each in figures.items()},
        "sum_scores": _sums(result.sums),
    }


def _both(request: "Request", name: str, later: Path, content: bytes) -> "Record":
    from core.instrument.scoring.matching import of_two_tables
    from core.instrument.scoring.request import ScoreRequest
    from core.tables.read import read_table

    assert isinstance(request.analysis, ScoreRequest)
    files = (content, name), (read_file(later), later.name)
    earlier, second = (read_table(*file, request.reading) for file in files)
    return of_two_tables(earlier, second, request.reading, request.analysis)


def _score(arguments: Namespace) -> Output:
    from components.terminal.running import Entry, request_from, run_entries

    if not arguments.files:
        if arguments.occasion or arguments.later:
            raise InputError("To measure change, give the file of answers after the instrument.")
        vars(arguments).update(length=None, cut=None, pin=None, bar=None)
        return _shorten(arguments)
    request = request_from(SCORE, arguments)
    entries = [Entry.of_file(request, path) for path in expanded(arguments.files)]
    if later := arguments.later:
        entries = [replace(e, prepare=partial(_both, request, e.name, later)) for e in entries]
    return run_entries(entries, arguments)


def _shorten(arguments: Namespace) -> Output:
    from components.terminal.running import Entry, request_from, run_entries

    # With its path, --out will not write the new instrument over this one.
    entry = Entry(request_from(SHORTEN, arguments), path=arguments.instrument)
    return run_entries([entry], arguments)


_INSTRUMENT = Option(
    "",
    "instrument",
    "an instrument.json, or a table of published parameters",
    {"type": Path, "metavar": "INSTRUMENT"},
    parse=_instrument,
    spell=lambda _: ["instrument.json"],
)
_ITEMS = list_option("--items", "items", "only these of the instrument's items", "PATTERN")

SCORE = AnalysisCommand(
    name="score",
    help="score new respondents on an instrument; without a file, give its sum-score tables",
    kind="score",
    subject=_INSTRUMENT,
    options=(
        _ITEMS,
        mapping_option("--columns", "columns", "for items with another name", "ITEM=COLUMN"),
        Option("--keyed", "keyed", "reversed items are turned already", {"action": "store_true"}),
        Option("--as-is", "as_is", "score a file that looks miscoded", {"action": "store_true"}),
        Option("--occasion", "occasion", "measure change over these", {"metavar": "COLUMN"}),
        Option("--first", "first", "the occasion to compare with", {"metavar": "OCCASION"}),
        Option(
            "--later",
            "later",
            "the same persons on a later occasion",
            {"type": Path, "metavar": "FILE"},
            parse=lambda path: path.name,
        ),
    ),
    summary=_score_summary,
    table_options=[o for o in TABLE_OPTIONS if o.field not in _SET_BY_THE_INSTRUMENT],
    run=_score,
)

SHORTEN = AnalysisCommand(
    name="shorten",
    help="choose the items of an instrument that keep the most precision",
    kind="instrument",
    subject=_INSTRUMENT,
    options=(
        Option("--length", "length", "how many items to keep", {"type": int, "metavar": "N"}),
        Option("--cut", "cut", "be precise around this T-score", {"type": float, "metavar": "T"}),
        list_option("--pin", "pin", "items that must stay", "PATTERN"),
        list_option("--bar", "bar", "items that must go", "PATTERN"),
        _ITEMS,
    ),
    summary=_instrument_summary,
    run=_shorten,
)

COMMANDS = (SCORE, SHORTEN)
