"""Fitting a table of any kinds of item by marginal likelihood."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.instrument.instrument import Instrument, MixedModel
from core.likert.block import OrdinalBlock
from core.likert.models import MODELS, ModelKey
from core.measurement.engine.block import Block, Design, Role
from core.measurement.engine.fitting import Solution
from core.numerics.arrays import Floats
from core.slider.answers import Answers
from core.slider.families.registry import FAMILIES
from core.slider.standard.block import slider_block
from core.tables.responses import Responses


@dataclass(frozen=True)
class Fitted:
    instrument: Instrument
    solution: Solution


def fit(
    responses: Responses,
    *,
    sliders: str = "samejima",
    ordinal: ModelKey = "grm",
    groups: Floats | None = None,
    differing: Mapping[str, Collection[Role]] | None = None,
    near: Fitted | None = None,
    order: Sequence[str] = (),
) -> Fitted:
    """A trait for each dimension that the items name. Every item's answers must vary.

    `sliders` and `ordinal` are the models of the two kinds of item. `groups` numbers each person's
    group from 0, and `differing` says by item what each group has of its own. `near` is as in
    `Solution.of`. The traits follow `order`, and otherwise their first items.
    """
    groups = np.zeros(len(responses.ids), int) if groups is None else groups
    blocks = blocks_of(responses, sliders, ordinal, groups, differing or {}, order)
    solution = Solution.of(blocks, groups, near.solution if near else None)
    model = MixedModel(**dict(solution.model))
    dimensions = _dimensions(responses, order)
    instrument = Instrument(items=responses.items, dimensions=dimensions, model=model)
    return Fitted(instrument, solution)


def _dimensions(responses: Responses, order: Sequence[str]) -> tuple[str, ...]:
    present = [item.dimension for item in responses.items]
    return tuple(name for name in dict.fromkeys([*order, *present]) if name in present)


def blocks_of(
    responses: Responses,
    sliders: str,
    ordinal: ModelKey,
    groups: Floats,
    differing: Mapping[str, Collection[Role]],
    order: Sequence[str] = (),
) -> list[Block]:
    """One for each kind of item that the table has."""
    dimensions = _dimensions(responses, order)
    design = Design(
        traits=np.array([dimensions.index(item.dimension) for item in responses.items]),
        groups=groups,
        differing={responses.names.index(name): own for name, own in differing.items()},
    )
    kinds, blocks = np.array([item.kind for item in responses.items]), list[Block]()
    for kind in np.unique(kinds):
        columns = np.flatnonzero(kinds == kind)
        own = responses.without({item.name for item in responses.items if item.kind != kind})
        if kind == "slider":
            answers = Answers.of(own, design.traits[columns])
            blocks.append(slider_block(FAMILIES[sliders], answers, design, columns))
        else:
            blocks.append(OrdinalBlock(MODELS[ordinal], own, design, columns))
    return blocks
