"""The fit of a class. It runs again as answers arrive, so it does only what the projector shows."""

import numpy as np

from core.classroom.activity import LEAST_QUESTIONS
from core.classroom.evidence import item_rests, standings
from core.classroom.loss import kept_by_five_points
from core.classroom.overlays import likert_overlay, slider_overlays
from core.classroom.request import LEAST_STUDENTS, ClassRequest, counting
from core.classroom.result import ClassResult, FittedItem, Scale
from core.instrument.choosing import FALLBACK
from core.instrument.curves import curves
from core.instrument.fitting import fit
from core.instrument.scales import attained
from core.measurement.classical import SumScore
from core.measurement.factors import has_trait
from core.measurement.optimism import optimism
from core.measurement.precision import reliability
from core.measurement.screening import varying
from core.slider.result import CURVE_THETA
from core.tables.responses import AnswerKind, Responses
from core.work import Work


def analyse(responses: Responses, request: ClassRequest, work: Work | None = None) -> ClassResult:
    (result,) = (work or Work()).gather("Fitting the class", judge, [(responses, request)])
    return result


def judge(responses: Responses, request: ClassRequest) -> ClassResult:
    scales: dict[AnswerKind, Scale] = {}
    kept, kinds = None, dict.fromkeys(item.kind for item in responses.items)
    for kind in kinds:
        asked = responses.without([item.name for item in responses.items if item.kind != kind])
        rows = counting(asked.answers)
        table, _ = varying(
            Responses(items=asked.items, ids=("",) * rows.sum(), answers=asked.answers[rows])
        )
        # A question that few have reached would get a curve that says nothing, and slowly.
        few = np.isfinite(table.answers).sum(axis=0) < min(LEAST_STUDENTS, rows.sum() // 2)
        table = table.without(np.compress(few, table.names).tolist())
        if rows.sum() < LEAST_STUDENTS or len(table.items) < LEAST_QUESTIONS:
            continue
        scales[kind] = _scale(table, asked, request, compare=len(kinds) == 1)
        if kind == "slider" and len(kinds) > 1:
            kept = kept_by_five_points(table, request.seed)
    return ClassResult(scales=scales, kept=kept)


def _against(table: Responses) -> list[str]:
    """A teacher's own statements come with no key. The larger side says which end is high."""
    signs = np.sign(SumScore.of(table.answers).loadings)
    larger = np.sign(signs.sum()) or 1
    return [name for name, sign in zip(table.names, signs, strict=True) if sign == -larger]


def _scale(table: Responses, asked: Responses, request: ClassRequest, *, compare: bool) -> Scale:
    """`table` holds the students and the items of `asked` that count."""
    turned, seed = [] if request.keyed else _against(table), request.seed
    table = table.mirrored(turned)
    instrument = fit(table, sliders=FALLBACK).instrument
    found, score = instrument.scores(table), SumScore.of(table.answers)
    claimed = float(reliability(found.means, found.sds)[0])
    reliable = attained(claimed, optimism(score, (), 0, seed))
    # A small class knows its items poorly, so a score is only as sure as the lower end allows.
    widening = np.sqrt(max((1 - reliable.low) / (1 - claimed), 1))
    scores, sds = np.full((2, len(asked.answers)), np.nan)
    rows = counting(asked.answers)
    scores[rows], sds[rows] = found.means[:, 0], widening * found.sds[:, 0]

    rests, described = item_rests(table), score.describe(table, len(table.ids))
    verdicts = standings(rests, [own.answered for own in described])
    items = [
        FittedItem(
            question=asked.names.index(item.name),
            turned=item.name in turned,
            expected=item.low + item.high - curve.expected if item.reversed else curve.expected,
            item_rest=rests[place],
            standing=verdicts[place],
            alpha_without=described[place].alpha_without,
        )
        for place, curve in enumerate(curves(instrument, CURVE_THETA))
        for item in [curve.item]
    ]
    tied: dict[str, tuple[str, ...]]
    if table.kind == "likert":
        overlays, tied = [likert_overlay(instrument)], {}
    else:
        overlays, tied = slider_overlays(table, seed) if compare else ([], {})
    return Scale(
        students=len(table.ids),
        items=items,
        overlays=overlays,
        tied=tied,
        has_trait=has_trait(score.correlations, score.loadings, seed),
        alpha=score.alpha,
        reliability=reliable,
        scores=scores,
        sds=sds,
    )
