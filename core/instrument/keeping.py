"""The instrument that a result holds, whichever analysis gave it."""

import numpy as np
from pydantic import ValidationError

from core.instrument.file import InstrumentFile
from core.instrument.importing import grid_for, ordinal_parameters
from core.instrument.instrument import Instrument, MixedModel, Norm
from core.instrument.result import CheckResult
from core.instrument.saved.result import InstrumentResult
from core.likert.models import MODELS
from core.likert.result import LikertResult, Scale
from core.records import Record
from core.slider.result import SliderResult


def instrument_of(result: Record) -> InstrumentFile | None:
    """None if nothing in the result can score new answers."""
    try:
        return _held(result)
    except ValidationError:
        # Estimates so improper that the file would be refused. The result itself must still open.
        return None


def _held(result: Record) -> InstrumentFile | None:
    if isinstance(result, InstrumentResult):
        return result.instrument
    if isinstance(result, CheckResult) and result.instrument:
        return InstrumentFile.of(result.instrument.replace(norm=_norm(result.respondents)))
    if isinstance(result, SliderResult):
        return _of_sliders(result)
    if isinstance(result, LikertResult):
        return _of_posterior(result)
    return None


def _norm(persons: int) -> Norm:
    return Norm(description=f"the {persons:,} persons on whom it was fitted", persons=persons)


def _of_sliders(result: SliderResult) -> InstrumentFile | None:
    """The model whose scores the result reports first."""
    model = result.scoring
    unscored = [trait.name for trait in result.traits(model) if not trait.scored]
    if model.fitted is None or len(unscored) == len(result.dimensions):
        return None
    return InstrumentFile.of(
        Instrument(
            items=[summary.item for summary in result.items],
            dimensions=result.dimensions,
            model=MixedModel(**dict(model.fitted)),
            unscored=unscored,
            norm=_norm(result.persons),
        )
    )


def _of_posterior(result: LikertResult) -> InstrumentFile | None:
    """The final fit's posterior medians: a weak item's thresholds have no useful mean.

    A bifactor fit gives each dimension's whole trait.
    """
    fit = result.final
    if fit is None or not result.complete:
        return None
    read = {item.name: item for item in result.items}
    scales = {name: scale for scale in result.scales for name in scale.items}
    estimates, items = fit.item_parameters, []
    for row, fitted in enumerate(fit.items):
        item = read[fitted.name]
        item = item if item.reversed == fitted.reversed else item.mirrored()
        thresholds = estimates.thresholds.median[row, : len(fitted.categories) - 1]
        items.append(
            {
                **dict(item),
                "dimension": fit.dimensions[fitted.dimension],
                "merges": _merges(scales[item.name]),
                "model": MODELS[fit.specification.model].link,
                "levels": fitted.categories,
                **ordinal_parameters(estimates.discrimination.median[row], thresholds),
            }
        )
    norm = _norm(fit.answered.persons)
    if references := dict.fromkeys(f"{own.covariate} {own.reference}" for own in fit.dif):
        norm = norm.replace(
            description=f"those with {' and '.join(references)} among {norm.description}"
        )
    return InstrumentFile(
        norm=dict(norm),
        dimensions=fit.dimensions,
        correlations=fit.correlations.mean.tolist(),
        grid=grid_for(items),
        items=items,
    )


def _merges(scale: Scale) -> list[dict[str, object]]:
    totals = dict(zip(scale.codes, scale.counts.sum(axis=0) + 0.5, strict=True))
    counts = {group: np.array([totals[code] for code in group]) for group in scale.groups}
    return [
        {"codes": group, "shares": (own / own.sum()).tolist()}
        for group, own in counts.items()
        if len(group) > 1
    ]
