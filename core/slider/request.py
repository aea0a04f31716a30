"""What a user asks of a slider analysis."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from core.measurement.arranging import MOST_DIMENSIONS
from core.records import Record
from core.slider.families.registry import CORE_MODELS, FAMILIES
from core.slider.scores import Way

Protocol = Literal["standard", "published"]

DEFAULT_BINS = 6
MAX_BINS = 100


class SliderRequest(Record):
    kind: Literal["slider"] = "slider"
    models: tuple[str, ...] = ()
    """Empty for the core models and those that the answers' piles and heaps call for."""
    protocol: Protocol = "standard"
    bins: int | Literal["native"] = DEFAULT_BINS
    """The score that decides the verdict: of this many equal bins, or of the recording step."""
    hidden: Annotated[tuple[tuple[str, str], ...], Field(max_length=500_000)] = ()
    """(id, item) cells to predict, in place of the folds."""
    traits: Annotated[int, Field(ge=1, le=MOST_DIMENSIONS)] | None = None
    """How many to find in the answers. By default the table's dimensions, or as many as show."""
    turn: Annotated[tuple[str, ...], Field(max_length=MOST_DIMENSIONS)] = ()
    """The dimensions whose other end is to be high."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0

    @field_validator("models")
    @classmethod
    def _known(cls, models: tuple[str, ...]) -> tuple[str, ...]:
        for model in models:
            if model not in FAMILIES:
                raise ValueError(f"There is no model {model}. Choose from {', '.join(FAMILIES)}.")
        return tuple(key for key in FAMILIES if key in models)

    @field_validator("bins", mode="before")
    @classmethod
    def _few_enough(cls, bins: Any) -> Any:
        if bins not in ("native", *range(2, MAX_BINS + 1), *map(str, range(2, MAX_BINS + 1))):
            raise ValueError(f"Bins must be a whole number from 2 to {MAX_BINS}, or native.")
        return bins

    @model_validator(mode="after")
    def _within_the_protocol(self) -> Self:
        if self.protocol == "published":
            if self.bins == "native":
                raise ValueError(
                    "The published protocol scores bins only. Give a number of bins, or use the "
                    "standard protocol for the score at the recording step."
                )
            if (self.traits or 1) > 1 or self.turn:
                raise ValueError(
                    "The published protocol takes the items as they are, for one trait. Use the "
                    "standard protocol to fit several traits or to turn one."
                )
            if added := [model for model in self.models if model not in CORE_MODELS]:
                raise ValueError(
                    f"The published protocol has no estimator for {', '.join(added)}. "
                    "Use the standard protocol, or choose among the five core models."
                )
        return self

    @property
    def way(self) -> Way:
        """The score that decides the verdict."""
        return "native" if self.bins == "native" else "binned"

    @property
    def bin_count(self) -> int:
        """The number of bins that are scored, beside the recording step."""
        return DEFAULT_BINS if self.bins == "native" else self.bins
