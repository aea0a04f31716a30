"""The slider analysis: fit each model, score it on hidden answers, and compare."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.slider.assessment import Assessment, assess
from core.slider.describe import agreement, summarise_item
from core.slider.families.registry import BETA_ITEM, CORE_MODELS, MUELLER
from core.slider.fitting import fit_model
from core.slider.heaping import measure_crowding
from core.slider.request import SliderRequest
from core.slider.result import ModelResult, SliderResult
from core.slider.scores import Way
from core.slider.scoring import hold_out, protocol_splits
from core.slider.screening import screened
from core.slider.simulate import simulate
from core.slider.splits import given_split
from core.tables.responses import Responses
from core.work import Work


def analyse(responses: Responses, request: SliderRequest, work: Work | None = None) -> SliderResult:
    work = work or Work()
    (found,) = work.gather(
        "Finding the dimensions", screened, [(responses, request)], span=(0, 0.05)
    )
    responses, answers, structure = found.table.responses, found.answers, found.structure
    if request.hidden:
        cells = [
            cell for cell in request.hidden if not (structure and cell[1] in structure.dropped)
        ]
        splits = [given_split(cells, responses.ids, answers.names, answers.seen)]
    else:
        splits = protocol_splits(answers, request.protocol, np.random.default_rng(request.seed))
    crowding = measure_crowding(answers)
    loadings = answers.loadings
    scored = ~np.isin(found.table.dimensions, structure.no_trait if structure else [])
    models = request.models or (crowding.models if request.protocol == "standard" else CORE_MODELS)

    # The later models take longest, and starting with them leaves no worker idle at the end.
    shared = (answers, splits, request.protocol, request.bin_count, scored)
    calls = [(model, *shared) for model in reversed(models)]
    outcomes = work.gather("Fitting and scoring the models", assess, calls, span=(0.05, 1))[::-1]
    failures = {m: one for m, one in zip(models, outcomes, strict=True) if isinstance(one, str)}
    assessed = [one for one in outcomes if not isinstance(one, str)]
    if not assessed:
        raise InputError(f"No model could be fitted. {failures[models[0]]}")

    persons = assessed[0][1].person
    result = SliderResult(
        protocol=request.protocol,
        bins=request.bin_count,
        way=request.way,
        splits=len(splits),
        given_cells=bool(request.hidden),
        default_models=not request.models,
        items=tuple(
            summarise_item(item, answers, index, loadings[index])
            for index, item in enumerate(responses.items)
        ),
        ids=responses.ids,
        id_column=responses.id_column,
        persons=answers.seen.any(axis=1).sum(),
        tested=np.unique(persons).size,
        hidden=persons.size,
        crowding=crowding,
        models=_compared(assessed),
        failures=failures,
        warnings=found.warnings,
        dimensions=found.table.dimensions,
        structure=structure,
        reversed=found.table.reversed,
        turned=found.table.turned,
    )
    reference = result.scoring.scores
    agreeing = (m.replace(agreement=agreement(m.scores, reference)) for m in result.models)
    return result.replace(models=tuple(agreeing))


def _compared(assessed: Sequence[Assessment]) -> tuple[ModelResult, ...]:
    """Each model, with its distance from the best in held-out score."""

    def best(way: Way) -> Assessment:
        return max(assessed, key=lambda one: one[0].log_probability[way].value)

    return tuple(
        result.replace(
            behind={
                way: predictions.average(predictions.scored(way) - best(way)[1].scored(way))
                for way in result.log_probability
            },
        )
        for result, predictions in assessed
    )


def warm() -> None:
    """Compile the kernels, or load them from Numba's cache."""
    rng = np.random.default_rng(0)
    items = BETA_ITEM.coefficients(b=np.linspace(-1, 1, 3))
    answers = simulate(BETA_ITEM, items, rng.normal(size=40), rng, steps=20)
    hold_out(BETA_ITEM.key, answers, protocol_splits(answers, "published", rng))
    fit_model(MUELLER.key, answers, "published")
