"""What a user asks of the check of a questionnaire."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from core.instrument.change import SameIds
from core.likert.models import ModelKey
from core.measurement.arranging import MOST_DIMENSIONS
from core.measurement.screening import Limits
from core.records import Record
from core.slider.families.registry import FAMILIES

LIMITS = Limits(
    least_persons=12, most_items=300, most_answers=5_000_000, most_dimensions=MOST_DIMENSIONS
)
MOST_COVARIATES = 4

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Patterns = Annotated[tuple[str, ...], Field(max_length=500)]


class CheckRequest(Record):
    """The dimensions and their direction are found on the whole table, and the changes follow.

    So no change but `traits` moves another item, renames a dimension or turns one. Dimensions go
    by the names that they were found with, whatever `rename` calls them.
    """

    kind: Literal["check"] = "check"
    sliders: str | None = None
    """The sliders' model. By default the one that predicts best, of those with a slope per item."""
    ordinal: ModelKey = "grm"
    traits: Annotated[int, Field(ge=1, le=MOST_DIMENSIONS)] | None = None
    """How many to find in the answers. By default the table's dimensions, or as many as show."""
    drop: Patterns = ()
    flip: Patterns = ()
    """The items to score the other way round from how the check would."""
    moves: Annotated[dict[str, Name], Field(max_length=500)] = {}
    """The new dimension of each item or pattern. An unknown name makes a dimension."""
    turn: Annotated[tuple[str, ...], Field(max_length=MOST_DIMENSIONS)] = ()
    """The dimensions whose other end is to be high."""
    confirmed: Annotated[tuple[str, ...], Field(max_length=MOST_DIMENSIONS)] = ()
    """The dimensions whose direction the user has accepted. It changes no number."""
    rename: Annotated[dict[str, Name], Field(max_length=MOST_DIMENSIONS)] = {}
    without_flagged: bool = False
    """Whether to check again without the persons who look careless. They still get scores."""
    dif: Annotated[tuple[str, ...], Field(max_length=MOST_COVARIATES)] | None = None
    """The covariates whose groups are compared. By default the first few that make groups."""
    occasion: str | None = None
    """The column that tells a person's rows apart. By default one that is named like that."""
    same_ids: SameIds | None = None
    """By default a retest if there is such a column. Otherwise only an id's first row counts."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0

    @field_validator("sliders")
    @classmethod
    def _known(cls, model: str | None) -> str | None:
        if model is not None and model not in FAMILIES:
            raise ValueError(f"There is no model {model}. Choose from {', '.join(FAMILIES)}.")
        return model
