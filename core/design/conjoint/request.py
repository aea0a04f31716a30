"""How to read and fit a dual-response study. What is left unsaid is found from the table."""

from typing import Annotated, Literal

from pydantic import Field

from core.records import Record
from core.tables.reading import Bounds, Code

Column = Annotated[str, Field(max_length=500)]
Columns = Annotated[tuple[Column, ...], Field(max_length=200)]
MOST_PRODUCTS = 6


class ConjointRequest(Record):
    kind: Literal["conjoint"] = "conjoint"
    task: Column | None = None
    alternative: Column | None = None
    """Empty says that there is no such column."""
    chosen: Column | None = None
    rating: Column | None = None
    """Empty says that only choices were asked for."""
    respondent: Column | None = None
    """Empty says that there is no such column."""
    attributes: Columns | None = None
    """Names or globs. By default, the other columns that vary within some task."""
    categorical: Columns | None = None
    """Names or globs. By default, columns coded 1, 2, 3, … Text is always categorical."""
    price: Column | None = None
    """The attribute that is the price. Empty says that there is none."""
    rating_bounds: Bounds | None = None
    """The lowest and the highest code of the scale, chosen or not."""
    rating_missing: Annotated[tuple[Code, ...], Field(max_length=20)] = ()
    """Numbers or words in the rating's column that are no rating."""
    rating_order: Annotated[tuple[Code, ...], Field(max_length=21)] = ()
    """Worded ratings, from the least likely to buy to the most, if their order is not known."""
    direction: Literal["rising", "falling"] | None = None
    """Whether high codes mean more likely to buy. Rising, unless the answers clearly fall."""
    pooled: bool = False
    """Whether to treat all respondents as one, even if they differ."""
    products: Annotated[tuple[dict[Column, Code], ...], Field(max_length=MOST_PRODUCTS)] = ()
    """The market that the result opens with: each product's levels, by attribute."""
    buying: float | None = None
    """The rating from which an answer counts as buying."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    """Of the draws over which respondents who differ are integrated."""
