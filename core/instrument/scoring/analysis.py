"""Scoring new respondents, and checking that the instrument still suits them."""

import numpy as np

from core.errors import InputError
from core.instrument.curves import curves, log_likelihoods
from core.instrument.group import THETA, Group
from core.instrument.instrument import Instrument
from core.instrument.occasions import compare, rows_by_occasion
from core.instrument.scoring import coding
from core.instrument.scoring.request import ScoreRequest
from core.instrument.scoring.result import LEAST_FOR_ITEM_FIT, LEAST_GROUP, ScoreResult
from core.instrument.sums import sum_tables
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.items import item_fit
from core.measurement.diagnostics.persons import Form, person_fit
from core.numerics.arrays import Floats
from core.numerics.estimates import Measure
from core.tables.phrases import counted, listed
from core.tables.responses import Responses
from core.work import Work, checkpoint

_LEAST_TO_REFUSE = 3
"""One or two persons may answer oddly by themselves."""
_MOST_FOR_ITEM_FIT = 5_000
"""With more, the test would only find the error of the instrument's own estimates."""


def analyse(responses: Responses, request: ScoreRequest, work: Work | None = None) -> ScoreResult:
    return (work or Work()).gather("Scoring", score, [(responses, request)])[0]


def score(responses: Responses, request: ScoreRequest) -> ScoreResult:
    instrument, rng = request.form(), np.random.default_rng(request.seed)
    codes = instrument.codes(responses)
    warnings = [] if request.as_is else _check_coding(instrument, responses, rng)
    scores, kept = instrument.scores_of(codes), np.isin(instrument.dimensions, instrument.scored)
    if np.isnan(scores.means).all():
        raise InputError(f"The table has no answer to an item of {listed(instrument.scored)}.")
    checkpoint(0.3)
    column = next(iter(responses.covariates), "") if request.occasion or request.later else ""
    rows = rows_by_occasion(responses, column, request.first) if column else {}
    if len(rows) == 1:
        warnings.append(f"Every row has the same {column}, so there is no change to measure.")
    first = codes[next(iter(rows.values())).to_numpy()] if rows else codes
    first = first[(first >= 0).any(axis=1)]
    reversed_ = [item.reversed for item in instrument.items]
    evidence = Evidence(instrument.model, codes, seed=request.seed, fitted=False)
    sample = first[np.sort(rng.permutation(len(first))[:_MOST_FOR_ITEM_FIT])]
    own = Evidence(instrument.model, sample, seed=request.seed, fitted=False)
    members = [[item.dimension == name for name in instrument.scored] for item in instrument.items]
    if not rows and (again := len(ids := [i for i in responses.ids if i]) - len(set(ids))):
        warnings.append(
            f"An id comes again in {counted(again, 'row')}, and each row is scored by itself. "
            "To measure change, name the column of the occasion."
        )
    return ScoreResult(
        items=instrument.items,
        dimensions=instrument.scored,
        norm=request.instrument.norm,
        absent=np.array(instrument.names)[(codes < 0).all(axis=0)].tolist(),
        ids=responses.ids,
        id_column=responses.id_column,
        occasion_column=column,
        occasions=responses.covariates[column] if column else (),
        means=scores.means[:, kept],
        sds=scores.sds[:, kept],
        answered=((codes >= 0) @ np.array(members, np.float32)).astype(np.int16),
        group=[_mean(instrument, first, name) for name in instrument.scored],
        person_fit=person_fit(evidence, Form(np.arange(len(reversed_)), np.array(reversed_))),
        item_fit=item_fit(own) if len(first) >= LEAST_FOR_ITEM_FIT else None,
        sums=sum_tables(instrument),
        changes=compare(instrument, responses, scores, rows) if len(rows) > 1 else (),
        notes=responses.notes,
        warnings=warnings,
    )


def _check_coding(
    instrument: Instrument, responses: Responses, rng: np.random.Generator
) -> list[str]:
    coding.refuse_squeezed(responses)
    rows = rng.permutation(responses.answering)[: coding.MOST_PERSONS]
    sample = responses.model_copy(
        update={"answers": responses.answers[rows], "ids": ("",) * len(rows)}
    )
    if not (turned := coding.turned_items(instrument, sample)):
        return []
    if len(rows) >= _LEAST_TO_REFUSE:
        raise coding.refusal_of(instrument, turned)
    return [
        f"The answers to {listed(turned, 10)} contradict the others. Check that they are as they "
        "were given, and not already reversed."
    ]


def _mean(instrument: Instrument, codes: Floats, dimension: str) -> Measure:
    own = instrument.subset(instrument.names_of(dimension))
    codes = codes[:, np.isin(instrument.names, own.names)]
    codes = codes[(codes >= 0).any(axis=1)]
    if len(codes) < LEAST_GROUP:
        return Measure(value=np.nan, se=np.nan)
    group = Group.of(log_likelihoods(list(curves(own, THETA)), codes))
    return Measure(value=group.mean, se=group.influence.std(ddof=1) / len(codes) ** 0.5)
