"""Running requests from a terminal: one file or a batch, with progress, files out and saving."""

import io
import logging
import tempfile
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from components.terminal.command import AnalysisCommand, Output, given, read_file
from components.terminal.commands import SEED, command_for, refusal_text, summary_of
from components.terminal.console import expanded, remark, sparing_new_processes
from core.errors import InputError
from core.records import Record
from core.runs.cores import cores
from core.runs.kinds import KINDS
from core.runs.outcome import Outcome, run
from core.runs.requests import Request
from core.runs.settings import Settings
from core.runs.store import Store
from core.tables.reading import Reading
from core.work import Pace, Work

if TYPE_CHECKING:
    from components.reports.exports import Export

_SECONDS_BETWEEN_LINES = 2.0


@dataclass(frozen=True)
class Entry:
    """A request, with the name of its table and the way to get that table's bytes."""

    request: Request
    name: str = ""
    content: Callable[[], bytes] = bytes
    path: Path | None = None
    prepare: Callable[[bytes], Record] | None = None
    """From those bytes to the data, where the request alone cannot get there."""

    @classmethod
    def of_file(cls, request: Request, path: Path) -> "Entry":
        return cls(request, path.name, lambda: read_file(path), path)


class _Progress:
    """A line on standard error now and then, and none for work that is over at once."""

    def __init__(self) -> None:
        self._printed = time.monotonic()
        self._pace = Pace()

    def __call__(self, label: str, fraction: float) -> None:
        label = self._pace.with_time_left(label, fraction, time.monotonic())
        if time.monotonic() - self._printed > _SECONDS_BETWEEN_LINES:
            self._printed = time.monotonic()
            remark(f"{fraction:4.0%} {label}")


def _work(request: Request, command: AnalysisCommand, stack: ExitStack) -> Work:
    settings = Settings.from_environment()
    if not (command.on_cluster(request.analysis) and (cores() > 1 or settings.scheduler)):
        # Loading the kernels is start-up, which the reported seconds leave out.
        request.kind.warm()
        return Work(listener=_Progress())
    from core.runs.cluster import connected
    from core.runs.cluster_work import ClusterWork
    from core.runs.dispatcher import Dispatcher

    # A failed call raises here. What Dask would log is its workers' surprise at being stopped.
    workers = max(settings.workers - 1, 1)
    cluster = connected(settings.replace(workers=workers), log_level=logging.CRITICAL)
    with sparing_new_processes():
        client = stack.enter_context(cluster)
    dispatcher = Dispatcher(client, reserve=0)
    if not dispatcher.slots:
        raise InputError(f"The Dask scheduler at {settings.scheduler} has no workers.")
    return ClusterWork(dispatcher, listener=_Progress())


def _export(entry: Entry, outcome: Outcome) -> "Export":
    from components.reports.exports import Export

    return Export(outcome, entry.name or entry.request.title, entry.name)


def _locked(path: Path) -> bool:
    """As a workbook is while Excel has it open."""
    try:
        path.open("ab").close()
    except PermissionError:
        return True
    return False


def write_files(folder: Path, entry: Entry, outcome: Outcome, work: Work) -> None:
    files = {**dict(_export(entry, outcome).files()), **work.attachments}
    # Result tables have everyday names, such as items.csv. Only our own may be written over.
    taken = [folder / name for name in files if (folder / name).exists()]
    ours = (folder / "request.json") in taken and (folder / "report.html") in taken
    clashes = [path for path in taken if not ours or (entry.path and path.samefile(entry.path))]
    locked = [path for path in taken if not clashes and _locked(path)]
    # The names are known only now, and a clash must not cost the analysis.
    if clashes or locked:
        folder = Path(tempfile.mkdtemp(prefix="results-", dir=folder))
    for name, content in files.items():
        (folder / name).write_bytes(content)
    if clashes:
        raise InputError(f"--out would overwrite {clashes[0]}, so the results are in {folder}.")
    if locked:
        raise InputError(f"{locked[0]} is open or read-only, so the results are in {folder}.")


def _save(entry: Entry, content: bytes, data: Record | None, outcome: Outcome, work: Work) -> None:
    from core.runs.workspace import Workspace

    settings = Settings.from_environment()
    workspace = Workspace(Store(settings.home), settings, "terminal", local=True)
    upload = workspace.uploads.add(entry.name, io.BytesIO(content)).id if entry.name else None
    workspace.submit(entry.request, data, upload, finished=(outcome, work.attachments))


@contextmanager
def _noting(refusals: list[str]) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        refusals.append(refusal_text(error))


def _run(entry: Entry, arguments: Namespace, folder: Path | None) -> Output:
    request = entry.request
    command = command_for(request.kind.key)
    content = entry.content()
    prepare = entry.prepare or partial(request.prepare, name=entry.name)
    data = prepare(content) if request.kind.data else None
    # Before the analysis, so that a folder that cannot be written to wastes no time.
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".scalewright").touch()
        (folder / ".scalewright").unlink(missing_ok=True)
    with ExitStack() as stack:
        work = _work(request, command, stack)
        outcome = run(request, data, work)
    if arguments.json:
        output = Output({"seconds": outcome.seconds, **summary_of(outcome)}, "")
    else:
        from components.reports.text import summary

        output = Output({}, summary(_export(entry, outcome).document, outcome.notes))
    # Whichever of these fails, the other is done and the result is printed.
    refusals: list[str] = []
    if folder:
        with _noting(refusals):
            write_files(folder, entry, outcome, work)
            remark(f"Wrote the report and the tables to {folder}")
    if arguments.save:
        with _noting(refusals):
            _save(entry, content, data, outcome, work)
            remark("Saved. `scalewright link` opens the saved analyses in a browser.")
    return replace(output, refusal=" ".join(refusals))


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """They name folders, and Windows and macOS ignore case."""
    counts = Counter(name.casefold() for name in names)
    for position, name in enumerate(names, 1):
        yield name if counts[name.casefold()] == 1 else f"{position}-{name}"


def run_entries(entries: Sequence[Entry], arguments: Namespace) -> Output:
    """In a batch, one table's refusal does not stop the others."""
    if arguments.save:
        # It refuses a data folder that cannot be used, before any time is spent.
        Store(Settings.from_environment().home)
    if len(entries) == 1:
        return _run(entries[0], arguments, arguments.out)
    outputs: dict[str, Output] = {}
    for name, entry in zip(_distinct([e.name for e in entries]), entries, strict=True):
        remark(name)
        try:
            outputs[name] = _run(entry, arguments, arguments.out and arguments.out / name)
        except (InputError, OSError) as error:
            text = refusal_text(error)
            outputs[name] = Output({"error": text}, text, text)
    return Output(
        {"tables": {name: one.data for name, one in outputs.items()}},
        "\n\n".join(f"== {name}\n{one.text}" for name, one in outputs.items()),
        "\n".join(f"{name}: {one.refusal}" for name, one in outputs.items() if one.refusal),
    )


def request_from(command: AnalysisCommand, arguments: Namespace, **reading: Any) -> Request:
    fields = given([*command.request_options, SEED], arguments)
    return Request(
        analysis=KINDS[command.kind].request_type.checked(**fields),
        reading=Reading.checked(**{**reading, **given(command.table_options or (), arguments)}),
    )


def run_command(command: AnalysisCommand, arguments: Namespace) -> Output:
    request = request_from(command, arguments)
    if command.table_options is None:
        return run_entries([Entry(request)], arguments)
    return run_entries(
        [Entry.of_file(request, path) for path in expanded(arguments.files)], arguments
    )


def rerun(arguments: Namespace) -> Output:
    request = Request.from_json(read_file(arguments.request))
    request = request.replace(analysis=request.analysis.replace(**given([SEED], arguments)))
    if bool(arguments.files) != bool(request.kind.data):
        need = "needs the table's file after it" if request.kind.data else "takes no table"
        raise InputError(f"This request is for a {request.kind.label.lower()}, which {need}.")
    entries = [Entry.of_file(request, path) for path in expanded(arguments.files)]
    return run_entries(entries or [Entry(request)], arguments)
