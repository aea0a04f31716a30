"""From responses to the integers that a model sees, refusing what it cannot fit."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.likert.fit_record import Answered, FittedItem
from core.likert.models import Specification
from core.measurement.screening import Limits, varying
from core.records import fingerprint
from core.tables.phrases import listed
from core.tables.responses import Responses

LIMITS = Limits(least_persons=10, most_items=200, most_answers=500_000, most_dimensions=16)
MAX_PERSON_TRAITS = 60_000
"""Persons times dimensions."""
SAMPLE_SHARE = 0.3
"""Of the limits, what a sample fills. That pins the items down, in a fraction of the time."""
_KEPT_OF_A_LEVEL = 100
MAX_CATEGORIES = 11
MAX_LEVELS = 10
MIN_LEVEL_PERSONS = 5

MISSING = -1
SINGLE_TRAIT = "trait"


@dataclass(frozen=True)
class Level:
    """A level of a covariate that gets a dummy variable."""

    covariate: str
    name: str
    reference: str
    persons: int
    reference_persons: int


@dataclass(frozen=True)
class Coded:
    """The persons and items of one fit."""

    items: tuple[FittedItem, ...]
    dimensions: tuple[str, ...]
    categories: NDArray[np.int8]
    """(items, persons): from 0, or `MISSING`."""
    scale: NDArray[np.int64]
    """(items,): items with the same declared categories have the same number."""
    levels: tuple[Level, ...]
    design: NDArray[np.float64]
    """(persons, levels): the dummy variables."""
    rows: NDArray[np.int64]
    """(persons,): each person's row in the input."""
    input_rows: int
    answered: Answered
    notes: tuple[str, ...]

    @property
    def persons(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(item.name for item in self.items)

    @property
    def dimension(self) -> NDArray[np.int64]:
        return np.array([item.dimension for item in self.items])

    @property
    def category_counts(self) -> NDArray[np.int64]:
        """(items,): K for each item."""
        return np.array([len(item.categories) for item in self.items])

    @property
    def frequencies(self) -> NDArray[np.int64]:
        """(items, most categories): how often each category was chosen."""
        most = self.category_counts.max()
        return np.array(
            [np.bincount(row[row != MISSING], minlength=most) for row in self.categories]
        )

    def without_answer(self, item: int, person: int) -> Self:
        categories = self.categories.copy()
        categories[item, person] = MISSING
        return replace(self, categories=categories)


def require_likert(responses: Responses) -> None:
    if responses.kind != "likert":
        raise InputError("These are slider answers. Read them as Likert answers to fit this model.")


def code(responses: Responses, specification: Specification) -> Coded:
    """Check and recode the responses. It is quick, so it can vet a request before any fit."""
    require_likert(responses)
    responses, notes = varying(responses, keep_lone_answers=True)
    input_rows, answering = len(responses.answers), responses.answering
    rows = _rows_with_covariates(responses, specification, answering, notes)
    eligible, dimensions = len(rows), dimensions_of(responses, specification)[0]
    if size := sample_size(np.isfinite(responses.answers)[rows], len(dimensions)):
        rows = _drawn(responses, specification, rows, size)
    levels, design = _dummies(responses, specification, rows)
    responses = responses.model_copy(update={"answers": responses.answers[rows]})
    responses, among_these = varying(responses, keep_lone_answers=True)
    notes += among_these
    dimensions, dimension = dimensions_of(responses, specification)
    LIMITS.check(responses, len(dimensions))
    scale, used = _scales(responses, notes)
    categories = np.full(responses.answers.T.shape, MISSING, dtype=np.int8)
    for row, answers, number in zip(categories, responses.answers.T, scale, strict=True):
        given = ~np.isnan(answers)
        row[given] = np.searchsorted(used[number], answers[given])
    items = tuple(
        FittedItem(name=item.name, dimension=own, categories=used[number], reversed=item.reversed)
        for item, own, number in zip(responses.items, dimension, scale, strict=True)
    )
    coded = Coded(
        items=items,
        dimensions=dimensions,
        categories=categories,
        scale=np.array(scale),
        levels=levels,
        design=design,
        rows=rows,
        input_rows=input_rows,
        answered=Answered(
            fingerprint=_answers_fingerprint(responses, categories, rows),
            persons=len(rows),
            answers=int((categories != MISSING).sum()),
            without_covariate=len(answering) - eligible,
            sampled_from=eligible if size else 0,
        ),
        notes=tuple(notes),
    )
    _check_groups_vary(coded)
    return coded


def sample_size(given: NDArray[np.bool_], dimensions: int) -> int:
    """For (persons, items) past the sampler's limits, how many persons it takes. Otherwise 0."""
    persons = given.any(axis=1).sum()
    excess = max(given.sum() / LIMITS.most_answers, persons * dimensions / MAX_PERSON_TRAITS)
    return int(round(SAMPLE_SHARE * persons / excess, -2)) if excess > 1 else 0


def _drawn(
    responses: Responses, specification: Specification, rows: NDArray[np.int64], size: int
) -> NDArray[np.int64]:
    """The same for every model, so that fits can be ranked. Small groups are not thinned out."""
    shuffled = np.random.default_rng(0).permutation(rows)
    kept = [shuffled[:size]]
    for covariate in specification.dif:
        values = np.array(responses.covariates[covariate], dtype=object)[shuffled]
        kept += [shuffled[values == level][:_KEPT_OF_A_LEVEL] for level in set(values)]
    return np.unique(np.concatenate(kept))


def _answers_fingerprint(
    responses: Responses, categories: NDArray[np.int8], rows: NDArray[np.int64]
) -> str:
    return fingerprint(responses.names, categories.tobytes().hex(), rows.tolist())


def _rows_with_covariates(
    responses: Responses, specification: Specification, rows: NDArray[np.int64], notes: list[str]
) -> NDArray[np.int64]:
    for covariate in specification.dif:
        if covariate not in responses.covariates:
            known = listed(list(responses.covariates)) or "none"
            raise InputError(f"There is no covariate {covariate}. The table's covariates: {known}.")
        values = responses.covariates[covariate]
        counts = Counter(values[row] for row in rows)
        missing = counts.pop(None, 0)
        if len(counts) > MAX_LEVELS:
            raise InputError(
                f"{covariate} has {len(counts)} levels, and DIF takes at most {MAX_LEVELS}. "
                "Group its values into a few levels."
            )
        rare = {level: count for level, count in counts.items() if count < MIN_LEVEL_PERSONS}
        if missing:
            notes.append(f"Persons left out of this fit for having no {covariate}: {missing}.")
        if rare:
            # The levels go unnamed: a shared link shows this, and a rare one points to a person.
            notes.append(
                f"Persons left out of this fit because their level of {covariate} "
                f"has under {MIN_LEVEL_PERSONS} persons: "
                f"{sum(rare.values())}."
            )
        usable = counts.keys() - rare.keys()
        rows = np.array([row for row in rows if values[row] in usable], dtype=np.int64)
    return rows


def _dummies(
    responses: Responses, specification: Specification, rows: NDArray[np.int64]
) -> tuple[tuple[Level, ...], NDArray[np.float64]]:
    levels, columns = [], []
    for covariate in specification.dif:
        values = np.array([responses.covariates[covariate][row] for row in rows])
        counts = Counter(sorted(values.tolist()))
        if len(counts) < 2:
            raise InputError(
                f"{covariate} has {'only one' if counts else 'no'} level with at least "
                f"{MIN_LEVEL_PERSONS} persons, so there are no groups to compare. "
                "Choose another covariate."
            )
        reference = specification.references.get(covariate, counts.most_common(1)[0][0])
        if reference not in counts:
            raise InputError(
                f"{reference} cannot be the reference for {covariate}. "
                f"Choose one of {listed(list(counts))}."
            )
        for name in counts:
            if name != reference:
                levels.append(Level(covariate, name, reference, counts[name], counts[reference]))
                columns.append(values == name)
    design = np.array(columns, dtype=float).reshape(len(levels), len(rows)).T
    with_intercept = np.column_stack([np.ones(len(rows)), design])
    if levels and np.linalg.matrix_rank(with_intercept) <= len(levels):
        raise InputError(
            f"{' and '.join(specification.dif)} divide the persons in the same way, so their "
            "effects cannot be told apart. Test them one at a time."
        )
    return tuple(levels), design


def _check_groups_vary(coded: Coded) -> None:
    """A group at one end of every scale would make a flat prior's posterior improper."""
    given = coded.categories != MISSING
    above_floor = coded.categories.max(axis=0) > 0
    below_ceiling = (given & (coded.categories < coded.category_counts[:, None] - 1)).any(axis=0)
    for level, dummy in zip(coded.levels, coded.design.T, strict=True):
        siblings = [other.covariate == level.covariate for other in coded.levels]
        in_reference = ~coded.design[:, siblings].any(axis=1)
        for name, members in ((level.name, dummy > 0), (level.reference, in_reference)):
            if not (above_floor[members].any() and below_ceiling[members].any()):
                raise InputError(
                    f"Everybody whose {level.covariate} is {name} gave the same extreme answer to "
                    "every item, so that group's level has no finite estimate. Leave them out."
                )


def dimensions_of(
    responses: Responses, specification: Specification
) -> tuple[tuple[str, ...], list[int]]:
    if specification.structure == "unidimensional":
        return (SINGLE_TRAIT,), [0] * len(responses.items)
    members: dict[str, list[str]] = {}
    for item in responses.items:
        members.setdefault(item.dimension, []).append(item.name)
    if len(members) < 2:
        raise InputError(
            f"A {specification.structure} structure needs at least two dimensions. "
            "Assign the items to dimensions, or choose the unidimensional structure."
        )
    if "" in members:
        raise InputError(
            f"These items belong to no dimension: {listed(members[''])}. Assign or drop them."
        )
    for name, items in members.items():
        if len(items) == 1:
            raise InputError(
                f"Dimension {name} has only one item, {items[0]}, so its trait cannot be told from "
                "that item's noise. Move the item to another dimension, or drop it."
            )
    dimensions = tuple(members)
    return dimensions, [dimensions.index(item.dimension) for item in responses.items]


def _scales(responses: Responses, notes: list[str]) -> tuple[list[int], list[tuple[float, ...]]]:
    """Each item's scale, and each scale's codes that somebody chose."""
    declared = list(dict.fromkeys(item.categories for item in responses.items))
    scale = [declared.index(item.categories) for item in responses.items]
    used = []
    for number, codes in enumerate(declared):
        columns = np.flatnonzero(np.equal(scale, number))
        names = listed([responses.names[column] for column in columns])
        answers = responses.answers[:, columns]
        chosen = np.unique(answers[~np.isnan(answers)]).tolist()
        if stray := [answer for answer in chosen if answer not in codes]:
            holder = responses.names[columns[(answers == stray[0]).any(axis=0).argmax()]]
            raise InputError(
                f"{stray[0]:g} is not a category of {holder}. Correct it, or mark it as missing."
            )
        if len(chosen) < 2:
            raise InputError(f"Every answer to {names} is {chosen[0]:g}. Drop what does not vary.")
        if len(chosen) > MAX_CATEGORIES:
            raise InputError(
                f"The scale of {names} has {len(chosen)} categories, and the limit is "
                f"{MAX_CATEGORIES}. Merge some, or analyse the answers as sliders."
            )
        # No answer says where such a category's threshold lies, so only its prior could.
        if unused := [f"{code:g}" for code in codes if code not in chosen]:
            notes.append(
                f"Nobody chose {listed(unused)} on the scale of {names}, "
                f"so the model has its other {len(chosen)} categories."
            )
        used.append(tuple(chosen))
    return scale, used
