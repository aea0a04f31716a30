"""Fitting the revised table, and gathering all the evidence about it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.errors import InputError
from core.instrument.calibration import THETA, Calibration, calibrations
from core.instrument.covariates import Levels
from core.instrument.criteria import doubts
from core.instrument.fitting import Fitted, fit
from core.instrument.request import CheckRequest
from core.instrument.result import CheckedItem, CheckResult
from core.instrument.revising import Revised
from core.instrument.scales import persons_of, scales_of
from core.measurement.classical import SumScore, raw_points
from core.measurement.confirmatory import confirm
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.groups import dif
from core.measurement.diagnostics.items import item_fit
from core.measurement.diagnostics.pairs import pair_fit
from core.measurement.diagnostics.persons import Form, person_fit
from core.measurement.diagnostics.results import PersonFit
from core.measurement.indices import general_factor, htmt
from core.numerics.progress import reach
from core.tables.responses import Responses


@dataclass(frozen=True)
class _Modelled:
    """The items of the dimensions that have a common trait, under their model."""

    responses: Responses
    fitted: Fitted
    seconds: float
    evidence: Evidence
    turned: tuple[str, ...]

    @classmethod
    def of(cls, table: Revised, request: CheckRequest, sliders: str) -> Self | None:
        idle = [i.name for i in table.responses.items if i.dimension in table.structure.no_trait]
        responses, start = table.responses.without(idle), time.perf_counter()
        if not responses.items:
            return None
        order = tuple(table.structure.dimensions)
        try:
            fitted = fit(responses, sliders=sliders, ordinal=request.ordinal, order=order)
        except np.linalg.LinAlgError:
            raise InputError(
                "The search for this model's estimates broke down. Choose another model."
            ) from None
        seconds, codes = time.perf_counter() - start, fitted.instrument.codes(responses)
        evidence = Evidence(fitted.instrument.model, codes, request.seed)
        return cls(responses, fitted, seconds, evidence, table.turned)

    def persons(self) -> PersonFit:
        items, traits = self.responses.items, self.fitted.instrument.dimensions
        form = Form(
            order=np.arange(len(items)),
            mirrored=np.array([item.reversed for item in items]),
            turned=[trait for trait, name in enumerate(traits) if name in self.turned],
        )
        return person_fit(self.evidence, form, self.responses.seconds)


def flagged_persons(table: Revised, request: CheckRequest, sliders: str) -> PersonFit | None:
    modelled = _Modelled.of(table, request, sliders)
    return modelled.persons() if modelled else None


def judge(
    whole: Responses,
    table: Revised,
    request: CheckRequest,
    sliders: str,
    groups: Mapping[str, Levels],
    flags: PersonFit | None,
) -> CheckResult:
    """Everybody in `whole` is scored. `flags` are those of an earlier fit, if it had any."""
    modelled = _Modelled.of(table, request, sliders)
    reach(0.3)
    fields, loadings, placed = dict[str, Any](), dict[str, float](), dict[str, Calibration]()
    if modelled:
        fields, loadings = _structural(modelled)
        reach(0.5)
        fields |= _diagnosed(modelled, request, sliders, groups, flags)
        placed = calibrations(modelled.fitted)
    reach(0.9)

    instrument = modelled.fitted.instrument if modelled else None
    counted, first = table.responses, instrument.dimensions if instrument else ()
    sums, items, respondents = {}, {}, len(counted.answering)
    for name in dict.fromkeys([*first, *(item.dimension for item in counted.items)]):
        own = counted.within(name)
        sums[name] = SumScore.of(raw_points(own)[0])
        for item, described in zip(own.names, sums[name].describe(own, respondents), strict=True):
            items[item] = CheckedItem(
                **dict(described),
                **placed.get(item, Calibration())._asdict(),
                loading=loadings.get(item, np.nan),
                doubts=(),
            )
    ordered = tuple(items[name] for name in sorted(counted.names, key=lambda n: n not in placed))
    persons = persons_of(whole, counted, list(sums), instrument, fields.get("general"))
    result = CheckResult(
        request=request,
        structure=table.structure,
        scales=(),
        items=ordered,
        left_out=table.left_out,
        names=whole.names,
        reversed=table.reversed,
        turned=table.turned,
        respondents=respondents,
        persons=persons,
        theta=THETA,
        instrument=instrument,
        **fields,
    )
    result = result.model_copy(update={"scales": scales_of(result, table, sums)})
    doubted = (own.replace(doubts=why) for own, why in zip(ordered, doubts(result), strict=True))
    return result.model_copy(update={"items": tuple(doubted)})


def _structural(modelled: _Modelled) -> tuple[dict[str, Any], dict[str, float]]:
    """The result's fields on what is measured, and the items' loadings."""
    responses, instrument = modelled.responses, modelled.fitted.instrument
    traits = np.array([instrument.dimensions.index(item.dimension) for item in responses.items])
    confirmed = confirm(responses, traits)
    fields: dict[str, Any] = {"fit": confirmed.fit}
    if traits.max():
        score, between = (
            SumScore.of(raw_points(responses)[0]),
            instrument.model.population.correlations,
        )
        fields["htmt"] = htmt(score.correlations, traits)
        # Booklets that are not linked have no total.
        if np.isfinite(between.se[np.triu_indices(traits.max() + 1, 1)]).all():
            fields["general"] = general_factor(score, traits, between.value)
    return fields, dict(zip(responses.names, confirmed.loadings, strict=True))


def _diagnosed(
    modelled: _Modelled,
    request: CheckRequest,
    sliders: str,
    groups: Mapping[str, Levels],
    flags: PersonFit | None,
) -> dict[str, Any]:
    """The result's fields on the model, and on how items, groups and persons follow it."""
    solution, kinds = modelled.fitted.solution, {item.kind for item in modelled.responses.items}
    compared = {name: dif(modelled.evidence, levels) for name, levels in groups.items()}
    return {
        "sliders": sliders if "slider" in kinds else None,
        "ordinal": request.ordinal if "likert" in kinds else None,
        "log_likelihood": solution.log_likelihood,
        "warnings": solution.warnings(modelled.responses.names),
        "fit_seconds": modelled.seconds,
        "item_fit": item_fit(modelled.evidence),
        "pair_fit": pair_fit(modelled.evidence),
        "dif": {name: own for name, own in compared.items() if own},
        "person_fit": flags or modelled.persons(),
    }
