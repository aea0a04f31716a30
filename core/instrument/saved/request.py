"""An instrument to keep: whole, some of its items, or the best few."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from core.instrument.file import InstrumentFile
from core.instrument.shortening import HIGHEST_CUT, LOWEST_CUT
from core.records import Record
from core.tables.limits import MAX_ITEMS

Patterns = Annotated[tuple[str, ...], Field(max_length=MAX_ITEMS)]


class InstrumentRequest(Record):
    kind: Literal["instrument"] = "instrument"
    instrument: InstrumentFile
    items: Patterns = ()
    """Only these."""
    length: int | None = Field(None, ge=1)
    cut: float | None = Field(None, ge=LOWEST_CUT, le=HIGHEST_CUT)
    """The T-score around which a short form is to be precise. Otherwise over the norm group."""
    pin: Patterns = ()
    bar: Patterns = ()
    seed: int = Field(1, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.length is None and (self.cut is not None or self.pin or self.bar):
            raise ValueError("A cut score, and pinned or barred items, need a length.")
        return self
