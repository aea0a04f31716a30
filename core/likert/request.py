"""What a user asks of a Likert table: one model or the whole workflow, and their decisions."""

from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, StringConstraints, field_validator, model_validator

from core.likert.limits import LIMITS
from core.likert.models import DifForm, ModelKey, Priors, Specification, StructureKey, Targets
from core.records import Record

DimensionName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=80)]
Patterns = Annotated[tuple[str, ...], Field(max_length=LIMITS.most_items)]


class Merge(Record):
    """Neighbouring categories that become one. Codes are as scored, after any reversal."""

    codes: tuple[FiniteFloat, ...] = Field(max_length=100)
    scale: tuple[FiniteFloat, FiniteFloat] | None = None
    """The lowest and highest code of the one scale meant. Otherwise every scale with the codes."""

    @field_validator("codes")
    @classmethod
    def _several(cls, codes: tuple[float, ...]) -> tuple[float, ...]:
        if len(set(codes)) < 2:
            raise ValueError("A merge needs at least two categories, such as 1,2.")
        return tuple(sorted(set(codes)))


class Decisions(Record):
    """The decisions in the order in which they are taken. None leaves one open."""

    moves: Annotated[dict[str, DimensionName], Field(max_length=LIMITS.most_items)] | None = None
    """The new dimension of each item, or pattern of items, that leaves the one it was read with."""
    flip: Patterns | None = None
    """The items to reverse."""
    redundant: Patterns | None = None
    """The items to leave out before any fit, because they repeat another."""
    merge: Annotated[tuple[Merge, ...], Field(max_length=100)] | None = None
    sample: int | None = Field(default=None, ge=0)
    """On how many persons, drawn at random, models are compared. 0 takes everybody."""
    structures: Annotated[tuple[StructureKey, ...], Field(max_length=3)] | None = None
    """Those that go on from step 2."""
    drop: Patterns | None = None
    candidates: Annotated[tuple[ModelKey, ...], Field(max_length=6)] | None = None
    """The models that step 4 compares."""
    model: ModelKey | None = None
    structure: StructureKey | None = None
    dif: Annotated[tuple[str, ...], Field(max_length=4)] | None = None
    """The covariates to test."""

    @model_validator(mode="after")
    def _leave_something_to_fit(self) -> Self:
        for chosen, noun in ((self.structures, "structure"), (self.candidates, "model")):
            if chosen == ():
                raise ValueError(f"Choose at least one {noun} to go on with.")
        if self.sample and self.sample < (least := LIMITS.least_persons):
            raise ValueError(f"A sample needs at least {least} persons. 0 takes everybody.")
        return self


class LikertRequest(Decisions):
    """In the workflow, an open decision follows the recommendation.

    A single fit takes its dimensions, keying and repeats from it too. It merges no category, drops
    no weak item and tests no covariate unless told to.
    """

    kind: Literal["likert"] = "likert"
    workflow: bool = False
    turn: Patterns = ()
    """The dimensions whose other end is to be high."""
    dif_form: DifForm = "full"
    references: dict[str, str] = {}
    priors: Priors = Priors()
    targets: Targets = Targets()
    seed: int = Field(default=1, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not self.workflow and (self.structures or self.candidates or self.sample):
            raise ValueError(
                "Structures, candidates and a sample are decisions of the workflow. Run the "
                "workflow, or name one model and one structure."
            )
        Specification.checked(dif=self.dif or (), dif_form=self.dif_form)
        return self
