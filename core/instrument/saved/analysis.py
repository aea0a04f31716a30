"""Choosing an instrument's items, and tabulating it."""

import numpy as np

from core.instrument.curves import information
from core.instrument.file import InstrumentFile
from core.instrument.saved.request import InstrumentRequest
from core.instrument.saved.result import InstrumentResult, Origin
from core.instrument.shortening import THETA, Bank
from core.instrument.sums import sum_tables
from core.work import Work


def analyse(data: None, request: InstrumentRequest, work: Work | None = None) -> InstrumentResult:
    return (work or Work()).gather("Tabulating the instrument", tabulate, [(request,)])[0]


def tabulate(request: InstrumentRequest) -> InstrumentResult:
    whole = request.instrument.instrument()
    full = Bank(request.instrument, information(whole, THETA))

    def bank(names: list[str]) -> Bank:
        if len(names) == len(whole.items):
            return full
        rows = np.isin(whole.names, names)
        return Bank(InstrumentFile.of(whole.subset(names)), full.information[rows])

    kept = bank(whole.chosen(request.items))
    if request.length:
        kept = bank(kept.choose(request.length, request.cut, request.pin, request.bar))
    origin = None
    if kept is not full:
        precision, rows = full.precision(full.names), np.isin(full.dimensions, kept.dimensions)
        origin = Origin(
            items=len(full.names),
            information=precision.information[rows],
            reliability=precision.reliability[rows],
            cut=request.cut,
        )
    return InstrumentResult(
        instrument=kept.saved,
        information=kept.information,
        sums=sum_tables(kept.saved.instrument()),
        origin=origin,
    )
