"""What each step found, in a sentence or two. Empty until the step has something to say."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from components.likert.wording import (
    NO_DIMENSION,
    agreeing,
    category_names,
    fit_name,
    interval,
    scale_name,
    structure_name,
)
from components.numerals import number
from core.likert.fit_record import Contrast, Fit
from core.likert.result import LikertResult, Scale, Stage
from core.likert.workflow.categories import FEW_ANSWERS, sparse
from core.likert.workflow.choosing import ties
from core.likert.workflow.groups import read_shifts
from core.tables.phrases import counted, listed

SURE = 0.95
UNRELATED = 0.15
USUAL_RELIABILITY = 0.7


def _span(values: list[float]) -> str:
    """From the value nearest to zero."""
    ends = dict.fromkeys(number(pick(values, key=abs)) for pick in (min, max))
    return " to ".join(ends)


def dimensions(result: LikertResult) -> str:
    sizes, items = Counter(result.dimensions.values()), counted(len(result.items), "item")
    if len(sizes) == 1:
        return f"The {items} form one dimension."
    named = listed((f"{name or NO_DIMENSION} ({size})" for name, size in sizes.items()), 8)
    return f"The {items} fall into {named}."


def keying(result: LikertResult) -> str:
    assert result.keying is not None
    against = result.keying.against
    if not against:
        return "No item runs against its dimension."
    names = [item.name for item in result.items]
    values = [float(result.keying.agreement[names.index(name)]) for name in against]
    verb = agreeing(against, "runs against the rest of its", "run against the rest of their")
    return f"{verb} dimension (r = {_span(values)})."


def unrelated(result: LikertResult) -> list[str]:
    """The items that hardly correlate with their dimension, whatever a model makes of them."""
    assert result.rekeyed is not None
    sizes = Counter(result.dimensions.values())
    return [
        name
        for (name, own), value in zip(
            result.dimensions.items(), result.rekeyed.agreement, strict=True
        )
        if value < UNRELATED and sizes[own] > 1 and name not in result.still_against
    ]


def categories(result: LikertResult) -> str:
    sentences = []
    for scale in result.scales:
        totals = scale.counts.sum(axis=0)
        where = f" of the scale {scale_name(scale)}" if len(result.scales) > 1 else ""
        rare = np.flatnonzero(sparse(scale.counts))
        if len(rare) == 1:
            thin = int((scale.counts[:, rare[0]] < FEW_ANSWERS).sum())
            sentences.append(
                f"Category {scale.codes[rare[0]]:g}{where} is sparse: it has "
                f"{totals[rare[0]] / totals.sum():.1%} of the answers, and fewer than "
                f"{FEW_ANSWERS} answers on {thin} of {counted(len(scale.items), 'item')}."
            )
        elif len(rare):
            codes = listed((f"{scale.codes[k]:g}" for k in rare), 11)
            share = totals[rare].sum() / totals.sum()
            sentences.append(f"Categories {codes}{where} are sparse, with {share:.1%} together.")
        if unused := [f"{scale.codes[k]:g}" for k in np.flatnonzero(totals == 0)]:
            sentences.append(f"Nobody chose {listed(unused)}{where}.")
    return " ".join(sentences) or "Every category is used often enough."


def threshold_order(fit: Fit, scales: Sequence[Scale]) -> str:
    items, steps = np.nonzero(fit.item_parameters.disorder > SURE)
    if not len(items):
        return "No thresholds are clearly out of order."
    buried = {
        category_names(scales, fit.items[j])[k + 1] for j, k in zip(items, steps, strict=True)
    }
    names = [fit.items[index].name for index in np.unique(items)]
    where = "every item" if len(names) == len(fit.items) else listed(names, 4)
    return (
        f"The thresholds around {'category' if len(buried) == 1 else 'categories'} "
        f"{listed(sorted(buried), 11)} are out of order on {where}. Such a category "
        "is never the likeliest answer. That is by itself no reason to merge it."
    )


def ranking(stage: Stage) -> str:
    if stage.comparison is None:
        return ""
    if not stage.done:
        return f"{len(stage.fits)} of {stage.planned} fits have finished."
    one_model = len({fit.specification.model for fit in stage.fits}) == 1
    rows = stage.comparison.rows
    best, *others = (
        structure_name(row.specification.structure) if one_model else fit_name(row.specification)
        for row in rows
    )
    if not others:
        return f"There is nothing to compare: the only fit is {fit_name(rows[0].specification)}."
    tied = [name for name, row in zip(others, rows[1:], strict=True) if ties(row)]
    text = f"The best prediction comes from {best}"
    if tied:
        text += f", in a tie with {tied[0] if len(tied) == 1 else counted(len(tied), 'other')}"
    for name, row in zip(others, rows[1:], strict=True):
        if not ties(row):
            behind = (
                f"{number(-row.difference, ',.1f')} elpd (SE {number(row.difference_se, ',.1f')})"
            )
            text += f". Prediction is {behind} worse under {name}"
            break
    if rows[0].warnings:
        text += ". The best fit carries a warning, so the ranking is unsure"
    return f"{text}."


def weak_items(result: LikertResult) -> str:
    if result.strength is None:
        return ""
    weak, loadings = result.strength.weak, result.strength.loadings
    if not weak:
        return f"No item is clearly weak. The loadings run from {_span(list(loadings.values()))}."
    verb = agreeing(weak, "is weak, with a loading", "are weak, with loadings")
    return f"{verb} of {_span([loadings[name] for name in weak])}."


def misfit(fit: Fit) -> str:
    names = [item.name for item, flag in zip(fit.items, fit.item_fit.flagged, strict=True) if flag]
    return f"Infit or outfit flags {listed(names, 8) or 'no item'}."


def reliability(fit: Fit) -> str:
    own = fit.reliability
    if own.omega_total and own.omega_h:
        return f"ω total is {interval(own.omega_total)} and ω hierarchical {interval(own.omega_h)}."
    if len(fit.dimensions) == 1:
        return f"The sum of the answers has a reliability of {interval(own.sum_score)}."
    sums = own.dimension_sum_scores
    lowest, highest = int(sums.median.argmin()), int(sums.median.argmax())
    return (
        f"The dimensions' sum scores have reliabilities from {interval(sums.at(lowest))} for "
        f"{fit.dimensions[lowest]} to {interval(sums.at(highest))} for {fit.dimensions[highest]}."
    )


def which_scores(fit: Fit) -> str:
    if fit.warnings:
        return "This fit carries a warning, so none of its scores is recommended."
    traits = fit.reliability.traits
    reliable = [own.trait for own in traits if own.rmu.median >= USUAL_RELIABILITY]
    others = listed(
        f"{t.trait} ({number(t.rmu.median)})" for t in traits if t.trait not in reliable
    )
    usual = f"an RMU reliability of {USUAL_RELIABILITY}, the usual minimum for comparing persons"
    if not others:
        return f"Every trait score reaches {usual}."
    text = (
        f"Scores on {listed(reliable)} reach {usual}." if reliable else f"No score reaches {usual}."
    )
    text += f" Report {others} with their SDs, and use them for groups only."
    if len(traits) > len(fit.dimensions):
        text += " Specific traits are what remains beyond the general one, so theirs is often low."
    return text


def contrast_name(contrast: Contrast) -> str:
    return f"{contrast.covariate}: {contrast.level} against {contrast.reference}"


def dif(fit: Fit) -> str:
    sentences, clear = [], []
    for covariate in fit.specification.dif:
        read = [read_shifts(fit, own) for own in fit.dif if own.covariate == covariate]
        if items := list(dict.fromkeys(name for names, _ in read for name in names)):
            sentences.append(f"{agreeing(items, 'shows', 'show')} DIF by {covariate}.")
        if whole := list(dict.fromkeys(name for _, names in read for name in names)):
            sentences.append(
                f"The items of {listed(whole)} shift together by {covariate}, which suggests a "
                "difference on the trait and not bias."
            )
        if not (items or whole):
            clear.append(covariate)
    if clear:
        sentences.append(f"No item shows clear DIF by {' or '.join(clear)}.")
    return " ".join(sentences)


def group_differences(fit: Fit) -> str:
    clear = [own for own in fit.dif if own.difference.low > 0 or own.difference.high < 0]
    if not clear:
        return "Over all items, no group clearly differs from its reference."
    named = [
        f"{own.covariate} {own.level} differs from {own.reference} by {interval(own.difference)} SD"
        for own in clear[:3]
    ]
    more = f" The table has {len(clear) - 3} more such differences." if len(clear) > 3 else ""
    return f"Over all items, {'; '.join(named)}.{more}"
