"""What every analysis does first: leave out constant items, and refuse what is the wrong size."""

from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.tables.phrases import listed
from core.tables.responses import Responses

LEAST_ITEMS = 2
FEWER_PERSONS = "Fit a random sample of the persons."


def varying(
    responses: Responses, *, keep_lone_answers: bool = False
) -> tuple[Responses, list[str]]:
    """The items that can tell persons apart, and a note if there were others.

    An item that everybody answers alike would drive its discrimination to infinity. One with a
    single answer does not where there are priors, and `keep_lone_answers` keeps it.
    """
    answered = dict(zip(responses.names, np.isfinite(responses.answers).sum(axis=0), strict=True))
    idle = [name for name in responses.constant if not (keep_lone_answers and answered[name] == 1)]
    if not idle:
        return responses, []
    return responses.without(idle), [f"Left out for having no answers that differ: {listed(idle)}."]


def refuse_beyond(count: int, most: int, what: str, remedy: str = FEWER_PERSONS) -> None:
    """For a limit that only one analysis has."""
    if count > most:
        raise InputError(f"This fit has {count:,} {what}, and the limit is {most:,}. {remedy}")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The sizes of table that an analysis takes."""

    least_persons: int
    most_items: int
    most_answers: int
    most_dimensions: int | None = None

    def check(self, responses: Responses, dimensions: int = 1) -> None:
        """Refuse a table of `varying` items that is too small or too large."""
        items, persons = len(responses.items), len(responses.answering)
        for count, least, what, remedy in (
            (items, LEAST_ITEMS, "items whose answers vary", "Choose more items."),
            (persons, self.least_persons, "persons with answers", "Add more persons."),
        ):
            if count < least:
                raise InputError(f"A fit needs at least {least} {what}, and has {count}. {remedy}")
        self.check_items(items)
        if self.most_dimensions:
            remedy = "Join some, or fit a few at a time."
            refuse_beyond(dimensions, self.most_dimensions, "dimensions", remedy)
        refuse_beyond(int(np.isfinite(responses.answers).sum()), self.most_answers, "answers")

    def check_items(self, items: int) -> None:
        refuse_beyond(items, self.most_items, "items", "Fit one part of the instrument at a time.")


def refuse_off_the_scale(responses: Responses) -> None:
    for item, column in zip(responses.items, responses.answers.T, strict=True):
        if not -np.inf < item.low < item.high < np.inf:
            raise InputError(f"The bounds of {item.name} must be finite, the lower one first.")
        slack = 1e-9 * (item.high - item.low)
        beyond = column[(column < item.low - slack) | (column > item.high + slack)]
        if beyond.size:
            raise InputError(
                f"{item.name} has the answer {beyond[0]:g}, outside its bounds of {item.low:g} to "
                f"{item.high:g}. Widen the bounds, or declare that value as missing."
            )
