"""An instrument with what its page shows, so that showing it evaluates no model."""

from core.instrument.file import InstrumentFile
from core.instrument.shortening import Bank, Precision
from core.instrument.sums import SumTable
from core.records import Array, Record


class Origin(Record):
    """The form from which the items were taken. Arrays follow the dimensions that are left."""

    items: int
    information: Array
    reliability: Array
    cut: float | None = None

    @property
    def precision(self) -> Precision:
        return Precision(self.information, self.reliability)


class InstrumentResult(Record):
    instrument: InstrumentFile
    information: Array
    """(items, `shortening.THETA`)."""
    sums: tuple[SumTable, ...]
    origin: Origin | None = None

    @property
    def bank(self) -> Bank:
        return Bank(self.instrument, self.information)

    @property
    def precision(self) -> Precision:
        return self.bank.precision(self.bank.names)
