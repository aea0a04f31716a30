"""How a table is to be scored. The instrument is part of it, so that a request stands alone."""

from typing import Literal, Self

from pydantic import Field, model_validator

from core.instrument.file import InstrumentFile
from core.instrument.instrument import Instrument
from core.instrument.saved.request import Patterns
from core.records import Record
from core.tables.limits import MAX_ITEMS


class ScoreRequest(Record):
    kind: Literal["score"] = "score"
    instrument: InstrumentFile
    items: Patterns = ()
    """Only these of the instrument's items."""
    columns: dict[str, str] = Field({}, max_length=MAX_ITEMS)
    """The column of each item that is not matched by its name. Empty says that there is none."""
    keyed: bool = False
    """Whether the file holds the reversed items already turned."""
    as_is: bool = False
    """Whether to score a file that looks miscoded."""
    occasion: str = ""
    """The column that tells a person's occasions apart."""
    first: str = ""
    """The occasion with which the others are compared, if it is not the earliest."""
    later: str = ""
    """The name of a second file, which holds a later occasion."""
    seed: int = Field(1, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.occasion and self.later:
            raise ValueError("Give either a column of occasions or a later file, not both.")
        return self

    def form(self) -> Instrument:
        whole = self.instrument.instrument()
        return whole.subset(whole.chosen(self.items))
