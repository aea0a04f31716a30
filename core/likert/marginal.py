"""Quick fits by marginal likelihood, which stand in for the sampler's until those are done."""

from contextlib import suppress

import numpy as np

from core.likert.block import OrdinalBlock
from core.likert.coding import code
from core.likert.models import MODELS, Specification
from core.likert.result import Glance
from core.measurement.engine.block import Design
from core.measurement.engine.fitting import Solution
from core.measurement.engine.posterior import posteriors
from core.measurement.screening import varying
from core.measurement.traits import traits_of
from core.tables.responses import Responses


def glance(responses: Responses, specification: Specification) -> Glance | None:
    """None if the answers need the priors to give a proper solution."""
    coded = code(responses, specification)
    home = {item.name: coded.dimensions[item.dimension] for item in coded.items}
    responses = varying(responses.model_copy(update={"answers": responses.answers[coded.rows]}))[0]
    items = [item.replace(dimension=home[item.name]) for item in responses.items]
    if {item.dimension for item in items} != set(coded.dimensions):
        return None
    traits = np.array([coded.dimensions.index(item.dimension) for item in items])
    groups, columns = np.zeros(coded.persons, int), np.arange(len(items))
    block = OrdinalBlock(MODELS[specification.model], responses, Design(traits, groups), columns)
    with suppress(np.linalg.LinAlgError):
        solution = Solution.of([block], groups)
        if solution.overconfident:
            return None
        model, positions = solution.model, responses.positions
        codes = np.column_stack(
            [model.blocks[0].codes(positions[:, j], j) for j in columns.tolist()]
        )
        log_likelihoods = np.empty(coded.persons)
        for rows, _, posterior in posteriors(model, codes, groups):
            log_likelihoods[rows] = posterior.log_likelihoods
        return Glance(
            specification=specification,
            traits=tuple(traits_of(coded.dimensions, items, model.scores(codes))),
            population=model.population,
            parameters=solution.point.size,
            log_likelihoods=log_likelihoods,
        )
    return None
