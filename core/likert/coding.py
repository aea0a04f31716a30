"""From responses to the integers that a model sees, refusing what it cannot fit."""

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.likert.coded import MISSING, Coded
from core.likert.covariates import check_groups_vary, dummies, rows_with_covariates
from core.likert.fit_record import Answered, FittedItem
from core.likert.limits import LIMITS, MAX_CATEGORIES, drawn, sample_size
from core.likert.models import Specification
from core.measurement.screening import varying
from core.records import fingerprint
from core.tables.phrases import listed
from core.tables.responses import Responses

SINGLE_TRAIT = "trait"


def require_likert(responses: Responses) -> None:
    if responses.kind != "likert":
        raise InputError("These are slider answers. Read them as Likert answers to fit this model.")


def code(responses: Responses, specification: Specification) -> Coded:
    """Check and recode the responses. It is quick, so it can vet a request before any fit."""
    require_likert(responses)
    responses, notes = varying(responses, keep_lone_answers=True)
    input_rows, answering = len(responses.answers), responses.answering
    rows = rows_with_covariates(responses, specification, answering, notes)
    eligible, dimensions = len(rows), dimensions_of(responses, specification)[0]
    if size := sample_size(np.isfinite(responses.answers)[rows], len(dimensions)):
        rows = drawn(responses, specification, rows, size)
    levels, design = dummies(responses, specification, rows)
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
    check_groups_vary(coded)
    return coded


def _answers_fingerprint(
    responses: Responses, categories: NDArray[np.int8], rows: NDArray[np.int64]
) -> str:
    return fingerprint(responses.names, categories.tobytes().hex(), rows.tolist())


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
