"""The slider analysis: fit each model, score it on hidden answers, and compare."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.slider.assessment import Assessment, assess
from core.slider.describe import agreement, summarise_item
from core.slider.factor import principal_factor
from core.slider.families.registry import BETA_ITEM, CORE_MODELS, MUELLER
from core.slider.fitting import fit_model
from core.slider.heaping import measure_crowding
from core.slider.request import SliderRequest
from core.slider.result import ModelResult, SliderResult
from core.slider.scores import Way
from core.slider.scoring import protocol_splits
from core.slider.screening import cautions, runs_backwards, screened
from core.slider.simulate import simulate
from core.slider.splits import given_split
from core.tables.responses import Responses
from core.work import Work


def analyse(responses: Responses, request: SliderRequest, work: Work | None = None) -> SliderResult:
    responses, answers, warnings = screened(responses)
    if request.hidden:
        splits = [given_split(request.hidden, responses.ids, answers.names, answers.seen)]
    else:
        splits = protocol_splits(answers, request.protocol, np.random.default_rng(request.seed))
    crowding, loadings = measure_crowding(answers), principal_factor(answers.x).standardised
    models = request.models or (crowding.models if request.protocol == "standard" else CORE_MODELS)

    # The later models take longest, and starting with them leaves no worker idle at the end.
    shared = (
        answers,
        splits,
        request.protocol,
        request.bin_count,
        runs_backwards(loadings, answers),
    )
    calls = [(model, *shared) for model in reversed(models)]
    outcomes = (work or Work()).gather("Fitting and scoring the models", assess, calls)[::-1]
    failures = {m: one for m, one in zip(models, outcomes, strict=True) if isinstance(one, str)}
    assessed = [one for one in outcomes if not isinstance(one, str)]
    if not assessed:
        raise InputError(f"No model could be fitted. {failures[models[0]]}")

    persons = assessed[0][1].person
    return SliderResult(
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
        models=_compared(assessed, request.way),
        failures=failures,
        warnings=(*warnings, *cautions(answers, loadings, request.protocol)),
    )


def _compared(assessed: Sequence[Assessment], deciding: Way) -> tuple[ModelResult, ...]:
    """Each model, with its distance from the best in held-out score and in person scores."""

    def best(way: Way) -> Assessment:
        return max(assessed, key=lambda one: one[0].log_probability[way].value)

    return tuple(
        result.replace(
            behind={
                way: predictions.average(predictions.scored(way) - best(way)[1].scored(way))
                for way in result.log_probability
            },
            agreement=agreement(result.theta, best(deciding)[0].theta),
        )
        for result, predictions in assessed
    )


def warm() -> None:
    """Compile the kernels, or load them from Numba's cache."""
    rng = np.random.default_rng(0)
    # Items so precise that each posterior gets a window of the grid.
    items = BETA_ITEM.coefficients(b=np.linspace(-1, 1, 3), tau=8)
    answers = simulate(BETA_ITEM, items, rng.normal(size=40), rng, steps=20)
    fit_model(BETA_ITEM.key, answers)
    fit_model(MUELLER.key, answers, "published")
