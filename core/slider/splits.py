"""Who is tested, which of their answers are hidden, and what a model says about those."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.numerics.arrays import Floats

FOLDS = 4


@dataclass(frozen=True)
class Split:
    tested: Floats
    """(persons,): True for those who are left out of the fit."""
    hidden: Floats
    """(tested persons, items): True for the answers to predict."""


@dataclass(frozen=True)
class Forecast:
    """One entry per hidden answer, person by person."""

    mean: Floats
    binned: Floats
    """The log-probability of the answer's bin."""
    native: Floats
    """The log-probability of its recording step. NaN under the published protocol."""
    outside: Floats
    """The probability placed beyond the bounds."""


def refuse_untestable(seen: Floats) -> None:
    if (seen.sum(axis=1) >= 2).sum() < FOLDS:
        raise InputError(
            f"Fewer than {FOLDS} persons answered two items or more, so no answer can be predicted "
            "from another. Check that the right columns are chosen as items."
        )


def random_splits(
    seen: Floats, rng: np.random.Generator, folds: int = FOLDS, hidden_share: float = 0.25
) -> list[Split]:
    """The first `folds` of four splits that between them test every person once.

    Each person has `hidden_share` of their answers hidden: at least one, and never all.
    """
    answered = seen.sum(axis=1)
    refuse_untestable(seen)
    # Dealing those who can be tested first leaves no fold without them.
    order = np.lexsort((rng.random(len(seen)), answered < 2))
    fold = np.argsort(order) % FOLDS
    hide = np.minimum(np.maximum(np.rint(hidden_share * answered), 1), answered - 1)
    ranks = np.where(seen, rng.random(seen.shape), 2).argsort(axis=1).argsort(axis=1)
    hidden = ranks < hide[:, None]
    return [Split(fold == index, hidden[fold == index]) for index in range(folds)]


def given_split(
    cells: Sequence[tuple[str, str]], ids: Sequence[str], names: Sequence[str], seen: Floats
) -> Split:
    """The split that hides these (id, item) cells and tests the persons who own them."""
    rows: dict[str, list[int]] = {}
    for row, person in enumerate(ids):
        rows.setdefault(person, []).append(row)
    columns = {name: column for column, name in enumerate(names)}
    hidden = np.zeros(seen.shape, dtype=bool)
    for person, item in cells:
        if item not in columns:
            raise InputError(
                f"The hidden cells name the item {item}, which is not in the analysis."
            )
        if len(rows.get(person, ())) != 1:
            count = "several rows" if person in rows else "no row"
            raise InputError(
                f"The hidden cells name the id {person}, which has {count} in the table."
            )
        hidden[rows[person], columns[item]] = True
    tested = hidden.sum(axis=1) > 0
    if not (hidden & seen).any():
        raise InputError("None of the hidden cells holds an answer, so there is nothing to score.")
    if seen[~tested].any(axis=1).sum() < 10:
        raise InputError("The hidden cells leave fewer than 10 persons to fit the models to.")
    return Split(tested, (hidden & seen)[tested])
